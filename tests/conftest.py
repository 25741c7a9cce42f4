import inspect
import json
from contextlib import nullcontext
from typing import NamedTuple

import pytest
from fewer_samples import fewer_samples
from hypothesis import HealthCheck, settings

from popcheck.checks.conformance import comparison, samples
from popcheck.checks.garbage import collect_seldom
from popcheck.cli.main import run
from popcheck.model.language import compiler
from popcheck.model.rules import viewpoint, winning

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
collect_seldom()


@pytest.fixture(autouse=True)
def nothing_outlives_a_patch(request):
    """What was computed with sound code must not hide a planted bug, nor the other way round."""
    caches = (
        comparison.check_game,
        samples.samples_of,
        samples.searched_samples,
        samples.sample_at,
        viewpoint.known_view,
        winning._can_win_with_a_piece_waiting,
        compiler.compile_expression,
    )
    patches = "monkeypatch" in inspect.signature(request.function).parameters
    is_about_trust = request.path.parent.name == "trust"
    for cache in caches if patches else ():
        cache.cache_clear()
    with nullcontext() if is_about_trust else fewer_samples():
        yield
    for cache in caches if patches else ():
        cache.cache_clear()


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def verify(capsys, tmp_path, monkeypatch):
    """Run `verify` in this process and an empty folder. The first argument is split on spaces."""
    monkeypatch.chdir(tmp_path)

    def call(words, *more):
        capsys.readouterr()
        status = run([*words.split(), *map(str, more)])
        return Run(status, *capsys.readouterr())

    return call
