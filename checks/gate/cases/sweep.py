"""The systematic cases: every origin and pop against whatever can stand near the target.

A sketch is drawn from the mover's chair, so one serves every seating that looks the same from it.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement, islice, product
from random import Random
from typing import NamedTuple

from popcheck.checks.gate.cases.rewind import rewinder_for
from popcheck.model import YARD, Board, Position, Readings
from popcheck.model.board import FACES, SEATS

ALL_POPS = tuple(FACES)
_MOST_LANES = 32
_GUESSES_TO_BEGIN, _GUESSES_PER_SKETCH, _GUESSES_IN_HASTE = 10_000, 120, 100


class Sketch(NamedTuple):
    """The pieces that are out of their yards, the mover's and one rival's, and the pops to try."""

    pops: tuple[int, ...]
    own: tuple[int, ...]
    rival: int = 1
    theirs: tuple[int, ...] = ()


class Sweep:
    """The sketches for one chair, shuffled so that any share of them is a fair sample."""

    def __init__(self, chair: Board, readings: Readings, seed: int) -> None:
        self._board, self._rewinder = chair, rewinder_for(chair, readings)
        game = self._rewinder.game
        self._first, self._end = game.lane_start, game.end
        self._face = int(readings["entry-face"])
        self._stacks = readings["own-landing"] == "stack"
        self._random = Random(seed)
        self._lanes = self._lane_states()
        self._staged: dict[Sketch, Position | None] = {}
        drawn = (*self._on_the_way(), *self._entries(), *self._endings(), *self._rival_lanes())
        self.sketches = [
            sketch
            for sketch in dict.fromkeys(drawn)
            if max(len(sketch.own), len(sketch.theirs)) <= chair.pieces
            and self._rewinder.is_plausible(self._position(self._out_of_yards(sketch)))
        ]
        self._random.shuffle(self.sketches)
        self._patience = _GUESSES_TO_BEGIN

    def stage(self, sketch: Sketch) -> Position | None:
        """A position with these pieces that is proved reachable, if one turns up."""
        if sketch not in self._staged:
            # Under some readings few sketches can be staged, and trying hard would take minutes.
            ways, most, before = self._dressed(sketch), None, self._rewinder.guesses
            if self._patience <= 0:
                ways, most = islice(ways, 1), _GUESSES_IN_HASTE
            proved = (position for position in ways if self._rewinder.reaches(position, most))
            self._staged[sketch] = next(proved, None)
            self._patience += _GUESSES_PER_SKETCH - (self._rewinder.guesses - before)
        return self._staged[sketch]

    def _out_of_yards(self, sketch: Sketch) -> list[Sequence[int]]:
        out: list[Sequence[int]] = [()] * self._board.players
        out[0], out[sketch.rival] = sketch.own, sketch.theirs
        return out

    def _dressed(self, sketch: Sketch) -> Iterator[Position]:
        """The bare sketch; then with other pieces about, which can take the pops that it cannot."""
        out = self._out_of_yards(sketch)
        quarter, helpers = self._board.track // SEATS, [{sketch.rival}, {0}]
        spares = [quarter + 2, 2 * quarter + 3]
        if self._rewinder.nobody_idles:
            helpers = [set(range(1, len(out))), set(range(len(out)))]
            spares = [2 * quarter + 3, self._first - 2, 3 * quarter + 1, self._first - 4]
        else:
            yield self._position(out)
        for helped, spare in product(helpers, spares):
            dressed = self._position(
                [
                    (*own, min(spare, self._first - 1))
                    if player in helped and len(own) < self._board.pieces
                    else own
                    for player, own in enumerate(out)
                ]
            )
            fits = self._stacks or not self._is_crowded(dressed)
            if fits and self._rewinder.is_hopeful(dressed):
                yield dressed

    def _is_crowded(self, position: Position) -> bool:
        cells = [
            (self._board.start(player) + progress) % self._board.track
            for player, own in enumerate(position.pieces)
            for progress in own
            if YARD < progress < self._first
        ]
        return len(set(cells)) < len(cells)

    def _position(self, out: Sequence[Sequence[int]]) -> Position:
        size = self._board.pieces
        return Position(0, tuple((YARD,) * (size - len(own)) + tuple(sorted(own)) for own in out))

    def _lane_states(self) -> list[tuple[int, ...]]:
        cells = range(self._first, self._end + 1)
        lanes = [
            lane
            for size in range(self._board.pieces + 1)
            for lane in combinations_with_replacement(cells, size)
            if not lane or self._rewinder.one_colour.has_possible_lane(lane)
        ]
        return lanes if len(lanes) <= _MOST_LANES else self._random.sample(lanes, _MOST_LANES)

    def _as_rival(self, rival: int, progress: int) -> int:
        """The rival's progress on the track cell that lies this far from the mover's start."""
        return (progress - self._board.start(rival)) % self._board.track

    @property
    def _rivals(self) -> range:
        return range(1, self._board.players)

    def _on_the_way(self) -> Iterator[Sketch]:
        fullest = [lane for lane in self._lanes if len(lane) == self._board.pieces - 1]
        for origin in range(self._end + 1):
            yield Sketch(ALL_POPS, (origin,))
            if fullest and origin < self._first:
                yield Sketch(ALL_POPS, (origin, *self._random.choice(fullest)))
            for gap in FACES:
                # With these three pops the other piece is beyond, on and before the target.
                near = tuple(pop for pop in (gap - 1, gap, gap + 1) if pop in FACES)
                there = origin + gap
                if there <= self._end:
                    yield Sketch(near, (origin, there))
                if there < self._end:
                    yield Sketch((gap,), (origin, there, there + 1))
                if self._stacks and there < self._first:
                    yield Sketch((gap,), (origin, origin, there))
                for rival in self._rivals:
                    theirs = self._as_rival(rival, there)
                    yield Sketch(near, (origin,), rival, (theirs,))
                    if self._stacks:
                        yield Sketch((gap,), (origin,), rival, (theirs, theirs))
            # Equal progress is not the same cell, though an engine may take it to be.
            gap = self._random.choice(FACES)
            if origin + gap < self._first:
                for rival in self._rivals:
                    yield Sketch((gap,), (origin,), rival, (origin + gap,))

    def _entries(self) -> Iterator[Sketch]:
        yield Sketch(ALL_POPS, ())
        for rival in self._rivals:
            for theirs in range(self._end + 1):
                yield Sketch((self._face,), (), rival, (theirs,))
            on_start = self._as_rival(rival, 0)
            yield Sketch(ALL_POPS, (), rival, (on_start,))
            for lane in self._lanes:
                yield Sketch((self._face,), lane, rival, (on_start,))
                yield Sketch((self._face,), (), rival, (on_start, *lane))
            if self._stacks:
                yield Sketch((self._face,), (), rival, (on_start, on_start))

    def _endings(self) -> Iterator[Sketch]:
        for lane in self._lanes:
            yield Sketch(ALL_POPS, lane)
            for origin in range(self._first - len(FACES) - 1, self._first):
                yield Sketch(ALL_POPS, (origin, *lane))

    def _rival_lanes(self) -> Iterator[Sketch]:
        """Each state of a rival's lane, against the moves that might be thought to touch it."""
        track = self._board.track
        for rival in self._rivals:
            for lane in filter(None, self._lanes):
                for pop in FACES:
                    origin = self._random.randrange(1, track)
                    if origin + pop < track:
                        victim = self._as_rival(rival, origin + pop)
                        yield Sketch((pop,), (origin,), rival, (victim, *lane))
                    for held in dict.fromkeys(lane):
                        alongside = (held + self._board.start(rival) - pop) % track
                        yield Sketch((pop,), (alongside,), rival, lane)
                for held in dict.fromkeys(lane):
                    pop = min(held - self._first + self._random.choice((1, 2, 3)), FACES[-1])
                    yield Sketch((pop,), (held - pop,), rival, lane)


sweep_for = lru_cache(maxsize=32)(Sweep)
