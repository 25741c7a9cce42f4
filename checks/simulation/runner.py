"""Playing batches of games to their ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, product

import numpy as np
from numpy.typing import NDArray

from popcheck.checks.conformance.comparison import compare_outcomes
from popcheck.checks.conformance.samples import samples_of, singles_in
from popcheck.checks.simulation.assembly import WIDTH
from popcheck.checks.simulation.policies import LUCK, POLICIES
from popcheck.checks.simulation.turns import PLAYING, WON, step_updates
from popcheck.checks.simulation.vector import VectorLoop, Words
from popcheck.checks.solver.symbolic_step import SymbolicStep
from popcheck.model import Board, Game, Position, Readings
from popcheck.model.rules.catalogue import reading_number
from popcheck.model.rules.readings import Choices
from popcheck.model.rules.viewpoint import from_turn
from popcheck.model.terms.program import flatten

_POPS_A_ROUND, _GAMES_AT_ONCE = 48, 2048
_RESULTS = ("status", "mover", "pops", "captures", "came_up", "disputed")
_BY_TURN = ("turns", "lost_turns")


@dataclass(frozen=True)
class Batch:
    """Games to play. Player 0 always moves first."""

    game: Game
    policy: str
    games: int
    but_sensible: int | None = None
    """One player who is sensible among random ones, for a simulator that goes `by_turn`."""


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
    winner: Words
    turns: Words
    lost_turns: Words
    """Those in which the player moved nothing. Both are 0 unless the simulator goes `by_turn`."""

    def __add__(self, more: "Played") -> "Played":
        pairs = zip(vars(self).values(), vars(more).values(), strict=True)
        return Played(*map(np.concatenate, pairs))


class Simulator:
    """Compiled for one board, but for its track and seats, which can vary by batch."""

    def __init__(
        self,
        board: Board,
        choices: Choices,
        base: Readings | None,
        disputes: bool = False,
        *,
        by_turn: bool = False,
    ) -> None:
        updates = step_updates(board, choices, base, disputes, by_turn)
        self.disputes, self._base, self._half = disputes, base, board.die * LUCK
        self._open = {reading_number(q).name: q for q, among in choices.items() if len(among) > 1}
        # Only the rules, or a choice among many moves, make large numbers. The tallies fit 16 bits.
        steps = SymbolicStep(board, choices).successors.transitions
        rows = ((it.guard, it.again, *it.memory, *(p.progress for p in it.pieces)) for it in steps)
        fields, bits = (
            [*updates, "stretch", "policy", *self._open],
            flatten(chain(*rows)).bits_needed(),
        )
        self._choices = sum(not it.action.declines for it in steps)
        bits = max(bits, 32 if self._choices * LUCK >= 2**15 else 16)
        # Any readings can be played, but single changes are the usual ones, and are made quick.
        usual = base or Readings({q: among[0] for q, among in choices.items()}, choices.rules)
        near = [usual, *(usual.replace({q: r}) for q in self._open.values() for r in choices[q])]
        self._settings = {it: n for n, it in enumerate(product(dict.fromkeys(near), POLICIES))}
        settings = [
            {**it.numbers, "policy": POLICIES.index(policy)} for it, policy in self._settings
        ]
        self._loop = VectorLoop(fields, ["draw"], updates, bits, settings)
        self._column = {name: index for index, name in enumerate(self._loop.fields)}

    def play(self, batches: Sequence[Batch], random: np.random.Generator) -> list[Played]:
        sizes = [batch.games for batch in batches]
        openings = np.array([self._fields(batch) for batch in batches], np.int16)
        settings = np.array([self._setting(batch) for batch in batches], np.int16)
        batch_of = np.repeat(np.arange(len(batches), dtype=np.int16), sizes)
        results = np.zeros((len(batch_of), len(_RESULTS + _BY_TURN)), np.int16)
        columns = [self._column[name] for name in _RESULTS + _BY_TURN if name in self._column]
        state, numbers, dealt = openings[:0], np.arange(0), 0
        while dealt < len(batch_of) or len(state):
            fresh = np.arange(dealt, min(dealt + _GAMES_AT_ONCE - len(state), len(batch_of)))
            dealt += len(fresh)
            numbers = np.concatenate([numbers, fresh])
            state = np.concatenate([state, openings[batch_of[fresh]]])
            state = self._advance(state, settings[batch_of[numbers]], random)
            over = state[:, self._column["status"]] != PLAYING
            results[numbers[over], : len(columns)] = state[over][:, columns]
            state, numbers = state[~over], numbers[~over]
        return [_played(part) for part in np.split(results, np.cumsum(sizes)[:-1])]

    def compare(self, game: Game) -> None:
        """Compares single steps of the random player with the reference, over a spread of draws."""
        board, samples = game.board, singles_in(samples_of(game))
        sides = 2 * board.die
        spread = np.linspace(-LUCK // 2, LUCK // 2 - 1, WIDTH * (self._choices // WIDTH + 1))
        offsets = [
            it * sides + coin
            for it in spread.astype(np.int16).reshape(-1, WIDTH)
            for coin in (0, board.die)
        ]
        cases = [(sample, offset) for sample in samples for offset in offsets]
        batch = Batch(game, "random", 1)
        rows = [self._fields(batch, it.step.position) for it, _ in cases]
        lanes = np.repeat(np.array(rows, np.int16)[:, :, None], WIDTH, axis=2)
        draws = np.array([offset + it.step.pop - 1 for it, offset in cases], np.int16)
        settings = np.full_like(draws, self._setting(batch))
        self._loop.run(lanes, draws[:, None, None, :].copy(), settings)
        by_sample = lanes.reshape(len(samples), len(offsets), -1, WIDTH)
        for sample, blocks in zip(samples, by_sample, strict=True):
            after = {tuple(row) for block in blocks for row in block.T.tolist()}
            if all(map(game.is_on_the_board, sample.outcomes)):
                compare_outcomes(
                    "the simulator", sample, {self._position(game, it) for it in after}
                )

    def _position(self, game: Game, row: Sequence[int]) -> Position:
        board, it = game.board, dict(zip(self._loop.fields, row, strict=True))
        players, mover = range(board.players), it["mover"]
        pieces = [tuple(sorted(it[f"p{p}_{i}"] for i in range(board.pieces))) for p in players]
        first = [*map(board.start, players)].index(it["start0"])
        memory = game.variables(first).memory_of([it[name] for name in game.variables().symbols])
        winner = mover if it["status"] == WON else None
        return Position(mover, tuple(from_turn(pieces, -first)), memory, winner)

    def _fields(self, batch: Batch, position: Position | None = None) -> list[int]:
        """The row of the state for a position, which is by default the opening."""
        game, board = batch.game, batch.game.board
        turn, pieces, memory, _ = position or Position(0, (game.set_up,) * board.players)
        values = {"stretch": board.stretch, "policy": POLICIES.index(batch.policy), "mover": turn}
        if batch.but_sensible is not None:
            values["policy"] = len(POLICIES) + batch.but_sensible
        values |= game.readings.numbers
        values |= zip(game.variables().symbols, game.variables(turn).values_in(memory), strict=True)
        if self._base and batch.game.set_up != Game(board, self._base).set_up:
            values |= {"came_up": 1, "disputed": 1}
        for owner, player in enumerate(from_turn(range(board.players), turn)):
            values[f"start{owner}"] = board.start(player)
            values |= {f"p{owner}_{index}": at for index, at in enumerate(pieces[player])}
        return [values.get(name, 0) for name in self._loop.fields]

    def _setting(self, batch: Batch) -> int:
        key = batch.game.readings, batch.policy
        return self._settings.get(key, -1) if batch.but_sensible is None else -1

    def _advance(self, state: Words, settings: Words, random: np.random.Generator) -> Words:
        games, fields = state.shape
        blocks = -(-games // WIDTH)
        padded = np.concatenate([state, np.repeat(state[:1], blocks * WIDTH - games, axis=0)])
        lanes = np.ascontiguousarray(padded.reshape(blocks, WIDTH, fields).transpose(0, 2, 1))
        # Centred on zero, so that a draw for the largest die still fits a word. Wider draws
        # are faster, as fewer of them are rejected.
        draws = random.integers(
            -self._half, self._half, (blocks, _POPS_A_ROUND, 1, WIDTH), np.int32
        )
        self._loop.run(lanes, draws.astype(np.int16), np.resize(settings, (blocks, WIDTH)))
        return lanes.transpose(0, 2, 1).reshape(-1, fields)[:games]


def _played(results: Words) -> Played:
    status, mover, pops, captures, came_up, disputed, turns, lost_turns = results.T
    won = status == WON
    return Played(
        won, won & (mover == 0), pops, captures, came_up > 0, disputed, mover, turns, lost_turns
    )
