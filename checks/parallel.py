"""A pool of worker processes, and independent checks run side by side in it."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import partial
from itertools import count
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple, TypeAlias, TypeVar

from popcheck.checks.garbage import collect_when_large
from popcheck.checks.results import LimitError, Progress

_MOST_WORKERS, _SECONDS_BETWEEN_LOOKS, _SECONDS_TO_END = 4, 0.1, 5.0
_LOOKS_BETWEEN_REMINDERS = 50
_ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_Result = TypeVar("_Result")
Jobs: TypeAlias = Mapping[str, Callable[[], Any]]
_News: TypeAlias = tuple[str, Any, bool]
"""A job's name, its result so far or None, and whether it has ended."""


class WorkerDiedError(Exception):
    """The message completes the sentence "A worker process ..."."""


class Pool:
    """Worker processes that call `prepare` at once, and then take jobs in order.

    Unlike in `ProcessPoolExecutor`, a job can be cancelled until a worker begins it, a death fails
    no other worker's job, and closing does not wait for the jobs under way.
    """

    def __init__(self, size: int, prepare: Callable[[], None] = collect_when_large) -> None:
        context: Any = multiprocessing.get_context("fork" if _is_safe_to_fork() else "spawn")
        self._threads = ThreadPoolExecutor(size)
        self._processes: list[BaseProcess] = []
        self._idle: SimpleQueue[tuple[BaseProcess, Connection]] = SimpleQueue()
        with _signals_held_back(context.get_start_method()):
            for _ in range(size):
                pipe, far_end = context.Pipe()
                process = context.Process(target=_work, args=(far_end, prepare), daemon=True)
                process.start()
                far_end.close()
                self._processes.append(process)
                self._idle.put((process, pipe))

    def submit(
        self, job: Callable[[], _Result], on_partial: Callable[[Any], None] = lambda _: None
    ) -> Future[_Result]:
        """The future raises what the job raised, or `WorkerDiedError`.

        If the job is a generator, `on_partial` gets each value, and the future has None.
        """
        return self._threads.submit(self._run, job, on_partial)

    def close(self) -> None:
        """End the workers. One that handles SIGTERM has a few seconds to clean up."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.terminate()
        for process in self._processes:
            process.join(_SECONDS_TO_END)
            process.kill()
        self._threads.shutdown()

    def _run(self, job: Callable[[], Any], on_partial: Callable[[Any], None]) -> Any:
        process, pipe = worker = self._idle.get()
        try:
            pipe.send(job)
            result, trace = pipe.recv()
            while trace is None:
                on_partial(result)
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


class SoFar(NamedTuple):
    results: dict[str, Any]
    """By the job's name. Of a job that is a generator, the latest value."""
    unfinished: tuple[str, ...]


def run_jobs(jobs: Jobs, workers: int | None, progress: Progress) -> dict[str, Any]:
    """Each job's result by its name."""
    return deque(results_so_far(jobs, workers, progress), 1)[0].results


def results_so_far(
    jobs: Jobs, workers: int | None, progress: Progress
) -> Generator[SoFar, None, None]:
    """As the jobs begin, in order; then with each piece of news, and every few seconds without.

    Closing it ends the jobs.
    """
    workers = min(workers or usable_cores(), len(jobs))
    results, unfinished = dict[str, Any](), list(jobs)
    try:
        with closing(Pool(workers)) if workers > 1 else nullcontext() as pool:
            news = _from_workers(jobs, pool) if pool else _from_here(jobs)
            progress(f"[0/{len(jobs)}] running the checks, {workers} at a time")
            yield SoFar({}, tuple(unfinished))
            for name, value, is_last in news:
                if value is not None:
                    results[name] = value
                if is_last:
                    unfinished.remove(name)
                    progress(f"[{len(jobs) - len(unfinished)}/{len(jobs)}] finished {name}")
                yield SoFar(dict(results), tuple(unfinished))
    except WorkerDiedError as fate:
        # Jobs start in order, so these were the ones under way.
        running = " or ".join(unfinished[:workers])
        raise LimitError(f"a worker process {fate}, during {running}") from None


def _from_here(jobs: Jobs) -> Iterator[_News]:
    for name, job in jobs.items():
        if isinstance(result := job(), Generator):
            yield from ((name, so_far, False) for so_far in result)
            result = None
        yield name, result, True


def _from_workers(jobs: Jobs, pool: Pool) -> Iterator[_News]:
    """The jobs begin at once, and not when the first news is asked for."""
    queue: SimpleQueue[_News] = SimpleQueue()

    def tell(name: str, is_last: bool, value: Any) -> None:
        queue.put((name, value, is_last))

    for name, job in jobs.items():
        pool.submit(job, partial(tell, name, False)).add_done_callback(partial(tell, name, True))

    def news() -> Iterator[_News]:
        left, looks = len(jobs), count(1)
        while left:
            try:
                # With no timeout, the wait could not be interrupted on Windows or by a time limit.
                name, value, is_last = queue.get(timeout=_SECONDS_BETWEEN_LOOKS)
            except Empty:
                if next(looks) % _LOOKS_BETWEEN_REMINDERS == 0:
                    yield "", None, False
            else:
                left -= is_last
                yield name, value.result() if is_last else value, is_last

    return news()


def _is_safe_to_fork() -> bool:
    """Forking spares a worker its imports, but a lock that another thread holds would stay held."""
    with suppress(OSError):
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    return False


@contextmanager
def _signals_held_back(start_method: str) -> Iterator[None]:
    """Workers inherit this, so that an early signal does not end each with a traceback."""
    if sys.platform == "win32":
        yield
        return
    if start_method == "spawn":
        # The first worker would start it otherwise, which lifts the block.
        resource_tracker.ensure_running()
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, *_ENDING])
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
    for number in _ENDING:
        if number == signal.SIGTERM or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _ENDING)
    # The garbage of a forked parent is not ours to finalise.
    gc.freeze()
    watcher = threading.Thread(target=_end_with_the_parent, daemon=True)
    watcher.start()
    prepare()
    with suppress(EOFError, OSError):
        while True:
            job = pipe.recv()
            try:
                if isinstance(result := job(), Generator):
                    for so_far in result:
                        pipe.send((so_far, None))
                    result = None
                pipe.send((result, ""))
            except BaseException as error:
                pipe.send((error, traceback.format_exc()))
    watcher.join()


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
