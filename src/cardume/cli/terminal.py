"""What commands show: a progress bar, a summary, or what went wrong."""

import shutil
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from cardume.io.text import paragraphs, printable
from cardume.workflow.options.spelling import with_flags
lazy from cardume import Assignment, Comparison, Model, Result

INTERRUPTED = 130  # What shells report for Ctrl-C.
QUIET_SECONDS = 1.5
REDRAW_SECONDS = 0.1


def complain(message: str) -> None:
    # Left unwrapped, so that logs can be searched and paths copied.
    print(f"Error: {printable(message)}", file=sys.stderr)


def report(result: Result | Comparison, saved: list[Path]) -> int:
    """Print the summary, and return the exit status."""
    show(result, saved)
    return INTERRUPTED if result.incomplete else 0


def show(result: Result | Comparison | Assignment | Model, saved: list[Path]) -> None:
    print(result.summary(_width()))
    for path in saved:
        print(f"Wrote {printable(str(path))}")


def say(text: str) -> None:
    print(paragraphs([text], _width()))


@contextmanager
def watching() -> Iterator[Callable[[float, float], None] | None]:
    """Give a search its progress callback, and show its warnings without Python's trimmings."""
    bar = _Bar() if sys.stderr.isatty() else None
    with warnings.catch_warnings(record=True) as caught:
        try:
            yield bar
        finally:
            if bar:
                bar.close()
    for warning in caught:
        print(f"Warning: {printable(with_flags(str(warning.message)))}", file=sys.stderr)


class _Bar:
    """A progress bar that appears only once the work has proved long."""

    def __init__(self) -> None:
        self.progress = Progress(
            "Working",
            BarColumn(20),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            "{task.description}",
            console=Console(stderr=True),
            transient=True,
            refresh_per_second=4,
        )
        self.task = self.progress.add_task("", total=1)
        # A timer shows it, since reading and seeding a large table report no progress.
        self.timer = threading.Timer(QUIET_SECONDS, self.progress.start)
        self.timer.start()
        self.due = 0.0

    def __call__(self, done: float, inertia: float) -> None:
        if (now := time.monotonic()) >= self.due:
            self.due = now + REDRAW_SECONDS
            self.progress.update(self.task, completed=done, description=f"best {inertia:.8g}")

    def close(self) -> None:
        self.timer.cancel()
        self.timer.join()
        if self.progress.live.is_started:
            self.progress.stop()


def _width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 120))
