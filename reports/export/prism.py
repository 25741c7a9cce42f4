"""The game in the PRISM language, for Storm or PRISM: the rules run on every place at once.

A state counts the pieces on each place, in board order, which suits a symbolic engine best.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from popcheck.model import YARD, Game, Memory
from popcheck.model.board import FACES
from popcheck.model.properties import INVARIANTS
from popcheck.model.rules import movement, viewpoint
from popcheck.model.rules.readings import only
from popcheck.model.rules.scene import Option, Piece, Scene
from popcheck.model.rules.turn import rule_on
from popcheck.model.terms.program import Syntax, infix
from popcheck.model.terms.values import Bool, Num, Term, all_of, any_of, no, number, pick, total
from popcheck.reports.export.expressions import EXPRESSIONS, comments, heading, spelt_out
from popcheck.spec.setup import Setup

_PRISM: Syntax = {
    **EXPRESSIONS,
    "eq": infix("="),
    "and": infix("&"),
    "or": infix("|"),
    "pick": lambda operands: "({} ? {} : {})".format(*operands),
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


def _action(scene: Scene, option: Option, turn: int, pop: int) -> str:
    """Unnamed commands would make Storm's symbolic engine many times slower."""
    if option.played is None:
        return f"pop{pop}_p{turn}_stays"
    return f"pop{pop}_{_name(turn, viewpoint.known(scene.own[option.played].progress))}"


def _cases(value: Num) -> Iterator[tuple[int, Bool]]:
    """Each progress that a piece may be left with, and when."""
    if not isinstance(value, Term):
        yield value, True
        return
    condition, then, otherwise = value.args
    yield from ((case, all_of(condition, when)) for case, when in _cases(then))
    yield from ((case, all_of(no(condition), when)) for case, when in _cases(otherwise))


class _Writer:
    def __init__(self, game: Game) -> None:
        self.game, self.board, self.choices = game, game.board, only(game.readings)
        self.players = range(self.board.players)
        limits = viewpoint.memory_limits(self.choices, self.board.pieces)._asdict()
        self.memory = {name: limit for name, limit in limits.items() if limit}
        places = [(p, progress) for p in self.players for progress in range(YARD, game.end + 1)]
        places.sort(key=lambda place: self._order(*place))
        self.room = {_name(*place): self._room(place[1]) for place in places}
        self.commands: list[_Command] = []
        self.labels: dict[str, list[Bool]] = defaultdict(list)
        for turn in self.players:
            self._add_turn(turn)

    def _order(self, player: int, progress: int) -> tuple[int, int]:
        """Yards first, then round the track, with each lane beside its branch."""
        last = self.game.lane_start - 1
        cell = (self.board.start(player) + min(progress, last)) % self.board.track
        return YARD if progress == YARD else cell, max(progress - last, 0)

    def _room(self, progress: int) -> int:
        """A guess, which the property `fits` checks."""
        game, readings = self.game, self.game.readings
        stacks = readings["own-landing"] == "stack" and progress < game.lane_start
        exempt = readings["own-on-start"] == "exempt" and progress == 0
        many = stacks or exempt or progress in (YARD, game.lane_start + self.board.lane)
        return self.board.pieces if many else 1

    def _scene(self, turn: int) -> Scene:
        """A `Piece` for the nth piece on each place. The first on each may be played."""
        view = viewpoint.view_for(self.board, self.choices, turn)
        places = range(YARD, self.game.end + 1)
        own, *rivals = (
            tuple(
                movement.piece_at(view, owner, at, number(_name(player, at)) > layer)
                for layer in range(self.board.pieces)
                for at in places
                if layer < (1 if at == YARD else self._room(at))
            )
            for owner, player in enumerate(viewpoint.from_turn(self.players, turn))
        )
        memory = viewpoint.unknown_memory(self.choices, self.board.pieces)
        return Scene(view, own, sum(rivals, ()), memory, len(places))

    def _add_turn(self, turn: int) -> None:
        scene, found = self._scene(turn), defaultdict[str, list[Bool]](list)
        for pop in FACES:
            for option in rule_on(scene, pop).options:
                updates, fits = self._updates(scene, option, turn)
                action = _action(scene, option, turn, pop)
                self.commands.append(_Command(action, turn, pop, option.enabled, updates))
                wrong = {n: no(i.of_step(scene, option, pop)) for n, i in INVARIANTS.items()}
                facts = {**wrong, "overfull": no(fits), "turn_can_end": no(option.again)}
                for name, fact in facts.items():
                    found[name].append(all_of(option.enabled, fact))
        to_move = number("turn") == turn
        for name, facts_found in found.items():
            self.labels[name].append(all_of(to_move, number("won") == 0, any_of(*facts_found)))
        for name, invariant in INVARIANTS.items():
            self.labels[name].append(all_of(to_move, no(invariant.of_position(scene))))
        held = total(number(_name(turn, at)) for at in range(YARD, self.game.end + 1))
        self.labels["piece-conservation"].append(held != self.board.pieces)

    def _updates(self, scene: Scene, option: Option, turn: int) -> tuple[dict[str, Num], Bool]:
        """The new values, and whether they are all in range."""
        players = viewpoint.from_turn(self.players, turn)
        updates: dict[str, Num] = {}
        arrivals = []

        def held(piece: Piece, progress: int) -> tuple[str, Num]:
            name = _name(players[piece.owner], progress)
            return name, updates.get(name, number(name))

        for before, after in zip(scene.pieces, option.pieces, strict=True):
            origin = viewpoint.known(before.progress)
            for target, when in _cases(after.progress):
                if target != origin:
                    # A piece is captured only where it is present, and is played only if it is.
                    moves = pick(when, 1, 0)
                    (source, left), (goal, there) = held(before, origin), held(after, target)
                    updates |= {source: left - moves, goal: there + moves}
                    arrivals.append(goal)
        memory = dict(zip(Memory._fields, option.memory, strict=True))
        updates |= {name: memory[name] for name in self.memory}
        room = self.room | self.memory
        fits = all_of(*(updates[name] <= room[name] for name in (*arrivals, *self.memory)))
        updates["turn"] = pick(any_of(option.again, option.won), turn, (turn + 1) % len(players))
        if option.won is not False:
            updates["won"] = pick(option.won, 1, 0)
        return updates, fits

    def text(self) -> Iterator[str]:
        roots = [root for c in self.commands for root in (c.guard, *c.updates.values())]
        roots += [any_of(*cases) for cases in self.labels.values()]
        formulas, outputs = spelt_out(roots, _PRISM, _LONGEST_INLINE)
        texts, set_up = iter(outputs), len(self.players)
        yield from ("mdp", "", "const bool fair_die = false;", "")
        yield from (f"formula {name} = {text};" for name, text in formulas.items())
        yield from ("", "module game", f"  turn : [0..{set_up}] init {set_up};")
        for name, most in ({"won": 1, "pop": len(FACES)} | self.memory | self.room).items():
            yield f"  {name} : [0..{most}] init {most if name.endswith('yard') else 0};"
        yield ""
        yield from (f"  [] turn={set_up} -> (turn'={turn});" for turn in self.players)
        yield "  [] won=1 -> true;"
        faces = " + ".join(f"1/{len(FACES)}:(pop'={pop})" for pop in FACES)
        yield f"  [] fair_die & turn<{set_up} & won=0 & pop=0 -> {faces};"
        for action, turn, pop, _, updates in self.commands:
            guard = f"turn={turn} & won=0 & (!fair_die | pop={pop}) & {next(texts)}"
            effects = " & ".join(f"({name}'={next(texts)})" for name in updates)
            yield f"  [{action}] {guard} -> {effects} & (pop'=0);"
        yield from ("endmodule", "")
        yield f'label "live" = turn<{set_up} & won=0 & pop=0;'
        yield 'label "over" = won=1;'
        yield from (f'label "won_by_{p}" = won=1 & turn={p};' for p in self.players)
        yield from (f'label "{_label(name)}" = {next(texts)};' for name in self.labels)


def _label(name: str) -> str:
    return f"breaks_{name.replace('-', '_')}" if name in INVARIANTS else name


def _properties(players: int) -> dict[str, str]:
    def cut_off(goal: str) -> str:
        return f'(P<=0 [ F "{goal}" ])'

    beaten = " | ".join(cut_off(f"won_by_{player}") for player in range(players))
    never = {
        "fits": '"overfull"',
        **{name.replace("-", "_"): f'"{_label(name)}"' for name in INVARIANTS},
        "can_finish": cut_off("over"),
        "everyone_can_win": f'("live" & ({beaten}))',
        "turn_ends": f'("live" & {cut_off("turn_can_end")})',
    }
    claims = {name: f"P<=0 [ F {bad} ]" for name, bad in never.items()}
    return claims | {"always_ends": 'P>=1 [ F "over" ]'}


def as_prism(setup: Setup) -> str:
    game = setup.game()
    properties = [f'property "{n}": {text};' for n, text in _properties(game.board.players).items()]
    head = [*heading(setup), *comments([*_GUIDE.splitlines(), "", *properties]), ""]
    return "".join(f"{line}\n" for line in (*head, *_Writer(game).text()))
