"""Commands that run one kind of check: `prove`, `fuzz`, `ambiguities` and `simulate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from popcheck.checks.simulation.limits import DEFAULT_PACE
from popcheck.cli import output, report_options
from popcheck.cli.deadline import finishes, last_of, takes_deadline, without_a_report
from popcheck.cli.options import (
    FILE,
    SETUP_FLAGS,
    Amount,
    common_options,
    numbers_in,
    require_opponents,
    setup_from,
    takes_setup,
    time_limit_option,
    unless_withdrawn,
    warn_of_idle_rules,
)
from popcheck.cli.output import Exit

if TYPE_CHECKING:
    from rich.console import RenderableType

    from popcheck.spec.setup import Setup

_SOLVER_SECONDS, _EXAMPLES = 60, 200


@click.command(epilog="\b\nExample:\n  verify prove --ruleset fundex --reading own-landing=stack")
@click.option("--smt2", type=FILE, metavar="DIR", help="Write the proved obligations as SMT-LIB.")
@click.option(
    "--time-limit",
    type=Amount(),
    default=_SOLVER_SECONDS,
    metavar="SECONDS",
    help=f"The longest that z3 may take over one query (default {_SOLVER_SECONDS}).",
)
@takes_deadline
@takes_setup
def prove(setup: "Setup", smt2: Path | None, time_limit: float, as_json: bool) -> int:
    """Prove the invariants and claims, for every track length and every admitted reading."""
    from popcheck.checks.invariants.prove import Prover
    from popcheck.reports.commands.proofs import proofs_json, proofs_view
    from popcheck.spec.files.text import require_writable_folder, write_text

    require_opponents(setup)
    if smt2:
        require_writable_folder(smt2)
    with output.progress() as progress:
        idle = warn_of_idle_rules(setup)
        prover = Prover(setup, time_limit, progress)
        proofs = last_of(prover.proofs_so_far())
    if as_json:
        output.show_json(setup, {"properties": proofs_json(setup, proofs), **idle})
    else:
        output.show(proofs_view(setup, proofs, output.width()))
    if smt2:
        for name, obligation in prover.discharged.items():
            write_text(smt2 / f"{name}.smt2", obligation.script())
        output.tell(f"Wrote {len(prover.discharged)} obligations to {smt2}; each should be unsat.")
        older = sorted(f.name for f in smt2.glob("*.smt2") if f.stem not in prover.discharged)
        if older:
            output.tell(f"Also there, and no part of this proof: {', '.join(older)}")
    return output.exit_for(proof.finding.verdict for proof in proofs.values())


@click.command(epilog="\b\nExample:\n  verify fuzz --ruleset pressman --seed 7")
@click.option(
    "--examples",
    type=click.IntRange(2, 10**6),
    default=_EXAMPLES,
    metavar="N",
    help=f"Runs of the state machine (default {_EXAMPLES}).",
)
@takes_deadline
@takes_setup
def fuzz(setup: "Setup", examples: int, seed: int, as_json: bool) -> int:
    """Play the full board at random, watching the invariants."""
    from popcheck.checks.invariants.fuzz import Fuzzer
    from popcheck.reports.commands.fuzzing import fuzzing_json, fuzzing_view

    require_opponents(setup)
    fuzzer = Fuzzer(setup, seed)
    with output.progress() as progress:
        unfinished = [] if finishes(lambda: fuzzer.run(examples, progress)) else ["the fuzzing"]
    found = fuzzer.result()
    if as_json:
        output.show_json(setup, fuzzing_json(setup, found) | {"unfinished": unfinished})
    else:
        output.show(fuzzing_view(setup, found, output.width()), *_naming(unfinished))
    status = output.exit_for(finding.verdict for finding in found.properties.values())
    return report_options.unless_cut_short(status, unfinished)


def _naming(unfinished: list[str]) -> list["RenderableType"]:
    from popcheck.reports.common.terminal import line

    return [line(f"Not finished: {'; '.join(unfinished)}.", "yellow")] if unfinished else []


@click.command(epilog="\b\nExample:\n  verify ambiguities --ruleset pressman")
@report_options.strict_option
@report_options.rulebook_option
@report_options.games_option
@report_options.changes_option
@report_options.jobs_option
@report_options.cache_option
@time_limit_option
@takes_deadline
@takes_setup
def ambiguities(
    setup: "Setup",
    strict: bool,
    rulebook: Path | None,
    time_limit: float | None,
    seed: int,
    as_json: bool,
    **flags: Any,
) -> int:
    """List dangerous combinations and open questions, each with a witness."""
    from popcheck.checks.ambiguity.assessment import assessments_so_far
    from popcheck.reports.commands.rules import match_view, rulebook_json
    from popcheck.reports.designer.documents import assessment_json
    from popcheck.reports.designer.summary import assessment_view

    require_opponents(setup)
    match = report_options.rulebook_from(setup, rulebook)
    with output.progress() as progress, without_a_report(time_limit):
        idle = warn_of_idle_rules(setup)
        effort = report_options.effort_from(seed=seed, **flags)
        found = last_of(assessments_so_far(setup, effort, progress))
    if as_json:
        output.show_json(setup, assessment_json(found, match) | rulebook_json(match) | idle)
    else:
        output.show(
            assessment_view(found, match, output.width()),
            *([match_view(setup, match)] if match else []),
        )
    status = report_options.unless_cut_short(Exit.HOLDS, found.shortfalls)
    return report_options.under_strictness(status, setup, strict)


@click.command(epilog="\b\nExample:\n  verify simulate --ruleset fundex --players 2 --games 20000")
@report_options.games_option
@click.option("--figures", is_flag=True, help="Print every change with its interval.")
@click.option("--compare", metavar="QUESTION", help="Set its readings side by side, as for tracks.")
@click.option(
    "--pace",
    type=Amount(600),
    default=DEFAULT_PACE,
    metavar="SECONDS",
    help=f"How long one pop and its move take (default {DEFAULT_PACE}).",
)
@takes_deadline
@common_options
def simulate(track: str | None, **flags: Any) -> int:
    """Measure how often each reading comes up, and what it changes.

    With several tracks, as in --track 24,28,32, or with --compare, set whole games side by side.
    """
    sizes = numbers_in(track or "", "--track takes numbers such as 28, or 24,28,32")
    flags["track"] = sizes[0] if sizes else None
    setup = setup_from(**{name: flags.pop(name) for name in SETUP_FLAGS})
    command = _compare if sizes[1:] or flags["compare"] else _simulate
    return unless_withdrawn(lambda: command(setup, tracks=sizes, **flags), setup, flags["as_json"])


simulate.params = [
    click.Option(["--track"], metavar="LIST", help="Track cells; several are compared.")
    if it.name == "track"
    else it
    for it in simulate.params
]


def _compare(setup: "Setup", tracks: tuple[int, ...], compare: str | None, **flags: Any) -> int:
    from popcheck.checks.ambiguity.designs import designs_so_far
    from popcheck.reports.commands.designs import designs_json, designs_view

    require_opponents(setup)
    question = setup.rules.question(compare) if compare else ""
    with output.progress() as progress:
        found, unfinished = last_of(
            designs_so_far(setup, tracks, question, flags["games"], flags["seed"], progress)
        )
    if flags["as_json"]:
        body = designs_json(setup, found, flags["pace"])
        output.show_json(setup, body | {"unfinished": unfinished})
    else:
        output.show(designs_view(setup, found, flags["pace"]), *_naming(unfinished))
    return report_options.unless_cut_short(Exit.HOLDS, unfinished)


def _simulate(setup: "Setup", games: int, figures: bool, seed: int, as_json: bool, **_: Any) -> int:
    from popcheck.checks.ambiguity.effects import Experiment
    from popcheck.reports.commands.simulation import simulation_json, simulation_view

    require_opponents(setup)
    experiment = Experiment(setup, games, seed)
    with output.progress() as progress:
        finishes(lambda: experiment.run(progress))
    found, unfinished = experiment.result(), experiment.unfinished
    if as_json:
        output.show_json(setup, simulation_json(found) | {"unfinished": unfinished})
    else:
        output.show(simulation_view(setup, found, figures), *_naming(unfinished))
    return report_options.unless_cut_short(Exit.HOLDS, unfinished)
