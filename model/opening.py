"""The pops before the game, which decide who starts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from popcheck.model.board import FACES, check_player_count
from popcheck.model.errors import InputError, resolve_name

OPENING_QUESTIONS: Mapping[str, tuple[str, ...]] = {
    "opening-order": ("highest", "lowest"),
    "opening-tie": ("tied-again", "all-again", "earliest"),
}


@dataclass(frozen=True)
class OpeningPop:
    """Each contender pops once; the `order` says which pop is best and `tie` what a tie does."""

    order: str = "highest"
    tie: str = "tied-again"

    def __post_init__(self) -> None:
        for name in ("order", "tie"):
            question = f"opening-{name}"
            exact = resolve_name(getattr(self, name), OPENING_QUESTIONS[question], question)
            object.__setattr__(self, name, exact)

    def after_round(self, contenders: Sequence[int], pops: Sequence[int]) -> tuple[int, ...]:
        """Who is still in after the contenders made these pops. A single player starts."""
        if not pops or len(pops) != len(contenders) or not set(pops) <= set(FACES):
            raise InputError("each contender makes one pop, from 1 to 6")
        best = max(pops) if self.order == "highest" else min(pops)
        tied = tuple(player for player, pop in zip(contenders, pops, strict=True) if pop == best)
        if len(tied) == 1 or self.tie == "earliest":
            return tied[:1]
        return tied if self.tie == "tied-again" else tuple(contenders)

    def chances(self, players: int) -> tuple[Fraction, ...]:
        """Each player's exact chance to start."""
        check_player_count(players)
        shares = self._shares(tuple(range(players)))
        return tuple(shares[player] for player in range(players))

    def _shares(self, contenders: tuple[int, ...]) -> dict[int, Fraction]:
        if len(contenders) == 1:
            return {contenders[0]: Fraction(1)}
        rounds = Counter(
            self.after_round(contenders, pops) for pops in product(FACES, repeat=len(contenders))
        )
        # A round that drops nobody is simply played again.
        del rounds[contenders]
        shares = dict.fromkeys(contenders, Fraction(0))
        for remaining, ways in rounds.items():
            for player, share in self._shares(remaining).items():
                shares[player] += share * Fraction(ways, rounds.total())
        return shares
