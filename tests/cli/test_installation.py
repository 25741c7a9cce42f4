"""What other tools see of the installed package."""

from importlib.machinery import PathFinder
from pathlib import Path

import pytest


@pytest.mark.parametrize("package", ["model", "spec", "checks", "reports", "cli"])
def test_a_type_checker_finds_each_package(package):
    # A type checker looks only along the path, and runs no import hooks.
    found = PathFinder.find_spec("popcheck")
    folders = found.submodule_search_locations if found else []
    assert any(Path(folder, package, "py.typed").is_file() for folder in folders), (
        "install again with `pip install -e .`"
    )
