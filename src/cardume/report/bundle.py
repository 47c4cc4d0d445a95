"""Vega, Vega-Lite and Vega-Embed as one script."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import vl_convert

from cardume.io.staging import together


@cache
def vega_bundle() -> str:
    """Building it takes seconds, so it is kept on disk under its builder's version.

    A copy appears whole or not at all, and a folder that cannot be used is passed over.
    """
    name = f"vega-{vl_convert.__version__}.js"  # type: ignore[attr-defined]
    paths = [Path(__file__).with_name("__pycache__") / name]
    with suppress(RuntimeError):  # Some accounts have no home.
        paths.append(Path.home() / ".cache" / "cardume" / name)
    for path in paths:
        with suppress(OSError):
            return path.read_text("utf-8")
    script = vl_convert.javascript_bundle()  # type: ignore[call-arg]
    for path in paths:
        with suppress(OSError):
            with together() as stage:
                stage(path).write_text(script, "utf-8", newline="")
            break
    return script
