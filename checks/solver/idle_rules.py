"""A ruleset's own rules that can never change an outcome."""

from popcheck.checks.results import LimitError, player_counts
from popcheck.checks.solver.comparing import Alike, agree, are_alike, look_alike
from popcheck.checks.solver.consistency import label
from popcheck.checks.solver.smt import Solution, Solver, value_of
from popcheck.checks.solver.symbolic_step import SymbolicStep, readings_in
from popcheck.model.properties import is_well_formed
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import Source
from popcheck.model.rules.formulas import ON
from popcheck.model.rules.readings import Choices, only
from popcheck.model.rules.turn import successors_of
from popcheck.model.rules.winning import is_live
from popcheck.model.terms.values import not_
from popcheck.spec.setup import Setup

_SECONDS = 20
_OF_THE_ROUTE = {"lane_start", "lane_end", "finish_line"}


def idle_rules(setup: Setup) -> list[str]:
    """A sentence on each own rule or reading that changes no outcome."""
    told, players = [], player_counts(setup.boards)
    for source in setup.choices.sources:
        hooks = source.formula.hooks
        # No step shows the set-up, and a question's other reading must stand in for its route.
        is_of_the_board = "begin_on_start" in hooks or (
            source.reading != ON and not _OF_THE_ROUTE.isdisjoint(hooks)
        )
        if source.is_own and hooks and not is_of_the_board:
            try:
                if not _makes_a_difference(setup, source):
                    told.append(
                        f"The rule {label(source)} can never fire: it changes no outcome of any "
                        f"position on the {setup.size.size}, with {players} players, under any "
                        "admitted readings. To narrow a rule that is already in force, name that "
                        "one in `replaces`."
                    )
            except LimitError as error:
                told.append(f"Whether the rule {label(source)} can fire is not known: {error}.")
    return told


def _makes_a_difference(setup: Setup, source: Source) -> bool:
    choices = setup.choices.fixing({source.topic: source.reading or ""})
    hooks = set(source.formula.hooks)
    shows_later = hooks == {"next"} or source.formula.lasts or "bonus_steps" in hooks
    alike = are_alike if shows_later else look_alike
    steps = (SymbolicStep(board, choices, turn=None) for board in setup.boards)
    return _shows_alone(setup, choices, source, alike) or any(
        _difference(step, source, alike) is not None for step in steps
    )


def _shows_alone(setup: Setup, choices: Choices, source: Source, alike: Alike) -> bool:
    """Finds a step without the other own rules, and tries it with them.

    The query is then as small for a hundred rules as for one.
    """
    rules, board = setup.rules, setup.boards[0]
    others = {it.topic for it in choices.sources if it.is_own} - {source.topic}
    step = SymbolicStep(board, choices.fixing({q: rules.of_play[q][0] for q in others}))
    if not others or (found := _difference(step, source, alike)) is None:
        return False
    whole = only(readings_in(found, rules).replace({q: choices[q][0] for q in others}))
    position, pop = step.position(found), value_of(step.pop, found)
    states = [viewpoint.state_at(board, it, position) for it in (whole, whole.without(source))]
    if not (states[0].view.is_sound and is_well_formed(states[0]) and is_live(states[0])):
        return False
    first, second = (successors_of(it, pop).transitions for it in states)
    return not agree(first, second, alike)


def _difference(step: SymbolicStep, source: Source, alike: Alike) -> Solution | None:
    view = step.view_under(step.choices.without(source))
    without = viewpoint.state_of(view, step.progress, step.state.memory)
    same = agree(step.successors.transitions, successors_of(without, step.pop).transitions, alike)
    return Solver(step.is_live, step.seats_are_real, not_(same), timeout=_SECONDS).solve()
