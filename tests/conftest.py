import json
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from popcheck.checks.garbage import collect_seldom
from popcheck.cli.main import run

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
collect_seldom()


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
