"""What is wrong with an answer, in words, and the part of the rules that decides the case.

A question is blamed only if one of its rules took part, or if another of its readings would give
the engine's very answer. Otherwise no clause is cited.
"""

from collections.abc import Iterator

from popcheck.checks.gate.judge.differences import AnswerDiff, difference
from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.checks.gate.results import Blame
from popcheck.model import YARD, Play
from popcheck.model.explanation import explain
from popcheck.model.notation import write_progress
from popcheck.model.position import visible
from popcheck.model.rules.readings import only

_GRANT_A_POP = ("void", "again", "again_otherwise", "retry")
_MOVES = ("enter", "advance", "turn-in", "lane-advance")
_KINDS = {
    **dict.fromkeys(("spared", "taken", "taken-from-lane", "garbled"), "capture"),
    **dict.fromkeys(("again", "passes", "next", "idle", "ending", "empty"), "turn"),
    "winner": "winner",
}


def blame_for(referee: Referee, case: Case, found: AnswerDiff | None = None) -> Blame:
    """The blame for an answer that is known to be wrong: for this difference, or its first."""
    return Inquiry(referee, case, found or difference(referee, case)).blame()


def _kind_of(found: AnswerDiff, pop: int, lane_start: int) -> str:
    """The part of the rules: entry, track, lane, capture, turn or winner."""
    if found.sort in _KINDS or found.origin is None:
        return _KINDS.get(found.sort, "turn")
    if found.origin == YARD:
        return "entry"
    return "lane" if found.origin + pop >= lane_start else "track"


class Inquiry:
    def __init__(self, referee: Referee, case: Case, found: AnswerDiff) -> None:
        self._referee, self._case, self._found = referee, case, found
        self._board = referee.board_for(case.board)
        self._game, self._mover = referee.game_on(case.board), case.position.turn
        self._why = explain(self._board, referee.readings, referee.states(case)[0], case.pop)

    @property
    def rules(self) -> tuple[str, ...]:
        """The rules that bar the move in question, or else those that lead to the right outcome."""
        if self._found.sort == "illegal":
            barred = (r.rules for r in self._why.refusals if r.origin == self._found.origin)
            return next(barred, ())
        return self._play.rules if self._play else ()

    @property
    def deciding_rule(self) -> str:
        """The rule that bars the move which is made, or grants the pop which is not."""
        if self._found.sort == "passes":
            return self._fired(*_GRANT_A_POP)
        return next(iter(self.rules), "") if self._found.sort == "illegal" else ""

    def blame(self) -> Blame:
        worded = getattr(self, f"_{self._found.sort.replace('-', '_')}")
        problem, topic = self._wrong_bonus() or worded()
        kind = _kind_of(self._found, self._case.pop, self._game.lane_start)
        return Blame(kind, problem, topic, self.deciding_rule)

    @property
    def _play(self) -> Play | None:
        return next((p for p in self._why.plays if visible(p.outcome) == self._found.right), None)

    def _place(self, progress: int | None) -> str:
        assert progress is not None
        if not YARD <= progress <= self._game.end:
            return f"{progress}, which is off the board"
        return "the yard" if progress == YARD else write_progress(progress, self._game.lane_start)

    @property
    def _piece(self) -> str:
        origin = self._found.origin
        return "a waiting piece" if origin == YARD else f"the piece on {self._place(origin)}"

    @property
    def _step(self) -> str:
        found = self._found
        if found.origin is None:
            return f"a {self._case.pop} that moves nothing"
        if self._play and self._play.bonus_moves and self._play.origin is not None:
            first = self._way(self._play.origin, self._play.target)
            return f"the move {first} with {self._bonuses(self._play)}"
        return f"the move {self._way(found.origin, found.target)}"

    def _way(self, origin: int | None, target: int | None) -> str:
        return f"from {self._place(origin)} to {self._place(target)}"

    def _bonuses(self, play: Play) -> str:
        ways = " and ".join(self._way(*move) for move in play.bonus_moves)
        return f"bonus moves {ways}" if play.bonus_moves[1:] else f"a bonus move {ways}"

    def _wrong_bonus(self) -> tuple[str, str] | None:
        """Where the engine makes a legal move, and not the bonus moves that it earns."""
        found = self._found
        for play in self._why.plays if found.sort in ("illegal", "misplaced") else ():
            is_made = found.origin is not None and (play.origin, play.target) == found[1:3]
            if is_made and play.bonus_moves:
                granting = (it.name for it in only(self._game.readings).with_key("bonus_steps"))
                problem = (
                    f"the move {self._way(play.origin, play.target)} lacks what it earns, "
                    f"such as {self._bonuses(play)}"
                )
                return problem, self._topic(next(filter(play.rules.__contains__, granting), ""))
        return None

    def _illegal(self) -> tuple[str, str]:
        move = f"{self._piece} moves to {self._place(self._found.target)}"
        if not self.rules:
            return f"{move}, beside the move that a {self._case.pop} gives it", ""
        return f"{move}, which it may not", self._topic(self.rules[0])

    def _misplaced(self) -> tuple[str, str]:
        assert self._play
        given, right = self._place(self._found.target), self._place(self._play.target)
        return f"{self._piece} moves to {given}, in place of {right}", self._moving_topic()

    def _missing(self) -> tuple[str, str]:
        found, own = self._found, self._case.position.pieces[self._mover]
        if found.origin is None:
            return f"a {self._case.pop} should move other players' pieces, which is not offered", ""
        problem = f"{self._step} is legal, but is not offered"
        if not self._referee.complete:
            problem = f"no move is made, although {self._step} is legal"
        in_the_way = self._pieces_in_the_way()
        if not in_the_way:
            return problem, self._moving_topic()
        if found.target in own:
            problem += "; a piece of its own colour stands there"
        # The rule for such a move decides nothing here if the engine makes it on a clear path.
        clear = [list(colour) for colour in self._case.position.pieces]
        for player, progress in in_the_way:
            clear[player].remove(progress)
            clear[player].insert(0, YARD)
        cleared = self._case.position._replace(pieces=tuple(map(tuple, clear)))
        for question, rival in self._rivals_that_agree():
            plays = explain(self._board, rival.readings, cleared, self._case.pop).plays
            if any((play.origin, play.target) == found[1:3] for play in plays):
                return problem, question
        return problem, ""

    def _spared(self) -> tuple[str, str]:
        topic = self._decider() if self._found.origin == YARD else ""
        topic = topic or self._topic(self._fired("send_back"))
        if self._found.strays:
            return self._strays, topic
        if self._is_landed_on():
            return "the piece that is landed on does not go to its yard", topic
        return f"{self._victim} is not sent back by {self._step}", topic

    def _taken(self) -> tuple[str, str]:
        if self._is_landed_on():
            topic = self._topic(self._fired("share", "spare", "capture_at_most")) or self._decider()
            return f"{self._victim} {self._goes('is sent back')}, although it may stay there", topic
        problem = f"{self._victim} {self._goes('leaves its place')}, although it is not landed on"
        return problem, self._topic("capture")

    def _taken_from_lane(self) -> tuple[str, str]:
        return f"{self._victim} {self._goes('is taken out of its lane')}", "lane-privacy"

    def _again(self) -> tuple[str, str]:
        problem = f"player {self._mover} pops again after {self._step}, which ends the turn"
        if self._found.right in self._case.answer:
            problem = f"another pop is offered after {self._step}, which ends the turn"
        return problem, self._topic(self._fired("forfeit", "end_turn")) or self._decider()

    def _passes(self) -> tuple[str, str]:
        if self._found.right in self._case.answer:
            return f"the pop that is due after {self._step} may be declined", self._decider()
        problem = f"the turn passes after {self._step}, but player {self._mover} should pop again"
        return problem, self._topic(self.deciding_rule)

    def _next(self) -> tuple[str, str]:
        assert self._found.right and self._found.given
        given, right = self._found.given.turn, self._found.right.turn
        if given == self._mover:
            return f"player {given} has just finished, but pops again", "after-win"
        if given in self._found.right.places:
            return f"player {given}, who has finished, pops next", "after-win"
        topic = self._game.rules.by_hook["clockwise"][0].topic
        return f"player {given} pops next, in place of player {right}", topic

    def _winner(self) -> tuple[str, str]:
        assert self._found.right and self._found.given
        given, right = self._found.given.winner, self._found.right.winner
        topic = only(self._game.readings).with_key("win")[-1].source.topic
        listed, due = self._found.given.places, self._found.right.places
        if listed != due and self._board.players > 2:
            return f"the places are given as {[*listed]}, in place of {[*due]}", topic
        if given is None:
            return f"player {right} has won, but no winner is given", topic
        truth = "nobody" if right is None else f"player {right}"
        return f"player {given} is the winner, but {truth} has won", topic

    def _idle(self) -> tuple[str, str]:
        return "moving nothing is offered too, although a piece can move", self._decider()

    def _ending(self) -> tuple[str, str]:
        right = self._found.right
        assert right
        step = "moving nothing" if self._found.origin is None else self._step
        sequel = "popping again" if right.turn == self._mover else "ending the turn"
        return f"{step} and then {sequel} is allowed, but is not offered", self._decider()

    def _garbled(self) -> tuple[str, str]:
        return f"a rival's piece is off the board: progress runs from -1 to {self._game.end}", ""

    def _empty(self) -> tuple[str, str]:
        return "no outcome is given, but even a pop that moves nothing has one", ""

    @property
    def _victim(self) -> str:
        assert self._found.victim
        player, progress = self._found.victim
        return f"player {player}'s piece on {self._place(progress)}"

    @property
    def _strays(self) -> str:
        assert self._found.strays
        given, right = map(self._place, self._found.strays)
        return f"{self._victim} goes to {given}, in place of {right}, after {self._step}"

    def _goes(self, to_its_yard: str) -> str:
        """What becomes of a victim that should have stayed."""
        strays = self._found.strays
        return f"is moved to {self._place(strays[0])}" if strays else to_its_yard

    def _cell(self, player: int, progress: int | None) -> object:
        """A value that is equal for two pieces only if they stand together."""
        if progress is None or not YARD < progress <= self._game.end:
            return object()
        return self._game.cell(player, progress)

    def _is_landed_on(self) -> bool:
        assert self._found.victim
        return self._cell(*self._found.victim) == self._cell(self._mover, self._found.target)

    def _pieces_in_the_way(self) -> list[tuple[int, int]]:
        origin, target = self._found[1:3]
        assert origin is not None and target is not None
        way = {
            self._cell(self._mover, p) for p in (*range(origin + 1, target), target) if p != YARD
        }
        pieces = enumerate(self._case.position.pieces)
        return [(player, p) for player, own in pieces for p in own if self._cell(player, p) in way]

    def _topic(self, rule: str) -> str:
        """The question whose reading puts this rule in force, or else the rule's own topic."""
        if not rule:
            return ""
        rules, readings = self._game.rules, self._game.readings
        usual = rules.reasons[rule].topic
        named = (it for it in rules.sources if it.reading and it.formula.name == rule)
        in_force = [it.topic for it in named if readings.get(it.topic) == it.reading]
        return usual if usual in in_force else next(iter(in_force), usual)

    def _fired(self, *hooks: str) -> str:
        """The first rule that took part with one of these keys."""
        named = (it.name for hook in hooks for it in only(self._game.readings).with_key(hook))
        return next((name for name in named if name in self.rules), "")

    def _moving_topic(self) -> str:
        """The topic that decides where the move ends. A rule that redirects it comes first."""
        plain = next((rule for rule in self.rules if rule in _MOVES), "")
        return self._topic(self._fired("jump_to", "move_to") or plain)

    def _decider(self) -> str:
        """A question with a reading that gives this answer; first, one whose rule took part."""
        questions = [question for question, _ in self._rivals_that_agree()]
        involved = {self._topic(rule) for rule in self.rules} & set(questions)
        return next((q for q in questions if q in involved or not involved), "")

    def _rivals_that_agree(self) -> Iterator[tuple[str, Referee]]:
        """Single changes of reading that give this answer, and leave the lane where it is."""
        referee, case = self._referee, self._case
        for question, readings in self._game.rules.of_play.items():
            for reading in readings:
                rival = referee.changed({question: reading})
                game = rival.game_on(case.board)
                same_lane = (game.lane_start, game.end) == (self._game.lane_start, self._game.end)
                if same_lane and rival.fits(case):
                    yield question, rival
