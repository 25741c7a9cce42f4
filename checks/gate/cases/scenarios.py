"""The scenarios of the sweep: every origin and pop against whatever can stand near the target.

A scenario is written from the mover's point of view, so it serves every seating that looks alike.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations_with_replacement, product
from random import Random
from typing import NamedTuple

from popcheck.checks.routes.one_colour import OneColour
from popcheck.checks.routes.search import with_pieces_out
from popcheck.model import YARD, Board, Game, Position

_MOST_LANES = 32


class Scenario(NamedTuple):
    """The pieces that are out of their yards, the mover's and one rival's, and the pops to try."""

    pops: tuple[int, ...]
    own: tuple[int, ...]
    rival: int = 1
    theirs: tuple[int, ...] = ()
    third: tuple[int, int] | None = None
    """Another rival, and the progress of one piece."""

    def position(self, board: Board, padded: Collection[int] = (), spare: int = 0) -> Position:
        """Player 0 is to move. Each `padded` player who has a piece left gets one on `spare`."""
        out: list[Sequence[int]] = [()] * board.players
        out[0], out[self.rival] = self.own, self.theirs
        if self.third:
            out[self.third[0]] = self.third[1:]
        for player in padded:
            out[player] = (*out[player], spare)[: board.pieces]
        return Position(0, with_pieces_out(out, board.pieces))


class ScenarioMaker:
    def __init__(self, game: Game, one_colour: OneColour, random: Random) -> None:
        self._game, self._board, self._random = game, game.board, random
        self._first, self._end = game.lane_start, game.end
        self._faces, self._rivals = tuple(game.board.faces), range(1, game.board.players)
        self._lanes = self._lane_states(one_colour)

    def scenarios(self) -> list[Scenario]:
        parts = (
            self._on_the_way,
            self._shared_cells,
            self._second_laps,
            self._entries,
            self._endings,
            self._rival_lanes,
            self._tall_stacks,
        )
        drawn = dict.fromkeys(scenario for part in parts for scenario in part())
        return [it for it in drawn if max(len(it.own), len(it.theirs)) <= self._board.pieces]

    def _lane_states(self, one_colour: OneColour) -> list[tuple[int, ...]]:
        """The fillings of a lane. If there are many, only the simplest and a sample of the rest."""
        cells = range(self._first, self._end + 1)
        lanes = [
            lane
            for size in range(self._board.pieces + 1)
            for lane in combinations_with_replacement(cells, size)
            if not lane or one_colour.has_possible_lane(lane)
        ]
        lanes = [it for it in lanes if all(it.count(at) <= self._game.room(at) for at in it)]
        if len(lanes) <= _MOST_LANES:
            return lanes
        plain = [lane for lane in lanes if len(lane) - lane.count(self._end) <= 1]
        rest = [lane for lane in lanes if len(lane) - lane.count(self._end) > 1]
        return plain + self._random.sample(rest, min(len(rest), _MOST_LANES))

    def _as_rival(self, rival: int, progress: int) -> int:
        """The rival's progress on the track cell that lies this far from the mover's start.

        On a cell that the rival's route leaves out, that is its first lane cell.
        """
        return self._board.progress_on(rival, self._board.cell(0, progress))

    def _stacks(self, progress: int) -> bool:
        return progress <= self._end and self._game.room(progress) > 1

    def _near(self, gap: int) -> tuple[int, ...]:
        """The pops that stop just short of, on and just past a piece that is `gap` ahead."""
        return tuple(pop for pop in (gap - 1, gap, gap + 1) if pop in self._faces)

    def _on_the_way(self) -> Iterator[Scenario]:
        fullest = [lane for lane in self._lanes if len(lane) == self._board.pieces - 1]
        for origin in range(self._end + 1):
            yield Scenario(self._faces, (origin,))
            if fullest and origin < self._first:
                yield Scenario(self._faces, (origin, *self._random.choice(fullest)))
            for gap in self._faces:
                near, there = self._near(gap), origin + gap
                if there <= self._end:
                    yield Scenario(near, (origin, there))
                if there < self._end:
                    yield Scenario((gap,), (origin, there, there + 1))
                if self._stacks(origin) and there <= self._end:
                    yield Scenario((gap,), (origin, origin, there))
                if self._stacks(there):
                    yield Scenario(near[-2:], (origin, there, there))
                for rival in self._rivals:
                    theirs = self._as_rival(rival, there)
                    yield Scenario(near, (origin,), rival, (theirs,))
                    if self._stacks(theirs):
                        yield Scenario(near, (origin,), rival, (theirs, theirs))
                for pop, far in self._jumps(origin, gap):
                    yield Scenario((pop,), (origin, far))
                    for rival in self._rivals if far < self._first else ():
                        yield Scenario((pop,), (origin,), rival, (self._as_rival(rival, far),))
            # Equal progress is not the same cell, though an engine may take it to be.
            gap = self._random.choice(self._faces)
            if origin + gap < self._first:
                for rival in self._rivals:
                    yield Scenario((gap,), (origin,), rival, (origin + gap,))

    def _tall_stacks(self) -> Iterator[Scenario]:
        """Each height above two, which an engine may not take for a pair. Routes are long here."""
        heights, choice = range(3, self._board.pieces + 1), self._random.choice
        for there, height in product(range(1, self._first), heights):
            gap, rival = min(choice(self._faces), there), choice(self._rivals)
            # An extra pop seldom lets all of a colour rest on its start.
            if (theirs := self._as_rival(rival, there)) and self._stacks(theirs):
                yield Scenario(self._near(gap), (there - gap,), rival, (theirs,) * height)
            # The mover's own are tried on one cell in each pop's reach.
            if self._stacks(there) and there % len(self._faces) == 1:
                yield Scenario(self._faces, (there,) * height)
                yield Scenario(self._near(gap), (there - gap, *(there,) * height))

    def _jumps(self, origin: int, pop: int) -> Iterator[tuple[int, int]]:
        """Where the pop takes a piece, if a rule sends it elsewhere than the count leads."""
        for target in range(self._end + 1):
            if target not in (origin, origin + pop) and (origin, pop) in self._game.origins(target):
                yield pop, target

    def _shared_cells(self) -> Iterator[Scenario]:
        """Two colours on one cell, which an engine may mistake for a pair."""
        for there in filter(self._game.may_mix, range(self._first)):
            for rival, size in product(self._rivals, (1, 2)):
                gap, theirs = (
                    self._random.choice(self._faces),
                    (self._as_rival(rival, there),) * size,
                )
                if self._can_meet(there, 0, rival, size):
                    yield Scenario(self._faces, (there,), rival, theirs)
                    if there >= gap:
                        yield Scenario(self._near(gap), (there - gap, there), rival, theirs)
                gap = min(gap, there)
                pops = self._near(gap) if gap else self._game.entry_faces
                for other in self._rivals:
                    if other != rival and self._can_meet(there, other, rival, size):
                        third = other, self._as_rival(other, there)
                        yield Scenario(pops, (there - gap,) if gap else (), rival, theirs, third)

    def _second_laps(self) -> Iterator[Scenario]:
        """Meetings on a cell that a route passes twice, since it comes round to its start."""
        for late in range(self._board.track, self._first):
            early = late - self._board.track
            piles = [(late,), (early, late)] if self._stacks(late) else [(late,)]
            for gap in self._faces:
                if gap <= late:
                    yield Scenario(self._near(gap), (early, late - gap))
                for rival, pile in product(self._rivals, piles):
                    there = self._board.progress_on(0, self._board.cell(rival, late))
                    if gap <= there:
                        yield Scenario(self._near(gap), (there - gap,), rival, pile)

    def _can_meet(self, there: int, player: int, other: int, size: int) -> bool:
        """Whether one piece and some of another colour can come together there, with no capture."""

        def joins(comer: int, host: int, size: int) -> bool:
            mine, theirs = (self._as_rival(it, there) for it in (comer, host))
            if max(mine, theirs) >= self._first or size > self._game.room(theirs):
                return False
            pieces = [(YARD,) * self._board.pieces] * self._board.players
            pieces[host] = (*pieces[host][size:], *(theirs,) * size)
            for origin, pop in self._game.origins(mine)[-1:]:
                pieces[comer] = (*pieces[comer][1:], origin)
                for outcome in self._game.successors(Position(comer, tuple(pieces)), pop):
                    if mine in outcome.pieces[comer] and outcome.pieces[host] == pieces[host]:
                        return True
            return False

        return size <= self._board.pieces and (
            joins(player, other, size) or joins(other, player, 1)
        )

    def _entries(self) -> Iterator[Scenario]:
        entering = self._game.entry_faces
        yield Scenario(self._faces, ())
        for rival in self._rivals:
            for theirs in range(self._end + 1):
                yield Scenario(entering, (), rival, (theirs,))
            on_start = self._as_rival(rival, 0)
            yield Scenario(self._faces, (), rival, (on_start,))
            for lane in self._lanes:
                yield Scenario(entering, lane, rival, (on_start,))
                yield Scenario(entering, (), rival, (on_start, *lane))
            for size in range(2, self._board.pieces + 1) if self._stacks(on_start) else ():
                yield Scenario(entering, (), rival, (on_start,) * size)

    def _endings(self) -> Iterator[Scenario]:
        for lane in self._lanes:
            yield Scenario(self._faces, lane)
            for origin in range(max(self._first - len(self._faces) - 1, 0), self._first):
                yield Scenario(self._faces, (origin, *lane))

    def _rival_lanes(self) -> Iterator[Scenario]:
        """Each state of a rival's lane, against the moves that might be thought to touch it."""
        board = self._board
        last = min(board.track, self._first)
        for rival in self._rivals:
            for lane in filter(None, self._lanes):
                for pop in self._faces:
                    origin = self._random.randrange(1, board.track)
                    if origin + pop < last:
                        victim = self._as_rival(rival, origin + pop)
                        yield Scenario((pop,), (origin,), rival, (victim, *lane))
                    for held in dict.fromkeys(lane):
                        alongside = board.progress_on(0, board.cell(rival, held - pop))
                        yield Scenario((pop,), (alongside,), rival, lane)
                for held in dict.fromkeys(lane):
                    pop = min(held - self._first + self._random.choice((1, 2, 3)), board.die)
                    if held >= pop:
                        yield Scenario((pop,), (held - pop,), rival, lane)


def finishes_with(game: Game, pop: int) -> Iterator[Position]:
    """Positions in which this pop brings the mover's last piece home, and no rival is out."""
    size, rivals = game.board.pieces, [()] * (game.board.players - 1)
    resting = range(game.end, game.finish_line - 1, -1)
    for free in reversed(resting):
        home = [*(at for at in resting if at != free), *[game.end] * size][: size - 1]
        for origin in reversed(range(game.finish_line)):
            position = Position(0, with_pieces_out([(origin, *home), *rivals], size))
            if any(outcome.places for outcome in game.successors(position, pop)):
                yield position
                break


def line_up(game: Game) -> Position:
    """A piece of each rival just ahead of the mover's, to show where the engine seats each."""
    board = game.board
    out = ([board.progress_on(p, board.cell(0, 1 + p))] for p in range(board.players))
    return Position(0, with_pieces_out(out, board.pieces))
