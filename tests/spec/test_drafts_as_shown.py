"""All that a reader sees of a draft reaches a clause or is named as unread, and nothing else."""

import json
import re
import zlib
from dataclasses import replace

import pytest
from documents import (
    NUMBERED,
    SYMBOL,
    cite,
    deleted,
    equation,
    image_at,
    lines_drawn,
    merged_table,
    paragraph,
    pdf_file,
    picture,
    run,
    styled,
    table,
    text_at,
    word_xml,
)
from generated_drafts import HEADINGS, WRITERS
from saved_files import RULESET, written

from popcheck.model import InputError
from popcheck.reports.commands import starter
from popcheck.spec import Clause, load_ruleset
from popcheck.spec.rulebook import match_rulebook, read_rulebook
from popcheck.spec.rulebook.sentences import fingerprint_of, split_sentences


def texts(path):
    return [sentence.text for sentence in read_rulebook(path).rules]


def unread(path):
    return [(part.what, part.text) for part in read_rulebook(path).unread]


def check_generated(suffix, seed, folder):
    writer = WRITERS[suffix](seed)
    draft = read_rulebook(writer.write(folder / f"draft{suffix}"))
    clauses = [sentence.text for sentence in draft.rules]
    # Without formatting, a short line may be taken for a heading, and is then named as one.
    read = (f"{it.section if it.number == 1 else ''} {it.text}" for it in draft.rules)
    assert re.findall(r"\w+", " ".join(read)) == writer.seen
    assert [[*map(str.strip, it.split("|"))] for it in clauses if "|" in it] == writer.rows
    assert [it.label for it in draft.rules if it.label] == writer.labels
    assert [it for it in draft.headings if it in HEADINGS] == HEADINGS
    assert len(draft.unread) == len(writer.unread) == " ".join(clauses).count("□")
    for part, (what, place) in zip(draft.unread, writer.unread, strict=True):
        assert part.what == what
        assert part.place.startswith(place)


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_word_and_number_of_a_generated_draft_is_accounted_for(suffix, tmp_path):
    for seed in range(4 if suffix == ".pdf" else 10):
        check_generated(suffix, seed, tmp_path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Roll a 1 or a\n6. Then go.", ["Roll a 1 or a 6.", "Then go."]),
        ("You need this:\n1. Then go.", ["You need this: 1.", "Then go."]),
        ("See below.\n1. Launch.\n6. Go again.", ["See below.", "1. Launch.", "6. Go again."]),
        ("1. Roll.\n2. Go.\nRoll 2 or\n3. Then go.", ["Roll.", "Go.", "Roll 2 or 3.", "Then go."]),
        ("Safe are:\n8, 13, 21\n\nGo on.", ["Safe are: 8, 13, 21", "Go on."]),
        ("You may move:\n- 1 space or\n+ 2 spaces.", ["You may move: - 1 space or + 2 spaces."]),
        ("Go on. 2 + 2.", ["Go on.", "2 + 2."]),
        ('It is 12" wide. Go. It is 3" tall.', ['It is 12" wide.', "Go.", 'It is 3" tall.']),
        ("Move 'em. Go. Take the rivals' pegs.", ["Move 'em.", "Go.", "Take the rivals' pegs."]),
        ("A roll <3 loses. A roll >4 wins.", ["A roll <3 loses.", "A roll >4 wins."]),
        ("Der Stein geht auf Feld A. Dann nicht.", ["Der Stein geht auf Feld A.", "Dann nicht."]),
        ("Das Spiel-\nund das Zielfeld.", ["Das Spiel- und das Zielfeld."]),
    ],
)
def test_numbers_and_full_stops_of_plain_text(text, expected):
    assert [sentence.text for sentence in split_sentences(text, [])] == expected


NOTED = {
    "a.txt": "Faces\n\n1. Stop.[1] Wait.\n2. Swap.\n\nEnd\n\nWin.\n\n[1] Or\nnot.\n\n© 2026 Us",
    "b.txt": "Faces\n\n1) Stop.* Wait.\n2) Swap.\n\nEnd\n\nWin.\n\n© 2026 Us\n\n* Or not.",
    "c.txt": "Faces\n\n1. Stop.¹ Wait.\n2. Swap.\n\nEnd\n\nWin.\n¹ Or not.",
    "a.md": "[^a]: Or not.\n\n# Faces\n\n1. Stop.[^a] Wait.\n1. Swap.\n\n# End\n\nWin.",
    "a.html": "<h1>Faces</h1><ol><li>Stop.<sup id=fnref1><a href=#fn1>1</a></sup> Wait.<li>Swap."
    "</ol><h1>End</h1>Win.<p>© 2026 Us<ol><li id=fn1>Or not. <a href=#fnref1>↩</a></ol>",
    "b.html": "<h1>Faces</h1><ol><li>Stop.<a href=#_ftn1 name=_ftnref1>[1]</a> Wait.<li>Swap.</ol>"
    "<h1>End</h1>Win.<p><a href=#_ftnref1 name=_ftn1>[1]</a> Or not.",
    "a.docx": styled("Faces")
    + paragraph(run("Stop.") + cite(0) + run(" Wait."), NUMBERED)
    + paragraph("Swap.", NUMBERED)
    + styled("End")
    + paragraph("Win."),
}


@pytest.mark.parametrize("name", NOTED)
def test_items_keep_their_numbers_and_a_footnote_follows_its_sentence(name, tmp_path):
    if name == "a.docx":
        path = word_xml(tmp_path / name, NOTED[name], ["Or not."])
    else:
        path = written(tmp_path, NOTED[name], name)
    faces = ["1. Stop.", "Or not.", "Wait.", "2. Swap."]
    expected = [*(("Faces", n, it) for n, it in enumerate(faces, 1)), ("End", 1, "Win.")]
    assert [(it.section, it.number, it.shown) for it in read_rulebook(path).rules] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 - Stop\n2 - Swap\nboats\n6: Go", ["1 - Stop", "2 - Swap boats", "6: Go"]),
        ("[1] Stop\n[2] Swap\n\nThen go.", ["[1] Stop", "[2] Swap", "Then go."]),
        ("Pop.[1] Roll a [6] to go.", ["Pop.", "Roll a [6] to go."]),
        ("Roll a\n6 - or a\n1 - to go.", ["Roll a 6 - or a 1 - to go."]),
        ("Go *now* and stop.\n* Wait.", ["Go *now* and stop.", "Wait."]),
        ("Go.¹ On.\n¹ One.\nStop.¹\n¹ Two.", ["Go.", "On.", "One.", "Stop.", "Two."]),
    ],
)
def test_typed_lists_and_marks(text, expected, tmp_path):
    assert texts(written(tmp_path, text, "a.txt")) == expected


@pytest.mark.parametrize("form", [1, 3])
def test_clauses_that_were_written_with_the_marks_of_footnotes_still_match(form, tmp_path):
    said = ["Pop.[1] Move.", "Win.[1] On a tie, pop again.", "1 - Stop 2 - Swap"]
    text = "Pop.[1] Move. Win.\n[1] On a tie, pop again.\n1 - Stop\n2 - Swap"
    clauses = (Clause(f"C{n}", it, "", n, fingerprint_of(it)) for n, it in enumerate(said, 1))
    ruleset = replace(load_ruleset(RULESET), clauses=tuple(clauses), format=form)
    match = match_rulebook(ruleset, written(tmp_path, text, "a.txt"))
    assert (match.changed, match.missing, match.uncovered) == ((), (), ())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "| | 1 | 2 |\n|-|-|-|\n| Red | | 4 |\n| | 5 | |\n| Blue | 4 | |"),
        ("a.txt", "| | 1 | 2 |\n|-|-|-|\n| Red | | 4 |\n| | 5 | |\n| Blue | 4 | |"),
        ("a.txt", "\t1\t2\nRed\t\t4\n\t5\t\nBlue\t4\t"),
        ("a.txt", "        1     2\nRed           4\n        5\nBlue    4"),
        ("a.html", "<table><tr><td><td>1<td>2<tr><td>Red<td><td>4<tr><td><td>5<tr><td>Blue<td>4"),
    ],
)
def test_an_empty_cell_keeps_its_column(name, text, tmp_path):
    assert texts(written(tmp_path, text, name)) == ["| 1 | 2", "Red | | 4", "| 5", "Blue | 4"]


def test_a_merged_cell_is_in_each_of_its_rows_and_columns(tmp_path):
    html = "<table><tr><td>Two<td colspan=2>3<td rowspan=2>1<tr><td>Four<td>2<td>5"
    rows = ["Two | 3 | 3 | 1", "Four | 2 | 5 | 1"]
    assert texts(written(tmp_path, html, "a.html")) == rows
    assert texts(merged_table(tmp_path / "a.docx")) == rows


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("a.md", "# Comet\n\nA race.\n\n## Aim\n\nWin.", "Comet"),
        ("a.html", "<p>Our shop<h1>Comet</h1>A race.<h2>Aim</h2>Win.", "Comet"),
        ("a.txt", "COMET\nA race for ages 5 and up.\n\nAIM\n\nWin.", "COMET"),
        ("a.md", "# Sailing\n\nGo on.\n\n# Mooring\n\nWin.", ""),
        ("a.txt", "Players\nIt is for 2 to 4 players.\n\nAim\n\nWin.", ""),
    ],
)
def test_the_title(name, text, title, tmp_path):
    assert read_rulebook(written(tmp_path, text, name)).title == title


def test_a_cell_of_a_plain_table_may_wrap(tmp_path):
    text = "1     Launch a boat from     Stop\n      your yard.\n6     Sail.                  Go"
    rows = ["1 | Launch a boat from your yard. | Stop", "6 | Sail. | Go"]
    assert texts(written(tmp_path, text, "a.txt")) == rows


@pytest.mark.parametrize("name", ["a.docx", "a.md", "a.txt"])
def test_a_list_of_contents_takes_no_section(name, tmp_path):
    rules = [f"Mind rule {number} here." for number in range(3)]
    sections = list(zip(HEADINGS, rules, strict=True))
    if name == "a.docx":
        body = [styled(it, "ListBullet") for it in HEADINGS]
        body += [styled(heading) + paragraph(rule) for heading, rule in sections]
        path = word_xml(tmp_path / name, "".join(body))
    else:
        item, title = ("* ", "# ") if name == "a.md" else ("", "")
        lines = [item + it for it in HEADINGS] + [f"\n{title}{a}\n{b}" for a, b in sections]
        path = written(tmp_path, "\n".join(lines), name)
    assert [(it.section, it.text) for it in read_rulebook(path).rules[-3:]] == sections


def test_a_rule_beside_a_copyright_notice_is_kept(tmp_path):
    text = "# Aim\n\nGo home.\n\n© 2026. Two to four may play.\n\n# Variant\n\nUse two boats."
    draft = read_rulebook(written(tmp_path, text, "a.md"))
    assert [it.text for it in draft.rules] == [
        "Go home.",
        "Use two boats.",
        "Two to four may play.",
    ]
    assert [it.text for it in draft.outside] == ["© 2026."]


def test_what_a_word_file_shows_beside_its_paragraphs(tmp_path):
    box = f"<w:r><w:pict><w:txbxContent>{paragraph('A 5 sinks.')}</w:txbxContent></w:pict></w:r>"
    gone = table([["4", "Sink."]]).replace("<w:tr>", f"<w:tr><w:trPr>{deleted('')}</w:trPr>")
    power = run("Score 2") + run("3", '<w:vertAlign w:val="superscript"/>') + run(".")
    body = [
        paragraph(run("Sail on.") + box + cite(1) + deleted(cite(0))),
        paragraph(picture("the board")),
        gone,
        paragraph(power),
        paragraph(run("Roll a ") + run("F", '<w:rFonts w:ascii="Wingdings"/>') + run(".")),
        "<w:altChunk/>",
    ]
    path = word_xml(tmp_path / "a.docx", "".join(body), ["Gone.", "Kept."], header="Ages 6 up")
    assert texts(path) == ["Sail on.", "Kept.", "A 5 sinks.", "Score 2³.", "Roll a □."]
    assert read_rulebook(path).unread == (
        ("a header", "at the top", "Ages 6 up"),
        ("a picture", "after “A 5 sinks.”", "the board"),
        ("a symbol", "in “Roll a □.”", ""),
        ("an embedded file", "after “Roll a □.”", ""),
    )


@pytest.mark.parametrize(
    ("html", "expected", "named"),
    [
        ("<ol><li>Launch.<li value=6>Go again.</ol>", ["Launch.", "6. Go again."], []),
        ("<ol><li>Roll.</ol><ol start=2><li>Sail.</ol>", ["Roll.", "Sail."], []),
        ("<dl><dt>6<dd>Go again.</dl>", ["6 | Go again."], []),
        ("<table><tr><td><h2>Aim</h2>Win. Now.<td>Go.</table>", ["Win.", "Now.", "Go."], []),
        ("<p style='display:flex'><b>Move</b><b>1</b><b>2</b>", ["Move 1 2"], []),
        ("<p style='visibility:hidden'>No <b style='visibility:visible'>Go.</b>", ["Go."], []),
        ("<style>p{display:none}#a{display:block}</style><p>No.<p id=a>Go.", ["Go."], []),
        ("<style>@media print{p{display:none}}</style><p>Go.", ["Go."], []),
        ("<p>Roll a <a href='#six'>6</a>.</html> Go.", ["Roll a 6.", "Go."], []),
        ("<p>Go&#2;&#5; on.", ["Go on."], []),
        ("<nav>Shop</nav><p>Go.<iframe></iframe>", ["Go."], ["a menu", "an embedded file"]),
        (
            "<style>b::after{content:'6'}</style>Roll <b></b>.",
            ["Roll □."],
            ["text added by a style"],
        ),
        (
            "<script></script>Go.<p hidden>A six earns another roll.",
            ["Go."],
            ["hidden text that a script may show"],
        ),
    ],
)
def test_a_web_page(html, expected, named, tmp_path):
    path = written(tmp_path, html, "a.html")
    assert (texts(path), [what for what, _ in unread(path)]) == (expected, named)


def test_a_web_page_is_known_by_its_start_and_may_declare_its_encoding(tmp_path):
    (tmp_path / "a").write_bytes("<html><meta charset=iso-8859-2><p>Rzuć.".encode("iso-8859-2"))
    assert texts(tmp_path / "a") == ["Rzuć."]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.html", "<div>" * 200_000, "nested more than 200 deep"),
        ("a.md", "> " * 50 + "Go.", "nested more than 20 deep"),
        ("a.html", "<img src=rules.png>", "no text in it, only a picture"),
        ("a.mht", "MIME-Version: 1.0\nContent-Type: multipart/related;", "save the page as HTML"),
    ],
    ids=["deep page", "deep quotation", "picture", "archive"],
)
def test_what_cannot_be_read_is_refused(name, text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        texts(written(tmp_path, text, name))


def test_a_draft_may_begin_with_a_horizontal_rule(tmp_path):
    assert texts(written(tmp_path, "---\nRoll a 6.\n\n---\nGo.", "a.md")) == ["Roll a 6.", "Go."]


def test_a_pdf_keeps_a_number_at_the_end_of_a_page_and_names_a_scanned_page(tmp_path):
    pages = [["Win a six-", "sided die on the slip-"], ["way. You must roll a", "6"], ["or a 1."]]
    drawings = [*map(lines_drawn, pages), zlib.compress(image_at(0, 0, 500))]
    draft = read_rulebook(pdf_file(tmp_path / "a.pdf", drawings))
    expected = ["Win a six-sided die on the slipway.", "You must roll a 6 or a 1."]
    assert [sentence.text for sentence in draft.rules] == expected
    assert draft.unread == (("a page with no text, as with a scan", "page 4", ""),)


def test_a_pdf_with_cells_that_wrap_a_drawing_and_a_doubtful_number(tmp_path):
    cells = [(60, 700, "Land on"), (60, 688, "a rival"), (160, 700, "Send it"), (160, 688, "home.")]
    cells += [(60, 670, "6"), (160, 670, "Go again."), (290, 40, "1")]
    curve = b"100 300 m 150 400 200 400 250 300 c 200 200 150 200 100 300 c f"
    page = b"".join(text_at(*cell) for cell in cells) + image_at(300, 300, 200) + curve
    path = pdf_file(tmp_path / "a.pdf", [zlib.compress(page)])
    assert texts(path) == ["Land on a rival | Send it home.", "6 | Go again."]
    doubt = ("a number taken for the page's", "1")
    assert unread(path) == [doubt, ("a picture", ""), ("a drawing", "")]


def pdf_table(path, rows):
    cells = (
        text_at(60 + 100 * column, 700 - 14 * line, text)
        for line, row in enumerate(rows)
        for column, text in enumerate(row)
        if text
    )
    return pdf_file(path, [zlib.compress(b"".join(cells))])


def test_a_pdf_keeps_its_empty_cells(tmp_path):
    rows = [["", "One", "Two"], ["Red", "", "4"], ["Blue", "4", ""], ["", "2", "3"]]
    path = pdf_table(tmp_path / "a.pdf", rows)
    assert texts(path) == ["| One | Two", "Red | | 4", "Blue | 4", "| 2 | 3"]
    assert unread(path) == []


def test_a_pdf_table_whose_columns_are_not_clear_is_named(tmp_path):
    rows = [["Colour", "Pops that let it enter"], ["Red", "1", "6"], ["Blue", "", "6"]]
    doubt = ("the columns of a table with empty cells", "Colour | Pops that let it enter")
    assert unread(pdf_table(tmp_path / "a.pdf", rows)) == [doubt]


def test_clauses_that_were_written_without_the_numbers_still_find_their_sentences(tmp_path):
    body = paragraph(
        run("Roll a ") + equation(6) + run(" to go. Mind the ") + SYMBOL + run(" sign.")
    )
    path = word_xml(tmp_path / "a.docx", body + table([["1", "Launch. Stop."], ["6", "Stop."]]))
    said = ["Roll a to go.", "Mind the sign.", "Launch.", "Stop.", "Stop."]
    clauses = (Clause(f"C{n}", it, "", n, fingerprint_of(it)) for n, it in enumerate(said, 1))
    match = match_rulebook(replace(load_ruleset(RULESET), clauses=tuple(clauses)), path)
    assert [match.sentences[f"C{n}"].number for n in range(1, 6)] == [1, 2, 3, 3, 4]
    assert match.changed == match.missing == ()
    assert [sentence.number for sentence in match.uncovered] == [1, 3, 4]


def test_the_commands_name_what_was_not_read(tmp_path, verify):
    draft = written(tmp_path, "<h1>Aim</h1>Roll a <img alt=six>.<h1>End</h1>Win.", "a.html")
    place = "under “Aim”, in “Roll a □.”"
    line = f"Not read: a picture (“six”), {place}."
    made = verify("init", tmp_path / "a.toml", "--rulebook", draft, "--json")
    flags = ["rules", "--ruleset", tmp_path / "a.toml", "--rulebook", draft]
    assert line in made.err
    assert line in verify(*flags).out
    parts = [{"what": "a picture", "place": place, "text": "six"}]
    assert json.loads(made.out)["unread"] == parts
    assert json.loads(verify(*flags, "--json").out)["rulebook"]["unread"] == parts


def test_init_refuses_too_many_clauses_before_it_guesses_at_any(tmp_path, verify, monkeypatch):
    monkeypatch.delattr(starter, "guess_accounts")
    draft = written(tmp_path, f"Sail {'on and ' * 99}on.\n" * 1400, "a.txt")
    assert "limit of 1 MiB" in verify("init", tmp_path / "a.toml", "--rulebook", draft).err
