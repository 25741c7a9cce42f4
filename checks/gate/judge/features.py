"""What a fault may depend on: the facts about one piece in one case, in words and as formulas."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.model import YARD, Board, Game
from popcheck.model.position import PLACES


class Feature(NamedTuple):
    name: str
    value: int = 1


class Situation(NamedTuple):
    words: str
    formula: str
    """Empty if the rule language cannot say it. `{origin}` is the progress of the piece."""


PLACE_TRAITS = ("origin", "target", "cell", "offset")
TRAITS = ("seat", "pop", *PLACE_TRAITS)
"""The features of which a fault may be said to show "only" for one value."""
COUNTER = "counter "
_COUNT = "{origin} + pop"
_ADVANCES = f"{{origin}} >= 0 and on_track({_COUNT})"
_THERE = f"for piece in standing_on(0 if entering else {_COUNT})"
_PASSES_A_PAIR = "any(piece.rival and piece.paired for piece in passed)"
SITUATIONS = {
    "enters": Situation("a piece enters", "{origin} == yard"),
    "on-track": Situation("a move stays on the track", _ADVANCES),
    "turns-in": Situation(
        "a count leads off the track", f"on_track({{origin}}) and in_lane({_COUNT})"
    ),
    "in-lane": Situation("a piece is in its lane", "in_lane({origin})"),
    "ends-in-lane": Situation(
        "a count ends in the lane", f"{{origin}} >= 0 and lane_start <= {_COUNT} <= lane_end"
    ),
    "overshoots": Situation(
        "a piece would overshoot the end", f"{{origin}} >= 0 and {_COUNT} > lane_end"
    ),
    "short-of-the-end": Situation(
        "a piece short of the end would overshoot", f"0 <= {{origin}} < lane_end < {_COUNT}"
    ),
    "meets-rival": Situation("an opponent is on the target", f"any(piece.rival {_THERE})"),
    "meets-rivals": Situation(
        "several opponents are on the target", f"count(piece.rival {_THERE}) > 1"
    ),
    "meets-own": Situation("its own colour is on the target", f"any(piece.mine {_THERE})"),
    "passes-rival": Situation("it passes an opponent", "any(piece.rival for piece in passed)"),
    "passes-rivals": Situation("it passes two opponents on one cell", _PASSES_A_PAIR),
    "faces-rivals": Situation(
        "two opponents share a cell on its way",
        f"({_PASSES_A_PAIR} or count(piece.rival {_THERE}) > 1)",
    ),
    "passes-own": Situation(
        "it passes its own colour", "(any(piece.mine for piece in passed) or any(jumped))"
    ),
    "none-under-way": Situation(
        "none of the player's pieces is under way",
        "all(piece.waiting or piece.finished for piece in mine)",
    ),
    "first-round": Situation("it is the player's first turn", ""),
    "pops-before": Situation("it is pop number {next} of the turn, or a later one", ""),
    "players": Situation("{value} play", "players == {value}"),
}
_FORMULAS = {
    "seat": "seat",
    "pop": "pop",
    "origin": "{origin}",
    "target": f"{{origin}} >= 0 and {_COUNT}",
    "cell": f"{_ADVANCES} and around({{stretch}} * seat + {_COUNT})",
    "offset": f"{_ADVANCES} and ({_COUNT}) % {{stretch}}",
    "players": "players",
}
_MOST_POPS_BEFORE, _LONGEST_FIRST_ROUND = 40, 40
_FLAGS = {name: Feature(name) for name in SITUATIONS}
_feature = cache(Feature)


def words_for(feature: Feature) -> str:
    """A feature that is no trait, to follow "when"."""
    name, value = feature
    if name.startswith(COUNTER):
        return f"{name.removeprefix(COUNTER)} is {value}"
    return SITUATIONS[name].words.format(value=value, next=value + 1)


def formula_for(name: str, values: list[int], board: Board, origin: str = "origin") -> str:
    """The condition that a feature has one of these values; empty if there is no such formula."""
    subject = name.removeprefix(COUNTER) if name.startswith(COUNTER) else _FORMULAS.get(name)
    if subject is None:
        return SITUATIONS[name].formula.format(origin=origin)
    test = f"== {values[0]}" if len(values) == 1 else f"in {sorted(values)}"
    return f"{subject.format(origin=origin, stretch=board.stretch)} {test}"


def features_of_case(referee: Referee, case: Case, game: Game) -> Iterator[Feature]:
    mover, board = case.position.turn, case.board
    yield _feature("seat", board.seats[mover])
    yield _feature("pop", case.pop)
    yield _feature("players", board.players)
    if all(at == YARD or at >= game.finish_line for at in case.position.pieces[mover]):
        yield _FLAGS["none-under-way"]
    if any(memory := referee.states(case)[0].memory):
        for name, value in memory._asdict().items():
            own = value[mover] if type(value) is tuple and name != PLACES else value
            if own and name != PLACES:
                yield _feature(COUNTER + name, own)
    step = case
    for before in range(1, _MOST_POPS_BEFORE + 1):
        if not step.earlier_in_turn:
            break
        step = step.earlier_in_turn
        yield _feature("pops-before", before)
    if _is_first_turn(case, game):
        yield _FLAGS["first-round"]


def _is_first_turn(case: Case, game: Game) -> bool:
    step, has_left = case, False
    for _ in range(_LONGEST_FIRST_ROUND):
        if step.before is None:
            return all(own == game.set_up for own in step.position.pieces)
        step = step.before
        is_own = step.position.turn == case.position.turn
        if is_own and has_left:
            break
        has_left |= not is_own
    return False


def features_of_pieces(case: Case, board: Board, game: Game) -> dict[int, list[Feature]]:
    """For each place of the mover's pieces. A piece is known by where the plain count leads."""
    mover, pieces, lane = case.position.turn, case.position.pieces, game.lane_start
    start, track, own = board.start(mover), board.track, pieces[mover]
    rivals = [
        (board.start(player) + at - start) % track
        for player, theirs in enumerate(pieces)
        if player != mover
        for at in theirs
        if YARD < at < lane
    ]
    found = {}
    for origin in set(own):
        target = 0 if origin == YARD else origin + case.pop
        names, traits = ["enters"], []
        if origin != YARD:
            traits = [_feature("origin", origin), _feature("target", target)]
            names = ["in-lane" if origin >= lane else "turns-in" if target >= lane else "on-track"]
            if target >= lane:
                names.append("overshoots" if target > game.end else "ends-in-lane")
                names += ["short-of-the-end"] * (origin < game.end < target)
            else:
                traits.append(_feature("cell", (start + target) % track))
                traits.append(_feature("offset", target % board.stretch))
            if passed := [at for at in rivals if origin < at < min(target, lane)]:
                names += ["passes-rival", "passes-rivals"][: 1 + (len(set(passed)) < len(passed))]
            if any(origin < at < target for at in own):
                names.append("passes-own")
        if target < lane:
            names += ["meets-rival", "meets-rivals"][: rivals.count(target % track)]
        if "meets-rivals" in names or "passes-rivals" in names:
            names.append("faces-rivals")
        if target in own:
            names.append("meets-own")
        found[origin] = [*traits, *map(_FLAGS.__getitem__, names)]
    return found
