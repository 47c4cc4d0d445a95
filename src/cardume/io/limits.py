"""How large a table may be. Each limit lies well above real use, and is checked early."""

from pathlib import Path

MAX_COLUMNS = 50_000
MAX_UNPACKED = 8 * 10**9
MAX_EXPANSION = 250  # Real tables shrink about 3 to 30 times; the format allows 1,032.
ALWAYS_UNPACKED = 250 * 10**6
MAX_GRID = 100_000_000  # Calamine's own limit on a sheet's rows times its columns.


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise ValueError(
            f"The table has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep fewer, or check that each thing to group has a row and not a column."
        )


def check_expansion(packed: int, unpacked: int, path: Path) -> None:
    """Refuse a small file that would fill the memory."""
    if unpacked > MAX_UNPACKED:
        size = f"{MAX_UNPACKED // 10**9} GB"
    elif unpacked > max(ALWAYS_UNPACKED, MAX_EXPANSION * packed):
        size = f"{ALWAYS_UNPACKED // 10**6} MB and {MAX_EXPANSION} times its size"
    else:
        return
    raise ValueError(
        f"{path} unpacks to more than {size}, which is the limit. If it is what you expect, "
        "unpack it first, or save it as plain CSV."
    )
