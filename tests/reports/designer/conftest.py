import json
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
from support import VERIFY, require


class Report(NamedTuple):
    status: int
    out: str
    err: str
    folder: Path

    def text(self, suffix):
        return (self.folder / f"report.{suffix}").read_text("utf-8")

    @property
    def json(self):
        return json.loads(self.text("json"))


@pytest.fixture(scope="session")
def fundex(tmp_path_factory):
    """The bare command, run once as a user runs it. Its tests share the `fundex` group."""
    folder = tmp_path_factory.mktemp("bare")
    command = [*VERIFY, "--ruleset", "On the Bubble", "--players", "2", "--time-limit", "300"]
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    return Report(run.returncode, run.stdout, run.stderr, folder / "verify-out" / "fundex")


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    require(program, "Chromium")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def open_page(browser):
    """Opens a page offline. A script error, a dialog or a request for anything else fails."""
    contexts, troubles = [], []

    def open_(path, width=1200, **options):
        size = {"width": width, "height": 900}
        contexts.append(browser.new_context(viewport=size, offline=True, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", troubles.append)
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda r: r.url == path.as_uri() or troubles.append(r.url))
        page.goto(path.as_uri())
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not troubles
