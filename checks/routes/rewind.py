"""Proof that a game can reach a position: a route from the opening, checked step by step.

`search.Routes` does the same job, and both are kept because they trade in opposite ways. `Routes`
ranks every way back, captures included, and so finds short games to hard positions, one at a time.
The gate's sweep needs tens of thousands of routes to sparse positions, and may give up on some:
`Rewinder` takes back the first move that comes to hand, and never a capture. `route_to` tries it
first, and `Routes` for a position that matters singly.
"""

from collections.abc import Iterator
from functools import lru_cache

from popcheck.checks.routes.one_colour import OneColour, alone, with_piece_moved
from popcheck.checks.routes.parking import StepTest, parked_alone
from popcheck.checks.routes.search import Pieces, Routes, distance, steps_to
from popcheck.model import YARD, Game, Position, Step
from popcheck.model.position import BLANK
from popcheck.model.rules.readings import only

_SPARE_GUESSES, _GUESSES_PER_CELL = 100, 2
_THOROUGH_ATTEMPTS = 2
_one_colour = lru_cache(maxsize=32)(OneColour)


class Rewinder:
    """Routes in one game, from the opening of `opener` or of anyone, with no step in `avoids`."""

    def __init__(
        self, game: Game, avoids: StepTest | None = None, opener: int | None = None
    ) -> None:
        self.game, self._avoids = game, avoids
        self.one_colour = _one_colour(alone(game))
        self.guesses = 0
        board, waiting = game.board, (YARD,) * game.board.pieces
        self._may_pass = bool(only(game.readings).ruled("may_pass"))
        self._begin_out = board.pieces - game.set_up.count(YARD)
        at_rest = Position(0, (waiting,) * board.players)
        self._pops_until_usable = not any(
            outcome.pieces == at_rest.pieces and outcome != at_rest
            for pop in board.faces
            for outcome in game.successors(at_rest, pop)
            if pop not in game.entry_faces
        )
        self.nobody_idles = self._pops_until_usable or (self._begin_out > 0 and not self._may_pass)
        """Whether a player who has not yet come far moves in every turn."""
        # A piece on its start has most likely just entered.
        entries = {
            o.memory
            for pop in game.entry_faces
            for o in game.successors(at_rest, pop)
            if o.turn == 0
        }
        self._memories = self.one_colour.memories.worth_trying
        self._memories_on_start = sorted(self._memories, key=lambda it: it not in entries)
        openings = game.openings() if opener is None else [game.opening(opener)]
        self._came_from: dict[Position, Step | None] = dict.fromkeys(openings)
        self._cells = [
            [game.cell(p, at) for at in range(game.end + 1)] for p in range(board.players)
        ]
        self._last_moves_to = _last_moves(game)
        self.parks = False
        """Whether routes begin by clearing the board of all but one piece, at its lane's end."""
        if self._begin_out and not self._pops_until_usable:
            for keeper in range(board.players):
                way = parked_alone(game, keeper, openings[0], avoids)
                self.parks = self.parks or bool(way)
                for step, after in way:
                    self._came_from.setdefault(after, step)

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

    def with_a_piece_parked(self, position: Position) -> Iterator[Position]:
        """Where pieces begin on the track, positions like this one that are easy to reach."""
        pieces, end = position.pieces, self.game.end
        if self._parked(pieces):
            yield position
        elif self.parks:
            for keeper in sorted(range(len(pieces)), key=lambda p: (p == position.turn, pieces[p])):
                if pieces[keeper][0] == YARD:
                    own = with_piece_moved(pieces[keeper], YARD, end)
                    yield position._replace(pieces=(*pieces[:keeper], own, *pieces[keeper + 1 :]))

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
        game, possible = self.game, self.one_colour.has_possible_lane
        return game.is_on_the_board(position) and all(
            possible(own) and not game.is_home(own) for own in position.pieces
        )

    def _steps_into(self, position: Position) -> Iterator[Step]:
        turn, pieces, avoids = position.turn, position.pieces, self._avoids
        suit = self.one_colour.memories.suit
        movers = [self.game.board.previous_player(turn), turn]
        if position.memory != BLANK or not self.one_colour.can_rest(pieces[turn]):
            movers = [turn]
        elif 0 in pieces[turn]:
            # A piece seldom rests on its start: it has probably just entered.
            movers.reverse()
        for mover in movers:
            for earlier, pop in self._moves_taken_back(pieces, mover, mover != turn):
                if self.nobody_idles and not self._in_step(earlier):
                    continue
                self.guesses += 1
                for memory in self._memories_on_start if 0 in earlier[mover] else self._memories:
                    if memory != BLANK and not suit(memory, earlier[mover]):
                        continue
                    before = Position(mover, earlier, memory)
                    outcomes = self.game.successors(before, pop)
                    if position in outcomes:
                        if not (avoids and avoids(before, pop)):
                            yield Step(before, pop)
                        continue
                    barred = earlier is not pieces and all(o.pieces != pieces for o in outcomes)
                    if barred and memory == BLANK:
                        # Memory decides who pops next, but seldom allows a move.
                        break

    def _parked(self, pieces: Pieces) -> int:
        return sum(own[-1] == self.game.end for own in pieces) if self.parks else 0

    def _in_step(self, pieces: Pieces) -> bool:
        """Where no turn is lost, whether all players can have had about as many."""
        if not self.nobody_idles or self._parked(pieces):
            return True
        if any(len(own) - own.count(YARD) < self._begin_out for own in pieces):
            return False
        fewest = min(map(_cells_covered, pieces))
        return (self._may_pass and fewest > 0) or max(map(self._turns_for, pieces)) <= fewest + 1

    def _turns_for(self, own: tuple[int, ...]) -> int:
        return _turns_needed(own, max(self.game.board.die - 1, 1))

    def _moves_taken_back(
        self, pieces: Pieces, mover: int, ends_turn: bool
    ) -> Iterator[tuple[Pieces, int]]:
        own, game, first = pieces[mover], self.game, self.game.lane_start
        out, parked = own[own.count(YARD) :], self._parked(pieces)
        if parked == 1 and own[-1] == game.end:
            out = out[:-1]
        if out:
            cells = self._cells[mover]
            taken = {
                theirs[progress]
                for theirs, colour in zip(self._cells, pieces, strict=True)
                for progress in colour
                if YARD < progress < first
            }
            # Where every turn moves a piece, all colours must be back at the opening together.
            dawdles = (
                self.nobody_idles
                and not parked
                and self._turns_for(own) < max(map(self._turns_for, pieces))
            )
            if dawdles and self._may_pass:
                yield from ((pieces, pop) for pop in game.board.faces)
            for target in dict.fromkeys(out):
                origins = self._last_moves_to[target] if ends_turn else game.origins(target)
                for origin, pop in reversed(game.origins(target)) if dawdles else origins:
                    if origin == YARD or (
                        cells[origin] not in taken if origin < first else origin not in own
                    ):
                        moved = with_piece_moved(own, target, origin)
                        if target < first or self.one_colour.has_possible_lane(moved):
                            yield (*pieces[:mover], moved, *pieces[mover + 1 :]), pop
        for pop in game.board.faces:
            yield pieces, pop


@lru_cache(maxsize=32)
def _last_moves(game: Game) -> list[list[tuple[int, int]]]:
    """For each progress, the moves to it; last, those that seldom end a turn."""
    faces = game.bonus_faces
    return [sorted(game.origins(at), key=lambda it: it[1] in faces) for at in range(game.end + 1)]


@lru_cache(maxsize=2**16)
def _cells_covered(own: tuple[int, ...]) -> int:
    return sum(own) - YARD * own.count(YARD)


@lru_cache(maxsize=2**16)
def _turns_needed(own: tuple[int, ...], stride: int) -> int:
    return sum((progress + stride - 1) // stride for progress in own if progress != YARD)


def route_to(
    game: Game,
    target: Position,
    avoids: StepTest | None = None,
    opener: int | None = None,
    *,
    thorough: bool = False,
) -> list[Step] | None:
    """Steps from an opening to a live position. None proves nothing.

    No earlier search is drawn on, so that asking again, in any process, finds the same route.
    """
    rewinder = Rewinder(game, avoids, opener)
    steps = rewinder.route(target)
    if steps is None and thorough and rewinder.is_plausible(target):
        replay = Routes(game).find(target, _THOROUGH_ATTEMPTS)
        if replay and not (avoids and any(avoids(*step) for step in replay.steps)):
            lead_in = rewinder.route(replay.steps[0].position if replay.steps else target)
            steps = None if lead_in is None else [*lead_in, *replay.steps]
    return steps
