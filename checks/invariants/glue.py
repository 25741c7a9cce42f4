"""Ties the proofs, which speak of one step seen from one chair, to what `Game.outcomes` returns.

Seats, cells, the next player and the winner are worked out here afresh. Nothing below may ask the
board or the viewpoint for them, since those are what is being checked.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import permutations
from random import Random

from popcheck.checks.invariants.forgeries import weak_statement
from popcheck.checks.results import Counterexample, Finding, Findings
from popcheck.checks.routes.playouts import without_loops
from popcheck.model import YARD, Board, Game, InputError, Position, Replay, Step
from popcheck.model.properties import has_own_win
from popcheck.model.rules import viewpoint
from popcheck.model.rules.geometry import BoardView, Piece
from popcheck.model.rules.readings import only
from popcheck.model.rules.state import State
from popcheck.model.rules.turn import successors_of

METHOD = "played games, judged on the physical board"
_POPS_A_GAME, _POPS_BETWEEN_COMPARISONS = 1500, 40


@dataclass(frozen=True)
class Glue:
    refuted: Mapping[str, Counterexample] = field(default_factory=dict)
    disagreement: str = ""
    """How the game that is played differs from the one that the proofs are about."""

    def applied_to(self, findings: Findings) -> dict[str, Finding]:
        """A refutation stands, since it has been played. Every other verdict leans on the glue."""
        found = {name: withdrawn(it, self.disagreement) for name, it in findings.items()}
        for name, example in self.refuted.items():
            if name in found and found[name].verdict not in ("refuted", "waived"):
                found[name] = Finding("refuted", str(example.replay.game.board), METHOD, example)
        return found


def withdrawn(finding: Finding, disagreement: str) -> Finding:
    if not disagreement or finding.verdict not in ("proved", "tested"):
        return finding
    return replace(finding, verdict="unknown", note=f"Withdrawn: {disagreement}.")


def check_glue(games: Sequence[Game], *, any_seats: bool = False) -> Glue:
    """Every mover of these games. With `any_seats`, also the cells of every other seating."""
    refuted, disagreement = dict[str, Counterexample](), weak_statement(games[0].rules)
    if any_seats:
        disagreement = disagreement or _misplaced_start(games[0])
        games = [*games, *(Game(board, games[0].readings) for board in _out_of_order(games))]
    for game in games:
        referee = _Referee(game)
        referee.play()
        refuted = referee.refuted | refuted
        disagreement = disagreement or referee.disagreement or referee.compare_everywhere()
    return Glue(refuted, disagreement)


def _start(board: Board, player: int) -> int:
    return board.seats[player] * (board.track // board.corners)


def _out_of_order(games: Sequence[Game]) -> list[Board]:
    """A seating that no rotation or reflection turns into a standard one, if there is room."""
    board = games[0].board
    players = min(max(game.board.players for game in games), 3)
    return [replace(board, seats=(board.corners - 1, 0, 1)[:players])] if board.corners > 2 else []


def _misplaced_start(game: Game) -> str:
    corners = range(game.board.corners)
    for seats in (seats for n in corners for seats in permutations(corners, n + 1)):
        board, players = replace(game.board, seats=seats), len(seats)
        for turn in range(players):
            starts = tuple(_start(board, (turn + n) % players) for n in range(players))
            if viewpoint.view_for(board, only(game.readings), turn).starts != starts:
                return f"on the {board}, player {turn} does not see the others where they sit"
    return ""


class _Referee:
    def __init__(self, game: Game) -> None:
        self._game, self._board, self._players = game, game.board, len(game.board.seats)
        self._choices = only(game.readings)
        self.refuted: dict[str, Counterexample] = {}
        self.disagreement = ""

    def _square(self, player: int, progress: int) -> int | None:
        """The cell of the track, if the piece is on it."""
        on_track = YARD < progress < self._game.lane_start
        return (_start(self._board, player) + progress) % self._board.track if on_track else None

    def play(self) -> None:
        """A random game from the opening, with every outcome of each step judged."""
        game, random = self._game, Random(0)
        position, steps = game.opening(), list[Step]()
        for opening in game.openings():
            for pop in self._board.faces:
                self._judge([], Step(opening, pop))
        while len(steps) < _POPS_A_GAME and position.winner is None and not self.disagreement:
            step = Step(position, random.choice(self._board.faces))
            if len(steps) % _POPS_BETWEEN_COMPARISONS == 0:
                self.disagreement = self._compare(step)
            outcomes = self._judge(steps, step)
            if not outcomes or not game.is_on_the_board(position := random.choice(outcomes)):
                return
            steps.append(step)

    def _judge(self, before: list[Step], step: Step) -> list[Position]:
        game, outcomes = self._game, self._game.successors(*step)
        for outcome, ends in outcomes.items():
            for name, fault in self._faults(step.position, outcome, ends):
                if name not in self.refuted and name not in game.rules.waived:
                    replay = without_loops(Replay(game, tuple(before), step.position))
                    words = f"from {game.word(step.position)}, a pop of {step.pop} leads to "
                    words += f"{game.word(outcome)}: {fault}"
                    self.refuted[name] = Counterexample(replay.then(step.pop, outcome), words)
                    self.disagreement = self.disagreement or self._compare(step)
        return list(outcomes)

    def _faults(self, before: Position, after: Position, ends: bool) -> Iterator[tuple[str, str]]:
        mover, game = before.turn, self._game
        due = (mover + 1) % self._players if ends and after.winner is None else mover
        if after.turn != due:
            yield "turn-order", f"player {due} should be next"
        if after.pieces == before.pieces and after.winner is None:
            return
        has_goal = game.end == game.lane_start + self._board.lane
        is_home = min(after.pieces[mover]) >= (game.end if has_goal else game.lane_start)
        winners = (None, mover) if has_own_win(self._choices) else (mover if is_home else None,)
        if after.winner not in winners:
            yield "earned-win", "the winner is the mover, once all of its pieces have finished"
        for player, (had, has) in enumerate(zip(before.pieces, after.pieces, strict=True)):
            if player != mover and had != has:
                held = {self._square(mover, at) for at in after.pieces[mover]} - {None}
                gone = Counter(had) - Counter(has)
                if any(self._square(player, at) not in held for at in gone):
                    yield "piece-conservation", f"nothing landed on player {player}'s piece"

    def compare_everywhere(self) -> str:
        steps = (Step(position, pop) for position, pops in self._trials() for pop in pops)
        return next(filter(None, map(self._compare, steps)), "")

    def _trials(self) -> Iterator[tuple[Position, Iterable[int]]]:
        """For each mover: onto and past another piece, and near the end of the game."""
        game, board = self._game, self._board
        waiting = (YARD,) * board.pieces
        home = tuple(game.end - n * (game.room(game.end) == 1) for n in range(board.pieces))
        for mover in range(self._players):
            others = (player for player in range(self._players) if player != mover)
            arrangements: list[tuple[dict[int, tuple[int, ...]], Iterable[int]]] = [
                ({}, board.faces),
                ({mover: (game.lane_start - 1, *home[:-1])}, board.faces),
                ({mover: (YARD, game.lane_start - 1, *home[:-2])[-board.pieces :]}, board.faces),
            ]
            for behind in (1, game.lane_start - 1):
                arrangements.append(({mover: (*waiting, behind, behind + 1)[2:]}, (1, 2)))
            for rival in others:
                at = (_start(board, mover) + 3 - _start(board, rival)) % board.track
                arrangements.append(({mover: (*waiting[1:], 1), rival: (*waiting[1:], at)}, (2, 3)))
            for placed, pops in arrangements:
                pieces = (tuple(sorted(placed.get(p, waiting))) for p in range(self._players))
                position = Position(mover, tuple(pieces))
                if not any(map(game.is_home, position.pieces)):
                    yield position, pops

    def _compare(self, step: Step) -> str:
        game, (position, pop) = self._game, step
        if not game.is_on_the_board(position):
            return ""
        expected = self._as_proved(step)
        agrees = expected == dict(game.successors(position, pop))
        # A position that a broken rule has led to may be refused. That is for the invariants.
        with suppress(InputError):
            agrees = agrees and expected.keys() == set(game.outcomes(position, pop))
        return (
            ""
            if agrees
            else f"on the {self._board}, a pop of {pop} at {game.word(position)} does not lead "
            "where it does in the proofs"
        )

    def _as_proved(self, step: Step) -> dict[Position, bool]:
        """The outcomes by the rules alone, each with whether it may end the turn."""
        board, (position, pop), players = self._board, step, self._players
        order = [(position.turn + n) % players for n in range(players)]
        starts = tuple(_start(board, player) for player in order)
        view = BoardView(board, self._choices, board.track // board.corners, board.lane, starts)

        def piece(owner: int, at: int) -> Piece:
            in_lane = board.track + (board.lane + 1) * owner + at - self._game.lane_start
            square = self._square(order[owner], at)
            return Piece(
                owner, at, -1 - owner if at == YARD else in_lane if square is None else square
            )

        # The proofs take a colour's pieces in any order, and play has them sorted.
        own, *rivals = (
            tuple(piece(owner, at) for at in reversed(position.pieces[player]))
            for owner, player in enumerate(order)
        )
        rules, outcomes = self._game.rules, dict[Position, bool]()
        state = State(view, own, sum(rivals, ()), rules.counts_in(position.memory), len(own))
        for transition in successors_of(state, pop).transitions:
            pieces = (
                sorted(
                    viewpoint.known(p.progress)
                    for p in transition.pieces
                    if order[p.owner] == player
                )
                for player in range(players)
            )
            outcome = Position(
                order[0 if transition.again or transition.won else 1 % players],
                tuple(map(tuple, pieces)),
                rules.memory_of([*map(viewpoint.known, transition.memory)]),
                order[0] if transition.won else None,
            )
            outcomes[outcome] = outcomes.get(outcome, False) or not transition.again
        return outcomes
