"""The report's words for each kind of harm, and for what was searched."""

from collections.abc import Collection, Mapping

from popcheck.checks.ambiguity.assessment import Assessment, Harm
from popcheck.checks.ambiguity.dangers import Danger
from popcheck.checks.results import Counterexample
from popcheck.model.rules.readings import spell
from popcheck.reports.common.text import listing, plural, quoted
from popcheck.reports.designer.narration import PLAYERS
from popcheck.spec.setup import Setup

_SETS_TOLD = 5
HARMS: Mapping[Harm, str] = {
    Harm.UNFINISHABLE: "the game can be left with no end",
    Harm.INVARIANT: "a basic rule is lost",
    Harm.UNDECIDED: "undecided",
    Harm.ODDS: "the odds change",
    Harm.PACE: "the pace changes",
    Harm.HARMLESS: "no change was seen",
}
_FAILURES = {
    "turn-ends": "a turn can go on for ever",
    "can-finish": "play can reach a point where nobody can win",
    "no-doomed-player": "a player can be left unable ever to get every {piece} in",
    "no-own-stacking": "two {piece}s of one colour can share a {space}",
}
"""What goes wrong when each property fails, the worst first."""
_TRAPS = {
    "dead-lane": "the {lane} can become impossible to fill",
    "unwinnable": "nobody can ever win",
    "endless-turn": "a turn can go on for ever",
    "deadlock": "play can come to a dead end",
}


def promise(setup: Setup, name: str) -> str:
    return setup.say(setup.rules.properties[name])


def worst_of(names: Collection[str]) -> str:
    return next(name for name in (*_FAILURES, *names) if name in names)


def what_goes_wrong(setup: Setup, broken: Collection[str]) -> str:
    """A phrase for the worst of these refuted properties."""
    name = worst_of(broken)
    if name in _FAILURES:
        return setup.say(_FAILURES[name])
    return f"{quoted(promise(setup, name))} does not hold"


def danger_phrase(setup: Setup, danger: Danger) -> str:
    if danger.kind in _TRAPS:
        return setup.say(_TRAPS[danger.kind])
    return what_goes_wrong(setup, danger.findings)


def consequence(setup: Setup, name: str, example: Counterexample) -> str:
    """What is wrong at the end of the game that refutes this property."""
    told = {
        "can-finish": "From here nobody can win, whatever is popped.",
        "no-doomed-player": "From here a player can never get every {piece} in.",
        "turn-ends": f"From here {PLAYERS[example.replay.end.turn]} must keep popping for ever.",
    }
    if name in told:
        return setup.say(told[name])
    return f"That breaks the promise {quoted(promise(setup, name))}."


def search_coverage(assessment: Assessment) -> str:
    search = assessment.search
    if search.stopped_by:
        return f"The search is incomplete: {search.stopped_by}."
    extent = f"all {search.combinations:,} admitted combinations"
    if search.most_changes:
        extent = (
            f"{search.covered:,} of the {search.combinations:,} admitted combinations (those with "
            f"up to {plural(search.most_changes, 'changed reading')}; --changes sets that)"
        )
    told = [
        f"The search covered {extent} on the {search.board}: {search.clear:,} hold none of these "
        f"sets. For {search.proved:,} of those it is proved that every game can be finished, no "
        "player is stranded and every turn can end, unless that is waived."
    ]
    if search.undecided:
        sets = (spell(it, " with ") or "any" for it in search.undecided_sets[:_SETS_TOLD])
        told.append(
            f"{search.undecided:,} are undecided, such as those with {listing(sets, 'or')}."
        )
    if search.proved + search.undecided < search.clear:
        told.append("`verify explore --all-readings` puts the rest to the proof.")
    return " ".join(told)


def tell_board(setup: Setup) -> str:
    assumed = " (an assumption)" if setup.track_is_assumed else ""
    return setup.say(
        f"The board has {{cells}} {{space}}s round it{assumed} and {{lane_cells}} more for each "
        "colour to finish in. Each player has {pieces} {piece}s, and the die shows 1 to {die}."
    )
