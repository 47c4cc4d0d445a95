"""A search's state in a file, so that it can go on after it is killed. No pickle is involved."""

import json
import os
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

_FORMAT = 1
_SHORTEST_WAIT, _WAITS_PER_SAVE = 0.25, 30  # Seconds; and so saving takes 3% of the time at most.


class Checkpoint:
    """Parts of a search `track` their state under a name. With no path, nothing is kept."""

    def __init__(self, path: str | os.PathLike[str] | None = None, identity: str = "") -> None:
        """`identity` stands for the table and the settings, which a saved state must share."""
        self._path = None if path is None else Path(path).expanduser()
        self._identity, self._due = f"{_FORMAT} {identity}", 0.0
        self._tracked: dict[str, Callable[[], Any]] = {}
        self._saved = self._read(self._path) if self._path and self._path.exists() else {}

    def track(self, name: str, state: Callable[[], Any]) -> Any:
        """Save what `state` gives from now on, and return what was saved under that name."""
        self._tracked[name] = state
        return self._saved.pop(name, None)

    def drop(self, *names: str) -> None:
        for name in names:
            self._tracked.pop(name, None)

    def save(self) -> None:
        """Write the file, if it is due, and all that was saved has been taken up again."""
        if not self._path or self._saved or (began := time.perf_counter()) < self._due:
            return
        arrays: dict[str, Any] = {}

        def refer(value: np.ndarray | np.generic) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            arrays[name := f"array{len(arrays)}"] = value
            return {"$": name}

        states = {name: state() for name, state in self._tracked.items()}
        text = json.dumps([self._identity, states], default=refer)
        partial = self._path.with_name(f".{self._path.name}.partial")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as file:
                np.savez(file, cardume=np.frombuffer(text.encode(), np.uint8), **arrays)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(self._path)
        except OSError as error:
            raise OSError(f"Could not write the checkpoint {self._path}: {error}") from None
        finally:
            partial.unlink(missing_ok=True)
        now = time.perf_counter()
        self._due = now + max(_SHORTEST_WAIT, _WAITS_PER_SAVE * (now - began))

    def discard(self) -> None:
        if self._path:
            self._path.unlink(missing_ok=True)

    def _read(self, path: Path) -> dict[str, Any]:
        try:
            with np.load(path) as arrays:
                hook = lambda found: arrays[found["$"]] if "$" in found else found  # noqa: E731
                identity, states = json.loads(arrays["cardume"].tobytes(), object_hook=hook)
        except ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile:
            raise ValueError(
                f"{path} is not a checkpoint, or is damaged. Delete it, or name another file."
            ) from None
        if identity != self._identity:
            raise ValueError(
                f"The checkpoint {path} is of another table, other settings or another version. "
                "Repeat that run to finish it, or delete the file to start afresh."
            )
        return states


def state_of(rng: np.random.Generator) -> Any:
    seeds: Any = rng.bit_generator.seed_seq
    return rng.bit_generator.state, seeds.n_children_spawned


def wind(rng: np.random.Generator, state: Any) -> None:
    """Bring a generator forward to a state that it had in an earlier run."""
    seeds: Any = rng.bit_generator.seed_seq
    rng.bit_generator.state, children = state
    seeds.spawn(children - seeds.n_children_spawned)
