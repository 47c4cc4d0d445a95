"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Sequence

import numpy as np

from cardume.workflow.arithmetic.arrays import Floats


def spell(values: Floats, deviation: float) -> list[str]:
    """One column's centers, with the decimals needed to tell them apart."""
    form = number_format(values, deviation)
    return ["-" if np.isnan(value) else format(value, form) for value in values]


def number_format(values: Floats, deviation: float, digits: int = 3) -> str:
    """The format that shows so many digits of the column's spread."""
    largest = np.nanmax(abs(values))
    # A wild value inflates the deviation, so the typical center has a say too. Zeros need none.
    typical = np.median(abs(values[abs(values) > 0])) if largest > 0 else 0.0
    unit = min(deviation, max(typical, deviation / 1000)) or largest or 1.0
    decimals = max(0, digits - 1 - math.floor(math.log10(unit)))
    if decimals > 8 or largest >= 1e15:
        more = max(0, math.ceil(math.log10(max(largest, unit) / unit)))
        return f".{min(15, digits - 1 + more)}e"
    return f"z,.{decimals}f"


def percent(share: float) -> str:
    """A percentage that rounds to neither 0 nor 100 unless it is so."""
    if 0 < share < 0.001:
        return np.format_float_positional(100 * share, 1, fractional=False, trim="-") + "%"
    return ">99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], limit: int = 30) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
