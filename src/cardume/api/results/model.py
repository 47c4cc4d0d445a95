"""`cardume.load`: a classification that can be used again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cardume.api.facts.counts import counts_of
from cardume.api.facts.labelling import Labelling, title
from cardume.api.facts.stream import Stream
from cardume.api.files.targets import Folder
from cardume.api.keywords import flat_keywords
from cardume.api.results.assignment import Assignment, new_columns, streamed
from cardume.api.text.clusters import overview
from cardume.io.batches import open_batches
from cardume.io.options import FileOptions
from cardume.io.output import check_target, together
from cardume.io.text import paragraphs
from cardume.workflow.arithmetic.figures import counted
from cardume.workflow.columns.names import find_columns
from cardume.workflow.large.refusals import TooLarge, place_option, too_large
from cardume.workflow.large.sampling import draw_sample
from cardume.workflow.model.classification import Classification
from cardume.workflow.model.file import NAME, as_json, model_path, read_model
from cardume.workflow.model.naming import read_names
from cardume.workflow.model.new_rows import examine
from cardume.workflow.options.groups import PlaceOptions
from cardume.workflow.options.spelling import errors_for_caller
from cardume.workflow.search.codes import numbers


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Clusters with their preparation, centers, names and colors: what model.json holds."""

    _classification: Classification
    _path: Path | None = None

    @property
    def k(self) -> int:
        """The number of clusters in the top tier."""
        return len(self._classification.tier(0))

    @property
    def columns(self) -> list[str]:
        """The columns that new rows must have."""
        return self._classification.preparation.inputs

    @property
    def names(self) -> dict[int | str, str]:
        """Those given, by number; in lower tiers, by code."""
        named = (each for each in self._classification.clusters if each.name)
        return {int(c.code) if c.code.isdigit() else c.code: str(c.name) for c in named}

    @property
    def colors(self) -> dict[int, str]:
        """By number."""
        return {int(each.code): each.color for each in self._classification.tier(0)}

    @flat_keywords
    def assign(
        self,
        source: Any,
        *,
        memory: str | None = None,
        _on_reading: Callable[[TooLarge], None] | None = None,
        place: PlaceOptions,
        reading: FileOptions,
    ) -> Assignment:
        """Place new rows in the clusters. This is what `cardume assign` does.

        Parameters
        ----------
        source : path or data frame
            It needs the model's `columns`, in any order and letter case.
        memory : str, optional
            The memory to stay within, such as "2GB". A larger file is read in passes.
        {options}

        Examples
        --------
        >>> import cardume, polars as pl
        >>> model = cardume.fit(pl.DataFrame({"sales": [90, 11, 9, 10, 94]}), k=2).model
        >>> new = model.assign(pl.DataFrame({"sales": [10, 91, 700]}))
        >>> new.table.select("cluster", "unusual").rows()
        [(1, False), (2, False), (2, True)]
        """
        model = self._classification
        if size := too_large(source, memory):
            model.check_can_place()
            size.refuse(place_option(place) or "a model with geography" * model.needs_places)
            if _on_reading:
                _on_reading(size)
            batches = open_batches(size.path, reading, size.allowed)
            columns = find_columns(batches.form, model.preparation.inputs)
            classes = [columns[f.column] for f in model.preparation.features if f.level is not None]
            source = draw_sample(batches, size.allowed, classes)
        found = examine(model, source, place, reading)
        labelling = Labelling(found.source, model, found.placed.clusters, found.has_blanks)
        if size:
            return streamed(labelling, found, self._path, Stream(size, batches, new_columns))
        return Assignment(labelling, found, self._path, counts_of(labelling, found))

    @errors_for_caller()
    def named(self, names: Any) -> Model:
        """A copy with these names: a list for the top tier, or a mapping from numbers or codes."""
        return replace(self, _classification=self._classification.named(read_names(names)))

    @errors_for_caller()
    def save(self, folder: Folder, *, force: bool = False) -> Path:
        """Write model.json alone, and return its path. An earlier one needs `force`."""
        target = Path(folder).expanduser()
        target = target if target.suffix == ".json" else target / NAME
        check_target(target, inputs=[], force=force)
        with together() as stage:
            stage(target).write_text(as_json(self._classification), "utf-8", newline="")
        return target

    def summary(self, width: int = 80) -> str:
        """The clusters in words, no wider than `width` characters."""
        model = self._classification
        texts = [overview(None, model)]
        for each in sorted(model.clusters, key=lambda each: numbers(each.code)):
            if each.name or each.code.isdigit():
                texts.append(f"{title(each)}: {counted(each.size, 'row')}")
        return paragraphs(texts, width)

    def __repr__(self) -> str:
        return self.summary()


def load(folder: Folder) -> Model:
    """Open the model that `cardume fit` or `Result.save` wrote in a folder.

    Raises
    ------
    ValueError
        If the file is damaged, or from a newer version.
    """
    path = model_path(folder)
    return Model(read_model(path), path)
