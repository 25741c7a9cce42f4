"""Commands that run one kind of check: `prove`, `fuzz`, `ambiguities` and `simulate`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from popcheck.cli import output, study_options
from popcheck.cli.options import FILE, Amount, require_opponents, takes_subject
from popcheck.cli.output import Exit

if TYPE_CHECKING:
    from popcheck.spec.subject import Subject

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
@takes_subject
def prove(subject: "Subject", smt2: Path | None, time_limit: float, as_json: bool) -> int:
    """Prove the four invariants, for every track length and every admitted reading."""
    from popcheck.checks.prove import Prover
    from popcheck.reports.proofs import proofs_json, proofs_view
    from popcheck.spec import files

    require_opponents(subject)
    if smt2:
        files.require_writable_folder(smt2)
    with output.progress() as progress:
        prover = Prover(subject, time_limit, progress)
        proofs = prover.prove_all()
    if as_json:
        output.show_json(subject, {"properties": proofs_json(subject, proofs)})
    else:
        output.show(proofs_view(subject, proofs, output.width()))
    if smt2:
        for name, obligation in prover.discharged.items():
            files.write_text(smt2 / f"{name}.smt2", obligation.script())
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
@takes_subject
def fuzz(subject: "Subject", examples: int, seed: int, as_json: bool) -> int:
    """Play the full board at random, watching the invariants."""
    from popcheck.checks.fuzz import fuzz as run
    from popcheck.reports.fuzzing import fuzzing_json, fuzzing_view

    require_opponents(subject)
    with output.progress() as progress:
        found = run(subject, examples, seed, progress)
    if as_json:
        output.show_json(subject, fuzzing_json(subject, found))
    else:
        output.show(fuzzing_view(subject, found, output.width()))
    return output.exit_for(finding.verdict for finding in found.properties.values())


@click.command(epilog="\b\nExample:\n  verify ambiguities --ruleset pressman")
@study_options.strict_option
@study_options.rulebook_option
@study_options.games_option
@study_options.changes_option
@study_options.jobs_option
@takes_subject
def ambiguities(
    subject: "Subject",
    strict: bool,
    rulebook: Path | None,
    games: int,
    changes: int | None,
    jobs: int | None,
    seed: int,
    as_json: bool,
) -> int:
    """List dangerous combinations and open questions, each with a witness."""
    from popcheck.checks.study import Effort, study
    from popcheck.reports.rules import match_view, rulebook_json
    from popcheck.reports.study_documents import study_json
    from popcheck.reports.summary import study_view

    require_opponents(subject)
    match = study_options.rulebook_from(subject, rulebook)
    with output.progress() as progress:
        found = study(subject, Effort(games, seed, changes, jobs), progress)
    if as_json:
        output.show_json(subject, study_json(found) | rulebook_json(match))
    else:
        output.show(
            study_view(found, match, output.width()),
            *([match_view(subject, match)] if match else []),
        )
    status = study_options.unless_cut_short(Exit.HOLDS, found.shortfalls)
    return study_options.under_strictness(status, subject, strict)


@click.command(epilog="\b\nExample:\n  verify simulate --ruleset fundex --players 2 --games 20000")
@study_options.games_option
@click.option("--figures", is_flag=True, help="Print every change with its interval.")
@takes_subject
def simulate(subject: "Subject", games: int, figures: bool, seed: int, as_json: bool) -> int:
    """Measure how often each reading comes up, and what it changes."""
    from popcheck.checks.simulation.effects import simulate as run
    from popcheck.reports.simulation import simulation_json, simulation_view

    require_opponents(subject)
    with output.progress() as progress:
        found = run(subject, games, seed, progress)
    if as_json:
        output.show_json(subject, simulation_json(found))
    else:
        output.show(simulation_view(subject, found, figures))
    return Exit.HOLDS
