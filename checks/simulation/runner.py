"""Playing batches of games to their ends."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from popcheck.checks.simulation.policies import LUCK, POLICIES
from popcheck.checks.simulation.turns import PLAYING, WON, step_updates
from popcheck.checks.simulation.vector import WIDTH, VectorLoop, Words
from popcheck.model import Board, Game, Readings
from popcheck.model.rules.catalogue import reading_number
from popcheck.model.rules.readings import Choices

_POPS_A_ROUND, _GAMES_AT_ONCE = 48, 2048
_RESULTS = ("status", "mover", "pops", "captures", "came_up", "disputed")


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
    disputed: Words
    """The first pop that the sensible player would have used otherwise under the base, or 0."""

    def __add__(self, more: "Played") -> "Played":
        pairs = zip(vars(self).values(), vars(more).values(), strict=True)
        return Played(*map(np.concatenate, pairs))


class Simulator:
    """Compiled for one board, but for its track and seats, which can vary by batch."""

    def __init__(
        self, board: Board, choices: Choices, base: Readings | None, disputes: bool = False
    ) -> None:
        updates = step_updates(board, choices, base, disputes)
        self.disputes, self._base, self._half = disputes, base, board.die * LUCK
        self._open = {
            reading_number(q).args[0]: q for q, among in choices.items() if len(among) > 1
        }
        self._loop = VectorLoop([*updates, "stretch", "policy", *self._open], ["draw"], updates)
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
        values = {"stretch": board.stretch, "policy": POLICIES.index(batch.policy)}
        values |= {
            name: readings.rules.of_play[q].index(readings[q]) for name, q in self._open.items()
        }
        if self._base and batch.game.set_up != Game(board, self._base).set_up:
            values |= {"came_up": 1, "disputed": 1}
        for player in range(board.players):
            values[f"start{player}"] = board.start(player)
            values |= {f"p{player}_{index}": at for index, at in enumerate(batch.game.set_up)}
        return [values.get(name, 0) for name in self._loop.fields]

    def _advance(self, state: Words, random: np.random.Generator) -> Words:
        games, fields = state.shape
        blocks = -(-games // WIDTH)
        padded = np.concatenate([state, np.repeat(state[:1], blocks * WIDTH - games, axis=0)])
        lanes = np.ascontiguousarray(padded.reshape(blocks, WIDTH, fields).transpose(0, 2, 1))
        # Centred on zero, so that a draw for the largest die still fits a word. Wider draws
        # are faster, as fewer of them are rejected.
        draws = random.integers(
            -self._half, self._half, (blocks, _POPS_A_ROUND, 1, WIDTH), np.int32
        )
        self._loop.run(lanes, draws.astype(np.int16))
        return lanes.transpose(0, 2, 1).reshape(-1, fields)[:games]


def _played(results: Words) -> Played:
    status, mover, pops, captures, came_up, disputed = results.T
    won = status == WON
    return Played(won, won & (mover == 0), pops, captures, came_up > 0, disputed)
