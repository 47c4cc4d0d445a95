"""Match a table's rows to a graph or a map by id, since going by position fails silently."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd  # Wherever libpysal is, pandas is.


def frame_order(source: Any, index: Any) -> NDArray[np.intp] | None:
    """Find each id of a table's index in another pandas object, or None to go by position."""
    ids: Any = getattr(source, "index", None)
    if not (hasattr(ids, "get_indexer") and hasattr(index, "get_indexer")) or ids.equals(index):
        return None
    if ids.is_unique and index.isin(ids).all():
        return _positions(ids, index, "the places' frame", "pass X as a plain array")
    if _is_row_numbers(ids) or _is_row_numbers(index):
        return None  # One of the two has no ids.
    raise ValueError(
        f"X has ids such as {index[:2].tolist()}, but what is given with it has others, such as "
        f"{ids[:2].tolist()}, or repeats them. Give both the same index, or pass X as a plain "
        "array if their rows are in the same order."
    )


def graph_order(
    ids: list[Any], index: Any, is_ordered: bool, may_be_made_up: bool
) -> NDArray[np.intp] | None:
    """Find each id of a table's index among a libpysal graph's, or None to go by position.

    `is_ordered` says whether the graph's order is that of the rows it was built from, and
    `may_be_made_up` whether ids from 0 up could be mere positions, as they are in a W by default.
    """
    known = pd.Index(ids)
    are_numbers = known.equals(pd.RangeIndex(len(known)))
    by_position = "pass graph.sparse if the rows are in the graph's own order"
    if index is not None:
        index = pd.Index(index)
        if known.equals(index):
            return None
        positions = _positions(known, index, "the graph", by_position)
        if are_numbers and may_be_made_up and len(index) == len(known):
            raise ValueError(
                f"The graph's ids are 0 to {len(known) - 1}, and X has them in another order, so "
                "they could be its index or mere positions. Build the graph from these very rows "
                f"with use_index=True, or {by_position}."
            )
        return positions
    if not are_numbers:
        advice = f"Pass X as a data frame indexed by id, or {by_position}."
        if not is_ordered:
            raise ValueError(f"The graph's ids are in no set order, and X has no ids. {advice}")
        warnings.warn(
            f"X has no ids, so its rows are taken to follow the graph's: {ids[:3]} and so on. "
            + advice,
            stacklevel=2,
        )
    return None


def _positions(ids: Any, index: Any, owner: str, by_position: str) -> NDArray[np.intp]:
    advice = f"Index X by the ids of {owner}, or {by_position}."
    if _is_row_numbers(index):
        # Such numbers may have been handed out afresh, after rows were sorted or dropped.
        raise ValueError(
            f"X is indexed by the row numbers 0 to {len(index) - 1}, but {owner} has "
            f"{len(ids):,} ids that start {ids[:3].tolist()}, so rows cannot be matched. {advice}"
        )
    if not index.is_unique:
        repeated = index[index.duplicated()].tolist()[0]
        raise ValueError(f"The id {repeated!r} is on several rows of X. {advice}")
    positions = ids.get_indexer(index)
    if len(unknown := index[positions < 0]):
        raise ValueError(
            f"{len(unknown):,} of the ids of X, such as {unknown.tolist()[0]!r}, are not in "
            f"{owner}, whose ids start {ids[:3].tolist()}. {advice}"
        )
    return positions


def _is_row_numbers(index: Any) -> bool:
    """Whether this is the index that pandas makes up when given none."""
    is_range = type(index).__name__ == "RangeIndex"
    return is_range and index.name is None and (index.start, index.step) == (0, 1)
