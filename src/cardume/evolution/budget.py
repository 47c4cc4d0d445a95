"""How much a search may do: an amount of work, which a seed fixes, or else a time."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

_CYCLES_PER_SECOND = 2e9


class Budget:
    """Work is counted by the kernels, in rough processor cycles."""

    def __init__(self, work: float, deadline: float, whole: Budget | None = None) -> None:
        self.work, self.deadline, self._whole = work, deadline, whole
        self.spent, self._began = 0.0, time.perf_counter()
        self.on_wait: Callable[[], None] = whole.on_wait if whole else lambda: None
        self.stop = np.zeros(1, bool)  # Kernels watch this flag.

    @property
    def is_timed(self) -> bool:
        return self.deadline < np.inf

    @property
    def work_left(self) -> float:
        return self.work - self.spent

    @property
    def likely_work(self) -> float:
        """Guess how much there is room for, also where the limit is a time."""
        return min(self.work, (self.deadline - self._began) * _CYCLES_PER_SECOND)

    def charge(self, work: float) -> None:
        self.spent += work
        if self._whole:
            self._whole.charge(work)

    def used(self) -> float:
        """Say what share is gone."""
        if self.is_timed:
            return min(
                (time.perf_counter() - self._began) / max(self.deadline - self._began, 1e-9), 1.0
            )
        return min(self.spent / self.work, 1.0) if self.work > 0 else 1.0

    def is_spent(self) -> bool:
        return self.used() >= 1

    @contextmanager
    def part(self, share: float) -> Iterator[Budget]:
        """Set aside a share of what is left. Its flag is raised when its time is up."""
        now = time.perf_counter()
        part = Budget(self.work_left * share, now + (self.deadline - now) * share, self)
        timer = None
        if part.is_timed:
            timer = threading.Timer(
                min(part.deadline - now, threading.TIMEOUT_MAX), part.stop.fill, [True]
            )
            timer.daemon = True
            timer.start()
        try:
            yield part
        finally:
            if timer:
                timer.cancel()
