"""Whole games against the engine, in which the gate picks the pops and the moves."""

from collections.abc import Callable
from random import Random

from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.cases.novelty import Novelty
from popcheck.checks.gate.cases.sweep import ALL_POPS
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case
from popcheck.model import Board, Game, Position

RUN_LENGTH = 5
_CHANCE_OF_A_RUN = 0.02
_PATIENCE = 12
_STEPS_PER_CELL = 2
# Judging a step means going over the earlier ones of its turn, and a faulty turn may never end.
_LONGEST_TURN, _LONGEST_FAULTY_TURN = 16, 3


class Games:
    def __init__(self, driver: Driver, inference: Inference, random: Random) -> None:
        self._driver, self._inference, self._random = driver, inference, random
        self._novelty: dict[tuple[Board, str], Novelty] = {}

    def novelty(self, board: Board) -> Novelty:
        readings = self._inference.referee.readings
        key = (board, readings["turn-off"])
        if key not in self._novelty:
            self._novelty[key] = Novelty(Game(board, readings))
        return self._novelty[key]

    def repeat(self, board: Board, pop: int) -> None:
        """One pop again and again from the opening, with no other question in between.

        That is the order in which an engine that counts pops behind the protocol's back shows it.
        """
        self._driver.begin(board, 0)
        for _ in range(RUN_LENGTH * board.players):
            moves = self._legal_moves(self._driver.ask([pop]))
            same_player = [move for move in moves if move[1].turn == move[0].position.turn]
            if not moves:
                return
            self._driver.advance(*max(same_player or moves, key=lambda move: move[1].pieces))

    def play(self, board: Board, goes_on: Callable[[], bool]) -> None:
        """One game, with every pop tried at each step. It ends when a win is all that is new."""
        driver, random = self._driver, self._random
        driver.begin(board, random.randrange(board.players))
        in_turn = stale = run = run_pop = 0
        for _ in range(_STEPS_PER_CELL * board.track * board.pieces * board.players):
            if not goes_on():
                return
            cases = driver.ask(ALL_POPS)
            novelty, turn = self.novelty(board), driver.position.turn
            novelty.mark(driver.position, in_turn)
            moves = self._legal_moves(cases)
            if in_turn >= (_LONGEST_FAULTY_TURN if self._inference.misfits else _LONGEST_TURN):
                moves = [move for move in moves if move[1].turn != turn]
            can_win = any(o.winner is not None for case in cases for o in case.answer)
            if not moves or (can_win and stale > _PATIENCE):
                return
            if not run and random.random() < _CHANCE_OF_A_RUN:
                face = int(self._inference.referee.readings["entry-face"])
                run, run_pop = RUN_LENGTH, random.choice((face, random.choice(ALL_POPS)))
            if run:
                run -= 1
                moves = [move for move in moves if move[0].pop == run_pop] or moves
            ratings = [
                novelty.of(outcome, in_turn + 1 if outcome.turn == turn else 0)
                + random.random() * _appeal(case, outcome)
                for case, outcome in moves
            ]
            best = max(ratings)
            case, outcome = moves[ratings.index(best)]
            stale = 0 if best >= 1 else stale + 1
            in_turn = in_turn + 1 if outcome.turn == turn else 0
            driver.advance(case, outcome)

    def _legal_moves(self, cases: list[Case]) -> list[tuple[Case, Position]]:
        """The outcomes that the engine offers, the readings allow, and play can go on from."""
        inference = self._inference
        return [
            (case, outcome)
            for case in cases
            for outcome in case.answer
            if outcome.winner is None
            and (not inference.misfits or outcome in inference.referee.expected(case))
        ]


def _appeal(case: Case, outcome: Position) -> float:
    """Below 1, so that it only breaks ties: moves that get on with the game come first."""
    gain = sum(map(sum, outcome.pieces)) - sum(map(sum, case.position.pieces))
    return 0.99 if gain > 0 else 0.6
