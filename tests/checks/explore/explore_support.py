from popcheck.checks.explore.graph import explore_graph
from popcheck.checks.explore.symbolic import explore_symbolically
from popcheck.checks.limits import Limits
from popcheck.model import Board, Game
from popcheck.spec import load_ruleset

DEAD_LANE = "lane-move=frozen lane-jump=barred"
STALL = f"{DEAD_LANE} repop=any-unusable"


def game_of(readings="", seats="0,2", track=8, lane=2, pieces=None, ruleset="trouble"):
    board = Board(track, lane, pieces or lane, tuple(map(int, seats.split(","))))
    changes = dict(reading.split("=") for reading in readings.split())
    return Game(board, load_ruleset(ruleset).defaults.replace(changes))


def by_graph(game):
    return explore_graph(game, Limits())[0]


def by_diagrams(game):
    return explore_symbolically(game, Limits())


def verdicts(findings):
    return {name: finding.verdict for name, finding in findings.items()}


def refuted(findings):
    return {name for name, finding in findings.items() if finding.verdict == "refuted"}


def all_that_follows(game, start):
    """By the plainest search, which shares nothing with the back ends."""
    seen, waiting = {start}, [start]
    while waiting:
        position = waiting.pop()
        for pop in range(1, 7) if position.winner is None else ():
            new = game.successors(position, pop).keys() - seen
            seen |= new
            waiting += new
    return seen
