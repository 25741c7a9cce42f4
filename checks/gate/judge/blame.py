"""Which part of the rules a wrong answer breaks. Answers with the same `kind` are one fault."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from popcheck.checks.gate.judge.referee import Case, Referee, visible
from popcheck.checks.gate.results import Blame
from popcheck.model import YARD, Explanation, Game, Play, Position
from popcheck.model.notation import write_progress
from popcheck.spec.catalogue import catalogue

_TURN_RULES = ("repop", "retry", "forfeit", "bonus-declined", "bonus", "capture-bonus", "owed-pop")


def by_kind(referee: Referee, misfits: Sequence[Case], most: int) -> dict[str, list[Case]]:
    """Wrong answers by their kind: all of a few, or an even sample of many."""
    kinds: dict[str, list[Case]] = defaultdict(list)
    for case in misfits[:: 1 + len(misfits) // most]:
        if referee.is_live(case):
            kinds[blame_for(referee, case).kind].append(case)
    return kinds


def blame_for(referee: Referee, case: Case) -> Blame:
    """For an answer that is known to be wrong."""
    game, position = Game(case.board, referee.readings), referee.states(case)[0]
    pop, answer = case.pop, case.answer
    why = game.explain(position, pop)
    allowed = {visible(play.outcome) for play in why.plays}
    missing = [play for play in why.plays if visible(play.outcome) not in answer]
    step = _Step(game, position, pop, why)
    for outcome in answer:
        if outcome not in allowed and (found := step.blame_extra(outcome)):
            return found
    play = next((play for play in missing if play.origin is not None), (missing or why.plays)[0])
    if not answer and play.origin is None:
        return Blame("turn", "no outcome is given, but even a lost pop has one", "repop")
    if play.origin is None or any(o.pieces == play.outcome.pieces for o in answer):
        return Blame("turn", "a way to go on is missing", step.turn_topic(play))
    rule = "capture" if "capture" in play.rules else play.rules[0]
    problem = f"the move from {step.place(play.origin)} is legal, but is not offered"
    return Blame(step.zone(play.origin), problem, _topic(rule))


def _topic(rule: str) -> str:
    return catalogue().rules[rule].topic


class _Step:
    def __init__(self, game: Game, position: Position, pop: int, why: Explanation) -> None:
        self._game, self._position, self._pop, self._why = game, position, pop, why

    def place(self, progress: int) -> str:
        return "the yard" if progress == YARD else write_progress(progress, self._game.lane_start)

    def zone(self, origin: int) -> str:
        if origin == YARD:
            return "entry"
        return "lane" if origin + self._pop >= self._game.lane_start else "track"

    def turn_topic(self, play: Play) -> str:
        rule = next((rule for rule in _TURN_RULES if rule in play.rules), None)
        if rule is None and str(self._pop) == self._game.readings["entry-face"]:
            return "bonus"
        if rule is None and "capture" in play.rules:
            return "capture-bonus"
        rule = rule or next((rule for rule in ("lost-pop", "pass") if rule in play.rules), None)
        return _topic(rule) if rule else "turn-order"

    def blame_extra(self, outcome: Position) -> Blame | None:
        """None if the outcome only stands in for a move that is missing."""
        mover, plays = self._position.turn, self._why.plays
        for play in plays:
            if play.outcome.pieces == outcome.pieces:
                return self._blame_sequel(play, outcome)
        for play in plays:
            if play.outcome.pieces[mover] == outcome.pieces[mover]:
                return self._blame_capture(play, outcome)
        left = Counter(self._position.pieces[mover]) - Counter(outcome.pieces[mover])
        if not left:
            if outcome.pieces != self._position.pieces:
                return Blame("capture", "a rival's piece moves although no move is made", "capture")
            return None
        origin = min(left)
        who = f"the piece on {self.place(origin)}" if origin != YARD else "a waiting piece"
        for refusal in self._why.refusals:
            if refusal.origin == origin:
                problem = f"{who} moves, which it may not"
                return Blame(self.zone(origin), problem, _topic(refusal.rules[0]), refusal.rules[0])
        rule = next((play.rules[0] for play in plays if play.origin == origin), "advance")
        return Blame(self.zone(origin), f"{who} ends in the wrong place", _topic(rule))

    def _blame_sequel(self, play: Play, outcome: Position) -> Blame:
        right = play.outcome
        if right.winner == outcome.winner:
            problem = f"player {outcome.turn} pops next, in place of player {right.turn}"
            keeps_turn = self._position.turn in (right.turn, outcome.turn)
            return Blame("turn", problem, self.turn_topic(play) if keeps_turn else "turn-order")
        if outcome.winner is None:
            return Blame("winner", f"player {right.winner} has won, but no winner is given", "win")
        truth = "nobody" if right.winner is None else f"player {right.winner}"
        return Blame("winner", f"player {outcome.winner} is the winner, but {truth} has won", "win")

    def _blame_capture(self, play: Play, outcome: Position) -> Blame:
        lost = [
            progress
            for right, given in zip(play.outcome.pieces, outcome.pieces, strict=True)
            for progress in Counter(right) - Counter(given)
        ]
        if max(lost) >= self._game.lane_start:
            return Blame("capture", "a piece is taken out of its lane", "lane-privacy")
        topic = "opponent-on-start" if play.origin == YARD else "capture"
        if max(lost) == YARD and "capture" in play.rules:
            return Blame("capture", "the piece that is landed on does not go to its yard", topic)
        return Blame("capture", "a piece that is not landed on leaves its place", topic)
