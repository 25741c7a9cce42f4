"""The report's opening paragraphs, and its words for each kind of harm."""

from collections.abc import Mapping

from popcheck.checks.ambiguity.assessment import Assessment, Harm
from popcheck.checks.ambiguity.dangers import Danger
from popcheck.checks.results import Findings
from popcheck.reports.common.text import listing, plural
from popcheck.reports.designer.narration import PLAYERS
from popcheck.spec.catalogue import catalogue
from popcheck.spec.setup import Setup

HARMS: Mapping[Harm, str] = {
    Harm.UNFINISHABLE: "The game can't be finished",
    Harm.INVARIANT: "An invariant is lost",
    Harm.ODDS: "The odds change",
    Harm.PACE: "The pace changes",
    Harm.HARMLESS: "Harmless, as far as measured",
}


def promise(setup: Setup, name: str) -> str:
    return setup.say(catalogue().properties[name])


def danger_title(setup: Setup, danger: Danger) -> str:
    if danger.kind == "invariant":
        return f"A basic rule is lost: {listing(danger.findings)}"
    titles = {
        "dead-lane": "the {lane} can become impossible to fill",
        "unwinnable": "Nobody can ever win",
        "endless-turn": "A turn can go on for ever",
        "deadlock": "Play can come to a dead end",
    }
    title = setup.say(titles[danger.kind])
    return title[0].upper() + title[1:]


def consequence(setup: Setup, danger: Danger, name: str) -> str:
    """What is wrong at the end of the game that refutes this property."""
    example = danger.findings[name].counterexample
    assert example
    return {
        "can-finish": "From here nobody can win, whatever is popped.",
        "no-doomed-player": setup.say("From here a player can never get every {piece} in."),
        "turn-ends": f"From here {PLAYERS[example.replay.end.turn]} must keep popping for ever.",
    }.get(name, f'That breaks the rule "{promise(setup, name)}"')


def _is_intended(setup: Setup, lost: list[str]) -> bool:
    """Whether all that is lost is the ban on stacking, in a game whose rules allow stacks."""
    stacks = setup.ruleset.answers["own-landing"].admits == ("stack",)
    return stacks and lost == ["no-own-stacking"]


def refutation_title(setup: Setup, names: list[str]) -> str:
    lead = "Given up on purpose" if _is_intended(setup, names) else "Broken as it stands"
    return f"{lead}: {listing(names)}"


def conclusion(assessment: Assessment, properties: Findings) -> list[str]:
    return [
        _on_openness(assessment),
        _on_properties(assessment.setup, properties),
        *_on_dangers(assessment),
    ]


def _on_openness(assessment: Assessment) -> str:
    title, concerns = assessment.setup.ruleset.title, assessment.concerns
    if not concerns:
        return f"The rules of {title} answer every question in popcheck's catalogue."
    opening = f"The rules of {title} leave {plural(len(concerns), 'question')} open."
    urgent = [c for c in concerns if c.harm <= Harm.INVARIANT]
    if not urgent:
        return f"{opening} None of them was found to break the game alone or with one other."
    return f"{opening} {len(urgent)} of them can break the game, and should be settled first."


def _on_properties(setup: Setup, properties: Findings) -> str:
    def named(*verdicts: str) -> list[str]:
        return [name for name, finding in properties.items() if finding.verdict in verdicts]

    chosen = setup.overrides or not setup.ruleset.open_questions
    read = "With the chosen readings" if chosen else "Read in the default way"
    if _is_intended(setup, named("refuted", "tested", "unknown")):
        return setup.say(
            f"{read}, {{piece}}s of one colour can share a {{space}}, as the rules intend. That "
            "refutes no-own-stacking. The other six properties are proved."
        )
    if broken := named("refuted"):
        promises = " ".join(f'"{promise(setup, name)}"' for name in broken)
        return f"{read}, the game is broken. A replay disproves each of these: {promises}"
    if unproved := named("tested", "unknown"):
        return f"{read}, no fault was found, but there is no proof of {listing(unproved)}."
    players = listing(board.players for board in setup.boards)
    return setup.say(
        f"{read}, the game works: {{piece}}s go only where they should, every turn can end, and "
        f"every game can be finished. That is proved for {players} players."
    )


def _on_dangers(assessment: Assessment) -> list[str]:
    traps = sum(danger.kind != "invariant" for danger in assessment.dangers)
    breaches = len(assessment.dangers) - traps
    stuck, lost = "can leave a game that nobody can finish", "up a basic rule"
    if traps and breaches:
        harm = f": {traps} {stuck}, and {breaches} give{'s' * (breaches == 1)} {lost}"
    else:
        who = "which" if len(assessment.dangers) == 1 else "each of which"
        harm = f", {who} {stuck if traps else 'gives ' + lost}"
    found = plural(len(assessment.dangers), "dangerous combination")
    sentences = [f"The text allows {found} of readings{harm}."] * bool(assessment.dangers)
    return sentences + search_shortfall(assessment)


def search_shortfall(assessment: Assessment) -> list[str]:
    search = assessment.search
    if search.stopped_by:
        return ["The search for dangerous combinations was cut short: there may be more."]
    if search.most_changes:
        changes = plural(search.most_changes, "changed reading")
        return [f"Traps were looked for among up to {changes}: there may be more."]
    return []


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
    return (
        f"The search covered {extent} on the {search.board}, for two kinds of trap: a lane that "
        f"cannot be filled, and a turn that cannot end. Of those, {search.clear:,} are shown to "
        "have neither. A dead end of another kind is looked for under the readings in force, and "
        "under each single reading with which simulated games did not finish. A mend removes the "
        "traps that were looked for, so verify your decisions."
    )


def tell_board(setup: Setup) -> str:
    size = setup.size
    assumed = " (an assumption)" * ("track-length" in setup.assumptions)
    return setup.say(
        f"The board has {size.track} {{space}}s round it{assumed} and {size.lane} more for each "
        f"colour to finish in. Each player has {plural(size.pieces, '{piece}')}."
    )
