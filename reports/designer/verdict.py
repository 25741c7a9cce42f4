"""The report's first sentence, and what must be said right after it."""

from collections.abc import Iterator, Sequence

from popcheck.checks.ambiguity.assessment import Assessment
from popcheck.checks.ambiguity.edits import Edit
from popcheck.checks.ambiguity.soundness import can_be_stalled
from popcheck.checks.invariants.prove import is_elsewhere
from popcheck.checks.results import UNFINISHED, Findings, but_for_bending
from popcheck.model.properties import LIVENESS
from popcheck.model.rules.readings import only
from popcheck.reports.common.text import listing, plural, quoted
from popcheck.reports.designer.conclusion import promise, what_goes_wrong
from popcheck.spec.rulebook import RulebookMatch
from popcheck.spec.setup import Setup
from popcheck.spec.wording import capitalised

_MOST_NAMED = 3
STALLING = "Players who all keep passing can make the game last for ever."


def verdict(
    assessment: Assessment,
    edits: Sequence[Edit],
    properties: Findings | None,
    match: RulebookMatch | None,
) -> str:
    """The report's first sentence. Without `properties`, it judges only the text, not the game."""
    setup = assessment.setup
    disputed = [edit for edit in edits if edit.urgency]
    text = "no question is left open"
    if disputed:
        text = f"{plural(len(disputed), 'passage')} can be read in several ways"
        dangers = (s.danger for e in disputed for d in e.disputes for s in d.stakes if s.is_alone)
        if any(danger and danger.kind != "invariant" for danger in dangers):
            text += ", some of which can make it impossible to finish"
    elif edits:
        text = "what is left open is unlikely to divide players"
    if properties is None:
        sentence = f"in the rules of this game, {text}"
    else:
        game, works = _on_the_game(setup, properties)
        sentence = f"{game}, {'but' if disputed else 'and'} {text}" if works else game
    left_out, lead = setup.ruleset.not_modelled, ""
    if left_out and len(left_out) == len(setup.ruleset.clauses):
        lead = "no sentence is modelled yet, so this is not about your text; without it, "
    elif left_out:
        verb = "is" if len(left_out) == 1 else "are"
        lead = f"without {plural(len(left_out), 'sentence')} that {verb} not modelled, "
    if setup.ruleset.unconfirmed:
        lead = f"provisional, on guesses at what your text says: {lead}"
    elif match and (match.changed or match.missing or match.uncovered):
        lead = f"provisional, since your text differs from the ruleset that was checked: {lead}"
    elif assessment.unfinished:
        lead = f"provisional: {lead}"
    return f"{capitalised(lead + sentence)}."


def _on_the_game(setup: Setup, properties: Findings) -> tuple[str, bool]:
    def named(*verdicts: str) -> list[str]:
        return [name for name, finding in properties.items() if finding.verdict in verdicts]

    read = " with our default readings" if setup.ruleset.open_questions else ""
    if setup.overrides or setup.ruleset.answers != setup.ruleset.as_written().answers:
        read = " with your choices"
    if broken := named("refuted"):
        if not (here := [it for it in broken if not is_elsewhere(setup, properties[it])]):
            wrong = f"on one of another size {what_goes_wrong(setup, broken)}"
            return f"no fault was found on this board{read}, but {wrong}", False
        broken = here
        fault = "breaks a promise" if set(broken).isdisjoint(LIVENESS) else "is broken"
        return f"the game {fault}{read}: {what_goes_wrong(setup, broken)}", False
    if any(finding.note == UNFINISHED for finding in properties.values()):
        return f"it is not yet known whether the game works{read}", True
    if named("tested", "unknown"):
        return f"no fault was found in the game{read}, though not all is proved", True
    players = [board.players for board in setup.boards]
    counts = f"{players[0]} to {players[-1]}" if len(players) > 2 else listing(players)
    if not set(LIVENESS).isdisjoint(named("waived")):
        return f"the game keeps the promises that it does not waive{read}", True
    return f"the game works{read} (proved for {counts} players)", True


def departures(setup: Setup) -> Iterator[str]:
    """How the checked game differs from its text. The terminal says this in its title instead."""
    left_out, answers = setup.ruleset.not_modelled, setup.ruleset.as_written().answers
    if guessed := setup.ruleset.unconfirmed:
        yield (
            f"{plural(len(guessed), 'answer')} that nobody has confirmed are listed under “Our "
            "guesses”. `verify review` asks about each."
        )
    if len(left_out) > _MOST_NAMED:
        yield (
            f"{len(left_out):,} sentences are marked below as not modelled. Confirm them first: "
            "nothing here covers them, and they may hold what is called missing."
        )
    else:
        yield from (f"Not modelled, so nothing here covers it: {it.says}" for it in left_out)
    for question, answer in answers.items():
        if setup.answer(question) not in answer.admits:
            sentence = setup.sentence(question, setup.answer(question))
            yield f"A house rule, which the text does not admit: {sentence}"


def caveats(assessment: Assessment, properties: Findings | None) -> Iterator[str]:
    setup = assessment.setup
    if assessment.unfinished:
        yield f"Not finished when this was written: {listing(assessment.unfinished)}."
    for name, finding in (properties or {}).items():
        if finding.verdict in ("tested", "unknown") and finding.note != UNFINISHED:
            how = "Tested, but not proved" if finding.verdict == "tested" else "Undecided"
            yield f"{how}: {promise(setup, name)}"
        elif finding.fails_elsewhere:
            yield f"True of this board, but not of every size: {promise(setup, name)}"
        elif finding.verdict == "refuted" and finding.is_sometimes:
            yield f"It never happens ({finding.scope}): {promise(setup, name)}"
    for name in setup.rules.properties:
        if but := but_for_bending(only(setup.readings), name):
            yield f"Bent on purpose: {quoted(promise(setup, name))}{but}."
    for name, reason in setup.rules.waived.items():
        yield f"Waived on purpose: {quoted(promise(setup, name))}. {reason}"
    if can_be_stalled(setup.game()):
        yield STALLING
    search = assessment.search
    if search.stopped_by == UNFINISHED:
        return
    if search.stopped_by:
        yield "The search for readings that break the game was cut short, so some are undecided."
    elif search.unsettled:
        asks = " ".join(map(setup.ask, search.unsettled[:_MOST_NAMED]))
        yield f"It is undecided whether some answers can break the game, as to these: {asks}"
    elif search.most_changes:
        changes = plural(search.most_changes, "reading")
        yield f"We tried to break the game by changing no more than {changes} at a time."
