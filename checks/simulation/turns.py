"""One pop of a simulated game as terms: the rules, a policy's choice, and the tallies.

The state is kept from the mover's chair, so it turns round the table when the turn passes.
"""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter

from popcheck.checks.simulation.policies import (
    LUCK,
    POLICIES,
    at_random,
    captures,
    declines,
    sensibly,
)
from popcheck.checks.solver.comparing import agree, is_matched, look_alike
from popcheck.model import Board, Readings
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import counter_variable
from popcheck.model.rules.geometry import BoardView
from popcheck.model.rules.readings import Choices, only
from popcheck.model.rules.state import State, Transition
from popcheck.model.rules.turn import successors_of
from popcheck.model.terms.values import (
    Bool,
    Num,
    all_of,
    any_of,
    ite,
    not_,
    number,
)

MOST_POPS = 30_000
_IDLE_POPS, _IDLE_POPS_A_CELL = 400, 25
"""A game is given up after so long with no move into or along a lane: 1,100 pops on 28 cells."""
PLAYING, WON, UNFINISHED = 0, 1, 2
_alike = partial(look_alike, place=attrgetter("cell"))


def _chooses_otherwise(
    transitions: Sequence[Transition],
    wisest: Sequence[Bool],
    state: State,
    usual: Sequence[Transition],
) -> Bool:
    """Whether the sensible player's choice among `options` is not its choice among `usual`."""

    def as_chosen(these: Sequence[Transition], taken: Sequence[Bool]) -> list[Transition]:
        return [transition._replace(guard=it) for transition, it in zip(these, taken, strict=True)]

    offered = [transition for transition in usual if not declines(transition)]
    theirs = as_chosen(offered, sensibly(state, offered))
    return not_(
        all_of(*(is_matched(mine, theirs, _alike) for mine in as_chosen(transitions, wisest)))
    )


def _remembered(usual: Sequence[Transition], transition: Transition, index: int) -> Num:
    """One counter after the usual option that plays the same piece, and pops again."""
    value: Num = 0
    for twin in usual:
        if twin.played == transition.played:
            value = ite(all_of(twin.guard, twin.again), twin.memory[index], value)
    return value


def step_updates(
    board: Board, choices: Choices, base: Readings | None, disputes: bool
) -> dict[str, Num]:
    """The next value of each field.

    `came_up` notes a pop that `base` rules on otherwise, and `disputed` numbers the first pop
    with which the sensible player would then do something else. Each slows the loop, so they are
    kept only with a `base`, and with `disputes`.
    """
    players, owners = board.players, range(board.players)
    starts = tuple(number(f"start{owner}") for owner in owners)
    progress = viewpoint.unknown_pieces(players, board.pieces)
    memory = viewpoint.unknown_memory(choices, board.pieces)
    # One draw gives the die, a coin (as the die's second set of faces) and the choice of move.
    draw, sides = number("draw"), 2 * board.die
    luck = draw // sides
    die = draw - luck * sides + 1
    heads = die > board.die
    pop = ite(heads, die - board.die, die)

    def state_under(these: Choices, memory: Sequence[Num]) -> State:
        view = BoardView(board, these, number("stretch"), board.lane, starts)
        return viewpoint.state_of(view, progress, memory)

    state = state_under(choices, memory)
    every = successors_of(state, pop).transitions
    transitions = [transition for transition in every if not declines(transition)]
    sensible, playing = number("policy") == POLICIES.index("sensible"), number("status") == PLAYING
    wisest = sensibly(state, transitions)
    chosen = [
        all_of(playing, any_of(all_of(sensible, wise), all_of(not_(sensible), lucky)))
        for wise, lucky in zip(wisest, at_random(state, transitions, luck + LUCK // 2), strict=True)
    ]

    def whether(conditions: Sequence[Bool]) -> Bool:
        return any_of(*map(all_of, chosen, conditions))

    def value(values: Sequence[Num], otherwise: Num) -> Num:
        result = otherwise
        for taken, candidate in zip(chosen, values, strict=True):
            if candidate is not otherwise:
                result = ite(taken, candidate, result)
        return result

    twins = [
        any_of(*(t.guard for t in every if declines(t) and t.played == o.played))
        for o in transitions
    ]
    declined = all_of(not_(sensible), heads, whether(twins))
    won = whether([transition.won for transition in transitions])
    again = all_of(whether([transition.again for transition in transitions]), not_(declined))
    passes = all_of(playing, not_(again), not_(won))

    after = [
        value([o.pieces[i].progress for o in transitions], p.progress)
        for i, p in enumerate(state.pieces)
    ]
    updates: dict[str, Num] = {}
    for owner in owners:
        successor = board.next_player(owner)
        updates[f"start{owner}"] = ite(passes, starts[successor], starts[owner])
        for index in range(board.pieces):
            stays, turned = (after[seat * board.pieces + index] for seat in (owner, successor))
            updates[f"p{owner}_{index}"] = ite(passes, turned, stays)
    for index, name in enumerate(choices.rules.counters):
        kept = value([transition.memory[index] for transition in transitions], 0)
        updates[counter_variable(name)] = ite(again, kept, 0)

    mover, pops = number("mover"), number("pops") + ite(playing, 1, 0)
    nearer = whether(
        [
            any_of(*(o.events.get(e, False) for e in ("turn-in", "lane-advance")))
            for o in transitions
        ]
    )
    idle = ite(nearer, 0, number("idle") + ite(playing, 1, 0))
    patience = state.view.track * _IDLE_POPS_A_CELL + _IDLE_POPS
    gives_up = all_of(playing, any_of(pops >= MOST_POPS, idle >= patience))
    parts: Bool = False
    disputed: Bool = False
    if base is not None and dict(choices) != dict(only(base)):
        # The base counts for itself, since the readings that are played may keep no counter.
        limits = viewpoint.memory_limits(only(base), board.pieces)
        counters = {f"usual_{counter_variable(name)}": most for name, most in limits.items()}
        usual_state = state_under(
            only(base), [number(n) if most else 0 for n, most in counters.items()]
        )
        usual = successors_of(usual_state, pop).transitions
        for index, (name, most) in enumerate(counters.items()):
            if most:
                kept = value(
                    [_remembered(usual, transition, index) for transition in transitions], 0
                )
                updates[name] = ite(again, kept, 0)
        parts = not_(agree(every, usual, _alike))
        if disputes:
            differs = _chooses_otherwise(transitions, wisest, usual_state, usual)
            disputed = all_of(playing, parts, number("disputed") == 0, differs)
    captured = whether([captures(state, transition) for transition in transitions])
    return updates | {
        "status": ite(won, WON, ite(gives_up, UNFINISHED, number("status"))),
        "mover": ite(passes, ite(mover == players - 1, 0, mover + 1), mover),
        "pops": pops,
        "idle": idle,
        "captures": number("captures") + ite(captured, 1, 0),
        "disputed": ite(disputed, pops, number("disputed")),
        "came_up": ite(all_of(playing, parts), 1, number("came_up")),
    }
