"""What `cardume.compare` returns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.api.files.targets import Folder, Inputs, Targets, checked_targets, report_names
from cardume.api.files.writing import save_report, save_table
from cardume.api.results.tested import Tested
from cardume.api.text.headline import headline
from cardume.api.text.scoreboard import CUT_SHORT, agreements, confusions, overview, scores
from cardume.io.output import together, write_table
from cardume.io.text import paragraphs
from cardume.metrics import Confusion, confusion, disagreement, misclassified
from cardume.workflow.options.groups import Image
from cardume.workflow.options.spelling import errors_for_caller
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.prepare.source import Source
from cardume.workflow.search.trials import Trial
lazy from cardume.api.pages.comparison_page import charts_of, contents_of
lazy from cardume.api.pages.gallery import Charts
lazy from cardume.charts.maps import side_by_side
lazy from cardume.report.page import render

FILES = {name: f"{name}.csv" for name in ("methods", "runs", "agreement", "confusion")}
FILES |= {"table": "labels.csv", "shapes": "labels.gpkg"}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Tested):
    """The methods side by side. Tables are frames of the input's kind, or Polars.

    A method's best run is the one with the lowest sum of squares: true classes have no say in it.

    Attributes
    ----------
    k : int
    columns : list of str
        The columns that were clustered on.
    scale : str
    interrupted : bool
        Whether Ctrl-C kept some runs from finishing. Those are left out.
    command : str
        The command, or for data in memory the Python call, that repeats this comparison.
    """

    k: int
    columns: list[str]
    scale: str
    _trials: list[Trial]
    _truth: NDArray[Any] | None
    _data: Prepared
    _agreeing: Callable[[NDArray[np.int64]], float | None] | None
    """Gives the share of neighbor pairs within one cluster, where there are neighbors."""

    @cached_property
    def methods(self) -> Any:
        """For each `method`: its `runs`; their `best`, `median` and `worst` sums of squares; their
        median `seconds`; and for its best run, given true classes, the rows `misclassified`, and
        given places, the share of pairs of `neighbors` within one cluster."""
        return self._native(self._methods)

    @cached_property
    def runs(self) -> Any:
        """For each run: `method`, `seed`, `inertia`, `seconds`, and perhaps `misclassified`."""
        return self._native(self._runs)

    @cached_property
    def agreement(self) -> Any:
        """For each pair of methods, the share of rows that their best runs place alike."""
        return self._native(self._agreement)

    @cached_property
    def confusion(self) -> dict[str, Any]:
        """Each method's best run against the true classes, if any: a row for each `class`, and a
        column for each cluster, in the order of the classes that they are matched to."""
        return {
            method: self._source.new_frame(
                {"class": table.classes.tolist()}
                | {f"cluster_{c}": n for c, n in zip(table.clusters, table.counts.T, strict=True)}
            )
            for method, table in self._confusions.items()
        }

    @property
    def labels(self) -> dict[str, NDArray[np.int64]]:
        """Each method's best run: every row's cluster, from 1, largest first, or 0 for none."""
        return {method: self._data.for_every_row(labels) for method, labels in self._best.items()}

    @errors_for_caller()
    def map(self) -> Any:
        """Each method's best run on a map, side by side: an Altair chart."""
        places = self._source.places_for("A map")
        return side_by_side(places, self.labels)

    @cached_property
    def charts(self) -> Charts:
        """The report's Altair charts by name, for a notebook or to save as PNG or SVG."""
        return charts_of(self)

    def report(self) -> str:
        """The HTML of report.html: one page that works offline."""
        return render(contents_of(self))

    @errors_for_caller()
    def save(
        self,
        folder: Folder,
        *,
        map: Image | None = None,
        charts: Image | None = None,
        report: bool = True,
        force: bool = False,
    ) -> list[Path]:
        """Write the tables as CSV files, all or none of them, and return their paths.

        Where rows have places, labels.gpkg goes with them, and map.png or map.svg on request.
        So does report.html, unless `report` is false; `charts` adds its charts as images.
        An earlier comparison is replaced only with `force`, and the input never.
        """
        targets = target_files(folder, map, charts, inputs=self._source.inputs, force=force)
        columns = {name: pl.Series(each).replace(0, None) for name, each in self.labels.items()}
        if self._data.has_blanks.any():
            columns["has_blanks"] = pl.Series(self._data.for_every_row(self._data.has_blanks))
        added = {self._source.unused_name(name): each for name, each in columns.items()}
        tables = {"methods": self._methods, "runs": self._runs, "agreement": self._agreement}
        if self._confusions:
            tables["confusion"] = self._confusion_cells()
        with together() as stage:
            saved = save_table(stage, self._source, pl.DataFrame(added), lambda: self._map, targets)
            for name, table in tables.items():
                write_table(table, table.columns, stage(targets.files[name]))
            stage.remove(targets.files["confusion"])  # An earlier one would pass for this one's.
            saved += save_report(stage, self, targets, report)
        return [targets.files[name] for name in tables] + saved

    def summary(self, width: int = 80) -> str:
        """The comparison in words and tables, no wider than `width` characters."""
        opening = [overview(self._data, self.k), *self.notes]
        parts = [
            paragraphs(self.headline, width),
            paragraphs(opening + [CUT_SHORT] * self.interrupted, width),
            scores(self._methods, width),
            agreements(self._agreement, width),
            *confusions(self._confusions, width),
        ]
        return "\n\n".join(parts)

    def _headline(self) -> list[str]:
        return headline(self._tests.diagnosis, self.k, is_chosen=self._tests.done is not None)

    @property
    def _source(self) -> Source:
        return self._data.source

    @property
    def _best(self) -> dict[str, NDArray[np.int64]]:
        """Each method's best labels, for the rows that were clustered."""
        return {method: trials[0].labels for method, trials in self._ranked.items()}

    @cached_property
    def _ranked(self) -> dict[str, list[Trial]]:
        """Each method's runs, best first."""
        ranked: dict[str, list[Trial]] = {trial.method: [] for trial in self._trials}
        for trial in sorted(self._trials, key=lambda trial: trial.inertia):
            ranked[trial.method].append(trial)
        return ranked

    @cached_property
    def _confusions(self) -> dict[str, Confusion]:
        if self._truth is None:
            return {}
        return {method: confusion(self._truth, labels) for method, labels in self._best.items()}

    @cached_property
    def _methods(self) -> pl.DataFrame:
        return pl.DataFrame(
            {
                "method": method,
                "runs": len(trials),
                "best": trials[0].inertia,
                "median": median(trial.inertia for trial in trials),
                "worst": trials[-1].inertia,
                "seconds": median(trial.seconds for trial in trials),
                **self._errors(trials[0]),
                **({"neighbors": self._agreeing(trials[0].labels)} if self._agreeing else {}),
            }
            for method, trials in self._ranked.items()
        )

    @cached_property
    def _runs(self) -> pl.DataFrame:
        fields = "method", "seed", "inertia", "seconds"
        return pl.DataFrame(
            {field: getattr(trial, field) for field in fields} | self._errors(trial)
            for trial in self._trials
        )

    @cached_property
    def _agreement(self) -> pl.DataFrame:
        labels = self._best
        return pl.DataFrame(
            {"method": method} | {other: 1 - disagreement(ours, labels[other]) for other in labels}
            for method, ours in labels.items()
        )

    def _confusion_cells(self) -> pl.DataFrame:
        """One row for each cell, since the methods' matrices need not have the same columns."""
        return pl.DataFrame(
            {
                "method": method,
                "class": name,
                "cluster": cluster,
                "rows": int(table.counts[row, column]),
                "matched": table.is_match(row, column),
            }
            for method, table in self._confusions.items()
            for row, name in enumerate(table.classes.tolist())
            for column, cluster in enumerate(table.clusters.tolist())
        )

    def _errors(self, trial: Trial) -> dict[str, int]:
        if self._truth is None:
            return {}
        return {"misclassified": misclassified(self._truth, trial.labels)}

    def _native(self, table: pl.DataFrame) -> Any:
        return self._source.new_frame(table.to_dict(as_series=False))


def target_files(
    folder: Folder,
    map: Image | None,
    charts: Image | None,
    *,
    inputs: Inputs,
    force: bool,
) -> Targets:
    """The files that a comparison would be saved to, or an error if any may not be."""
    return checked_targets(folder, FILES | report_names(charts), map, inputs, force)
