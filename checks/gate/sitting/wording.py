"""A sitting's results in plain sentences, for the terminal, JUnit and the pytest helper."""

import json
from collections.abc import Iterator, Mapping, Sequence

from popcheck.checks.gate.protocol.lines import quote
from popcheck.checks.gate.sitting.results import Action, Pop, SittingFailure
from popcheck.model import YARD, Game, Position, Step
from popcheck.model.notation import write_progress

_STEPS_SHOWN = 8
_REASONS = {
    "save": "a saved game does not go on as it was",
    "accepts-illegal": "the engine accepts an illegal action",
    "refuses-legal": "the engine refuses a legal action",
    "die": "the engine's die is not fair",
}


def reason_for(failures: Sequence[SittingFailure]) -> str:
    return "; ".join(dict.fromkeys(_REASONS[failure.kind] for failure in failures))


def count_words(kind: str) -> str:
    if kind.startswith("with-"):
        return f"with `{kind.removeprefix('with-')}` set"
    return kind.replace("-", " ").replace("mid turn", "mid-turn").replace("players", "player's")


def what_was_asked(counts: Mapping[str, Mapping[str, int]]) -> Iterator[tuple[str, str]]:
    for capability, title in (("save", "Saves"), ("try", "Actions"), ("die", "Die")):
        if kinds := counts.get(capability):
            yield title, ", ".join(f"{count_words(kind)} {n:,}" for kind, n in kinds.items())


def headline(failure: SittingFailure) -> str:
    return f"{failure.problem[0].upper()}{failure.problem[1:]}."


def details(failure: SittingFailure) -> list[tuple[str, str]]:
    """The game that shows a failure, as rows with a title. A row may have several lines."""
    game, position = failure.game, failure.position
    if position is None:
        return []
    seats = ",".join(map(str, game.board.seats))
    over = failure.loaded_over
    rows = [
        ("Game", f"seats {seats}, {_length(failure.replay)}"),
        ("Steps", _steps(game, failure.replay)),
        ("Saved at" if failure.saved else "Position", _words(game, [position])),
        ("Saved", quote(failure.saved)),
        ("Loaded over", _words(game, [over]) if over else ""),
        ("Then", _steps(game, failure.after_load)),
    ]
    if failure.expected:
        rows += [("Expected", _words(game, failure.expected)), ("Got", _words(game, failure.got))]
    if failure.actions:
        answers = zip(failure.actions, failure.accepted, strict=True)
        lines = (f"{_action(game, it)}: {'accepted' if ok else 'refused'}" for it, ok in answers)
        request = {"cmd": "try", "actions": [action._asdict() for action in failure.actions]}
        rows += [("Actions", "\n".join(lines) + "  <- wrong"), ("Request", json.dumps(request))]
        if position.winner is not None and game.board.players > 2 and not game.board.places:
            rows.append(("Note", 'An engine that plays on after a win should list "places".'))
    return [row for row in rows if row[1]]


def summary_lines(failures: Sequence[SittingFailure]) -> Iterator[str]:
    for failure in failures:
        yield from ("", headline(failure))
        for title, text in details(failure):
            yield f"  {title.lower()}: {'; '.join(text.splitlines())}"


def _length(steps: Sequence[Step]) -> str:
    if not steps:
        return "a new game"
    return f"after the pop{'s' if steps[1:] else ''} {' '.join(str(it.pop) for it in steps)}"


def _steps(game: Game, steps: Sequence[Step]) -> str:
    lines = [f"{game.word(at)}, player {at.turn} pops {pop}" for at, pop in steps[-_STEPS_SHOWN:]]
    return "\n".join(["..."] * (len(steps) > _STEPS_SHOWN) + lines)


def _words(game: Game, positions: Sequence[Position]) -> str:
    ordered = sorted(positions, key=lambda position: position[:2])
    ends = ("" if it.winner is None else f" (player {it.winner} has won)" for it in ordered)
    return (
        "\n".join(game.word(it) + end for it, end in zip(ordered, ends, strict=True)) or "nothing"
    )


def _action(game: Game, action: Action) -> str:
    if isinstance(action, Pop):
        return f"pop {action.pop}"
    if action.origin == YARD:
        return f"enter a waiting piece of player {action.player}"
    place = write_progress(action.origin, game.lane_start)
    return f"move player {action.player}'s piece from {place}"
