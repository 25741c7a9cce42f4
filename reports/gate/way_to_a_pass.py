"""What to do about each failure, best first: another game, a setting, a rule, and last a skip."""

from collections.abc import Iterator

from rich.console import Group, RenderableType

from popcheck.checks.gate.drafts import draft_name, house_rules_file
from popcheck.checks.gate.remedies import as_fitted
from popcheck.checks.gate.results import EngineResult
from popcheck.checks.gate.wording import nearer_game_words
from popcheck.reports.common.terminal import command, heading, indented, line, table
from popcheck.reports.common.text import listing
from popcheck.reports.gate.commands import Invocation
from popcheck.spec.setup import Setup


def way_to_a_pass(setup: Setup, result: EngineResult, asked: Invocation) -> list[RenderableType]:
    failures = () if result.is_inconsistent else result.failures
    lines = [*_settings(setup, result, asked), *_faults(setup, result, asked)] if failures else []
    if result.lost:
        lines.append(line(f"List {listing(result.lost)} under `can` again."))
        if not (result.failures or result.sitting.failures or result.breakdown):
            lines += [
                line("Or, to accept the engine as it is now:"),
                command(f"  {asked.updating(setup)}"),
            ]
    if lines and result.breakdown and result.verdict == "fail":
        lines.insert(0, line("First mend what stopped the engine."))
    return [Group(heading("The way to a pass"), *lines)] if lines else []


def _settings(setup: Setup, result: EngineResult, asked: Invocation) -> Iterator[RenderableType]:
    if game := result.nearer_game:
        yield line(f"{nearer_game_words(game)} To check it as that:")
        yield command(f"  {asked.playing(setup, game)}")
    if accept := asked.accepting(setup, result.failures, with_skips=False):
        has_board = any(failure.board for failure in result.failures)
        yield line(f"To accept the {'settings' if has_board else 'readings'} named above:")
        yield command(f"  {accept}")
        yield from _locked_too(setup, result)


def _locked_too(setup: Setup, result: EngineResult) -> Iterator[RenderableType]:
    """The fair readings that a command with --update-lock accepts, though it does not name them."""
    fitted = as_fitted(setup, result.failures)
    if others := {q: r for q, r in result.combination.items() if r != fitted.answer(q)}:
        yield line("That also locks these readings, which may hide a bug unless you meant them:")
        yield indented(table((f"{q}={r}", fitted.sentence(q, r)) for q, r in others.items()))


def _faults(setup: Setup, result: EngineResult, asked: Invocation) -> Iterator[RenderableType]:
    failures = result.failures
    faults = [failure for failure in failures if not failure.is_a_setting]
    for fault in faults:
        if fault.differs_by_seat:
            text = f"Mend this, since the rules treat all seats alike: {fault.blame.problem}."
            if fault.contrast:
                wrong, right = fault.contrast
                text += f" Seat {right.seat} gets right what seat {wrong.seat} gets wrong."
            yield line(text)
        elif fault.looks_like_a_bug or result.breakdown:
            yield line(f"Mend this: {fault.blame.problem}.")
        elif not (fault.rule or fault.skip):
            yield line(f"Mend this, or write it as a rule of your own: {fault.blame.problem}.")
    if text := house_rules_file(setup, failures):
        name = draft_name(setup)
        yield line(f"If you meant these rules, which fit the answers, save them as {name}:")
        yield from (command(f"  {row}") for row in text.splitlines() if row)
        yield line("Then run:")
        yield command(f"  {asked.with_ruleset(setup, failures, name)}")
    if any(fault.skip for fault in faults):
        yield line("As a last resort, if you meant a difference, leave its cases unchecked:")
        yield command(f"  {asked.accepting(setup, failures, with_skips=True)}")
        yield from _locked_too(setup, result)
