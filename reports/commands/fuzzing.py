"""A run of the fuzzer, for the terminal and as JSON."""

from typing import Any

from rich.console import Group, RenderableType

from popcheck.checks.invariants.results import Fuzzing
from popcheck.reports.common import terminal
from popcheck.reports.common.documents import counterexample_json, findings_json
from popcheck.reports.common.findings import counterexample_view, findings_view
from popcheck.reports.common.terminal import BLANK_LINE, heading, line
from popcheck.reports.common.text import plural
from popcheck.spec.setup import Setup


def _not_exercised(setup: Setup, fuzzing: Fuzzing) -> list[str]:
    return [rule for rule in setup.rules.reasons if rule not in fuzzing.rules]


def fuzzing_json(setup: Setup, fuzzing: Fuzzing) -> dict[str, Any]:
    others = fuzzing.under_other_readings
    return {
        "properties": findings_json(setup, fuzzing.properties),
        "under_other_readings": {n: counterexample_json(setup, e) for n, e in others.items()},
        "seed": fuzzing.seed,
        "steps": fuzzing.steps,
        "combinations": fuzzing.combinations,
        "phases": dict(fuzzing.phases),
        "rules": dict(fuzzing.rules),
        "rules_not_exercised": _not_exercised(setup, fuzzing),
        "z3_comparisons": fuzzing.z3_comparisons,
        # If there is one, `withdrawal.py` writes the document.
        "disagreement": None,
    }


def fuzzing_view(setup: Setup, fuzzing: Fuzzing, width: int) -> RenderableType:
    def counts(tally: Any) -> str:
        return ", ".join(f"{name} {amount:,}" for name, amount in tally.items())

    combinations = plural(fuzzing.combinations, "combination")
    agreement = f"agreed with the reference semantics on {fuzzing.z3_comparisons:,} steps"
    rows = [
        (
            "Steps",
            f"{fuzzing.steps:,}, under {combinations} of readings",
        ),
        ("Begun in", counts(fuzzing.phases)),
        ("Exercised", counts(fuzzing.rules)),
        ("Not exercised", ", ".join(_not_exercised(setup, fuzzing)) or "none"),
        ("z3", agreement),
    ]
    parts = [
        terminal.title(setup),
        BLANK_LINE,
        findings_view(setup, fuzzing.properties, width),
        BLANK_LINE,
        terminal.table(rows),
        line(
            "Some rules belong to readings that this text does not admit, and cannot fire.", "dim"
        ),
    ]
    for name, example in fuzzing.under_other_readings.items():
        title = heading(f"Another admitted reading breaks {name}")
        parts += [BLANK_LINE, title, counterexample_view(setup, example, width)]
    return Group(*parts)
