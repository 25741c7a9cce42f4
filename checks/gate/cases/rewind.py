"""Proof that a game can reach a position: a route from the opening, checked step by step.

`checks.routes.Routes` does the same job, and both are kept because they trade in opposite ways.
`Routes` ranks every way back, captures included, and so finds short games to hard positions, one
at a time. The sweep needs tens of thousands of routes to sparse positions, and may give up on
some: `Rewinder` takes back the first move that comes to hand, and never a capture. `route_to`
tries it first, and `Routes` for a position that matters singly.
"""

from collections.abc import Iterator
from functools import lru_cache

from popcheck.checks.gate.seatings import from_chair, game_on, renumbered
from popcheck.checks.routes.one_colour import OneColour, with_piece_moved
from popcheck.checks.routes.search import Routes, distance, steps_to
from popcheck.model import YARD, Board, Game, Position, Readings, Step
from popcheck.model.board import FACES
from popcheck.model.position import BLANK

_SPARE_GUESSES, _GUESSES_PER_CELL = 100, 2
_STRIDE = 5
_THOROUGH_ATTEMPTS = 2


class Rewinder:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.one_colour = OneColour(game)
        self.guesses = 0
        self.nobody_idles = game.readings["repop"] == "any-unusable"
        self._may_pass = game.readings["obligation"] == "may-pass"
        # A piece on its start has most likely just entered.
        self._memories = sorted(self.one_colour.memories, key=lambda memory: -memory.entered)
        self._came_from: dict[Position, Step | None] = dict.fromkeys(game.openings())
        self._starts = [game.board.start(player) for player in range(game.board.players)]

    def route(self, target: Position) -> list[Step] | None:
        return steps_to(target, self._came_from) if self.reaches(target) else None

    def reaches(self, target: Position, most_guesses: int | None = None) -> bool:
        if target in self._came_from:
            return True
        if not self.is_hopeful(target):
            return False
        path, seen = [(target, 0, self._steps_into(target))], {target}
        allowance = _SPARE_GUESSES + _GUESSES_PER_CELL * distance(target) * len(target.pieces)
        last_guess = self.guesses + min(allowance, most_guesses or allowance)
        while self.guesses < last_guess:
            step = next((step for step in path[-1][2] if step.position not in seen), None)
            if step is None:
                path.pop()
                if not path:
                    break
            elif step.position in self._came_from:
                for position, pop, _ in reversed(path):
                    self._came_from[position] = step
                    step = Step(position, pop)
                return True
            else:
                seen.add(step.position)
                path.append((step.position, step.pop, self._steps_into(step.position)))
        return False

    def is_hopeful(self, position: Position) -> bool:
        """Whether a search is worth beginning."""
        waiting = (own for player, own in enumerate(position.pieces) if player != position.turn)
        return (
            self.is_plausible(position)
            and self._in_step(position.pieces)
            and all(map(self.one_colour.can_rest, waiting))
        )

    def is_plausible(self, position: Position) -> bool:
        """Whether nobody has won, and every lane can be filled so."""
        first = self.game.lane_start
        return all(
            self.one_colour.has_possible_lane(own)
            and (own[0] < first or not self.game.is_home(own))
            for own in position.pieces
        )

    def _steps_into(self, position: Position) -> Iterator[Step]:
        turn, pieces = position.turn, position.pieces
        movers = [(turn - 1) % len(pieces), turn]
        if position.memory != BLANK or not self.one_colour.can_rest(pieces[turn]):
            movers = [turn]
        elif 0 in pieces[turn]:
            # A piece seldom rests on its start: it has probably just entered.
            movers.reverse()
        for mover in movers:
            for earlier, pop in self._moves_taken_back(pieces, mover):
                if not self._in_step(earlier):
                    continue
                self.guesses += 1
                for memory in self._memories:
                    before = Position(mover, earlier, memory)
                    if not self._can_remember(before):
                        continue
                    outcomes = self.game.successors(before, pop)
                    if position in outcomes:
                        yield Step(before, pop)
                        continue
                    barred = earlier is not pieces and all(o.pieces != pieces for o in outcomes)
                    if barred and memory == BLANK:
                        # Memory decides who pops next, but allows no move that is illegal without.
                        break

    def _in_step(self, pieces: tuple[tuple[int, ...], ...]) -> bool:
        """Where no turn is lost, whether all players can have had about as many."""
        if not self.nobody_idles:
            return True
        fewest = min(map(_cells_covered, pieces))
        return (self._may_pass and fewest > 0) or max(map(_turns_needed, pieces)) <= fewest + 1

    def _can_remember(self, position: Position) -> bool:
        """Whether the pieces that must have entered in this turn can be on the board."""
        own, memory = position.pieces[position.turn], position.memory
        return (not memory.entered or 0 in own) and memory.owed <= len(own) - own.count(YARD)

    def _moves_taken_back(
        self, pieces: tuple[tuple[int, ...], ...], mover: int
    ) -> Iterator[tuple[tuple[tuple[int, ...], ...], int]]:
        own, track, first = pieces[mover], self.game.board.track, self.game.lane_start
        if own[-1] != YARD:
            taken = {
                (start + progress) % track
                for start, colour in zip(self._starts, pieces, strict=True)
                for progress in colour
                if YARD < progress < first
            }
            # Where every turn moves a piece, all colours must be back in their yards together.
            dawdles = self.nobody_idles and _turns_needed(own) < max(map(_turns_needed, pieces))
            if dawdles and self._may_pass:
                yield from ((pieces, pop) for pop in FACES)
            for target in dict.fromkeys(own[own.count(YARD) :]):
                origins = self.one_colour.origins(target)
                for origin, pop in reversed(origins) if dawdles else origins:
                    cell = (self._starts[mover] + origin) % track
                    if origin == YARD or (
                        cell not in taken if origin < first else origin not in own
                    ):
                        moved = with_piece_moved(own, target, origin)
                        if target < first or self.one_colour.has_possible_lane(moved):
                            yield (*pieces[:mover], moved, *pieces[mover + 1 :]), pop
        for pop in FACES:
            yield pieces, pop


@lru_cache(maxsize=2**16)
def _cells_covered(own: tuple[int, ...]) -> int:
    return sum(own) - YARD * own.count(YARD)


@lru_cache(maxsize=2**16)
def _turns_needed(own: tuple[int, ...]) -> int:
    return sum((progress + _STRIDE - 1) // _STRIDE for progress in own)


@lru_cache(maxsize=32)
def rewinder_for(chair: Board, readings: Readings) -> Rewinder:
    return Rewinder(game_on(chair, readings))


def route_to(
    board: Board, readings: Readings, target: Position, *, thorough: bool = False
) -> list[Step] | None:
    """Steps from an opening to a live position. None proves nothing."""
    rewinder = rewinder_for(from_chair(board, target.turn), readings)
    seen = renumbered(target, target.turn)
    steps = rewinder.route(seen)
    if steps is None and thorough and rewinder.is_plausible(seen):
        replay = Routes(rewinder.game).find(seen, _THOROUGH_ATTEMPTS)
        steps = None if replay is None else list(replay.steps)
    if steps is None:
        return None
    return [Step(renumbered(position, -target.turn), pop) for position, pop in steps]
