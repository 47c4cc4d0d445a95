"""The arguments that commands share, and how groups of options appear in `--help`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Group, Parameter

from cardume.io.options import FileOptions
from cardume.workflow.options.columns import ColumnOptions
from cardume.workflow.options.groups import (
    ClusterOptions,
    Image,
    LargeOptions,
    PlaceOptions,
    RegionOptions,
    RunOptions,
    SearchOptions,
)


def _section(title: str, **settings: Any) -> Parameter:
    """Show a dataclass's fields as options of their own, under one title."""
    return Parameter(name="*", group=Group.create_ordered(title), **settings)


K = Parameter(name=["-k", "--k"])
OUTPUT = Parameter(name=["--output", "-o"])

File = Annotated[
    Path,
    Parameter(
        help="A CSV, Excel, Parquet, NumPy, GeoPackage, Shapefile or GeoJSON file, a folder of "
        "Parquet files, or - for standard input, with one row for each thing to group.",
    ),
]
Saved = Annotated[Path, Parameter(help="The folder that cardume fit wrote.")]
KMax = Annotated[
    int | None, Parameter(help="The largest k to test. By default 12, or more where that pays.")
]
Map = Annotated[Image | None, Parameter(help="Also draw the clusters, as map.png or map.svg.")]
Charts = Annotated[
    Image | None, Parameter(help="Also save the report's charts as images, in a folder charts.")
]
NoReport = Annotated[bool, Parameter(help="Do not write report.html.")]
Force = Annotated[bool, Parameter(help="Replace an earlier result.")]

Columns = Annotated[ColumnOptions, _section("Columns")]
Clusters = Annotated[ClusterOptions, _section("Tiers, names and numbers")]
Search = Annotated[SearchOptions, _section("Search")]
Regions = Annotated[RegionOptions, _section("Sizes and regions")]
Place = Annotated[PlaceOptions, _section("Where rows lie")]
Run = Annotated[RunOptions, _section("Running")]
Large = Annotated[LargeOptions, _section("Large tables and long searches")]
Reading = Annotated[
    FileOptions, _section("Reading (worked out from the file unless given)", negative_bool="no-")
]


def keywords(*groups: Any) -> dict[str, Any]:
    """The groups' options, as `cardume.fit` and `cardume.compare` take them."""
    return {name: value for group in groups if group for name, value in vars(group).items()}
