"""What the gate asks about the rules, as terms for z3 or numpy."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from popcheck.checks.gate.judge.referee import Case
from popcheck.model import Memory, Position
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.scene import Option, Ruling, Scene
from popcheck.model.rules.turn import rule_on
from popcheck.model.terms.values import Bool, Num, all_of, any_of, count, iff, implies, no, number


def _same_pieces(first: Sequence[Num], second: Sequence[Num]) -> Bool:
    """Whether two lists of equal length hold the same numbers, in any order."""
    rest = list(second)
    unmatched = []
    for value in first:
        twin = next((i for i, other in enumerate(rest) if (value == other) is True), None)
        if twin is None:
            unmatched.append(value)
        else:
            del rest[twin]
    return all_of(
        *(
            count(value == other for other in unmatched) == count(value == other for other in rest)
            for value in unmatched
        )
    )


def _leads_to(scene: Scene, option: Option, turn: int, outcome: Position) -> Bool:
    if outcome.winner is not None:
        sequel = all_of(option.won, outcome.winner == turn)
    elif outcome.turn == turn:
        sequel = all_of(no(option.won), option.again)
    else:
        passes_on = outcome.turn == (turn + 1) % len(outcome.pieces)
        sequel = all_of(no(option.won), no(option.again), passes_on)
    if sequel is False:
        return False
    after = viewpoint.progress_by_owner(scene, option.pieces)
    pairs = zip(after, viewpoint.from_turn(outcome.pieces, turn), strict=True)
    return all_of(option.enabled, sequel, *(_same_pieces(mine, theirs) for mine, theirs in pairs))


def explains(case: Case, choices: Choices, complete: bool, name: str) -> Bool:
    """The condition on the readings, among `choices`, under which this answer is right.

    The memory after each earlier step of the turn is an unknown that starts with `name`.
    """
    trail = [case]
    while earlier := trail[-1].earlier_in_turn:
        trail.append(earlier)
    turn = case.position.turn
    view = viewpoint.view_for(case.board, choices, turn)

    def options_at(step: Case, memory: Sequence[Num]) -> tuple[Scene, tuple[Option, ...]]:
        own, *rivals = viewpoint.from_turn(step.position.pieces, turn)
        # Pieces that stand together move alike, so only one of them is tried.
        distinct = Counter(set(own))
        own = (*sorted(distinct), *(Counter(own) - distinct).elements())
        scene = replace(viewpoint.scene_of(view, [own, *rivals], memory), playable=len(distinct))
        return scene, rule_on(scene, step.pop).options

    memory: Sequence[Num] = trail[-1].position.memory
    conditions = []
    for place in range(len(trail) - 1, 0, -1):
        scene, options = options_at(trail[place], memory)
        memory = [number(f"{name}_{place}_{field}") for field in Memory._fields]
        taken = (
            all_of(
                _leads_to(scene, option, turn, trail[place - 1].position),
                *(left == kept for left, kept in zip(memory, option.memory, strict=True)),
            )
            for option in options
        )
        conditions.append(any_of(*taken))
    scene, options = options_at(case, memory)
    grid = [[_leads_to(scene, option, turn, o) for o in case.answer] for option in options]
    if not complete:
        return all_of(*conditions, any_of(*(cell for row in grid for cell in row)))
    none_missing = (implies(o.enabled, any_of(*row)) for o, row in zip(options, grid, strict=True))
    none_extra = (any_of(*column) for column in zip(*grid, strict=True))
    return all_of(*conditions, *none_missing, *none_extra)


def part_ways(first: Scene, second: Scene, pop: Num, complete: bool) -> Bool:
    """Whether no answer to this pop can be right under the readings of both scenes."""
    ours, theirs = rule_on(first, pop).options, rule_on(second, pop).options

    def alike(one: Option, other: Option) -> Bool:
        # The same pieces in other places of the list count as different, which at worst
        # proposes a case that separates nothing.
        places = (a.progress == b.progress for a, b in zip(one.pieces, other.pieces, strict=True))
        mine = len(first.own)
        own = _same_pieces(*([p.progress for p in o.pieces[:mine]] for o in (one, other)))
        sequel = all_of(iff(one.won, other.won), iff(one.again, other.again))
        return all_of(one.enabled, other.enabled, sequel, own, *list(places)[mine:])

    grid = [[alike(one, other) for other in theirs] for one in ours]
    if not complete:
        return no(any_of(*(cell for row in grid for cell in row)))
    lines = zip((*ours, *theirs), (*grid, *zip(*grid, strict=True)), strict=True)
    return any_of(*(all_of(option.enabled, no(any_of(*line))) for option, line in lines))


def rules_in_play(ruling: Ruling) -> dict[str, Bool]:
    """For each rule that these readings can apply, whether it takes part in the step."""

    def mentions() -> Iterator[tuple[str, Bool]]:
        for option in ruling.options:
            for rule, applies in option.events.items():
                yield rule, all_of(option.enabled, applies)
        for move in ruling.moves:
            yield from move.barriers.items()

    found: dict[str, Bool] = {}
    for rule, applies in mentions():
        if applies is not False:
            found[rule] = any_of(found.get(rule, False), applies)
    return found
