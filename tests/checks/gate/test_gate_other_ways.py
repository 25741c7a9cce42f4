"""`verify serve`, `vectors`, `log` and `schema`, and the parsers behind them."""

import json
import subprocess
import textwrap
from pathlib import Path
from random import Random

import jsonschema
import pytest
from gate_support import ON_TINY, QUICK, SAMPLES, TINY
from hypothesis import given
from hypothesis import strategies as st
from support import VERIFY
from zoo import Engine, Replayed, Slip

from popcheck.checks import check_engine
from popcheck.checks.gate import die
from popcheck.checks.gate.cases.via import read_via
from popcheck.checks.gate.log import check_log
from popcheck.checks.gate.protocol import link, process
from popcheck.checks.gate.protocol.lines import MAX_LINE, Lines
from popcheck.checks.gate.serve import serve
from popcheck.checks.routes.playouts import wander
from popcheck.model import InputError
from popcheck.spec import load_ruleset
from popcheck.spec.setup import Setup

TROUBLE = Setup(load_ruleset("trouble"), load_ruleset("trouble").board)
OPENING = {"turn": 0, "pieces": [[-1] * 4] * 2}
KEYS = [
    "cmd",
    "position",
    "pop",
    "turn",
    "pieces",
    "winner",
    "board",
    "format",
    "seats",
    "track",
    "lane",
    "tries",
]
LEAVES = st.sampled_from([None, True, 1.5, "board", "outcomes", "0:y,y,y,y/y,y,y,y", OPENING])
VALUES = st.recursive(
    LEAVES | st.integers(-2, 40),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=4)


def served(*requests):
    chunks = iter([*(f"{request}\n".encode() for request in requests), b""])
    return [json.loads(line) for line in "".join(serve(TROUBLE, chunks.__next__)).splitlines()]


def test_the_served_model_passes_with_readings_that_need_memory(verify):
    engine = *VERIFY, "serve", "--ruleset", "pressman", "--reading", "entry-bonus=two"
    run = verify(f"engine --ruleset pressman {ON_TINY} {QUICK} --json --", *engine)
    assert (run.status, run.json["readings"]["entry-bonus"]) == (0, ["two"])


def test_serve_answers_bad_requests_and_goes_on():
    board = {"cmd": "board", "track": 27, "lane": 4, "pieces": 4, "seats": [0, 2]}
    ask = {"cmd": "outcomes", "position": OPENING}
    requests = [{"cmd": "reset"}, ask, {**ask, "pop": 7}, board, {**ask, "pop": 1}]
    *errors, refusal, answer = served("nonsense", "[]", *map(json.dumps, requests))
    assert [list(error) for error in errors] == [["error"]] * 5
    assert refusal == {"ok": False}
    assert answer == {"outcomes": [{**OPENING, "turn": 1, "winner": None}]}


@given(st.sampled_from(["board", "outcomes", "hello"]), st.lists(VALUES, min_size=6, max_size=6))
def test_serve_gives_any_request_one_reply(command, values):
    keys = ("track", "lane", "pieces", "seats", "position", "pop")
    assert len(served(json.dumps({"cmd": command, **dict(zip(keys, values, strict=True))}))) == 1


@given(
    st.lists(st.text("aé€{ ", min_size=1).map("{{{}}}".format), min_size=1, max_size=5),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]),
    st.sampled_from(["\n", "\r\n", " \n\n"]),
    st.integers(1, 9),
)
def test_lines_do_not_depend_on_encoding_or_chunks(texts, encoding, ending, size):
    data, lines = ending.join(texts).encode(encoding), Lines()
    chunks = [*(data[at : at + size] for at in range(0, len(data), size)), b""]
    assert [line for chunk in chunks for line in lines.feed(chunk)] == texts


@pytest.mark.parametrize("more", [{}, {"streak": 2}])
def test_requests_are_written_as_json_dumps_writes_them(more):
    position = {"turn": 1, "pieces": ((-1, 5), (-1, -1)), **more}
    board = {"cmd": "board", "track": 8, "seats": [0, 2], "marks": {"safe": [1]}}
    asks = {"cmd": "outcomes", "position": position, "pop": 3}, {"cmd": "outcomes", "pop": 3}
    for request in (*asks, board, {"cmd": "choose", "pop": 1, "index": 0}):
        assert process._as_line(request) == f"{json.dumps(request)}\n"


def test_an_endless_line_counts_once():
    lines = Lines()
    found = [line for _ in range(12) for line in lines.feed(b"x" * MAX_LINE)]
    assert (len(found), lines.feed(b"x\n{}\n")) == (1, ["{}"])


@given(st.integers(0, 3), st.lists(st.tuples(st.integers(1, 6), st.integers(0, 20)), min_size=1))
def test_a_way_reads_as_it_is_written(opener, steps):
    text = f"{opener}:" + ",".join(f"{pop}.{index}".removesuffix(".0") for pop, index in steps)
    assert read_via(text, TROUBLE.game()) == (opener, steps)


@pytest.mark.parametrize("wrap", [lambda engine: engine, Replayed])
def test_the_conversation_matches_the_schema(verify, monkeypatch, wrap):
    schema, respond, sample = verify("schema").json, link.respond, {}
    jsonschema.Draft202012Validator.check_schema(schema)

    def recording(engine, request):
        reply = respond(engine, request)
        sample[request["cmd"], '"winner": 1' in json.dumps(reply)] = request, reply
        return reply

    monkeypatch.setattr(link, "respond", recording)
    check_engine(wrap(Engine("trouble")), "trouble", budget=1, **TINY)
    assert len(sample) >= 4
    for (command, _), (request, reply) in sample.items():
        jsonschema.validate(request, schema)
        jsonschema.validate(reply, {"$defs": schema["$defs"], "$ref": f"#/$defs/{command}-reply"})
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"outcomes": [{"turn": 0}]}, schema)


def test_vectors_agree_with_an_independent_engine(verify):
    assert (
        verify(f"vectors --ruleset fundex {ON_TINY} --reading bonus=face --out v.jsonl").status == 0
    )
    rows = [json.loads(line) for line in Path("v.jsonl").read_text().splitlines()]
    assert len({json.dumps(row) for row in rows}) == 2000
    assert len({tuple(row["board"]["seats"]) for row in rows}) == 11
    assert {"win", "capture", "frozen"} <= {rule for row in rows for rule in row["rules"]}
    for row in rows:
        engine = Engine("fundex", row["readings"])
        engine.board(**row["board"])
        given = engine.outcomes(row["position"], row["pop"])
        assert sorted([*map(sorted, o["pieces"])] for o in given) == sorted(
            outcome["pieces"] for outcome in row["outcomes"]
        )


def test_version_1_vectors_are_still_written(verify):
    lines = (SAMPLES / "vectors-1.jsonl").read_text().splitlines()
    run = verify("vectors --ruleset fundex --reading bonus=face --players 2 --count 1")
    fresh, game = json.loads(run.out), load_ruleset("fundex").game(readings={"bonus": "face"})
    for row in map(json.loads, lines):
        assert {key: type(fresh[key]) for key in row} == {key: type(row[key]) for key in row}
        assert all(fresh[key] == row[key] for key in ("format", "ruleset", "readings", "board"))
        outcomes = game.outcomes(row["position"], row["pop"])
        assert [outcome.to_outcome_json() for outcome in outcomes] == row["outcomes"]


def test_the_same_seed_gives_the_same_vectors(verify):
    words = f"vectors --ruleset trouble {ON_TINY} --players 2 --count 400"
    here = verify(words).out.splitlines()
    assert subprocess.check_output([*VERIFY, *words.split()], text=True).splitlines() == here
    assert len(here) == 400


def played(readings=None, slip=None, seats=(0, 2), seed=0, helps=False):
    engine, random = Engine("trouble", readings, slip), Random(seed)
    engine.board(28, 4, 4, seats)
    position = {"turn": 0, "pieces": [[-1] * 4 for _ in seats]}
    lines = [{"format": 1, "board": {"seats": list(seats)}}]
    while position.get("winner") is None:
        pop, own = random.randint(1, 6), position["pieces"][position["turn"]]
        pop = 6 if helps and not any(0 <= progress < 28 for progress in own) and -1 in own else pop
        lines.append({"position": {k: position[k] for k in ("turn", "pieces")}, "pop": pop})
        position = random.choice(engine.outcomes(position, pop))
    return [*lines, {"position": position}]


def logged(verify, lines, flags="--json"):
    texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
    Path("log").write_bytes("".join(f"{text} \r\n" for text in texts).encode("utf-16"))
    return verify(f"log --ruleset trouble log {flags}")


def test_a_legal_log_of_several_games(verify):
    lines = played({"obligation": "may-pass"}) + played(seats=(3, 0, 1))
    run = logged(verify, lines)
    assert (run.status, run.json["games"], run.json["steps"]) == (0, 2, len(lines) - 4)
    assert run.json["readings"]["obligation"] == ["may-pass"]
    assert "all legal" in logged(verify, lines, "").out


def as_an_array(text):
    return json.dumps([json.loads(line) for line in text.splitlines()], indent=2).encode()


SAVED_AS = {
    "as it is": str.encode,
    "UTF-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.replace("\n", " \r\n\r\n").encode("cp1252"),
    "wrapped": lambda text: textwrap.fill(text, 40, break_long_words=False).encode(),
    "an array": as_an_array,
    "floats": lambda text: text.replace('"pop": 6', '"pop": 6.0').encode(),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_version_1_log_opens_however_it_is_saved(verify, way):
    Path("mön log").write_bytes(SAVED_AS[way]((SAMPLES / "log-1.jsonl").read_text("utf-8")))
    result = verify("log --ruleset trouble --json", "mön log").json
    assert (result["verdict"], result["games"], result["steps"]) == ("pass", 2, 8)


@pytest.mark.parametrize("turn_off", ["before-start", "on-start"])
def test_lane_cells_in_words_suit_either_turn_off(verify, turn_off):
    game = load_ruleset("pressman").game(readings={"turn-off": turn_off})
    replay = wander(game, Random(0), 10_000)
    lines = [{"position": game.word(position), "pop": pop} for position, pop in replay.steps]
    lines.append({"position": game.word(replay.end)})
    Path("log").write_text("\n".join(map(json.dumps, lines)))
    result = verify("log --ruleset pressman --json log").json
    assert (result["verdict"], result["readings"]["turn-off"]) == ("pass", [turn_off])


def test_a_last_position_need_not_state_its_winner(verify):
    lines = played()
    del lines[-1]["position"]["winner"]
    assert logged(verify, lines).status == 0
    lines[-1]["position"]["winner"] = None
    assert logged(verify, lines).json["illegal"]["kind"] == "winner"


def test_the_first_illegal_step_is_named(verify):
    lines = played()
    lines[40]["position"]["pieces"] = [[-1, 5, 6, 7], [-1] * 4]
    illegal = logged(verify, lines).json["illegal"]
    assert (illegal["line"], illegal["game"], illegal["step"]) == (41, 1, 39)
    assert "line 41 (game 1, step 39)" in logged(verify, lines, "").out


def test_a_step_that_only_contradicts_an_earlier_one_names_that_line(verify):
    tries = [{"position": f"{turn}:y,y,y,y/y,y,y,y", "pop": 2} for turn in (0, 0, 0, 1)]
    Path("tries.jsonl").write_text("\n".join(map(json.dumps, tries)))
    illegal = verify("log --ruleset fundex tries.jsonl --json").json["illegal"]
    assert (illegal["line"], illegal["follows"]) == (4, {"tries": "three"})
    assert illegal["conflict"] == {"question": "repop", "reading": "never", "line": 2}
    assert "at line 2" in " ".join(verify("log --ruleset fundex tries.jsonl").out.split())


def test_a_log_may_begin_at_any_position(verify):
    run = logged(verify, played()[30:])
    assert (run.status, run.json["joined"], run.json["steps"]) == (0, 1, len(played()) - 31)
    third_six = [{"position": "0:y,y,y,9/y,y,y,y", "pop": 6}, {"position": "1:y,y,y,9/y,y,y,y"}]
    pinned = "--json --reading third-face=forfeit --reading obligation=must-move"
    assert logged(verify, third_six, pinned).status == 0
    assert logged(verify, third_six, pinned.replace("forfeit", "counts")).status == 1


def test_a_loaded_die_is_a_warning_and_a_fair_one_is_not(verify):
    fair = [line for seed in range(6) for line in played(seed=seed)]
    assert logged(verify, fair, "--json --strict").json["verdict"] == "pass"
    loaded = [line for seed in range(6) for line in played(seed=seed, helps=True)]
    (warning,) = logged(verify, loaded).json["warnings"]
    assert "with no piece on the track are a 6" in warning
    assert logged(verify, loaded, "--strict").status == 1


@pytest.mark.parametrize(("hits", "trials"), [(0, 30), (5, 30), (14, 30), (1900, 10_000)])
def test_the_test_of_the_die_agrees_with_scipy(hits, trials):
    from scipy.stats import binom

    tail = min(binom.cdf(hits, trials, 1 / 6), binom.sf(hits - 1, trials, 1 / 6))
    assert die._two_sided(hits, trials, 1 / 6) == pytest.approx(min(1, 2 * tail), rel=1e-6)


def test_a_log_that_passes_only_by_declining_moves_is_warned_of(verify):
    assert logged(verify, played()).json["warnings"] == []
    run = logged(verify, played({"obligation": "may-pass"}))
    assert run.status == 0
    assert "pin --reading obligation=must-move" in run.json["warnings"][0]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (played({"tries": "three"}), "house rule tries=three"),
        (played(slip=Slip("free-entry")), "a waiting piece moves"),
        ([{"position": "0:y,y,5,5/y,y,y,y", "pop": 1}], "impossible position"),
        ([{"position": "0:y,y,y,y/f1,f2,f3,f4", "pop": 1}], "already won"),
        ([*played()[:-1], {**played()[-1], "pop": 1}], "follows the win"),
    ],
)
def test_illegal_logs(verify, lines, expected):
    run = logged(verify, lines, "")
    assert (run.status, expected in " ".join(run.out.split())) == (1, True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no step to check"),
        ("{oops", "line 2: this entry is not valid JSON"),
        ("// a comment", "line 2: this entry is not a JSON object"),
        ('{"pop": 1, "pop": 2}', "given twice"),
        pytest.param('{"note": ' + "[" * 50_000, "nested too deeply", id="deep"),
        pytest.param({"note": "x" * 70_000}, "longer than the limit", id="long"),
        ({"format": 2}, "newer"),
        ({"board": {"trak": 28}}, "Did you mean 'track'"),
        ({"board": {"track": 27}}, "multiple of 4"),
        ({"position": OPENING, "pops": 1}, "Did you mean 'pop'"),
        ({"position": {**OPENING, "winer": 0}}, "Did you mean 'winner'"),
        ({"position": OPENING, "pop": 7}, "from 1 to 6"),
        ({"position": "0:y,y,y/y,y,y,y"}, "4 pieces each"),
    ],
)
def test_bad_logs(verify, line, message):
    run = logged(verify, [{"position": OPENING, "pop": 1}, line])
    assert (run.status, message in run.err) == (2, True)


@given(st.lists(OBJECTS | st.fixed_dictionaries({"position": VALUES}), max_size=3))
def test_any_log_gets_a_verdict_or_a_message(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "any.jsonl"
    path.write_text("\n".join(map(json.dumps, [{"position": OPENING, "pop": 6}, *lines])))
    try:
        result = check_log(path, TROUBLE)
    except InputError as error:
        assert str(path) in str(error)
    else:
        positions = [1, *(at for at, line in enumerate(lines, 2) if "position" in line)]
        if result.illegal:
            assert result.illegal.line in positions[1:]
        else:
            assert result.steps + result.games == len(positions)
