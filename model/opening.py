"""What is settled around the table: who sits where, and the pops that decide who starts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from types import SimpleNamespace
from typing import Any

from popcheck.model.board import USUAL_DIE, Board, check_player_count, spread_out
from popcheck.model.errors import InputError
from popcheck.model.rules.catalogue import catalogue

OPENING_QUESTIONS = ("opening-order", "opening-tie")


def _answer(question: str, reading: str, key: str, **situation: Any) -> Any:
    rules = catalogue()
    formula = rules.questions[question].reading(reading).formula
    return rules.compiled(formula, key).run(SimpleNamespace(**situation), ())


def seated(board: Board, players: int, answers: Mapping[str, str]) -> Board:
    """The board with the usual seating for this many players, under these readings."""
    seats, view = spread_out(players, board.corners), SimpleNamespace(board=board)
    if players == 2:
        second = _answer("two-player-seats", answers["two-player-seats"], "second_seat", view=view)
        seats = (0, second)
    if not _answer("turn-order", answers["turn-order"], "clockwise"):
        seats = (seats[0], *reversed(seats[1:]))
    return replace(board, seats=seats)


@dataclass(frozen=True)
class OpeningPop:
    """Each contender pops once; the `order` says which pop is best and `tie` what a tie does."""

    order: str = "highest"
    tie: str = "tied-again"
    die: int = USUAL_DIE

    def __post_init__(self) -> None:
        for name, question in zip(("order", "tie"), OPENING_QUESTIONS, strict=True):
            object.__setattr__(self, name, catalogue().reading(question, getattr(self, name)))

    def after_round(self, contenders: Sequence[int], pops: Sequence[int]) -> tuple[int, ...]:
        """Who is still in after the contenders made these pops. A single player starts."""
        if not pops or len(pops) != len(contenders) or not {*pops} <= {*range(1, self.die + 1)}:
            raise InputError(f"each contender makes one pop, from 1 to {self.die}")
        ranks = [_answer("opening-order", self.order, "opening_rank", pop=pop) for pop in pops]
        best = (
            player for player, rank in zip(contenders, ranks, strict=True) if rank == max(ranks)
        )
        return self._still_in(contenders, tuple(best))

    def _still_in(self, contenders: Sequence[int], tied: tuple[int, ...]) -> tuple[int, ...]:
        again = (
            p
            for p in contenders
            if _answer("opening-tie", self.tie, "opening_again", tied=p in tied)
        )
        return (len(tied) > 1 and tuple(again)) or tied[:1]

    def chances(self, players: int) -> tuple[Fraction, ...]:
        """Each player's exact chance to start."""
        check_player_count(players)
        shares = self._shares(tuple(range(players)))
        return tuple(shares[player] for player in range(players))

    def tie_chance(self, players: int) -> Fraction:
        """How often the first round has no single best pop."""
        return 1 - Fraction(players * self._ways(players - 1), self.die**players)

    def _ways(self, beaten: int) -> int:
        """The rounds in which some given players share the best pop, and this many have worse."""
        return sum(int(worse**beaten) for worse in range(self.die))

    @lru_cache(maxsize=1024)  # noqa: B019
    def _shares(self, contenders: tuple[int, ...]) -> dict[int, Fraction]:
        if len(contenders) == 1:
            return {contenders[0]: Fraction(1)}
        rounds: Counter[tuple[int, ...]] = Counter()
        for size in range(1, len(contenders) + 1):
            for tied in combinations(contenders, size):
                rounds[self._still_in(contenders, tied)] += self._ways(len(contenders) - size)
        # A round that drops nobody is simply played again.
        del rounds[contenders]
        shares = dict.fromkeys(contenders, Fraction(0))
        for remaining, ways in rounds.items():
            for player, share in self._shares(remaining).items():
                shares[player] += share * Fraction(ways, rounds.total())
        return shares
