"""The games that the report shows, worded once for the page, the Markdown and the terminal."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from popcheck.checks.ambiguity.assessment import Assessment
from popcheck.checks.ambiguity.dangers import Danger
from popcheck.checks.ambiguity.witnesses import Comparison, Witness
from popcheck.checks.results import Counterexample, Findings, are_one_size
from popcheck.model import Replay
from popcheck.model.properties import ALL_PLACES, LIVENESS
from popcheck.model.rules.readings import spell
from popcheck.reports.commands.proofs import tell_other_readings
from popcheck.reports.common.command_lines import moves_command
from popcheck.reports.common.exemptions import Exemption, exemptions_for
from popcheck.reports.common.findings import counterexamples_in, grouped_by_game
from popcheck.reports.common.text import listing, plural, quoted
from popcheck.reports.designer.conclusion import (
    consequence,
    danger_phrase,
    promise,
    what_goes_wrong,
    worst_of,
)
from popcheck.reports.designer.narration import (
    Panel,
    Picture,
    tell_pop,
    tell_position,
    tell_replay,
    tell_witness,
)
from popcheck.spec.editing.box_rules import printed
from popcheck.spec.editing.judging import judge
from popcheck.spec.setup import Setup
from popcheck.spec.wording import capitalised

_ENDING = (*LIVENESS, ALL_PLACES)


@dataclass(frozen=True)
class Choice:
    """One reading, as a sentence to print."""

    question: str
    reading: str
    sentence: str
    is_strained: bool = False


@dataclass(frozen=True)
class GameStory:
    """A game that goes wrong, or that shows a claim."""

    title: str
    consequence: str
    replay: Replay
    steps: list[Picture]
    exemptions: tuple[Exemption, ...] = ()
    waivable: tuple[str, ...] = ()
    """The properties that it refutes, if a game may do without them."""


@dataclass(frozen=True)
class DangerStory:
    number: int
    danger: Danger
    game: GameStory
    choices: list[Choice]
    mend: list[Choice]
    """The cheapest change of readings that removes the danger."""
    other_mends: list[list[Choice]]


@dataclass(frozen=True)
class Example:
    setting: str
    panels: list[Panel]
    steps: list[Picture]
    command: str


def choices_of(setup: Setup, readings: Mapping[str, str]) -> list[Choice]:
    judged = {q: judge(setup, q) for q in readings}
    return [
        Choice(
            q, reading, printed(setup.with_overrides(readings), q), reading in judged[q].strained
        )
        for q, reading in readings.items()
    ]


def _tell_game(setup: Setup, phrase: str, examples: Mapping[str, Counterexample]) -> GameStory:
    name = worst_of(examples)
    replay, told = examples[name].replay, consequence(setup, name, examples[name])
    if not are_one_size(setup.size, replay.game.board):
        told += f" That is on the {replay.game.board.size}, and not on yours."
    # A piece that is lost or off the board is no design, and neither is a game without an end.
    is_a_choice = replay.game.is_on_the_board(replay.end) and set(examples).isdisjoint(_ENDING)
    waivable = tuple(examples) if is_a_choice else ()
    return GameStory(capitalised(phrase), told, replay, tell_replay(setup, replay), (), waivable)


def tell_refutations(setup: Setup, properties: Findings) -> list[GameStory]:
    """The games that refute properties, each told once. Of the traps, only the worst is told."""
    examples = counterexamples_in(properties)
    traps = [name for name in examples if name in LIVENESS]
    shown = {n: it for n, it in examples.items() if n not in traps or n == worst_of(traps)}
    lines = exemptions_for(setup, properties)
    return [
        replace(
            _tell_game(setup, what_goes_wrong(setup, it), it),
            exemptions=tuple(dict.fromkeys(lines[name] for name in it if name in lines)),
        )
        for it in grouped_by_game(shown)
    ]


def tell_what_can_happen(setup: Setup, properties: Findings) -> list[GameStory]:
    """The games that prove claims."""
    return [
        GameStory(promise(setup, name), "The last step shows it.", game, tell_replay(setup, game))
        for name, finding in properties.items()
        if (game := finding.example)
    ]


def tell_dangers(assessment: Assessment) -> list[DangerStory]:
    setup = assessment.setup
    return [
        DangerStory(
            number,
            danger,
            _tell_game(setup, danger_phrase(setup, danger), counterexamples_in(danger.findings)),
            choices_of(setup, danger.readings),
            choices_of(setup, danger.mends[0] if danger.mends else {}),
            [choices_of(setup, mend) for mend in danger.mends[1:]],
        )
        for number, danger in enumerate(assessment.dangers, 1)
    ]


def tell_example(setup: Setup, question: str, witness: Witness) -> Example:
    replay, (position, pop) = witness.replay, witness.step
    rules = (quoted(setup.sentence(q, r)) for q, r in witness.beside.items())
    beside = f"Take the rule {listing(rules)}. " if witness.beside else ""
    when = "The game opens"
    if replay.steps:
        stand = tell_position(setup, replay.game, position)
        when = f"After {setup.say(plural(len(replay.steps), 'pop'))}, {stand}"
    return Example(
        f"{beside}{when}. {tell_pop(setup, position, pop)}.",
        tell_witness(setup, question, witness, witness.outcomes),
        tell_replay(setup, replay) if replay.steps else [],
        moves_command(setup, replay.game, witness.step),
    )


def tell_comparisons(comparisons: tuple[Comparison, ...]) -> Iterator[str]:
    """Sentences on the pairs of readings that have no witness under the readings in force."""
    pairs: dict[str, list[tuple[str, str]]] = {}
    for comparison in comparisons:
        beside = listing((spell(changes, " with ") for changes in comparison.beside), "or")
        sequel = {
            "beside": f"were found to differ only beside another reading, such as {beside}",
            "never": "never differ",
            "unknown": "may or may not differ",
        }.get(comparison.differ)
        if sequel:
            pairs.setdefault(f"{sequel}: {comparison.how_known}.", []).append(comparison.readings)
    for sequel, among in pairs.items():
        names = list(dict.fromkeys(name for pair in among for name in pair))
        if len(among) == len(names) * (len(names) - 1) // 2:
            yield f"The readings {listing(names)} {sequel}"
        else:
            yield from (f"The readings {listing(pair)} {sequel}" for pair in among)


def against_readings(assessment: Assessment, properties: Findings) -> dict[str, str]:
    """How each property fares under the readings that the text admits."""
    told = {}
    for name in properties:
        numbers = [n for n, danger in enumerate(assessment.dangers, 1) if name in danger.findings]
        if name in assessment.proofs:
            told[name] = tell_other_readings(assessment.setup, name, assessment.proofs[name])
        elif numbers:
            noun = "combinations" if len(numbers) > 1 else "combination"
            told[name] = f"broken by {noun} {listing(numbers)}"
        else:
            told[name] = "no combination was found that breaks it"
    return told
