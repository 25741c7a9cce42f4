"""The cache saves work, and never changes a verdict."""

import os
import subprocess
from dataclasses import replace

import pytest
from support import setup_of

from popcheck.checks import cache as caching
from popcheck.checks.ambiguity import dangers, effects, reuse
from popcheck.checks.ambiguity.knowledge import KEY
from popcheck.checks.cache import Cache
from popcheck.checks.invariants.prove import Prover
from popcheck.model import Position

RULESET = """format = 2
extends = "trouble"
[board]
track = 8
lane = 2
pieces = 2
[questions]
{}
"""
OPEN = {
    "lane-jump": '["allowed", "barred"]',
    "lane-move": '["frozen", "allowed"]',
    "own-landing": '["illegal", "stack"]',
    "bonus-use": '["compulsory", "optional"]',
}
BARE = "--players 2 --games 50 --jobs 1 --json --ruleset"


@pytest.fixture(scope="module")
def draft(tmp_path_factory):
    path = tmp_path_factory.mktemp("draft") / "draft.toml"
    trouble = setup_of("trouble")
    lines = [
        f'{q} = {{ admits = {OPEN[q]}, default = {OPEN[q][1:].partition(",")[0]}, why = "Open." }}'
        if q in OPEN
        else f'{q} = "{trouble.answer(q)}"'
        for q in {*trouble.ruleset.open_questions, *OPEN}
    ]
    path.write_text(RULESET.format("\n".join(sorted(lines))))
    return path


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache", "a version")


def entries():
    return sorted(Cache.of_the_user().folder.glob("*"))


def forbid_searching(monkeypatch):
    def fail(*_, **__):
        raise AssertionError("it searched again")

    monkeypatch.setattr(dangers, "searches_for", fail)
    monkeypatch.setattr(reuse, "examine", fail)
    monkeypatch.setattr(effects, "simulate", fail)
    monkeypatch.setattr(Prover, "prove", fail)
    monkeypatch.setattr("popcheck.checks.invariants.fuzz.fuzz", fail)


def conclusions(document):
    return (
        document["properties"],
        [(it["readings"], it["mends"], it["kind"]) for it in document["dangers"]],
        [(it["id"], it["comparisons"]) for it in document["ambiguities"]],
        document["proofs"],
    )


def test_a_second_run_and_one_after_a_decision_search_for_nothing(verify, draft, monkeypatch):
    verify("decide bonus-use=compulsory --ruleset", draft)
    afresh = verify(BARE, draft, "--decisions", "decisions.toml", "--no-cache")
    assert not entries()
    first = verify(BARE, draft)
    assert first.json["dangers"]
    forbid_searching(monkeypatch)
    assert verify(BARE, draft).json == first.json
    decided = verify(BARE, draft, "--decisions", "decisions.toml")
    assert conclusions(decided.json) == conclusions(afresh.json)
    assert "bonus-use" not in {it["question"] for it in decided.json["simulation"]["effects"]}


@pytest.mark.slow
def test_a_decision_that_breaks_the_game_is_refuted_in_spite_of_earlier_proofs(verify, draft):
    assert verify(BARE, draft).status == 0
    picks = draft, "--reading", "lane-jump=barred", "--reading", "own-landing=stack"
    again, afresh = verify(BARE, *picks), verify(BARE, *picks, "--no-cache")
    assert (again.status, again.json["properties"]) == (1, afresh.json["properties"])
    found, expected = ([it["readings"] for it in run.json["dangers"]] for run in (again, afresh))
    assert found == expected


def test_a_forged_proof_is_checked_again(draft, cache):
    sound, broken = setup_of(draft, players=2), setup_of(draft, "own-landing=stack", players=2)
    *_, proofs = reuse.proofs_so_far(sound, Cache())
    for name, proof in proofs.items():
        cache.keep(broken, replace(proof, breaches=()), "proof", name)
    *_, found = reuse.proofs_so_far(broken, cache)
    assert found["no-own-stacking"].finding.verdict == "refuted"
    assert found["no-own-stacking"].breaches


def test_a_decision_for_another_reading_keeps_the_proofs_and_finds_new_games(
    draft, cache, monkeypatch
):
    before, after = setup_of(draft, players=2), setup_of(draft, "bonus-use=optional", players=2)
    *_, afresh = reuse.proofs_so_far(after, Cache())
    assert [*reuse.proofs_so_far(before, cache)][-1] != afresh
    forbid_searching(monkeypatch)
    *_, found = reuse.proofs_so_far(after, cache)
    assert found == afresh
    (breach,) = found["no-own-stacking"].breaches
    assert breach.finding.counterexample.replay.game.readings["bonus-use"] == "optional"


def test_witnesses_outlast_a_decision_for_another_reading_if_they_still_show(draft, cache):
    *_, before = reuse.ambiguities_so_far(setup_of(draft, players=2), cache)
    after = setup_of(draft, "lane-move=allowed", players=2)
    entries = {q: next(cache.recall(after, "witnesses", q)) for q in ("own-landing", "bonus-use")}
    for question, entry in entries.items():
        (old,), (new,) = before[question].witnesses, reuse._ambiguity_again(after, entry).witnesses
        assert new.replay.steps == old.replay.steps
        assert new.replay.game.readings["lane-move"] == "allowed"
    # With no entry on a 6, no earlier game can be played, and none is kept.
    other = setup_of(draft, "entry-face=1", players=2)
    assert reuse._under_other_defaults(other, before["own-landing"]) is None


def test_a_witness_that_no_longer_tells_readings_apart_is_dropped(draft, cache):
    *_, before = reuse.ambiguities_so_far(setup_of(draft, players=2), cache)
    (witness,) = before["bonus-use"].witnesses
    dull = replace(before["bonus-use"], witnesses=(replace(witness, pop=2),))
    assert (
        reuse._under_other_defaults(setup_of(draft, "lane-move=allowed", players=2), dull) is None
    )


def test_a_forged_witness_is_played_again(draft, cache):
    setup = setup_of(draft, players=2)
    *_, found = reuse.ambiguities_so_far(setup, cache)
    true = found["own-landing"]
    swapped = dict(zip(true.readings, [*true.witnesses[0].outcomes.values()][::-1], strict=True))
    forged = replace(true, witnesses=(replace(true.witnesses[0], outcomes=swapped),))
    cache.keep(setup, forged, "witnesses", "own-landing")
    assert [*reuse.ambiguities_so_far(setup, cache)][-1] == found


def test_a_forged_trap_is_played_again(draft, cache):
    setup = setup_of(draft, players=2)
    found = dangers.find_dangers(setup, cache=cache)
    stored = next(cache.recall(setup, KEY)).value
    elsewhere = Position(0, ((3, 4), (5, 6)))
    forged = [(*it[:2], replace(it[2], end=elsewhere), it[3]) for it in stored.refutations]
    assert forged
    cache.keep(setup, stored._replace(refutations=forged), KEY)
    assert dangers.find_dangers(setup, cache=cache) == found


def test_every_damaged_byte_and_every_cut_makes_a_miss(cache):
    setup = setup_of("trouble")
    cache.keep(setup, "proved", "key")
    (path,) = cache.folder.iterdir()
    data = path.read_bytes()
    assert [it.value for it in cache.recall(setup, "key")] == ["proved"]
    for at in range(0, len(data), 7):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]):
            path.write_bytes(damaged)
            assert not list(cache.recall(setup, "key"))


def test_an_entry_serves_only_its_own_version_board_rules_and_key(cache):
    setup = setup_of("trouble")
    cache.keep(setup, "proved", "key")
    assert not list(replace(cache, version="another").recall(setup, "key"))
    assert not list(cache.recall(setup, "another key"))
    for other in (
        setup_of("trouble", track=32),
        setup_of("trouble", players=2),
        setup_of("kimble"),
    ):
        assert not list(cache.recall(other, "key"))


def test_an_entry_cannot_run_a_program(cache, tmp_path):
    class Program:
        def __reduce__(self):
            return subprocess.call, (["touch", str(tmp_path / "ran")],)

    setup = setup_of("trouble")
    cache.keep(setup, Program(), "key")
    assert not list(cache.recall(setup, "key"))
    assert not (tmp_path / "ran").exists()


def test_a_folder_that_cannot_be_used_is_no_error(tmp_path):
    (tmp_path / "file").write_text("")
    cache, setup = Cache(tmp_path / "file" / "cache"), setup_of("trouble")
    cache.keep(setup, 1, "key")
    assert not list(cache.recall(setup, "key"))


def test_the_entries_used_longest_ago_go_first_and_other_files_stay(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(caching, "MOST_BYTES", 250_000)
    cache, setup = Cache.of_the_user(), setup_of("trouble")
    for key in range(4):
        cache.keep(setup, "x" * 100_000, key)
    for path in cache.folder.iterdir():
        os.utime(path, (1, 1))
    assert all(list(cache.recall(setup, key)) for key in (0, 3))
    (tmp_path / "popcheck" / "notes.txt").write_text("Mine.")
    cache = Cache.of_the_user()
    assert [key for key in range(4) if list(cache.recall(setup, key))] == [0, 3]
    assert (tmp_path / "popcheck" / "notes.txt").exists()
