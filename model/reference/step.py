"""A step: everything that may follow a pop, decided in the order of the manual's table of keys."""

from typing import NamedTuple

from popcheck.model.reference.board import YARD, Board, Counters, Piece, State
from popcheck.model.reference.formulas import Words, evaluate


class Move(NamedTuple):
    words: Words
    rules: set[str]  # those that take part in it
    changes: dict[Piece, int]  # the new progress of the piece played and of those sent back
    barred_by: set[str]


class Step(NamedTuple):
    after: State
    ends_turn: bool
    rules: frozenset[str]
    words: Words  # as a step's claim sees them
    changes: dict[Piece, int]


class Game(Board):
    def steps(self, state: State, pop: int) -> list[Step]:
        rules = self.in_force
        words: Words = self.position_words(state) | {"pop": pop}
        words["entry_face"] = bool(rules.true("entry_face", words))
        words["bonus_face"] = bool(rules.true("bonus_face", words))
        # Pieces with the same progress have the same move.
        moves = [self.move(words, p) for p in {p.progress: p for p in words["mine"]}.values()]
        legal = [move for move in moves if not move.barred_by]
        barred_by = {name for move in moves for name in move.barred_by}
        for known in (words, *(move.words for move in legal)):
            known.update(can_move=bool(legal), blocked_by=lambda name: name in barred_by)
        if names := rules.true("forfeit", words):
            return [self.step(self.no_move(words, names), self.next_turn(state), True)]
        if names := rules.true("void", words):
            return [self.step(self.no_move(words, names), state, False)]
        for key, wanted in (("first", True), ("last", False)):
            for _, when, body in rules.by_key[key]:
                says = [evaluate(when, m.words) and evaluate(body, m.words) for m in legal]
                legal = [m for m, said in zip(legal, says, strict=True) if said == wanted] or legal
        if not legal or rules.true("may_pass", words):
            legal.append(self.no_move(words, {"pass" if legal else "lost-pop"}))
        return [step for move in legal for step in self.endings(state, move)]

    def no_move(self, words: Words, names: set[str]) -> Move:
        words = words | {"others": words["mine"], "free_between": lambda a, b: 0}
        words |= dict.fromkeys(["origin", "reach", "target"], YARD)
        words |= dict.fromkeys(["entering", "capturing", "moved"], False)
        words |= dict.fromkeys(["path", "passed", "jumped", "landed_on", "sent_back"], [])  # noqa: RUF024
        words |= {"mine_after": words["mine"], "rivals_after": words["rivals"]}
        return Move(words, names, {}, set())

    def move(self, words: Words, mover: Piece) -> Move:
        rules, origin = self.in_force, mover.progress
        others = [piece for piece in words["mine"] if piece != mover]
        rest, held = others + words["rivals"], {piece.progress for piece in others}
        words = words | {"origin": origin, "entering": mover.waiting, "others": others}
        words["standing_on"] = lambda progress: self.standing_on(progress, rest)
        words["free_between"] = lambda a, b: len(set(range(a + 1, b)) - held)

        counted_by, words["reach"] = rules.values("move_to", words)[-1]
        paths = [path for rule, path in rules.values("path", words) if rule is counted_by]
        words["path"] = paths[0] if paths else words["between"](origin, words["reach"])
        words["target"] = target = rules.number("jump_to", words, words["reach"])
        met = {piece for progress in words["path"] for piece in self.standing_on(progress, rest)}
        words["passed"] = [piece for piece in sorted(met) if piece.on_track]
        words["jumped"] = [piece for piece in sorted(met) if piece.in_lane]
        if barred_by := rules.true("bar", words):
            return Move(words, set(), {}, barred_by)

        shared = rules.pieces("share", words)
        words["landed_on"] = [p for p in self.standing_on(target, rest) if p not in shared]
        if barred_by := rules.true("bar_landing", words):
            return Move(words, set(), {}, barred_by)

        sent_to, names = self.victims(words, rest)
        words.update(sent_back=list(sent_to), capturing=any(p.rival for p in sent_to), moved=True)
        names |= rules.true("share", words)
        names |= {r.name for key in ("move_to", "jump_to") for r, _ in rules.values(key, words)}
        if mover.waiting:
            names |= {"enter"} | rules.true("entry_face", words)
        elif mover.in_lane:
            names.add("lane-advance")
        elif target >= 0:
            names.add("turn-in" if self.in_lane(target) else "advance")
        return Move(words, names, {mover: target} | sent_to, set())

    def victims(self, words: Words, pieces: list[Piece]) -> tuple[dict[Piece, int], set[str]]:
        """Gives where the pieces that a move sends back go, and the rules that had a say."""
        rules = self.in_force
        named, spared = rules.pieces("send_back", words), rules.pieces("spare", words)
        sent = [piece for piece in pieces if piece in named and piece not in spared]
        names = rules.true("spare", words) if named & {*pieces} else set()
        for rule, most in rules.values("capture_at_most", words):
            if too_many := [piece for piece in sent if piece.rival][max(most, 0) :]:
                sent = [piece for piece in sent if piece not in too_many]
                names.add(rule.name)
        names |= {rule.name for rule, them in rules.values("send_back", words) if {*them} & {*sent}}
        for piece in sent:
            names |= {rule.name for rule, _ in rules.values("send_to", words | {"piece": piece})}
        return {p: rules.number("send_to", words | {"piece": p}, YARD) for p in sent}, names

    def endings(self, state: State, move: Move) -> list[Step]:
        """Plays the move, and gives a step for each way in which the game may go on."""
        rules, turn, words = self.in_force, state.turn, move.words
        rows = [list(own) for own in state.pieces]
        for piece, progress in move.changes.items():
            rows[(turn + piece.player) % self.players][piece.number] = progress
        pieces = tuple(tuple(sorted(own)) for own in rows)
        words["mine_after"], words["rivals_after"] = self.seen_by(turn, pieces)
        for player in sorted({piece.player for piece in move.changes}):
            winner = (turn + player) % self.players
            if names := self.winning_rules(winner, pieces):
                return [self.step(move, State(winner, pieces, (), winner), True, *names)]

        extra = rules.true("again", words) or rules.true("again_otherwise", words)
        again = extra or (set() if words["can_move"] else rules.true("retry", words))
        stops = rules.true("end_turn", words) if again else set()
        ways = [(True, stops)] if stops or not again else [(False, again)]
        if extra and not stops and rules.true("may_decline", words):
            ways.append((True, {"bonus-declined"}))
        steps = []
        for ends_turn, names in ways:
            step = self.step(move, state, ends_turn, *names)
            after = State(turn, pieces, self.next_counters(state, step.words))
            steps.append(step._replace(after=self.next_turn(after) if ends_turn else after))
        return steps

    def next_turn(self, state: State) -> State:
        return State((state.turn + 1) % self.players, state.pieces, self.lasting(state.counters))

    def lasting(self, counters: Counters) -> Counters:
        """Gives those of the counters that outlast a turn."""
        names = {rule.keys["counter"] for rule, _, _ in self.in_force.by_key["lasts"]}
        return tuple((name, value) for name, value in counters if name in names)

    def next_counters(self, state: State, words: Words) -> Counters:
        counters = dict(state.counters)
        for rule, value in self.in_force.values("next", words):
            most = self.pieces if rule.keys["most"] == "pieces" else int(rule.keys["most"])
            counters[rule.keys["counter"]] = min(value, most)
        return tuple(sorted((name, value) for name, value in counters.items() if value > 0))

    def step(self, move: Move, after: State, ends_turn: bool, *names: str) -> Step:
        rules = frozenset({*move.rules, *names} - {""})
        words = move.words | {"pops_again": not ends_turn, "wins": after.winner is not None}
        words["applied"] = lambda name: name in rules
        return Step(after, ends_turn, rules, words, move.changes)
