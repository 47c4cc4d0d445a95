"""Measure a job's wall time and peak memory, each in a process of its own. Linux only."""

import multiprocessing
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

_jobs = []  # A forked child finds its job here, so that jobs need not be pickled.


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self):
        digits = 3 if self.seconds < 0.1 else 2 if self.seconds < 10 else 1
        return f"{self.seconds:.{digits}f} s, {self.megabytes:,.0f} MB"


def forked(job):
    """Return what a job gives in a child, which has this process's imports and loaded kernels.

    Polars hangs in the child of a process in which it has worked, so use it only in such jobs.
    """
    _jobs.append(job)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(_last_job).result()


def _last_job():
    return _jobs[-1]()


def cost_of(call, pid="self"):
    """The time that a call takes, and how far it raises a process's resident memory."""
    Path(f"/proc/{pid}/clear_refs").write_text("5")  # Forget the peak so far.
    before, began = _peak(pid), time.perf_counter()
    call()
    return Cost(time.perf_counter() - began, max(_peak(pid) - before, 0))


def _peak(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000


def python(*arguments):
    """The cost of a whole process, from its start to its exit."""
    # A child's peak starts at its parent's, so the parent is a bare interpreter.
    watcher = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-S", "-c", watcher, sys.executable, *map(str, arguments)]
    as_installed = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    began = time.perf_counter()
    kilobytes = int(subprocess.check_output(command, env=as_installed))
    return Cost(time.perf_counter() - began, kilobytes / 1000)
