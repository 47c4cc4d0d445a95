"""Write the tables, maps and reports that results, comparisons and assignments share."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from cardume.api.facts.labelling import Labelling
from cardume.api.facts.stream import Stream
from cardume.api.files.targets import Targets
from cardume.io.staging import Stage
from cardume.workflow.prepare.source import Source
lazy from cardume.charts.images import render

if TYPE_CHECKING:
    from cardume.api.results.comparison import Comparison
    from cardume.api.results.result import Result

MOST_COLUMNS = 1998  # In a GeoPackage: SQLite's 2,000, less the feature number and the shape.


def save_report(
    stage: Stage, subject: Result | Comparison, targets: Targets, is_wanted: bool
) -> list[Path]:
    """Stage the report and any images. Earlier ones go, since they would pass for these."""
    saved = []
    for key, target in targets.files.items():
        if not key.startswith("charts/"):
            continue
        image: Any = target.suffix[1:]
        if target.stem in subject.charts:
            stage(target).write_bytes(render(subject.charts[target.stem], image))
            saved.append(target)
        stage.remove(target)  # Unless it has just been staged.
    if is_wanted:
        stage(targets.files["report"]).write_text(subject.report(), "utf-8", newline="")
        saved.append(targets.files["report"])
    stage.remove(targets.files["report"])
    return saved


def save_stream(stage: Stage, stream: Stream, sample: Labelling, targets: Targets) -> list[Path]:
    """Stage the table of a file that is read in passes."""
    targets.check_suits(stream.size)
    stream.write(sample, stage(targets.files["table"]))
    _remove_stale(stage, targets)
    return [targets.files["table"]]


def _remove_stale(stage: Stage, targets: Targets) -> None:
    for path in filter(None, [*targets.stale, targets.files.get("shapes")]):
        stage.remove(path)  # Unless it has just been staged.


def save_table(
    stage: Stage, source: Source, added: pl.DataFrame, draw: Callable[[], Any], targets: Targets
) -> list[Path]:
    """Stage the table with its new columns, and its GeoPackage and map where there are any."""
    targets.check_suits(source)
    files = targets.files
    tables = [files["table"]]
    if "shapes" in files and source.location.places is not None:
        if source.table.cells.width + added.width <= MOST_COLUMNS:
            tables.append(files["shapes"])
        else:
            message = f"No GeoPackage is written: it holds {MOST_COLUMNS:,} columns."
            warnings.warn(message, stacklevel=2)
    for target in tables:
        source.write(added, stage(target), layer=target.stem)
    if "map" in files:
        image: Any = files["map"].suffix[1:]
        stage(files["map"]).write_bytes(render(draw(), image))
    _remove_stale(stage, targets)
    return tables + ([files["map"]] if "map" in files else [])
