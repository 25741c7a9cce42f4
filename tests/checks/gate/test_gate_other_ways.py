"""`verify serve`, `vectors` and `schema`, and the parsers behind them."""

import json
import subprocess
from pathlib import Path

import jsonschema
import pytest
from gate_support import ON_TINY, OPENING, QUICK, SAMPLES, TINY, TROUBLE, VALUES
from hypothesis import given
from hypothesis import strategies as st
from support import VERIFY
from zoo import Engine, Replayed

from popcheck.checks import check_engine
from popcheck.checks.gate.cases.via import read_via
from popcheck.checks.gate.protocol import link, process
from popcheck.checks.gate.protocol.lines import MAX_LINE, Lines
from popcheck.checks.gate.serve import serve
from popcheck.spec import load_ruleset


def served(*requests):
    chunks = iter([*(f"{request}\n".encode() for request in requests), b""])
    return [json.loads(line) for line in "".join(serve(TROUBLE, chunks.__next__)).splitlines()]


@pytest.mark.slow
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
