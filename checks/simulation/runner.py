"""Playing batches of games to their ends."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from popcheck.checks.simulation.turns import LUCK, PLAYING, POLICIES, WON, step_updates
from popcheck.checks.simulation.vector import WIDTH, VectorLoop, Words
from popcheck.model import QUESTIONS, YARD, Board, Game, Readings
from popcheck.model.board import SEATS
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.scene import reading_number

_POPS_A_ROUND, _GAMES_AT_ONCE = 48, 8192
_RESULTS = ("status", "mover", "pops", "captures", "came_up")


@dataclass(frozen=True)
class Batch:
    """Games to play. Player 0 always moves first."""

    game: Game
    policy: str
    games: int


@dataclass(frozen=True, eq=False)
class Played:
    """An entry for each game."""

    finished: NDArray[np.bool_]
    first_player_won: NDArray[np.bool_]
    pops: Words
    captures: Words
    came_up: NDArray[np.bool_]


class Simulator:
    """Compiled for a number of players, pieces and lane cells; the rest can vary by batch."""

    def __init__(self, board: Board, choices: Choices, base: Readings) -> None:
        updates = step_updates(board, choices, base)
        self._open = {
            reading_number(q).args[0]: q for q, among in choices.items() if len(among) > 1
        }
        self._loop = VectorLoop(
            [*updates, "quarter", "policy", *self._open], ["die", "luck"], updates
        )
        self._column = {name: index for index, name in enumerate(self._loop.fields)}

    def play(self, batches: Sequence[Batch], random: np.random.Generator) -> list[Played]:
        sizes = [batch.games for batch in batches]
        openings = np.array([self._opening(batch) for batch in batches], np.int16)
        batch_of = np.repeat(np.arange(len(batches), dtype=np.int16), sizes)
        results = np.empty((len(batch_of), len(_RESULTS)), np.int16)
        state, numbers, dealt = openings[:0], np.arange(0), 0
        while dealt < len(batch_of) or len(state):
            fresh = np.arange(dealt, min(dealt + _GAMES_AT_ONCE - len(state), len(batch_of)))
            dealt += len(fresh)
            numbers = np.concatenate([numbers, fresh])
            state = self._advance(np.concatenate([state, openings[batch_of[fresh]]]), random)
            over = state[:, self._column["status"]] != PLAYING
            results[numbers[over]] = state[over][:, [self._column[name] for name in _RESULTS]]
            state, numbers = state[~over], numbers[~over]
        return [_played(part) for part in np.split(results, np.cumsum(sizes)[:-1])]

    def _opening(self, batch: Batch) -> list[int]:
        board, readings = batch.game.board, batch.game.readings
        values = {"quarter": board.track // SEATS, "policy": POLICIES.index(batch.policy)}
        values |= {name: QUESTIONS[q].index(readings[q]) for name, q in self._open.items()}
        for player in range(board.players):
            values[f"start{player}"] = board.start(player)
            values |= {f"p{player}_{index}": YARD for index in range(board.pieces)}
        return [values.get(name, 0) for name in self._loop.fields]

    def _advance(self, state: Words, random: np.random.Generator) -> Words:
        games, fields = state.shape
        blocks = -(-games // WIDTH)
        padded = np.concatenate([state, np.repeat(state[:1], blocks * WIDTH - games, axis=0)])
        lanes = np.ascontiguousarray(padded.reshape(blocks, WIDTH, fields).transpose(0, 2, 1))
        streams = np.empty((blocks, _POPS_A_ROUND, 2, WIDTH), np.int16)
        # One draw gives the die, a coin (as the die's second six faces) and the choice of move.
        draws = random.integers(0, 12 * LUCK, (blocks, _POPS_A_ROUND, WIDTH), np.int16)
        streams[:, :, 1] = luck = draws // 12
        streams[:, :, 0] = draws - 12 * luck + 1
        self._loop.run(lanes, streams)
        return lanes.transpose(0, 2, 1).reshape(-1, fields)[:games]


def _played(results: Words) -> Played:
    status, mover, pops, captures, came_up = results.T
    return Played(status == WON, (status == WON) & (mover == 0), pops, captures, came_up > 0)
