"""The game is fitted before anything is blamed, claims are tested, and remedies are tried."""

import shlex
from pathlib import Path
from random import Random

import pytest
from gate_support import ON_SMALL, QUICK, SMALL, ZOO, only_failure, printed_commands
from ludo_zoo import Ludo
from support import setup_of
from zoo import Engine, Replayed, Slip

from popcheck.checks import check_engine
from popcheck.checks.gate.cases.driver import Driver
from popcheck.checks.gate.diagnosis import Diagnosis
from popcheck.checks.gate.judge.blame import blame_for
from popcheck.checks.gate.judge.evidence import Evidence, indices_in
from popcheck.checks.gate.judge.features import SITUATIONS, TRAITS, Feature, formula_for
from popcheck.checks.gate.judge.inference import Inference
from popcheck.checks.gate.judge.referee import Case, Referee
from popcheck.checks.gate.protocol.client import Client
from popcheck.checks.gate.protocol.link import LocalLink
from popcheck.checks.gate.serve import ModelEngine
from popcheck.checks.gate.skips import Skips
from popcheck.checks.routes.playouts import wander
from popcheck.model import Position, Step
from popcheck.model.rules.readings import only
from popcheck.reports.gate.commands import Invocation
from popcheck.reports.gate.documents import gate_json
from popcheck.reports.gate.terminal_view import GateView, plain_text
from popcheck.spec import load_ruleset
from popcheck.spec.setup import Setup

slow = pytest.mark.slow
RUN = {**SMALL, "budget": 1}
SMALL_LUDO = {"track": 20, "lane": 2, "pieces": 2, "marks": {"safe": [0, 3]}, "seats": (0, 2)}


def built_in(engine, **size):
    """The engine accepts any board, and plays with these sizes or marks all the same."""
    board = engine.board

    def ignoring(track, lane, pieces, seats, **features):
        told = {"track": track, "lane": lane, "pieces": pieces, "seats": seats, **features}
        return board(**{**told, **size})

    engine.board = ignoring
    return engine


def setup_on(game, seats, **size):
    ruleset = load_ruleset(game)
    return Setup(ruleset, ruleset.board.resized(**size), seats=seats)


def shown(result, game, **size):
    setup, asked = setup_on(game, **size), Invocation(("engine",))
    return plain_text(GateView(setup, result, asked).whole()), gate_json(setup, result, asked)


@pytest.mark.slow
def test_readings_and_marks_are_fitted_together_and_leave_the_one_bug(real_allowances):
    class Leaps(Ludo):
        def target(self, origin, roll):
            target = super().target(origin, roll)
            return 12 if target == 11 else target

    engine = Leaps(blockade="none", pile="barred", safe="stars", share_start=True)
    result = check_engine(built_in(engine, marks={"safe": [0, 2]}), "ludo", budget=1, **SMALL_LUDO)
    marks, bug = result.failures
    assert (marks.board, bug.shared) == ({"marks": {"safe": [0, 2]}}, {"target": 11})
    assert (result.combination["blockade"], result.combination["stack-capture"]) == (
        "none",
        "block",
    )
    text, document = shown(result, "ludo", **SMALL_LUDO)
    assert "--mark safe=0,2" in document["accept"]
    assert "seat ==" not in text


@pytest.mark.parametrize(
    ("question", "reading", "mark"),
    [("warp", "across", "warp"), pytest.param("mark-bonus", "pop", "again", marks=slow)],
)
def test_marks_that_the_board_lacks_come_with_their_reading(question, reading, mark):
    engine = ModelEngine(setup_of("trouble").with_overrides({question: reading}))
    _, failure = only_failure(built_in(engine, marks={mark: [2]}), **RUN)
    assert (failure.follows, failure.board) == ((question, reading), {"marks": {mark: [2]}})
    accepted = {"readings": {question: reading}, **failure.board}
    assert check_engine(engine, "trouble", **accepted, **RUN).verdict == "pass"


@pytest.mark.parametrize(
    "size",
    [
        {"lane": 4},
        pytest.param({"track": 8}, marks=slow),
        pytest.param({"track": 16, "lane": 2}, marks=slow),
    ],
    ids=str,
)
def test_an_engine_that_plays_another_size_is_told_which(size):
    result, failure = only_failure(built_in(Engine("trouble"), **size), **RUN)
    assert failure.board == size
    assert not any(result.readings.values())


@pytest.mark.slow
def test_a_nearer_bundled_game_is_named_and_its_command_passes(verify):
    engine = (*ZOO, "fundex", "Engine")
    run = verify(f"engine --ruleset trouble {ON_SMALL} {QUICK} --json --", *engine)
    assert (run.status, run.json["nearer_game"]["ruleset"]) == (1, "fundex")
    assert verify("", *shlex.split(run.json["nearer_game"]["command"])[1:]).status == 0


def test_an_engine_that_refuses_the_board_is_offered_those_of_the_bundled_games():
    class Fixed(Engine):
        def board(self, track, *rest, **features):
            return track == 40 and super().board(track, *rest, **features)

    result = check_engine(Fixed("trouble"), "trouble")
    assert (result.verdict, result.started) == ("unknown", False)
    assert "It accepts the board of maedn (40+4 board, 4 pieces)" in result.summary


def test_a_plain_bug_names_no_other_game():
    result, _ = only_failure(Engine("trouble", slip=Slip("capture-home")), **RUN)
    assert result.nearer_game is None


@pytest.mark.parametrize("name", [*SITUATIONS, *TRAITS])
def test_a_features_formula_holds_in_the_cases_that_have_it(name):
    setup = setup_on("ludo", **{**SMALL_LUDO, "track": 12, "marks": {"safe": [0]}})
    game = setup.game().with_readings({"blockade": "none"})
    steps = [step for seed in range(6) for step in wander(game, Random(seed), 80).steps]
    steps += [Step(game.position("0:y,1/10,10"), pop) for pop in game.board.faces]
    cases = [Case(game.board, *step, tuple(game.successors(*step))) for step in steps]
    evidence = Evidence(Referee(game.readings, complete=True), cases)
    feature, rows = max(
        (it for it in evidence.having.items() if it[0].name == name),
        key=lambda it: it[1].bit_count(),
        default=(Feature(name), 0),
    )
    formula = formula_for(name, [feature.value], game.board)
    if name in ("first-round", "pops-before"):
        assert formula == ""
        return
    met = Skips.of([formula], setup.rules).met_on(game.board, game.readings)
    having = {evidence.rows[row][0] for row in indices_in(rows)}
    assert having
    assert all(met(case.position, case.pop) for case in having)


def test_a_hang_is_put_down_to_the_overshoot_and_not_to_a_pop():
    result, failure = only_failure(Engine("trouble", slip=Slip("hang")), **RUN)
    assert (failure.shared, failure.skip) == ({}, "")
    assert "when a piece would overshoot the end" in result.summary


def diagnosed(engine, position, pop, readings=None):
    """The failures when, beside some right answers, one wrong answer is all that is known."""
    setup = setup_on("trouble", **SMALL).with_overrides(readings or {})
    game, client = setup.game(), Client(LocalLink(engine), 60, setup.rules.counters)
    assert client.accepts(game.board)
    inference = Inference(only(game.readings), complete=True)
    driver = Driver(client, game.board, lambda: game.readings)
    for step in wander(game, Random(0), 300).steps:
        if driver.walk_to(game.board, step.position):
            inference.cases += filter(inference.referee.fits, driver.ask(game.board.faces))
    assert driver.walk_to(game.board, game.position(position))
    inference.mismatches = driver.ask([pop])
    inference.cases += inference.mismatches
    return Diagnosis(inference, driver).failures()


@pytest.mark.parametrize("wrap", [lambda it: it, Replayed], ids=["position", "replay"])
@pytest.mark.parametrize(
    ("slip", "shared"),
    [
        (Slip("no-capture"), {}),
        (Slip("no-capture", pop=3), {"pop": 3}),
        (Slip("no-capture", origin=4), {"origin": 4}),
        (Slip("no-capture", 0, 4, 3), {"seat": 0, "pop": 3, "origin": 4}),
    ],
    ids=str,
)
def test_only_is_said_of_just_what_counter_cases_bear_out(wrap, slip, shared):
    (failure,) = diagnosed(wrap(Engine("trouble", slip=slip)), "0:y,4/y,1", 3)
    assert (failure.shared, failure.differs_by_seat) == (shared, "seat" in shared)


def test_a_rare_slip_in_counting_sixes_is_tried_on_the_other_seat():
    class Miscounts(Engine):
        def outcomes(self, position, pop):
            if position.get("streak") == 2 and self.last in position["pieces"][position["turn"]]:
                position = {**position, "streak": 1}
            return super().outcomes(position, pop)

    forfeit = {"third-face": "forfeit"}
    (failure,) = diagnosed(Miscounts("trouble", forfeit), "0:0,f3/y,y+streak=2", 6, forfeit)
    assert "seat" not in failure.shared


def test_unrelated_bugs_of_one_sort_are_separate_faults():
    class Twice(Engine):
        def target(self, origin):
            target = super().target(origin)
            return target + 1 if origin == 1 and target else 2 if target == 9 else target

    result = check_engine(Twice("trouble"), "trouble", **RUN)
    assert sorted((dict(it.shared) for it in result.failures), key=str) == [
        {"origin": 1},
        {"target": 9},
    ]


@pytest.mark.parametrize(
    "slips",
    [
        [Slip("extra-pop", pop=2), Slip("no-bonus", origin=4)],
        pytest.param([Slip("no-capture"), Slip("capture-beyond")], marks=slow),
        pytest.param([Slip("hang"), Slip("empty-seat")], marks=slow),
    ],
    ids=["pops", "victims", "turns"],
)
def test_unrelated_bugs_in_one_part_of_a_step_are_separate_faults(slips):
    result = check_engine(Engine("trouble", slip=slips), "trouble", **RUN)
    assert [(it.is_a_setting, it.also) for it in result.failures] == [(False, ())] * 2, (
        result.summary
    )


@pytest.mark.parametrize("slip", [Slip("extra-pop", seat=2, pop=1), Slip("lucky-cell")], ids=str)
def test_a_difference_between_seats_is_never_skipped_or_drafted(slip):
    result, failure = only_failure(Engine("trouble", slip=slip), **RUN)
    text, document = shown(result, "trouble", **SMALL)
    assert (failure.differs_by_seat, failure.skip, document["draft"]) == (True, "", None)
    assert "--skip" not in text
    assert "Mend this, since the rules treat all seats alike" in text
    wrong, right = failure.contrast
    assert wrong.seat != right.seat
    assert slip.seat in (None, wrong.seat)
    assert [{*it.got} == {*it.expected} for it in failure.contrast] == [False, True]
    assert f"Seat {right.seat} gets right what seat {wrong.seat} gets" in " ".join(text.split())
    assert f"right for seat {right.seat}: seats 0,2" in text


def test_nothing_is_skipped_in_a_run_that_crashed():
    class Brittle(Engine):
        def outcomes(self, position, pop):
            assert sum(at >= self.first for at in position["pieces"][0]) < 1 or pop != 4
            return super().outcomes(position, pop)

    result = check_engine(Brittle("trouble", slip=Slip("extra-pop", pop=1)), "trouble", **RUN)
    assert (bool(result.breakdown), bool(result.failures)) == (True, True)
    text = shown(result, "trouble", **SMALL)[0]
    assert ("--skip" in text, "rule of your own" in text) == (False, False)


def test_a_missing_winner_is_only_to_be_mended():
    result, _ = only_failure(Engine("trouble", slip=Slip("no-win")), **RUN)
    assert "Mend this: player" in shown(result, "trouble", **SMALL)[0]


@pytest.mark.parametrize("last", [4, 5])
def test_a_fault_late_in_a_turn_is_given_its_own_pop_number(last):
    class Tires(Engine):
        def outcomes(self, position, pop):
            sixes, found = position.get("streak", 0) + 1, super().outcomes(position, pop)
            more = {"turn": 1 - position["turn"]} if sixes == last else {"streak": sixes}
            return [it | more if pop == 6 else it for it in found]

    _, failure = only_failure(Replayed(Tires("trouble")), **RUN)
    assert failure.when == (f"it is pop number {last} of the turn, or a later one",)
    assert failure.blame.problem.endswith("should pop again")


def test_a_barred_move_is_blamed_on_the_reading_that_bars_it():
    game = setup_on("trouble", **SMALL).game()
    case = Case(game.board, game.position("0:11,f3/y,y"), 3, (Position(1, ((14, 14), (-1, -1))),))
    assert blame_for(Referee(game.readings, complete=True), case).topic == "lane-stacking"


def test_the_command_that_accepts_a_house_rule_names_all_that_it_locks():
    engine = Engine("trouble", {"overshoot": "bounce", "obligation": "may-pass"})
    text = shown(check_engine(engine, "trouble", **RUN), "trouble", **SMALL)[0]
    locked_too = text[text.index("That also locks") :]
    assert ("obligation=may-pass" in locked_too, "overshoot" in locked_too) == (True, False)


def test_no_skip_is_offered_that_would_leave_no_whole_game():
    _, failure = only_failure(Engine("trouble", slip=Slip("one-too-far", origin=0)), **RUN)
    assert (failure.shared, failure.skip) == ({"origin": 0}, "")
    assert failure.rule["move_to"] == "origin + pop + 1"


@pytest.mark.parametrize(
    "slip",
    [
        "one-too-far:pop=1",
        *(pytest.param(it, marks=slow) for it in ("extra-pop:pop=2", "hang", "no-capture:pop=3")),
    ],
)
def test_a_drafted_rule_comes_before_a_skip_and_passes_with_nothing_skipped(verify, slip):
    run = verify(f"engine --ruleset trouble {ON_SMALL} {QUICK} --", *ZOO, "trouble", "Engine", slip)
    text = run.out[run.out.index("  format = ") :]
    Path("trouble-house.toml").write_text(text[: text.index("Then run:\n  verify engine")])
    (command,) = printed_commands(run, "--ruleset trouble-house.toml")
    assert "--skip" not in run.out[: run.out.index("--ruleset trouble-house.toml")]
    again = verify("", command[0], "--json", *command[1:])
    assert (again.status, again.json["skipped"]) == (0, 0)
