"""How colours interact, as claims about one step on the full board, for any seating."""

from dataclasses import replace

from popcheck.checks.frame import Frame, agree, stand_alike
from popcheck.checks.obligations import Obligation, induction
from popcheck.checks.solitaire import Own
from popcheck.model import YARD, rules, staging
from popcheck.model.properties import Invariant, is_well_formed
from popcheck.model.scene import Option, Recall, Scene
from popcheck.model.terms import Bool, Num, all_of, any_of, between, count, implies, iff, no, total


def well_formed(frame: Frame) -> Obligation:
    """What every other lemma assumes of a position."""
    return induction("well-formed", frame, Invariant(is_well_formed))


def _pops_in_hand(memory: Recall) -> Num:
    return memory.owed + memory.entered - memory.tries - memory.streak


def makes_headway(scene: Scene, option: Option) -> Bool:
    """The step ends the turn, or raises a bounded rank, so it cannot be repeated for ever."""
    before = total(piece.progress for piece in scene.own)
    after = total(piece.progress for piece in option.pieces[: len(scene.own)])
    uses_a_pop = _pops_in_hand(option.memory) < _pops_in_hand(scene.memory)
    gains = any_of(after > before, all_of(after == before, uses_a_pop))
    return all_of(option.enabled, any_of(no(option.again), gains))


def no_headway(frame: Frame) -> Bool:
    return no(any_of(*(makes_headway(frame.scene, option) for option in frame.options_of_any_pop)))


def turns_end(frame: Frame) -> Obligation:
    claim = "Some pop always ends the turn or brings its end nearer."
    return Obligation("headway", claim, [frame.is_live, no_headway(frame)])


def can_leave_alone(frame: Frame, rival: int) -> Obligation:
    scene = frame.scene

    def spares(option: Option) -> Bool:
        theirs = ([p for p in pieces if p.owner == rival] for pieces in (scene.pieces, option.pieces))
        return all_of(makes_headway(scene, option), stand_alike(*theirs))

    claim = f"The mover can make headway without touching player {rival}, counted from the mover."
    cannot = no(any_of(*map(spares, frame.options_of_any_pop)))
    return Obligation(f"spares-{rival}", claim, [frame.is_live, cannot])


def moves_as_if_alone(frame: Frame) -> Obligation:
    scene = frame.scene
    table = replace(scene.table, starts=(0,))
    by_itself = staging.scene_of(table, [[piece.progress for piece in scene.own]], scene.memory)

    def alike(first: Option, second: Option) -> Bool:
        memory = (a == b for a, b in zip(first.memory, second.memory, strict=True))
        return all_of(stand_alike(first.pieces, second.pieces), iff(first.won, second.won), *memory)

    same = agree(frame.ruling.options, rules.rule_on(by_itself, frame.pop).options, alike)
    claim = "Opponents make no difference to what the mover's own pieces can do."
    return Obligation("as-if-alone", claim, [frame.is_live, no(same)])


def rivals_only_lose_track_pieces(frame: Frame) -> Obligation:
    scene = frame.scene

    def in_order(option: Option) -> Bool:
        pairs = zip(scene.rivals, option.pieces[len(scene.own) :], strict=True)
        fates = (
            any_of(
                after.progress == before.progress,
                all_of(after.progress == YARD, between(0, before.progress, scene.table.lane_start - 1)),
            )
            for before, after in pairs
        )
        forgets = implies(no(option.again), all_of(*(value == 0 for value in option.memory)))
        return implies(option.enabled, all_of(forgets, *fates))

    claim = "All that a step does to an opponent is to send pieces from the track to the yard."
    return Obligation("only-captures", claim, [frame.is_live, no(all_of(*map(in_order, frame.ruling.options)))])


def lanes_stay_dead(frame: Frame, lanes: list[Own]) -> Obligation:
    scene, table = frame.scene, frame.scene.table
    places = range(staging.known(table.lane_start), staging.known(table.end) + 1)

    def is_dead(state: Scene) -> Bool:
        held = {at: count(piece.progress == at for piece in state.own) for at in places}
        return any_of(*(all_of(*(held[at] == lane.count(at) for at in places)) for lane in lanes))

    escapes = (
        all_of(option.enabled, any_of(option.won, no(is_dead(staging.scene_after(scene, option)))))
        for option in frame.ruling.options
    )
    claim = "No step takes the mover's lane out of a set of fillings that do not win."
    return Obligation("dead-lanes", claim, [frame.is_live, is_dead(scene), any_of(*escapes)])
