"""A hypothesis state machine that plays the full board under admitted readings.

Games take hundreds of pops, so besides single steps it has strides of many, and it may begin in
the middle or at the end of a game. Every position that it visits has been reached by play.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random

import hypothesis
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from popcheck.checks.exploration import breaking_step
from popcheck.checks.frame import Frame
from popcheck.checks.playouts import wander, without_loops
from popcheck.checks.results import Counterexample, Finding, Findings, Progress, quietly
from popcheck.checks.routes import Routes
from popcheck.checks.smt import Solver
from popcheck.model import Board, Explanation, Game, Position, Readings, Replay, Step, staging
from popcheck.model.board import FACES
from popcheck.model.explanation import explain, violations
from popcheck.model.properties import INVARIANTS
from popcheck.model.readings import only
from popcheck.model.scene import Option
from popcheck.model.terms import Bool, all_of, any_of, count, iff, no
from popcheck.spec.subject import Subject

METHOD = "hypothesis state machine"
DEFAULT_EXAMPLES = 200
_ACTIONS, _STRIDE, _LONGEST_GAME = 12, 8, 1000
_PHASES = {"opening": 0.0, "midgame": 0.5, "endgame": 0.9}


@dataclass(frozen=True)
class Disagreement:
    """Two evaluations of the one statement of the rules gave different outcomes."""

    game: Game
    step: Step
    evaluation: str


@dataclass(frozen=True)
class Fuzzing:
    properties: Findings
    """Under the readings in force."""
    under_other_readings: Mapping[str, Counterexample]
    seed: int
    steps: int
    combinations: int
    phases: Mapping[str, int]
    rules: Mapping[str, int]
    z3_comparisons: int
    disagreement: Disagreement | None


class _BrokenError(Exception):
    def __init__(self, name: str, replay: Replay) -> None:
        self.name, self.replay = name, replay


class _DisagreementError(Exception):
    def __init__(self, disagreement: Disagreement) -> None:
        self.disagreement = disagreement


def z3_agrees(game: Game, step: Step) -> bool:
    """Whether z3, given the rules over unknowns and then this step, finds the same outcomes."""
    position, pop = step
    frame = Frame(game.board, only(game.readings), turn=position.turn)
    scene, outcomes = frame.scene, list(game.successors(position, pop))

    def yields(option: Option, outcome: Position) -> Bool:
        colours = staging.progress_by_owner(scene, option.pieces)
        expected = staging.from_turn(outcome.pieces, position.turn)
        return all_of(
            option.enabled,
            iff(option.won, outcome.winner is not None),
            iff(any_of(option.again, option.won), outcome.turn == position.turn),
            *(mine == theirs for mine, theirs in zip(option.memory, outcome.memory, strict=True)),
            *(
                count(progress == place for progress in colour) == own.count(place)
                for colour, own in zip(colours, expected, strict=True)
                for place in set(own)
            ),
        )

    options = frame.ruling.options
    matches = [[yields(option, outcome) for outcome in outcomes] for option in options]
    same = all_of(
        *(any_of(no(option.enabled), *row) for option, row in zip(options, matches, strict=True)),
        *(any_of(*column) for column in zip(*matches, strict=True)),
    )
    # Every unknown is fixed, so "can be the same" is "is the same".
    return Solver(frame.is_at(position), frame.pop == pop, same).solve() is not None


@dataclass
class _Tally:
    steps: Counter[bool] = field(default_factory=Counter)
    """By whether the readings were those in force."""
    rules: Counter[str] = field(default_factory=Counter)
    phases: Counter[str] = field(default_factory=Counter)
    readings: set[Readings] = field(default_factory=set)
    z3_comparisons: int = 0


def _machine(
    subject: Subject, watched: Collection[str], vary: bool, tally: _Tally
) -> type[RuleBasedStateMachine]:
    choices = subject.choices if vary else only(subject.readings)
    readings = st.fixed_dictionaries(
        {q: st.sampled_from(among) for q, among in choices.items() if len(among) > 1}
    )
    game_of = lru_cache(maxsize=64)(Game)

    class Play(RuleBasedStateMachine):
        @initialize(
            board=st.sampled_from(subject.boards),
            changes=readings,
            phase=st.sampled_from(list(_PHASES)),
            seed=st.integers(0, 2**16),
            with_z3=st.booleans(),
        )
        def begin(
            self, board: Board, changes: dict[str, str], phase: str, seed: int, with_z3: bool
        ) -> None:
            self.game = game_of(board, subject.readings.replace(changes))
            whole = wander(self.game, Random(seed), _LONGEST_GAME if _PHASES[phase] else 1).steps
            cut = int(len(whole) * _PHASES[phase])
            self.replay = Replay(self.game, whole[:cut], whole[cut].position)
            self.z3_is_due = with_z3
            tally.phases[phase] += 1
            tally.readings.add(self.game.readings)

        @rule(pop=st.sampled_from(FACES), choice=st.integers(0, 9))
        def step(self, pop: int, choice: int) -> None:
            self._play(pop, choice)

        @rule(seed=st.integers(0, 2**16))
        def stride(self, seed: int) -> None:
            random = Random(seed)
            for _ in range(_STRIDE):
                self._play(random.choice(FACES), random.randrange(60))

        def _play(self, pop: int, choice: int) -> None:
            game, position = self.game, self.replay.end
            if position.winner is not None:
                return
            broken = violations(game.board, game.readings, position, pop)
            if name := next((name for name in watched if name in broken), None):
                raise _BrokenError(name, self.replay)
            why = explain(game.board, game.readings, position, pop)
            self._compare(Step(position, pop), why)
            tally.steps[vary] += 1
            tally.rules.update(why.rules)
            # A position that breaks an invariant not watched here may be off the board.
            outcome = why.plays[choice % len(why.plays)].outcome
            if "piece-conservation" not in broken:
                self.replay = self.replay.then(pop, outcome)

        def _compare(self, step: Step, why: Explanation) -> None:
            if {play.outcome for play in why.plays} != self.game.successors(*step).keys():
                raise _DisagreementError(Disagreement(self.game, step, "compiled Python"))
            if self.z3_is_due and why.rules - {"lost-pop", "needs-entry-face"}:
                self.z3_is_due = False
                tally.z3_comparisons += 1
                if not z3_agrees(self.game, step):
                    raise _DisagreementError(Disagreement(self.game, step, "z3"))

    return Play


def _hunt(
    subject: Subject, watched: list[str], vary: bool, examples: int, seed: int, tally: _Tally
) -> dict[str, Counterexample]:
    """Run until no watched invariant breaks; each that does is shrunk, and no longer watched."""
    settings = hypothesis.settings(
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
    found = {}
    while True:
        machine = hypothesis.seed(seed)(
            _machine(subject, [n for n in watched if n not in found], vary, tally)
        )
        try:
            run_state_machine_as_test(machine, settings=settings)
        except _BrokenError as broken:
            replay = Routes(broken.replay.game).find(broken.replay.end, attempts=3)
            shortest = min(
                filter(None, (without_loops(broken.replay), replay)), key=lambda r: len(r.steps)
            )
            found[broken.name] = breaking_step(shortest, broken.name)
        else:
            return {name: example for name, example in found.items() if example}


def fuzz(subject: Subject, examples: int, seed: int, progress: Progress = quietly) -> Fuzzing:
    """Half of the examples play the readings in force, and half any admitted ones."""
    progress("fuzzing")
    tally, half, disagreement = _Tally(), max(examples // 2, 1), None
    refuted: dict[str, Counterexample] = {}
    elsewhere: dict[str, Counterexample] = {}
    try:
        refuted = _hunt(subject, list(INVARIANTS), False, half, seed, tally)
        elsewhere = _hunt(
            subject, [n for n in INVARIANTS if n not in refuted], True, half, seed, tally
        )
    except _DisagreementError as error:
        disagreement = error.disagreement
    refuted |= {n: e for n, e in elsewhere.items() if e.replay.game.readings == subject.readings}

    players = ", ".join(str(board.players) for board in subject.boards)
    scope = (
        f"{tally.steps[False]:,} steps on the {subject.size.size}, {players} players (seed {seed})"
    )
    unrefuted = Finding("tested", scope, METHOD)
    if disagreement or not tally.steps[False]:
        note = (
            f"{disagreement.evaluation} and the integers disagree"
            if disagreement
            else "no step was played"
        )
        unrefuted = Finding("unknown", scope, METHOD, note=note)
    properties = dict.fromkeys(INVARIANTS, unrefuted) | {
        name: Finding("refuted", str(example.replay.game.board), METHOD, example)
        for name, example in refuted.items()
    }
    return Fuzzing(
        properties,
        {name: example for name, example in elsewhere.items() if name not in refuted},
        seed,
        tally.steps.total(),
        len(tally.readings),
        dict(tally.phases),
        dict(sorted(tally.rules.items())),
        tally.z3_comparisons,
        disagreement,
    )
