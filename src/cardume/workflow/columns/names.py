"""Find the columns that names, patterns and runs such as q1..q9 stand for."""

import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from itertools import groupby
from numbers import Integral

from cardume.io.table import Table
from cardume.workflow.arithmetic.figures import listing

Names = str | Sequence[str] | None
"""A list of column names, or one string with commas between them."""


def match_all(table: Table, wanted: Names, option: str) -> list[str]:
    """The exact names of the columns that an option names."""
    names = table.cells.columns
    return [name for word in words_of(wanted, names) for name in _match(word, names, option)]


def match_one(table: Table, word: str, option: str) -> str:
    if not isinstance(word, str | Integral):
        raise ValueError(f"{option} needs the name of one column, not a {type(word).__name__}.")
    name, *others = _match(str(word).strip(), table.cells.columns, option)
    if others:
        raise ValueError(f"{option} matches {listing([name, *others])}. Name one column.")
    return name


def named_in_full(table: Table, wanted: Names) -> list[str]:
    """The columns that an option names one by one, and not by a pattern or a run."""
    names = table.cells.columns
    return [name for word in words_of(wanted, names) for name in _named(word, names)]


def find_columns(table: Table, wanted: Sequence[str]) -> dict[str, str]:
    """What a table calls each of the columns that a model needs."""
    names, exact = table.cells.columns, set(wanted)
    present = exact.intersection(names)
    others: dict[str, list[str]] = {}
    for name in names:
        if name not in exact:
            others.setdefault(_fold(name), []).append(name)
    found = {name: [name] if name in present else others.get(_fold(name), []) for name in wanted}
    if missing := [name for name, matches in found.items() if not matches]:
        raise ValueError(
            f"The table lacks {listing(missing)}, which the model needs. Add or rename "
            f"{'them' if missing[1:] else 'it'}. Its columns are: {listing(names)}."
        )
    for name, matches in found.items():
        if matches[1:]:
            raise ValueError(f"The model's {name!r} could be {' or '.join(matches)}. Rename one.")
    return {name: matches[0] for name, matches in found.items()}


def runs(table: Table, names: Sequence[str]) -> list[str]:
    """The names in the table's order, with each long run of neighbors as first..last."""
    words, wanted = [], set(names)
    for is_wanted, group in groupby(table.cells.columns, wanted.__contains__):
        if is_wanted:
            run = list(group)
            words += [f"{run[0]}..{run[-1]}"] if len(run) > 6 else run
    return words


def words_of(wanted: Names, names: list[str]) -> list[str]:
    if wanted is None:
        return []
    if isinstance(wanted, str):
        wanted = [wanted] if _named(wanted, names) else _split(wanted, names)
    elif not isinstance(wanted, Iterable):
        wanted = [wanted]
    return [word for word in (str(word).strip() for word in wanted) if word]


def _split(text: str, names: list[str]) -> list[str]:
    """Split at commas, but not at those within a column's name."""
    pieces, words = text.split(","), []
    longest = 1 + max((name.count(",") for name in names), default=0)
    while pieces:
        sizes = range(min(longest, len(pieces)), 1, -1)
        size = next((n for n in sizes if _named(",".join(pieces[:n]), names)), 1)
        words.append(",".join(pieces[:size]))
        del pieces[:size]
    return words


def _fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _named(word: str, names: list[str]) -> list[str]:
    """The columns of that name, in any letter case unless one matches exactly."""
    return [word] if word in names else [name for name in names if _fold(name) == _fold(word)]


def _match(word: str, names: list[str], option: str) -> list[str]:
    named = _named(word, names)
    if len(named) > 1:
        raise ValueError(f"{option} {word!r} could mean {' or '.join(named)}. Match its case.")
    pattern = _fold(word).replace("[", "[[]")  # Brackets hold units far more often than sets.
    if found := named or [name for name in names if fnmatchcase(_fold(name), pattern)]:
        return found
    first, dots, last = word.partition("..")
    if dots and first.strip() and last.strip():
        ends = sorted(names.index(_match(end.strip(), names, option)[0]) for end in (first, last))
        return names[ends[0] : ends[1] + 1]
    folded = {_fold(name): name for name in names}
    close = get_close_matches(_fold(word), folded, n=1)
    hint = f" Did you mean {folded[close[0]]!r}?" if close else ""
    raise ValueError(
        f"{option} {word!r} matches no column.{hint} The columns are: {listing(names)}."
    )
