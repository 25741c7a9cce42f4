"""A job's exception reaches the caller. A worker's death is named, with the job under way."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from popcheck.checks.parallel import run_jobs
from popcheck.checks.results import LimitError, quietly


def die_of(name):
    signal.raise_signal(getattr(signal, name))


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("death", "fate"),
    [
        (partial(die_of, "SIGKILL"), "was killed, perhaps for want of memory"),
        (partial(die_of, "SIGSEGV"), r"crashed \(Segmentation fault.*\)"),
        (partial(os._exit, 7), "ended with status 7"),
    ],
)
def test_the_cause_is_named(death, fate):
    jobs = {"waiting": partial(time.sleep, 60), "dying": death, "not begun": int}
    with pytest.raises(LimitError, match=f"^a worker process {fate}, during waiting or dying$"):
        run_jobs(jobs, 2, quietly)
    assert not multiprocessing.active_children()


def test_the_exception_of_a_job_reaches_the_caller():
    with pytest.raises(ValueError, match="not a number"):
        run_jobs(
            {"waiting": partial(time.sleep, 60), "bad": partial(int, "not a number")}, 2, quietly
        )
    assert not multiprocessing.active_children()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.parametrize(("threads", "is_forked"), [(0, True), (1, False)])
def test_workers_are_forked_only_while_no_other_thread_could_hold_a_lock(threads, is_forked):
    program = f"""
import sys, threading, time
from popcheck.checks.parallel import run_jobs
for _ in range({threads}):
    threading.Thread(target=time.sleep, args=[60], daemon=True).start()
sys.setrecursionlimit(4321)
print(run_jobs(dict.fromkeys("ab", sys.getrecursionlimit), 2, lambda _: None)["a"] == 4321)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == f"{is_forked}\n"
