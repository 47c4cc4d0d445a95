"""Parquet files, folders of them, and .npy files: any stretch of their rows can be read alone."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from cardume.io.arrays import read_array
from cardume.io.limits import check_width


class Piece(NamedTuple):
    """A stretch of one file. It can be sent to another machine that sees the same file."""

    file: Path
    start: int
    length: int
    schema: pl.Schema | None
    """None for an array."""
    has_keys: bool = False
    """Whether folders such as year=2024 hold columns."""

    def read(self) -> pl.DataFrame:
        if self.schema is None:
            array = np.load(self.file, mmap_mode="r")[self.start :][: self.length]
            return read_array(array, ".", self.file).cells
        with reading_parquet(self.file):
            cells = _scan(self.file, self.has_keys).slice(self.start, self.length).collect()
            return pl.DataFrame({n: cells[n].cast(kind) for n, kind in self.schema.items()})

    def cut(self, rows: int) -> list[Piece]:
        starts = range(0, max(self.length, 1), rows)
        return [self._replace(start=at, length=min(rows, self.length - at)) for at in starts]


def parquet_files(path: Path) -> list[Piece]:
    """Each file whole. Where files give a column different types, it gets one that holds all."""
    files = _listed(path) if path.is_dir() else [path]
    has_keys = any("=" in str(file.relative_to(path).parent) for file in files)
    lengths, blanks = [], []
    for file in files:
        with reading_parquet(file):
            scan = _scan(file, has_keys)
            lengths.append(scan.select(pl.len()).collect().item())
            blanks.append(pl.DataFrame(schema=scan.collect_schema()))
        if odd := set(blanks[-1].columns) ^ set(blanks[0].columns):
            raise ValueError(
                f"Of {files[0]} and {file}, only one has the column {min(odd)!r}. "
                "Keep only the files of one table in the folder."
            )
    with reading_parquet(path):
        schema = pl.concat(blanks, how="diagonal_relaxed").schema
    check_width(len(schema))
    pieces = [Piece(f, 0, n, schema, has_keys) for f, n in zip(files, lengths, strict=True)]
    return [each for each in pieces if each.length] or pieces[:1]


def has_shapes(piece: Piece) -> bool:
    return piece.schema is not None and "geo" in pl.read_parquet_metadata(piece.file)


@contextmanager
def reading_parquet(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise ValueError(f"{path} is damaged or is not Parquet ({error}). Save it again.") from None


def _scan(file: Path, has_keys: bool) -> pl.LazyFrame:
    return pl.scan_parquet(file, glob=False, hive_partitioning=has_keys)


def _listed(folder: Path) -> list[Path]:
    """In order, with part-2 before part-10. Writers mark their own records with . or _."""

    def order(file: Path) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(file))

    files = [
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in (".parquet", ".parq", ".pq")
        and file.is_file()
        and not any(part[0] in "._" and "=" not in part for part in file.relative_to(folder).parts)
    ]
    if not files:
        raise IsADirectoryError(f"{folder} is a folder with no Parquet files. Give a file in it.")
    return sorted(files, key=order)
