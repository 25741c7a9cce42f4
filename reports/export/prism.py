"""The game in the PRISM language, for Storm or PRISM: the rules run on every place at once.

A state counts the pieces on each place, in board order, which suits a symbolic engine best.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

from popcheck.model import YARD, Game
from popcheck.model.claims import invariants_of
from popcheck.model.rules import viewpoint
from popcheck.model.rules.catalogue import counter_variable
from popcheck.model.rules.geometry import Piece
from popcheck.model.rules.readings import only
from popcheck.model.rules.state import State, Transition
from popcheck.model.rules.turn import successors_of
from popcheck.model.terms.program import Syntax, infix
from popcheck.model.terms.values import (
    OPERATIONS,
    Bool,
    Num,
    Term,
    all_of,
    any_of,
    ite,
    not_,
    number,
    total,
)
from popcheck.reports.export.expressions import EXPRESSIONS, comments, heading, label_of, spelt_out
from popcheck.spec.setup import Setup

_PRISM: Syntax = {
    **EXPRESSIONS,
    "div": lambda operands: "floor({} / {})".format(*operands),
    "eq": infix("="),
    "and": infix("&"),
    "or": infix("|"),
    "ite": lambda operands: "({} ? {} : {})".format(*operands),
}
_LONGEST_INLINE = 300
_GUIDE = """\
pP_N counts player P's pieces at progress N, and pP_yard those that wait.
Each command is one pop and one thing done with it. The states labelled "live" are the live
states of `verify explore`; the others are finished games and one set-up state.
Pops are free choices. "always_ends" needs fair_die = true, which adds a state for each pop.
"everyone_can_win" implies no-doomed-player, and "fits" says that no count leaves its range.

  sed -n 's|^// property ||p' game.prism > game.props
  storm --prism game.prism --prop game.props --engine dd
"""


class _Command(NamedTuple):
    action: str
    turn: int
    pop: int
    guard: Bool
    updates: dict[str, Num]


def _name(player: int, progress: int) -> str:
    return f"p{player}_{'yard' if progress == YARD else progress}"


def _action(state: State, transition: Transition, turn: int, pop: int) -> str:
    """Unnamed commands would make Storm's symbolic engine many times slower."""
    if transition.played is None:
        return f"pop{pop}_p{turn}_stays"
    return f"pop{pop}_{_name(turn, viewpoint.known(state.own[transition.played].progress))}"


def _cases(value: Num, most: Mapping[str, int], done: dict[int, Any]) -> dict[int, Bool]:
    """Each value that a number may have, and when. `most` bounds the variables."""
    if not isinstance(value, Term):
        return {value: True}
    if id(value) not in done:
        if value.op == "number":
            cases = [(n, value == n) for n in range(most[value.args[0]] + 1)]
        elif value.op == "ite":
            sides = zip((value.args[0], not_(value.args[0])), value.args[1:], strict=True)
            cases = [
                (n, all_of(side, when))
                for side, it in sides
                for n, when in _cases(it, most, done).items()
            ]
        else:
            pairs = product(*(_cases(it, most, done).items() for it in value.args))
            cases = [(OPERATIONS[value.op](a, b), all_of(x, y)) for (a, x), (b, y) in pairs]
        merged: dict[int, Bool] = {}
        for n, when in cases:
            merged[n] = any_of(merged.get(n, False), when)
        done[id(value)] = merged
    known: dict[int, Bool] = done[id(value)]
    return known


class _Writer:
    def __init__(self, game: Game) -> None:
        self.game, self.board, self.choices = game, game.board, only(game.readings)
        self.players = range(self.board.players)
        limits = viewpoint.memory_limits(self.choices, self.board.pieces)
        self.memory = {counter_variable(name): limit for name, limit in limits.items() if limit}
        self.invariants = invariants_of(game.rules)
        places = [(p, progress) for p in self.players for progress in range(YARD, game.end + 1)]
        places.sort(key=lambda place: self._order(*place))
        # A guess, which the property `fits` checks.
        self.room = {_name(*place): game.room(place[1]) for place in places}
        self.opening = {_name(*place): game.set_up.count(place[1]) for place in places}
        self.commands: list[_Command] = []
        self.labels: dict[str, list[Bool]] = defaultdict(list)
        for turn in self.players:
            self._add_turn(turn)

    def _order(self, player: int, progress: int) -> tuple[int, int]:
        """Yards first, then round the track, with each lane beside its branch."""
        last = self.game.lane_start - 1
        cell = self.board.cell(player, min(progress, last))
        return YARD if progress == YARD else cell, max(progress - last, 0)

    def _state(self, turn: int) -> State:
        view = viewpoint.view_for(self.board, self.choices, turn)
        return viewpoint.state_by_place(
            view, turn, self.game.room, lambda player, at, layer: number(_name(player, at)) > layer
        )

    def _add_turn(self, turn: int) -> None:
        state, found = self._state(turn), defaultdict[str, list[Bool]](list)
        for pop in self.board.faces:
            for transition in successors_of(state, pop).transitions:
                updates, fits = self._updates(state, transition, turn)
                action = _action(state, transition, turn, pop)
                # PRISM checks ranges in unreachable states too.
                guard = all_of(transition.guard, fits)
                self.commands.append(_Command(action, turn, pop, guard, updates))
                wrong = {
                    _label(n): not_(i.of_step(state, transition, pop))
                    for n, i in self.invariants.items()
                }
                facts = {**wrong, "overfull": not_(fits), "turn_can_end": not_(transition.again)}
                for name, fact in facts.items():
                    found[name].append(all_of(transition.guard, fact))
        to_move = number("turn") == turn
        for name, facts_found in found.items():
            self.labels[name].append(all_of(to_move, number("won") == 0, any_of(*facts_found)))
        for name, invariant in self.invariants.items():
            self.labels[_label(name)].append(all_of(to_move, not_(invariant.of_position(state))))
        held = total(number(_name(turn, at)) for at in range(YARD, self.game.end + 1))
        if "piece-conservation" in self.invariants:
            self.labels[_label("piece-conservation")].append(held != self.board.pieces)

    def _updates(
        self, state: State, transition: Transition, turn: int
    ) -> tuple[dict[str, Num], Bool]:
        """The new values, and whether they are all in range."""
        players = viewpoint.from_turn(self.players, turn)
        updates: dict[str, Num] = {}
        arrivals, strays, room = [], [], self.room | self.memory

        def held(piece: Piece, progress: int) -> tuple[str, Num]:
            name = _name(players[piece.owner], progress)
            return name, updates.get(name, number(name))

        for before, after in zip(state.pieces, transition.pieces, strict=True):
            origin = viewpoint.known(before.progress)
            for target, when in _cases(after.progress, room, {}).items():
                if _name(players[after.owner], target) not in room:
                    strays.append(when)
                elif target != origin:
                    # A piece is captured only where it is present, and is played only if it is.
                    moves = ite(when, 1, 0)
                    (source, left), (goal, there) = held(before, origin), held(after, target)
                    updates |= {source: left - moves, goal: there + moves}
                    arrivals.append(goal)
        memory = dict(
            zip(map(counter_variable, self.game.rules.counters), transition.memory, strict=True)
        )
        updates |= {name: memory[name] for name in self.memory}
        fits = all_of(
            not_(any_of(*strays)),
            *(updates[name] <= room[name] for name in (*arrivals, *self.memory)),
        )
        updates["turn"] = ite(
            any_of(transition.again, transition.won), turn, self.board.next_player(turn)
        )
        if transition.won is not False:
            updates["won"] = ite(transition.won, 1, 0)
        return updates, fits

    def text(self) -> Iterator[str]:
        roots = [root for c in self.commands for root in (c.guard, *c.updates.values())]
        roots += [any_of(*cases) for cases in self.labels.values()]
        formulas, outputs = spelt_out(roots, _PRISM, _LONGEST_INLINE)
        texts, set_up = iter(outputs), len(self.players)
        yield from ("mdp", "", "const bool fair_die = false;", "")
        yield from (f"formula {name} = {text};" for name, text in formulas.items())
        yield from ("", "module game", f"  turn : [0..{set_up}] init {set_up};")
        for name, most in ({"won": 1, "pop": self.board.die} | self.memory | self.room).items():
            yield f"  {name} : [0..{most}] init {self.opening.get(name, 0)};"
        yield ""
        yield from (f"  [] turn={set_up} -> (turn'={turn});" for turn in self.players)
        yield "  [] won=1 -> true;"
        faces = " + ".join(f"1/{self.board.die}:(pop'={pop})" for pop in self.board.faces)
        yield f"  [] fair_die & turn<{set_up} & won=0 & pop=0 -> {faces};"
        for action, turn, pop, _, updates in self.commands:
            guard = f"turn={turn} & won=0 & (!fair_die | pop={pop}) & {next(texts)}"
            effects = " & ".join(f"({name}'={next(texts)})" for name in updates)
            yield f"  [{action}] {guard} -> {effects} & (pop'=0);"
        yield from ("endmodule", "")
        yield f'label "live" = turn<{set_up} & won=0 & pop=0;'
        yield 'label "over" = won=1;'
        yield from (f'label "won_by_{p}" = won=1 & turn={p};' for p in self.players)
        yield from (f'label "{name}" = {next(texts)};' for name in self.labels)


def _label(name: str) -> str:
    return f"breaks_{label_of(name)}"


def _properties(game: Game) -> dict[str, str]:
    def cut_off(goal: str) -> str:
        return f'(P<=0 [ F "{goal}" ])'

    beaten = " | ".join(cut_off(f"won_by_{player}") for player in range(game.board.players))
    never = {
        "fits": '"overfull"',
        **{label_of(name): f'"{_label(name)}"' for name in invariants_of(game.rules)},
        "can_finish": cut_off("over"),
        "everyone_can_win": f'("live" & ({beaten}))',
        "turn_ends": f'("live" & {cut_off("turn_can_end")})',
    }
    claims = {name: f"P<=0 [ F {bad} ]" for name, bad in never.items()}
    return claims | {"always_ends": 'P>=1 [ F "over" ]'}


def as_prism(setup: Setup) -> str:
    game = setup.game()
    properties = [f'property "{n}": {text};' for n, text in _properties(game).items()]
    head = [*heading(setup), *comments([*_GUIDE.splitlines(), "", *properties]), ""]
    return "".join(f"{line}\n" for line in (*head, *_Writer(game).text()))
