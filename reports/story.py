"""The content of the designer's report, worded once for the page, the Markdown and the terminal."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from popcheck.checks.dangers import Danger
from popcheck.checks.results import Findings
from popcheck.checks.study import Concern, Harm, Study
from popcheck.checks.witnesses import Comparison, Witness
from popcheck.model import Replay
from popcheck.model.readings import spell
from popcheck.reports import effects
from popcheck.reports.commands import moves_command
from popcheck.reports.conclusion import HARMS, consequence, danger_title
from popcheck.reports.narration import (
    PLAYERS,
    Panel,
    Picture,
    tell_position,
    tell_replay,
    tell_witness,
)
from popcheck.reports.proofs import tell_other_readings
from popcheck.reports.text import listing, plural
from popcheck.spec import Clause
from popcheck.spec.subject import Subject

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


def choice(subject: Subject, question: str, reading: str) -> Choice:
    answer = subject.ruleset.answers[question]
    if reading not in answer.admits:
        label = "house rule"
    elif reading == answer.default:
        label = "default" if answer.status == "open" else answer.status
    else:
        label = "chosen" * (reading == subject.answer(question))
    clauses = listing(clause.id for clause in subject.ruleset.clauses_on(question))
    return Choice(question, reading, subject.sentence(question, reading), label, clauses)


def _choices(subject: Subject, readings: Mapping[str, str]) -> list[Choice]:
    return [choice(subject, question, reading) for question, reading in readings.items()]


def tell_dangers(study: Study) -> list[DangerStory]:
    subject, stories = study.subject, []
    for number, danger in enumerate(study.dangers, 1):
        name = next(name for name in (*_WORST_FIRST, *danger.findings) if name in danger.findings)
        example = danger.findings[name].counterexample
        assert example
        stories.append(
            DangerStory(
                number,
                danger_title(subject, danger),
                danger,
                _choices(subject, danger.readings),
                consequence(subject, danger, name),
                example.replay,
                tell_replay(subject, example.replay),
                _choices(subject, danger.mends[0] if danger.mends else {}),
                listing((spell(mend, " with ") for mend in danger.mends[1:]), "or"),
            )
        )
    return stories


def tell_example(subject: Subject, question: str, witness: Witness) -> Example:
    replay, (position, pop) = witness.replay, witness.step
    beside = f"With {spell(witness.beside)}. " if witness.beside else ""
    when = "The game opens"
    if replay.steps:
        stand = tell_position(subject, replay.game, position)
        when = f"After {plural(len(replay.steps), 'pop')}, {stand}"
    return Example(
        f"{beside}{when}. {PLAYERS[position.turn]} pops {pop}.",
        tell_witness(subject, question, witness),
        tell_replay(subject, replay) if replay.steps else [],
        moves_command(subject, replay.game, witness.step),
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


def _option(study: Study, concern: Concern, reading: str) -> Option:
    simulation, question = study.simulation, concern.ambiguity.question
    return Option(
        choice(study.subject, question, reading),
        effects.tell_effects(simulation, question, reading)
        + effects.tell_chances(concern.ambiguity, reading),
        effects.effect_rows(simulation, question, reading),
    )


def tell_questions(study: Study) -> list[QuestionStory]:
    subject, stories = study.subject, []
    for number, concern in enumerate(study.concerns, 1):
        ambiguity, question = concern.ambiguity, concern.ambiguity.question
        notes = list(tell_comparisons(ambiguity.comparisons))
        if not ambiguity.is_about_play:
            notes.append("This is settled around the table, so no single pop shows a difference.")
        frequency = concern.frequency
        stories.append(
            QuestionStory(
                number,
                question,
                subject.ask(question),
                concern.harm,
                "" if frequency is None else effects.percent(frequency),
                subject.ruleset.clauses_on(question),
                subject.ruleset.answers[question].why,
                [study.dangers.index(danger) + 1 for danger in concern.dangers],
                notes,
                [tell_example(subject, question, witness) for witness in ambiguity.witnesses],
                [_option(study, concern, reading) for reading in ambiguity.readings],
            )
        )
    return stories


def against_readings(study: Study, properties: Findings) -> dict[str, str]:
    """How each property fares under the readings that the text admits."""
    told = {}
    for name in properties:
        numbers = [n for n, danger in enumerate(study.dangers, 1) if name in danger.findings]
        if name in study.proofs:
            told[name] = tell_other_readings(study.subject, study.proofs[name])
        elif numbers:
            told[name] = f"broken by combination{'s' * (len(numbers) > 1)} {listing(numbers)}"
        else:
            told[name] = "no combination was found that breaks it"
    return told
