import pytest

from popcheck.spec import load_decisions, load_ruleset

pytestmark = pytest.mark.xdist_group("fundex")
OVERFLOW = "document.documentElement.scrollWidth - innerWidth"


@pytest.fixture
def report(fundex):
    return fundex.folder / "report.html"


def pick(page, question, reading):
    page.check(f'input[name="{question}"][value="{reading}"]')


def test_it_fits_a_phone_with_everything_unfolded(open_page, report):
    page = open_page(report, width=340)
    page.evaluate("document.querySelectorAll('details').forEach((d) => { d.open = true; })")
    assert page.evaluate(OVERFLOW) == 0


def test_links_lead_somewhere_and_boards_have_words(open_page, report):
    page = open_page(report)
    assert "leave 19 questions open" in page.locator(".lead").first.inner_text()
    targets = page.evaluate(
        "[...document.querySelectorAll('[href]')].map(e => e.getAttribute('href'))"
    )
    names = page.evaluate("[...document.querySelectorAll('[id]')].map(e => '#' + e.id)")
    assert len(names) == len(set(names))
    assert set(targets) - {"data:,"} <= set(names)
    assert page.locator("svg.board").count() == page.locator("svg.board[aria-label$='.']").count()
    panels = page.locator("#own-landing .panels figure")
    assert [panel.locator(".arrow").count() for panel in panels.all()] == [1, 2, 2]


def test_a_replay_steps_by_keyboard(open_page, report):
    page = open_page(report)
    replay = page.locator("#combination-1 .replay")
    replay.locator("summary").press("Enter")
    shown = replay.locator("li:visible")
    assert shown.inner_text().startswith("Pop 1 of")
    replay.locator("input").press("ArrowRight")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert shown.inner_text().startswith("Pop 3 of")
    assert shown.locator("svg.board .arrow").count() == 1
    replay.locator("input").press("End")
    assert shown.inner_text().startswith("Now: A has FINISH 1")


def test_a_dangerous_pick_warns_at_once_and_a_mend_ends_that(open_page, report):
    page = open_page(report)
    pick(page, "bonus", "face")
    assert page.locator("#warnings").inner_text() == ""
    pick(page, "lane-jump", "barred")
    assert "Dangerous: combination 1. FINISH can become" in page.locator("#warnings").inner_text()
    pick(page, "lane-move", "allowed")
    assert page.locator("#warnings .warning").count() == 0


def test_picks_outlive_a_reload_and_save_as_a_decisions_file(open_page, report):
    page = open_page(report)
    for question, reading in (("bonus", "face"), ("turn-off", "on-start"), ("repop", "never")):
        pick(page, question, reading)
    page.click("#repop .undo")
    page.reload()
    with page.expect_download() as download:
        page.click("#save")
    decisions = load_decisions(download.value.path(), load_ruleset("fundex"))
    assert decisions == {"bonus": "face", "turn-off": "on-start"}


def test_it_reads_without_scripts(open_page, report):
    page = open_page(report, java_script_enabled=False)
    page.click("#combination-1 summary")
    steps = page.locator("#combination-1 .replay li")
    assert page.locator("#combination-1 .replay li:visible").count() == steps.count() > 2
    assert page.locator("button:visible").count() == 0


def test_on_paper_a_replay_is_told_in_full(open_page, report):
    page = open_page(report)
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    told = page.locator("#combination-1 .replay").inner_text()
    assert "Pop 2 of" in told
    assert "Now:" in told
    assert page.locator("button:visible").count() == 0
