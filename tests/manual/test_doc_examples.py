"""Runs the examples of each page, in order, in one folder.

A `python` block is executed. In a `console` block each `$ verify` line is run, and must print the
lines below it and exit as its comment says. A block with `title=NAME` is saved as that file.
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
        target = words[-1] if words[-2:-1] == [">"] else None
        run = verify("", *(words[:-2] if target else words))
        assert run.status == (int(status[1]) if status else 0), f"{command}\n{run.out}{run.err}"
        if target:
            Path(target).write_text(run.out, "utf-8")
        for line in filter(lambda line: line.strip() != "...", shown):
            assert line.strip() in run.out + run.err, f"{command}\n{run.out}{run.err}"


def with_its_pace(page):
    return pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.stem == "designers"))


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
