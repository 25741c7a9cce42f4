"""The proofs of the invariants, for the terminal and as JSON."""

from collections.abc import Mapping
from typing import Any

from rich.console import Group, RenderableType

from popcheck.checks.invariants.prove import Proof
from popcheck.checks.results import but_for_bending
from popcheck.model.rules.readings import spell
from popcheck.reports.common import terminal
from popcheck.reports.common.documents import finding_json, findings_json
from popcheck.reports.common.findings import (
    counterexample_view,
    games_view,
    verdicts_view,
)
from popcheck.reports.common.terminal import BLANK_LINE, heading
from popcheck.reports.common.text import plural
from popcheck.spec.setup import Setup


def tell_other_readings(setup: Setup, name: str, proof: Proof) -> str:
    """How an invariant fares under the readings that the text admits, and any house rules."""
    if proof.finding.verdict == "waived":
        return "waived"
    if proof.finding.is_sometimes:
        return "asked only of the readings in force"
    claims = [it.claim for it in proof.breaches if it.changes or it.finding.counterexample]
    if proof.under_every_reading:
        claims.append(f"proved for all {plural(proof.combinations, 'admitted combination')}")
    elif proof.otherwise.verdict == "proved":
        claims.append("proved for all others")
    elif not any(breach.always and not breach.changes for breach in proof.breaches):
        claims.append(f"{'otherwise ' if claims else ''}unknown: {proof.otherwise.note}")
    told = "; ".join(claims) + but_for_bending(setup.choices, name)
    house = spell(setup.house_rules)
    return (f"with {house} as a house rule: " if house else "") + told


def proofs_json(setup: Setup, proofs: Mapping[str, Proof]) -> dict[str, Any]:
    in_force = findings_json(setup, {name: proof.finding for name, proof in proofs.items()})
    return {
        name: {
            **in_force[name],
            "under_every_reading": proof.under_every_reading,
            "combinations": proof.combinations,
            "broken_by": [
                {
                    "readings": dict(b.changes),
                    "always": b.always,
                    **finding_json(setup, b.finding),
                }
                for b in proof.breaches
            ],
            "other_readings": finding_json(setup, proof.otherwise),
        }
        for name, proof in proofs.items()
    }


def proofs_view(setup: Setup, proofs: Mapping[str, Proof], width: int) -> RenderableType:
    findings = {name: proof.finding for name, proof in proofs.items()}
    parts = [
        terminal.title(setup),
        BLANK_LINE,
        heading("Under the readings in force"),
        verdicts_view(findings),
        games_view(setup, findings, width),
        BLANK_LINE,
        heading("Under the readings that the text admits"),
        terminal.table(
            (name, tell_other_readings(setup, name, proof)) for name, proof in proofs.items()
        ),
    ]
    for name, proof in proofs.items():
        for breach in proof.breaches:
            if breach.finding != proof.finding and (example := breach.finding.counterexample):
                title = heading(f"How another reading breaks {name}")
                parts += [BLANK_LINE, title, counterexample_view(setup, example, width)]
    return Group(*parts)
