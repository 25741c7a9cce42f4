"""The properties of one game: the built-in ones that it keeps, and its ruleset's own claims."""

from functools import cache

from popcheck.model.board import Board
from popcheck.model.properties import (
    ALL_PLACES,
    INVARIANTS,
    LEMMAS,
    LIVENESS,
    Invariant,
    but_for,
    on_the_board,
)
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import Rules
from popcheck.model.rules.contexts import Ending, Popped
from popcheck.model.rules.formulas import Formula
from popcheck.model.rules.state import Context, State, Transition
from popcheck.model.terms.values import Bool, Num, all_of, implies


def invariant_for(rules: Rules, formula: Formula) -> Invariant:
    def holds(key: str, context: Context) -> Bool:
        given = rules.compiled(formula, key, condition=True).run(context, ())
        return given is False or implies(given, rules.compiled(formula, key).run(context, ()))

    def of_position(state: State) -> Bool:
        others = (viewpoint.seen_by(state, owner) for owner in range(1, state.view.players))
        return all_of(*(holds("position", Context(side)) for side in (state, *others)))

    def of_step(state: State, transition: Transition, pop: Num) -> Bool:
        return holds("step", Ending(Popped(state, pop, transition.action.bonus), transition))

    always = Invariant()
    return Invariant(
        of_position if formula.get("position") else always.of_position,
        of_step if formula.get("step") else always.of_step,
    )


@cache
def invariants_of(rules: Rules) -> dict[str, Invariant]:
    """What has to hold of every position and step. A waived one is left out."""
    names = invariant_names(rules)[len(INVARIANTS) :]
    built_in = {name: but_for(rules.bending(name), name) for name in INVARIANTS}
    claims = {name: invariant_for(rules, rules.claims[name].formula) for name in names}
    return {
        name: it if name == "piece-conservation" else on_the_board(it)
        for name, it in (built_in | claims).items()
        if name not in rules.waived
    }


def statements_of(rules: Rules) -> dict[str, Invariant]:
    """All that a lemma of a proof can state. The auxiliary ones have names that no claim can."""
    return {**invariants_of(rules), **LEMMAS}


def invariant_names(rules: Rules) -> tuple[str, ...]:
    """The name of each invariant, built in or claimed, also of one that is waived."""
    return (*INVARIANTS, *(name for name in rules.claims if name not in sometimes_names(rules)))


def lasting_counters_in(rules: Rules, name: str) -> list[str]:
    """Those that a claim about positions reads. A won position has none, which can mislead."""
    claim = rules.claims.get(name)
    if not (claim and claim.formula.get("position")):
        return []
    return sorted(rules.words_in(claim.formula).intersection(rules.lasting))


def sometimes_names(rules: Rules) -> tuple[str, ...]:
    """The claims that something can happen."""
    return tuple(name for name, claim in rules.claims.items() if claim.formula.get("sometimes"))


def liveness_on(board: Board) -> tuple[str, ...]:
    return (*LIVENESS, ALL_PLACES) if board.places else LIVENESS


def properties_of(rules: Rules, board: Board) -> tuple[str, ...]:
    """Every property that gets a verdict, waived or not, in the order of a report."""
    return (*invariant_names(rules), *liveness_on(board))
