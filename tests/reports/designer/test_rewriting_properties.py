"""What a rewrite promises, on generated drafts and decisions, and on the drafts that broke it."""

import re
from collections import Counter
from copy import deepcopy
from functools import cache
from itertools import pairwise
from random import Random
from typing import NamedTuple

import docx
import pytest
import tomlkit
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from support import ROOT, setup_of

from popcheck.model.rules.catalogue import catalogue
from popcheck.reports.designer.markup.files import FORMS, marked_up
from popcheck.spec import load_ruleset
from popcheck.spec.drafting.following import guessed_ruleset
from popcheck.spec.editing import box_rules
from popcheck.spec.editing.passages import passages, sentences_to_print
from popcheck.spec.editing.revisions import plan_rewrite, recognising_our_words
from popcheck.spec.rulebook import match_rulebook
from popcheck.spec.rulebook.files import read_draft
from popcheck.spec.rulebook.sentences import fingerprint_of
from popcheck.spec.setup import Setup

DRAFT, RULESET = (ROOT / "examples" / f"harbour-run.{suffix}" for suffix in ("docx", "toml"))
SECTIONS = {"Set-up": "Getting Ready", "Play": "Racing", "Winning": "The Finish"}
DUTIES = ["entry-priority", "clear-start", "capture-duty", "finish-priority"]
BOARD = {"marks": {"safe": [2], "warp": [3], "again": [4]}}


class Line(NamedTuple):
    text: str
    part: str
    states: dict
    opens: list


def generated(seed):
    """A draft's lines, and decisions on all that it leaves open and on a little that it states."""
    random, rules, plain = Random(seed), catalogue(), setup_of("trouble")
    parts = [part for part in SECTIONS if part == "Play" or random.random() < 0.7]
    lines, picks = [], {}
    for part in parts:
        topics = [it for it in rules.topics if box_rules.part_of(plain, it) == part]
        topics = [it for it in topics if random.random() < 0.5] or topics[:1]
        # Two sentences may each state a part of one rule.
        topics += [it for it in topics if it in rules.points and random.random() < 0.3]
        random.shuffle(topics)
        while topics:
            some = [*{topics.pop(): None for _ in range(min(random.randint(1, 3), len(topics)))}]
            opens = [it for it in some if it in rules.questions and random.random() < 0.25]
            asked = {it: rules.questions.get(it) for it in some if it not in opens}
            states = {it: q and random.choice([*q.readings]) for it, q in asked.items()}
            leans = lines and lines[-1].part == part and random.random() < 0.25
            word = "".join(random.choices("bcdfglmnprst", k=6))
            lines.append(
                Line(f"{'This' if leans else 'Mind'} is the {word} rule.", part, states, opens)
            )
    stated = {topic for line in lines for topic in line.states}
    for name, question in rules.questions.items():
        if name not in stated or random.random() < 0.1:
            readings = [*question.readings]
            picks[name] = random.choice(readings if name in DUTIES else readings[:1] + readings)
    return lines, picks


def write_draft(path, sections):
    if path.suffix == ".docx":
        document = docx.Document()
        for heading, text in sections.items():
            document.add_heading(heading)
            paragraph = document.add_paragraph()
            for index, part in enumerate(re.split("(rule)", text)):
                paragraph.add_run(part).bold = index % 2 == 1 or None
        document.save(path)
    else:
        lead = "## " if path.suffix == ".md" else ""
        path.write_text("".join(f"{lead}{it}\n\n{text}\n\n" for it, text in sections.items()))
    return path


def game_for(folder, lines, picks, suffix):
    sections = {SECTIONS[it.part]: "" for it in lines}
    for line in lines:
        sections[SECTIONS[line.part]] = f"{sections[SECTIONS[line.part]]} {line.text}".strip()
    draft, numbers = write_draft(folder / f"draft{suffix}", sections), Counter()
    clauses = []
    for line in lines:
        numbers[line.part] += 1
        place = {"section": SECTIONS[line.part], "sentence": numbers[line.part]}
        links = {
            "states": [*line.states],
            "opens": line.opens,
            "fingerprint": fingerprint_of(line.text),
        }
        clauses.append({"id": f"R{len(clauses)}", "says": line.text, **place, **links})
    answers = {q: r for line in lines for q, r in line.states.items() if r}
    answers |= {q: {"status": "open", "kind": "two-meanings"} for it in lines for q in it.opens}
    file = {"format": 3, "board": BOARD, "clauses": clauses, "questions": answers}
    (folder / "game.toml").write_text(tomlkit.dumps(file))
    return setup_of(folder / "game.toml", *map("=".join, picks.items())), draft


def rewrite(setup, draft, path):
    match = match_rulebook(setup.ruleset, draft)
    plan = plan_rewrite(setup, match)
    content, unplaced = marked_up(match, plan.changes, FORMS[path.suffix])
    path.write_bytes(content)
    return plan._replace(problems=[*map(str, plan.problems + unplaced)])


def accepted(path):
    return " ".join(re.sub("[\x02\x03]", " ", read_draft(path).text).split())


def rejected(path):
    """Each paragraph with its style, or the whole text, once our changes are rejected."""
    if path.suffix != ".docx":
        added = r"(?s)<ins>\n.*?</ins>\n\n|<ins>.*?</ins>|\{\+.*?\+\}"
        return re.sub(r"</?del>|\[-|-\]", "", re.sub(added, "", path.read_text()))
    ours = "w:ins[@w:author='popcheck']"
    texts = f".//w:r[not(ancestor::{ours})]/*[self::w:t or self::w:delText]/text()"
    paragraphs = (
        it for it in docx.Document(path).paragraphs if not it._p.xpath(f"w:pPr/w:rPr/{ours}")
    )
    return [(it.style.name, "".join(it._p.xpath(texts))) for it in paragraphs]


@pytest.fixture(scope="module")
def rewritten(tmp_path_factory):
    @cache
    def of(seed):
        folder, suffix = tmp_path_factory.mktemp("draft"), [*FORMS][seed % 3]
        lines, picks = generated(seed)
        setup, draft = game_for(folder, lines, picks, suffix)
        out = folder / f"out{suffix}"
        return setup, lines, draft, out, rewrite(setup, draft, out)

    return of


@pytest.mark.parametrize("seed", range(36))
def test_a_generated_draft_comes_back_true(seed, rewritten):
    setup, lines, draft, out, plan = rewritten(seed)
    text = accepted(out)
    staying = [line for line in lines if line.text in text]
    struck = [line for line in lines if line not in staying]
    assert plan.problems == []
    assert rejected(out) == rejected(draft)

    def times_printed(topic):
        return text.count(box_rules.printed(setup, topic))

    for topic in setup.rules.topics:
        is_left = any(topic in line.states for line in staying)
        is_struck = any(topic in line.states for line in struck)
        if box_rules.needs_saying(setup, topic):
            assert times_printed(topic) == (1 if is_struck or not is_left else 0), topic
        elif is_struck and box_rules.can_arise(setup, topic):
            assert times_printed(topic) + times_printed(box_rules.said_with(topic) or topic), topic
    for line in staying:
        assert not line.opens
        assert all(setup.answer(q) == reading for q, reading in line.states.items() if reading)
    for earlier, later in pairwise(lines):
        if later.text.startswith("This") and later in staying:
            assert f"{earlier.text} {later.text}" in text


@pytest.mark.parametrize("seed", range(36))
def test_an_insertion_lands_in_its_section(seed, rewritten):
    setup, _, _, out, plan = rewritten(seed)
    text = accepted(out)
    headings = {**{it: part for part, it in SECTIONS.items()}, "Set-up": "Set-up"}
    starts = sorted((text.index(it), part) for it, part in headings.items() if it in text)
    for topic, words in plan.sentences.items():
        lands_in = max(it for it in starts if it[0] < text.index(words))[1]
        belongs_in = box_rules.part_of(setup, topic)
        assert lands_in == belongs_in or (belongs_in == "Winning" and len(starts) < 3), topic


@pytest.mark.parametrize("seed", range(36))
def test_duties_keep_their_order(seed, rewritten):
    setup, _, _, out, plan = rewritten(seed)
    in_force = [it for it in DUTIES if setup.answer(it) != "free"]
    names = ["bringing a piece out", "moving off your start", "sending an opp", "moving into the"]
    order = re.findall(r"Where these duties clash, (.*?)\.", accepted(out))
    assert len(order) == (len(in_force) > 1 and any(it in plan.sentences for it in in_force))
    for sentence in order:
        named = sorted(
            (sentence.index(n), it) for n, it in zip(names, DUTIES, strict=True) if n in sentence
        )
        assert [topic for _, topic in named] == in_force


def test_that_is_the_order_in_which_the_model_plays_them():
    setup = setup_of("trouble", "entry-priority=forced", "capture-duty=forced")
    assert [it.origin for it in setup.game().explain("0:y,y,y,10/y,y,y,2", 6).plays] == [-1]
    assert box_rules.printed(setup, box_rules.DUTIES).index("bringing") < 30


@pytest.mark.parametrize("seed", range(36))
def test_rewriting_twice_changes_nothing(seed, rewritten):
    setup, _, _, out, _ = rewritten(seed)
    again = out.with_stem("again")
    assert rewrite(setup, out, again) == ({}, {}, [])
    assert accepted(again) == accepted(out)


@pytest.mark.parametrize("seed", range(12))
def test_our_own_sentences_are_known_again(seed, rewritten):
    setup, _, _, out, plan = rewritten(seed)
    match = recognising_our_words(setup, match_rulebook(setup.ruleset, out, new_headings=True))
    assert (match.changed, match.uncovered) == ((), ())
    assert len(match.ours) >= len(plan.sentences)


def one_clause(folder, text, says, links, questions):
    (folder / "draft.md").write_text(text)
    clause = {"id": "R1", "section": "Play", "says": says, "fingerprint": fingerprint_of(says)}
    file = {"format": 3, "clauses": [clause | links], "questions": questions}
    (folder / "game.toml").write_text(tomlkit.dumps(file))
    setup = setup_of(folder / "game.toml")
    return plan_rewrite(setup, match_rulebook(setup.ruleset, folder / "draft.md")).changes


@pytest.mark.parametrize(("answer", "struck"), [(["illegal", "bump"], 1), ({"status": "open"}, 0)])
def test_a_sentence_is_struck_if_its_readings_show_two_meanings(answer, struck, tmp_path):
    says = "If you land on another piece, it goes back."
    links = {"states": ["capture"], "opens": ["own-landing"]}
    changes = one_clause(tmp_path, f"# Play\n\n{says}", says, links, {"own-landing": answer})
    assert [it.text for it, change in changes.items() if change.is_struck] == [says] * struck


def test_no_rule_is_added_to_a_footnote_or_the_small_print(tmp_path):
    says = "Three 6s end your turn."
    text = f"# Play\n\nGo.[^a]\n\n© 2026 Us. Any player may move.\n\n[^a]: {says}"
    changes = one_clause(tmp_path, text, says, {"opens": ["bonus-use"], "states": ["win"]}, {})
    assert [it.text for it, change in changes.items() if not change.is_struck] == ["Go."]


@pytest.mark.parametrize("seed", range(9))
def test_the_clean_copy_is_the_marked_one_accepted(seed, rewritten):
    setup, _, draft, out, plan = rewritten(seed)
    clean, match = out.with_stem("clean"), match_rulebook(setup.ruleset, draft)
    clean.write_bytes(marked_up(match, plan.changes, FORMS[out.suffix], is_clean=True)[0])
    assert accepted(clean) == accepted(out)
    if out.suffix == ".docx":
        assert not docx.Document(clean).element.xpath("//w:ins | //w:del")
    else:
        assert not re.search(r"</?ins>|</?del>|\{\+|\[-", clean.read_text())


def test_the_generated_drafts_put_each_promise_to_the_test(rewritten):
    plans = [rewritten(seed)[-1] for seed in range(36)]
    changes = [(it, change) for plan in plans for it, change in plan.changes.items()]
    assert sum(change.is_struck and it.text.startswith("This") for it, change in changes) > 20
    assert sum(bool(change.section) for _, change in changes) > 3
    assert sum(box_rules.DUTIES in plan.sentences for plan in plans) > 10


def test_a_co_authors_tracked_paragraph_is_marked_in_place_with_unique_ids(tmp_path):
    document, ids = docx.Document(DRAFT), iter(range(900_000, 10**6))

    def change(tag):
        return OxmlElement(tag, {qn("w:id"): str(next(ids)), qn("w:author"): "editor"})

    for paragraph in document.paragraphs:
        insertion = change("w:ins")
        for run in paragraph.runs:
            run._r.get_or_add_rPr().append(change("w:rPrChange"))
            insertion.append(deepcopy(run._r))
            paragraph._p.remove(run._r)
        paragraph._p.append(insertion)
    document.save(tracked := tmp_path / "tracked.docx")
    for source, name in ((DRAFT, "plain.docx"), (tracked, "out.docx")):
        rewrite(setup_of(RULESET), source, tmp_path / name)
    assert accepted(tmp_path / "out.docx") == accepted(tmp_path / "plain.docx")
    assert rejected(tmp_path / "out.docx") == rejected(tracked)
    body = docx.Document(tmp_path / "out.docx").element
    used = body.xpath("//*[@w:author]/@w:id")
    assert len(used) == len(set(used))
    assert not body.xpath("//w:ins//w:ins | //w:ins[@w:author='popcheck']//w:rPrChange")


FROGS = [
    Line("With no frog out you may roll three times.", "Play", {}, ["tries"]),
    Line("A frog that you land on goes back.", "Play", {"capture": None}, []),
    Line("This also holds on a lily.", "Play", {}, []),
]


def test_a_sentence_that_hints_at_a_rule_which_is_decided_against_is_struck(tmp_path):
    _, draft = game_for(tmp_path, FROGS[:2], {"tries": "one"}, ".md")
    (tmp_path / "game.toml").write_text((tmp_path / "game.toml").read_text().split("[questions")[0])
    rewrite(setup_of(tmp_path / "game.toml", "tries=one"), draft, tmp_path / "out.md")
    assert "three times" not in accepted(tmp_path / "out.md")


def test_what_cannot_be_made_sure_of_is_named_and_fails_strict(tmp_path, verify):
    lines = [FROGS[1]._replace(opens=["opponent-on-start"]), FROGS[2]]
    game_for(tmp_path, lines, {}, ".md")
    with (tmp_path / "draft.md").open("a") as file:
        file.write("A frog may also hop twice.\n")
    run = verify(
        "rules --ruleset game.toml --players 1 --rulebook draft.md --rewrite o.md --strict --json"
    )
    assert (run.status, "--strict: the rewritten text has to be checked" in run.err) == (1, True)
    assert run.json["rewrite"]["problems"] == [
        "“This also holds on a lily.” refers to a sentence that is struck.",
        "“This also holds on a lily.” is not checked, so the other rules may contradict it.",
        "“A frog may also hop twice.” is not checked, so the other rules may contradict it.",
    ]


def test_strict_fails_decisions_that_break_the_game(verify):
    flags = "--ruleset fundex --track 8 --lane 2 --pieces 2"
    verify(f"decide {flags} lane-jump=barred --defaults")
    run = verify(f"rules {flags} --decisions decisions.toml --strict")
    assert (run.status, "nobody can win" in run.err) == (1, True)


def test_new_rules_keep_out_of_the_aim_and_the_tips_and_follow_one_another(tmp_path):
    aim, tip = (
        "Be the first to get all four frogs to the centre triangle.",
        "Hope to roll a 6 again.",
    )
    end = "The first with all frogs there wins."
    play = "Land on a rival, and it goes back. (Unless it is asleep.) Hard luck!"
    draft = write_draft(tmp_path / "draft.md", {"Aim": aim, "Play": play, "End": end, "Tips": tip})
    (path := tmp_path / "game.toml").write_text(guessed_ruleset(draft, path))
    rewrite(setup_of(path), draft, tmp_path / "out.md")
    text = accepted(tmp_path / "out.md")
    assert (text.startswith(f"Aim {aim} Set-up"), text.endswith(f"Tips {tip}")) == (True, True)
    marks = [
        "On your turn",
        "Only a 6",
        "If you can move",
        play,
        "Finishing After one lap",
        f"End {end}",
    ]
    assert sorted(marks, key=text.index) == marks


def test_a_rule_that_the_text_never_hints_at_gets_no_sentence(tmp_path):
    setup, draft = game_for(tmp_path, FROGS[1:2], {}, ".md")
    rewrite(setup, draft, tmp_path / "out.md")
    assert not re.search(
        "earns no|no extra|blockade|safe|third|warp", accepted(tmp_path / "out.md")
    )


def test_the_designers_own_words_and_spelling_are_used(tmp_path, verify):
    lines = [
        Line("Le pion de la color et les autres est sur une case.", "Play", {"capture": None}, [])
    ]
    game_for(tmp_path, lines, {}, ".md")
    with (tmp_path / "game.toml").open("a") as file:
        file.write(
            '[wording]\n"entry-face=6" = "Il faut un 5 {pour} <b>sortir</b>."\n'
            'set-up = "Mise en place"\n'
        )
    run = verify(
        "rules --ruleset game.toml --players 1 --rulebook draft.md --rewrite out.md --json"
    )
    text, (numbers, english) = accepted(tmp_path / "out.md"), run.json["rewrite"]["problems"]
    assert "Il faut un 5 {pour} <b>sortir</b>." in text
    assert text.startswith("Mise en place")
    assert ("color" in text.split("Racing")[0], "colour" in text) == (True, False)
    assert "has other numbers than the rule: Only a 6" in numbers
    assert ("not in English" in english, "entry-face" in english, "win" in english) == (
        True,
        False,
        True,
    )


@pytest.mark.parametrize("question", catalogue().questions)
def test_the_box_never_says_enter_and_knows_what_each_sentence_depends_on(question):
    plain = setup_of("ludo", mark=("warp=3", "again=4"))
    for reading in catalogue().questions[question].readings:
        setup = plain.with_overrides({question: reading})
        assert not re.search(r"\benter", box_rules.printed(setup, question))
        for topic in (*setup.rules.topics, box_rules.DUTIES):
            then, now = (
                (box_rules.printed(it, topic), box_rules.can_arise(it, topic))
                for it in (plain, setup)
            )
            assert then == now or question in box_rules.questions_behind(setup, topic), topic


@pytest.mark.parametrize(
    ("topic", "exceptions", "proviso"),
    [
        ("track-passing", "own-landing=stack blockade=pairs", "unless two or more of one colour"),
        ("track-passing", "own-landing=illegal blockade=pairs", "may pass any other."),
        ("own-landing", "own-landing=stack blockade=pairs-block-all", "unless two already block"),
        ("capture", "safe-cells=shared-marks", "unless it is on a safe space"),
        ("capture", "safe-cells=shared-marks opponent-on-start=share", "unless another rule"),
        ("obligation", "capture-duty=forced", "unless another rule says which to move"),
        ("bonus", "third-face=forfeit", "unless it is the third in a row"),
        ("repop", "tries=three", "or you have tries left"),
        ("repop", "bonus=none", "your turn ends."),
    ],
)
def test_a_sentence_leaves_room_for_the_exceptions_in_force(topic, exceptions, proviso):
    setup = setup_of("trouble", "repop=never", *exceptions.split(), mark=("safe=2",))
    assert proviso in (text := box_rules.printed(setup, topic))
    assert any(text in it for it in box_rules.every_wording(setup, topic).values())


def test_it_leaves_room_for_a_rulesets_own_exception():
    ruleset = load_ruleset("parchis")
    setup = Setup(ruleset, ruleset.board)
    assert "unless another rule" in box_rules.printed(setup, "track-passing")


def mended(folder, sections):
    draft = write_draft(folder / "draft.md", sections)
    (path := folder / "game.toml").write_text(guessed_ruleset(draft, path))
    setup = setup_of(path)
    rewrite(setup, draft, folder / "out.md")
    assert rewrite(setup, folder / "out.md", folder / "again.md").changes == {}
    return accepted(folder / "out.md")


@pytest.mark.parametrize(
    ("theirs", "result"),
    [
        (
            "Move a piece clockwise by the roll's value.",
            "Play On your turn, roll the die. {} Only a 6",
        ),
        ("Roll the die and move a piece that many spaces.", "Play {} All pieces travel clockwise"),
        ("Roll the die and move a piece that many spaces clockwise.", "Play {} Only a 6"),
    ],
)
def test_only_what_a_text_leaves_out_about_moving_is_added(tmp_path, theirs, result):
    assert result.format(theirs) in mended(tmp_path, {"Play": theirs})


def test_nothing_parts_the_board_or_comes_before_the_way_to_move(tmp_path):
    board = "The board is a pond. Its track has 32 spaces."
    moving = "Frogs move clockwise, and then up the home column to the centre."
    play = f"Roll the die and move that many spaces. {moving}"
    text = mended(tmp_path, {"The pond": board, "Play": play})
    assert board in text
    assert text.index(moving) < text.index("After one lap")


def test_a_section_on_setting_up_does_not_gain_a_twin(tmp_path):
    text = mended(tmp_path, {"Setting up": "Find a table.", "Play": "Roll, and move that many."})
    assert text.startswith("Setting up Find a table. The game is for")


@pytest.mark.parametrize("jump", ["allowed", "barred"])
def test_a_frozen_piece_is_not_said_to_pass_others(jump):
    setup = setup_of("fundex", "lane-move=frozen", f"lane-jump={jump}")
    assert "coming into" in box_rules.printed(setup, "lane-jump")


@pytest.mark.parametrize("ruleset", ["pressman", "fundex", "ludo", RULESET], ids=str)
def test_no_two_edits_of_a_report_print_one_sentence(ruleset):
    setup = setup_of(ruleset)
    sentences = [text for it in passages(setup) for text in sentences_to_print(setup, it)]
    assert len(sentences) == len(set(sentences)) > 3
