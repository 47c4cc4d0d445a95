"""The decorators that compile every kernel, with one set of options."""

import contextlib
import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, event

from cardume.caches import spare_folder
from cardume.kernels.cpu.pipeline import HelperPipeline, KernelPipeline, share_one_version

# Kernels allocate nothing, so they need no reference counts, which are slow to compile and run.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_HELPER_OPTIONS = {**_OPTIONS, "pipeline_class": HelperPipeline, "no_cpython_wrapper": True}


@cache
def _stamp(folder: Path) -> bytes:
    """Numba checks only a kernel's own file for changes, and would keep stale callees."""
    paths = {*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")}
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).digest()


class _SpareLocator(caching.UserWideCacheLocator):
    def get_cache_path(self) -> str:
        return str(spare_folder() / self.get_suitable_cache_subpath(self._py_file))


class _Cache(caching.FunctionCache):
    """Numba's cache, with a last resort for accounts that have no writable home."""

    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes = (*caching.CacheImpl._locator_classes, _SpareLocator)  # type: ignore[assignment]


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and cache it on disk if any folder is writable."""
    compiled: Any = numba.njit(pipeline_class=KernelPipeline, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):
        compiled._cache = _Cache(function)
        compiled._cache._cache_file._source_stamp = _stamp(
            Path(function.__code__.co_filename).parent
        )
    return compiled


def unchecked(compiled: Any) -> Callable[..., Any]:
    """Get the code of a kernel that has just run, for more calls with the very same types.

    On a small table, looking up the types of two dozen arrays takes longer than the work.
    """
    versions = list(dict.values(compiled.overloads))  # Its own method would hash each signature.
    return versions[0].entry_point if len(versions) == 1 else compiled


def routine(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call."""
    return share_one_version(numba.njit(**_HELPER_OPTIONS)(function))


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function into its callers, because a call would cost more than its work."""
    return share_one_version(numba.njit(forceinline=True, **_HELPER_OPTIONS)(function))


class _CompileNotice(event.Listener):
    """Explains the pause on a terminal, once."""

    shown = False

    def on_start(self, started: Any) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("cardume.")
        if ours and not self.shown and sys.stderr is not None and sys.stderr.isatty():
            self.shown = True
            print("Compiling Cardume for this computer; later runs skip this.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
