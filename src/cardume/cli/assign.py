"""`cardume assign`."""

from pathlib import Path
from typing import Annotated

from cardume.cli import options
from cardume.cli.options import OUTPUT
from cardume.cli.terminal import show, watching
from cardume.workflow.options.groups import Format
lazy from cardume import load
lazy from cardume.api.results.assignment import target_files


def assign(
    folder: options.Saved,
    file: options.File,
    /,
    *,
    output: Annotated[Path, OUTPUT],
    format: Format | None = None,
    map: options.Map = None,
    force: options.Force = False,
    memory: str | None = None,
    place: options.Place | None = None,
    reading: options.Reading | None = None,
) -> None:
    """Place new rows in the clusters of an earlier fit.

    Example: cardume assign out new_towns.csv -o placed.csv

    Parameters
    ----------
    output
        A .csv, .xlsx, .parquet or .gpkg file, or a folder for clusters.csv.
    format
        With a folder, the format of the table. By default, csv.
    memory
        The memory to stay within, such as 2GB. A larger file is read in passes.
    """
    given, model = options.keywords(place, reading), load(folder)
    # Refuse now what would be refused after reading a long file.
    targets = target_files(output, format, map, inputs=[file, given.get("boundaries")], force=force)
    with watching():
        assignment = model.assign(file, memory=memory, _on_reading=targets.check_suits, **given)
        saved = assignment.save(output, format=format, map=map, force=force)
    show(assignment, saved)
