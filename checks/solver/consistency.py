"""Faults in a ruleset's own rules: two that contradict each other, and one that never fires."""

from collections.abc import Iterator
from itertools import combinations

from popcheck.checks.results import LimitError
from popcheck.checks.solver.comparing import agree, are_alike, look_alike
from popcheck.checks.solver.examples import fewest_changes, simplest
from popcheck.checks.solver.smt import Solver, value_of
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model import InputError
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import Source
from popcheck.model.rules.formulas import ON
from popcheck.model.rules.movement import Moving
from popcheck.model.rules.readings import Choices, GuardedRule, spell
from popcheck.model.rules.turn import Popped, successors_of
from popcheck.model.terms.values import Bool, all_of, any_of, not_
from popcheck.spec.setup import Setup

_SECONDS = 20
_DESTINATIONS = ("move_to", "jump_to", "send_to")


def _label(source: Source) -> str:
    return source.topic if source.reading == ON else f"{source.topic}={source.reading}"


def _rivals(choices: Choices, hook: str) -> list[tuple[GuardedRule, GuardedRule]]:
    """Pairs of formulas that each say where a piece goes. The usual count yields to any."""
    guarded = [it for it in choices.with_key(hook) if it.source.reading]
    pairs = combinations(guarded, 2)
    return [(a, b) for a, b in pairs if a.source.topic != b.source.topic]


def _disagree(first: GuardedRule, second: GuardedRule, move: Moving) -> Bool:
    differ = first.run(move, ()) != second.run(move, ())
    return all_of(first.applies(move), second.applies(move), differ)


def _clashes(any_step: SymbolicStep) -> Iterator[tuple[str, Bool]]:
    state = any_step.state
    popped = Popped(state, any_step.pop)
    for hook in _DESTINATIONS:
        for first, second in _rivals(any_step.choices, hook):
            cases: list[Bool] = []
            for move, legal in zip(popped.attempts, popped.moves, strict=True):
                hits = move.victims if hook == "send_to" else {move.played: True}
                cases += (
                    all_of(legal.legal, hit, _disagree(first, second, move.about(index)))
                    for index, hit in hits.items()
                )
            names = f"{_label(first.source)} and {_label(second.source)}"
            yield names, any_of(*cases)


def require_consistent(setup: Setup) -> None:
    """Raises `InputError`, with a position, if some admitted readings leave a step undefined."""
    choices = setup.choices
    if not any(_rivals(choices, hook) for hook in _DESTINATIONS):
        return
    for board in setup.boards:
        for turn in range(board.players):
            any_step = SymbolicStep(board, choices, turn=turn)
            for names, clash in _clashes(any_step):
                solver = Solver(any_step.is_live, clash, timeout=_SECONDS)
                if found := fewest_changes(solver, setup.readings, choices):
                    game = any_step.game(found)
                    solver.add(setup.rules.are(game.readings))
                    step = next(simplest(any_step, solver, 1))
                    where = f"in {game.word(any_step.position(step))} on a pop of "
                    where += str(value_of(any_step.pop, step))
                    changes = spell(game.readings.differences(setup.readings))
                    where += f", with {changes}" if changes else ""
                    raise InputError(
                        f"{setup.ruleset.name}: the rules {names} send one piece to different "
                        f"places {where}. Narrow one with `when`, or have it replace the other"
                    )


def idle_rules(setup: Setup) -> list[str]:
    """A sentence on each own rule or reading that changes no outcome."""
    told = []
    for source in setup.choices.sources:
        hooks = source.formula.hooks
        if source.is_own and hooks and "begin_on_start" not in hooks:
            try:
                if not _makes_a_difference(setup, source):
                    told.append(
                        f"The rule {_label(source)} can never fire: it changes no outcome of any "
                        f"position on the {setup.size.size}, under any admitted readings. To "
                        "narrow a rule that is already in force, name that one in `replaces`."
                    )
            except LimitError as error:
                told.append(f"Whether the rule {_label(source)} can fire is not known: {error}.")
    return told


def _makes_a_difference(setup: Setup, source: Source) -> bool:
    choices = setup.choices.fixing({source.topic: source.reading or ""})
    alike = are_alike if source.formula.hooks == ["next"] else look_alike
    for board in setup.boards:
        any_step = SymbolicStep(board, choices, turn=None)
        state = any_step.state
        without = viewpoint.state_of(
            any_step.view_under(choices.without(source)), any_step.progress, state.memory
        )
        same = agree(
            any_step.successors.transitions, successors_of(without, any_step.pop).transitions, alike
        )
        if (
            Solver(any_step.is_live, any_step.seats_are_real, not_(same), timeout=_SECONDS).solve()
            is not None
        ):
            return True
    return False
