"""`cardume fit`."""

from pathlib import Path
from typing import Annotated

from cardume.cli import options
from cardume.cli.options import OUTPUT, K
from cardume.cli.terminal import report, watching
from cardume.workflow.options import Format


def fit(
    file: options.File,
    /,
    *,
    k: Annotated[int | None, K] = None,
    output: Annotated[Path, OUTPUT],
    format: Format = "csv",
    map: options.Map = None,
    force: options.Force = False,
    choice: options.Columns | None = None,
    search: options.Search | None = None,
    regions: options.Regions | None = None,
    place: options.Place | None = None,
    run: options.Run | None = None,
    reading: options.Reading | None = None,
) -> int:
    """Find the best k groups in a table or on a map.

    Example: cardume fit towns.csv --id code --columns '*_pct' -k 5 -o out

    Parameters
    ----------
    k
        The number of clusters (required, except with --grid or --min-size).
    output
        The folder for clusters.csv (the input, plus a cluster column) and clusters.gpkg.
    format
        The format of the table.
    """
    from cardume import api
    from cardume.api.result import target_files

    given = options.keywords(choice, search, regions, place, run, reading)
    # Refuse now what would be refused after a long search.
    target_files(output, format, map, inputs=[file, given.get("boundaries")], force=force)
    with watching() as progress:
        result = api.fit(file, k, progress=progress, **given)
        saved = result.save_all(output, format=format, map=map, force=force)
    return report(result, saved)
