"""A hypothesis state machine that plays the full board under admitted readings.

Games take hundreds of pops, so besides single steps it has strides of many, and it may begin in
the middle or at the end of a game. Every position that it visits has been reached by play.
"""

import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from random import Random
from tempfile import TemporaryDirectory

import hypothesis
from hypothesis import configuration
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from popcheck.checks.conformance.comparison import (
    DisagreementError,
    check_game,
    compare_broken,
    compare_compiled,
    compare_game,
    compare_outcomes,
)
from popcheck.checks.conformance.samples import sample_at, singles_in
from popcheck.checks.counterexamples import broken_at_the_opening
from popcheck.checks.garbage import collecting_only_the_new
from popcheck.checks.invariants.refutation import earliest_break
from popcheck.checks.invariants.results import Fuzzing
from popcheck.checks.invariants.sometimes import decide_sometimes
from popcheck.checks.results import (
    Counterexample,
    Finding,
    Findings,
    Progress,
    bent,
    player_counts,
    quietly,
    with_waivers,
)
from popcheck.checks.routes.playouts import wander, without_loops
from popcheck.checks.routes.search import Routes
from popcheck.checks.solver.evaluation import StepEvaluation
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model import Board, Explanation, Game, Readings, Replay, Step
from popcheck.model.claims import invariant_names, invariants_of
from popcheck.model.explanation import explanation_of, violations_in
from popcheck.model.rules import viewpoint
from popcheck.model.rules.readings import combinations_in, only
from popcheck.model.rules.turn import successors_of
from popcheck.spec.setup import Setup

METHOD = "hypothesis state machine"
_ACTIONS, _STRIDE, _LONGEST_GAME, _SHRINKING_RUNS = 12, 8, 1000, 25
_STEPS_KEPT = 1024
_PHASES = {"opening": 0.0, "midgame": 0.5, "endgame": 0.9}
# Hypothesis mixes large numbers from the source of every imported module into its draws, so a run
# would depend on what else is loaded. It leaves small ones alone.
_SEEDS = st.builds(lambda high, low: high * 100 + low, st.integers(0, 99), st.integers(0, 99))


class _FaultError(Exception):
    """Tells hypothesis that this run is one to shrink. The fault itself is in `_Faults`."""


class _Shrunk(BaseException):
    """Stops hypothesis, which would spend hundreds of runs on seeds that cannot get simpler."""


@dataclass
class _Faults:
    """What one search has seen go wrong."""

    games: dict[str, list[Replay]] = field(default_factory=dict)
    """For each invariant, games that end where a step breaks it."""
    disagreement: DisagreementError | None = None
    """Kept from hypothesis, which would try to shrink it."""
    runs_since: int = 0


@dataclass
class _Tally:
    beside_proofs: bool
    steps: Counter[bool] = field(default_factory=Counter)
    """By whether the readings were those in force."""
    rules: Counter[str] = field(default_factory=Counter)
    phases: Counter[str] = field(default_factory=Counter)
    readings: set[Readings] = field(default_factory=set)
    z3_comparisons: int = 0
    game: Callable[[Board, Readings], Game] = field(default_factory=lambda: lru_cache(64)(Game))
    """Compiled games and z3's formulas are costly, so they are kept for the whole run."""
    by_z3: dict[Board, StepEvaluation] = field(default_factory=dict)
    judged: Callable[[Game, Step, bool], tuple[Explanation, Collection[str]]] = field(
        default_factory=lambda: lru_cache(_STEPS_KEPT)(_judged)
    )
    """Hypothesis plays the beginning of an example again whenever it varies its end."""


def _lead_in(game: Game, seed: int, share: float) -> Replay:
    """The first part of a random game."""
    most = _LONGEST_GAME if share else 1
    whole = wander(game, Random(seed), most).steps
    cut = int(len(whole) * share)
    return Replay(game, whole[:cut], whole[cut].position)


def _judged(game: Game, step: Step, is_thorough: bool) -> tuple[Explanation, Collection[str]]:
    """A step's reasons and the invariants that it breaks, all compared with the reference.

    Unless it `is_thorough`, the reference's word that no invariant breaks is enough.
    """
    sample, (position, pop) = sample_at(game, step), step
    state = viewpoint.known_state(game.board, game.readings, position)
    successors = successors_of(state, pop)
    why = explanation_of(state, successors, position.turn, pop)
    is_thorough = is_thorough or bool(sample.broken)
    (compare_game if is_thorough else compare_compiled)(sample)
    compare_outcomes("Game.explain", sample, [play.outcome for play in why.plays])
    if not is_thorough:
        return why, ()
    broken = violations_in(state, successors, position.turn, pop)
    compare_broken("the invariants", sample, broken)
    return why, broken


def _machine(
    setup: Setup, watched: Collection[str], vary: bool, tally: _Tally, faults: _Faults
) -> type[RuleBasedStateMachine]:
    choices = setup.choices if vary else only(setup.readings)
    readings = st.fixed_dictionaries(
        {q: st.sampled_from(among) for q, among in choices.items() if len(among) > 1}
    )

    class Play(RuleBasedStateMachine):
        @initialize(
            board=st.sampled_from(setup.boards),
            changes=readings,
            phase=st.sampled_from(list(_PHASES)),
            seed=_SEEDS,
            skips_z3=st.booleans(),
        )
        def begin(
            self, board: Board, changes: dict[str, str], phase: str, seed: int, skips_z3: bool
        ) -> None:
            self.game = tally.game(board, setup.readings.replace(changes))
            self.replay = _lead_in(self.game, seed, _PHASES[phase])
            self.z3_is_due = not tally.beside_proofs and not skips_z3 and not faults.games
            tally.phases[phase] += 1
            tally.readings.add(self.game.readings)

        @rule(pop=st.sampled_from(setup.size.faces), choice=st.integers(0, 9))
        def step(self, pop: int, choice: int) -> None:
            self._play(pop, choice, is_thorough=True)

        @rule(seed=_SEEDS)
        def stride(self, seed: int) -> None:
            random = Random(seed)
            for _ in range(_STRIDE):
                pop, choice = random.choice(setup.size.faces), random.randrange(60)
                self._play(pop, choice, is_thorough=not tally.beside_proofs)

        def teardown(self) -> None:
            faults.runs_since += bool(faults.games)
            most = 0 if vary and tally.beside_proofs else _SHRINKING_RUNS
            if faults.disagreement or faults.runs_since > most:
                raise _Shrunk

        def _play(self, pop: int, choice: int, *, is_thorough: bool) -> None:
            game, step = self.game, Step(self.replay.end, pop)
            if step.position.winner is not None:
                return
            try:
                why, broken = tally.judged(game, step, is_thorough)
                if self.z3_is_due and any(play.origin is not None for play in why.plays):
                    self._compare_with_z3(step)
            except DisagreementError as error:
                faults.disagreement = error
                raise _Shrunk from None
            names = [name for name in watched if name in broken]
            for name in names:
                faults.games.setdefault(name, []).append(self.replay)
            if names:
                raise _FaultError
            tally.steps[vary] += 1
            tally.rules.update(why.rules)
            # A position that breaks an invariant not watched here may be off the board.
            outcome = why.plays[choice % len(why.plays)].outcome
            if game.is_on_the_board(outcome):
                self.replay = self.replay.then(pop, outcome)

        def _compare_with_z3(self, step: Step) -> None:
            self.z3_is_due, board = False, self.game.board
            tally.z3_comparisons += 1
            if board not in tally.by_z3:
                unknown = SymbolicStep(board, setup.choices, turn=None, any_size=True)
                tally.by_z3[board] = StepEvaluation(unknown)
            for single in singles_in([sample_at(self.game, step)]):
                tally.by_z3[board].compare(single)

    return Play


def _settings(examples: int) -> hypothesis.settings:
    return hypothesis.settings(
        max_examples=examples,
        stateful_step_count=_ACTIONS,
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        verbosity=hypothesis.Verbosity.quiet,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
    )


def _shortest(games: list[Replay], name: str) -> Counterexample:
    """Hypothesis shrinks its own steps; this shortens the random game that came before them."""
    replay = min(map(without_loops, games), key=lambda game: len(game.steps))
    example = earliest_break(replay, name)
    assert example, "the machine saw a step from the end of this replay break the invariant"
    route = Routes(replay.game).find(example.replay.undone().end, attempts=3)
    direct = earliest_break(route, name) if route else None
    return min(example, direct or example, key=lambda found: len(found.replay.steps))


@contextmanager
def leaving_no_files() -> Iterator[None]:
    """Hypothesis keeps caches in the working folder, which is the user's."""
    home = getattr(configuration, "__hypothesis_home_directory", None)
    with TemporaryDirectory() as folder:
        configuration.set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(home)


class Fuzzer:
    """If other readings are admitted, half of the examples play any of them.

    `beside_proofs` leaves out what those do anyway: comparing the game and z3's formula with the
    reference beforehand, and finding the fewest readings to blame. In its strides only the
    reference judges the invariants.
    """

    def __init__(self, setup: Setup, seed: int, *, beside_proofs: bool = False) -> None:
        self._setup, self._seed, self._tally = setup, seed, _Tally(beside_proofs)
        self._searches: dict[bool, list[_Faults]] = {False: [], True: []}
        """By whether they vary the readings."""
        self._shown: Findings = {}

    def run(self, examples: int, progress: Progress = quietly) -> None:
        progress("fuzzing")
        setup = self._setup
        for board in () if self._tally.beside_proofs else setup.boards:
            check_game(self._tally.game(board, setup.readings))
        self._shown = decide_sometimes(setup, lambda _: {})
        varied = examples // 2 if combinations_in(setup.choices) > 1 else 0
        with leaving_no_files(), collecting_only_the_new(), warnings.catch_warnings():
            # Older versions look for their own generator's owner, and miss it among frozen objects.
            warnings.filterwarnings("ignore", "It looks like `register_random`")
            self._hunt(False, max(examples - varied, 1))
            if varied:
                self._hunt(True, varied)

    def _hunt(self, vary: bool, examples: int) -> None:
        """Run until no watched invariant breaks; each that does is shrunk, and watched no more."""
        while True:
            self._searches[vary].append(faults := _Faults())
            machine = _machine(self._setup, self._unbroken(), vary, self._tally, faults)
            with suppress(_FaultError, _Shrunk):
                seeded = hypothesis.seed(self._seed)(machine)
                run_state_machine_as_test(seeded, settings=_settings(examples))
            if faults.disagreement:
                raise faults.disagreement
            if not (faults.games and self._unbroken()):
                return

    def _unbroken(self) -> list[str]:
        broken = {name for it in chain(*self._searches.values()) for name in it.games}
        return [name for name in invariants_of(self._setup.rules) if name not in broken]

    def _counterexamples(self, vary: bool) -> dict[str, Counterexample]:
        found = dict[str, Counterexample]()
        for faults in self._searches[vary]:
            if faults.disagreement:
                raise faults.disagreement
            found |= {name: _shortest(games, name) for name, games in faults.games.items() if games}
        return found

    def result(self) -> Fuzzing:
        """All that has been seen, even if `run` was interrupted."""
        setup, seed, tally = self._setup, self._seed, self._tally
        invariants = list(invariants_of(setup.rules))
        refuted, elsewhere = self._counterexamples(False), self._counterexamples(True)
        at_once = {name: broken_at_the_opening(setup.game(), name) for name in invariants}
        refuted |= {name: example for name, example in at_once.items() if example}
        refuted |= {n: e for n, e in elsewhere.items() if e.replay.game.readings == setup.readings}

        players = player_counts(setup.boards)
        steps = f"{tally.steps[False]:,} steps"
        scope = f"{steps} on the {setup.size.size}, {players} players (seed {seed})"
        unrefuted = Finding("tested", scope, METHOD)
        if not tally.steps[False]:
            unrefuted = Finding("unknown", scope, METHOD, note="no step was played")
        found = dict.fromkeys(invariants, unrefuted) | {
            name: Finding("refuted", str(example.replay.game.board), METHOD, example)
            for name, example in refuted.items()
        }
        found = {name: bent(only(setup.readings), name, it) for name, it in found.items()}
        return Fuzzing(
            {**with_waivers(setup.rules, found, invariant_names(setup.rules)), **self._shown},
            {name: example for name, example in elsewhere.items() if name not in refuted},
            seed,
            tally.steps.total(),
            len(tally.readings),
            dict(tally.phases),
            dict(sorted(tally.rules.items())),
            tally.z3_comparisons,
        )


def fuzz(setup: Setup, examples: int, seed: int, *, beside_proofs: bool = False) -> Fuzzing:
    fuzzer = Fuzzer(setup, seed, beside_proofs=beside_proofs)
    fuzzer.run(examples)
    return fuzzer.result()
