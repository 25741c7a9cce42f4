"""A pool of worker processes, and independent checks run side by side in it."""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import Any, TypeVar

from popcheck.checks.garbage import collect_seldom
from popcheck.checks.results import LimitError, Progress

_MOST_WORKERS, _SECONDS_BETWEEN_LOOKS, _SECONDS_TO_END = 4, 0.1, 5.0
_Result = TypeVar("_Result")


class WorkerDiedError(Exception):
    """The message completes the sentence "A worker process ..."."""


class Pool:
    """Worker processes that call `prepare` at once, and then take jobs in order.

    Unlike in `ProcessPoolExecutor`, a job can be cancelled until a worker begins it, a death fails
    no other worker's job, and closing does not wait for the jobs under way.
    """

    def __init__(self, size: int, prepare: Callable[[], None] = collect_seldom) -> None:
        context = multiprocessing.get_context("spawn")
        self._threads = ThreadPoolExecutor(size)
        self._processes: list[BaseProcess] = []
        self._idle: SimpleQueue[tuple[BaseProcess, Connection]] = SimpleQueue()
        with _interrupts_held_back():
            for _ in range(size):
                pipe, far_end = context.Pipe()
                process = context.Process(target=_work, args=(far_end, prepare), daemon=True)
                process.start()
                far_end.close()
                self._processes.append(process)
                self._idle.put((process, pipe))

    def submit(self, job: Callable[[], _Result]) -> Future[_Result]:
        """The future raises what the job raised, or `WorkerDiedError`."""
        return self._threads.submit(self._run, job)

    def close(self) -> None:
        """End the workers. One that handles SIGTERM has a few seconds to clean up."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.terminate()
        for process in self._processes:
            process.join(_SECONDS_TO_END)
            process.kill()
        self._threads.shutdown()

    def _run(self, job: Callable[[], Any]) -> Any:
        process, pipe = worker = self._idle.get()
        try:
            pipe.send(job)
            result, trace = pipe.recv()
        except (EOFError, OSError):
            process.join(_SECONDS_TO_END)
            raise WorkerDiedError(_fate(process.exitcode)) from None
        finally:
            self._idle.put(worker)
        if trace:
            raise result from RuntimeError(f"in a worker process:\n{trace}")
        return result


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
    if workers <= 1:
        for name, job in jobs.items():
            done(name, job())
        return results
    try:
        with closing(Pool(workers)) as pool:
            names = {pool.submit(job): name for name, job in jobs.items()}
            while names:
                # With no timeout, the wait could not be interrupted on Windows or by a time limit.
                for future in wait(names, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
                    done(names.pop(future), future.result())
    except WorkerDiedError as fate:
        # Jobs start in order, so these were the ones under way.
        running = " or ".join([name for name in jobs if name not in results][:workers])
        raise LimitError(f"a worker process {fate}, during {running}") from None
    return results


@contextmanager
def _interrupts_held_back() -> Iterator[None]:
    """Workers inherit this, so that an early Ctrl-C does not end each with a traceback."""
    if sys.platform == "win32":
        yield
        return
    # The first worker would start it otherwise, which lifts the block.
    resource_tracker.ensure_running()
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _fate(code: int | None) -> str:
    if code is None or code == -signal.SIGTERM:
        return "was stopped"
    if code >= 0:
        return f"ended with status {code}"
    if code == -getattr(signal, "SIGKILL", 0):
        return "was killed, perhaps for want of memory"
    return f"crashed ({signal.strsignal(-code)})"


def _work(pipe: Connection, prepare: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    watcher = threading.Thread(target=_end_with_the_parent, daemon=True)
    watcher.start()
    prepare()
    with suppress(EOFError, OSError):
        while True:
            job = pipe.recv()
            try:
                pipe.send((job(), ""))
            except BaseException as error:
                pipe.send((error, traceback.format_exc()))
    watcher.join()


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
