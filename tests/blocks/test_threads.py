import importlib
import os
import signal
import threading
import time

import numpy as np
import pytest

from cardume.blocks.threads import run_all, thread_count


@pytest.mark.parametrize("is_long", [False, True])
def test_results_keep_the_items_order(is_long):
    assert run_all(lambda item, _: item * 2, range(50), 4, is_long=is_long) == [*range(0, 100, 2)]


def test_an_error_stops_the_other_threads_before_it_is_raised():
    stop, both_running, ended = np.zeros(1, bool), threading.Barrier(2), []

    def work(item, thread):
        both_running.wait(30)
        if thread == 0:
            raise KeyboardInterrupt
        while not stop[0]:
            pass
        ended.append(item)

    with pytest.raises(KeyboardInterrupt):
        run_all(work, range(9), 2, stop)
    assert len(ended) == 1


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_is_heard_during_long_work_although_polars_is_loaded():
    importlib.import_module("polars")
    stop, was_waiting, was_stopped = np.zeros(1, bool), threading.Event(), []

    def work(item, thread):
        was_waiting.wait(5)
        time.sleep(0.02)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        for _ in range(1000):
            time.sleep(0 if stop[0] else 0.01)
        was_stopped.append(stop[0])

    with pytest.raises(KeyboardInterrupt):
        run_all(work, [0], 1, stop, is_long=True, on_wait=was_waiting.set)
    assert was_waiting.is_set() and was_stopped == [True]


def test_the_default_honors_omp_num_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    assert (thread_count(None), thread_count(3)) == (7, 3)
    monkeypatch.setenv("OMP_NUM_THREADS", "many")
    assert thread_count(None) == thread_count(-1) <= os.cpu_count()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_threads_work_after_a_fork():
    run_all(lambda item, _: item, range(4), 2, is_long=True)
    if not (child := os.fork()):
        os._exit(sum(run_all(lambda item, _: item, range(4), 2, is_long=True)))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 6
