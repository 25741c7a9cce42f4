"""Conditions under which two transitions, or a transition and an outcome, are the same."""

from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter

from popcheck.model import Position
from popcheck.model.rules import viewpoint
from popcheck.model.rules.geometry import Piece
from popcheck.model.rules.state import State, Transition
from popcheck.model.terms.values import Bool, Num, all_of, any_of, by_branches, count, iff, implies

Alike = Callable[[Transition, Transition], Bool]


def look_alike(
    one: Transition, other: Transition, place: Callable[[Piece], Num] = attrgetter("progress")
) -> Bool:
    """Whether two transitions have the same outcome, but for what is remembered."""
    places = (place(a) == place(b) for a, b in zip(one.pieces, other.pieces, strict=False))
    same_player = implies(
        any_of(one.won, one.skips, other.skips), one.next_player == other.next_player
    )
    return all_of(iff(one.again, other.again), iff(one.won, other.won), same_player, *places)


def are_alike(one: Transition, other: Transition, slots: Iterable[int] | None = None) -> Bool:
    """Whether two transitions have the same outcome, in these variables too, or in all."""
    slots = range(len(one.memory)) if slots is None else slots
    return all_of(look_alike(one, other), *(one.memory[at] == other.memory[at] for at in slots))


def is_matched(transition: Transition, among: Sequence[Transition], alike: Alike) -> Bool:
    """Whether, if this transition is enabled, so is one like it that plays the same piece."""
    twins = (other for other in among if other.played == transition.played)
    return implies(
        transition.guard, any_of(*(all_of(o.guard, alike(transition, o)) for o in twins))
    )


def matches(
    first: Sequence[Transition], second: Sequence[Transition], alike: Alike
) -> list[tuple[Transition, Bool]]:
    """Each transition of either, and whether the other side matches it."""
    sides = (first, second), (second, first)
    return [(it, is_matched(it, others, alike)) for ours, others in sides for it in ours]


def agree(
    first: Sequence[Transition], second: Sequence[Transition], alike: Alike = look_alike
) -> Bool:
    return all_of(*(is_so for _, is_so in matches(first, second, alike)))


def leads_to(state: State, transition: Transition, turn: int, outcome: Position) -> Bool:
    """Whether the transition is enabled and has this outcome, when `turn` was to move."""
    after = viewpoint.next_position(state, transition, turn)
    memory = viewpoint.variables_for(state.view, turn).values_in(outcome.memory)
    return all_of(
        transition.guard,
        iff(after.won, outcome.winner is not None),
        by_branches(lambda player: player == outcome.turn, after.turn),
        *(mine == theirs for mine, theirs in zip(after.memory, memory, strict=True)),
        *(
            count(progress == place for progress in colour) == own.count(place)
            for colour, own in zip(after.pieces, outcome.pieces, strict=True)
            for place in dict.fromkeys(own)
        ),
    )
