"""The pace of garbage collection."""

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000
_BYTES_TO_SPARE, _GROWTH, _SECONDS_BETWEEN_LOOKS = 340 * 2**20, 1.25, 1.0
_in_a_worker = threading.Event()


def collect_seldom() -> None:
    """Terms and cases are many, small and free of cycles, so the usual pace finds nothing."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


def collect_when_large() -> None:
    """For a worker. A check keeps most of what it builds, so only want of memory is a reason."""

    def watch() -> None:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        import psutil

        process, limit = psutil.Process(), float(_BYTES_TO_SPARE)
        while True:
            if process.memory_info().rss > limit:
                gc.collect()
                limit = max(limit, process.memory_info().rss) * _GROWTH
            time.sleep(_SECONDS_BETWEEN_LOOKS)

    gc.disable()
    _in_a_worker.set()
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """The same for a while, in a process that is not ours."""
    usual = gc.get_threshold()
    collect_seldom()
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def not_collecting() -> Iterator[None]:
    """Among millions of tuples, the search for cycles takes a tenth of a run."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # This moves what was made to the oldest generation, unexamined.
        with collecting_only_the_new():
            pass
        if was_on:
            gc.enable()


@contextmanager
def collecting_only_the_new() -> Iterator[None]:
    """Spares a library that asks for a whole collection the walk through all that went before."""
    # Thawing is all or nothing. Only a worker, which ends soon, can leave its garbage frozen.
    had_frozen = gc.get_freeze_count()
    if not had_frozen or _in_a_worker.is_set():
        gc.freeze()
    try:
        yield
    finally:
        if not had_frozen:
            gc.unfreeze()
