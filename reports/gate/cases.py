"""One case of the gate or of a log: drawn, as JSON, and as a command that runs it again."""

from collections.abc import Sequence
from typing import Any

from rich.console import Group, RenderableType

from popcheck.checks.gate.results import Blame, Exhibit
from popcheck.checks.gate.wording import case_words, clause_for, clause_words, outcome_words
from popcheck.model import Game, Position
from popcheck.model.position import visible
from popcheck.reports.common import terminal
from popcheck.reports.common.drawing import draw
from popcheck.spec.setup import Setup


def _as_json(outcomes: Sequence[Position]) -> list[dict[str, Any]]:
    return [outcome.to_outcome_json() for outcome in sorted(outcomes, key=lambda o: o[:2])]


def exhibit_json(exhibit: Exhibit) -> dict[str, Any]:
    return {
        "board": exhibit.game.board.to_json(),
        "position": exhibit.position.to_json(),
        "pop": exhibit.pop,
        "expected": _as_json(exhibit.expected),
        "got": _as_json(exhibit.got),
    }


def blame_json(setup: Setup, blame: Blame) -> dict[str, Any]:
    cited = clause_for(setup, blame)
    topic, clause = blame.topic or None, cited and cited.id
    return {"kind": blame.kind, "problem": blame.problem, "topic": topic, "clause": clause}


def legend(game: Game) -> RenderableType:
    return terminal.line(
        "A position reads TURN:PIECES/PIECES. A number counts from the piece's own start, y is the "
        f"yard (-1 in JSON) and f1 the first lane cell ({game.lane_start}). On the board, a digit "
        "is a piece of that player and [ ] a start; pieces go clockwise.",
        "dim",
    )


def board_view(exhibit: Exhibit, width: int) -> RenderableType:
    drawing = draw(exhibit.game, exhibit.position, (), width - 2)
    return Group(terminal.line(case_words(exhibit)), terminal.BLANK_LINE, terminal.line(drawing))


def exhibit_view(
    setup: Setup,
    exhibit: Exhibit,
    blame: Blame,
    width: int,
    *,
    complete: bool,
    more: Sequence[tuple[str, str]] = (),
) -> RenderableType:
    """With `complete`, every outcome was expected; without, any one of them."""
    game, expected = exhibit.game, [*map(visible, exhibit.expected)]

    def listed(outcomes: Sequence[Position], others: Sequence[Position], mark: str) -> str:
        shared = [o for o in outcomes if o in others]
        odd = [o for o in outcomes if o not in others]
        words = outcome_words(game, shared) if shared or not odd else []
        return "\n".join(words + [f"{word}{mark}" for word in outcome_words(game, odd) if odd])

    missing = "  <- missing" if complete else ""
    rows = [
        ("Clause", "\n".join(clause_words(setup, blame, game.readings))),
        ("Expected" if complete else "Allowed", listed(expected, exhibit.got, missing)),
        ("Got", listed(exhibit.got, expected, "  <- wrong")),
        *more,
    ]
    table = terminal.table([row for row in rows if row[1]])
    return terminal.indented(board_view(exhibit, width), terminal.BLANK_LINE, table)
