"""`cardume fit`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Group, Parameter

from cardume.cli.terminal import report, watching

SEARCH = Parameter(group=Group("Search", sort_key=1))
READING = Parameter(group=Group("Reading CSV (worked out from the file unless given)", sort_key=2))


def fit(
    file: Path,
    /,
    *,
    k: Annotated[int | None, Parameter(name=["-k", "--k"])] = None,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    columns: str | None = None,
    id: str | None = None,
    scale: Literal["zscore", "range", "robust", "none"] = "zscore",
    format: Literal["csv", "parquet"] = "csv",
    force: bool = False,
    method: Annotated[Literal["genetic", "kmeans"], SEARCH] = "genetic",
    effort: Annotated[Literal["fast", "normal", "thorough"], SEARCH] = "normal",
    time_limit: Annotated[float | None, SEARCH] = None,
    seed: Annotated[int, SEARCH] = 0,
    jobs: Annotated[int | None, SEARCH] = None,
    encoding: Annotated[str | None, READING] = None,
    separator: Annotated[str | None, READING] = None,
    decimal: Annotated[Literal[".", ","] | None, READING] = None,
    header: Annotated[bool | None, READING, Parameter(negative="--no-header")] = None,
) -> int:
    """Find the best k groups in a table.

    Example: cardume fit towns.csv --id code --columns '*_pct' -k 5 -o out

    Parameters
    ----------
    file
        A CSV or Parquet file, with one row for each thing to group.
    k
        The number of clusters (required).
    output
        The folder for clusters.csv: the input, plus a cluster column.
    columns
        Names or patterns, such as age,income,'pct_*'. By default, every measurement.
    id
        Columns that identify rows, and are never clustered on.
    scale
        How to put the columns on one scale.
    format
        The format of the output.
    force
        Replace an earlier result.
    method
        A genetic search for the best result, or plain k-means.
    effort
        How much work the genetic search does.
    time_limit
        Search for this many seconds instead.
    seed
        The same seed gives the same result.
    jobs
        The number of threads. By default, every core.
    encoding
        Such as cp1250 or shift_jis.
    separator
        One character, or tab, or space.
    decimal
        The decimal mark.
    header
        Whether the table starts with column names.
    """
    from cardume import api
    from cardume.api.result import target_file

    # Refuse now what would be refused after a long search.
    target_file(output, format, source=file.expanduser(), force=force)
    with watching() as progress:
        result = api.fit(
            file,
            k,
            method=method,
            columns=columns,
            id=id,
            scale=scale,
            seed=seed,
            effort=effort,
            time_limit=time_limit,
            jobs=jobs,
            encoding=encoding,
            separator=separator,
            decimal=decimal,
            header=header,
            progress=progress,
        )
    return report(result, result.save(output, format=format, force=force))
