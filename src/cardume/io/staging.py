"""Put several files in place at once, or none of them."""

import os
import signal
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import polars as pl


class Stage:
    """Files that wait, under hidden names, to take the place of their targets."""

    def __init__(self) -> None:
        self._partials: dict[Path, Path | None] = {}
        self._new_folders: list[Path] = []

    def __call__(self, target: Path) -> Path:
        """The path to write instead of the target: beside it, and with its suffix."""
        self._new_folders += [each for each in reversed(target.parents) if not each.exists()]
        partial = self._partials[target] = self._partials.get(target) or _hidden(target, "partial")
        target.parent.mkdir(parents=True, exist_ok=True)
        return partial

    def remove(self, target: Path) -> None:
        """Delete a stale file, if there is one, when the others take their places."""
        self._partials.setdefault(target, None)

    def _flush(self) -> None:
        """Some file systems report a full disk only now."""
        for partial in filter(None, self._partials.values()):
            with partial.open("r+b") as file:
                os.fsync(file.fileno())

    def _swap(self) -> None:
        # All the old files leave before a new one comes, so even a power cut cannot mix the two.
        old = {each: _hidden(each, "earlier") for each in self._partials if not each.is_dir()}
        moves = [(target, aside) for target, aside in old.items() if os.path.lexists(target)]
        moves += [(partial, target) for target, partial in self._partials.items() if partial]
        begun = []
        try:
            for source, destination in moves:
                begun.append((source, destination))
                source.replace(destination)
        except BaseException:
            for source, destination in reversed(begun):
                if not os.path.lexists(source):
                    destination.replace(source)
            raise
        for aside in old.values():
            with suppress(OSError):
                aside.unlink()

    def _discard(self) -> None:
        for partial in filter(None, self._partials.values()):
            with suppress(OSError):
                partial.unlink()
        for folder in reversed(self._new_folders):
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def together() -> Iterator[Stage]:
    """Stage files that all replace their targets on a clean exit. Otherwise nothing changes."""
    stage = Stage()
    try:
        yield stage
        stage._flush()
        with _without_ctrl_c():
            stage._swap()
    except BaseException as error:
        with _without_ctrl_c():
            stage._discard()
        if stage._partials and isinstance(error, OSError | pl.exceptions.PolarsError):
            targets = ", ".join(str(each) for each, partial in stage._partials.items() if partial)
            cause = getattr(error, "strerror", None) or str(error).rstrip(".")
            raise OSError(f"Could not write {targets}: {cause}. Nothing was changed.") from error
        raise


def _hidden(target: Path, purpose: str) -> Path:
    return target.with_name(f".{target.stem[:50]}.{uuid.uuid4().hex[:8]}.{purpose}{target.suffix}")


@contextmanager
def _without_ctrl_c() -> Iterator[None]:
    """Let a few renames or deletions finish. Only the main thread hears Ctrl-C."""
    handler = signal.getsignal(signal.SIGINT)
    if handler is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
