"""Checks a certificate of liveness with a SAT solver, for a set of combinations of readings.

The properties say what *can* follow from every reachable position, with suitable pops and choices:

- `turn-ends`: the turn can pass. It does, since some step always makes progress, which is bounded.
- `can-finish`: somebody can win. Each player raises a bounded rank or waits without lowering it,
  and in every round somebody raises it.
- `no-doomed-player`: each player can win, or finish alone after a win. The same argument is made
  for each player alone.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from math import inf
from typing import NamedTuple

from popcheck.checks.checker import premises
from popcheck.checks.checker.premises import Positions, Ranking
from popcheck.checks.conformance.comparison import check_game
from popcheck.checks.diagrams.logic import Diagram
from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.checks.limits import Clock
from popcheck.checks.results import Finding, scope_of
from popcheck.checks.solver.by_place import AnyPosition, SymbolicState
from popcheck.checks.solver.circuit_evaluation import compare_circuit
from popcheck.model import Board, Game, Position, Readings
from popcheck.model.properties import LIVENESS
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.traits import Trait, traits_of
from popcheck.model.solo import solo_board
from popcheck.model.terms.values import Bool, not_

METHOD = "the liveness argument"
_GAMES_TO_COMPARE = 2


class Premise(NamedTuple):
    """A function of `premises` with its first arguments. Two that are equal say the same."""

    board: Board
    function: Callable[..., Bool]
    arguments: tuple[Hashable, ...]
    movers: tuple[int, ...] = ()
    """The players to check it for. If empty: all, but for those who are symmetric to another."""

    def at(self, states: SymbolicState, turn: int) -> Bool:
        return self.function(*self.arguments, states, turn)


class Certificate(NamedTuple):
    """Proves `turn-ends`; with a `ranking`, `can-finish` too; and with `alone`, all three."""

    positions: Positions
    """An inductive invariant: a set that includes every position which play reaches."""
    weights: tuple[int, ...]
    """For each variable, the direction in which it goes while the players move nothing."""
    ranking: Ranking | None = None
    raisers: tuple[int, ...] = (0,)
    """At least one of these players can always raise the rank."""
    alone: Ranking | None = None
    """The ranking for one player alone."""


def closure(board: Board, positions: Positions) -> list[Premise]:
    """The premises by which the positions include all that play reaches."""
    checks = (premises.holds_at_opening, premises.turns_begin_inside, premises.steps_stay_inside)
    return [Premise(board, check, (positions,)) for check in checks]


class LivenessChecker:
    """For one board, and readings that agree on how long a route is and on the opening.

    It remembers which premises its solver has shown, and for which combinations, so checking a
    certificate costs little after the search for it has asked the same questions.
    """

    def __init__(self, space: ReadingSpace, board: Board, choices: Choices, clock: Clock) -> None:
        if board.places:
            raise ValueError("a certificate is about the game as far as its first win")
        self._space, self.board, self._choices, self._clock = space, board, choices, clock
        self.solos = [solo_board(board, choices, player) for player in range(board.players)]
        self._members = space.where(choices.are_kept)
        self._valid: dict[tuple[Premise, int], Diagram] = defaultdict(lambda: space.none)
        self._compared: dict[tuple[Board, Positions], set[Game]] = defaultdict(set)
        self.encodings: dict[Board, AnyPosition] = {}
        """They are large. Clearing this frees them, and they are built again if needed."""

    def obligations(self, it: Certificate) -> dict[str, list[Premise]]:
        """For each property, what is needed beyond the premises of those before it."""
        board, positions = self.board, it.positions
        progress = Premise(board, premises.can_progress, (positions, it.weights))
        needed = {"turn-ends": [*closure(board, positions), progress]}
        if it.ranking:
            needed["can-finish"] = self._ranked(board, it, it.ranking, it.raisers)
        if it.ranking and it.alone:
            needed["no-doomed-player"] = self.obligations_alone(it, it.alone)
        return needed

    def obligations_alone(self, it: Certificate, ranking: Ranking) -> list[Premise]:
        needed = []
        for player, solo in enumerate(self.solos):
            needed.append(
                Premise(self.board, premises.is_inside_alone, (it.positions, solo), (player,))
            )
            needed.append(Premise(solo, premises.can_progress, (it.positions, it.weights)))
            needed += [*closure(solo, it.positions), *self._ranked(solo, it, ranking, (0,))]
        return list(dict.fromkeys(needed))

    def _ranked(
        self, board: Board, it: Certificate, ranking: Ranking, raisers: tuple[int, ...]
    ) -> list[Premise]:
        if len(raisers) > 1 and not ranking.stands_still:
            raise ValueError(
                "if waiting moves pieces, one player must always be able to raise the rank"
            )
        # Where nothing lasts, both forms of the premise are the same, and one query serves.
        is_awaited = len(raisers) == 1 and Trait.LASTING_STATE in traits_of(self._choices)
        waiting = (it.positions, it.weights, ranking, raisers[0] if is_awaited else None)
        # An opponent of the raiser is the likelier to fail, so those come first.
        movers = tuple(reversed(range(board.players)))
        # One query covers all raisers. It begins from the turn of the first.
        raising = (it.positions, ranking, raisers)
        return [
            Premise(board, premises.can_raise_or_wait, waiting, movers),
            Premise(board, premises.somebody_can_raise, raising, movers=raisers[:1]),
        ]

    def check(self, certificate: Certificate, among: Diagram) -> dict[str, Diagram]:
        """The properties that it proves, each with those of `among` that this checker is for."""
        proved, among = dict[str, Diagram](), among & self._members
        for name, needed in self.obligations(certificate).items():
            for premise in needed:
                for turn in self.movers(premise):
                    if next(self.counterexamples(premise, turn, lambda: among), None) is not None:
                        return proved
            for board in dict.fromkeys(premise.board for premise in needed):
                self._compare(board, certificate.positions, among)
            proved[name] = among
        return proved

    def encoding(self, board: Board) -> AnyPosition:
        if board not in self.encodings:
            self.encodings[board] = AnyPosition(board, self._choices)
        return self.encodings[board]

    def movers(self, premise: Premise) -> tuple[int, ...] | range:
        return premise.movers or self.encoding(premise.board).unlike_turns

    def counterexamples(
        self,
        premise: Premise,
        turn: int,
        among: Callable[[], Diagram],
        effort: float = inf,
        unless: Callable[[], Bool] | None = None,
    ) -> Iterator[Position]:
        """Positions in which the premise fails under some of `among()`, until there is none.

        After each one the caller must narrow `among()`, or this may never end. With `unless`, some
        positions are passed over, so running out of them shows nothing.
        """
        holds = None
        while (left := among() & self._members & ~self._valid[premise, turn]).satisfiable():
            states = self.encoding(premise.board)
            holds = premise.at(states, turn) if holds is None else holds
            wanted = not_(holds), self._space.condition(left), unless is None or not_(unless())
            cases = states.picks[turn] if premise.function is premises.steps_stay_inside else ()
            solution = states.solver.solve(
                *wanted, cases=cases, tick=self._clock.tick, effort=effort
            )
            if solution is None:
                if unless is None:
                    self._valid[premise, turn] |= left
                return
            yield states.position(solution, turn)

    def _compare(self, board: Board, positions: Positions, among: Diagram) -> None:
        """Spot-checks the circuit against the reference semantics, and raises if they differ.

        The games that are played for that must stay inside the positions.
        """
        compared = self._compared[board, positions]
        if not among.satisfiable() or len(compared) == _GAMES_TO_COMPARE:
            return
        if (game := Game(board, self._space.nearest(among))) not in compared:
            if board == self.board and not compared:
                check_game(game)
            compare_circuit(self.encoding(board), game, positions.has_live)
            compared.add(game)


class Proofs:
    """For one board and each property, the combinations for which a certificate was accepted."""

    def __init__(self, space: ReadingSpace, board: Board) -> None:
        self._space, self._board, self._proved = space, board, dict.fromkeys(LIVENESS, space.none)
        self._finishing: list[tuple[Positions, Diagram]] = []

    def __getitem__(self, name: str) -> Diagram:
        return self._proved[name]

    def add(self, checker: LivenessChecker, certificate: Certificate, among: Diagram) -> None:
        if checker.board != self._board:
            raise ValueError(f"these proofs are about the {self._board}")
        for name, proved in checker.check(certificate, among).items():
            self._proved[name] |= proved
            if name == "can-finish":
                self._finishing.append((certificate.positions, proved))

    def finishing_from(self, readings: Readings) -> set[Positions]:
        """The sets from whose every position somebody was shown to be able to win."""
        return {it for it, proved in self._finishing if self._space.has(proved, readings)}

    def finding(self, name: str, readings: Readings) -> Finding | None:
        scope, is_proved = (
            scope_of(Game(self._board, readings)),
            self._space.has(self[name], readings),
        )
        return Finding("proved", scope, METHOD) if is_proved else None
