"""What the gate asks about the rules, as terms for z3 or numpy."""

from collections.abc import Iterator, Sequence

from popcheck.checks.gate.judge.referee import Case, Referee, other_victims
from popcheck.checks.gate.memories import lasting_questions
from popcheck.checks.solver import comparing
from popcheck.model import Game, Position
from popcheck.model.position import BONUS, awaits_a_bonus
from popcheck.model.rules import viewpoint
from popcheck.model.rules.geometry import BoardView
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.state import State, Successors, Transition
from popcheck.model.rules.turn import successors_of
from popcheck.model.rules.variables import PLACE
from popcheck.model.rules.viewpoint import state_for
from popcheck.model.terms.values import Bool, Num, all_of, any_of, implies, not_, number


def explains(case: Case, choices: Choices, referee: Referee, name: str) -> Bool:
    """The condition on the readings, among `choices`, under which this answer is right.

    The memory after each earlier step of the turn is an unknown that starts with `name`. A whole
    game or a chain of bonus moves would make too large a formula, so `referee` supplies those. The
    condition may then hold of readings under which the answer is wrong.
    """
    if lasting_questions(choices):
        # The referee's count of the variables is worth nothing after a step that it gets wrong.
        case = referee.first_mismatch(it for it in case.history if not it.is_skipped) or case
    complete = referee.complete
    trail = [case]
    while earlier := trail[-1].earlier_in_turn:
        trail.append(earlier)
    turn = case.position.turn
    view = viewpoint.view_for(case.board, choices, turn)
    takes_some = any_of(*(it.in_force for it in choices.with_key("capture_at_most")))

    def transitions_at(
        step: Case, memory: Sequence[Num], resting: int | None = None
    ) -> tuple[State, tuple[Transition, ...]]:
        state = state_for(view, step.position, memory, resting)
        return state, successors_of(state, step.pop).transitions

    def leads_to(step: Case, state: State, transition: Transition, outcome: Position) -> Bool:
        """Whether it has this outcome, but for the counters, which an engine need not show."""
        unremembered = transition._replace(
            memory=tuple(
                value if it.name == PLACE else 0
                for it, value in zip(view.variables, transition.memory, strict=True)
            )
        )
        others = other_victims(step, outcome) if takes_some is not False else ()
        ways = [
            (outcome, True),
            *((o, all_of(takes_some, not_(view.in_lane(at)))) for o, at in others),
        ]
        return any_of(
            all_of(transition.guard, earns_a_bonus(transition)),
            *(all_of(fair, comparing.leads_to(state, unremembered, turn, o)) for o, fair in ways),
        )

    def earns_a_bonus(transition: Transition) -> Bool:
        return view.variables.of(BONUS, transition.memory) > 0

    def chains_alike(
        step: Case, transitions: Sequence[Transition], memory: Sequence[Num]
    ) -> list[Bool]:
        """If the step may earn a bonus move: the ways in which it goes just as the referee's."""
        game, may_earn = referee.game_on(case.board), any_of(*map(earns_a_bonus, transitions))
        return [
            all_of(
                _are_equal(memory, counters.values_in(start.memory)),
                _plays_alike(game, view, start, step.pop),
            )
            for start in (() if may_earn is False else referee.states(step))
        ]

    counters = view.variables
    memory, conditions = _first_memory(trail[-1], view, referee, name)
    for place in range(len(trail) - 1, 0, -1):
        state, transitions = transitions_at(trail[place], memory)
        ways_there = chains_alike(trail[place], transitions, memory)
        memory = [number(f"{name}_{place}_{index}") for index in range(len(counters))]
        if ways_there:
            left = (counters.values_in(it.memory) for it in referee.states(trail[place - 1]))
            is_left = any_of(*(_are_equal(memory, it) for it in left))
            conditions.append(implies(any_of(*ways_there), is_left))
        taken = (
            all_of(
                leads_to(trail[place], state, transition, trail[place - 1].position),
                any_of(earns_a_bonus(transition), _are_equal(memory, transition.memory)),
            )
            for transition in transitions
        )
        conditions.append(any_of(*taken))

    def matches(state: State, transitions: Sequence[Transition]) -> Bool:
        grid = [
            [leads_to(case, state, transition, o) for o in case.answer]
            for transition in transitions
        ]
        if not complete:
            return any_of(*(cell for row in grid for cell in row))
        rows = zip(transitions, grid, strict=True)
        none_missing = (implies(transition.guard, any_of(*row)) for transition, row in rows)
        return all_of(*none_missing, *(any_of(*column) for column in zip(*grid, strict=True)))

    state, transitions = transitions_at(case, memory)
    ways = [matches(state, transitions)]
    for played, piece in enumerate(state.own[: state.playable]):
        origin = viewpoint.known(piece.progress)
        if view.in_lane(origin) is not False and (origin + case.pop > view.end) is not False:
            # A move that ends where it began need not be offered.
            own = (transition for transition in transitions if transition.played == played)
            stays = (all_of(o.guard, o.pieces[played].progress == origin) for o in own)
            ways.append(all_of(any_of(*stays), matches(*transitions_at(case, memory, origin))))
    if not referee.fits(case):
        conditions += map(not_, chains_alike(case, transitions, memory))
    return all_of(*conditions, any_of(*ways))


def _are_equal(one: Sequence[Num], other: Sequence[Num]) -> Bool:
    return all_of(*(a == b for a, b in zip(one, other, strict=True)))


def _first_memory(
    case: Case, view: BoardView, referee: Referee, name: str
) -> tuple[Sequence[Num], list[Bool]]:
    """The variables as a turn begins, and what is known of those that are not numbers."""
    variables, setting = view.variables, lasting_questions(view.choices)
    if not case.joins_a_game and not (setting and case.before):
        return variables.values_in(case.position.memory), []
    given = variables.values_in(case.position.memory)
    memory = [
        number(f"{name}_first_{index}") if it.lasts or case.joins_a_game else given[index]
        for index, it in enumerate(variables)
    ]
    lasting = [index for index, it in enumerate(variables) if it.lasts]
    known = (variables.values_in(state.memory) for state in referee.states(case))
    is_known = any_of(*(all_of(*(memory[at] == it[at] for at in lasting)) for it in known))
    rules, readings = view.choices.rules, referee.readings
    sets_alike = rules.are({q: readings[q] for q in setting if q in rules.of_play})
    return memory, [implies(sets_alike, is_known)]


def _plays_alike(game: Game, view: BoardView, position: Position, pop: int) -> Bool:
    """Whether each single step of a pop and its bonus moves has the outcomes that `game` gives."""
    outcomes = game.single_steps(position, pop)
    state = state_for(view, position, position.memory)
    transitions = successors_of(state, pop).transitions
    grid = [
        [comparing.leads_to(state, it, position.turn, o) for o in outcomes] for it in transitions
    ]
    return all_of(
        *(implies(it.guard, any_of(*row)) for it, row in zip(transitions, grid, strict=True)),
        *(any_of(*column) for column in zip(*grid, strict=True)),
        *(
            _plays_alike(game, view, outcome, pop)
            for outcome in outcomes
            if awaits_a_bonus(outcome) and game.goes_on(outcome)
        ),
    )


def part_ways(first: State, second: State, pop: Num, complete: bool) -> Bool:
    """Whether no answer to this pop can be right under the readings of both states."""
    ours, theirs = successors_of(first, pop).transitions, successors_of(second, pop).transitions

    def alike(one: Transition, other: Transition) -> Bool:
        return all_of(one.guard, other.guard, comparing.look_alike(one, other))

    grid = [[alike(one, other) for other in theirs] for one in ours]
    if not complete:
        return not_(any_of(*(cell for row in grid for cell in row)))
    lines = zip((*ours, *theirs), (*grid, *zip(*grid, strict=True)), strict=True)
    return any_of(*(all_of(transition.guard, not_(any_of(*line))) for transition, line in lines))


def rules_in_play(successors: Successors) -> dict[str, Bool]:
    """For each rule that these readings can apply, whether it takes part in the step."""

    def mentions() -> Iterator[tuple[str, Bool]]:
        for transition in successors.transitions:
            for rule, applies in transition.events.items():
                yield rule, all_of(transition.guard, applies)
        for move in successors.moves:
            yield from move.barriers.items()

    found: dict[str, Bool] = {}
    for rule, applies in mentions():
        if applies is not False:
            found[rule] = any_of(found.get(rule, False), applies)
    return found
