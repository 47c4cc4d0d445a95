"""The files of a result, a comparison or an assignment: which they are, and writing them."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

import polars as pl

from cardume.api.facts.labelling import Labelling
from cardume.api.facts.stream import Stream
from cardume.io.output import check_target
from cardume.io.staging import Stage
from cardume.workflow.large.refusals import TooLarge
from cardume.workflow.options.groups import Format, Image, check_choice
from cardume.workflow.prepare.source import Source

if TYPE_CHECKING:
    from cardume.api.results.comparison import Comparison
    from cardume.api.results.result import Result

Folder = str | os.PathLike[str]
Inputs = Iterable[Path | None]
MOST_COLUMNS = 1998  # In a GeoPackage: SQLite's 2,000, less the feature number and the shape.
REPORT = "report.html"
CHARTS = (
    "map", "profiles", "all-profiles", "scatter", "k", "progress", "u-matrix", "planes",
    "spread", "agreement", "confusion",
)  # fmt: skip


class Targets(NamedTuple):
    files: dict[str, Path]
    """By what they hold."""
    stale: list[Path]
    """Of an earlier result. They would pass for this one's."""

    def _check_streams(self, size: TooLarge) -> None:
        """Refuse what cannot be written a batch at a time."""
        size.refuse("--map" if "map" in self.files else None)
        suffix = self.files["table"].suffix.lower()
        size.refuse(None if suffix in (".csv", ".parquet") else f"writing {suffix}")

    def check_suits(self, source: Source | TooLarge) -> None:
        """Refuse what this table cannot be saved as."""
        if isinstance(source, TooLarge):
            return self._check_streams(source)
        if "map" in self.files:
            source.places_for("A map")
        if self.files["table"].suffix.lower() == ".xlsx":
            from cardume.io.xlsx import check_fits

            check_fits(source.table.cells, source.table.header)


def checked_targets(
    folder: Folder, names: Mapping[str, str], map: Image | None, inputs: Inputs, force: bool
) -> Targets:
    """The paths of these files and of any map, or an error if one may not be written."""
    if map is not None:
        check_choice("--map", map, Image)
        names = {**names, "map": f"map.{map}"}
    if Path(folder).suffix.lower()[1:] in get_args(Format) and not Path(folder).is_dir():
        raise ValueError(
            f"{folder} would be a folder. Give a plain name, and choose with --format."
        )
    files = {key: Path(folder).expanduser() / name for key, name in names.items()}
    for target in files.values():
        check_target(target, inputs=inputs, force=force)
    return Targets(files, [])


def cluster_targets(
    folder: Folder,
    format: Format,
    others: Mapping[str, str],
    map: Image | None,
    inputs: Inputs,
    force: bool,
) -> Targets:
    """Those of a table of clusters, which takes the place of one in any other format."""
    check_choice("--format", format, Format)
    names = {"table": f"clusters.{format}", "shapes": "clusters.gpkg", **others}
    targets = checked_targets(folder, names, map, inputs, force)
    sources = [path.expanduser() for path in inputs if path and path.expanduser().exists()]
    for other in get_args(Format):
        path = targets.files["table"].with_suffix(f".{other}")
        if path.is_file() and not any(path.samefile(source) for source in sources):
            check_target(path, inputs=[], force=force)
            targets.stale.append(path)
    return targets


def report_names(charts: Image | None) -> dict[str, str]:
    """The report, and a file for each chart that there may be, if images are asked for."""
    if charts is None:
        return {"report": REPORT}
    check_choice("--charts", charts, Image)
    return {"report": REPORT} | {f"charts/{name}": f"charts/{name}.{charts}" for name in CHARTS}


def save_report(
    stage: Stage, subject: "Result | Comparison", targets: Targets, is_wanted: bool
) -> list[Path]:
    """Stage the report and any images. Earlier ones go, since they would pass for these."""
    saved = []
    for key, target in targets.files.items():
        if not key.startswith("charts/"):
            continue
        from cardume.charts.images import render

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
        from cardume.charts.images import render

        image: Any = files["map"].suffix[1:]
        stage(files["map"]).write_bytes(render(draw(), image))
    _remove_stale(stage, targets)
    return tables + ([files["map"]] if "map" in files else [])
