"""The proofs of the invariants, for the terminal and as JSON."""

from collections.abc import Mapping
from typing import Any

from rich.console import Group, RenderableType

from popcheck.checks.prove import Proof
from popcheck.model.readings import spell
from popcheck.reports import terminal
from popcheck.reports.documents import finding_json
from popcheck.reports.findings import counterexample_view, counterexamples_view, verdicts_view
from popcheck.reports.terminal import BLANK_LINE, heading
from popcheck.reports.text import plural
from popcheck.spec.subject import Subject


def tell_other_readings(subject: Subject, proof: Proof) -> str:
    """How an invariant fares under the readings that the text admits, and any house rules."""
    claims = [breach.claim for breach in proof.breaches]
    if proof.under_every_reading:
        claims.append(f"proved for all {plural(proof.combinations, 'admitted combination')}")
    elif proof.otherwise.verdict == "proved":
        claims.append("proved for all others")
    elif not any(breach.always and not breach.changes for breach in proof.breaches):
        claims.append(f"{'otherwise ' * bool(claims)}unknown: {proof.otherwise.note}")
    house = spell(subject.house_rules)
    return f"with {house} as a house rule: " * bool(house) + "; ".join(claims)


def proofs_json(subject: Subject, proofs: Mapping[str, Proof]) -> dict[str, Any]:
    return {
        name: {
            **finding_json(subject, proof.finding),
            "under_every_reading": proof.under_every_reading,
            "combinations": proof.combinations,
            "broken_by": [
                {
                    "readings": dict(b.changes),
                    "always": b.always,
                    **finding_json(subject, b.finding),
                }
                for b in proof.breaches
            ],
            "other_readings": finding_json(subject, proof.otherwise),
        }
        for name, proof in proofs.items()
    }


def proofs_view(subject: Subject, proofs: Mapping[str, Proof], width: int) -> RenderableType:
    findings = {name: proof.finding for name, proof in proofs.items()}
    parts = [
        terminal.title(subject),
        BLANK_LINE,
        heading("Under the readings in force"),
        verdicts_view(findings),
        counterexamples_view(subject, findings, width),
        BLANK_LINE,
        heading("Under the readings that the text admits"),
        terminal.table(
            (name, tell_other_readings(subject, proof)) for name, proof in proofs.items()
        ),
    ]
    for name, proof in proofs.items():
        for breach in proof.breaches:
            if breach.finding != proof.finding and (example := breach.finding.counterexample):
                title = heading(f"How another reading breaks {name}")
                parts += [BLANK_LINE, title, counterexample_view(subject, example, width)]
    return Group(*parts)
