"""Independent checks, run side by side in worker processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any

from popcheck.checks.garbage import collect_seldom
from popcheck.checks.results import LimitError, Progress

_MOST_WORKERS, _SECONDS_BETWEEN_LOOKS = 4, 0.1


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


def run_jobs(
    jobs: Mapping[str, Callable[[], Any]], workers: int | None, progress: Progress
) -> dict[str, Any]:
    """Each job's result by its name. Jobs start in order, so the longest should come first."""
    workers = min(workers or usable_cores(), len(jobs))
    results = {}

    def done(name: str, result: Any) -> None:
        results[name] = result
        progress(f"[{len(results)}/{len(jobs)}] finished {name}")

    progress(f"[0/{len(jobs)}] running the checks, {workers} at a time")
    if workers == 1:
        for name, job in jobs.items():
            done(name, job())
        return results
    others, ours = set(multiprocessing.active_children()), set()
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _begin_work)
    try:
        with _signals_held_back():
            names = {pool.submit(job): name for name, job in jobs.items()}
        ours = set(multiprocessing.active_children()) - others
        while names:
            # With no timeout, the wait could not be interrupted on Windows or by a time limit.
            for future in wait(names, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
                done(names.pop(future), future.result())
    except BrokenProcessPool:
        pool.shutdown()
        # Jobs start in order, so these were the ones under way.
        running = " or ".join([name for name in jobs if name not in results][:workers])
        fate = _fate(worker.exitcode for worker in ours)
        raise LimitError(f"a worker process {fate}, during {running}") from None
    finally:
        # Also after Ctrl-C, which must not wait for a long job to end.
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        pool.shutdown(cancel_futures=True)
    return results


@contextmanager
def _signals_held_back() -> Iterator[None]:
    """Workers inherit this, so that an early Ctrl-C does not end each with a traceback."""
    if sys.platform == "win32":
        yield
        return
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _fate(exit_codes: Iterable[int | None]) -> str:
    """What became of the worker that ended first; the pool then terminates the others."""
    code = next((code for code in exit_codes if code and code != -signal.SIGTERM), None)
    if code is None:
        return "was stopped"
    if code > 0:
        return f"ended with status {code}"
    if code == -getattr(signal, "SIGKILL", 0):
        return "was killed, perhaps for want of memory"
    return f"crashed ({signal.strsignal(-code)})"


def _begin_work() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
