"""The edits that a text needs, ranked by how likely players are to disagree and what that costs.

Only natural readings count. `RANKING` in reports/designer/memo.py gives the weights in words.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from popcheck.checks.ambiguity.assessment import Assessment
from popcheck.checks.ambiguity.dangers import Danger
from popcheck.checks.ambiguity.estimates import EDGE, Effect
from popcheck.checks.ambiguity.questions import Ambiguity
from popcheck.spec.editing.judging import Judged
from popcheck.spec.editing.passages import Passage, passages, sentences_to_print
from popcheck.spec.judgements import Kind

_SPLITS: Mapping[Kind, float] = {"contradiction": 4, "two-meanings": 1, "silence": 0.5}
"""How hard a fault pushes readers apart. Each side of a contradiction has a sentence to show."""
_ARGUMENT, _LOST_INVARIANT, _NO_END, _IN_COMPANY = 1, 2, 8, 0.25
_PACE, _MOST_FOR_A_CHANGE = 0.2, 2
"""A game that is this much longer or shorter costs as much as the argument itself."""
_BROKEN_AS_IT_STANDS = 100


@dataclass(frozen=True)
class Stake:
    """What hangs on one natural reading, against the one in force."""

    arises: float
    """The share of games in which players of the two readings clash."""
    effect: Effect | None
    pace: float
    """The change in a game's length, as a share of it; 0 if none was seen."""
    edge: float
    danger: Danger | None
    """The worst that it does alone or, failing that, with other natural readings."""

    @property
    def is_alone(self) -> bool:
        return self.danger is not None and len(self.danger.changes) == 1

    @property
    def cost(self) -> float:
        changes = (abs(self.pace) / _PACE, abs(self.edge) / EDGE)
        cost = _ARGUMENT + sum(min(change, _MOST_FOR_A_CHANGE) for change in changes)
        if self.danger is None:
            return cost
        harm = _LOST_INVARIANT if self.danger.kind == "invariant" else _NO_END
        return cost + harm * (1 if self.is_alone else _IN_COMPANY)


@dataclass(frozen=True)
class Dispute:
    judged: Judged
    stakes: tuple[Stake, ...]
    """The weightiest first."""
    breaks_now: Danger | None
    """What is wrong under the readings in force, if another answer to this question mends it."""

    @property
    def urgency(self) -> float:
        if self.breaks_now:
            return _BROKEN_AS_IT_STANDS
        if not self.stakes:
            return 0
        # Two readers who each take one of n readings at random differ with this chance.
        differ = 1 - 1 / len(self.judged.natural)
        return _SPLITS[self.judged.kind] * differ * self.stakes[0].arises * self.stakes[0].cost


@dataclass(frozen=True)
class Edit:
    passage: Passage
    disputes: tuple[Dispute, ...]
    """The most urgent first."""
    readings: Mapping[str, str]
    """Those that `words` print."""
    words: str

    @property
    def urgency(self) -> float:
        return sum(dispute.urgency for dispute in self.disputes)

    @property
    def costliest(self) -> Dispute:
        """The one to tell of: what a reading does alone comes before what it does in company."""

        def weight(dispute: Dispute) -> tuple[bool, float]:
            stakes = (stake.arises * stake.cost for stake in dispute.stakes)
            return bool(dispute.breaks_now), max(stakes, default=0)

        return max(self.disputes, key=weight)


def rank_edits(assessment: Assessment) -> list[Edit]:
    """Every passage with a question that is still open, the most urgent first."""
    setup = assessment.setup
    judged, mends, broken = assessment.judged, dict[str, str](), dict[str, Danger]()
    for danger in assessment.dangers:
        if not danger.changes and danger.mends and mends.keys().isdisjoint(danger.readings):
            mend = min(danger.mends, key=lambda mend: not assessment.are_natural(mend))
            mends |= mend
            broken |= dict.fromkeys(mend, danger)
    disputes = {
        found.question: Dispute(
            judged[found.question], _stakes(assessment, found), broken.get(found.question)
        )
        for found in assessment.ambiguities
    }
    mended, edits = setup.with_overrides(mends), []
    for passage in passages(setup):
        if own := [disputes[question] for question in passage.questions if question in disputes]:
            own.sort(key=lambda dispute: -dispute.urgency)
            readings = {question: mended.answer(question) for question in passage.questions}
            words = " ".join(sentences_to_print(mended, passage))
            edits.append(Edit(passage, tuple(own), readings, words))
    return sorted(edits, key=lambda edit: -edit.urgency)


def _stakes(assessment: Assessment, ambiguity: Ambiguity) -> tuple[Stake, ...]:
    natural = assessment.judged[ambiguity.question].natural
    stakes = [_stake(assessment, ambiguity, r) for r in ambiguity.readings[1:] if r in natural]
    return tuple(sorted(stakes, key=lambda s: -s.arises * s.cost)) if len(natural) > 1 else ()


def _worst_danger(assessment: Assessment, question: str, reading: str) -> Danger | None:
    natural = [danger for danger in assessment.dangers if assessment.are_natural(danger.changes)]
    # Where some of the changes break the game without the others, those others are not to blame.
    return min(
        (
            danger
            for danger in natural
            if danger.changes.get(question) == reading
            and not any(o.changes and o.changes.items() < danger.changes.items() for o in natural)
        ),
        key=lambda d: (len(d.changes) > 1, d.kind == "invariant", len(d.changes)),
        default=None,
    )


def _stake(assessment: Assessment, ambiguity: Ambiguity, reading: str) -> Stake:
    question, simulation = ambiguity.question, assessment.simulation
    is_contradiction = assessment.judged[question].kind == "contradiction"
    effect = simulation.headline(question, reading)
    ties = ambiguity.tie_chances
    arises = float(ties[min(ties)]) if ties else 0.0
    pace = edge = 0.0
    if effect:
        # A seating is chosen once, and only where the number of players leaves a choice.
        seatings = {one.change.players for one in simulation.of(question, reading)}
        arises = len(seatings) / len(assessment.setup.boards)
        # Nobody can obey both sides of a contradiction, whichever move they happen to want.
        share = effect.comes_up if is_contradiction else effect.disputed
        arises = share.value if share else arises
        pops, wins = (effect.change.real(name) for name in ("pops", "first_player_wins"))
        usual = simulation.baseline_of(effect.change).measures["pops"]
        pace, edge = pops / usual.value if usual else 0, wins
    return Stake(arises, effect, pace, edge, _worst_danger(assessment, question, reading))
