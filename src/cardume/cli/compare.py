"""`cardume compare`."""

from pathlib import Path
from typing import Annotated

from cardume.cli import options
from cardume.cli.options import OUTPUT, K
from cardume.cli.terminal import report, watching
from cardume.workflow.options.groups import SEEDS
lazy from cardume import compare as compare_methods
lazy from cardume.api.results.comparison import target_files


def compare(
    file: options.File,
    /,
    *,
    k: Annotated[int | None, K] = None,
    k_max: options.KMax = None,
    output: Annotated[Path, OUTPUT],
    truth: str | None = None,
    seeds: int = SEEDS,
    map: options.Map = None,
    charts: options.Charts = None,
    no_report: options.NoReport = False,
    force: options.Force = False,
    choice: options.Columns | None = None,
    place: options.Place | None = None,
    run: options.Run | None = None,
    reading: options.Reading | None = None,
) -> int:
    """Run every method on one table, and set the results side by side.

    Example: cardume compare flowers.csv -k 3 --truth species -o out

    Parameters
    ----------
    k
        The number of clusters. By default it is chosen.
    output
        The folder for the tables of results.
    truth
        A column of true classes to check the clusters against. It is never clustered on.
    seeds
        How many times each method runs, on the seeds from --seed on.
    """
    given = options.keywords(choice, place, run, reading)
    # Refuse now what would be refused after the long work.
    targets = target_files(output, map, charts, inputs=[file, given.get("boundaries")], force=force)
    with watching() as progress:
        comparison = compare_methods(
            file,
            k,
            truth,
            k_max=k_max,
            seeds=seeds,
            progress=progress,
            _on_reading=targets.check_suits,
            **given,
        )
        saved = comparison.save(output, map=map, charts=charts, report=not no_report, force=force)
    return report(comparison, saved)
