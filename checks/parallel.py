"""Independent checks, run side by side in worker processes."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from popcheck.checks.garbage import collect_seldom
from popcheck.checks.results import LimitError, Progress

_MOST_WORKERS = 4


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
        names = {pool.submit(job): name for name, job in jobs.items()}
        ours = set(multiprocessing.active_children()) - others
        for future in as_completed(names):
            done(names[future], future.result())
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


def _fate(exit_codes: Iterable[int | None]) -> str:
    """What became of the worker that ended first; the pool then terminates the others."""
    code = next((code for code in exit_codes if code and code != -signal.SIGTERM), None)
    if code is None:
        return "was stopped"
    if code > 0:
        return f"ended with status {code}"
    if code == -signal.SIGKILL:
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
