"""Judging a changed model by other means than the verifier's. Load this once the change is made."""

from collections import Counter
from contextlib import suppress
from functools import cache
from random import Random

from popcheck.model import QUESTIONS, Board, Game
from popcheck.spec import load_ruleset

MARKS = {"safe": [1], "again": [1], "warp": [1]}
# Some readings say nothing until pieces can stack, or until a pop is free to be used.
COMPANY = {"own-landing": "stack", "lane-shape": "path-to-goal", "clear-start": "free"}
MIXES, STEPS_A_GAME = 20, 300
_load = cache(load_ruleset)


def game_of(changes, *size):
    """The changes are readings, and perhaps another `ruleset`."""
    readings = dict(changes)
    defaults = _load(readings.pop("ruleset", "maedn")).defaults
    return Game(Board(*size, marks=MARKS), defaults.replace(readings))


def games_to_record(*others):
    """Mixes that hold each reading several times, and then each reading with little else."""
    random, decks = Random(0), {}
    for question, among in QUESTIONS.items():
        deck = [*among[1:], *among[:1] * len(among)] * MIXES
        decks[question] = random.sample(deck[:MIXES], MIXES)
    mixes = [{q: deck[n] for q, deck in decks.items()} for n in range(MIXES)]
    singles = [{q: reading} for q, among in QUESTIONS.items() for reading in among]
    return [{}, COMPANY, *mixes, *others], [*singles, *(COMPANY | single for single in singles)]


def played(changes):
    """Steps of random play, each with its outcomes."""
    game, steps, random = game_of(changes, 12, 3, 3, (0, 1, 2)), [], Random(0)
    position = game.opening()
    while len(steps) < STEPS_A_GAME:
        pop = random.choice(game.board.faces)
        steps.append((position, pop, dict(game.successors(position, pop))))
        position = random.choice(list(steps[-1][2]))
        position = position if position.winner is None else game.opening()
    return steps


def plays_the_same(changes, steps):
    with suppress(Exception):
        game = game_of(changes, 12, 3, 3, (0, 1, 2))
        same = (game.successors(position, pop) == outcomes for position, pop, outcomes in steps)
        return game.opening() == steps[0][0] and all(same)
    return False


def _step_faults(game, mover, before, pop, after, winner):
    """Judged on the pieces' progress alone."""
    board, lane, own = game.board, game.lane_start, after[mover]
    line = lane + board.lane if game.end == lane + board.lane else lane

    def square(player, at):
        return (board.seats[player] * 2 + at) % 8 if 0 <= at < lane else None

    arrived, left = Counter(own) - Counter(before[mover]), Counter(before[mover]) - Counter(own)
    held = {square(mover, at) for at in own} - {None}
    holds = {
        "earned-win": winner == (mover if min(own) >= line else None),
        "no-own-stacking": all(own.count(at) == 1 for at in own if 0 <= at < lane + board.lane),
        "exact-home-entry": all(at < lane or at - pop in left for at in arrived),
        "piece-conservation": all(
            len(has) == len(had)
            and -1 <= min(has) <= max(has) <= game.end
            and (
                player == mover
                or had == has
                or all(square(player, at) in held for at in Counter(had) - Counter(has))
            )
            for player, (had, has) in enumerate(zip(before, after, strict=True))
        ),
    }
    return {name for name, truth in holds.items() if not truth}


def searched(changes, pieces, seats):
    """A plain search of an 8+2 board: its live positions, broken properties, and its steps."""
    game, faults = game_of(changes, 8, 2, pieces, seats), set()
    seen, before_of, won, judged = set(game.openings()), {}, [], set()
    waiting = list(seen)
    while waiting and len(seen) < 10**5:
        position = waiting.pop()
        mover, before = position[:2]
        for pop in game.board.faces:
            for after in game.successors(position, pop):
                if after.turn not in (mover, (mover + 1) % len(seats)):
                    faults.add("turn-order")
                # Most steps leave the others alone, and then they have no part in the judgement.
                alone = all(before[p] == after.pieces[p] for p in range(len(seats)) if p != mover)
                key = (mover, before[mover], pop, after.pieces[mover], after.winner)
                if not alone or key not in judged:
                    judged.add(key)
                    faults |= _step_faults(game, mover, before, pop, after.pieces, after.winner)
                before_of.setdefault(after, set()).add(position)
                if after not in seen:
                    seen.add(after)
                    (waiting if after.winner is None else won).append(after)
    live, hopeful = len(seen) - len(won), set(won)
    while won:
        won += (new := before_of.get(won.pop(), set()) - hopeful)
        hopeful |= new
    return live, faults | (set() if hopeful == seen else {"can-finish"}), before_of
