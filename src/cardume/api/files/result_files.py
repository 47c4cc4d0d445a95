"""The files that a result is saved as."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from cardume.api.facts import tables
from cardume.api.files.targets import Folder, Inputs, Targets, cluster_targets, report_names
from cardume.api.files.writing import save_report, save_stream, save_table
from cardume.io.output import together, write_table
from cardume.workflow.model.file import NAME, as_json
from cardume.workflow.options.groups import Format, Image

if TYPE_CHECKING:
    from cardume.api.results.result import Result

PROFILES = "profiles.csv"


def target_files(
    folder: Folder,
    format: Format,
    map: Image | None,
    charts: Image | None,
    *,
    inputs: Inputs,
    force: bool,
) -> Targets:
    """The files that a result would be saved to, or an error if any may not be."""
    others = {"model": NAME, "profiles": PROFILES} | report_names(charts)
    return cluster_targets(folder, format, others, map, inputs, force)


def save_result(result: Result, targets: Targets, report: bool) -> list[Path]:
    source = result._labelling.source
    files, is_refit = targets.files, targets.files["model"].exists()
    with together() as stage:
        if result._stream:
            saved = save_stream(stage, result._stream, result._labelling, targets)
        else:
            saved = save_table(stage, source, result._added(), lambda: result._map, targets)
        stage(files["model"]).write_text(as_json(result._labelling.model), "utf-8", newline="")
        table = _every_profile(result)
        write_table(table, table.columns, stage(files["profiles"]))
        saved += [files["profiles"], files["model"], *save_report(stage, result, targets, report)]
    # Users give such names to files of their own, so these are not deleted.
    for path in (saved[0].with_name(name) for name in ("map.png", "map.svg")):
        if is_refit and path.exists() and path not in saved:
            warnings.warn(f"{path} was left as it was, and is not of this fit.", stacklevel=3)
    return saved


def _every_profile(result: Result) -> pl.DataFrame:
    described = [result.descriptions, *map(result._describe, range(1, len(result._profiles)))]
    tiers = (
        pl.DataFrame(tables.full_table(result._profile_columns(depth), each, result.columns))
        for depth, each in enumerate(described)
    )
    return pl.concat(tiers, how="vertical_relaxed").fill_nan(None)
