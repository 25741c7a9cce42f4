"""Random mixes of readings and house rules on small boards, by argument and by exact search."""

from collections import Counter
from itertools import product
from random import Random

from popcheck.checks.diagrams.reading_space import ReadingSpace
from popcheck.checks.explore.symbolic import explore_symbolically
from popcheck.checks.limits import Clock, Limits
from popcheck.checks.liveness.results import LivenessResults
from popcheck.checks.liveness.search import searches_for
from popcheck.model import Board, Game
from popcheck.model.properties import LIVENESS
from popcheck.model.rules.readings import only
from popcheck.spec import load_ruleset

HOUSE_RULES = {
    "leader-rests": 'last = "on_track(origin) and not any(p.on_track and p.progress > origin '
    'for p in mine)"',
    "four-goes-back": 'when = "pop == 4 and on_track(origin)"\nmove_to = "origin - 4"\n'
    'bar = "origin < 4"',
    "mine": 'when = "any(p.rival and p.on_start for p in standing_on(reach))"\njump_to = "yard"',
    "one-extra": 'counter = "extra_pops"\nmost = 1\nnext = "extra_pops + 1"\n'
    'end_turn = "extra_pops == 1"',
    "one-finishes": 'replaces = ["win"]\nwin = "any(p.finished for p in mine)"',
    "lane-needs-company": 'bar = "on_track(origin) and in_lane(target) and not any(p.on_track '
    'for p in rivals)"',
    "lane-closes": 'bar = "on_track(origin) and in_lane(target) and any(p.in_lane '
    'for p in rivals)"',
    "truce": 'bar_landing = "any(p.rival for p in landed_on)"',
    "nobody-follows": 'bar = "on_track(origin) and any(p.rival for p in standing_on(origin + 1))"',
    "tag": 'again = "capturing"\nfirst = "capturing"',
    "all-out-first": 'bar = "in_lane(target) and any(p.waiting for p in mine)"',
    "sweep": 'send_back = "[p for p in passed if p.rival]"',
}
BOARDS = [
    Board(track, lane, pieces, seats, marks={"safe": [1], "again": [1], "warp": [1]})
    for track, lane, pieces, seats in [
        (8, 2, 2, (0, 2)),
        (8, 3, 3, (0, 1)),
        (12, 3, 2, (0, 2)),
        (8, 2, 2, (0, 1, 2)),
        (12, 2, 1, (2, 1, 0)),
        (8, 2, 1, (0, 1, 2, 3)),
    ]
]


def ruleset_with(folder, rules):
    """Trouble, with these rules in force."""
    path = folder / "house.toml"
    tables = (f'[rules.{name}]\nsays = "A house rule."\n{text}\n' for name, text in rules.items())
    path.write_text('format = 2\nextends = "trouble"\n' + "".join(tables))
    return load_ruleset(path)


def random_family(ruleset, seed):
    """A board, a mix, and two questions that are left open."""
    random, defaults = Random(seed), ruleset.defaults
    questions = {q: among for q, among in defaults.rules.of_play.items() if q not in HOUSE_RULES}
    changes = {q: random.choice(among) for q, among in questions.items() if random.random() < 0.3}
    house = random.sample(list(HOUSE_RULES), random.choice([0, 0, 1, 1, 2]))
    base = defaults.replace(
        changes | {rule: "on" if rule in house else "off" for rule in HOUSE_RULES}
    )
    still_open = {}
    for question in random.sample(list(defaults), 2):
        others = [r for r in defaults.rules.of_play[question] if r != base[question]]
        still_open[question] = (base[question], random.choice(others))
    return random.choice(BOARDS), base, only(base).replace(still_open)


def compare(ruleset, seed):
    """For four mixes, how often each pair of an argued and an exact verdict came up."""
    board, base, choices = random_family(ruleset, seed)
    space = ReadingSpace(choices, base)
    results = LivenessResults(space, board, Clock(300))
    for search in searches_for(results, space.every):
        search.argue(space.every, 10**6)
        search.argue_harder(10**6)
        search.refute_each_property(space.every)
    pairs = Counter()
    for picks in product(*choices.values()):
        readings = base.replace(dict(zip(choices, picks, strict=True)))
        exact = explore_symbolically(Game(board, readings), Limits(), names=LIVENESS).properties
        for name in LIVENESS:
            is_proved = space.has(results.proved(name), readings)
            refutation = results.refutation(name, readings)
            assert not (is_proved and refutation), (seed, name)
            argued = "proved" if is_proved else "refuted" if refutation else "undecided"
            # Diagrams give `unknown` where they hold a fault and find no game for it.
            holds = exact[name].verdict == "proved"
            assert holds or exact[name].verdict == "refuted" or "hold a fault" in exact[name].note
            pairs[argued, "holds" if holds else "fails"] += 1
    return pairs
