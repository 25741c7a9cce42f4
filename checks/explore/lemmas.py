"""How colours interact, as claims about one step on the full board, for any seating."""

from dataclasses import replace

from popcheck.checks.diagrams.layout import Layout
from popcheck.checks.routes.one_colour import Own
from popcheck.checks.solver.any_step import AnyStep, agree, stand_alike
from popcheck.checks.solver.obligations import Obligation, induction
from popcheck.model import YARD
from popcheck.model.board import FACES
from popcheck.model.properties import Invariant, each_colour_is_well_formed, is_well_formed
from popcheck.model.rules import viewpoint
from popcheck.model.rules.scene import Counters, Option, Scene
from popcheck.model.rules.turn import rule_on
from popcheck.model.terms.values import (
    Bool,
    Num,
    all_of,
    any_of,
    between,
    count,
    iff,
    implies,
    no,
    pick,
    total,
)


def _mixing_matters(any_step: AnyStep) -> bool:
    """Two colours on one cell would count as a stack. Otherwise z3 is quicker for not knowing."""
    return "block" in any_step.choices["stack-capture"]


def well_formed(any_step: AnyStep) -> Obligation:
    """What every other lemma assumes of a position."""
    claim = is_well_formed if _mixing_matters(any_step) else each_colour_is_well_formed
    return induction("well-formed", any_step, Invariant(claim))


def _assumed(any_step: AnyStep) -> Bool:
    return any_step.is_live if _mixing_matters(any_step) else any_step.each_colour_is_live


def _pops_in_hand(memory: Counters) -> Num:
    return memory.owed + memory.entered - memory.tries - memory.streak


def makes_headway(scene: Scene, option: Option) -> Bool:
    """The step ends the turn, or raises a bounded rank, so it cannot be repeated for ever."""
    pairs = zip(scene.own, option.pieces, strict=False)
    gain = total(
        pick(old.present, new.progress - old.progress, 0) for old, new in pairs if new is not old
    )
    uses_a_pop = _pops_in_hand(option.memory) < _pops_in_hand(scene.memory)
    gains = any_of(gain > 0, all_of(gain == 0, uses_a_pop))
    return all_of(option.enabled, any_of(no(option.again), gains))


def no_headway(scene: Scene) -> Bool:
    options = (option for pop in FACES for option in rule_on(scene, pop).options)
    return no(any_of(*(makes_headway(scene, option) for option in options)))


def turns_end(any_step: AnyStep) -> Obligation:
    claim = "Some pop always ends the turn or brings its end nearer."
    return Obligation("headway", claim, [_assumed(any_step), no_headway(any_step.scene)])


def can_spare_each_rival(layout: Layout) -> bool:
    """Whether a mover can always make headway without touching any one given opponent.

    This counts ways to dodge, at which diagrams are far better than z3.
    """

    def spares(scene: Scene, option: Option, rival: int) -> Bool:
        touched = (
            all_of(before.present, after.progress != before.progress)
            for before, after in zip(scene.pieces, option.pieces, strict=True)
            if after is not before and before.owner == rival
        )
        return no(any_of(*touched))

    players = range(layout.board.players)
    for turn in players:
        scene, rivals = layout.scene(turn), viewpoint.from_turn(players, turn)[1:]
        options = [option for pop in FACES for option in rule_on(scene, pop).options]
        # Joined in order of progress, the diagrams on the way stay small.
        options.sort(key=lambda option: option.played or 0)
        helpful = [(option, makes_headway(scene, option)) for option in options]
        ways = (
            any_of(*(all_of(helps, spares(scene, option, owner)) for option, helps in helpful))
            for owner in players[1:]
        )
        for rival, way in zip(rivals, layout.logic.truths(ways), strict=True):
            if (layout.encodes([turn, rival]) & ~layout.is_home[turn] & ~way).satisfiable():
                return False
    return True


def moves_as_if_alone(any_step: AnyStep) -> Obligation:
    scene = any_step.scene
    view = replace(scene.view, starts=(0,))
    by_itself = viewpoint.scene_of(view, [[piece.progress for piece in scene.own]], scene.memory)

    def alike(first: Option, second: Option) -> Bool:
        memory = (a == b for a, b in zip(first.memory, second.memory, strict=True))
        return all_of(stand_alike(first.pieces, second.pieces), iff(first.won, second.won), *memory)

    same = agree(any_step.ruling.options, rule_on(by_itself, any_step.pop).options, alike)
    claim = "Opponents make no difference to what the mover's own pieces can do."
    return Obligation("as-if-alone", claim, [_assumed(any_step), no(same)])


def rivals_only_lose_track_pieces(any_step: AnyStep) -> Obligation:
    scene = any_step.scene

    def in_order(option: Option) -> Bool:
        pairs = zip(scene.rivals, option.pieces[len(scene.own) :], strict=True)
        fates = (
            any_of(
                after.progress == before.progress,
                all_of(
                    after.progress == YARD, between(0, before.progress, scene.view.lane_start - 1)
                ),
            )
            for before, after in pairs
        )
        forgets = implies(no(option.again), all_of(*(value == 0 for value in option.memory)))
        return implies(option.enabled, all_of(forgets, *fates))

    claim = "All that a step does to an opponent is to send pieces from the track to the yard."
    return Obligation(
        "only-captures",
        claim,
        [any_step.each_colour_is_live, no(all_of(*map(in_order, any_step.ruling.options)))],
    )


def lane_is(scene: Scene, lane: Own) -> Bool:
    """Whether the mover's lane holds exactly these pieces."""
    places = range(viewpoint.known(scene.view.lane_start), viewpoint.known(scene.view.end) + 1)
    held = {at: count(piece.progress == at for piece in scene.own) for at in places}
    return all_of(*(held[at] == lane.count(at) for at in places))


def lanes_stay_dead(any_step: AnyStep, lanes: list[Own]) -> Obligation:
    scene = any_step.scene

    def is_dead(state: Scene) -> Bool:
        return any_of(*(lane_is(state, lane) for lane in lanes))

    escapes = (
        all_of(
            option.enabled, any_of(option.won, no(is_dead(viewpoint.scene_after(scene, option))))
        )
        for option in any_step.ruling.options
    )
    claim = "No step takes the mover's lane out of a set of fillings that do not win."
    return Obligation(
        "dead-lanes", claim, [any_step.each_colour_is_live, is_dead(scene), any_of(*escapes)]
    )
