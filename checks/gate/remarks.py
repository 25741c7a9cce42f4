"""What a verdict on an engine or a log has to add, so as not to mislead."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.checks.gate.results import EngineResult, situations_left_out
from popcheck.checks.gate.seatings import admitted_seatings, decides_seats
from popcheck.model import Board, Game
from popcheck.model.rules.readings import only
from popcheck.spec.setup import Setup

TWO_COPIES = (
    "Two copies of the engine were running. If they can disturb each other, through a file or a "
    "port, give --jobs 1."
)
_WHAT_A_CHOICE_HIDES = {
    "may_pass": ("makes none", "a move that it wrongly thinks illegal"),
    "may_decline": ("declines an extra pop", "an extra pop that it wrongly denies"),
}


def gaps_in_the_sweep(result: EngineResult) -> list[str]:
    sweep, ending = result.sweep, "the budget"
    if result.is_sweep_cut_short:
        ending = f"{result.stopped_by or 'the run stopped'}, which"
    gaps = {
        "the skips left out": sweep["skipped"],
        "the time limit left out": sweep["late"],
        f"{ending} left out": situations_left_out(sweep),
        "the engine could not be led to": sweep["missed"],
        "no game was found that reaches": sweep["unproved"],
    }
    return [f"{cause} {amount:,}" for cause, amount in gaps.items() if amount > 0]


def what_was_left_out(result: EngineResult) -> str:
    """The end of the sentence that says "pass"."""
    ending = ""
    if result.skipped:
        whole = result.cases + result.skipped
        ending = f" ({result.skipped:,} of {whole:,} cases were skipped)"
    if gaps := gaps_in_the_sweep(result):
        ending += f", but {' and '.join(gaps)} of {result.sweep['planned']:,} situations"
    return ending


def no_whole_game(seats: Sequence[int]) -> str:
    who = f"seat{'s' * (len(seats) > 1)} {','.join(map(str, seats))}"
    return (
        f"no answer was wrong, but the skips leave {who} no whole checked game, from entry to a "
        "win. Narrow them, or write the variant as a rule"
    )


def no_longer(lost: Sequence[str]) -> str:
    return f"the engine no longer offers what the lock has under `can`: {', '.join(lost)}"


def idle_skips(skips: Mapping[str, int]) -> Iterator[str]:
    for condition, cases in skips.items():
        if not cases:
            yield f"No case met the skip '{condition}', so it does nothing."


def broken_invariants(
    setup: Setup, referee: Referee, breaches: Mapping[str, Case]
) -> Iterator[str]:
    for name, case in breaches.items():
        promise = setup.say(setup.rules.properties[name])
        word = Game(case.board, referee.readings).word(referee.states(case)[0])
        yield (
            f"The engine's readings do not keep {name} ({promise}) See {word} with pop "
            f"{case.pop}, seats {','.join(map(str, case.board.seats))}."
        )


def hidden_by_choices(referee: Referee, chooser: str = "The engine") -> Iterator[str]:
    """A warning for each lax reading that could hide a fault, as only the chosen move is seen."""
    choices = only(referee.readings)
    for hook, (habit, hidden) in _WHAT_A_CHOICE_HIDES.items():
        for guarded in () if referee.complete else choices.with_key(hook):
            question, lax = guarded.source.topic, {s[:2] for s in choices.rules.by_hook[hook]}
            strict = [r for r in choices.rules.of_play[question] if (question, r) not in lax]
            advice = f" If it never does so by choice, pin --reading {question}={strict[0]}."
            yield (
                f"{chooser} picks its own move and sometimes {habit}, so {hidden} cannot be "
                f"seen.{advice if strict else ''}"
            )


def unchecked(setup: Setup, boards: Sequence[Board], coverage: Mapping[str, int]) -> Iterator[str]:
    """A warning for each setting or rule that no case checked."""
    yield from not_modelled(setup)
    for question, reading in setup.overrides.items():
        if question not in setup.rules.of_play and not decides_seats(setup, question):
            yield (
                f"{question}={reading} was not checked: the gate sees only the steps from the "
                "opening to the first win."
            )
    if setup.seats is not None and boards[0] not in admitted_seatings(setup):
        yield (
            f"Seats {','.join(map(str, setup.seats))} are in no turn order that the ruleset "
            "admits. They were played as given, so the direction of turns was not checked."
        )
    if unused := [rule for rule, cases in coverage.items() if not cases]:
        yield f"These rules took part in no case: {', '.join(unused)}."


def not_modelled(setup: Setup) -> Iterator[str]:
    if clauses := setup.ruleset.not_modelled:
        names = ", ".join(clause.id for clause in clauses)
        yield f"This is the game without {names}, which the model leaves out."


def second_copy(troubles: Sequence[str]) -> Iterator[str]:
    for trouble in troubles[:1]:
        yield (
            f"A second copy of the engine stopped, and the first took over: {trouble}."
            " If it cannot run twice at once, give --jobs 1."
        )


def adapter_slips(inference: Inference) -> Iterator[str]:
    """Signs that a failure lies in how the engine is hooked up, and not in its rules."""
    cases = inference.cases
    if (
        inference.mismatches
        and inference.referee.complete
        and all(len(c.answer) == 1 for c in cases)
    ):
        picking = Inference(inference.allowed, complete=False)
        for case in takewhile(lambda _: not picking.has_failed, cases):
            picking.observe(case)
        if not picking.has_failed:
            yield (
                "Every answer is one legal outcome. If the engine picks its own move, its "
                'greeting should say "offers": "one".'
            )
