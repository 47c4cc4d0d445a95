"""The arguments that commands share, each described once."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter

SEARCH = Parameter(group=Group("Search", sort_key=1))
READING = Parameter(group=Group("Reading CSV (worked out from the file unless given)", sort_key=3))
K = Parameter(name=["-k", "--k"])
OUTPUT = Parameter(name=["--output", "-o"])

File = Annotated[
    Path, Parameter(help="A CSV or Parquet file, with one row for each thing to group.")
]
Columns = Annotated[
    str | None,
    Parameter(help="Names or patterns, such as age,income,'pct_*'. By default, every measurement."),
]
Ids = Annotated[
    str | None, Parameter(help="Columns that identify rows, and are never clustered on.")
]
Scale = Annotated[
    Literal["zscore", "range", "robust", "none"],
    Parameter(help="How to put the columns on one scale."),
]
Force = Annotated[bool, Parameter(help="Replace an earlier result.")]
Jobs = Annotated[
    int | None, SEARCH, Parameter(help="The number of threads. By default, every core.")
]
Encoding = Annotated[str | None, READING, Parameter(help="Such as cp1250 or shift_jis.")]
Separator = Annotated[str | None, READING, Parameter(help="One character, or tab, or space.")]
Decimal = Annotated[Literal[".", ","] | None, READING, Parameter(help="The decimal mark.")]
Header = Annotated[
    bool | None,
    READING,
    Parameter(negative="--no-header", help="Whether the table starts with column names."),
]
Totals = Annotated[
    bool | None,
    READING,
    Parameter(negative="--no-totals", help="Whether a row that looks like totals is left out."),
]
