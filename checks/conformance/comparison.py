"""The comparison of anything that a verdict rests on with the reference semantics."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from random import Random

from popcheck.checks.conformance.samples import Sample, reference_openings, sample_at, samples_of
from popcheck.model import Game, InputError, Position, Replay, Step
from popcheck.model.explanation import violations
from popcheck.model.properties import ALL_PLACES

_POPS_TO_ESCAPE, _SLOW_COMPARISONS = 60, 30


class DisagreementError(Exception):
    """popcheck contradicts itself, so no verdict of this run can be trusted.

    Only the command line and the gate catch it, to withdraw them all.
    """

    def __init__(self, source: str, problem: str, game: Game, step: Step | None) -> None:
        super().__init__(source, problem, game, step)
        self.source, self.problem, self.game, self.step = source, problem, game, step

    def __str__(self) -> str:
        if self.step is None:
            return f"a check of {self.source} failed on the {self.game.board}: {self.problem}"
        where = f"a pop of {self.step.pop} at {self.game.word(self.step.position)}"
        return (
            f"{self.source} and the reference semantics disagree about {where} on the "
            f"{self.game.board}: {self.problem}"
        )

    @classmethod
    def unless(cls, agrees: object, source: str, problem: str, sample: Sample) -> None:
        if not agrees:
            raise cls(source, problem, sample.game, sample.step)


def compare_outcomes(
    source: str, sample: Sample, outcomes: Mapping[Position, bool] | Collection[Position]
) -> None:
    """Requires the reference's outcomes. A mapping also says whether each can end the turn."""
    expected = sample.outcomes if isinstance(outcomes, Mapping) else set(sample.outcomes)
    if (outcomes if isinstance(outcomes, Mapping) else set(outcomes)) != expected:
        ours, theirs = (sorted(map(sample.game.word, it)) for it in (outcomes, expected))
        problem = f"it gives {' '.join(ours) or 'nothing'}, and the reference {' '.join(theirs)}"
        if ours == theirs:
            problem = "they differ on who has won, or on whether the turn ends"
        DisagreementError.unless(False, source, problem, sample)


def compare_broken(source: str, sample: Sample, broken: Collection[str]) -> None:
    """Requires the reference's view of which invariants a step breaks."""
    names = ", ".join(sorted(sample.broken ^ set(broken)))
    DisagreementError.unless(not names, source, f"they differ on whether it breaks {names}", sample)


def compare_compiled(sample: Sample) -> None:
    compare_outcomes("compiled Python", sample, sample.game.successors(*sample.step))


def compare_game(sample: Sample) -> None:
    """Compares the compiled rules, and the public `outcomes`, on one step."""
    compare_compiled(sample)
    try:
        outcomes = sample.game.outcomes(*sample.step)
    except InputError as error:
        DisagreementError.unless(False, "Game.outcomes", f"it is refused: {error}", sample)
    else:
        compare_outcomes("Game.outcomes", sample, outcomes)


@lru_cache(maxsize=64)
def check_game(game: Game) -> None:
    """Compares the public `Game`, and the invariants as it judges them, along played games."""
    samples = samples_of(game)
    opens_alike = game.openings() == reference_openings(game)
    DisagreementError.unless(opens_alike, "Game.opening", "the game opens otherwise", samples[0])
    for sample in samples:
        compare_game(sample)
    breaking = [it for it in samples if it.broken]
    for sample in samples[:_SLOW_COMPARISONS] + breaking[:_SLOW_COMPARISONS]:
        plays = game.explain(*sample.step).plays
        compare_outcomes("Game.explain", sample, [play.outcome for play in plays])
        broken = violations(game.board, game.readings, *sample.step)
        compare_broken("the invariants", sample, broken)


def confirm_replay(replay: Replay, breaks: str = "") -> None:
    """Plays a counterexample again under the reference. Its last step `breaks` an invariant."""
    outcomes = [*(step.position for step in replay.steps), replay.end][1:]
    for step, outcome in zip(replay.steps, outcomes, strict=True):
        sample, word = sample_at(replay.game, step), replay.game.word(outcome)
        problem = f"it cannot lead to {word}"
        DisagreementError.unless(outcome in sample.outcomes, "a counterexample", problem, sample)
    if breaks and replay.steps:
        problem = f"it does not break {breaks}"
        DisagreementError.unless(breaks in sample.broken, "a counterexample", problem, sample)


def is_confirmed(replay: Replay, breaks: str = "") -> bool:
    """The same for a game from elsewhere, which may be wrong through no fault of the model's."""
    first = replay.steps[0].position if replay.steps else replay.end
    try:
        confirm_replay(replay, breaks)
    except DisagreementError:
        return False
    return first in reference_openings(replay.game)


def confirm_trap(replay: Replay, name: str, player: int) -> None:
    """Plays a counterexample to liveness again, and plays on from its trap in search of an exit."""
    confirm_replay(replay)
    game, position, random = replay.game, replay.end, Random(0)
    for _ in range(_POPS_TO_ESCAPE):
        if not game.goes_on(position):
            break
        sample = sample_at(game, Step(position, random.choice(game.board.faces)))
        winners = {outcome.winner for outcome in sample.outcomes} - {None}
        exits = {
            "can-finish": winners,
            ALL_PLACES: winners,
            "no-doomed-player": player in winners,
            "turn-ends": any(sample.outcomes.values()),
        }
        problem = f"it leaves a trap that was said to refute {name}"
        DisagreementError.unless(not exits[name], "a counterexample", problem, sample)
        position = random.choice(list(sample.outcomes))
