"""The board and the pieces, and the words that describe a position."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from popcheck.model.reference.formulas import BUILT_IN, Words, meaning_of
from popcheck.model.reference.rules import Rule, Rules

YARD = -1
_recent = lru_cache(maxsize=2048)
Pieces = tuple[tuple[int, ...], ...]  # each player's progresses, sorted
# Sorted by name, without those that are all 0. A counter of the players has a number for each.
Counters = tuple[tuple[str, Any], ...]


class State(NamedTuple):
    turn: int  # the winner, if there is one
    pieces: Pieces
    counters: Counters = ()
    winner: int | None = None  # set only when the game is over
    places: tuple[int, ...] = ()  # those who have finished, in a game that is played for places
    bonus: int = 0  # the length of the bonus move that comes next, if one does
    pop_due: bool = False  # a pop was earned before that bonus move


class Piece(NamedTuple):
    """A piece as one player sees it. Pieces sort by owner, and then by progress."""

    player: int
    progress: int
    number: int  # its index among its owner's pieces, which it keeps throughout a step
    counters: Counters  # its owner's, before the step
    cell: int
    start_cell: int
    mine: bool
    rival: bool
    waiting: bool
    on_start: bool
    on_track: bool
    in_lane: bool
    finished: bool
    paired: bool

    def word(self, name: str) -> Any:
        """Gives the value of `piece.NAME`."""
        return getattr(self, name) if name in _FACTS else dict(self.counters).get(name, 0)


_FACTS = {*Piece._fields} - {"number", "counters"}


class PastTheLane(int):
    """A number in a path from `round_the_track`. It means a track cell, however large it is."""


@dataclass
class Board:
    track: int
    lane: int
    pieces: int
    seats: tuple[int, ...]
    corners: int
    die: int
    marks: dict[str, tuple[int, ...]]
    rules: list[Rule]
    answers: dict[str, str]
    claims: dict[str, dict[str, str]]
    places: bool = False

    def __post_init__(self) -> None:
        self.players, self.side = len(self.seats), self.track // self.corners
        # One step changes few pieces, so these are asked the same again and again.
        self.colour, self.piece = _recent(self._colour), _recent(self._piece)
        self.paired, self.wins_by = _recent(self._paired), _recent(self._wins_by)
        self.own_counters = _recent(self._own_counters)
        self.in_force = rules = Rules(self.rules, self.answers)
        self.parsed_claims = [
            (name, key, meaning_of(keys.get("when", "true")), meaning_of(text))
            for name, keys in self.claims.items()
            for key, text in keys.items()
        ]
        self.words = words = BUILT_IN | {"yard": YARD, "track": self.track, "lane": self.lane}
        words |= {"pieces": self.pieces, "corners": self.corners, "die": self.die}
        words["around"] = self.around
        self.lane_start = words["lane_start"] = rules.number("lane_start", words)
        self.goal = words["goal"] = self.lane_start + self.lane
        self.lane_end = words["lane_end"] = rules.number("lane_end", words)
        self.finish_line = rules.number("finish_line", words)
        marks = {"safe": (), "again": (), "warp": ()} | self.marks
        words |= {
            "starts": self.marked((0,)),
            "marks": {name.replace("-", "_"): self.marked(at) for name, at in marks.items()},
            "on_track": self.on_track,
            "in_lane": self.in_lane,
            "finished": lambda progress: progress >= self.finish_line,
            "between": lambda a, b: list(range(min(a, b) + 1, max(a, b))),
            "round_the_track": lambda a, b: [PastTheLane(n) for n in range(a + 1, b)],
        }

    def marked(self, distances: tuple[int, ...]) -> list[int]:
        return [p for p in range(self.lane_start) if p % self.side in distances]

    def around(self, n: int) -> int:
        return n + self.track if n < 0 else n - self.track if n >= self.track else n

    def on_track(self, progress: int) -> bool:
        return 0 <= progress < self.lane_start

    def in_lane(self, progress: int) -> bool:
        return progress >= self.lane_start

    def opening(self, turn: int) -> State:
        out = self.in_force.number("begin_on_start", self.words)
        own = tuple(sorted(0 if number < out else YARD for number in range(self.pieces)))
        return State(turn, (own,) * self.players)

    def counters_of(self, player: int, counters: Counters) -> dict[str, int]:
        """Gives one player's value of each of the players' counters."""
        names = [name for name, scope in self.in_force.scopes.items() if scope == "player"]
        return dict.fromkeys(names, 0) | {
            name: of[player] for name, of in counters if name in names
        }

    def seen_by(
        self, viewer: int, pieces: Pieces, counters: Counters = ()
    ) -> tuple[list[Piece], list[Piece]]:
        """Gives the viewer's pieces, and the opponents' in the order of their turns."""
        seen: list[Piece] = []
        for player in range(self.players):
            owner = (viewer + player) % self.players
            start = (self.seats[owner] - self.seats[viewer]) * self.side
            seen += self.colour(player, start, pieces[owner], self.own_counters(owner, counters))
        return seen[: self.pieces], seen[self.pieces :]

    def _own_counters(self, owner: int, counters: Counters) -> Counters:
        return tuple(self.counters_of(owner, counters).items())

    def _colour(
        self, player: int, start: int, own: tuple[int, ...], counters: Counters
    ) -> list[Piece]:
        """Gives one player's pieces."""
        facts = enumerate(zip(own, self.paired(own), strict=True))
        return [self.piece(player, start, p, n, counters, paired) for n, (p, paired) in facts]

    def _paired(self, own: tuple[int, ...]) -> list[bool]:
        return [p >= 0 and sum(self.same_cell(p, q) for q in own) > 1 for p in own]

    def _piece(
        self, player: int, start: int, p: int, number: int, counters: Counters, paired: bool
    ) -> Piece:
        return Piece(
            player=player,
            progress=p,
            number=number,
            counters=counters,
            cell=(start + p) % self.track if self.on_track(p) else -1,
            start_cell=start % self.track,
            mine=player == 0,
            rival=player != 0,
            waiting=p == YARD,
            on_start=self.on_track(p) and p % self.track == 0,
            on_track=self.on_track(p),
            in_lane=self.in_lane(p),
            finished=p >= self.finish_line,
            paired=paired,
        )

    def same_cell(self, a: int, b: int) -> bool:
        """Compares two progresses of one player. A whole lap can bring a piece to its start."""
        return a == b or (self.on_track(a) and self.on_track(b) and abs(a - b) == self.track)

    def standing_on(self, progress: int, pieces: list[Piece]) -> list[Piece]:
        if isinstance(progress, PastTheLane):
            return [p for p in pieces if p.on_track and progress in (p.cell, p.cell + self.track)]
        if self.on_track(progress):
            return [p for p in pieces if p.cell == progress % self.track]
        in_my_lane = self.lane_start <= progress <= self.lane_end
        return [p for p in pieces if in_my_lane and p.mine and p.progress == progress]

    def extremes(self, mover: Piece | None) -> Words:
        """Gives the words `rearmost` and `foremost`, unless a counter hides them."""

        def one_each(pieces: list[Piece], sign: int) -> list[Piece]:
            def rank(p: Piece) -> tuple[int, bool, int]:
                is_mover = mover is not None and p.mine and p.number == mover.number
                return sign * p.progress, is_mover, p.number

            owners = sorted({piece.player for piece in pieces})
            return [min((p for p in pieces if p.player == owner), key=rank) for owner in owners]

        words = {"rearmost": lambda of: one_each(of, 1), "foremost": lambda of: one_each(of, -1)}
        return {name: it for name, it in words.items() if name not in self.in_force.scopes}

    def winning_rules(self, player: int, pieces: Pieces) -> set[str]:
        return self.wins_by(pieces[player])

    def _wins_by(self, own: tuple[int, ...]) -> set[str]:
        mine = self.colour(0, 0, own, self.own_counters(0, ()))
        return self.in_force.true("win", self.words | {"mine": mine})

    def position_words(self, state: State) -> Words:
        mine, rivals = self.seen_by(state.turn, state.pieces, state.counters)
        words = self.words | self.extremes(None) | dict.fromkeys(self.in_force.scopes, 0)
        words |= dict(state.counters) | self.counters_of(state.turn, state.counters)
        words["standing_on"] = lambda progress: self.standing_on(progress, mine + rivals)
        return words | {"players": self.players, "mine": mine, "rivals": rivals}
