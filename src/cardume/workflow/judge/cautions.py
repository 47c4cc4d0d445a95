"""Notice clusters that say more about a fault in the columns than about the rows."""

import numpy as np

from cardume.workflow.arithmetic.arrays import Floats, Indices, Labels, sample_of
from cardume.workflow.arithmetic.figures import listing
from cardume.workflow.columns.names import runs
from cardume.workflow.columns.roles import Role
from cardume.workflow.options.spelling import quoted
from cardume.workflow.prepare.rows import Prepared

SAMPLE = 5000
RARE = 0.1  # The greatest share of rows for a rare flag.
FEW = 0.01  # The greatest share of rows for wild values, in a table of some hundreds.
WILD = 8  # Standard deviations of the other rows.
MOST_NOTES = 5


def cautions(data: Prepared, labels: Labels, is_regions: bool = False) -> list[str]:
    """Labels count from 0, and are those of the kept rows."""
    return _sorted_by_size(data, labels) + _small_clusters(data, labels, is_regions)


def _small_clusters(data: Prepared, labels: Labels, is_regions: bool) -> list[str]:
    sizes = np.bincount(labels)
    if len(labels) < max(10, 3 * len(sizes)):  # Then small clusters were asked for.
        return []
    # Rows that lack the column at fault may join its cluster, so count those that have it.
    known = sizes
    for values in data.values:
        if values.has_nulls():
            counts = np.bincount(labels[values.is_not_null().to_numpy()], minlength=len(sizes))
            known = np.where(counts > 0, np.minimum(known, counts), known)
    sample = sample_of(len(labels), SAMPLE)
    notes: dict[int, str] = {}
    alone = []
    small = np.flatnonzero((known > 0) & (known <= max(1, RARE * len(labels))))
    for cluster in small[np.argsort(known[small], kind="stable")][: 10 * MOST_NOTES]:
        members, others = np.flatnonzero(labels == cluster), sample[labels[sample] != cluster]
        gaps = np.ma.masked_invalid(data.rows[members]).mean(axis=0)
        gaps -= np.ma.masked_invalid(data.rows[others]).mean(axis=0)
        column = int(abs(gaps).filled(0).argmax())
        cause = members[~np.isnan(data.rows[members, column])]
        is_measured = len(cause) and data.preparation.features[column].level is None
        if is_measured and (
            note := _rare_flag(data, column, cause) or _wild_value(data, column, cause, others)
        ):
            notes.setdefault(column, note)
        elif len(members) == 1 and len(labels) >= 10 * len(sizes):
            alone.append(_row(data, members[0]))
    for column in range(data.values.width):
        if column not in notes and (note := _wild_within(data, column, sample)):
            notes[column] = note
    texts = list(notes.values())[:MOST_NOTES]
    if alone and is_regions:
        texts.append(
            f"Alone in a region: {listing(alone, 3)}. To avoid that, give --min-size, "
            "or a lower --compactness."
        )
    elif alone:
        texts.append(
            f"Alone in a cluster, so check for a wild value or a total: {listing(alone, 3)}."
        )
    return texts


def _rare_flag(data: Prepared, column: int, members: Indices) -> str | None:
    values = data.values.to_series(column)
    inside = values.gather(members)
    if inside.n_unique() != 1 or values.drop_nulls().n_unique() != 2:
        return None
    if (count := (values == inside[0]).sum()) > max(1, RARE * len(values)):
        return None
    where = f"{count:,} rows, such as " if count > 1 else ""
    return (
        f"A rare flag makes a cluster of its own: {values.name} is {inside[0]:g} only in {where}"
        f"{_row(data, members[0])}. Leave it out of --columns, or tone it down with --categories "
        f"{quoted(values.name)}."
    )


def _wild_within(data: Prepared, column: int, sample: Indices) -> str | None:
    """Find a value that holds most of its column's variance, whichever cluster it is in."""
    values, feature = data.values.to_series(column), data.preparation.features[column]
    if feature.transform or feature.level is not None or len(values) < 30:
        return None
    squares = np.square((values - values.mean()).to_numpy())
    squares[np.isnan(squares)] = 0
    worst = squares.argmax()
    if not squares[worst] > squares.sum() / 2:
        return None
    if values.gather(sample).n_unique() < 10:  # A sparse count is not wild for being above 0.
        return None
    return _wild_value(data, column, np.array([worst]), sample[sample != worst], "distorts")


def _wild_value(
    data: Prepared,
    column: int,
    members: Indices,
    others: Indices,
    verb: str = "makes",
) -> str | None:
    values = data.values.to_series(column)
    inside, outside = values.gather(members).to_numpy(), values.gather(others).drop_nulls()
    if len(members) > max(3, FEW * len(values)) or len(outside) < 2:
        return None
    low, middle, high = np.percentile(outside.to_numpy(), [1, 50, 99], method="nearest")
    departures = abs(inside - middle)
    if np.median(departures) <= WILD * outside.clip(low, high).to_numpy().std():
        return None
    worst, feature = departures.argmax(), data.preparation.features[column]
    what = f"{len(members):,} wild values make" if len(members) > 1 else f"A wild value {verb}"
    value = f"{inside[worst]:,.4g}%" if feature.denominator else f"{inside[worst]:,.12g}"
    milder = "" if feature.transform else f"; if not, try --asinh {quoted(values.name)}"
    return (
        f"{what} a cluster: {values.name} is {value} in {_row(data, members[worst])}, where most "
        f"rows have {low:,.7g} to {high:,.7g}. If that is a mistake or a total, correct it or "
        f"leave it blank{milder}."
    )


def _sorted_by_size(data: Prepared, labels: Labels) -> list[str]:
    """Look for counts that grow in step with a total, by which the clusters are then sorted."""
    sample, table = sample_of(len(labels), SAMPLE), data.source.table
    raw = [each.column for each in data.preparation.features if not each.denominator]
    numeric = [name for name in data.source.numeric if data.source.roles[name] is not Role.SHAPE]
    columns = {
        name: table.numbers[name].values.gather(data.kept[sample]).to_numpy() for name in numeric
    }
    counts = {name: values for name, values in columns.items() if _are_counts(values)}
    used = [name for name in dict.fromkeys(raw) if name in counts]
    if len(used) < 2 or len(sample) < 20:
        return []
    largest = sorted(counts, key=lambda name: (-np.nanmean(counts[name]), name))[:5]
    parts = {
        total: [name for name in used if name != total and _is_part(counts[name], counts[total])]
        for total in largest
    }
    total = max(largest, key=lambda name: (len(parts[name]), -len(name)))
    if len(parts[total]) < max(2, data.values.width / 5):
        return []
    size = counts[total]
    is_known = ~np.isnan(size)
    share = _explained(size[is_known], labels[sample][is_known])
    if share < 0.5:
        return []
    # Once size is the trouble, every count that fits within the total should become a rate.
    within = [name for name in used if name != total and _fits(counts[name], size)]
    # The spaces let a summary wrap it between names, and within quotes it can still be pasted.
    option = quoted(f"{', '.join(runs(table, within))}/{total}")
    return [
        f"The clusters sort rows mostly by size: they explain {share:.0%} of the variance of "
        f"{total}, and {len(parts[total])} columns are counts that grow with it. To group rows by "
        f"their make-up, use rates, as in --rate {option}"
    ]


def _are_counts(values: Floats) -> bool:
    known = values[~np.isnan(values)]
    is_whole = len(known) > 0 and (known == known.round()).all()
    return bool(is_whole and known.min() >= 0 and len(np.unique(known)) >= 10)


def _fits(part: Floats, total: Floats) -> bool:
    """An earlier year's count may pass the total a little."""
    return bool((part > 1.5 * total).mean() <= 0.02)


def _is_part(part: Floats, total: Floats) -> bool:
    """Unlike a length or a score, a total varies widely, and its parts vary in proportion."""
    both = ~np.isnan(part + total)
    part, total = part[both], total[both]
    if len(part) < 10 or not (part.std() and total.std() and _fits(part, total)):
        return False
    variation = total.std() / total.mean()
    is_in_step = part.std() / part.mean() >= 0.7 * variation
    return bool(variation >= 0.45 and is_in_step and np.corrcoef(part, total)[0, 1] >= 0.7)


def _explained(values: Floats, labels: Labels) -> float:
    """The share of the variance that lies between clusters."""
    centered = values - values.mean()
    between = np.square(np.bincount(labels, centered)) / np.maximum(np.bincount(labels), 1)
    return float(between.sum() / np.square(centered).sum())


def _row(data: Prepared, position: int) -> str:
    return data.source.describe_row(int(data.kept[position]))
