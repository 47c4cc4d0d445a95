"""Reading and writing tables, beside the bare libraries: python benchmarks/reading.py [SECTION]"""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from python_calamine import CalamineWorkbook
from timing import header, main, row

from cardume.io.files import read_file
from cardume.io.output import write_table

COLUMNS = "Job", "Bare CPU s", "Cardume CPU s", "Ratio", "Bare wall s", "Cardume wall s", "Ratio"


def numbers(n_rows):
    return pl.DataFrame(np.random.default_rng(0).normal(size=(n_rows, 16)))


def seconds(call):
    cpu, wall = time.process_time(), time.perf_counter()
    call()
    return time.process_time() - cpu, time.perf_counter() - wall


def compare(name, bare, ours, repeats):
    laps = [(*seconds(bare), *seconds(ours)) for _ in range(repeats)]
    bare_cpu, bare_wall, cpu, wall = map(median, zip(*laps, strict=True))
    figures = bare_cpu, cpu, cpu / bare_cpu, bare_wall, wall, wall / bare_wall
    row(name, *(f"{figure:.2f}" for figure in figures))


def csv():
    """1,000,000 x 16, decoding included, beside pl.read_csv."""
    rows = numbers(1_000_000)
    text = pl.format("Évora {}", pl.int_range(pl.len())).alias("column_0")
    tables = {
        "4 decimals": rows.select(pl.all().round(4)),
        "17 digits": rows,
        "Counts": rows.select((pl.all().abs() * 1000).cast(pl.Int64)),
        "Accented names, 4 decimals": rows.select(pl.all().round(4)).with_columns(text),
    }
    header(*COLUMNS)
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, table in tables.items():
            table.write_csv(path)
            compare(name, lambda: pl.read_csv(path), lambda: read_file(path), 5)


def workbook():
    """100,000 x 16, beside Polars' write_excel and Calamine's lists of cells."""
    rows = numbers(100_000)
    header(*COLUMNS)
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.xlsx")
        compare(
            "Write",
            lambda: rows.write_excel(path),
            lambda: write_table(rows, rows.columns, path),
            1,
        )

        def bare():
            book = CalamineWorkbook.from_path(path)
            book.get_sheet_by_index(0, load_merged_cells=False).to_python()

        compare("Read", bare, lambda: read_file(path), 3)


if __name__ == "__main__":
    main(csv, workbook)
