"""The user's table, to be handed back with new columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import narwhals as nw
import polars as pl

from cardume.io.files import read_source
from cardume.io.options import FileOptions
from cardume.io.output import write_batches, write_table
from cardume.io.table import Table, unused_name
from cardume.workflow.columns.roles import Role
from cardume.workflow.options.groups import PlaceOptions
from cardume.workflow.places.locating import WAYS, Location
lazy from cardume.geo.places import Places
lazy from cardume.io.geopackage import as_geopackage, with_shapes

QUANTITIES = (
    Role.MEASUREMENT,
    Role.CONSTANT,
    Role.COORDINATE,
    Role.SIZE,
    Role.SHAPE,
    Role.WEIGHT,
    Role.DENOMINATOR,
)


@dataclass(frozen=True)
class Source:
    table: Table
    frame: nw.DataFrame[Any] | None
    """None for a file."""
    location: Location
    numeric: list[str]
    """Every column, chosen or not, that holds quantities and no words."""
    roles: Mapping[str, Role]

    @property
    def name(self) -> str:
        return self.table.path.name if self.table.path else "the table"

    @property
    def inputs(self) -> list[Path | None]:
        """The files that were read, and must never be overwritten."""
        return [self.table.path, self.location.boundary_path]

    @property
    def has_places(self) -> bool:
        """Whether any row has one."""
        return self.location.places is not None and not self.location.places.is_missing.all()

    def places_for(self, purpose: str) -> Places:
        if self.location.places is None:
            raise ValueError(f"{purpose} needs to know where the rows lie. {WAYS}")
        return self.location.places

    def name_row(self, row: int) -> str:
        """Call a row what its owner would."""
        return self._own_name(row) or self.table.locate(row)

    def label_row(self, row: int) -> str:
        """Do so briefly, for a list of many."""
        return self._own_name(row) or f"row {self.table.position(row) + 1}"

    def describe_row(self, row: int) -> str:
        """Say where a row is, and its name if it has one."""
        place, name = self.table.locate(row), self.name_row(row)
        if name.isdigit() and self._names is not None:  # Alone, it would pass for a position.
            name = f"{self._names.name} {name}"
        return place if name == place else f"{place[:-1]}; {name})"

    def unused_name(self, name: str) -> str:
        return unused_name(name, {taken.lower() for taken in self.table.cells.columns})

    def new_frame(self, data: Mapping[str, Any]) -> Any:
        """A frame of the input's kind, or Polars for a file."""
        if self.frame is None:
            return pl.DataFrame(data)
        return nw.from_dict(data, backend=self.frame.implementation).to_native()

    def labelled(self, added: pl.DataFrame) -> Any:
        if self.frame is None:
            return self._with_shapes(added)[0]
        backend = self.frame.implementation
        if backend.is_polars():
            return self.frame.to_native().hstack(added)
        if backend.is_pandas():
            # Narwhals would lose the class of a GeoDataFrame. Blanks would make plain ints floats.
            array = backend.to_native_namespace().array
            columns = {
                each.name: array(each.to_list(), "Int64")
                if each.has_nulls() and each.dtype.is_integer()
                else each.to_numpy()
                for each in added
            }
            return self.frame.to_native().assign(**columns)
        return self.frame.with_columns(
            nw.new_series(each.name, each.to_list(), backend=backend) for each in added
        ).to_native()

    def write(self, added: pl.DataFrame, path: Path, layer: str) -> None:
        """Write the table and its new columns, in the format that the path's suffix names."""
        suffix, header = path.suffix.lower(), [*self.table.header, *added.columns]
        if suffix == ".gpkg":
            places = self.places_for("A GeoPackage")
            path.write_bytes(as_geopackage(self._typed(added), places, layer))
        elif suffix == ".parquet":
            cells, metadata = self._with_shapes(added)
            write_table(cells, cells.columns, path, metadata=metadata)
        elif suffix == ".xlsx":
            write_table(self._typed(added), header, path)
        else:
            write_table(self._plain(added), header, path, numeric=self.numeric)

    def write_all(
        self, added: pl.DataFrame, batches: Iterable[tuple[Source, pl.DataFrame]], path: Path
    ) -> None:
        """Write the batches of which this is a sample. Its columns say what types theirs take."""
        is_typed, header = path.suffix.lower() == ".parquet", [*self.table.header, *added.columns]
        frames = (each._typed(new) if is_typed else each._plain(new) for each, new in batches)
        write_batches(frames, self._typed(added).schema, header, path, numeric=self.numeric)

    def _own_name(self, row: int) -> str | None:
        name = None if self._names is None else self._names[row]
        if isinstance(name, float) and name.is_integer():
            name = int(name)
        return None if name is None else str(name)

    def _plain(self, added: pl.DataFrame) -> pl.DataFrame:
        return self.table.with_decimal_points(self.numeric).hstack(added)

    def _typed(self, added: pl.DataFrame) -> pl.DataFrame:
        return self.table.with_numbers(self.numeric).hstack(added)

    def _with_shapes(self, added: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, str] | None]:
        if self.location.places is None or self.location.is_from_cells:
            return self._typed(added), None
        return with_shapes(self._typed(added), self.location.places)

    @cached_property
    def _names(self) -> pl.Series | None:
        """The column that best tells rows apart: names if they do, or else ids."""
        for role in Role.TEXT, Role.ID:
            names = [name for name, each in self.roles.items() if each is role]
            for name in sorted(names, key=lambda name: "name" not in name.lower()):
                if self.table.cells[name].is_unique().all():
                    return self.table.cells[name]
        return None


def read_table(
    source: Any, reading: FileOptions, place: PlaceOptions
) -> tuple[Table, nw.DataFrame[Any] | None]:
    """With boundaries, --layer speaks of their file and not of this one."""
    return read_source(
        source, reading if place.boundaries is None else replace(reading, layer=None)
    )


def numeric_columns(table: Table, roles: Mapping[str, Role]) -> list[str]:
    return [
        name
        for name, each in table.numbers.items()
        if roles[name] in QUANTITIES and each.words.is_empty() and each.doubt is None
    ]
