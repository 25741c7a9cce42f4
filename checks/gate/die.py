"""Whether the pops of a log look like those of a fair die."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import exp, lgamma, log

from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.model import YARD

SIGNIFICANCE = 0.001


def loaded_die(referee: Referee, cases: Sequence[Case]) -> Iterator[str]:
    """An exact binomial test of each face, in all pops and where a die is most often helped along.

    Its p-value is multiplied by the number of tests (Bonferroni), so a fair die is accused in at
    most one log in a thousand.
    """
    pops: dict[tuple[int, str], Counter[int]] = defaultdict(Counter)
    for case in cases:
        own, game = case.position.pieces[case.position.turn], referee.game_on(case.board)
        occasions = {
            "pops": True,
            "pops made with a piece waiting": own[0] == YARD,
            "pops made with no piece on the track": all(
                not YARD < p < game.lane_start for p in own
            ),
            "extra pops": case.earlier_in_turn is not None,
        }
        for occasion in filter(occasions.get, occasions):
            pops[case.board.die, occasion][case.pop] += 1
    tests = [
        (_two_sided(counts[face], counts.total(), 1 / die), face, die, occasion)
        for (die, occasion), counts in pops.items()
        for face in range(1, die + 1)
    ]
    least, face, die, occasion = min(tests)
    if (p_value := least * len(tests)) < SIGNIFICANCE:
        counts = pops[die, occasion]
        figure = f"= {p_value:.0e}" if p_value > 1e-99 else "< 1e-99"
        yield (
            f"The die does not look fair: {counts[face]:,} of {counts.total():,} {occasion} are a "
            f"{face}, where about {counts.total() / die:,.0f} would be (exact binomial test, "
            f"p {figure} after allowing for {len(tests)} tests)."
        )


def _two_sided(hits: int, trials: int, chance: float) -> float:
    tail = range(hits, trials + 1) if hits > trials * chance else range(hits + 1)

    def probability(k: int) -> float:
        ways = lgamma(trials + 1) - lgamma(k + 1) - lgamma(trials - k + 1)
        return exp(ways + k * log(chance) + (trials - k) * log(1 - chance))

    return min(1.0, 2 * sum(map(probability, tail)))
