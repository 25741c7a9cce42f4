"""The order in which cases are put to an engine, and how the budget is shared among them.

The readings are learnt first, and only from positions that the engine's own answers led to: what
a number means, and what can be reached, depend on them. A wrong answer ends nothing. Only an engine
that contradicts itself is asked no further.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import cycle
from random import Random

from popcheck.checks.garbage import not_collecting
from popcheck.checks.gate.cases.boundaries import boundaries, witness
from popcheck.checks.gate.cases.copies import Copies
from popcheck.checks.gate.cases.determinism import DeterminismCheck
from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.cases.games import Games
from popcheck.checks.gate.cases.pairwise import pairwise_samples
from popcheck.checks.gate.cases.phases import has_later_phases
from popcheck.checks.gate.cases.routing import is_walled_in
from popcheck.checks.gate.cases.scenarios import finishes_with, line_up
from popcheck.checks.gate.cases.shards import Shard, ShardResult, shards_for
from popcheck.checks.gate.cases.sweep import has_dear_routes
from popcheck.checks.gate.cases.visits import Visits
from popcheck.checks.gate.judge.fitting import refit, tighten
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case, shows_a_win
from popcheck.checks.gate.limits import (
    DEFAULT_BUDGET,
    MOST_CASES_TO_FINISH_THE_SWEEP,
    WORK_ON_DEAR_ROUTES,
)
from popcheck.checks.gate.results import EngineFailure
from popcheck.checks.gate.seatings import one_order_each
from popcheck.checks.gate.skips import Skips, Steering
from popcheck.checks.results import Progress
from popcheck.model import Board, Readings

_LEARNING_CASES = 1500
_CASES_PER_SEATING = 60
_CASES_TO_SEE_A_WIN = 12_000
_CASES_TO_PLACE_BLAME, _ROUNDS_TO_PLACE_BLAME = 1500, 4
_WITNESSES_PER_READING, _CASES_OF_A_COMMON_RULE = 3, 20
_MOST_SWEEPS, _MOST_FOLLOW_UPS = 4, 24
# The share of the budget that may be spent by the end of a stage.
_UNTIL_SITTINGS, _UNTIL_PAIRS = 0.12, 0.3
# For each case of the budget, the pops of random play from which positions are chosen.
_POPS_TO_CHOOSE_FROM = 0.6
# The share of the budget that the sweep gives to the values of a turn's counters.
_SHARE_OF_COUNTERS = 0.2
# The share of a pop's answers that, if wrong, has games steered round that pop.
_OFTEN_WRONG = 0.2
_STAGE_NAMES = {
    "runs": "runs of the same pop",
    "games": "whole games",
    "witnesses": "cases that tell readings apart",
    "boundaries": "the boundary of each rule",
    "sittings": "wins, and the games after them",
    "hypothesis": "positions of random games",
    "sweep": "every seat, cell and pop",
}


class Campaign:
    def __init__(
        self,
        driver: Driver,
        inference: Inference,
        boards: Sequence[Board],
        skips: Skips,
        copies: Copies,
        budget: int | None,
        seed: int,
    ) -> None:
        self._driver, self._inference, self._seed = driver, inference, seed
        self._skips, self._copies = skips, copies
        self._budget, self._stretches = budget or DEFAULT_BUDGET, budget is None
        # Readings are learnt on the first board, and routes are easiest to find with few players.
        first = min(boards, key=lambda board: board.players)
        self._boards = list(dict.fromkeys((first, *boards)))
        self._chief = one_order_each(self._boards)
        self._random = Random(seed)
        self._games = Games(driver, inference, self._random)
        self._visits = Visits(driver, inference, self._games)
        self._fitted_to = 0
        """How many wrong answers there were when the readings were last fitted."""
        self._witnesses_tried: dict[Readings, Counter[tuple[str, str]]] = defaultdict(Counter)
        self.determinism = DeterminismCheck(driver, inference)
        self.sources: Counter[str] = Counter()
        """How many cases each kind of search contributed."""
        self.sweep: Counter[str] = Counter()
        """What became of the sweep's scenarios, as in `ShardResult.tally`."""
        self.is_sweeping = False
        """It stays set if the sweep is cut short."""
        self.skipped: Counter[tuple[str, ...]] = Counter()
        """The cases that were left out, by the conditions that they meet."""
        self.spoilt_saves: list[EngineFailure] = []
        """What went wrong where the sweep loaded a saved game to shorten a route."""
        self._unheard = deque[Case]()
        """Answers of the sweep that do not fit, and that no other readings were tried on yet."""
        driver.observe, driver.steering = inference.observe, Steering(skips)
        driver.leaves_out = self._leaves_out if skips else None
        if skips and not driver.can_jump:
            readings = inference.referee.readings
            driver.crosses_skips = any(is_walled_in(it, readings, skips) for it in self._chief)

    def stages(self, meanwhile: Callable[[], None]) -> list[tuple[str, Callable[[], None]]]:
        """Each with the source that its cases count for."""
        return [
            ("runs", self._runs),
            ("games", self._learn),
            ("games", self._place_blame),
            ("witnesses", self._witnesses),
            ("boundaries", self._boundaries),
            ("games", self._visit_every_seating),
            ("sittings", self._sittings),
            ("hypothesis", self._pairwise),
            ("games", self._place_blame),
            ("games", meanwhile),
            ("sweep", self._sweep),
            ("games", self._use_up_the_budget),
            ("games", self._play_for_a_win),
            ("witnesses", self._settle),
        ]

    def run(self, progress: Progress, meanwhile: Callable[[], None]) -> None:
        """`meanwhile` is work that is best done while other copies are busy with the sweep."""
        for source, stage in self.stages(meanwhile):
            if source not in self.sources:
                progress(f"Asking the engine: {_STAGE_NAMES[source]}")
            before = len(self._inference.cases)
            # The solvers and fitting leave cycles, and so may an engine in this process.
            is_tidy = self._driver.client.is_a_program and not self._inference.has_failed
            is_tidy &= source in ("hypothesis", "sweep")
            try:
                with not_collecting() if is_tidy else nullcontext():
                    stage()
            finally:
                self.sources[source] += len(self._inference.cases) - before
            if self.determinism.find_a_contradiction():
                return

    def wind_up(self) -> None:
        """Judge the answers that are in hand, and ask no more."""
        self._copies.close()
        inference, referee = self._inference, self._inference.referee
        for case in self._take_the_unheard():
            if inference.referee is referee or self._visits.is_fair_to_ask(case):
                inference.observe(case)

    def _leaves_out(self, case: Case) -> bool:
        referee = self._inference.referee
        state = referee.states(case)[0]
        if met := self._skips.met_on(case.board, referee.readings)(state, case.pop):
            self.skipped[tuple(met)] += 1
        return bool(met)

    def _for_cases(self, amount: float) -> Callable[[], bool]:
        """A test that holds for this many more cases. Skipped ones count, so every stage ends."""
        cases, skipped = self._inference.cases, self.skipped
        last = len(cases) + skipped.total() + amount
        return lambda: len(cases) + skipped.total() < last

    def _until(self, share: float) -> Callable[[], bool]:
        return self._for_cases(share * self._budget - len(self._inference.cases))

    def _play_while(self, boards: Iterable[Board], has_room: Callable[[], bool]) -> None:
        for board in cycle(boards):
            if not has_room():
                return
            self._games.play(board, has_room)

    def _runs(self) -> None:
        board = self._boards[0]
        if not self._driver.can_jump:
            self._inference.see_opening(board, self._driver.client.reset(board))
        entering = self._inference.referee.game_on(board).entry_faces
        for pop in sorted(board.faces, key=lambda pop: pop not in entering):
            self._games.repeat(board, pop)

    def _learn(self) -> None:
        self._play_while(self._boards[:1], self._for_cases(_LEARNING_CASES))

    def _visit_every_seating(self) -> None:
        for board in self._boards:
            self._play_while([board], self._for_cases(_CASES_PER_SEATING))
            game = self._inference.referee.game_on(board)
            if board in self._chief:
                # The sweep asks only the first pops of turns.
                for pop in game.bonus_faces or game.entry_faces:
                    self._games.repeat_for_each_player(board, pop)
            else:
                # The sweep leaves this turn order out, and so short a game has no capture.
                self._visits.visit_if_reached(board, line_up(game))

    def _use_up_the_budget(self) -> None:
        if not (self._stretches and self._inference.has_failed):
            self._play_while(self._random.sample(self._boards, len(self._boards)), self._until(1))

    def _play_for_a_win(self) -> None:
        """Play past the budget until a game is won, since no engine passes without a win."""
        inference, has_room = self._inference, self._for_cases(_CASES_TO_SEE_A_WIN)
        while has_room() and not inference.mismatches and not shows_a_win(inference.cases):
            self._games.play(self._boards[0], has_room)

    def _sittings(self) -> None:
        """Each player wins, on the first board and then on one for each other number of players."""
        self._games.leave_turns_unfinished(self._boards[0])
        has_room = self._until(_UNTIL_SITTINGS)
        by_players = {board.players: board for board in reversed(self._boards)}
        for _, board in sorted(by_players.items()):
            for winner in range(board.players):
                if board is self._boards[0] or has_room():
                    self._games.race(board, winner)
        # Only where play goes on can a finisher be given the extra pop, and a race seldom ends so.
        if going_on := [players for players, it in by_players.items() if it.places and players > 2]:
            board = by_players[min(going_on)]
            game = self._inference.referee.game_on(board)
            for pop in game.bonus_faces:
                self._visits.visit_one_of(board, finishes_with(game, pop), pop)

    def _witnesses(self) -> None:
        inference, board = self._inference, self._boards[0]
        if self._stretches:
            # The readings seldom change after the first games, so other copies need not wait.
            self._copies.begin(self._shards(), unless_busy=True)
        tried = self._witnesses_tried[inference.referee.readings]
        # Later answers only rule rivals out, so those that had no witness need no second look.
        while waiting := [p for p in inference.unsettled() if tried[p] < _WITNESSES_PER_READING]:
            if inference.mismatches:
                return
            ours, rival = inference.referee, inference.rival(*waiting[0])
            step = rival and witness(board, ours.readings, rival.readings, ours.complete)
            tried[waiting[0]] += 1 if step else _WITNESSES_PER_READING
            if step and self._driver.walk_to(board, step.position):
                self._driver.ask([step.pop])
            elif step and self._driver.can_jump and inference.referee is ours:
                self._visits.visit(board, [step.position], [step.pop])

    def _settle(self) -> None:
        """Choose the final readings: tighten them, and try to refute each tighter combination."""
        self._witnesses()
        while tighten(self._inference):
            tightest = self._inference.referee
            self._witnesses()
            if self._inference.referee is tightest:
                break
        self.refit()

    def _boundaries(self) -> None:
        """For the rules that games have seldom met. The sweep has the edges of the common ones."""
        # It needs numpy, for which the first games should not wait.
        from popcheck.checks.gate.judge.coverage import coverage_of

        inference, board, referee = self._inference, self._boards[0], None
        while referee is not inference.referee:
            referee = inference.referee
            met, _ = coverage_of(referee, [it for it in inference.cases if it.board is board])
            common = frozenset(
                rule for rule, cases in met.items() if cases >= _CASES_OF_A_COMMON_RULE
            )
            self._visits.visit(board, boundaries(board, referee.readings, common), board.faces)

    def _pairwise(self) -> None:
        """A replay engine would have to play all these games, and its sweep is of games anyway."""
        referee, has_room = self._inference.referee, self._until(_UNTIL_PAIRS)
        games = [(board, referee.game_on(board)) for board in self._chief]
        pops = int(_POPS_TO_CHOOSE_FROM * self._budget) if self._driver.can_jump else 0
        self._visits.visit_samples(
            pairwise_samples(games, pops, self._random),
            lambda: has_room() and self._inference.referee is referee,
        )

    def _shards(self) -> list[Shard]:
        inference, jumps = self._inference, self._driver.can_jump
        readings, crosses = inference.referee.readings, self._driver.crosses_skips
        troubled = frozenset[int]() if jumps else self._troubled_pops()
        steering = Steering(Skips() if crosses else self._skips, troubled)
        doubted = bool(inference.mismatches) and not jumps
        usual = most = max(self._budget - len(inference.cases), 0)
        if self._stretches:
            usual, most = self._budget, MOST_CASES_TO_FINISH_THE_SWEEP
        lasts = any(has_later_phases(board, readings) for board in self._chief)
        varied = int(min(usual * (1 if lasts else _SHARE_OF_COUNTERS), most / 2))
        like = Shard((), readings, self._seed, self._skips, steering, doubted, usual, most, varied)
        if has_dear_routes(readings):
            work = WORK_ON_DEAR_ROUTES * max(self._budget / DEFAULT_BUDGET, 1)
            way = inference.referee.game_on(self._boards[0]).end + 1
            like = replace(like, most_situations=int(work / way**2))
        return shards_for(self._boards, like, jumps=jumps)

    def _troubled_pops(self) -> frozenset[int]:
        """The pop, if any, that gets most of the wrong answers and is not the only way to enter."""
        inference = self._inference
        for pop, wrong in Counter(case.pop for case in inference.mismatches).most_common(1):
            asked = sum(case.pop == pop for case in inference.cases)
            is_needed = inference.referee.game_on(self._boards[0]).entry_faces == (pop,)
            if wrong > max(_OFTEN_WRONG * asked, len(inference.mismatches) / 2) and not is_needed:
                return frozenset([pop])
        return frozenset()

    def _sweep(self) -> None:
        """Run the sweep, and again if it changes the readings, which decide what it asks."""
        inference = self._inference
        for _ in range(_MOST_SWEEPS):
            shards, results = self._shards(), list[ShardResult]()
            self.is_sweeping = True
            try:
                self._copies.finish(shards, self._driver, results)
                self.is_sweeping = False
            finally:
                self.sweep = sum((result.tally for result in results), Counter())
                self.skipped += sum((result.skipped for result in results), Counter())
                inference.cases += (case for result in results for case in result.cases)
                self.spoilt_saves += (it for result in results for it in result.spoilt_saves)
                self._unheard += (case for result in results for case in result.mismatches)
            self._visits.take_in((), self._take_the_unheard())
            self._follow_up([case for result in results for case in result.disputed])
            if self.determinism.find_a_contradiction():
                return
            self.refit()
            if inference.referee.readings == shards[0].readings or not self._shards()[0].most_cases:
                return

    def _take_the_unheard(self) -> Iterator[Case]:
        while self._unheard:
            yield self._unheard[0]
            self._unheard.popleft()

    def _follow_up(self, disputed: Sequence[Case]) -> None:
        for case in [*self._driver.disputed.values(), *disputed][:_MOST_FOLLOW_UPS]:
            self._driver.follow_up(case)

    def refit(self) -> bool:
        """Fit the readings to the wrong answers that are new. Returns whether they changed."""
        inference = self._inference
        if len(inference.mismatches) in (0, self._fitted_to):
            return False
        changed = refit(inference)
        self._fitted_to = len(inference.mismatches)
        return changed

    def _place_blame(self) -> None:
        """Play on past the faults, until more answers no longer change the best fit."""
        if not self._fitted_to and self._inference.mismatches:
            for _ in range(_ROUNDS_TO_PLACE_BLAME):
                boards = self._random.sample(self._chief, len(self._chief))
                self._play_while(boards, self._for_cases(_CASES_TO_PLACE_BLAME))
                if not self.refit():
                    return
