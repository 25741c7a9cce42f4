"""A step, first half: where a pop takes one piece, what bars it, and whom it sends back."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, cast

from popcheck.model.language.lists import Stretch, has_cell
from popcheck.model.position import YARD
from popcheck.model.rules.geometry import MOVER, Piece
from popcheck.model.rules.readings import GuardedRule
from popcheck.model.rules.state import Context, Move, Pieces, joined, on_cell
from popcheck.model.terms.values import (
    Bool,
    Num,
    Term,
    all_of,
    any_of,
    count,
    count_distinct,
    ite,
    not_,
)

if TYPE_CHECKING:
    from popcheck.model.rules.contexts import Popped


class Moving(Context):
    """One way for one piece to use a pop, whatever the other pieces could do with it.

    A further way follows a `may_move_to` for its count, or a `may_jump_to` for its jump, or both.
    """

    moved: bool = True
    played: int
    origin: Num
    entering: Bool
    reach: Num
    target: Num

    def __init__(self, popped: "Popped", played: int, way: int = 0) -> None:
        super().__init__(popped.state)
        self.popped, self.pop, self.played, self.move = popped, popped.pop, played, self
        self.origin = self.state.own[played].progress
        self.entering = self.origin == YARD
        self.victim: object = None
        self.remarks: dict[str, Bool] = {}
        """The named rules that have shaped the move, as far as it has been worked out."""
        self.way, self.is_offered = way, cast(Bool, True)
        choices = self.view.choices
        count, jump = divmod(way, len(choices.with_key("may_jump_to")) + 1)
        self.usual_keys = [key for key, own in (("move_to", count), ("jump_to", jump)) if not own]
        """Those of the two that have a part in this way."""
        if count:
            self._counts = [self._chosen(choices.with_key("may_move_to")[count - 1])]
        else:
            self._counts = list(choices.each("move_to", self))
        self.reach = self._last_of(self._counts, self._counts[0][2])
        if jump:
            chosen = self._chosen(choices.with_key("may_jump_to")[jump - 1])
            self.target = self._last_of([chosen], self.reach)
        else:
            self.target = target_of(self)

    def _chosen(self, guarded: GuardedRule) -> tuple[GuardedRule, Bool, Num]:
        self.is_offered = all_of(self.is_offered, guarded.applies(self))
        return guarded, True, guarded.run(self, ())

    def _last_of(self, candidates: Iterable[tuple[GuardedRule, Bool, Num]], otherwise: Num) -> Num:
        """The value of the last formula that applies."""
        for guarded, applies, value in candidates:
            self._remark(guarded.name, applies)
            otherwise = ite(applies, value, otherwise)
        return otherwise

    def _remark(self, name: str, applies: Bool) -> None:
        if name and applies is not False:
            self.remarks[name] = any_of(self.remarks.get(name, False), applies)

    def _members(self, hook: str, matters: Bool = True) -> dict[int, Bool]:
        """By index, the pieces that any formula lists under this key.

        A rule that lists one counts as applied, if that `matters`.
        """
        found: dict[int, Bool] = {}
        for guarded, applies, pieces in self.view.choices.each(hook, self):
            members = [(index, all_of(applies, is_in)) for (index, _), is_in in pieces]
            if members and matters is not False:
                self._remark(guarded.name, all_of(matters, any_of(*[it for _, it in members])))
            for index, is_in in members:
                found[index] = any_of(found.get(index, False), is_in)
        return found

    def about(self, victim: int) -> "Moving":
        """The same move, in which `piece` means the piece with this index."""
        asked = copy(self)
        asked.victim = (victim, self.state.pieces)
        return asked

    @property
    def others(self) -> Pieces:
        mine = self.mine
        return mine[: self.played] + mine[self.played + 1 :]

    def standing_on(self, progress: Num) -> Pieces:
        is_target = progress is vars(self).get("target")
        return self._on_target if is_target else on_cell(self.state, progress, self.played)

    @cached_property
    def _on_target(self) -> Pieces:
        return on_cell(self.state, self.target, self.played)

    def free_between(self, low: Num, high: Num) -> Num:
        places = ((pieces[index].progress, present) for (index, pieces), present in self.others)
        held = ((at, all_of(present, low < at, at < high)) for at, present in places)
        return ite(low < high, high - low - 1, 0) - count_distinct(held)

    @cached_property
    def path(self) -> list[Stretch]:
        """The cells passed, by the `move_to` formula that decides where the count ends."""
        path, overruled = list[Stretch](), list[Bool]()
        for guarded, applies, reach in reversed(self._counts):
            formula = guarded.source.formula
            if formula.get("path"):
                own = self.view.choices.rules.compiled(formula, "path").run(self, ())
            elif guarded is self.view.choices.with_key("move_to")[0]:
                own = [Stretch(self.origin, reach)]
            else:
                own = self.view.between(self.origin, reach)
            if (holds := all_of(applies, not_(any_of(*overruled)))) is not False:
                path += (stretch._replace(counts=holds) for stretch in own)
            overruled.append(applies)
        return path

    @cached_property
    def passed(self) -> Pieces:
        view, pieces, on_the_track = self.view, self.state.pieces, self.state.on_the_track
        whole_lap, found = view.lane_start >= view.track, Pieces()
        for index in self._near_the_path():
            if index != self.played and index in on_the_track:
                (is_there, ahead), cases = on_the_track[index], []
                for low, high, counts, laps in self.path:
                    for at, is_reached in ((ahead, whole_lap is True), (ahead + view.track, False)):
                        if (is_inside := at < high) is not False:
                            on_route = laps or is_reached or at < view.lane_start
                            cases.append(all_of(counts, low < at, is_inside, on_route))
                if (crossed := any_of(*cases)) is not False:
                    found.append(((index, pieces), all_of(crossed, is_there)))
        return found

    def _near_the_path(self) -> Iterable[int]:
        """The pieces that may be passed: every one, unless the path's cells are known."""
        ends = [end for stretch in self.path for end in (stretch.low, stretch.high)]
        bounds = [self.view.starts[MOVER], self.view.track, *ends]
        if Term in map(type, bounds):
            return self.state.on_the_track
        start, track, *known = cast(list[int], bounds)
        steps = range(max(min(known) + 1, 0), min(max(known), 2 * track)) if known else ()
        return self.state.pieces.on_any([(start + step) % track for step in steps])

    @cached_property
    def jumped(self) -> Pieces:
        path, pieces, found = [it for it in self.path if not it.laps], self.state.pieces, Pieces()
        if all((it.high <= self.view.lane_start) is True for it in path):
            return found
        for index, in_lane in self.state.own_in_the_lane:
            if (
                index != self.played
                and (over := has_cell(path, pieces[index].progress)) is not False
            ):
                found.append(((index, pieces), all_of(pieces[index].present, in_lane, over)))
        return found

    @cached_property
    def landed_on(self) -> Pieces:
        if not (shared := self._members("share")):
            return [member for member in self._on_target if member[1] is not False]
        left = ((it, all_of(on, not_(shared.get(it[0], False)))) for it, on in self._on_target)
        return [(item, landed) for item, landed in left if landed is not False]

    @cached_property
    def victims(self) -> dict[int, Bool]:
        return victims_of(self)

    @property
    def sent_back(self) -> Pieces:
        return [((index, self.state.pieces), hit) for index, hit in self.victims.items()]

    @cached_property
    def capturing(self) -> Bool:
        return any_of(*(hit for at, hit in self.victims.items() if at >= len(self.state.own)))


class Staying(Context):
    """What the words about a move mean when no piece moves."""

    moved: bool = False
    entering: Bool = False
    capturing: Bool = False
    origin: Num = YARD
    reach: Num = YARD
    target: Num = YARD
    passed: tuple[()] = ()
    jumped: tuple[()] = ()
    landed_on: tuple[()] = ()
    sent_back: tuple[()] = ()

    @property
    def path(self) -> list[Stretch]:
        return []

    @property
    def others(self) -> Pieces:
        return self.mine

    def free_between(self, _low: Num, _high: Num) -> Num:
        return 0


def target_of(move: Moving) -> Num:
    return move._last_of(move.view.choices.each("jump_to", move), move.reach)


def further_ways(usual: Moving) -> list[Moving]:
    choices = usual.view.choices
    counts, jumps = (len(choices.with_key(key)) + 1 for key in ("may_move_to", "may_jump_to"))
    ways = (Moving(usual.popped, usual.played, way) for way in range(1, counts * jumps))
    return [way for way in ways if way.is_offered is not False]


def travel_barriers(move: Moving) -> dict[str, Bool]:
    """What keeps a piece from getting as far as its target."""
    return move.view.choices.fired("bar", move)


def landing_barriers(move: Moving) -> dict[str, Bool]:
    """What keeps it from stopping there."""
    return move.view.choices.fired("bar_landing", move)


def try_piece(move: Moving) -> Move:
    barriers = travel_barriers(move)
    is_there = all_of(move.state.own[move.played].present, move.is_offered)
    legal = travels = all_of(is_there, not_(any_of(*barriers.values())))
    if move.is_offered is not True:
        barriers = {rule: all_of(move.is_offered, it) for rule, it in barriers.items()}
    if travels is not False:
        landing = landing_barriers(move)
        legal = all_of(travels, not_(any_of(*landing.values())))
        barriers = joined(barriers, {rule: all_of(travels, it) for rule, it in landing.items()})
    return Move(move.played, move.way, move.origin, move.reach, move.target, barriers, legal)


def victims_of(move: Moving) -> dict[int, Bool]:
    """For each piece that the move may send back, by its index, whether it does."""
    choices, mine = move.view.choices, len(move.state.own)
    if not (struck := move._members("send_back", matters=False)):
        return {}
    is_anyone_struck = any_of(*(hit for index, hit in struck.items() if index != move.played))
    spared = move._members("spare", is_anyone_struck)
    hits = {
        index: all_of(hit, not_(spared.get(index, False)))
        for index, hit in sorted(struck.items(), key=lambda item: item[0])
        if index != move.played
    }
    for guarded, applies, most in choices.each("capture_at_most", move):
        rivals = {index: hit for index, hit in hits.items() if index >= mine}
        for index, hit in rivals.items():
            earlier = [all_of(it, _goes_first(move, other, index)) for other, it in rivals.items()]
            # The usual limit needs no arithmetic, which z3 is far quicker without.
            is_full = any_of(*earlier) if (most == 1) is True else count(earlier) >= most
            move._remark(guarded.name, all_of(applies, is_full, hit))
            hits[index] = all_of(hit, not_(all_of(applies, is_full)))
    return {index: hit for index, hit in hits.items() if hit is not False}


def _goes_first(move: Moving, index: int, other: int) -> Bool:
    """Victims are taken by player in turn order, and of one player's the least advanced first."""
    first, second = move.state.pieces[index], move.state.pieces[other]
    if first.owner != second.owner:
        return first.owner < second.owner
    return first.progress <= second.progress if index < other else first.progress < second.progress


def sent_back(move: Moving, index: int, hit: Bool) -> Piece:
    view, piece = move.view, move.state.pieces[index]
    progress: Num = YARD
    if view.choices.with_key("send_to"):
        for guarded, applies, value in view.choices.each("send_to", move.about(index)):
            move._remark(guarded.name, all_of(hit, applies))
            progress = ite(applies, value, progress)
    cell = ite(hit, view.cell_at(piece.owner, progress), piece.cell)
    return Piece(piece.owner, ite(hit, progress, piece.progress), cell, piece.present)


def _causes(move: Moving) -> dict[str, Bool]:
    """The named rules by which a piece is sent back."""
    causes: dict[str, Bool] = {}
    for guarded, applies, pieces in move.view.choices.each("send_back", move):
        hits = (all_of(is_in, move.victims.get(index, False)) for (index, _), is_in in pieces)
        causes[guarded.name] = all_of(applies, any_of(*hits))
    return causes


def play(move: Moving) -> tuple[tuple[Piece, ...], Mapping[str, Bool]]:
    """Every piece after a legal move, and what happened."""
    view, origin, target = move.view, move.origin, move.target
    pieces = list(move.state.pieces)
    # This notes the rules that share the target, even if no other rule has asked who is there.
    _ = move.landed_on
    for index, hit in move.victims.items():
        pieces[index] = sent_back(move, index, hit)
    pieces[move.played] = view.piece_at(MOVER, target)
    for name, allows in move.popped.entry_rules.items():
        move._remark(name, all_of(move.entering, allows))
    return tuple(pieces), {
        "enter": move.entering,
        "advance": all_of(view.on_track(origin), view.on_track(target)),
        "turn-in": all_of(view.on_track(origin), view.in_lane(target)),
        "lane-advance": view.in_lane(origin),
        **joined(move.remarks, _causes(move) if move.victims else {}),
    }
