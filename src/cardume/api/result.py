"""What `cardume.fit` returns."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cardume.api import decisions
from cardume.api.geography import Geography, describe
from cardume.api.labelling import Labelling, title
from cardume.api.model import Model
from cardume.api.saving import Folder, Inputs, Targets, cluster_targets, save_table
from cardume.api.summary import CUT_SHORT, caveat, centers, map_quality, overview, quality, trust
from cardume.geo.islands import Link
from cardume.io.output import together, write_table
from cardume.io.table import unique_names
from cardume.io.text import paragraphs
from cardume.workflow.matching import Match
from cardume.workflow.model_file import NAME, as_json
from cardume.workflow.naming import read_names
from cardume.workflow.options import Format, Image
from cardume.workflow.profiles import Profiles
from cardume.workflow.running import Baseline

PROFILES = "profiles.csv"


@dataclass(frozen=True, eq=False, repr=False)
class Result:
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
    notes : list of str
        Each decision about the input: rows and columns left out, and why.
    """

    method: str
    fitness: Any
    interrupted: bool
    evidence: Any
    quantization_error: float | None
    topographic_error: float | None
    match: Match | None
    notes: list[str]
    _labelling: Labelling
    _profiles: list[Profiles]
    """For each tier."""
    _totals: list[dict[str, NDArray[Any]]]
    """For each tier, each cluster's total of any size column, under that column's name."""
    _geography: Geography

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        """Each row's cluster, or 0 for a row that has none."""
        return self._labelling.labels

    @property
    def label_column(self) -> str:
        """``"cluster"``, unless the input had a column of that name."""
        return self._labelling.column

    @property
    def has_blanks(self) -> NDArray[np.bool_]:
        """Whether each row was placed although some of its values are blank."""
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

    @cached_property
    def table(self) -> Any:
        """Every input row and column, plus `cluster`: the input's kind of frame, or Polars."""
        return self._labelling.source.labelled(self._labelling.added())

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

    def named(self, names: Any) -> "Result":
        """A copy with these names: a list for the top tier, or a mapping from numbers or codes."""
        model = self._labelling.model.named(read_names(names))
        return replace(self, _labelling=replace(self._labelling, model=model))

    def map(self) -> Any:
        """The clusters on a map: an Altair chart, which a notebook shows."""
        return self._labelling.map(self.links)

    def save(
        self,
        folder: Folder,
        *,
        format: Format = "csv",
        map: Image | None = None,
        force: bool = False,
    ) -> Path:
        """Write model.json and clusters.csv, .xlsx or .parquet, and return the table's path.

        Where rows have places, clusters.gpkg goes beside them, and map.png or map.svg on request.
        Tiers add profiles.csv. All files are written or none is. An earlier result is replaced
        only with `force`, and the input never.
        """
        return self.save_all(folder, format=format, map=map, force=force)[0]

    def save_all(
        self,
        folder: Folder,
        *,
        format: Format = "csv",
        map: Image | None = None,
        force: bool = False,
    ) -> list[Path]:
        """Do as `save` does, and return the path of every file."""
        source, has_tiers = self._labelling.source, len(self._profiles) > 1
        targets = target_files(folder, format, map, has_tiers, inputs=source.inputs, force=force)
        files, is_refit = targets.files, targets.files["model"].exists()
        with together() as stage:
            saved = save_table(stage, source, self._labelling.added(), self.map, targets)
            stage(files["model"]).write_text(as_json(self._labelling.model), "utf-8", newline="")
            if has_tiers:
                tiers = (self._profile_columns(at) for at in range(len(self._profiles)))
                table = pl.concat((pl.DataFrame(each) for each in tiers), how="vertical_relaxed")
                write_table(table.fill_nan(None), table.columns, stage(files["profiles"]))
                saved.append(files["profiles"])
        # Users give such names to files of their own, so these are not deleted.
        for path in (saved[0].with_name(name) for name in ("map.png", "map.svg", PROFILES)):
            if is_refit and path.exists() and path not in saved:
                warnings.warn(f"{path} was left as it was, and is not of this fit.", stacklevel=2)
        return [*saved, files["model"]]

    def summary(self, width: int = 80) -> str:
        """The result in words and a table, no wider than `width` characters."""
        source, model, top = self._labelling.source, self._labelling.model, self._profiles[0]
        opening = [overview(source.name, top, self.method, model.preparation.describe())]
        is_regions = self.method == "regions"
        geography = describe(self._geography, self.variance_explained, source, is_regions)
        closing = [quality(top), *geography, self._trust()]
        if self.quantization_error is not None and self.topographic_error is not None:
            closing.insert(1, map_quality(self.quantization_error, self.topographic_error))
        if self.match:
            closing += decisions.on_match(self.match)
        codes = [each.code for each in model.tier(0)]
        parts = [
            paragraphs(opening + self.notes, width),
            centers(top, codes, self._totals[0], width),
        ]
        if names := [title(each) for each in model.tier(0) if each.name]:
            parts.insert(1, paragraphs([f"Names: {'; '.join(names)}"], width))
        if len(self._profiles) > 1:
            parts.append(decisions.on_tiers(model, self._profiles, width))
        return "\n\n".join([*parts, paragraphs(closing, width)])

    def __repr__(self) -> str:
        return self.summary()

    def _profile_columns(self, depth: int) -> dict[str, Any]:
        model, profiles, totals = self._labelling.model, self._profiles[depth], self._totals[depth]
        # The user's columns keep their names, even where one is called size.
        *columns, cluster, name, size = unique_names(
            [*totals, *self.columns, "cluster", "name", "size"]
        )
        tier = model.tier(depth)
        data: dict[str, Any] = {cluster: [each.code if depth else int(each.code) for each in tier]}
        if any(each.name for each in model.clusters):
            data[name] = [each.name for each in tier]
        data[size] = profiles.sizes
        return data | dict(zip(columns, [*totals.values(), *profiles.centers.T], strict=True))

    def _trust(self) -> str:
        if self.interrupted:
            return CUT_SHORT
        if self.evidence is None:
            return caveat(self.method, self.fitness)
        if self._labelling.model.rule == "size-limits":
            return trust(self.evidence, "error within the limits on size")
        if self.without_geography:
            return trust(self.evidence, "error once geography is counted")
        return trust(self.evidence)


def target_files(
    folder: Folder,
    format: Format,
    map: Image | None,
    has_tiers: bool,
    *,
    inputs: Inputs,
    force: bool,
) -> Targets:
    """The files that a result would be saved to, or an error if any may not be."""
    others = {"model": NAME} | ({"profiles": PROFILES} if has_tiers else {})
    return cluster_targets(folder, format, others, map, inputs, force)
