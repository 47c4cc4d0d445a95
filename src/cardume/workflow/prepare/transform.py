"""Everything that turns a table into the rows that are clustered, in a form that can be saved."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, get_args

import numpy as np
import polars as pl

from cardume.io.table import Table
from cardume.workflow.arithmetic.arrays import Floats
from cardume.workflow.arithmetic.whitening import Whitening
from cardume.workflow.columns.features import Feature, inputs_of, read_features
from cardume.workflow.options.columns import Scale

TRANSFORMS = {"log": pl.Series.log, "asinh": pl.Series.arcsinh}
INVERSES = {"log": np.exp, "asinh": np.sinh}
TRANSFORM_WORDS = {"log": "logarithms", "asinh": "inverse hyperbolic sines"}
SCALE_WORDS = {
    "zscore": "as z-scores",
    "range": "scaled by range",
    "robust": "scaled by interquartile range",
    "none": "unscaled",
}


@dataclass(frozen=True)
class Preparation:
    """The steps, in order: rates, transforms, scaling, orthonormalization and column weights."""

    features: tuple[Feature, ...]
    """Measurements first, then the levels of categories."""
    scale: Scale
    whitening: Whitening | None = None
    """Of the measurements alone: it would blow up a category's rare levels."""

    @property
    def inputs(self) -> list[str]:
        """The columns that a table must have."""
        return inputs_of(self.features)

    @property
    def units(self) -> Floats | None:
        """How much of each feature makes a distance of 1, where that is the same everywhere."""
        if self.whitening or any(each.transform for each in self.features):
            return None
        return np.array([each.spread / math.sqrt(each.weight) for each in self.features])

    def values(self, table: Table) -> pl.DataFrame:
        """The features in readable units, with null for blanks and for unseen categories."""
        return read_features(table, self.features)

    def apply(self, values: pl.DataFrame) -> Floats:
        """The rows to cluster, of shape (n_rows, n_features), with NaN for blanks."""
        rows = transformed(values, self.features).to_numpy(order="c", writable=True)
        rows -= [each.offset for each in self.features]
        rows /= [each.spread for each in self.features]
        if self.whitening:
            self.whitening.apply(rows[:, : len(self.whitening.means)])
        if any(each.weight != 1 for each in self.features):
            rows *= np.sqrt([each.weight for each in self.features])
        return rows

    def describe(self) -> str:
        """Such as "as rates, inverse hyperbolic sines, scaled by range"."""
        measured = [each for each in self.features if each.level is None]
        steps = {"rates": [each.denominator is not None for each in measured]}
        for name, words in TRANSFORM_WORDS.items():
            steps[words] = [each.transform == name for each in measured]
        parts = [
            words if all(does) else f"{words} ({sum(does):,} of them)"
            for words, does in steps.items()
            if any(does)
        ]
        if parts:
            parts[0] = f"as {parts[0]}"
        parts += [SCALE_WORDS[self.scale]] if measured else ["as categories"]
        parts += ["orthonormalized"] * bool(self.whitening)
        parts += ["weighted"] * any(each.weight != 1 for each in self.features)
        return ", ".join(parts)

    def to_json(self) -> dict[str, Any]:
        return {
            "scale": self.scale,
            "features": [
                {key: value for key, value in each._asdict().items() if value is not None}
                for each in self.features
            ],
            "whitening": self.whitening._asdict() if self.whitening else None,
        }

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> Self:
        """Raise ValueError, KeyError or TypeError if it is damaged."""
        features = tuple(_checked_feature(each) for each in saved["features"])
        meanings = {(each.column, each.level) for each in features}
        if not 0 < len(features) == len({each.name for each in features}) == len(meanings):
            raise ValueError("its features are missing or repeated")
        if saved["scale"] not in get_args(Scale):
            raise ValueError(f"it has the unknown scale {saved['scale']!r}")
        if saved["whitening"] is None:
            return cls(features, saved["scale"])
        width = sum(each.level is None for each in features)
        return cls(features, saved["scale"], Whitening(**saved["whitening"]).checked(width))


def transformed(values: pl.DataFrame, features: Sequence[Feature]) -> pl.DataFrame:
    return values.with_columns(
        TRANSFORMS[each.transform](values[each.name]) for each in features if each.transform
    )


def _checked_feature(saved: Mapping[str, Any]) -> Feature:
    each = Feature(**saved)
    numbers = saved["offset"], saved["spread"], saved["weight"]
    texts = each.name, each.column, saved.get("denominator", ""), saved.get("level", "")
    if not (
        all(isinstance(text, str) for text in texts)
        and all(type(number) in (int, float) and abs(number) < 1e300 for number in numbers)
        and min(each.spread, each.weight) > 0
        and each.transform in (None, *TRANSFORMS)
    ):
        raise ValueError(f"its feature {each.name!r} has an impossible setting")
    return each._replace(offset=float(each.offset), spread=float(each.spread))
