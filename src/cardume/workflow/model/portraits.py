"""What each cluster is like: in numbers, and in a few sentences built from them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from cardume.workflow.arithmetic.arrays import Floats, Labels
from cardume.workflow.arithmetic.figures import counted, number_format, percent
from cardume.workflow.arithmetic.profiles import Profiles, profile
from cardume.workflow.columns.features import Feature
from cardume.workflow.columns.roles import Role, snake_case
from cardume.workflow.model.classification import Cluster
from cardume.workflow.prepare.rows import Prepared
from cardume.workflow.prepare.transform import INVERSES, transformed
from cardume.workflow.search.codes import numbers

Speller = Callable[[float, float], str]
"""Writes a mean, given the one that it is set against."""
NOTABLE = 0.3  # Standard deviations from the mean of all rows.
CLEAR, STRONG = 0.5, 1.0  # And from that of the other rows.
MOST_DISTINCTIVE, MOST_TOLD = 5, 4
STABLE, DOUBTFUL = 0.75, 0.6  # Jaccard overlaps; Hennig's rules of thumb.
PERCENTAGE = re.compile(r"%|(?<![a-z])(pct|percent|percentage)(?![a-z])")
NO_TRUE_ZERO = re.compile(
    r"(^|(?<!per)_)(year|temp|temperature|celsius|fahrenheit|ph|lat|lon|latitude|longitude)(_|$)"
)


@dataclass(frozen=True, eq=False)
class Description:
    """One cluster. Its arrays are of shape (n_columns,), and follow `Result.columns`.

    Attributes
    ----------
    number : int
    name : str or None
    color : str
    size : int
    share : float
        Of the rows that have a cluster.
    stability : float or None
        Its mean Jaccard overlap with its best match under resampling, from 0 to 1.
    means : array
        In the original units; NaN where no value is known.
    index_scores : array
        100 is the mean of all rows. NaN where a ratio makes no sense.
    departures : array
        From the mean of all rows, in standard deviations, after any logarithm.
    distinctive : list of str
        The columns that set it apart, strongest first.
    figures : list of (str, str)
        For each of those, the mean here and in all rows, taken on the scale of any logarithm.
    typical_rows, typical_names : list
        The rows nearest its center: their positions in the table, and their names.
    traits : str
        The part of the portrait that tells it from the rest; empty if nothing does.
    portrait : str
    """

    number: int
    name: str | None
    color: str
    size: int
    share: float
    stability: float | None
    means: Floats
    index_scores: Floats
    departures: Floats
    distinctive: list[str]
    figures: list[tuple[str, str]]
    typical_rows: list[int]
    typical_names: list[str]
    traits: str
    gist: str
    """The same without its figures."""
    portrait: str = ""


def describe_clusters(
    data: Prepared,
    labels: Labels,
    profiles: Profiles,
    clusters: list[Cluster],
    typical: list[list[int]],
    stability: Floats,
    is_arbitrary: bool,
) -> list[Description]:
    """Describe one tier's clusters, each against all rows."""
    features, (departures, usual) = data.preparation.features, _judged(data, labels, profiles)
    indices = 100 * profiles.centers / np.where(_has_ratios(data, profiles), profiles.means, np.nan)
    masses = None if data.weights is None else np.bincount(labels, data.weights)
    shares = profiles.sizes / profiles.sizes.sum() if masses is None else masses / masses.sum()
    # A large cluster pulls the mean of all rows to itself, so degrees go by the other rows' mean.
    contrasts = departures / np.where(shares < 1, 1 - shares, 1)[:, None]

    @cache
    def speller(column: int) -> Speller:
        return _speller(features[column], usual, column)

    def figures(at: int, column: int) -> tuple[str, str]:
        own, whole, spell = usual.centers[at, column], usual.means[column], speller(column)
        return spell(own, whole), spell(whole, own)

    descriptions = []
    for at, cluster in enumerate(clusters):
        chosen = _distinctive(features, departures[at])
        phrases = [
            _phrase(features[c], contrasts[at, c], *figures(at, c)) for c in chosen[:MOST_TOLD]
        ]
        each = Description(
            number=numbers(cluster.code)[0],
            name=cluster.name,
            color=cluster.color,
            size=cluster.size,
            share=cluster.size / int(profiles.sizes.sum()),
            stability=None if np.isnan(stability[at]) else float(stability[at]),
            means=profiles.centers[at],
            index_scores=indices[at],
            departures=departures[at],
            distinctive=[features[c].name for c in chosen],
            figures=[figures(at, c) for c in chosen],
            typical_rows=[data.source.table.position(row) for row in typical[at]],
            typical_names=[data.source.label_row(row) for row in typical[at]],
            gist=_joined([_words(features[c], contrasts[at, c]) for c in chosen[:MOST_TOLD]]),
            traits=_joined(phrases),
        )
        weight = None if masses is None else (data.named[Role.WEIGHT], shares[at])
        portrait = _portrait(each, cluster.code, weight, is_arbitrary)
        descriptions.append(replace(each, portrait=portrait))
    return descriptions


def _judged(data: Prepared, labels: Labels, profiles: Profiles) -> tuple[Floats, Profiles]:
    """Give the departures, and in the original units the means that they compare.

    A long tail would hide how low a cluster is, so any logarithm comes first.
    """
    features, usual = data.preparation.features, profiles
    if any(each.transform for each in features):
        values = transformed(data.values, features)
        profiles = profile(values, np.ones(values.width), labels, data.weights)
        means = np.vstack([usual.means, usual.centers])
        for at, each in enumerate(features):
            if each.transform:
                judged = np.append(profiles.means[at], profiles.centers[:, at])
                means[:, at] = INVERSES[each.transform](judged)
        usual = usual._replace(means=means[0], centers=means[1:])
    deviations = np.where(profiles.deviations > 0, profiles.deviations, np.inf)
    return (profiles.centers - profiles.means) / deviations, usual


def _has_ratios(data: Prepared, profiles: Profiles) -> NDArray[np.bool_]:
    """Twice as much means something only for amounts that start from a true zero."""
    lowest = np.array(data.values.min().row(0), np.float64)
    is_amount = [
        each.level is not None or not NO_TRUE_ZERO.search(snake_case(each.column))
        for each in data.preparation.features
    ]
    return (lowest >= 0) & (profiles.means > 0) & is_amount


def _distinctive(features: tuple[Feature, ...], departures: Floats) -> list[int]:
    """Strongest first. A category speaks once, by the level that the cluster most leans to."""
    chosen: dict[str, int] = {}
    for at in np.argsort(-abs(departures), kind="stable").tolist():
        if not abs(departures[at]) >= NOTABLE:
            break
        first = chosen.setdefault(features[at].column, at)
        if departures[first] < 0 < departures[at]:
            chosen[features[at].column] = at
    return sorted(chosen.values(), key=lambda at: -abs(departures[at]))[:MOST_DISTINCTIVE]


def _speller(feature: Feature, profiles: Profiles, column: int) -> Speller:
    if feature.level is not None:
        return lambda value, _: percent(value)
    means = np.append(profiles.centers[:, column], profiles.means[column])
    form = number_format(means, profiles.deviations[column], digits=2)
    # A column that is called a percentage may still hold fractions.
    is_percentage = PERCENTAGE.search(feature.column.lower()) and 1 < np.nanmax(means) <= 100
    unit = "%" if feature.denominator or is_percentage else ""
    form = form.replace(".0f", ".1f") if unit else form

    def spell(value: float, other: float) -> str:
        """Drop the decimals that only the column's smaller means need."""
        scale = min(abs(value), 10 * abs(value - other))
        brief = number_format(np.array([scale]), scale) if scale > 0 and not unit else form
        return min(format(value, form), format(value, brief), key=len) + unit

    return spell


def _phrase(feature: Feature, contrast: float, own: str, whole: str) -> str:
    base = f" of {feature.denominator}" * (feature.denominator is not None)
    lead = "typically " * bool(feature.transform)
    return f"{_words(feature, contrast)} ({lead}{own}{base} against {whole})"


def _words(feature: Feature, contrast: float) -> str:
    is_high, strength = bool(contrast > 0), int(np.digitize(abs(contrast), [CLEAR, STRONG]))
    if feature.level is not None:
        often = ("slightly ", "", "far ")[strength] + ("more" if is_high else "fewer")
        return f"{often} rows whose {feature.column} is {feature.level}"
    degree = ("slightly ", "", "much ")[strength] + ("higher" if is_high else "lower")
    return f"{degree} {feature.name}"


def _portrait(
    cluster: Description, code: str, weight: tuple[str, float] | None, is_arbitrary: bool
) -> str:
    """`weight` is the name of any column of weights, and the cluster's share of it."""
    who = f"Cluster {code}" + f" ({cluster.name})" * bool(cluster.name)
    if cluster.share == 1:
        return f"{who} holds all {counted(cluster.size, 'row')}, so nothing sets it apart."
    mass = f", with {percent(weight[1])} of {weight[0]}" if weight else ""
    whole = f"all rows, weighted by {weight[0]}" if weight else "all rows"
    texts = [f"{who} holds {counted(cluster.size, 'row')} ({percent(cluster.share)}){mass}."]
    if cluster.traits:
        texts.append(f"Compared with {whole}, it has {cluster.traits}.")
    else:
        texts.append("Nothing stands out: it is close to the average in every column.")
    lead = "Its only row is" if cluster.size == 1 else "Most typical of it:"
    texts.append(f"{lead} {_joined(cluster.typical_names)}.")
    if is_arbitrary:
        texts.append("No groups were found in the data, so this is one slice of many possible.")
    elif cluster.stability is not None:
        texts.append(_on_stability(cluster.stability))
    return " ".join(texts)


def _on_stability(stability: float) -> str:
    if stability >= STABLE:
        return f"It is stable under resampling ({stability:.2f} out of 1)."
    if stability >= DOUBTFUL:
        return f"Its edges shift under resampling (stability {stability:.2f} out of 1)."
    return f"It is unstable under resampling ({stability:.2f} out of 1), so do not rely on it."


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
