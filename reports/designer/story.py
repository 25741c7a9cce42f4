"""The content of the designer's report, worded once for the page, the Markdown and the terminal."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from popcheck.checks.ambiguity.assessment import Assessment, Concern, Harm
from popcheck.checks.ambiguity.dangers import Danger
from popcheck.checks.ambiguity.witnesses import Comparison, Witness
from popcheck.checks.results import Findings
from popcheck.model import Replay
from popcheck.model.rules.readings import spell
from popcheck.reports.commands.proofs import tell_other_readings
from popcheck.reports.common.command_lines import moves_command
from popcheck.reports.common.text import listing, plural
from popcheck.reports.designer import effects
from popcheck.reports.designer.conclusion import HARMS, consequence, danger_title
from popcheck.reports.designer.narration import (
    PLAYERS,
    Panel,
    Picture,
    tell_position,
    tell_replay,
    tell_witness,
)
from popcheck.spec import Clause
from popcheck.spec.setup import Setup

_WORST_FIRST = ("turn-ends", "can-finish", "no-doomed-player")


@dataclass(frozen=True)
class Choice:
    """One reading, as a sentence to print."""

    question: str
    reading: str
    sentence: str
    label: str
    """Whether it is the default or a house rule."""
    clauses: str


@dataclass(frozen=True)
class DangerStory:
    number: int
    title: str
    danger: Danger
    choices: list[Choice]
    consequence: str
    replay: Replay
    steps: list[Picture]
    mend: list[Choice]
    """The cheapest."""
    other_mends: str


@dataclass(frozen=True)
class Example:
    setting: str
    panels: list[Panel]
    steps: list[Picture]
    command: str


@dataclass(frozen=True)
class Option:
    choice: Choice
    effects: list[str]
    rows: list[list[str]]


@dataclass(frozen=True)
class QuestionStory:
    number: int
    question: str
    ask: str
    harm: Harm
    frequency: str
    clauses: list[Clause]
    why: str
    dangers: list[int]
    notes: list[str]
    examples: list[Example]
    options: list[Option]

    @property
    def harm_words(self) -> str:
        return HARMS[self.harm]


def choice(setup: Setup, question: str, reading: str) -> Choice:
    answer = setup.ruleset.answers[question]
    if reading not in answer.admits:
        label = "house rule"
    elif reading == answer.default:
        label = "default" if answer.status == "open" else answer.status
    else:
        label = "chosen" * (reading == setup.answer(question))
    clauses = listing(clause.id for clause in setup.ruleset.clauses_on(question))
    return Choice(question, reading, setup.sentence(question, reading), label, clauses)


def _choices(setup: Setup, readings: Mapping[str, str]) -> list[Choice]:
    return [choice(setup, question, reading) for question, reading in readings.items()]


def tell_dangers(assessment: Assessment) -> list[DangerStory]:
    setup, stories = assessment.setup, []
    for number, danger in enumerate(assessment.dangers, 1):
        name = next(name for name in (*_WORST_FIRST, *danger.findings) if name in danger.findings)
        example = danger.findings[name].counterexample
        assert example
        stories.append(
            DangerStory(
                number,
                danger_title(setup, danger),
                danger,
                _choices(setup, danger.readings),
                consequence(setup, danger, name),
                example.replay,
                tell_replay(setup, example.replay),
                _choices(setup, danger.mends[0] if danger.mends else {}),
                listing((spell(mend, " with ") for mend in danger.mends[1:]), "or"),
            )
        )
    return stories


def tell_example(setup: Setup, question: str, witness: Witness) -> Example:
    replay, (position, pop) = witness.replay, witness.step
    beside = f"With {spell(witness.beside)}. " if witness.beside else ""
    when = "The game opens"
    if replay.steps:
        stand = tell_position(setup, replay.game, position)
        when = f"After {plural(len(replay.steps), 'pop')}, {stand}"
    return Example(
        f"{beside}{when}. {PLAYERS[position.turn]} pops {pop}.",
        tell_witness(setup, question, witness),
        tell_replay(setup, replay) if replay.steps else [],
        moves_command(setup, replay.game, witness.step),
    )


def tell_comparisons(comparisons: tuple[Comparison, ...]) -> Iterator[str]:
    """A sentence on the pairs of readings that do not simply differ."""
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


def _option(assessment: Assessment, concern: Concern, reading: str) -> Option:
    simulation, question = assessment.simulation, concern.ambiguity.question
    return Option(
        choice(assessment.setup, question, reading),
        effects.tell_effects(simulation, question, reading)
        + effects.tell_chances(concern.ambiguity, reading),
        effects.effect_rows(simulation, question, reading),
    )


def tell_questions(assessment: Assessment) -> list[QuestionStory]:
    setup, stories = assessment.setup, []
    for number, concern in enumerate(assessment.concerns, 1):
        ambiguity, question = concern.ambiguity, concern.ambiguity.question
        notes = list(tell_comparisons(ambiguity.comparisons))
        if not ambiguity.is_about_play:
            notes.append("This is settled around the table, so no single pop shows a difference.")
        frequency = concern.frequency
        stories.append(
            QuestionStory(
                number,
                question,
                setup.ask(question),
                concern.harm,
                "" if frequency is None else effects.percent(frequency),
                setup.ruleset.clauses_on(question),
                setup.ruleset.answers[question].why,
                [assessment.dangers.index(danger) + 1 for danger in concern.dangers],
                notes,
                [tell_example(setup, question, witness) for witness in ambiguity.witnesses],
                [_option(assessment, concern, reading) for reading in ambiguity.readings],
            )
        )
    return stories


def against_readings(assessment: Assessment, properties: Findings) -> dict[str, str]:
    """How each property fares under the readings that the text admits."""
    told = {}
    for name in properties:
        numbers = [n for n, danger in enumerate(assessment.dangers, 1) if name in danger.findings]
        if name in assessment.proofs:
            told[name] = tell_other_readings(assessment.setup, assessment.proofs[name])
        elif numbers:
            told[name] = f"broken by combination{'s' * (len(numbers) > 1)} {listing(numbers)}"
        else:
            told[name] = "no combination was found that breaks it"
    return told
