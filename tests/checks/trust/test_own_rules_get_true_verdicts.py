"""Rules that no bundled game has get the right verdict, and the same one from every method."""

import re
from dataclasses import replace
from itertools import islice
from random import Random

import pytest
from own_rulesets import TINY, rules, waiving, write
from support import ROOT, played, setup_of

from popcheck.checks.conformance.adapter import reference_for
from popcheck.checks.explore.argument import argue_liveness, by_argument_alone
from popcheck.checks.explore.graph import explore_graph
from popcheck.checks.explore.symbolic import explore_symbolically
from popcheck.checks.invariants.prove import Prover
from popcheck.checks.limits import Clock, Limits
from popcheck.checks.liveness.traps import is_confined
from popcheck.checks.routes.best_first import steps_from
from popcheck.checks.routes.playouts import wander
from popcheck.checks.simulation.runner import Simulator
from popcheck.model import Board, Game, Readings, reference
from popcheck.model.properties import ALL_PLACES, LIVENESS
from popcheck.model.rules.catalogue import catalogue
from popcheck.model.rules.formulas import Additions, Claim, Formula, Question, Reading
from popcheck.model.rules.readings import only
from popcheck.model.rules.traits import Trait, traits_of
from popcheck.spec import load_ruleset

back_ends = pytest.mark.parametrize("backend", ["graph", "symbolic", "argument"])


def verdicts(run):
    return {name: it["verdict"] for name, it in run.json["properties"].items()}


def test_a_win_is_judged_from_the_winners_own_side(verify):
    text = rules(home={"replaces": ["win"], "win": "all(p.finished for p in mine if p.mine)"})
    run = verify(
        f"prove {write(text + rules('claims', still={'step': 'not moved'}))} {TINY} --json"
    )
    assert (run.status, verdicts(run)["still"]) == (1, "refuted")


@back_ends
def test_a_turn_that_stalls_on_a_lane_that_arises_only_in_company(backend, verify):
    text = rules(
        doorstep={"bar": "target == lane_start and not any(p.on_track for p in rivals)"},
        stall={"void": "any(p.progress == lane_start for p in mine)"},
    )
    run = verify(f"explore {write(text)} {TINY} --backend {backend} --json")
    assert verdicts(run)["turn-ends"] == "refuted"


def test_victims_are_taken_in_one_order(verify):
    spares = (
        "origin == 1 and target == 4 and sum(p.progress for p in rivals) == 19 and "
        "count(p.progress == 6 for p in rivals) == 2 and any(p.progress == 7 for p in rivals_after)"
    )
    text = (
        "board = { track = 8, lane = 3, pieces = 3, corners = 2, die = 3 }\n"
        'questions = { entry-face = "1", own-landing = "stack" }\n'
        + waiving("piece-conservation", "no-own-stacking")
        + rules(sweep={"send_back": "[p for p in passed if p.rival]", "capture_at_most": 2})
        + rules("claims", split={"step": f"not ({spares})"})
    )
    run = verify(f"explore {write(text)} --players 2 --backend symbolic --json")
    assert run.json["live_states"] == 147_462
    example = run.json["properties"]["split"]["counterexample"]
    game, _ = played(example, "own.toml")
    last = example["replay"][-1]
    assert (last["pop"], (6, 6, 7) in game.position(last["position"]).pieces) == (3, True)


@pytest.mark.parametrize("command", ["prove", "explore", "explore --backend symbolic", "fuzz"])
@pytest.mark.mostly_slow
def test_a_piece_sent_from_its_lane_to_the_track(command, verify):
    raid = {
        "when": "entering",
        "send_back": "[p for p in rivals if p.in_lane]",
        "send_to": "0 if piece.in_lane else yard",
    }
    text = waiving("piece-conservation", "no-own-stacking") + rules(raid=raid)
    assert (
        verdicts(verify(f"{command} {write(text)} {TINY} --json"))["home-path-exclusivity"]
        == "refuted"
    )


@back_ends
def test_a_player_who_is_pushed_home_has_won(backend, verify):
    text = waiving("piece-conservation", "exact-home-entry")
    flags = f"{write(text + rules(push={'send_to': 'piece.progress + 1'}))} {TINY} --pieces 1"
    run = verify(f"explore {flags} --backend {backend} --json")
    assert (run.status, run.json["live_states"]) == (0, None if backend == "argument" else 128)
    (outcome,) = verify(f"moves {flags} --position 0:1/7 --pop 2 --json").json["outcomes"]
    assert outcome == {"turn": 1, "pieces": [[3], [8]], "winner": 1}


def test_the_mover_wins_if_both_are_home_at_once(verify):
    text = rules(both={"send_back": "[p for p in rivals if p.on_track]", "send_to": "lane_start"})
    game = setup_of(write(text).split()[1], players=2, track=8, lane=1, pieces=1).game()
    (outcome,) = game.outcomes("1:3/7", 1)
    assert (outcome.winner, game.position(game.word(outcome))) == (1, outcome)


@back_ends
def test_alone_the_opponents_keep_their_seats_and_wait(backend, verify):
    """With `players` at 1, nobody could enter."""
    rule = {"replaces": ["entry-face"], "entry_face": "players == 2 and pop == 6"}
    text = 'questions.overshoot = "stop-short"\n' + rules(company=rule)
    run = verify(f"explore {write(text)} {TINY} --lane 1 --pieces 1 --backend {backend} --json")
    found = run.json["properties"]["no-doomed-player"]
    assert (found["verdict"], "argument" in found["method"]) == ("proved", backend == "argument")


def test_a_game_in_which_no_pop_is_ever_idle(verify):
    text = rules(
        free={"replaces": ["entry-face"], "entry_face": "true"},
        six={"replaces": ["bonus-face"], "bonus_face": "pop == 6"},
    )
    run = verify(f"explore {write(text)} --players 3 --pieces 2 --backend argument --json")
    assert set(verdicts(run).values()) == {"proved"}


def test_seats_are_alike_off_the_route_too(verify):
    behind = "on_track(origin) and any(p.rival for p in standing_on(origin - 2))"
    ahead = "any(p.rival for p in standing_on(origin + 7))"
    write(rules(tailed={"bar": behind}, blocked={"bar": ahead}))
    game = load_ruleset("own.toml").game()
    for own, other in (("y,y,y,0", "y,y,y,y"), ("y,y,y,26", "y,y,y,f1")):
        (first,), (second,) = (
            game.outcomes(it, 3) for it in (f"0:{own}/{other}", f"1:{other}/{own}")
        )
        assert first.pieces == second.pieces[::-1] != game.position(f"0:{own}/{other}").pieces


def test_the_prism_export_of_a_maximum_expands_to_little(verify):
    leader = "pop == 1 and origin == max(p.progress for p in mine if p.on_track)"
    text = verify(f"export --format prism {write(rules(leader={'bar': leader}))} --players 2").out
    sizes = {}
    for name, body in re.findall(r"^formula (\w+) = (.*);$", text, re.MULTILINE):
        sizes[name] = len(body) + sum(sizes[used] for used in re.findall(r"\bt\d+\b", body))
    assert "max(" in text
    assert max(sizes.values()) < 10**6


def test_the_simulator_widens_its_integers(verify):
    far = {"when": "pop == 2 and not entering", "move_to": "origin + 400", "jump_to": "origin + 2"}
    write(rules(far=far, big={"again": "reach * 100 > 20000"}))
    game = setup_of("own.toml", players=2, track=8, lane=2, pieces=1).game()
    assert [it.turn for it in game.outcomes("0:1/y", 2)] == [0]
    Simulator(game.board, only(game.readings), None).compare(game)


@pytest.mark.parametrize(
    ("question", "reading"),
    [("own-landing", "illegal"), ("own-landing", "bump"), ("safe-cells", "shared-starts")],
)
def test_a_copy_of_a_bundled_rule_is_treated_as_the_original(question, reading, verify):
    keys = dict(catalogue().questions[question].reading(reading).formula.expressions)
    keys.pop("may_mix", None)
    write(rules(copy={**keys, "replaces": [question]}))
    size = {"players": 3, "track": 12, "lane": 2, "pieces": 2}
    ours, theirs = (
        setup_of("trouble", f"{question}={reading}", **size),
        setup_of("own.toml", **size),
    )

    def treatment(game):
        found = by_argument_alone(game, Clock(60))
        places = [(game.room(at), game.may_mix(at)) for at in range(game.end + 1)]
        return traits_of(only(game.readings)), places, found

    assert treatment(ours.game()) == treatment(theirs.game())
    assert {it.verdict for it in treatment(theirs.game())[2].values()} == {"proved"}


def game_with_a_lasting_counter(**keys):
    """Its counter notes that somebody has captured."""
    counter = {"counter": "blood", "most": 1, "scope": "game", "next": "1 if capturing else blood"}
    on = Reading("So.", Formula.read({**counter, **keys, "name": "feud"}), is_own=True)
    question = Question("", "", (("off", Reading("Not so.", Formula())), ("on", on)))
    claims = {"kept": {"step": "blood == 0 or not wins"}, "calm": {"position": "blood == 0"}}
    claims = tuple((name, Claim("So.", Formula.read(it))) for name, it in claims.items())
    own = catalogue(Additions((("feud", question),), claims))
    return Game(Board(8, 1, 1), Readings({**load_ruleset("trouble").defaults, "feud": "on"}, own))


def test_a_variable_that_outlasts_the_turn():
    game = game_with_a_lasting_counter(bar="blood == 1 and in_lane(target)")
    truth = reference.explore(reference_for(game), 1000)
    assert truth.failed == {"calm", "can-finish", "no-doomed-player"}
    for found in (explore_graph(game, Limits())[0], explore_symbolically(game, Limits())):
        assert found.live_states == truth.states
        assert {n for n, it in found.properties.items() if it.verdict != "proved"} == truth.failed
    Simulator(game.board, only(game.readings), None).compare(game)
    assert any(it.position.memory and it.position.turn for it in wander(game, Random(1), 99).steps)


def test_induction_does_not_assume_that_a_turn_begins_with_nothing_remembered():
    game = game_with_a_lasting_counter()
    ruleset = load_ruleset("trouble")
    answers = {
        **ruleset.answers,
        "feud": replace(ruleset.answers["bonus"], default="on", admits=("on",)),
    }
    setup = replace(setup_of("trouble", players=2, track=8, lane=1, pieces=1), ruleset=replace(
        ruleset, rules=game.rules, answers=answers))  # fmt: skip
    found = {name: Prover(setup).in_force(name).verdict for name in ("turn-order", "calm", "kept")}
    assert found == {"turn-order": "proved", "calm": "refuted", "kept": "refuted"}


def test_a_method_that_does_not_apply_says_so_and_gives_way():
    game = Game(Board(8, 1, 1, (0, 1, 2), places=True), game_with_a_lasting_counter().readings)
    assert Trait.LASTING_STATE in traits_of(only(game.readings))
    finding = by_argument_alone(game, Clock(60))[ALL_PLACES]
    assert (finding.verdict, finding.note[:13]) == ("unknown", "not supported")
    finding = argue_liveness(game, Clock(60), 400, 0)[ALL_PLACES]
    assert (finding.verdict, finding.method) == ("proved", "decision diagrams")


SITS_SECOND = "any(piece.start_cell > track // 2 for piece in rivals)"
NEVER_THE_RIGHT_TURN = {
    "one player can only keep the other asleep": {
        "counter": "asleep",
        "scope": "player",
        "most": 1,
        "skips_turns": True,
        "when": SITS_SECOND,
        "forfeit": True,
        "next_of_opponent": 1,
    },
    "each waits until the other may move": {
        "counter": "tide",
        "scope": "game",
        "most": 1,
        "next": "1 - tide",
        "forfeit": f"tide == (0 if {SITS_SECOND} else 1)",
    },
}


@pytest.mark.parametrize("case", NEVER_THE_RIGHT_TURN)
def test_a_player_who_could_always_gain_may_never_get_the_chance(case, verify):
    sharing = {"share": "standing_on(target)"}
    write(rules(trap=NEVER_THE_RIGHT_TURN[case], sharing=sharing), version=3)
    game = Game(Board(8, 1, 1, (0, 1)), load_ruleset("own.toml").game().readings)
    assert "can-finish" in reference.explore(reference_for(game), 1000).failed
    assert by_argument_alone(game, Clock(60))["can-finish"].verdict != "proved"


@pytest.mark.parametrize("rule", ["miss-a-turn", "opening-tries", "ten-for-a-capture"])
def test_the_argument_proves_games_that_remember_or_give_bonus_moves(rule):
    readings = load_ruleset(ROOT / "examples" / "house-rules" / f"{rule}.toml").game().readings
    board = Board(12, 2, 2, (0, 1, 2), marks={"nap": (1,)} if rule == "miss-a-turn" else {})
    found = by_argument_alone(Game(board, readings), Clock(60))
    assert {name: it.verdict for name, it in found.items()} == dict.fromkeys(LIVENESS, "proved")


def test_the_path_of_no_move_can_be_joined_to_another(verify):
    flags = write(rules(near={"again": "3 in path + between(2, 4)"}))
    (outcome,) = verify(f"moves {flags} {TINY} --position 0:y,y/y,y --pop 1 --json").json[
        "outcomes"
    ]
    assert outcome["turn"] == 0


LAP_OFF_THE_BOARD = """
board = { track = 9, lane = 1, pieces = 1, corners = 3, die = 4 }
questions = { overshoot = "lap", entry-face = "4" }
""" + rules(short={"lane_start": "1"})


def test_no_counterexample_plays_on_from_off_the_board(verify):
    run = verify(f"prove {write(LAP_OFF_THE_BOARD)} --players 2 --json")
    assert (run.status, verdicts(run)["piece-conservation"]) == (1, "refuted")
    assert verdicts(run)["exact-home-entry"] != "refuted"


def test_no_search_plays_on_from_off_the_board(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    write(LAP_OFF_THE_BOARD)
    game = setup_of("own.toml", players=2).game()
    replays = [wander(game, Random(seed), 200) for seed in range(10)]
    assert all(game.is_on_the_board(step.position) for it in replays for step in it.steps)
    strayed = next(it for it in replays if not game.is_on_the_board(it.end))
    assert strayed.end not in dict(steps_from(game, strayed.steps[-1].position))
    assert not is_confined(game, strayed.end, to_one_turn=False)


@pytest.mark.parametrize("command", ["prove", "explore", "explore --backend symbolic"])
def test_pieces_that_enter_elsewhere_and_stack_get_their_verdicts(command, verify):
    text = 'questions = { own-on-start = "exempt" }\n' + rules(
        far={"when": "entering", "move_to": "2"}
    )
    run = verify(f"{command} {write(text)} {TINY} --json")
    assert (run.status, verdicts(run)["no-own-stacking"]) == (1, "refuted")
    assert verdicts(run)["piece-conservation"] == "proved"


@pytest.mark.parametrize("key", ["move_to", "jump_to"])
@pytest.mark.parametrize("reading", ['own-on-start = "exempt"', 'opponent-on-start = "share"'])
@pytest.mark.usefixtures("verify")
def test_a_game_accepts_every_position_that_it_reaches(key, reading):
    text = f"questions = {{ {reading} }}\n" + rules(far={"when": "entering", key: "3"})
    game = load_ruleset(write(text).split()[-1]).game(Board(track=8, lane=2, pieces=2))
    positions = game.openings()
    seen = set(positions)
    for position in islice(positions, 400):
        for pop in game.board.faces:
            new = set(game.outcomes(position, pop)) - seen
            seen |= new
            positions += filter(game.goes_on, new)
    assert any(
        len(cells := [game.cell(p, at) for p, own in enumerate(it.pieces) for at in own if at >= 0])
        > len(set(cells))
        for it in positions[:400]
    )


def test_a_rule_that_spares_is_applied_only_where_a_piece_would_go_back(verify, tmp_path):
    # With one rival piece, it is never both on cell 3 and landed on elsewhere.
    (tmp_path / "game.toml").write_text("""format = 3
extends = "trouble"
board = { track = 8, lane = 1, pieces = 1 }
rules.shelter = { says = "Shelter.", when = "target != 3", spare = "standing_on(3)" }
claims.used = { says = "It is used.", sometimes = "applied('shelter')" }
""")
    run = verify("explore --ruleset game.toml --players 2 --json")
    assert run.json["properties"]["used"]["verdict"] == "refuted"
    assert "disagreement" not in run.json
