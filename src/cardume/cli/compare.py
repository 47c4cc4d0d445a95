"""`cardume compare`."""

from pathlib import Path
from typing import Annotated

from cardume.cli import options
from cardume.cli.options import OUTPUT, SEARCH, K
from cardume.cli.terminal import report, watching


def compare(
    file: options.File,
    /,
    *,
    k: Annotated[int | None, K] = None,
    output: Annotated[Path, OUTPUT],
    truth: str | None = None,
    columns: options.Columns = None,
    id: options.Ids = None,
    scale: options.Scale = "zscore",
    force: options.Force = False,
    seeds: Annotated[int, SEARCH] = 5,
    seed: Annotated[int, SEARCH] = 0,
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    header: options.Header = None,
    totals: options.Totals = None,
) -> int:
    """Run every method on one table, and set the results side by side.

    Example: cardume compare flowers.csv -k 3 --truth species -o out

    Parameters
    ----------
    k
        The number of clusters (required).
    output
        The folder for the tables of results.
    truth
        A column of true classes to check the clusters against. It is never clustered on.
    seeds
        How many times each method runs.
    seed
        The first seed; the others follow it.
    """
    from cardume import api
    from cardume.api.comparison import target_files

    target_files(output, source=file.expanduser(), force=force)  # Refuse before the long work.
    with watching() as progress:
        comparison = api.compare(
            file,
            k,
            truth,
            seeds=seeds,
            seed=seed,
            jobs=jobs,
            columns=columns,
            id=id,
            scale=scale,
            encoding=encoding,
            separator=separator,
            decimal=decimal,
            header=header,
            totals=totals,
            progress=progress,
        )
    return report(comparison, comparison.save(output, force=force))
