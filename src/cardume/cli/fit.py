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
    clusters: options.Clusters | None = None,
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
        The number of clusters (or give --tiers, --like or --grid; for regions, --min-size).
    output
        The folder for clusters.csv (the input, plus a cluster column) and model.json.
    format
        The format of the table.
    """
    from cardume import api
    from cardume.api.result import target_files

    given = options.keywords(choice, clusters, search, regions, place, run, reading)
    # Refuse now what would be refused after a long search.
    inputs = [file, given.get("boundaries")]
    has_tiers = "," in (given.get("tiers") or "") or (k is None and bool(given.get("like")))
    targets = target_files(output, format, map, has_tiers, inputs=inputs, force=force)
    with watching() as progress:
        result = api.fit(file, k, progress=progress, _on_reading=targets.check_suits, **given)
        saved = result.save_all(output, format=format, map=map, force=force)
    return report(result, saved)
