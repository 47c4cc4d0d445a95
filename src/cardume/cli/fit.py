"""`cardume fit`."""

from pathlib import Path
from typing import Annotated

from cardume.cli import options
from cardume.cli.options import OUTPUT, K
from cardume.cli.terminal import report, watching
from cardume.workflow.options.groups import Format
lazy from cardume import fit as fit_table
lazy from cardume.api.files.result_files import target_files


def fit(
    file: options.File,
    /,
    *,
    k: Annotated[int | None, K] = None,
    k_max: options.KMax = None,
    output: Annotated[Path, OUTPUT],
    format: Format = "csv",
    map: options.Map = None,
    charts: options.Charts = None,
    no_report: options.NoReport = False,
    force: options.Force = False,
    choice: options.Columns | None = None,
    clusters: options.Clusters | None = None,
    search: options.Search | None = None,
    regions: options.Regions | None = None,
    place: options.Place | None = None,
    run: options.Run | None = None,
    large: options.Large | None = None,
    reading: options.Reading | None = None,
) -> int:
    """Find the best k groups in a table or on a map.

    Example: cardume fit towns.csv --id code --columns '*_pct' -k 5 -o out

    Parameters
    ----------
    k
        The number of clusters. By default it is chosen, unless --tiers, --like or --grid settles
        it, or --min-size for regions.
    output
        The folder for clusters.csv (the input, plus a cluster column), profiles.csv and model.json.
    format
        The format of the table.
    """
    given = options.keywords(choice, clusters, search, regions, place, run, large, reading)
    # Refuse now what would be refused after a long search.
    inputs = [file, given.get("boundaries")]
    targets = target_files(output, format, map, charts, inputs=inputs, force=force)
    with watching() as progress:
        result = fit_table(
            file, k, k_max=k_max, progress=progress, _on_reading=targets.check_suits, **given
        )
        saved = result.save_all(
            output, format=format, map=map, charts=charts, report=not no_report, force=force
        )
    return report(result, saved)
