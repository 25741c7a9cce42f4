"""Rules that run, but probably not as their author meant: an unread value, a compulsory "may"."""

import re
from collections.abc import Iterator

from popcheck.checks.results import LimitError
from popcheck.checks.solver.smt import Solver
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model import Memory
from popcheck.model.claims import lasting_counters_in
from popcheck.model.language.vocabulary import FUNCTIONS, NAMES, Known
from popcheck.model.rules.catalogue import Rules
from popcheck.model.rules.contexts import Ending, Popped
from popcheck.model.rules.formulas import Formula
from popcheck.model.terms.values import Bool, all_of, any_of, not_
from popcheck.spec.setup import Setup

_SECONDS = 20
_SETTERS = ("next", "next_of_opponent")
_PERMISSION = re.compile(r"\bmay\b(?! (?:not|never|no|only)\b)", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:no|nobody|none|neither|must)\b", re.IGNORECASE)
_CHOICES = {"may_move_to", "may_jump_to", "optional", "may_pass"}
_ABOUT_THE_MOVE = {
    name for name, word in {**NAMES, **FUNCTIONS}.items() if word.needs.value >= Known.ORIGIN.value
} - {"pops_again"}


def doubtful_rules(setup: Setup) -> list[str]:
    """A sentence on each own rule that seems to do something other than what was meant."""
    own = [it.formula for it in setup.choices.sources if it.is_own]
    told, read = list(_compulsory_mays(setup)), _counters_read(setup)
    for counter in dict.fromkeys(it.counter for it in own if it.counter):
        setters = [it for it in own if it.counter == counter]
        if counter not in read:
            told.append(
                f"The counter {counter}, which {setters[0].name} sets, is never read: "
                "no other key of a rule, and no claim, depends on it."
            )
        elif not setters[0].lasts and counter not in Memory._fields:
            try:
                told += _lost_values(setup, counter, setters)
            except LimitError as error:
                told.append(f"Whether the counter {counter} is read is not known: {error}.")
    for name in setup.rules.claims:
        if counters := " and ".join(lasting_counters_in(setup.rules, name)):
            told.append(
                f"The claim {name} sees {counters} as 0 in a won position. To judge a win by the "
                "counters that led to it, write the claim with `step`."
            )
    return told


def _compulsory_mays(setup: Setup) -> Iterator[str]:
    for topic, reading, formula, is_own in setup.choices.sources:
        keys = [key for key in ("move_to", "jump_to") if formula.get(key)]
        if is_own and reading and keys and _CHOICES.isdisjoint(formula.hooks):
            says = setup.rules.questions[topic].readings[reading]
            if _PERMISSION.search(says) and not _DENIAL.search(says):
                yield (
                    f'The rule {formula.name} says "may", but {keys[0]} leaves no choice: it takes '
                    f"the place of the usual move. To offer both, write may_{keys[0]}."
                )


def _words_of(rules: Rules, formula: Formula, *, setting: bool) -> frozenset[str]:
    """The words in the keys that set its counter, or else in all the others, with its `when`."""
    parts = (it for it in formula.expressions if it[0] == "when" or (it[0] in _SETTERS) == setting)
    return rules.words_in(Formula(tuple(parts)))


def _counters_read(setup: Setup) -> set[str]:
    """Among other words, the counters on which a step or a claim depends, even through others."""
    rules = setup.rules
    formulas = [it.formula for it in setup.choices.sources]
    formulas += (claim.formula for claim in rules.claims.values())
    read = {word for it in formulas for word in _words_of(rules, it, setting=False)}
    read |= {it.counter for it in formulas if it.skips_turns}
    for _ in rules.counters:
        feeding = [it for it in formulas if it.counter in read]
        read |= {word for it in feeding for word in _words_of(rules, it, setting=True)}
    return read


def _lost_values(setup: Setup, counter: str, setters: list[Formula]) -> Iterator[str]:
    """Warn if a counter of the turn never outlives a step, or forgets what a turn's last move did.

    A count of pops is bound to be raised by a turn's last step too, so that is left alone.
    """
    lasting = 'To keep it for the player\'s next turn, add scope = "player"'
    if not _is_raised(setup, setters, goes_on=True):
        if _is_raised(setup, setters, goes_on=False):
            yield (
                f"The counter {counter} is never read above 0: {setters[0].name} raises it only as "
                f"the turn ends, and it is then 0 again. {lasting}."
            )
        return
    for formula in setters:
        records_a_move = _ABOUT_THE_MOVE & _words_of(setup.rules, formula, setting=True)
        if records_a_move and not formula.get("scope") and _is_raised(setup, [formula], False):
            yield (
                f"The value that {formula.name} gives {counter} is never read when that move ends "
                f'the turn, for it is then 0 again. {lasting}; if not, add scope = "turn".'
            )


def _is_raised(setup: Setup, setters: list[Formula], goes_on: bool) -> bool:
    """Whether one of them can raise their counter from 0, in a step that goes on or ends a turn."""
    for board in setup.boards:
        any_step = SymbolicStep(board, setup.choices, turn=None)
        state, cases = any_step.state, list[Bool]()
        # A player who declines a pop chooses to end the turn, which is no fault of the rule.
        for step in (it for it in any_step.successors.transitions if not it.action.declines):
            ending = Ending(Popped(state, any_step.pop, step.action.bonus), step)
            raises = (
                all_of(it.applies(ending), it.run(ending, ()) > 0)
                for it in setup.choices.with_key("next")
                if it.source.formula in setters
            )
            sequel = step.again if goes_on else all_of(not_(step.again), not_(step.won))
            cases.append(all_of(step.guard, not_(ending.popped.is_bonus), sequel, any_of(*raises)))
        is_0 = state.view.variables.of(setters[0].counter, state.memory) == 0
        given = (any_step.is_live, any_step.seats_are_real, is_0, any_of(*cases))
        if Solver(*given, timeout=_SECONDS).solve() is not None:
            return True
    return False
