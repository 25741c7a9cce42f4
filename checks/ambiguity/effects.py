"""What each reading changes in play, with intervals that tell a real difference from noise."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from math import hypot

import numpy as np

from popcheck.checks.ambiguity.estimates import (
    EDGE,
    MEASURES,
    SENSIBLE,
    Effect,
    Estimate,
    Sample,
    Simulation,
)
from popcheck.checks.ambiguity.intervals import CONFIDENCE, mean_of, share_of, z_for
from popcheck.checks.ambiguity.variants import Variant, alternatives, needed_beside, variants_for
from popcheck.checks.results import Progress, quietly
from popcheck.checks.simulation.limits import MIN_GAMES
from popcheck.checks.simulation.policies import POLICIES
from popcheck.checks.simulation.runner import Batch, Played, Simulator
from popcheck.model import Board
from popcheck.model.rules.readings import Choices, only
from popcheck.spec.editing.judging import judge
from popcheck.spec.setup import Setup

_BASELINE_FACTOR = 4
_LOOKS, _SEQUENTIAL_LIMIT = (32, 48, 72, 128), 40_000
"""While a result is in doubt, its games grow by these factors in turn, up to this limit."""
_WINS = "first_player_wins"


def _measure(played: Played, z: float) -> dict[str, Estimate | None]:
    """Estimate each measure. All but `unfinished` use finished games only, if there are enough."""
    done = played.finished
    measured: dict[str, Estimate | None] = dict.fromkeys(MEASURES)
    if done.sum() >= MIN_GAMES:
        measured["pops"] = mean_of(played.pops[done], z)
        measured["captures"] = mean_of(played.captures[done], z)
        measured["first_player_wins"] = share_of(played.first_player_won[done], z)
    return measured | {"unfinished": share_of(~done, z)}


def _difference(new: Estimate | None, old: Estimate | None) -> Estimate | None:
    """The difference of two estimates, with their intervals combined by Newcombe's method."""
    if new is None or old is None:
        return None
    change = new.value - old.value
    below = hypot(new.value - new.low, old.high - old.value)
    above = hypot(new.high - new.value, old.value - old.low)
    return Estimate(change, change - below, change + above)


class _Trial:
    """Games in one setting, under the readings in force and under each variant."""

    def __init__(
        self,
        simulator: Simulator,
        setup: Setup,
        variants: Sequence[Variant],
        setting: Sample,
        random: np.random.Generator,
    ) -> None:
        self._setup, self._random = setup, random
        self.variants, self._setting = variants, setting
        self._is_watched = simulator.disputes and setting.policy == SENSIBLE
        self.played: dict[Variant | None, Played] = {}
        self._play_up_to(simulator, variants, setting.games)

    def _play_up_to(self, simulator: Simulator, variants: Sequence[Variant], games: int) -> None:
        baseline = min(
            games * _BASELINE_FACTOR, max(_SEQUENTIAL_LIMIT, self._setting.games * _BASELINE_FACTOR)
        )
        wanted: dict[Variant | None, int] = {None: baseline, **dict.fromkeys(variants, games)}
        done = {key: len(played.pops) for key, played in self.played.items()}
        more = {key: n - done.get(key, 0) for key, n in wanted.items() if n > done.get(key, 0)}
        batches = [self._batch(key, size) for key, size in more.items()]
        for key, played in zip(more, simulator.play(batches, self._random), strict=True):
            self.played[key] = self.played[key] + played if key in self.played else played

    def _batch(self, variant: Variant | None, games: int) -> Batch:
        setup = self._setup.with_overrides(dict([variant] if variant else []))
        board = replace(setup.seated(self._setting.players), track=self._setting.track)
        return Batch(setup.game(board), self._setting.policy, games)

    def sample_sequentially(self, variants: Sequence[Variant], z: float) -> None:
        """Play more games until a change of `EDGE` in the first player's chance is settled."""
        simulator = None
        for factor in _LOOKS:
            games = min(self._setting.games * factor, _SEQUENTIAL_LIMIT)
            edges = {v: self.effect(v, z).change.measures[_WINS] for v in variants}
            variants = [v for v, e in edges.items() if e and not e.sign and e.max_magnitude >= EDGE]
            if variants and games > len(self.played[variants[0]].pops):
                simulator = simulator or self._fast_simulator(variants)
                self._play_up_to(simulator, variants, games)

    def _fast_simulator(self, variants: Sequence[Variant]) -> Simulator:
        """A simulator that is twice as fast: it has only these variants, and ignores disputes."""
        choices = {
            question: (reading, *(other for q, other in variants if q == question))
            for question, reading in self._setup.readings.items()
        }
        return Simulator(
            self._setup.seated(self._setting.players), Choices(self._setup.rules, choices), None
        )

    def baseline(self) -> Sample:
        base = self.played[None]
        return replace(self._setting, games=len(base.pops), measures=_measure(base, z_for(1)))

    def effect(self, variant: Variant, z: float) -> Effect:
        played = self.played[variant]
        new, old = _measure(played, z), _measure(self.played[None], z)
        changes = {name: _difference(new[name], old[name]) for name in MEASURES}
        sample = replace(self._setting, games=len(played.pops), measures=changes)
        if variant[0] not in self._setup.readings:
            return Effect(*variant, None, sample)
        watched = slice(self._setting.games)
        effect = Effect(*variant, share_of(played.came_up[watched], z_for(1)), sample)
        if not self._is_watched:
            return effect
        firsts = played.disputed[played.disputed > 0]
        return replace(
            effect,
            disputed=share_of(played.disputed[watched] > 0, z_for(1)),
            first_dispute=int(np.median(firsts)) if len(firsts) else None,
        )


def _other_track(board: Board) -> int:
    """A second track length, to test whether a change depends on the length, often assumed."""
    tracks = (board.with_track(cells).track for cells in (40, 28, board.track + board.corners))
    return next((track for track in tracks if track != board.track), board.track)


def _comparisons(trials: Iterable[_Trial]) -> int:
    return len(MEASURES) * sum(len(trial.variants) for trial in trials)


class Experiment:
    """At least `games` games for each reading and setting, and more where there is doubt."""

    def __init__(self, setup: Setup, games: int, seed: int) -> None:
        self._setup, self._games, self._seed = setup, games, seed
        self._tracks = setup.size.track, _other_track(setup.size)
        self._fewest = min(board.players for board in setup.boards)
        self._trials, self._headlines = list[_Trial](), list[_Trial]()
        self._apart = [q for q in setup.ruleset.open_questions if needed_beside(setup, q)]
        """The questions that arise only beside other changes."""
        self._stages: dict[str, Callable[[], None]] = {
            **{
                f"games of {it.players} players": partial(self._play, it.players)
                for it in setup.boards
            },
            **{f"games in which {q} arises": partial(self._play_apart, q) for q in self._apart},
            "more games where a result is close": self._settle,
        }
        self.unfinished = list(self._stages)

    def run(self, progress: Progress = quietly) -> None:
        for name, stage in self._stages.items():
            progress(f"simulating {name}")
            stage()
            self.unfinished.remove(name)

    def _play(self, players: int) -> None:
        setup, is_first = self._setup, players == self._fewest
        choices = setup.choices.replace(
            {q: (r, *alternatives(setup, q)) for q, r in setup.readings.items()}
        )
        variants = list(variants_for(setup, players))
        random = np.random.default_rng([self._seed, players])
        simulator = Simulator(setup.seated(players), choices, setup.readings, is_first)
        if is_first:
            simulator.compare(setup.game(setup.seated(players)))
        settings = (Sample(players, *it, self._games, {}) for it in product(self._tracks, POLICIES))
        trials = [_Trial(simulator, setup, variants, it, random) for it in settings]
        self._headlines += [trials[POLICIES.index(SENSIBLE)]] if is_first else []
        self._trials += trials

    def _play_apart(self, question: str) -> None:
        setup, fewest = self._setup, self._fewest
        changed = setup.with_overrides(beside := needed_beside(setup, question))
        random = np.random.default_rng([self._seed, len(self._trials)])
        choices = only(changed.readings).replace({question: setup.admitted(question)})
        simulator = Simulator(changed.seated(fewest), choices, changed.readings, disputes=True)
        variants = [(question, reading) for reading in setup.admitted(question)[1:]]
        settings = (Sample(fewest, it, SENSIBLE, self._games, {}, beside) for it in self._tracks)
        trials = [_Trial(simulator, changed, variants, it, random) for it in settings]
        self._headlines.append(trials[0])
        self._trials += trials

    def _z_values(self) -> tuple[float, float]:
        """Half of the risk goes to the figures that the report leads with, each seen many times."""
        risk, looks = (1 - CONFIDENCE) / 2, 1 + len(_LOOKS)
        near = z_for(_comparisons(self._headlines) * looks, risk)
        return near, z_for(_comparisons(self._trials), risk)

    def _settle(self) -> None:
        near, _ = self._z_values()
        for trial in self._headlines:
            fair = [v for v in trial.variants if v[1] not in judge(self._setup, v[0]).strained]
            trial.sample_sequentially(fair, near)

    def result(self) -> Simulation:
        """Of the games that were played, even if `run` was interrupted."""
        trials, (near, wide) = self._trials, self._z_values()
        effects = [
            t.effect(v, near if t in self._headlines else wide) for t in trials for v in t.variants
        ]
        # Without its own games, such a question would seem never to arise.
        untold = {*self._apart} - {it.question for it in effects if it.change.beside}
        return Simulation(
            self._seed,
            self._games,
            sum(int(played.pops.sum()) for trial in trials for played in trial.played.values()),
            *self._tracks,
            _comparisons(trials),
            tuple(trial.baseline() for trial in trials),
            tuple(it for it in effects if it.question not in untold),
        )


def simulate(setup: Setup, games: int, seed: int) -> Simulation:
    experiment = Experiment(setup, games, seed)
    experiment.run()
    return experiment.result()
