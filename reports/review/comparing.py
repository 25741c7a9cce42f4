"""The chart of whole games, for the tracks and readings that a designer chooses."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from popcheck.checks.ambiguity.assessment import compare_designs
from popcheck.checks.simulation.limits import DEFAULT_GAMES, DEFAULT_PACE
from popcheck.model import InputError
from popcheck.reports.commands import designs
from popcheck.reports.review.background import Background
from popcheck.reports.review.confirming import whole_numbers
from popcheck.reports.review.proofs import game_key
from popcheck.reports.review.work import Snapshot
from popcheck.spec.editing.box_rules import printed

_SLOWEST_PACE = 600


def page(now: Snapshot, query: Mapping[str, str], simulator: Background) -> dict[str, Any]:
    """Bad input leaves the form as it was typed."""
    try:
        return _chart(now, query, simulator)
    except InputError as error:
        typed = {name: query.get(name, "") for name in ("tracks", "players", "pace")}
        return {"form": typed, "question": query.get("question"), "rows": [], "failure": str(error)}


def _chart(now: Snapshot, query: Mapping[str, str], simulator: Background) -> dict[str, Any]:
    size, question = now.setup.size, query.get("question", "")
    near = (size.with_track(size.track + size.corners * step).track for step in (-1, 0, 1))
    tracks = tuple(dict.fromkeys(whole_numbers(query.get("tracks", "")) or near))
    (players, *_), pace = whole_numbers(query.get("players", "")) or [2], _pace(query)
    setup = replace(now.setup, players=min(max(players, 2), size.corners))
    question = question and setup.rules.question(question)
    for track in tracks:
        size.resized(track=track)
    job = partial(compare_designs, setup, tracks, question, DEFAULT_GAMES, 0)
    found = simulator.results((game_key(setup), tracks, question), {"": job}).get("")
    played = found if isinstance(found, list) else []
    rows = [
        {
            "track": design.track,
            "rule": printed(setup.with_overrides(design.readings), question) if question else "",
            "unfinished": designs.tell_unfinished(design),
            "columns": designs.bars_of(design, pace),
        }
        for design in played
    ]
    columns = zip(*(designs.bars_of(design, pace) for design in played), strict=True)
    return {
        "form": {
            "tracks": ", ".join(map(str, tracks)),
            "players": setup.players,
            "pace": f"{pace:g}",
        },
        "question": question,
        "titles": designs.TITLES,
        "rows": rows,
        "longest": [
            max((it.value for bars in column for it in bars), default=0) or 1 for column in columns
        ],
        "method": designs.tell_method(setup, played, pace) if played else "",
        "failure": str(found) if isinstance(found, BaseException) else "",
    }


def _pace(query: Mapping[str, str]) -> float:
    try:
        pace = float(query.get("pace") or DEFAULT_PACE)
    except ValueError:
        pace = math.nan
    if not 0 < pace <= _SLOWEST_PACE:
        raise InputError(f"the pace is a number of seconds, up to {_SLOWEST_PACE}")
    return pace
