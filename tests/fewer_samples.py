"""Smaller comparisons with the reference, for the many tests that are about something else."""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

SIZES = {
    "conformance.samples._SAMPLES": 12,
    "conformance.samples._POPS_ON_A_SMALL_BOARD": 20,
    "conformance.positions._POPS_TO_PLAY": 100,
    "conformance.positions._POPS_A_GAME": 150,
    "conformance.positions._DENSE_POSITIONS": 6,
    "conformance.comparison._SLOW_COMPARISONS": 4,
    "solver.evaluation._STEPS_TO_EVALUATE": 2,
    "solver.evaluation._POSITIONS_TO_SEARCH": 12,
    "solver.circuit_evaluation._POSITIONS": 6,
    "diagrams.evaluation._POSITIONS": 3,
}


@contextmanager
def fewer_samples():
    with ExitStack() as stack:
        for name, size in SIZES.items():
            stack.enter_context(patch(f"popcheck.checks.{name}", size))
        yield
