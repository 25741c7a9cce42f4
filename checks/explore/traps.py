"""Refuting liveness on a full board: a game that reaches a trap, and a check that it is one."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import islice, product
from random import Random

from popcheck.checks.counterexamples import trap
from popcheck.checks.explore import lemmas
from popcheck.checks.results import Finding
from popcheck.checks.routes.one_colour import OneColour, with_piece_moved
from popcheck.checks.routes.playouts import wander, without_loops
from popcheck.checks.routes.search import DEFAULT_ATTEMPTS, Routes
from popcheck.checks.solver.any_step import AnyStep
from popcheck.checks.solver.smt import Solver
from popcheck.model import YARD, Game, Position, Replay
from popcheck.model.board import FACES
from popcheck.model.rules.readings import only
from popcheck.model.terms.values import any_of

_STALLS_TO_TRY, _GAMES_TO_TRY, _POPS_A_GAME = 3, 30, 800
_LARGEST_TRAP = 3000


def closed_off(game: Game, start: Position) -> set[str]:
    """The liveness properties that fail at `start`, as shown by listing all that can follow.

    Empty if there is a way to win, or too much to list.
    """
    seen, waiting, turn_ends = {start}, [start], False
    while waiting:
        position = waiting.pop()
        if position.winner is not None or len(seen) > _LARGEST_TRAP:
            return set()
        for pop in FACES:
            outcomes = game.successors(position, pop)
            turn_ends |= any(outcomes.values())
            waiting += [outcome for outcome in outcomes if outcome not in seen]
            seen.update(outcomes)
    return {"can-finish", "no-doomed-player"} | (set() if turn_ends else {"turn-ends"})


def stalls_for_ever(game: Game, start: Position) -> bool:
    """Whether no run of pops from here ends the turn."""
    seen, waiting = {start}, [start]
    while waiting:
        position = waiting.pop()
        for pop in FACES:
            outcomes = game.successors(position, pop)
            if any(outcomes.values()):
                return False
            waiting += outcomes.keys() - seen
            seen.update(outcomes)
    return True


def listed_trap(replay: Replay) -> dict[str, Finding]:
    board, method = str(replay.game.board), "every position that can follow was listed"
    failed = closed_off(replay.game, replay.end)
    return {name: Finding("refuted", board, method, trap(replay, name)) for name in sorted(failed)}


class Traps:
    """The two common traps of one game: a lane that cannot be filled, and a turn that stalls."""

    def __init__(self, game: Game, timeout: float, attempts: int = DEFAULT_ATTEMPTS) -> None:
        self.game, self._timeout, self._attempts = game, timeout, attempts
        self.any_step = AnyStep(game.board, only(game.readings), turn=None)
        self._one_colour, self._routes = OneColour(game), Routes(game)

    def dead_lane(self) -> dict[str, Finding]:
        lanes, board = self._one_colour.dead_lanes(), self.game.board
        if not lanes or not lemmas.lanes_stay_dead(self.any_step, lanes).holds(self._timeout):
            return {}
        if not self.basic_lemmas_hold:
            return {}
        waiting = (YARD,) * board.pieces
        dead = (waiting + lanes[0])[-board.pieces :]
        findings = {}
        for name, victims in (("no-doomed-player", 1), ("can-finish", board.players)):
            pieces = (dead,) * victims + (waiting,) * (board.players - victims)

            def is_trap(position: Position, victims: int = victims) -> bool:
                return all(
                    self._one_colour.lane_of(own) in lanes for own in position.pieces[:victims]
                )

            if replay := self._reach((Position(t, pieces) for t in range(board.players)), is_trap):
                method = "z3 shows that the lane can never be filled"
                findings[name] = Finding("refuted", str(board), method, trap(replay, name))
        return findings

    @cached_property
    def basic_lemmas_hold(self) -> bool:
        basics = (lemmas.well_formed, lemmas.rivals_only_lose_track_pieces)
        return all(lemma(self.any_step).holds(self._timeout) for lemma in basics)

    def stall(self) -> dict[str, Finding]:
        """Findings from a turn that cannot end, wherever z3 sees one that play can reach."""
        game = self.game

        is_trap = partial(stalls_for_ever, game)
        any_step = AnyStep(game.board, only(game.readings))
        possible = any_of(
            *(lemmas.lane_is(any_step.scene, held) for held in self._one_colour.lanes)
        )
        solver = Solver(
            any_step.is_live, possible, lemmas.no_headway(any_step.scene), timeout=self._timeout
        )
        if solver.solve() is None:
            return {}
        suspects = map(any_step.position, any_step.simplest(solver, _STALLS_TO_TRY))
        targets = (target for suspect in suspects for target in self._with_time_to_spare(suspect))
        replay = self._reach(filter(is_trap, targets), is_trap)
        return listed_trap(replay) if replay else {}

    def _with_time_to_spare(self, position: Position) -> Iterator[Position]:
        """The position, and then with pieces finished, on which players spent their turns."""
        yield position
        end, ready = self.game.end, []
        for own in position.pieces:
            spare = own[0] == YARD and end not in own
            ready.append([with_piece_moved(own, YARD, end), own] if spare else [own])
        for pieces in islice(product(*ready), 2):
            if not any(map(self.game.is_home, pieces)):
                yield position._replace(pieces=pieces)

    def _reach(
        self, targets: Iterable[Position], is_trap: Callable[[Position], bool]
    ) -> Replay | None:
        """A game that ends in one of the targets, or failing that, in any such trap."""
        for target in targets:
            if replay := self._routes.find(target, self._attempts):
                return replay
        for seed in range(_GAMES_TO_TRY):
            replay = wander(self.game, Random(seed), _POPS_A_GAME, is_trap)
            if replay.end.winner is None and is_trap(replay.end):
                return self._routes.find(replay.end, attempts=2) or without_loops(replay)
        return None
