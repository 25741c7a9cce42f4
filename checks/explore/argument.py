"""Liveness on a full board for any number of players, without listing its positions.

If one colour alone can always finish, opponents do not change its moves, and each opponent can
hand the turn on without touching it, then any player can be led to the finish, unless another gets
there first. Diagrams check the first premise and the last, and z3 the rest. docs/exploration.md has
the argument.
"""

from functools import cached_property
from random import Random

from oxidd.util import DDMemoryError

from popcheck.checks.diagrams.layout import Layout
from popcheck.checks.diagrams.logic import Logic
from popcheck.checks.explore import lemmas
from popcheck.checks.explore.results import scope_of
from popcheck.checks.explore.symbolic import StateSpace, explore_symbolically
from popcheck.checks.explore.traps import Traps, listed_trap
from popcheck.checks.limits import Clock, Limits
from popcheck.checks.results import Finding, LimitError
from popcheck.checks.routes.one_colour import alone
from popcheck.checks.routes.playouts import wander, without_loops
from popcheck.checks.solver.smt import DEFAULT_TIMEOUT
from popcheck.model import Game
from popcheck.model.properties import LIVENESS

_GAMES, _POPS_A_GAME = 40, 30_000
_MEGABYTES = 400
_SECONDS_TO_BETTER_A_TEST = 30
_ARGUMENT = "one-colour diagrams and z3 lemmas"


class _Argument:
    def __init__(self, game: Game, clock: Clock, megabytes: int) -> None:
        self.game, self.clock, self.megabytes = game, clock, megabytes
        self.traps = Traps(game, self.timeout)

    @property
    def timeout(self) -> float:
        return self.clock.seconds_left()

    @cached_property
    def _alone(self) -> StateSpace:
        game = alone(self.game)
        return StateSpace(game, Logic.sized_for(game, self.megabytes), self.clock)

    @cached_property
    def turns_end(self) -> bool:
        return (
            lemmas.turns_end(self.traps.any_step).holds(self.timeout)
            and self.traps.basic_lemmas_hold
        )

    def missing_premise(self) -> str:
        """The first premise of the argument that does not hold, or nothing."""
        any_step, space = self.traps.any_step, self._alone
        hopeless = space.relation.spills | ~space.colours[0].can_finish_unaided
        if (space.live & hopeless).satisfiable():
            return "One colour alone can always finish."
        if not (lemma := lemmas.moves_as_if_alone(any_step)).holds(self.timeout):
            return lemma.claim
        logic = Logic.sized_for(self.game, self.megabytes)
        if not lemmas.can_spare_each_rival(Layout(logic, self.game)):
            return "A player can always hand the turn on without capturing a given opponent."
        return "" if self.traps.basic_lemmas_hold else "Opponents only ever capture on the track."

    def findings(self, seed: int) -> dict[str, Finding]:
        proved = Finding("proved", scope_of(self.game), _ARGUMENT)
        found = {"turn-ends": proved} if self.turns_end else self.traps.stall()
        found |= self.traps.dead_lane()
        if len(found) == len(LIVENESS):
            return found
        if not (premise := self.missing_premise()):
            return dict.fromkeys(LIVENESS, proved) | found
        note = f"No proof, because this premise fails: {premise}"
        return self._sampled(seed, note) | found

    def _sampled(self, seed: int, note: str) -> dict[str, Finding]:
        game, random = self.game, Random(seed)
        unknown = dict.fromkeys(LIVENESS, Finding("unknown", str(game.board), _ARGUMENT, note=note))
        for _ in range(_GAMES):
            self.clock.tick()
            replay = wander(game, random, _POPS_A_GAME)
            if replay.end.winner is None:
                return unknown | listed_trap(without_loops(replay))
        if self._alone.unfinishable.satisfiable():
            # Random games missed a trap that one colour has, so they are no evidence.
            return unknown
        scope = f"{_GAMES} random games on the {game.board} (seed {seed}), all of which finished"
        return dict.fromkeys(LIVENESS, Finding("tested", scope, "random play", note=note))


def decide_liveness(
    game: Game, timeout: float = DEFAULT_TIMEOUT, seed: int = 0
) -> dict[str, Finding]:
    """`can-finish`, `no-doomed-player` and `turn-ends`."""
    return argue_liveness(game, Clock(timeout), _MEGABYTES, seed)


def argue_liveness(game: Game, clock: Clock, megabytes: int, seed: int) -> dict[str, Finding]:
    clock.stage = "checking the liveness argument"
    try:
        found = _Argument(game, clock, megabytes).findings(seed)
    except (LimitError, DDMemoryError) as error:
        note = str(error) if isinstance(error, LimitError) else clock.out_of_memory(megabytes)
        return dict.fromkeys(LIVENESS, Finding("unknown", str(game.board), _ARGUMENT, note=note))
    return {name: found[name] for name in LIVENESS}


def decide_can_finish(game: Game) -> Finding:
    """The same for one property, with an exact search to fall back on for two players."""
    dead_lane = Traps(game, DEFAULT_TIMEOUT).dead_lane().get("can-finish")
    finding = dead_lane or decide_liveness(game)["can-finish"]
    if finding.verdict in ("unknown", "tested") and game.board.players == 2:
        seconds = DEFAULT_TIMEOUT if finding.verdict == "unknown" else _SECONDS_TO_BETTER_A_TEST
        exact = explore_symbolically(game, Limits(seconds))
        found = exact.properties["can-finish"]
        # Only a limit leaves the test standing; any other `unknown` is a fault without a replay.
        if found.verdict != "unknown" or not exact.stopped_by:
            return found
    return finding
