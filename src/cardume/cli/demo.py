"""`cardume demo`."""

import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

lazy import polars as pl
lazy from sklearn.datasets import load_wine

from cardume.cli.options import OUTPUT, K
from cardume.cli.terminal import report, say, watching
lazy from cardume import Result, fit


def demo(
    *,
    k: Annotated[int | None, K] = None,
    output: Annotated[Path | None, OUTPUT] = None,
    force: bool = False,
) -> int:
    """Group 178 Italian wines by their chemistry, to show what fit does.

    Parameters
    ----------
    k
        The number of clusters. By default it is chosen.
    output
        A folder for the files that fit writes. Without it, nothing is written.
    force
        Replace a different, earlier result.
    """
    data = load_wine()
    wines = pl.DataFrame(data.data, schema=list(data.feature_names), orient="row")
    wines.insert_column(0, pl.Series("cultivar", ["ABC"[cultivar] for cultivar in data.target]))
    with watching() as progress:
        result = fit(wines, k, progress=progress)
    saved = _save(result, output, force) if output else []

    say("The UCI wine data, as shipped with scikit-learn: 178 wines from three cultivars.")
    print()
    status = report(result, saved)
    counts = result.table.group_by("cluster", "cultivar").len()
    agreeing = counts.group_by("cluster").agg(pl.col("len").max())["len"].sum()
    print()
    say(f"The cultivars were not used, yet {agreeing} wines belong to their cluster's main one.")
    program = "cardume" if shutil.which("cardume") else os.path.relpath(sys.argv[0])
    say(f"Now try a table of your own: {program} fit FILE -o out")
    return status


def _save(result: Result, folder: Path, force: bool) -> list[Path]:
    """Save the result. A rerun finds its own output in place, and leaves it."""
    with TemporaryDirectory() as scratch:
        earlier = {folder.expanduser() / path.name: path for path in result.save_all(scratch)}
        is_rerun = all(
            path.is_file() and path.read_bytes() == fresh.read_bytes()
            for path, fresh in earlier.items()
        )
    return list(earlier) if is_rerun else result.save_all(folder, force=force)
