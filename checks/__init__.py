"""The checks. Only the names exported here are public."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from popcheck.checks.gate.api import assert_engine_conforms, check_engine
    from popcheck.checks.gate.results import EngineResult

__all__ = ["EngineResult", "assert_engine_conforms", "check_engine"]


def __getattr__(name: str) -> object:
    """Load the gate only when it is used, since every command imports this package."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("popcheck.checks.gate.api"), name)
