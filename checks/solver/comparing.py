"""Conditions under which options, or an option and an outcome, are the same."""

from collections.abc import Callable, Sequence
from operator import attrgetter

from popcheck.model import Position
from popcheck.model.rules import viewpoint
from popcheck.model.rules.geometry import Piece
from popcheck.model.rules.scene import Option, Scene
from popcheck.model.terms.values import Bool, Num, all_of, any_of, count, iff, implies

Alike = Callable[[Option, Option], Bool]


def look_alike(
    one: Option, other: Option, place: Callable[[Piece], Num] = attrgetter("progress")
) -> Bool:
    """As far as a player can see, and as far as both lists of pieces go."""
    places = (place(a) == place(b) for a, b in zip(one.pieces, other.pieces, strict=False))
    return all_of(iff(one.again, other.again), iff(one.won, other.won), *places)


def are_alike(one: Option, other: Option) -> Bool:
    """In what is remembered, too."""
    memory = (a == b for a, b in zip(one.memory, other.memory, strict=True))
    return all_of(look_alike(one, other), *memory)


def is_matched(option: Option, among: Sequence[Option], alike: Alike) -> Bool:
    """Whether, if this option is enabled, so is one like it that plays the same piece."""
    twins = (other for other in among if other.played == option.played)
    return implies(option.enabled, any_of(*(all_of(o.enabled, alike(option, o)) for o in twins)))


def agree(first: Sequence[Option], second: Sequence[Option], alike: Alike = look_alike) -> Bool:
    return all_of(
        *(is_matched(option, second, alike) for option in first),
        *(is_matched(option, first, alike) for option in second),
    )


def leads_to(scene: Scene, option: Option, turn: int, outcome: Position) -> Bool:
    """Whether the option is enabled and has this outcome, in a scene with `turn` to move."""
    colours = viewpoint.progress_by_owner(scene, option.pieces)
    expected = viewpoint.from_turn(outcome.pieces, turn)
    keeps_turn = any_of(option.again, option.won, len(expected) == 1)
    memory = scene.view.choices.rules.counts_in(outcome.memory)
    return all_of(
        option.enabled,
        iff(option.won, outcome.winner is not None),
        iff(keeps_turn, outcome.turn == turn),
        *(mine == theirs for mine, theirs in zip(option.memory, memory, strict=True)),
        *(
            count(progress == place for progress in colour) == own.count(place)
            for colour, own in zip(colours, expected, strict=True)
            for place in dict.fromkeys(own)
        ),
    )
