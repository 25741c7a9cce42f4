import re
import shlex

import pypdfium2
import pytest
from jargon import ids_in
from support import setup_of

from popcheck.spec import load_decisions, load_ruleset
from popcheck.spec.editing.box_rules import printed
from popcheck.spec.editing.passages import passages, sentences_to_print

pytestmark = pytest.mark.xdist_group("fundex")
OVERFLOW = "document.documentElement.scrollWidth - innerWidth"
UNFOLD = "(within) => document.querySelectorAll(within).forEach((fold) => { fold.open = true; })"


def pick(page, question, reading):
    choice = f'input[name="{question}"][value="{reading}"]'
    page.evaluate(UNFOLD, f"details:has({choice})")
    page.check(choice)


def saved(page):
    with page.expect_download() as download:
        page.click("#deciding .save")
    return download.value.path()


def on_first_screen(page, selector):
    boxes = (part.bounding_box() for part in page.locator(selector).all())
    return sum(
        bool(box) and box["y"] + box["height"] <= page.viewport_size["height"] for box in boxes
    )


@pytest.mark.slow
def test_a_desktops_first_screen_has_five_edits_in_full(open_page, fundex):
    page = open_page(fundex.page, 1280, 800)
    assert page.locator(".edit:visible").count() == 5
    for part in (".sentence", ".problem", ".table", ".print"):
        assert on_first_screen(page, f".edit {part}") == 5


@pytest.mark.mostly_slow
def test_a_phones_first_screen_has_three_sentences_and_their_faults(open_page, fundex):
    page = open_page(fundex.page, 375, 667)
    assert on_first_screen(page, ".edit .sentence") >= on_first_screen(page, ".edit .problem") >= 3
    page.click("#edit-1 summary")
    assert page.locator("#edit-1 .print").is_visible()
    page.set_viewport_size({"width": 340, "height": 600})
    page.evaluate(UNFOLD, "details")
    assert page.evaluate(OVERFLOW) == 0


def test_printed_as_it_opens_it_is_at_most_six_pages(open_page, fundex):
    pages = pypdfium2.PdfDocument(open_page(fundex.page, 375).pdf(format="Letter"))
    text = " ".join(" ".join(page.get_textpage().get_text_range().split()) for page in pages)
    assert len(pages) <= 6
    assert text.count("Print instead") == 5
    assert "Whoever has four pieces" in text


def test_no_ids_come_before_the_evidence(open_page, fundex):
    page = open_page(fundex.page)
    assert page.locator("#appendix details[open]").count() == 0
    page.evaluate(UNFOLD, ".finding, .finding details")
    told = page.locator("header, .edits, .line").all_inner_texts()
    assert "Pop 'N' Hop forbid it" in " ".join(told)
    assert ids_in(" ".join(told), load_ruleset("fundex")) == []


@pytest.mark.slow
def test_links_lead_somewhere_and_open_what_they_lead_to(open_page, fundex):
    page = open_page(fundex.page)
    targets = page.evaluate(
        "[...document.querySelectorAll('[href]')].map(e => e.getAttribute('href'))"
    )
    names = page.evaluate("[...document.querySelectorAll('[id]')].map(e => '#' + e.id)")
    assert len(names) == len(set(names))
    assert set(targets) - {"data:,"} <= set(names)
    page.click("#edit-1 .table a")
    page.wait_for_selector("#q-lane-jump fieldset")
    page.goto(f"{fundex.page.as_uri()}#s-repop")
    page.wait_for_selector("#s-repop .option")


@pytest.mark.slow
def test_boards_have_words_one_numbering_and_show_a_stack(open_page, fundex):
    page = open_page(fundex.page)
    assert page.locator("svg.board").count() == page.locator("svg.board[aria-label$='.']").count()
    panels = page.locator("#q-own-landing .panels figure").all()
    assert [panel.locator(".arrow").count() for panel in panels] == [1, 2, 2]
    assert [panel.locator(".ghost").count() for panel in panels] == [0, 1, 0]
    # B's own start is half-way round, and is called so.
    steps = page.locator("#q-lane-jump .replay").last.locator("li p").all_text_contents()
    assert "from circle 14" in next(step for step in steps if re.search("B pops . and moves", step))


@pytest.mark.slow
def test_a_replay_steps_by_keyboard(open_page, fundex):
    page = open_page(fundex.page)
    page.evaluate(UNFOLD, "#dangers")
    replay = page.locator("#combination-1 .replay")
    replay.locator("summary").press("Enter")
    shown = replay.locator("li:visible")
    assert shown.inner_text().startswith("1 of")
    replay.locator("input").press("ArrowRight")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert shown.inner_text().startswith("3 of")
    assert shown.locator("svg.board").count() == 1
    replay.locator("input").press("End")
    assert re.match(r"(\d+) of \1, where it ends: A has FINISH 1", shown.inner_text())


@pytest.mark.slow
def test_a_dangerous_pick_warns_on_the_page_and_in_the_file(open_page, fundex):
    page = open_page(fundex.page)
    pick(page, "bonus", "face")
    assert page.locator("#warnings").inner_text() == ""
    pick(page, "lane-jump", "barred")
    assert "break the game. FINISH can become" in page.locator("#warnings").inner_text()
    assert "# Warning from the report: these break the game." in saved(page).read_text()
    pick(page, "lane-move", "allowed")
    pick(page, "bonus-piece", "entered")
    assert page.locator("#warnings .warning").count() == 0
    assert "Warning" not in saved(page).read_text()


def test_the_words_to_print_follow_the_picks(open_page, fundex):
    page = open_page(fundex.page)
    picks = {"lane-move": "allowed", "lane-jump": "barred", "entry-priority": "forced"}
    for question, reading in picks.items():
        pick(page, question, reading)
    setup = setup_of("fundex", *map("=".join, picks.items()))
    due = {" ".join(sentences_to_print(setup, it)) for it in passages(setup)}
    shown = page.locator("[data-edit]").all_text_contents()
    assert set(shown) <= due
    assert all(printed(setup, question) in " ".join(shown) for question in picks)
    assert f"{len(shown)} passages" in page.inner_text(".verdict")
    page.emulate_media(media="print")
    assert printed(setup, "lane-jump") in page.inner_text("#picks")
    assert printed(setup, "lane-jump") in page.inner_text("#q-lane-jump > summary")


def test_a_pick_that_gives_up_a_rule_can_be_meant(open_page, fundex, verify, tmp_path):
    page = open_page(fundex.page)
    pick(page, "own-landing", "stack")
    assert "break the game" not in page.inner_text("#warnings")
    page.fill("#warnings input", 'Pegs "may" pile up.')
    page.click("text=I mean this")
    assert "On purpose" in page.inner_text("#q-own-landing > summary")
    (tmp_path / "decisions.toml").write_text(saved(page).read_text())
    run = verify("rules --ruleset fundex --decisions decisions.toml --json")
    assert run.json["waived"] == {"no-own-stacking": 'Pegs "may" pile up.'}


def test_back_returns_from_see_how_and_no_warning_comes_twice(open_page, fundex):
    page = open_page(fundex.page)
    pick(page, "lane-target", "first")
    pick(page, "lane-jump", "barred")
    titles = [it.split(" To mend")[0] for it in page.locator("#warnings > div").all_inner_texts()]
    assert len(titles) == len(set(titles)) > 0
    where = page.evaluate("scrollY")
    page.locator("#warnings a").first.dispatch_event("click")
    page.wait_for_function(f"scrollY > {where} + 500")
    page.go_back()
    page.wait_for_function(f"Math.abs(scrollY - {where}) < 50", timeout=5000)


@pytest.mark.slow
def test_two_tabs_lose_none_of_each_others_picks(open_page, fundex):
    first = open_page(fundex.page)
    second = first.context.new_page()
    second.goto(fundex.page.as_uri())
    for question, reading in (("bonus", "face"), ("repop", "never"), ("turn-off", "on-start")):
        pick(first, question, reading)
    pick(second, "lane-target", "deepest")
    first.click("#q-repop .undo")
    second.reload()
    wanted = {"bonus": "face", "turn-off": "on-start", "lane-target": "deepest"}
    for page in (first, second):
        assert load_decisions(saved(page), load_ruleset("fundex")) == wanted
        assert page.inner_text("#undecided summary") == "Still undecided: 16"


@pytest.mark.slow
def test_its_commands_run_as_printed(open_page, fundex, verify, tmp_path):
    page = open_page(fundex.page)
    page.click("#defaults")
    (tmp_path / "decisions.toml").write_text(saved(page).read_text())
    check, write = map(shlex.split, page.locator(".command code").all_text_contents())
    assert check[1:] == [
        "--ruleset",
        "On the Bubble",
        "--decisions",
        "decisions.toml",
        "--players",
        "2",
    ]
    run = verify("", *write[1:], "--strict")
    assert (run.status, run.err, run.out.splitlines()[0]) == (0, "", "On the Bubble")


@pytest.mark.slow
def test_a_page_rebuilt_from_decisions_names_the_picks_and_lets_them_change(open_page, broken):
    page = open_page(broken.page)
    assert "broken with your choices" in page.inner_text(".verdict")
    assert page.locator(".refutation li:has(a)").all_inner_texts() == [
        "A peg in FINISH never moves again. Change this",
        "A peg coming into FINISH may not pass over one already there. Change this",
    ]
    assert page.is_checked('input[name="lane-move"][value="frozen"]')
    page.locator(".refutation a").first.click()
    page.check('input[name="lane-move"][value="allowed"]')
    assert "has not checked these picks" in page.inner_text("#warnings")
    file = saved(page)
    assert '# from the playtest\n# was: Lane_Move = "frozen"\n' in file.read_text()
    decisions = load_decisions(file, load_ruleset(broken.folder.parent / "game.toml"))
    assert (len(decisions), decisions["lane-move"]) == (4, "allowed")


@pytest.mark.slow
def test_it_reads_without_scripts(open_page, fundex):
    page = open_page(fundex.page, java_script_enabled=False)
    page.click("#q-lane-jump > summary")
    replay = page.locator("#q-lane-jump .replay").last
    replay.locator("summary").click()
    assert replay.locator("li:visible").count() == replay.locator("li").count() > 2
    assert page.locator("button:visible").count() == 0


@pytest.mark.slow
def test_on_paper_an_opened_replay_is_told_in_full(open_page, fundex):
    page = open_page(fundex.page)
    page.evaluate(UNFOLD, "#dangers, #combination-1 .replay")
    page.emulate_media(media="print")
    told = page.locator("#combination-1 .replay").inner_text()
    assert "2 of" in told
    assert "where it ends:" in told
    assert page.locator("button:visible").count() == 0
