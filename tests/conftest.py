import inspect
import json
import sys
from contextlib import nullcontext
from functools import cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import pytest
from fewer_samples import fewer_samples
from hypothesis import HealthCheck, settings

from popcheck.checks.garbage import collect_seldom
from popcheck.checks.gate import seatings
from popcheck.cli.main import run
from popcheck.model import compiled
from popcheck.model.language import compiler
from popcheck.model.rules import viewpoint, winning
from popcheck.reports.designer import narration
from popcheck.spec import setup as spec_setup

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
collect_seldom()
CACHE = type(cache(len))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    marked = (it for it in items if it.get_closest_marker("mostly_slow"))
    for _, cases in groupby(marked, attrgetter("function")):
        quick = (it for it in cases if not it.get_closest_marker("slow"))
        for index, case in enumerate(quick):
            # The shift keeps this out of step with tests that try three methods on each fault.
            if (index + index // 3) % 3:
                case.add_marker("slow")


def forget_what_was_computed():
    modules = [it for name, it in sys.modules.items() if name.startswith("popcheck.checks.")]
    in_checks = (it for module in modules for it in vars(module).values())
    for cached in (
        *(it for it in in_checks if isinstance(it, CACHE) and ".checks." in it.__module__),
        seatings._shared_game,
        compiled._kernel,
        narration._explained,
        spec_setup._faces,
        viewpoint.view_for,
        winning._can_win_with_a_piece_at,
        compiler.compile_expression,
    ):
        cached.cache_clear()


@pytest.fixture(autouse=True)
def nothing_outlives_a_patch(request):
    """What was computed with sound code must not hide a planted bug, nor the other way round."""
    folder, parameters = request.path.parent.name, inspect.signature(request.function).parameters
    # The gate's tests patch only its budgets and clocks, and share costly sweeps.
    may_plant_a_bug = "monkeypatch" in parameters and folder != "gate"
    if may_plant_a_bug:
        forget_what_was_computed()
    with nullcontext() if folder == "trust" else fewer_samples():
        yield
    if may_plant_a_bug:
        forget_what_was_computed()


@pytest.fixture(autouse=True, scope="session")
def no_cache_of_the_user(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def verify(capsys, tmp_path, tmp_path_factory, monkeypatch):
    """Run `verify` in this process and an empty folder. The first argument is split on spaces."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))

    def call(words, *more):
        capsys.readouterr()
        status = run([*words.split(), *map(str, more)])
        return Run(status, *capsys.readouterr())

    return call
