"""The ambiguity report and the bare command's results as JSON."""

from typing import Any

from popcheck.checks.ambiguity import Ambiguity
from popcheck.checks.audit import Audit
from popcheck.checks.dangers import Danger
from popcheck.checks.study import Concern, Study
from popcheck.checks.witnesses import Comparison, Witness
from popcheck.reports.documents import findings_json, replay_json
from popcheck.reports.exploration_documents import exploration_json
from popcheck.reports.fuzzing import fuzzing_json
from popcheck.reports.proofs import proofs_json
from popcheck.reports.simulation import simulation_json
from popcheck.spec.subject import Subject


def witness_json(subject: Subject, witness: Witness) -> dict[str, Any]:
    data = replay_json(subject, witness.replay)
    return data | {
        "replay": [*data["replay"], witness.step.to_json()],
        "outcomes": {
            reading: [outcome.to_outcome_json() for outcome in outcomes]
            for reading, outcomes in witness.outcomes.items()
        },
    }


def _comparison_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "readings": list(comparison.readings),
        "differ": comparison.differ,
        "beside": [dict(changes) for changes in comparison.beside],
        "how_known": comparison.how_known or "a witness shows it",
    }


def evidence_json(subject: Subject, ambiguity: Ambiguity) -> dict[str, Any]:
    data: dict[str, Any] = {
        "witnesses": [witness_json(subject, witness) for witness in ambiguity.witnesses],
        "comparisons": [_comparison_json(comparison) for comparison in ambiguity.comparisons],
    }
    if ambiguity.chances:
        data["chances_to_start"] = {
            reading: {str(players): list(map(str, each)) for players, each in by_players.items()}
            for reading, by_players in ambiguity.chances.items()
        }
    return data


def _concern_json(subject: Subject, concern: Concern) -> dict[str, Any]:
    question, readings = concern.ambiguity.question, concern.ambiguity.readings
    answer = subject.ruleset.answers[question]
    return {
        "id": question,
        "ask": subject.ask(question),
        "clauses": [clause.id for clause in subject.ruleset.clauses_on(question)],
        "readings": list(readings),
        "default": answer.default,
        "in_force": subject.answer(question),
        "why": answer.why,
        "sentences": {reading: subject.sentence(question, reading) for reading in readings},
        "harm": concern.harm.name.lower(),
        "frequency": concern.frequency,
        **evidence_json(subject, concern.ambiguity),
    }


def _danger_json(subject: Subject, danger: Danger) -> dict[str, Any]:
    return {
        "kind": danger.kind,
        "readings": danger.readings,
        "changes": dict(danger.changes),
        "mends": [dict(mend) for mend in danger.mends],
        "properties": findings_json(subject, danger.findings),
    }


def study_json(study: Study) -> dict[str, Any]:
    subject, search = study.subject, study.search

    def concerns(about_play: bool) -> list[dict[str, Any]]:
        chosen = (c for c in study.concerns if c.ambiguity.is_about_play == about_play)
        return [_concern_json(subject, concern) for concern in chosen]

    return {
        "dangers": [_danger_json(subject, danger) for danger in study.dangers],
        "danger_search": {
            "board": search.board.to_json(),
            "combinations": search.combinations,
            "most_changes": search.most_changes,
            "covered": search.covered,
            "complete": search.covered == search.combinations,
            "clear": search.clear,
            "unconfirmed": [danger.readings for danger in study.suspicions],
        },
        "ambiguities": concerns(True),
        "table_questions": concerns(False),
        "proofs": proofs_json(subject, study.proofs),
        "simulation": simulation_json(study.simulation),
    }


def audit_json(audit: Audit) -> dict[str, Any]:
    subject = audit.study.subject
    return {
        "boards": [board.to_json() for board in subject.boards],
        "properties": findings_json(subject, audit.properties),
        **study_json(audit.study),
        "explorations": [exploration_json(subject, one) for one in audit.explorations],
        "fuzzing": fuzzing_json(subject, audit.fuzzing),
    }
