"""An exploration of the reachable positions, as JSON."""

from typing import Any

from popcheck.checks.exploration import Exploration
from popcheck.checks.explore import Survey
from popcheck.reports.documents import findings_json, replay_json
from popcheck.spec.subject import Subject


def exploration_json(subject: Subject, exploration: Exploration) -> dict[str, Any]:
    data: dict[str, Any] = {
        "board": exploration.game.board.to_json(),
        "backend": exploration.backend,
        "complete": exploration.complete,
        "live_states": exploration.live_states,
    }
    if exploration.stopped_by:
        data["stopped_by"] = exploration.stopped_by
    if facts := exploration.graph:
        data |= {
            "transitions": facts.transitions,
            "components": facts.components,
            "largest_component": facts.largest_component,
            "doomed_states": facts.doomed_states,
            "ends_with_probability_1": facts.always_ends,
        }
        if facts.endless:
            end = facts.endless.end.to_outcome_json()
            data["endless_game"] = {**replay_json(subject, facts.endless), "end": end}
    return {**data, "properties": findings_json(subject, exploration.properties)}


def survey_json(subject: Subject, survey: Survey) -> dict[str, Any]:
    """The first seating at the top level, and every seating under `seatings`."""
    seatings = [exploration_json(subject, one) for one in survey.explorations]
    left_out = [{"board": board.to_json(), "reason": why} for board, why in survey.left_out.items()]
    return {**seatings[0], "seatings": seatings, "not_explored": left_out}
