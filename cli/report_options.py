"""Flags that the bare command shares with the commands that do a part of its work."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from popcheck.checks.simulation.limits import DEFAULT_GAMES, MAX_GAMES, MIN_GAMES
from popcheck.cli import interruption, output
from popcheck.cli.options import FILE
from popcheck.cli.output import Exit

if TYPE_CHECKING:
    from popcheck.checks.ambiguity.assessment import Effort
    from popcheck.spec.rulebook import RulebookMatch
    from popcheck.spec.setup import Setup

rulebook_option = click.option(
    "--rulebook", type=FILE, metavar="FILE", help="Your rulebook: PDF, .docx, HTML, .md or text."
)
strict_option = click.option(
    "--strict", is_flag=True, help="Exit with 1 if anything is open, guessed or not modelled."
)
games_option = click.option(
    "--games",
    type=click.IntRange(MIN_GAMES, MAX_GAMES),
    default=DEFAULT_GAMES,
    metavar="N",
    help=f"The least games to simulate for each reading and setting (default {DEFAULT_GAMES}).",
)
changes_option = click.option(
    "--changes",
    type=click.IntRange(1, 99),
    metavar="N",
    help="Look for traps among up to N changed readings "
    "(default: any number; 2 of over a million combinations, 1 of over 100 million).",
)
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(1, 16),
    metavar="N",
    help="Checks to run at a time (default: one for each core, up to 4).",
)
cache_option = click.option(
    "--no-cache", is_flag=True, help="Neither use nor keep the results of earlier runs."
)


def effort_from(
    games: int, seed: int, changes: int | None, jobs: int | None, no_cache: bool, **_: object
) -> "Effort":
    from popcheck.checks.ambiguity.assessment import Effort
    from popcheck.checks.cache import NO_CACHE, Cache

    return Effort(games, seed, changes, jobs, NO_CACHE if no_cache else Cache.of_the_user())


def rulebook_from(setup: "Setup", path: Path | None) -> "RulebookMatch | None":
    if path is None:
        return None
    from popcheck.spec.rulebook import match_rulebook

    return match_rulebook(setup.ruleset, path)


def unless_cut_short(status: Exit, shortfalls: list[str]) -> Exit:
    if status != Exit.HOLDS or not shortfalls:
        return status
    if not interruption.was_asked_to_stop():
        output.tell(f"Incomplete, so the exit status is 3: {'; '.join(shortfalls)}.")
    return Exit.NO_VERDICT


def under_strictness(status: Exit, setup: "Setup", strict: bool, more: Sequence[str] = ()) -> Exit:
    ruleset, causes = setup.ruleset, list(more)
    if still_open := ruleset.open_questions:
        causes.append(f"still open: {', '.join(still_open)}. `verify decide` closes them.")
    if left_out := ruleset.not_modelled:
        causes.append(f"not modelled: {', '.join(clause.id for clause in left_out)}.")
    if ruleset.unconfirmed:
        causes.append("some answers are only guessed. `verify review` asks about them.")
    for cause in causes if strict else ():
        output.tell(f"--strict: {cause}")
    return Exit.REFUTED if strict and causes else status
