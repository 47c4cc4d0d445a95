"""What `Model.assign` returns."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.api.labelling import Labelling, title
from cardume.api.saving import Folder, Inputs, Targets, cluster_targets, save_table
from cardume.io.output import check_target, together
from cardume.io.text import panels, paragraphs, shorten
from cardume.workflow.assigning import Findings
from cardume.workflow.classification import CAVEATS
from cardume.workflow.figures import counted, percent
from cardume.workflow.model_file import NAME
from cardume.workflow.options import Format, Image

FORMATS = (*get_args(Format), "gpkg")
NO_FOLDERS = ("tsv", "txt", "xls", "ods", "json", "geojson", "shp", "gz", "zip", "npy", "png")
MOST_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class Assignment:
    """New rows with their clusters. `assignment["cluster"]` is a column of its `table`."""

    _labelling: Labelling
    _found: Findings
    _model_path: Path | None

    @cached_property
    def table(self) -> Any:
        """Every input row and column, plus `cluster`, `distance` and `unusual`: the input's kind
        of frame, or Polars."""
        return self._labelling.source.labelled(self._added())

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        """Each row's cluster, or 0 for a row that has none."""
        return self._labelling.labels

    @property
    def distances(self) -> NDArray[np.float64]:
        """From each row to the center that placed it, after preparation; NaN with no cluster."""
        return self._found.placed.distances

    @property
    def unusual(self) -> NDArray[np.bool_]:
        """Whether each row is far from its center, or has a category that the fit never saw."""
        return self._found.unusual

    @property
    def drift(self) -> dict[str, str]:
        """The columns that are unlike those of the fit, and how."""
        return self._found.drift

    def map(self) -> Any:
        """The rows on a map: an Altair chart."""
        return self._labelling.map([])

    def save(
        self,
        target: Folder,
        *,
        format: Format | None = None,
        map: Image | None = None,
        force: bool = False,
    ) -> list[Path]:
        """Write a .csv, .xlsx, .parquet or .gpkg file, or else a folder like that of a result.

        Returns the paths written. An earlier file is replaced only with `force`, an input never.
        """
        source = self._labelling.source
        inputs = [*source.inputs, self._model_path]
        targets = target_files(target, format, map, inputs=inputs, force=force)
        with together() as stage:
            return save_table(stage, source, self._added(), self.map, targets)

    def summary(self, width: int = 80) -> str:
        """Where the rows went and what is unlike the fit, no wider than `width` characters."""
        labelling, placed = self._labelling, np.count_nonzero(self.labels)
        source, model = labelling.source, labelling.model
        opening = [
            f"Placed {counted(int(placed), 'row')} of {source.name} in the "
            f"{counted(len(model.tier(0)), 'cluster')} of a model of {counted(model.rows, 'row')}.",
            *source.table.notes,
            *source.location.notes,
            *labelling.notes,
        ]
        if left := len(self) - placed:
            lack = "no value to go by" + " or no place" * model.needs_places
            opening.append(f"Rows with {lack} ({left:,}) get no cluster, but are in the output.")
        if partial := int(labelling.has_blanks.sum()):
            opening.append(f"Blanks in {counted(partial, 'row')}: placed by their other values.")
        if caveat := CAVEATS.get(model.rule):
            opening.append(caveat)
        closing = [self._unusual_rows(), *self._unlike_columns()]
        return "\n\n".join(
            [paragraphs(opening, width), self._shares(width), paragraphs(closing, width)]
        )

    def __getitem__(self, key: Any) -> Any:
        return self.table[key]

    def __len__(self) -> int:
        return len(self.distances)

    def __repr__(self) -> str:
        return self.summary()

    def _added(self) -> pl.DataFrame:
        distance = pl.Series(self.distances, nan_to_null=True)
        return self._labelling.added(distance=distance, unusual=pl.Series(self.unusual))

    def _shares(self, width: int) -> str:
        model, owners = self._labelling.model, self._labelling.clusters[0] + 1
        top, fitted = model.tier(0), model.rows
        sizes = np.bincount(owners, minlength=len(top) + 1)[1:]
        unusual = np.bincount(owners[self.unusual], minlength=len(top) + 1)[1:]
        rows = [["Cluster", "Rows", "Share", "In the fit", "Unusual"]]
        for each, size, odd in zip(top, sizes, unusual, strict=True):
            shares = percent(size / max(sizes.sum(), 1)), percent(each.size / fitted)
            rows.append([shorten(title(each), width // 2), f"{size:,}", *shares, f"{odd:,}"])
        return "\n".join(panels(rows, width))

    def _unusual_rows(self) -> str:
        if not len(rows := np.flatnonzero(self.unusual)):
            return "No row is unlike those of the fit."
        farthest = rows[np.argsort(-self.distances[rows], kind="stable")[:3]]
        shown = "; ".join(self._oddity(int(row)) for row in farthest)
        return (
            f"Rows unlike those of the fit: {len(rows):,} ({percent(len(rows) / len(self))}), "
            f"marked in the column {self._labelling.source.unused_name('unusual')}. "
            f"{'The farthest: ' * (len(rows) > 1)}{shown[0].upper()}{shown[1:]}."
        )

    def _oddity(self, row: int) -> str:
        """The row, and the column in which it is farthest from its cluster."""
        model, source = self._labelling.model, self._labelling.source
        cluster = model.clusters[self._labelling.clusters[-1][row]]
        values = np.array(self._found.values.row(row), np.float64)
        center = np.array(list(cluster.center.values()), np.float64)
        deviations = np.array([norm.deviation or 1e-100 for norm in model.norms])
        gaps = np.nan_to_num(abs(values - center) / deviations)
        if gaps[at := int(gaps.argmax())] < 2:
            return source.describe_row(row)
        return (
            f"{source.describe_row(row)} has {model.norms[at].column} {values[at]:,.6g} "
            f"against {center[at]:,.6g} in cluster {cluster.code}"
        )

    def _unlike_columns(self) -> list[str]:
        if not self.drift:
            few = ", though so few rows would show only a great change" * (len(self) < 30)
            return [f"No column is unlike that of the fit{few}."]
        texts = [f"- {column}: {how}" for column, how in self.drift.items()]
        more = [f"- and {len(texts) - MOST_SHOWN:,} more"] * (len(texts) > MOST_SHOWN)
        return ["Columns unlike those of the fit:", *texts[:MOST_SHOWN], *more]


def target_files(
    target: Folder, format: Format | None, map: Image | None, *, inputs: Inputs, force: bool
) -> Targets:
    """The files that an assignment would be saved to, or an error if any may not be."""
    path = Path(target).expanduser()
    suffix = path.suffix[1:].lower()
    if suffix in FORMATS:
        if map is not None or format not in (None, suffix):
            raise ValueError(f"{path} names one file. For --format or --map, give a folder.")
        check_target(path, inputs=inputs, force=force)
        return Targets({"table": path}, [])
    if suffix in NO_FOLDERS and not path.is_dir():
        raise ValueError(f"Cannot write {path}. Give a folder, or a file in {', '.join(FORMATS)}.")
    if (path / NAME).exists():
        raise FileExistsError(
            f"{path} holds a fit, whose table this would pass for. "
            f"Choose another folder, or name a file such as {path / 'new.csv'}."
        )
    return cluster_targets(path, format or "csv", {}, map, inputs, force)
