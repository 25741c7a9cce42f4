"""A step: what may follow a pop."""

from types import SimpleNamespace
from typing import NamedTuple

from popcheck.model.language.syntax import parse
from popcheck.model.reference.formulas import BUILT_IN, Words, evaluate
from popcheck.model.reference.rules import Rule, Rules

YARD = -1
Pieces = tuple[tuple[int, ...], ...]


class State(NamedTuple):
    turn: int
    pieces: Pieces
    counters: tuple[tuple[str, int], ...] = ()
    winner: int | None = None


class Piece(NamedTuple):
    player: int
    number: int  # tells apart the pieces of one player
    progress: int
    cell: int
    mine: bool
    rival: bool
    waiting: bool
    on_start: bool
    on_track: bool
    in_lane: bool
    finished: bool
    paired: bool


class Move(NamedTuple):
    words: Words
    rules: set[str]
    barred_by: set[str]
    mover: Piece | None
    sent_to: dict[Piece, int]


class Step(NamedTuple):
    after: State
    ends_turn: bool
    rules: frozenset[str]
    move: Move
    words: Words


class Game:
    def __init__(
        self,
        track: int,
        lane: int,
        pieces: int,
        seats: tuple[int, ...],
        corners: int,
        die: int,
        marks: dict[str, tuple[int, ...]],
        rules: list[Rule],
        answers: dict[str, str],
        claims: dict[str, dict[str, str]],
    ) -> None:
        self.track, self.pieces, self.seats, self.die = track, pieces, seats, die
        self.players, self.side = len(seats), track // corners
        self.rules = Rules(rules, answers)
        self.claims = {n: {k: parse(v) for k, v in c.items()} for n, c in claims.items()}
        words = BUILT_IN | {"yard": YARD, "track": track, "lane": lane, "pieces": pieces}
        words |= {"corners": corners, "die": die, "around": self.around}
        self.lane_start = words["lane_start"] = self.rules.number("lane_start", words)
        self.goal = words["goal"] = self.lane_start + lane
        self.lane_end = words["lane_end"] = self.rules.number("lane_end", words)
        self.finish_line = self.rules.number("finish_line", words)
        self.begin_on_start = self.rules.number("begin_on_start", words)

        def from_every_start(distances: tuple[int, ...]) -> list[int]:
            return [p for p in range(self.lane_start) if p % self.side in distances]

        marked = {n: from_every_start(tuple(d % self.side for d in m)) for n, m in marks.items()}
        self.board_words = words | {
            "starts": from_every_start((0,)),
            "marks": SimpleNamespace(**{"safe": [], "again": [], "warp": []} | marked),
            "on_track": self.on_track,
            "in_lane": self.in_lane,
            "finished": lambda progress: progress >= self.finish_line,
            "between": lambda a, b: list(range(min(a, b) + 1, max(a, b))),
            "round_the_track": lambda a, b: [p % track for p in range(a + 1, b)],
        }

    def around(self, n: int) -> int:
        return n + self.track if n < 0 else n - self.track if n >= self.track else n

    def on_track(self, progress: int) -> bool:
        return 0 <= progress < self.lane_start

    def in_lane(self, progress: int) -> bool:
        return progress >= self.lane_start

    def opening(self, turn: int) -> State:
        own = (YARD,) * (self.pieces - self.begin_on_start) + (0,) * self.begin_on_start
        return State(turn, (own,) * self.players)

    def seen_by(self, turn: int, pieces: Pieces) -> list[Piece]:
        seen = []
        for player in range(self.players):
            owner = (turn + player) % self.players
            start = (self.seats[owner] - self.seats[turn]) * self.side
            own = pieces[owner]
            cells = [(start + p) % self.track if self.on_track(p) else -1 for p in own]
            for number, (p, cell) in enumerate(zip(own, cells, strict=True)):
                seen.append(
                    Piece(
                        player,
                        number,
                        p,
                        cell,
                        player == 0,
                        player != 0,
                        p == YARD,
                        cell >= 0 and p % self.track == 0,
                        self.on_track(p),
                        self.in_lane(p),
                        p >= self.finish_line,
                        cell >= 0 and cells.count(cell) > 1,
                    )
                )
        return seen

    def standing_on(self, progress: int, pieces: list[Piece]) -> list[Piece]:
        if self.on_track(progress):
            return [piece for piece in pieces if piece.cell == progress % self.track]
        if self.lane_start <= progress <= self.lane_end:
            return [piece for piece in pieces if piece.mine and piece.progress == progress]
        return []

    def has_won(self, player: int, pieces: Pieces) -> bool:
        mine = [piece for piece in self.seen_by(player, pieces) if piece.mine]
        return bool(self.rules.true("win", self.board_words | {"mine": mine}))

    def position_words(self, state: State) -> Words:
        everyone = self.seen_by(state.turn, state.pieces)
        counters = dict.fromkeys(self.rules.counters, 0) | dict(state.counters)
        return (
            self.board_words
            | counters
            | {
                "players": self.players,
                "mine": [piece for piece in everyone if piece.mine],
                "rivals": [piece for piece in everyone if piece.rival],
                "standing_on": lambda progress: self.standing_on(progress, everyone),
            }
        )

    def move(self, words: Words, mover: Piece | None) -> Move:
        rules = self.rules
        others = [piece for piece in words["mine"] if piece != mover]
        rest = others + words["rivals"]
        words = dict(words)
        words |= {
            "origin": mover.progress if mover else YARD,
            "entering": mover is not None and mover.waiting,
            "others": others,
            "standing_on": lambda progress: self.standing_on(progress, rest),
            "free_between": lambda a, b: len(
                set(words["between"](a, b)) - {p.progress for p in others}
            ),
            "moved": mover is not None,
        }
        if mover is None:
            words |= {"reach": YARD, "target": YARD, "capturing": False}
            words |= {k: [] for k in ("path", "passed", "jumped", "landed_on", "sent_back")}
            return Move(words, set(), set(), None, {})
        words["reach"] = rules.number("move_to", words)
        paths = list(rules.values("path", words))
        words["target"] = rules.number("jump_to", words, words["reach"])
        words["path"] = paths[-1][1] if paths else words["between"](mover.progress, words["reach"])
        met = [piece for p in words["path"] for piece in self.standing_on(p, rest)]
        words["passed"] = [piece for piece in rest if piece in met and piece.on_track]
        words["jumped"] = [piece for piece in rest if piece in met and piece.in_lane]
        barred_by = rules.true("bar", words)
        shared = rules.items("share", words)
        words["landed_on"] = [p for p in self.standing_on(words["target"], rest) if p not in shared]
        barred_by = barred_by or rules.true("bar_landing", words)
        named, spared = rules.items("send_back", words), rules.items("spare", words)
        sent = [piece for piece in rest if piece in named and piece not in spared]
        most = rules.number("capture_at_most", words, len(rest))
        captured = [piece for piece in sent if piece.rival][: max(most, 0)]
        sent = [piece for piece in sent if piece.mine] + captured
        sent_to = {p: rules.number("send_to", words | {"piece": p}, YARD) for p in sent}
        words |= {"sent_back": sent, "capturing": bool(captured)}
        took_part = {r.name for k in ("move_to", "jump_to") for r, _ in rules.values(k, words)}
        took_part |= {
            r.name for r, named in rules.values("send_back", words) if set(named) & set(sent)
        }
        return Move(words, took_part, barred_by, mover, sent_to)

    def steps(self, state: State, pop: int) -> list[Step]:
        rules = self.rules
        words: Words = self.position_words(state) | {"pop": pop}
        words["entry_face"] = bool(rules.true("entry_face", words))
        words["bonus_face"] = bool(rules.true("bonus_face", words))
        moves = [
            self.move(words, piece) for piece in {p.progress: p for p in words["mine"]}.values()
        ]
        legal = [move for move in moves if not move.barred_by]
        barred_by = {name for move in moves for name in move.barred_by}
        known = {"can_move": bool(legal), "blocked_by": barred_by.__contains__}
        stay = self.move(words | known, None)
        if names := rules.true("forfeit", words):
            return self.conclude(state, stay._replace(rules=names), "forfeit")
        if names := rules.true("void", stay.words):
            return self.conclude(state, stay._replace(rules=names), "void")
        legal = [move._replace(words=move.words | known) for move in legal]
        for key, wanted in (("first", True), ("last", False)):
            for _, when, body in rules.formulas[key]:
                legal = [
                    m
                    for m in legal
                    if (evaluate(when, m.words) and evaluate(body, m.words)) == wanted
                ] or legal
        if not legal or rules.true("may_pass", stay.words):
            legal.append(stay)
        return [step for move in legal for step in self.conclude(state, move)]

    def conclude(self, state: State, move: Move, how: str = "") -> list[Step]:
        rules, turn = self.rules, state.turn
        rows = [list(own) for own in state.pieces]
        changes = move.sent_to | ({move.mover: move.words["target"]} if move.mover else {})
        for piece, progress in changes.items():
            rows[(turn + piece.player) % self.players][piece.number] = progress
        pieces = tuple(tuple(sorted(own)) for own in rows)
        seen = self.seen_by(turn, pieces)
        words = move.words | {
            "mine_after": [p for p in seen if p.mine],
            "rivals_after": [p for p in seen if p.rival],
        }

        def step(after: State, ends_turn: bool, names: set[str]) -> Step:
            names = move.rules | names
            last = {
                "pops_again": not ends_turn,
                "wins": after.winner is not None,
                "applied": names.__contains__,
            }
            return Step(after, ends_turn, frozenset(names), move, words | last)

        for player in sorted({piece.player for piece in changes}):
            if self.has_won(winner := (turn + player) % self.players, pieces):
                return [step(State(winner, pieces, (), winner), True, {"win"})]
        passes = State((turn + 1) % self.players, pieces)
        if how == "void":
            return [step(state, False, set())]
        if how == "forfeit" or rules.true("end_turn", words):
            return [step(passes, True, set())]
        extra = rules.true("again", words) or rules.true("again_otherwise", words)
        retry = set() if extra or words["can_move"] else rules.true("retry", words)
        if not extra and not retry:
            return [step(passes, True, set())]
        stays = step(State(turn, pieces), False, extra | retry)
        most = {
            r.keys["counter"]: evaluate(body, self.board_words)
            for r, _, body in rules.formulas["most"]
        }
        counters = {
            r.keys["counter"]: min(n, most[r.keys["counter"]])
            for r, n in rules.values("next", stays.words)
        }
        kept = tuple(sorted((name, n) for name, n in counters.items() if n > 0))
        steps = [stays._replace(after=State(turn, pieces, kept))]
        if extra and rules.true("may_decline", words):
            steps.append(step(passes, True, {"bonus-declined"}))
        return steps
