"""What `Model.assign` returns."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.api.facts.counts import Counts, counts_of
from cardume.api.facts.labelling import Labelling, title
from cardume.api.facts.stream import Stream, as_series
from cardume.api.files.targets import Folder, Inputs, Targets, cluster_targets
from cardume.api.files.writing import save_stream, save_table
from cardume.io.output import check_target, together
from cardume.io.text import panels, paragraphs, shorten
from cardume.workflow.arithmetic.figures import counted, percent
from cardume.workflow.model.classification import CAVEATS
from cardume.workflow.model.file import NAME
from cardume.workflow.model.new_rows import Findings
from cardume.workflow.options.groups import Format, Image
from cardume.workflow.options.spelling import errors_for_caller, for_caller

FORMATS = (*get_args(Format), "gpkg")
NO_FOLDERS = ("tsv", "txt", "xls", "ods", "json", "geojson", "shp", "gz", "zip", "npy", "png")
MOST_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class Assignment:
    """New rows with their clusters. `assignment["cluster"]` is a column of its `table`."""

    _labelling: Labelling
    _found: Findings
    _model_path: Path | None
    _counts: Counts
    _stream: Stream | None = None
    """For a file that is read in passes. The labelling and the findings are then of a sample."""

    @cached_property
    def table(self) -> Any:
        """Every input row and column, plus `cluster`, `distance` and `unusual`: the input's kind
        of frame, or Polars."""
        if self._stream:
            self._stream.refuse_table()
        return self._labelling.source.labelled(self._added())

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        """Each row's cluster, or 0 for a row that has none."""
        return self._per_row(lambda each, _: each.labels, np.int64)

    @cached_property
    def distances(self) -> NDArray[np.float64]:
        """From each row to the center that placed it, after preparation; NaN with no cluster."""
        return self._per_row(lambda _, found: found.placed.distances, np.float64)

    @cached_property
    def unusual(self) -> NDArray[np.bool_]:
        """Whether each row is far from its center, or has a category that the fit never saw."""
        return self._per_row(lambda _, found: found.unusual, bool)

    @property
    def drift(self) -> dict[str, str]:
        """The columns that are unlike those of the fit, and how."""
        return self._found.drift

    @errors_for_caller()
    def map(self) -> Any:
        """The rows on a map: an Altair chart."""
        return self._labelling.map([])

    @errors_for_caller()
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
            if self._stream:
                return save_stream(stage, self._stream, self._labelling, targets)
            return save_table(stage, source, self._added(), self.map, targets)

    def summary(self, width: int = 80) -> str:
        """Where the rows went and what is unlike the fit, no wider than `width` characters."""
        labelling, placed = self._labelling, self._counts.sizes.sum()
        source, model = labelling.source, labelling.model
        opening = [
            f"Placed {counted(int(placed), 'row')} of {source.name} in the "
            f"{counted(len(model.tier(0)), 'cluster')} of a model of {counted(model.rows, 'row')}.",
            *source.table.notes,
            *source.location.notes,
            *labelling.notes,
        ]
        if self._stream:
            opening.append(
                f"{self._stream.size.reason}, so it was read in passes. Its columns are compared "
                f"with the fit's on a sample of {counted(source.table.cells.height, 'row')}."
            )
        if left := len(self) - placed:
            lack = "no value to go by" + " or no place" * model.needs_places
            opening.append(f"Rows with {lack} ({left:,}) get no cluster, but are in the output.")
        if partial := self._counts.partial:
            opening.append(f"Blanks in {counted(partial, 'row')}: placed by their other values.")
        if caveat := CAVEATS.get(model.rule):
            opening.append(caveat)
        closing = [self._unusual_rows(), *self._unlike_columns()]
        return "\n\n".join(
            [
                paragraphs(map(for_caller, opening), width),
                self._shares(width),
                paragraphs(closing, width),
            ]
        )

    def __getitem__(self, key: Any) -> Any:
        return self.table[key]

    def __len__(self) -> int:
        return self._counts.rows

    def __repr__(self) -> str:
        return self.summary()

    def _added(self) -> pl.DataFrame:
        return self._labelling.added(**as_series(new_columns(self._found)))

    def _per_row(self, pick: Callable[[Labelling, Findings], Any], kind: Any) -> Any:
        if self._stream:
            return self._stream.gather(self._labelling, pick, kind)
        return pick(self._labelling, self._found)

    def _shares(self, width: int) -> str:
        top, fitted = self._labelling.model.tier(0), self._labelling.model.rows
        sizes, unusual = self._counts.sizes, self._counts.unusual[1:]
        rows = [["Cluster", "Rows", "Share", "In the fit", "Unusual"]]
        for each, size, odd in zip(top, sizes, unusual, strict=True):
            shares = percent(size / max(sizes.sum(), 1)), percent(each.size / fitted)
            rows.append([shorten(title(each), width // 2), f"{size:,}", *shares, f"{odd:,}"])
        return "\n".join(panels(rows, width))

    def _unusual_rows(self) -> str:
        if not (count := int(self._counts.unusual.sum())):
            return "No row is unlike those of the fit."
        shown = "; ".join(words for _, words in self._counts.farthest)
        return (
            f"Rows unlike those of the fit: {count:,} ({percent(count / len(self))}), "
            f"marked in the column {self._labelling.source.unused_name('unusual')}. "
            f"{'The farthest: ' * (count > 1)}{shown[0].upper()}{shown[1:]}."
        )

    def _unlike_columns(self) -> list[str]:
        if not self.drift:
            few = ", though so few rows would show only a great change" * (len(self) < 30)
            return [f"No column is unlike that of the fit{few}."]
        texts = [f"- {column}: {how}" for column, how in self.drift.items()]
        more = [f"- and {len(texts) - MOST_SHOWN:,} more"] * (len(texts) > MOST_SHOWN)
        return ["Columns unlike those of the fit:", *texts[:MOST_SHOWN], *more]


def new_columns(found: Findings) -> dict[str, np.ndarray]:
    return {"distance": found.placed.distances, "unusual": found.unusual}


def streamed(sample: Labelling, found: Findings, path: Path | None, stream: Stream) -> Assignment:
    """Go over all rows once, so that any fault shows before a file is written."""
    counts = reduce(Counts.merged, (counts_of(*each) for each in stream.found(sample)))
    sample = replace(sample, blanks_elsewhere=counts.partial > 0)
    return Assignment(sample, found, path, counts, stream)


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
