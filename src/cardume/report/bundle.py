"""Vega, Vega-Lite and Vega-Embed as one script."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import vl_convert

from cardume.caches import spare_folder
from cardume.io.staging import together


@cache
def vega_bundle() -> str:
    """Building it takes seconds, so it is kept on disk under its builder's version.

    A copy appears whole or not at all, and a folder that cannot be used is passed over.
    """
    name = f"vega-{vl_convert.__version__}.js"  # type: ignore[attr-defined]
    for folder in _folders():
        with suppress(OSError):
            return (folder / name).read_text("utf-8")
    script = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    for folder in _folders():
        with suppress(OSError):
            with together() as stage:
                stage(folder / name).write_text(script, "utf-8", newline="")
            break
    return script


def _folders() -> Iterator[Path]:
    yield Path(__file__).with_name("__pycache__")
    with suppress(RuntimeError):  # Some accounts have no home.
        yield Path.home() / ".cache" / "cardume"
    with suppress(OSError):
        yield spare_folder()
