"""Two rulesets compared, for the terminal and as JSON."""

from dataclasses import replace
from typing import Any

from rich.console import Group, RenderableType

from popcheck.checks.ambiguity.difference import RulesetDiff
from popcheck.model import Replay
from popcheck.model.board import SIZES
from popcheck.reports.common import terminal
from popcheck.reports.common.documents import replay_json
from popcheck.reports.common.terminal import BLANK_LINE, heading, indented, line
from popcheck.reports.common.text import listing, plural
from popcheck.reports.designer import story
from popcheck.reports.designer.documents import evidence_json
from popcheck.reports.designer.effects import tell_chances
from popcheck.reports.designer.summary import example_view
from popcheck.spec import Clause
from popcheck.spec.setup import Setup


def _side_json(setup: Setup, question: str) -> dict[str, Any]:
    return {
        "reading": setup.answer(question),
        "status": setup.ruleset.status_of(question),
        "admits": list(setup.admitted(question)),
    }


def _side_row(setup: Setup, question: str) -> tuple[str, str]:
    reading, *others = setup.admitted(question)
    standing = f"open; or {listing(others, 'or')}" if others else setup.ruleset.status_of(question)
    return setup.ruleset.name, f"{reading} ({standing}): {setup.sentence(question, reading)}"


def _not_modelled(diff: RulesetDiff) -> list[tuple[str, Clause]]:
    sides = (diff.first.ruleset, diff.second.ruleset)
    return [(side.name, clause) for side in sides for clause in side.not_modelled]


def _differing_sizes(diff: RulesetDiff) -> dict[str, list[object]]:
    boards = diff.first.size, diff.second.size
    sizes = {name: [getattr(board, name) for board in boards] for name in SIZES}
    sizes["marks"] = [board.unusual.get("marks", {}) for board in boards]
    return {name: pair for name, pair in sizes.items() if pair[0] != pair[1]}


def _spelt(size: object) -> str:
    if not isinstance(size, dict):
        return str(size)
    return " ".join(f"{name}={','.join(map(str, at))}" for name, at in size.items()) or "none"


def _mismatch_json(diff: RulesetDiff, faces: tuple[int, int], replay: Replay) -> dict[str, Any]:
    games = replay.game, replace(replay.game, readings=diff.second.readings)
    outcomes = [
        sorted(game.successors(replay.end, face), key=lambda outcome: outcome[:3])
        for game, face in zip(games, faces, strict=True)
    ]
    return {
        "faces": list(faces),
        **replay_json(diff.first, replay),
        "position": replay.end.to_json(),
        "outcomes": [[outcome.to_outcome_json() for outcome in side] for side in outcomes],
    }


def difference_json(diff: RulesetDiff) -> dict[str, Any]:
    renaming = diff.renaming
    return {
        "other_ruleset": diff.second.ruleset.name,
        "board": _differing_sizes(diff),
        "differences": [
            {
                "id": found.question,
                "first": _side_json(diff.first, found.question),
                "second": _side_json(diff.second, found.question),
                **evidence_json(diff.first, found),
            }
            for found in diff.questions
        ],
        "not_compared": [
            {"ruleset": name, "id": clause.id, "says": clause.says}
            for name, clause in _not_modelled(diff)
        ],
        "irreconcilable": diff.irreconcilable,
        "renaming": {
            "verdict": renaming.verdict,
            "reason": renaming.reason,
            "faces": {str(ours): theirs for ours, theirs in renaming.faces.items()},
            "partings": [_mismatch_json(diff, *item) for item in renaming.partings.items()],
        },
    }


def difference_view(diff: RulesetDiff, width: int) -> RenderableType:
    first, second, sizes = diff.first, diff.second, _differing_sizes(diff)
    count = plural(len(diff.questions) + len(sizes), "difference")
    parts: list[RenderableType] = [
        heading(f"{first.ruleset.title} and {second.ruleset.title}: {count}"),
        *(line(f"{name}: {_spelt(a)} against {_spelt(b)}") for name, (a, b) in sizes.items()),
        *(
            line(f"Not modelled, so not compared: {name} {it.id}: {it.says}", "yellow")
            for name, it in _not_modelled(diff)
        ),
        *_verdict(diff),
    ]
    if diff.questions:
        parts.append(line(f"Examples are played by {first.ruleset.name}'s other rules.", "dim"))
    for found in diff.questions:
        question = found.question
        notes = list(story.tell_comparisons(found.comparisons))
        notes += (f"{r}: {' '.join(tell_chances(found, r))}" for r in found.chances or ())
        rows = terminal.table(_side_row(side, question) for side in (first, second))
        title = heading(f"{question}: {first.ask(question)}")
        parts += [BLANK_LINE, title, indented(rows, *map(line, notes))]
        # The first witness is for the first pair of readings, and --json has the rest.
        examples = (story.tell_example(first, question, w) for w in found.witnesses[:1])
        parts += (example_view(example, width) for example in examples)
    return Group(*parts)


def _verdict(diff: RulesetDiff) -> list[RenderableType]:
    renaming, clashes = diff.renaming, diff.irreconcilable
    moved = [f"{ours} as {theirs}" for ours, theirs in renaming.faces.items() if ours != theirs]
    answer = {
        "same": f"Yes, {'reading ' + listing(moved) if moved else 'with no face renamed'}",
        "different": "No",
        "unknown": "Unknown",
    }[renaming.verdict]
    aside = ", leaving aside what is not modelled" if _not_modelled(diff) else ""
    parts: list[RenderableType] = [
        heading("Do they play the same once the die's faces are renamed?"),
        indented(line(f"{answer}: {renaming.reason}{aside}.")),
    ]
    faces = [max(side.game().entry_faces, default=0) for side in (diff.first, diff.second)]
    if replay := renaming.partings.get((faces[0], faces[1])):
        word = replay.game.word(replay.end)
        told = f"The entry faces, {faces[0]} and {faces[1]}, have other outcomes in {word}."
        parts.append(indented(line(told)))
    if clashes:
        parts.append(line(f"No reading of both texts agrees on {listing(clashes)}."))
    return parts
