"""The transitions of a step: `successors_of` is the entry point.

`movement.py` says what a pop does to one piece. This chooses among those moves, and says who pops
next and what is remembered.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from popcheck.model.position import YARD
from popcheck.model.rules import movement
from popcheck.model.rules.geometry import MOVER
from popcheck.model.rules.movement import Moving, Staying
from popcheck.model.rules.state import (
    Action,
    Context,
    Counters,
    Move,
    PieceIndex,
    Pieces,
    State,
    Successors,
    Transition,
    joined,
    listed,
)
from popcheck.model.rules.winning import wins_after
from popcheck.model.terms.values import Bool, Num, all_of, any_of, ite, not_, when

_DECLINED = "bonus-declined"


class Popped(Context):
    """A position and a pop."""

    entry_face: Bool
    bonus_face: Bool

    def __init__(self, state: State, pop: Num) -> None:
        super().__init__(state)
        # Formulas read `popped` from any context, this one included.
        self.pop, self.popped = pop, self
        self.entry_rules = self.view.choices.fired("entry_face", self)
        self.entry_face = any_of(*self.entry_rules.values())
        self.bonus_face = self.view.choices.holds("bonus_face", self)

    @cached_property
    def attempts(self) -> list[Moving]:
        return [Moving(self, played) for played in range(self.state.playable)]

    @cached_property
    def moves(self) -> list[Move]:
        """Each piece's move, before any takes priority over another."""
        return [movement.try_piece(attempt) for attempt in self.attempts]

    @cached_property
    def can_move(self) -> Bool:
        return any_of(*(move.legal for move in self.moves))

    def blocked_by(self, rule: str) -> Bool:
        barred = ((move.barriers.get(rule, False), move.played) for move in self.moves)
        return any_of(*(all_of(bars, self.state.own[played].present) for bars, played in barred))


class Ending(Context):
    """A step whose pieces have come to rest."""

    pop: Num
    popped: Popped
    move: Moving | Staying
    transition: Transition

    def __init__(self, popped: Popped, transition: Transition) -> None:
        super().__init__(popped.state)
        self.popped, self.pop, self.transition = popped, popped.pop, transition
        played = transition.played
        self.move = Staying(self.state) if played is None else popped.attempts[played]

    @property
    def mine_after(self) -> Pieces:
        return listed(PieceIndex(self.transition.pieces), range(len(self.state.own)))

    @property
    def rivals_after(self) -> Pieces:
        return listed(
            PieceIndex(self.transition.pieces),
            range(len(self.state.own), len(self.transition.pieces)),
        )

    def standing_on(self, progress: Num) -> Pieces:
        return self.move.standing_on(progress)

    def applied(self, rule: str) -> Bool:
        return self.transition.events.get(rule, False)


def barred(move: Move, rule: str, applies: Bool) -> Move:
    if applies is False or move.legal is False:
        return move
    barriers = joined(move.barriers, {rule: all_of(move.legal, applies)})
    return move._replace(barriers=barriers, legal=all_of(move.legal, not_(applies)))


def prioritised(popped: Popped) -> list[Move]:
    """Rule by rule: while a preferred move is legal, bar the others."""
    moves, choices = popped.moves, popped.view.choices
    for hook in ("first", "last"):
        for guarded in choices.with_key(hook):
            matches = [
                move.legal is not False
                and when(guarded.applies(attempt), lambda: guarded.run(attempt, ()))  # noqa: B023
                for move, attempt in zip(moves, popped.attempts, strict=True)
            ]
            preferred = matches if hook == "first" else map(not_, matches)
            pairs = list(zip(moves, preferred, strict=True))
            one_is_legal = any_of(*(all_of(move.legal, it) for move, it in pairs))
            moves = [
                barred(move, guarded.name, all_of(one_is_legal, not_(it))) for move, it in pairs
            ]
    return moves


def remembered(ending: Ending) -> Counters:
    """The variables after a step, each within its range. One that does not survive it is 0."""
    view, step, before = ending.view, ending.transition, ending.state.memory
    memory: list[Num] = [0] * len(before)
    for guarded in view.choices.with_key("next"):
        formula = guarded.source.formula
        survives = not_(step.won) if formula.lasts else step.again
        if survives is not False:
            index = view.choices.rules.counters.index(formula.counter)
            most = formula.most(view.pieces)
            value = guarded.run(ending, ())
            value = ite(value > most, most, ite(value < 0, 0, value))
            if guarded.condition:
                value = ite(guarded.condition(ending, ()), value, before[index])
            memory[index] = ite(all_of(survives, guarded.in_force), value, memory[index])
    return tuple(memory)


def conclude(popped: Popped, step: Transition) -> list[Transition]:
    """A move or a pass with who pops next, and its twin in which an extra pop is declined."""
    choices, ending, events = popped.view.choices, Ending(popped, step), dict(step.events)
    stopping = choices.fired("end_turn", ending)
    goes_on = all_of(not_(step.won), not_(any_of(*stopping.values())))

    def decide(hook: str, provided: Bool) -> Bool:
        fired = choices.fired(hook, ending) if provided is not False else {}
        for rule, applies in fired.items():
            events[rule] = any_of(events.get(rule, False), all_of(goes_on, provided, applies))
        return all_of(provided, any_of(*fired.values()))

    # Each of the three keys is asked only if those before it give no further pop.
    earned = decide("again", True)
    granted = any_of(earned, decide("again_otherwise", not_(earned)))
    is_due = any_of(granted, decide("retry", all_of(events.get("lost-pop", False), not_(granted))))
    stops = {rule: all_of(not_(step.won), is_due, it) for rule, it in stopping.items()}
    events = joined(events, stops)
    again = all_of(goes_on, is_due)
    ways = [
        step._replace(next_player=ite(again, MOVER, step.next_player), again=again, events=events)
    ]
    if (may_decline := when(granted, lambda: choices.holds("may_decline", ending))) is not False:
        guard, action = all_of(step.guard, may_decline, goes_on), Action(step.played, declines=True)
        ways.append(
            step._replace(guard=guard, action=action, events={**step.events, _DECLINED: True})
        )
    return [way._replace(memory=remembered(Ending(popped, way))) for way in ways]


def standstill(state: State, guard: Bool, events: Mapping[str, Bool]) -> Transition:
    """The transition in which nothing moves and the turn passes."""
    memory, following = state.view.handed_on(state.memory), 1 % state.view.players
    return Transition(guard, Action(None), state.pieces, memory, following, False, False, events)


def transition_for(attempt: Moving, move: Move) -> Transition:
    """The transition that makes a move, and then passes the turn unless the game is won."""
    state = attempt.state
    pieces, events = movement.play(attempt)
    step = standstill(state, move.legal, events)._replace(action=Action(move.played), pieces=pieces)
    wins = wins_after(state, step)
    winners, next_player = [any_of(*by_rule.values()) for by_rule in wins], step.next_player
    # If several have won, the first from the mover on is the winner.
    for player in reversed(range(len(winners))):
        next_player = ite(winners[player], player, next_player)
    return step._replace(
        next_player=next_player, won=any_of(*winners), events=joined(events, *wins)
    )


def voiding(popped: Popped) -> dict[str, Bool]:
    return popped.view.choices.fired("void", popped)


def successors_of(state: State, pop: Num) -> Successors:
    """All that may follow a pop. Every check and every back end starts from here."""
    if state.view.board.idle_seats and not state.rivals:
        return _alone(state, pop)
    popped, choices = Popped(state, pop), state.view.choices
    forfeits = choices.fired("forfeit", popped)
    forfeit = any_of(*forfeits.values())
    voids = {rule: all_of(not_(forfeit), applies) for rule, applies in voiding(popped).items()}
    void, moves = any_of(*voids.values()), prioritised(popped)
    for rule, applies in (*forfeits.items(), *voids.items()):
        moves = [barred(m, choices.rules.reasons[rule].bars_as or rule, applies) for m in moves]

    can_move = any_of(*(move.legal for move in moves))
    may_pass = any_of(not_(can_move), choices.holds("may_pass", popped))
    passing = standstill(
        state,
        all_of(not_(forfeit), not_(void), may_pass),
        {"lost-pop": not_(can_move), "pass": can_move},
    )
    plays = [transition_for(popped.attempts[m.played], m) for m in moves if m.legal is not False]
    transitions = [ending for play in (*plays, passing) for ending in conclude(popped, play)]
    transitions += [
        standstill(state, void, voids)._replace(next_player=MOVER, again=True, memory=state.memory),
        standstill(state, forfeit, forfeits),
    ]
    return Successors(tuple(moves), tuple(it for it in transitions if it.guard is not False))


def _alone(state: State, pop: Num) -> Successors:
    """A step among opponents who wait in their yards. All that it does to them is undone."""
    view = state.view.with_idle_players
    idle = (
        view.piece_at(owner, YARD) for owner in range(1, view.players) for _ in range(view.pieces)
    )
    moves, transitions = successors_of(replace(state, view=view, rivals=tuple(idle)), pop)
    own = (
        it._replace(
            pieces=it.pieces[: len(state.own)],
            next_player=MOVER,
            won=all_of(it.won, it.next_player == MOVER),
        )
        for it in transitions
    )
    return Successors(moves, tuple(own))
