"""Which files a result, a comparison or an assignment is saved to, and whether it may be."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, get_args

from cardume.io.output import check_target
from cardume.workflow.large.refusals import TooLarge
from cardume.workflow.options.groups import Format, Image, check_choice
from cardume.workflow.prepare.source import Source
lazy from cardume.io.xlsx import check_fits

Folder = str | os.PathLike[str]
Inputs = Iterable[Path | None]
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
