"""The rules compiled to a plain Python function, for one board and set of readings.

The source is generated from numbers alone; no text of a user's ever reaches it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import compress
from operator import itemgetter
from typing import Any, TypeAlias

from popcheck.model.board import Board
from popcheck.model.claims import invariants_of
from popcheck.model.position import BLANK, Memory, Position
from popcheck.model.rules import viewpoint
from popcheck.model.rules.geometry import BoardView
from popcheck.model.rules.readings import Readings, only
from popcheck.model.rules.state import State
from popcheck.model.rules.turn import every_transition, successors_of
from popcheck.model.terms.program import ARITHMETIC, Syntax, as_source, flatten, infix
from popcheck.model.terms.values import Bool, Num, any_of, number

Kernel: TypeAlias = Callable[[Position, int], dict[Position, bool]]
"""From a position and a pop to where each single step leads, and whether it ends the turn."""

_Factory: TypeAlias = Callable[..., Any]
"""Makes a compiled function for one seating and mover."""

_recent = lru_cache(maxsize=4096)
_PYTHON: Syntax = {
    **ARITHMETIC,
    "div": infix("//"),
    "eq": infix("=="),
    # The shortest operand is the cheapest, and may spare the others.
    "and": lambda operands: infix("and")(sorted(operands, key=len)),
    "or": lambda operands: infix("or")(sorted(operands, key=len)),
    "not": lambda operands: f"(not {operands[0]})",
    "ite": lambda operands: f"({operands[1]} if {operands[0]} else {operands[2]})",
}


def compile_kernel(board: Board, readings: Readings, turn: int) -> Kernel:
    kernel: Kernel = _for_mover(_kernel(_unseated(board), readings), board, readings, turn)
    return kernel


@lru_cache(maxsize=128)
def _kernel(board: Board, readings: Readings) -> _Factory:
    state = _unknown_state(board, readings)
    roots: list[Num] = []
    shapes = []
    for transition in successors_of(state, number("pop")).transitions:
        after = viewpoint.next_position(state, transition, 0)
        roots += [transition.guard, transition.again, transition.next_player, after.won]
        roots += [*after.memory, *(progress for own in after.pieces for progress in own)]
        shapes.append([len(own) for own in after.pieces])
    lines, outputs = _assignments(roots)
    lines.append("outcomes = {}")
    texts, names = iter(outputs), _piece_names(board)
    for shape in shapes:
        lines += _emit_transition(texts, shape, names, len(state.memory))
    return _factory(state.view, "position, pop", [*lines, "return outcomes"])


def compile_monitor(
    board: Board, readings: Readings, names: Sequence[str]
) -> Callable[[Position], list[str]]:
    """A function that names the invariants which some single step from a position breaks."""
    state, invariants = _unknown_state(board, readings), invariants_of(readings.rules)
    steps = [([it], pop) for pop, it in every_transition(state)]
    lines, outputs = _assignments(
        [any_of(*(invariants[name].is_broken_by(state, *it) for it in steps)) for name in names]
    )
    factory = _factory(state.view, "position", [*lines, f"return {_tuple(outputs)}"])
    broken = [_for_mover(factory, board, readings, turn) for turn in range(board.players)]
    return lambda position: list(compress(names, broken[position[0]](position)))


def compile_test(
    board: Board, readings: Readings, turn: int, holds: Callable[[State, Num], Bool]
) -> Callable[[Position, int], bool]:
    """A condition on a position and a pop, as a function."""
    state = _unknown_state(board, readings)
    lines, (output,) = _assignments([holds(state, number("pop"))])
    factory = _factory(state.view, "position, pop", [*lines, f"return {output}"])
    test: Callable[[Position, int], bool] = _for_mover(factory, board, readings, turn)
    return test


def _unseated(board: Board) -> Board:
    return replace(board, seats=tuple(range(board.players)))


def _unknown_state(board: Board, readings: Readings) -> State:
    """The seats are unknown too, so that one function serves every seating and mover."""
    starts = tuple(number(f"start{owner}") for owner in range(board.players))
    view = BoardView(board, only(readings), board.stretch, board.lane, starts)
    return viewpoint.unknown_state(view, 0)


def _piece_names(board: Board) -> list[list[str]]:
    unknown = viewpoint.unknown_pieces(board.players, board.pieces)
    return [as_source(flatten(own), _PYTHON, str)[1] for own in unknown]


def _assignments(roots: list[Num]) -> tuple[list[str], list[str]]:
    definitions, outputs = as_source(flatten(roots), _PYTHON, str)
    return [f"{name} = {text}" for name, text, _ in definitions], outputs


def _factory(view: BoardView, parameters: str, body: list[str]) -> _Factory:
    symbols, owners = view.variables.symbols, range(view.players)
    counts = "position[2]" if symbols == Memory._fields else "values_in(position[2])"
    names = _piece_names(view.board)
    inner = [
        f"def compiled({parameters}):",
        "pieces = position[1]",
        *(f"{_tuple(names[owner])} = colour{owner} = pieces[player{owner}]" for owner in owners),
        f"{_tuple([*symbols])} = {counts}",
        *body,
    ]
    outer = [
        "def factory(starts, players, in_order, Memory, values_in):",
        f"{_tuple([f'start{owner}' for owner in owners])} = starts",
        f"{_tuple([f'player{owner}' for owner in owners])} = players",
        "\n        ".join(inner),
        "return compiled",
    ]
    scope: dict[str, Any] = {"Position": Position, "BLANK": BLANK, "new": tuple.__new__}
    exec("\n    ".join(outer), scope)
    factory: _Factory = scope["factory"]
    return factory


def _for_mover(factory: _Factory, board: Board, readings: Readings, turn: int) -> Any:
    view, players = viewpoint.known_view(board, readings, turn), range(board.players)
    variables = view.variables
    is_usual = variables.symbols == Memory._fields
    return factory(
        view.starts,
        viewpoint.from_turn(players, turn),
        itemgetter(*viewpoint.from_turn(players, -turn)) if turn else tuple,
        Memory if is_usual else _recent(lambda *values: variables.memory_of(values)),
        _recent(variables.values_in),
    )


def _tuple(items: list[str]) -> str:
    return "(" + "".join(f"{item}, " for item in items) + ")"


def _emit_transition(
    texts: Iterator[str], shape: list[int], names: list[list[str]], counters: int
) -> list[str]:
    guard, again, following, won = next(texts), next(texts), next(texts), next(texts)
    fields = [next(texts) for _ in range(counters)]
    memory = "BLANK" if set(fields) == {"0"} else f"Memory{_tuple(fields)}"
    colours = []
    for owner, size in enumerate(shape):
        own = [next(texts) for _ in range(size)]
        if own == names[owner]:
            colours.append(f"colour{owner}")
        else:
            # Most moves leave a rival alone, and then its sorted tuple is kept.
            unchanged = f"(own := {_tuple(own)}) == colour{owner}"
            colours.append(f"colour{owner} if {unchanged} else tuple(sorted(own))")
    pieces, winner = f"in_order({_tuple(colours)})", f"turn if {won} else None"
    outcome = f"(turn := players[{following}], {pieces}, {memory}, {winner})"
    return [
        f"if {guard}:",
        f"    outcome = new(Position, {outcome})",
        f"    outcomes[outcome] = not {again} or outcomes.get(outcome, False)",
    ]
