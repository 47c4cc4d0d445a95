"""What `cardume.fit` returns."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.api.facts import tables
from cardume.api.facts.examination import Examination
from cardume.api.facts.geography import Geography
from cardume.api.facts.labelling import Labelling
from cardume.api.facts.stream import Stream
from cardume.api.files.result_files import save_result, target_files
from cardume.api.files.targets import Folder
from cardume.api.results.model import Model
from cardume.api.results.tested import Tested
from cardume.api.text.headline import headline
from cardume.api.text.summary import summary_of
from cardume.geo.islands import Link
from cardume.workflow.arithmetic.profiles import Profiles
from cardume.workflow.model.matching import Match
from cardume.workflow.model.naming import read_names
from cardume.workflow.model.portraits import Description
from cardume.workflow.options.groups import Format, Image
from cardume.workflow.options.spelling import errors_for_caller
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.search.running import Baseline
lazy from cardume.api.pages.gallery import Charts
lazy from cardume.api.pages.result_charts import charts_of
lazy from cardume.api.pages.result_page import contents_of
lazy from cardume.report.page import render


@dataclass(frozen=True, eq=False, repr=False)
class Result(Tested):
    """The clusters of a table. They count from 1, largest first, unless `like` numbered them.

    With tiers, all but `table`, `tier_profiles` and `model` speak of the top one.

    Attributes
    ----------
    method, fitness
        As given to `fit`.
    interrupted : bool
        Whether Ctrl-C cut the search short.
    evidence : named tuple or None
        How far independent searches agreed: `GeneticKMeans.evidence_`.
    quantization_error, topographic_error : float or None
        Those of a self-organizing map, after scaling.
    match : named tuple or None
        With `like`: the clusters `kept`, `new` and `gone`, and the rows' `agreement`.
    command : str
        The command, or for a data frame the Python call, that repeats this fit.
    """

    method: str
    fitness: Any
    evidence: Any
    quantization_error: float | None
    topographic_error: float | None
    match: Match | None
    _examination: Examination
    _labelling: Labelling
    _profiles: list[Profiles]
    """For each tier."""
    _totals: list[dict[str, NDArray[Any]]]
    """For each tier, each cluster's total of any size column, under that column's name."""
    _geography: Geography
    _stream: Stream | None = None
    """For a file that is read in passes. The examination and the labelling are then of a sample."""

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        """Each row's cluster, or 0 for a row that has none."""
        if self._stream:
            return self._stream.gather(self._labelling, lambda each, _: each.labels, np.int64)
        return self._labelling.labels

    @property
    def label_column(self) -> str:
        """``"cluster"``, unless the input had a column of that name."""
        return self._labelling.column

    @cached_property
    def has_blanks(self) -> NDArray[np.bool_]:
        """Whether each row was placed although some of its values are blank."""
        if self._stream:
            return self._stream.gather(self._labelling, lambda each, _: each.has_blanks, bool)
        return self._labelling.has_blanks

    @property
    def model(self) -> Model:
        """What `cardume.load` would give once this is saved."""
        return Model(self._labelling.model)

    @property
    def k(self) -> int:
        """The number of clusters."""
        return len(self._profiles[0].sizes)

    @property
    def columns(self) -> list[str]:
        """The columns that were clustered on."""
        return self._profiles[0].columns

    @property
    def scale(self) -> str:
        """As given to `fit`."""
        return self._labelling.model.preparation.scale

    @property
    def inertia(self) -> float:
        """The sum of squared distances from rows to their centers, after scaling."""
        return self._profiles[0].inertia

    @property
    def variance_explained(self) -> float:
        """The share of the total sum of squares that lies between clusters, from 0 to 1."""
        return self._profiles[0].variance_explained

    @property
    def neighbor_agreement(self) -> float | None:
        """The share of neighbor pairs that lie within one cluster, where neighbors were found."""
        return self._geography.agreement

    @property
    def without_geography(self) -> Baseline | None:
        """Where geography is in the objective, the `variance_explained` and `neighbor_agreement`
        of a quick search for as many clusters without it."""
        return self._geography.baseline

    @property
    def links(self) -> list[Link]:
        """The ferry links that joined islands: two rows, counted from 0, and their `distance`."""
        return self._geography.links

    @property
    def warnings(self) -> list[str]:
        """``"stretched"`` and ``"uneven"``, where the groups have shapes that mislead k-means."""
        return self.choice.warnings if self.choice else []

    @cached_property
    def descriptions(self) -> list[Description]:
        """What each cluster is like, in numbers and in words."""
        return self._describe(0)

    @cached_property
    def clarity(self) -> NDArray[np.float64]:
        """How clearly each row belongs: 1 at its center, 0 on a border or nearer another center.

        NaN for a row with no cluster, and where there is only one.
        """
        if stream := self._stream:
            return stream.gather(
                self._labelling, lambda _, found: stream.columns(found)["clarity"], float
            )
        return self._examination.clarity

    @cached_property
    def table(self) -> Any:
        """Every input row and column, plus `cluster` and `clarity`: the input's kind of frame, or
        Polars."""
        if self._stream:
            self._stream.refuse_table()
        return self._labelling.source.labelled(self._added())

    @cached_property
    def portraits(self) -> Any:
        """One row for each cluster: `cluster`, any `name`, `size`, `share`, `stability`, its
        `distinctive` columns, its `typical` rows and its `portrait`."""
        return self._labelling.source.new_frame(tables.portraits_table(self.descriptions))

    @cached_property
    def scores(self) -> Any:
        """One row for each `cluster` and `column`: its `mean`, the `overall` mean, their ratio as
        an `index`, and the `departure` in standard deviations."""
        columns = tables.scores_table(self.descriptions, self._profiles[0])
        return self._labelling.source.new_frame(columns)

    @cached_property
    def profiles(self) -> Any:
        """One row for each cluster: `cluster`, any `name`, `size`, the total of any size column,
        and its center in the original units."""
        return self._labelling.source.new_frame(self._profile_columns(0))

    @cached_property
    def tier_profiles(self) -> list[Any]:
        """The `profiles` of each tier."""
        depths = range(len(self._profiles))
        return [self._labelling.source.new_frame(self._profile_columns(at)) for at in depths]

    @errors_for_caller()
    def named(self, names: Any) -> Result:
        """A copy with these names: a list for the top tier, or a mapping from numbers or codes."""
        model = self._labelling.model.named(read_names(names))
        return replace(self, _labelling=replace(self._labelling, model=model))

    @errors_for_caller()
    def map(self) -> Any:
        """The clusters on a map: an Altair chart, which a notebook shows."""
        return self._labelling.map(self.links)

    @cached_property
    def charts(self) -> Charts:
        """The report's Altair charts by name, for a notebook or to save as PNG or SVG."""
        return charts_of(self)

    def report(self) -> str:
        """The HTML of report.html: one page that works offline."""
        return render(contents_of(self))

    def save(self, folder: Folder, **options: Any) -> Path:
        """Do as `save_all` does, with the same options, and return the path of the table."""
        return self.save_all(folder, **options)[0]

    @errors_for_caller()
    def save_all(
        self,
        folder: Folder,
        *,
        format: Format = "csv",
        map: Image | None = None,
        charts: Image | None = None,
        report: bool = True,
        force: bool = False,
    ) -> list[Path]:
        """Write clusters.csv, .xlsx or .parquet, profiles.csv and model.json; return every path.

        Where rows have places, clusters.gpkg goes beside them, and map.png or map.svg on request.
        So does report.html, unless `report` is false; `charts` adds its charts as images.
        All files are written or none is. An earlier result is replaced only with `force`, and
        the input never.
        """
        inputs = self._labelling.source.inputs
        targets = target_files(folder, format, map, charts, inputs=inputs, force=force)
        return save_result(self, targets, report)

    def summary(self, width: int = 80) -> str:
        """The result in words and a table, no wider than `width` characters."""
        return summary_of(self, width)

    @property
    def _data(self) -> Prepared:
        return self._examination.data

    @property
    def _estimator(self) -> Any:
        return self._examination.plan.estimator

    def _headline(self) -> list[str]:
        plan, source = self._examination.plan, self._labelling.source
        return headline(
            self._tests.diagnosis,
            self.k,
            is_chosen=plan.chooses_k,
            is_spatial=plan.is_spatial,
            shape_column=None if self._stream else source.unused_name("cluster_by_shape"),
        )

    def _added(self) -> pl.DataFrame:
        return self._labelling.added(**self._examination.columns())

    def _describe(self, depth: int) -> list[Description]:
        tier = self._labelling.model.tier(depth)
        return self._examination.describe(depth, self._profiles[depth], tier)

    def _profile_columns(self, depth: int) -> tables.Columns:
        model = self._labelling.model
        return tables.centers_table(model, depth, self._profiles[depth], self._totals[depth])
