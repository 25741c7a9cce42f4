"""Runs the examples of each page, in order, in one folder.

A `python` block is executed, with any test that it defines. In a `console` block each `$ verify`
line is run, and must print the lines below it and exit as its comment says. A block with
`title=NAME` is saved as that file.
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support import ROOT

from popcheck.checks.gate.lock import Lock

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MARKDOWN = MarkdownIt("commonmark").enable("table")


def examples(page):
    blocks = (t for t in MARKDOWN.parse(page.read_text("utf-8")) if t.type == "fence")
    return [b for b in blocks if b.info in ("python", "console") or "title=" in b.info]


def run_session(text, verify):
    for entry in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        command, *shown = entry.splitlines()
        status = re.search(r"# exits (\d+)$", command)
        program, *words = shlex.split(command, comments=True)
        assert program == "verify", command
        run = verify("", *words)
        assert run.status == (int(status[1]) if status else 0), f"{command}\n{run.out}{run.err}"
        for line in filter(lambda line: line.strip() != "...", shown):
            assert line.strip() in run.out + run.err, f"{command}\n{run.out}{run.err}"


def with_its_pace(page):
    marks = [pytest.mark.slow] if page.stem == "designers" else []
    return pytest.param(page, id=page.name, marks=marks)


@pytest.mark.parametrize("page", [*map(with_its_pace, filter(examples, PAGES))])
def test_the_examples_run_as_shown(page, verify, monkeypatch):
    shutil.copytree(ROOT / "examples", "examples")
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.syspath_prepend(Path.cwd())
    names = {"__name__": "example"}
    for block in examples(page):
        if "title=" in block.info:
            Path(block.info.split("title=")[1]).write_text(block.content, "utf-8")
        elif block.info == "python":
            exec(compile(block.content, f"{page.name}, line {block.map[0]}", "exec"), names)
        else:
            run_session(block.content, verify)
    for lock in Path().glob("*.lock"):
        Lock.read(lock)
    for name in names:
        if name.startswith("test_"):
            names[name]()


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:href|src)="(?!http)([^"]+)"', MARKDOWN.render(page.read_text("utf-8")))
    for link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def names_in(page):
    """The words in code type, outside the examples."""
    spans = (child for t in MARKDOWN.parse(page.read_text("utf-8")) for child in t.children or ())
    code = " ".join(span.content for span in spans if span.type == "code_inline")
    return set(re.findall(r"[A-Za-z_][\w-]+", code))


@pytest.mark.parametrize(
    "released", sorted(ROOT.glob("tests/promises/*/api.md")), ids=lambda page: page.parent.name
)
def test_the_api_page_keeps_every_name_that_a_release_made_public(released):
    assert names_in(released) - names_in(ROOT / "docs" / "api.md") == set()
