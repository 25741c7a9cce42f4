"""An exploration of the reachable positions, for the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Group, RenderableType

from popcheck.checks.explore.results import AllReadings, Exploration, ReadingSet, Tally
from popcheck.checks.explore.seatings import ExploredSeatings
from popcheck.model import Board
from popcheck.model.rules.readings import spell
from popcheck.reports.common import terminal
from popcheck.reports.common.findings import findings_view
from popcheck.reports.common.text import plural
from popcheck.spec.setup import Setup

_SETS_SHOWN = 15
_BACKENDS = {
    "graph": "state graph",
    "symbolic": "decision diagrams",
    "argument": "induction and the liveness argument",
}


def _seating(board: Board) -> str:
    if board.players == 1:
        return "One colour alone, which may lose any track piece between pops"
    return f"{board.players} players, seats {','.join(map(str, board.seats))}"


def _figures(exploration: Exploration) -> Iterator[tuple[str, str]]:
    if exploration.live_states is not None:
        yield "live states", f"{exploration.live_states:,}"
    elif exploration.stopped_by:
        yield "live states", f"not computed: {exploration.stopped_by}"
    else:
        yield "live states", "not computed; --count attempts it"
    if facts := exploration.graph:
        yield "transitions", f"{facts.transitions:,}"
        largest = plural(facts.largest_component, "state")
        yield "strongly connected components", f"{facts.components:,}, the largest of {largest}"
        yield "states with a doomed player", f"{facts.doomed_states:,}"
        ends = "yes, whatever the players choose" if facts.always_ends else "no"
        if endless := facts.endless:
            ends += (
                f": from {endless.game.word(endless.end)}, {plural(len(endless.steps), 'pop')} "
                "after the opening, play can be kept going for ever"
            )
        if facts.always_ends is not None:
            yield "ends with probability 1", ends


def exploration_view(setup: Setup, exploration: Exploration, width: int) -> RenderableType:
    seating = _seating(exploration.game.board)
    parts: list[RenderableType] = [
        terminal.heading(f"{seating}: {_BACKENDS[exploration.backend]}"),
        terminal.table(_figures(exploration)),
    ]
    findings = exploration.properties
    if exploration.stopped_by and all(f.verdict == "unknown" for f in findings.values()):
        return Group(*parts, terminal.line("Every property is unknown."))
    return Group(*parts, terminal.BLANK_LINE, findings_view(setup, findings, width))


def _sets(title: str, sets: Sequence[ReadingSet]) -> Iterator[RenderableType]:
    if sets:
        yield terminal.BLANK_LINE
        yield terminal.heading(title)
        rows = ((f"{it.combinations:,}", spell(it.readings) or "any") for it in sets[:_SETS_SHOWN])
        yield terminal.table(rows)
    if len(sets) > _SETS_SHOWN:
        yield terminal.line(f"and {len(sets) - _SETS_SHOWN} more, which --json lists")


def all_readings_view(found: AllReadings) -> RenderableType:
    def in_words(tally: Tally) -> str:
        return ", ".join(f"{count:,} {verdict}" for verdict, count in tally._asdict().items())

    rows = [("together", found.overall), *found.properties.items()]
    parts: list[RenderableType] = [
        terminal.heading(f"Liveness under {plural(found.combinations, 'admitted combination')}"),
        terminal.table((name, in_words(tally)) for name, tally in rows),
    ]
    if found.stopped_by:
        parts.append(terminal.line(f"Cut short: {found.stopped_by}."))
    return Group(
        *parts,
        *_sets("Refuted, if it holds one of these sets:", found.refuted_sets),
        *_sets("Otherwise undecided, if it holds one of these:", found.undecided_sets),
    )


def seatings_view(setup: Setup, explored: ExploredSeatings, width: int) -> RenderableType:
    parts: list[RenderableType] = []
    for exploration in explored.explorations:
        parts += [terminal.BLANK_LINE, exploration_view(setup, exploration, width)]
        if found := explored.all_readings.get(exploration.game.board):
            parts += [terminal.BLANK_LINE, all_readings_view(found)]
    if explored.left_out:
        parts.append(terminal.BLANK_LINE)
    for board, why in explored.left_out.items():
        parts.append(terminal.line(f"Not explored: {board.players} players ({why})."))
    return Group(*parts)
