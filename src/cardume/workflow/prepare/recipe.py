"""Read the options that prepare columns, and fit a `Preparation` to a table."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from cardume.io.table import Table, unused_name
from cardume.workflow.arithmetic.arrays import Floats
from cardume.workflow.arithmetic.figures import listing
from cardume.workflow.arithmetic.pruning import prune
from cardume.workflow.arithmetic.scaling import Exact, fit_scaling
from cardume.workflow.arithmetic.whitening import fit_whitening
from cardume.workflow.columns.features import Feature, Transform, read_classes
from cardume.workflow.columns.names import Names, match_all, match_one, named_in_full, runs
from cardume.workflow.options.columns import ColumnOptions, Scale
from cardume.workflow.options.groups import check_choice
from cardume.workflow.prepare.transform import TRANSFORM_WORDS, Preparation, transformed

MOST_LEVELS = 100
Weights = Floats | None


def read_rates(table: Table, rate: Any) -> list[tuple[Names, str]]:
    """The counts, as they were given, and the exact name of the denominator of each rate."""
    if isinstance(rate, Mapping):
        return [(counts, match_one(table, total, "--rate")) for counts, total in rate.items()]
    rates: list[tuple[Names, str]] = []
    for text in map(str, [rate] if isinstance(rate, str) else rate or []):
        # Names may hold slashes too, so prefer a cut that leaves a column's name after it.
        cuts = [(text[:at], text[at + 1 :]) for at, mark in enumerate(text) if mark == "/"]
        counts, total = next(
            (cut for cut in cuts if named_in_full(table, [cut[1]])), cuts[-1] if cuts else ("", "")
        )
        if not (counts.strip() and total.strip()):
            raise ValueError(
                f"--rate is {text!r}; give counts, a slash and their denominator, "
                "as in young,old/people."
            )
        rates.append((counts, match_one(table, total, "--rate")))
    return rates


def plan_features(
    table: Table,
    measured: list[str],
    categories: list[str],
    rates: Sequence[tuple[Names, str]],
    choice: ColumnOptions,
) -> tuple[list[Feature], list[str]]:
    """The features that the options ask for, yet to be scaled, and notes on them."""
    totals: dict[str, str] = {}
    for counts, total in rates:
        names = [name for name in _among(table, counts, measured, "--rate") if name != total]
        if not names:
            raise ValueError(f"--rate divides {total!r} by itself. Give counts before the slash.")
        for name in names:
            if totals.setdefault(name, total) != total:
                raise ValueError(
                    f"--rate divides {name!r} by both {totals[name]} and {total}. Keep one."
                )
    transforms: dict[str, Transform] = dict.fromkeys(
        _among(table, choice.log, measured, "--log"), "log"
    )
    for name in _among(table, choice.asinh, measured, "--asinh"):
        if transforms.setdefault(name, "asinh") != "asinh":
            raise ValueError(f"{name!r} is in both --log and --asinh. Take it out of one.")
    weights = _column_weights(table, choice.column_weights, measured + categories)

    features = [
        Feature(name, name, totals.get(name), None, transforms.get(name)) for name in measured
    ]
    notes = _grouped(table, totals, "As percentages of {}")
    for total in dict.fromkeys(totals.values()):
        if total in table.numbers and (zeros := (table.numbers[total].values == 0).sum()):
            rows = "rows" if table.positions is None else "sampled rows"
            notes.append(f"Where {total} is 0 (in {zeros:,} of the {rows}), its rates are blank.")
    notes += _grouped(table, {c: TRANSFORM_WORDS[each] for c, each in transforms.items()}, "As {}")
    for name in categories:
        levels = _levels(table, name)
        notes.append(f"As a category: {name}, with {len(levels)} levels ({listing(levels, 8)}).")
        for level in levels:
            label = unused_name(f"{name}={level}", {each.name for each in features})
            features.append(Feature(label, name, level=level))
    notes += _grouped(table, {c: f"{each:g}" for c, each in weights.items()}, "With weight {}")
    return [each._replace(weight=weights.get(each.column, 1.0)) for each in features], notes


def fit_preparation(
    features: list[Feature],
    values: pl.DataFrame,
    weights: Weights,
    choice: ColumnOptions,
    exact: Exact = None,
) -> tuple[Preparation, list[str]]:
    """Prune, scale and orthonormalize, judging by the features' `values`."""
    check_choice("--scale", choice.scale, Scale)
    measured = [each for each in features if each.level is None]
    levels = [each for each in features if each.level is not None]
    values = transformed(values, measured)
    notes: list[str] = []
    if choice.prune is not None:
        measured, notes = _pruned(measured, values, weights, choice.prune)
    if not measured:
        return Preparation(_scaled_levels(levels, values, weights, 1.0, exact), choice.scale), notes

    numbers = values[[each.name for each in measured]]
    scale = "zscore" if choice.orthonormalize else choice.scale  # Whitening undoes any scale.
    scaling = fit_scaling(numbers, scale, weights, exact)
    scaled = tuple(
        each._replace(offset=float(offset), spread=float(spread))
        for each, offset, spread in zip(measured, *scaling, strict=True)
    )
    preparation = Preparation(scaled, scale)
    if choice.orthonormalize:
        whitening = fit_whitening(scaling.apply(numbers), weights)
        preparation = replace(preparation, whitening=whitening)
        if whitening.rank >= values.height - 1 > 1:
            raise ValueError(
                f"--orthonormalize would put these {values.height:,} rows equally far apart: it "
                "needs many more rows than columns. Use fewer columns, or --prune instead."
            )
        if scale != choice.scale:
            notes.append(f"--scale {choice.scale} has no effect on orthonormalized columns.")
        if whitening.rank < len(scaled):
            notes.append(
                f"Some columns follow from the others, so orthonormalizing these {len(scaled):,} "
                f"keeps {whitening.rank:,} independent directions."
            )
    if levels:
        deviation = float(
            np.median(fit_scaling(numbers, "zscore", weights, exact)[1] / scaling.spread)
        )
        scaled += _scaled_levels(levels, values, weights, deviation, exact)
    return replace(preparation, features=scaled), notes


def _pruned(
    measured: list[Feature], values: pl.DataFrame, weights: Weights, limit: Any
) -> tuple[list[Feature], list[str]]:
    if not (isinstance(limit, Real) and 0 < float(limit) <= 1):
        raise ValueError(f"--prune is {limit!r}; give a correlation above 0 and up to 1, as 0.9.")
    names = [each.name for each in measured]
    pruned = prune(values[names], weights, float(limit)) if names else []
    groups: dict[str, list[str]] = {}
    for name, kept, correlation in pruned:
        groups.setdefault(kept, []).append(f"{name} ({correlation:.2f})")
    notes = [f"Pruned as correlated with {kept}: {', '.join(of)}." for kept, of in groups.items()]
    dropped = {each.name for each in pruned}
    return [each for each in measured if each.name not in dropped], notes or [
        f"Nothing was pruned: no two columns correlate at {limit:g} or more."
    ]


def _scaled_levels(
    levels: list[Feature], values: pl.DataFrame, weights: Weights, deviation: float, exact: Exact
) -> tuple[Feature, ...]:
    """Give each category the variance of a typical measurement, and its levels one scale.

    A lopsided category is scaled as an even pair would be, so that a rare level is not blown up.
    """
    variances: dict[str, float] = {}
    for each in levels:
        share = fit_scaling(values[[each.name]], "zscore", weights, exact).offset[0]
        variances[each.column] = variances.get(each.column, 0) + share * (1 - share)
    return tuple(
        each._replace(spread=math.sqrt(max(variances[each.column], 0.5)) / deviation)
        for each in levels
    )


def _levels(table: Table, name: str) -> list[str]:
    classes = read_classes(table, name).drop_nulls()
    levels = classes.unique()
    if levels.is_empty():
        raise ValueError(f"Column {name!r} is empty. Take it out of --categories.")
    if len(levels) > min(MOST_LEVELS, max(len(classes) // 2, 10)):
        raise ValueError(
            f"Column {name!r} has {len(levels):,} different values in {len(classes):,} rows, more "
            f"like ids than categories. Merge them into fewer ({MOST_LEVELS} at the most), or take "
            "it out of --categories."
        )
    return levels.sort().to_list()


def _column_weights(table: Table, given: Any, columns: list[str]) -> dict[str, float]:
    """Where several match a column, the last holds."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        pairs, words = [], []
        for text in given.split(",") if isinstance(given, str) else given or []:
            word, sign, number = str(text).rpartition("=")
            words.append(word if sign else number)
            if sign:
                pairs.append((",".join(words), number))
                words = []
        if words:
            pairs.append((",".join(words), ""))
    weights: dict[str, float] = {}
    for names, number in pairs:
        try:
            weight = float(number)
        except TypeError, ValueError:
            weight = math.nan
        if not 1e-12 <= weight <= 1e12:
            raise ValueError(
                f"--column-weights gives {names!r} the weight {number!r}; give a positive number, "
                "as in income=2. To drop a column, leave it out of --columns."
            )
        weights |= dict.fromkeys(_among(table, names, columns, "--column-weights"), weight)
    return weights


def _among(table: Table, wanted: Names, columns: list[str], option: str) -> list[str]:
    """Those of the columns in use that an option names."""
    matches, in_use = dict.fromkeys(match_all(table, wanted, option)), set(columns)
    found = [name for name in matches if name in in_use]
    idle = [name for name in named_in_full(table, wanted) if name not in in_use]
    if idle or (matches and not found):
        raise ValueError(
            f"{option} names {listing(idle or list(matches))}, but applies only to the "
            f"measurements in use. Add to --columns, or take out of {option}."
        )
    return found


def _grouped(table: Table, settings: Mapping[str, str], title: str) -> list[str]:
    groups: dict[str, list[str]] = {}
    for name, setting in settings.items():
        groups.setdefault(setting, []).append(name)
    return [f"{title.format(each)}: {listing(runs(table, of))}." for each, of in groups.items()]
