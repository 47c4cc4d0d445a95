"""The files that a result or a comparison adds where rows have places."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.io.output import check_target, write_bytes
from cardume.workflow.options import Image, check_choice
from cardume.workflow.source import Source

Folder = str | os.PathLike[str]
MOST_COLUMNS = 1998  # In a GeoPackage: SQLite's 2,000, less the feature number and the shape.


def checked_targets(
    folder: Folder,
    names: Mapping[str, str],
    map: Image | None,
    inputs: Iterable[Path | None],
    force: bool,
) -> dict[str, Path]:
    """The paths of these files and of any map, or an error if one may not be written."""
    if map is not None:
        check_choice("--map", map, Image)
        names = {**names, "map": f"map.{map}"}
    targets = {key: Path(folder).expanduser() / name for key, name in names.items()}
    for target in targets.values():
        check_target(target, inputs=inputs, force=force)
    return targets


def label_column(labels: NDArray[np.int64]) -> pl.Series:
    """Clusters for a table, where a row that has none is blank."""
    return pl.Series(labels).replace(0, None)


def save_table(
    source: Source, added: pl.DataFrame, draw: Callable[[], Any], targets: Mapping[str, Path]
) -> list[Path]:
    """Write the table with its new columns, and its GeoPackage and map where there are any."""
    # Made before anything is written, so that a failure leaves an earlier result whole.
    contents = {}
    has_places = source.location.places is not None
    if has_places and source.table.cells.width + added.width > MOST_COLUMNS:
        warnings.warn(f"No GeoPackage is written: it holds {MOST_COLUMNS:,} columns.", stacklevel=2)
    elif has_places:
        contents[targets["shapes"]] = source.geopackage(added, targets["shapes"].stem)
    if "map" in targets:
        from cardume.charts.images import render

        image: Any = targets["map"].suffix[1:]
        contents[targets["map"]] = render(draw(), image)
    source.write(added, targets["table"])
    for target, content in contents.items():
        write_bytes(content, target)
    if targets["shapes"] not in contents:
        targets["shapes"].unlink(missing_ok=True)  # It would pass for this result's.
    return [targets["table"], *contents]
