"""What a verdict on an engine or a log has to add, so as not to mislead."""

from collections.abc import Iterator, Mapping, Sequence

from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.checks.gate.results import situations_left_out

_WHAT_A_CHOICE_HIDES = {
    ("obligation", "must-move"): ("makes none", "a move that it wrongly thinks illegal"),
    ("bonus-use", "compulsory"): ("declines an extra pop", "an extra pop that it wrongly denies"),
}


def gaps_in_the_sweep(sweep: Mapping[str, int]) -> str:
    """The end of the sentence that says "pass", if any situation was not asked."""
    gaps = {
        "the budget left out": situations_left_out(sweep),
        "the engine could not be led to": sweep["missed"],
        "no game was found that reaches": sweep["unproved"],
    }
    causes = " and ".join(f"{cause} {amount:,}" for cause, amount in gaps.items() if amount > 0)
    return causes and f", but {causes} of {sweep['planned']:,} situations"


def hidden_by_choices(referee: Referee, chooser: str = "The engine") -> Iterator[str]:
    """Where only the move that was made is seen, a lax reading excuses real faults too."""
    for (question, strict), (habit, hidden) in _WHAT_A_CHOICE_HIDES.items():
        if not referee.complete and referee.readings[question] != strict:
            yield (
                f"{chooser} picks its own move and sometimes {habit}, so {hidden} cannot be "
                f"seen. If it never does so by choice, pin --reading {question}={strict}."
            )


def adapter_slips(inference: Inference, *, replays: bool) -> Iterator[str]:
    """Signs that a failure lies in how the engine is hooked up, and not in its rules."""
    cases, readings = inference.cases, inference.referee.readings
    if inference.referee.complete and all(len(case.answer) == 1 for case in cases):
        picking = Referee(readings, complete=False)
        if inference.misfits and picking.first_misfit(cases) is None:
            yield (
                "Every answer is one legal outcome. If the engine picks its own move, its "
                'greeting should say "offers": "one".'
            )
    if replays and _never_moves_on(cases):
        yield "Each pop always gets the same answer, as if `choose` did not play the move."


def _never_moves_on(cases: Sequence[Case]) -> bool:
    answers = {(case.board, case.pop, case.answer) for case in cases}
    asked = {(case.board, case.pop) for case in cases}
    return len(answers) == len(asked) and any(case.before for case in cases)
