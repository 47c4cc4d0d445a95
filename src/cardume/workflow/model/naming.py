"""Names for clusters."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from cardume.workflow.arithmetic.figures import listing
from cardume.workflow.search.codes import CODE, numbers, parent_of

Naming = list[str | None] | dict[str, str | None]
"""For the top tier in order, or by code. None is no name."""
LONGEST_NAME = 200


def read_names(names: Any) -> Naming:
    """Take "A,B,C", "1=A,3b=B", a list or a mapping."""
    if isinstance(names, str):
        if not re.match(rf"\s*(?:{CODE.pattern})\s*=", names):
            return read_names(names.split(","))
        return read_pairs([names])
    if isinstance(names, Mapping):
        return {str(code).strip().lower(): checked_name(name) for code, name in names.items()}
    if isinstance(names, Sequence):
        return [checked_name(name) for name in names]
    raise ValueError(f"--names is {names!r}; give a name for each cluster, as in 'A,B,C'.")


def read_pairs(texts: Sequence[str]) -> Naming:
    """A text may hold several pairs. Only a comma before a code ends a name."""
    names, comma = {}, re.compile(rf",(?=\s*(?:{CODE.pattern})\s*=)")
    for pair in (pair for text in texts for pair in comma.split(text)):
        code, sign, name = pair.partition("=")
        if not sign or code.strip() in names:
            raise ValueError(f"Cannot use {pair!r}. Name each cluster once, as in 1=Families.")
        names[code.strip()] = name
    return read_names(names)


def checked_name(name: Any) -> str | None:
    if name is None:
        return None
    is_text = isinstance(name, str) and not re.search("[\x00-\x1f\ud800-\udfff]", name)
    if not is_text or len(name) > LONGEST_NAME:
        raise ValueError(
            f"{str(name)[:40]!r} cannot be a name. Give one line of text, "
            f"of up to {LONGEST_NAME} characters."
        )
    return name.strip() or None


def check_planned(names: Naming, counts: list[int], may_differ: bool) -> None:
    """Refuse before the search what cannot suit it. With --like, numbers `may_differ`."""
    if isinstance(names, list):
        return _check_count(names, counts[0]) if counts else None
    for code in names:
        steps = numbers(code) if CODE.fullmatch(code) else ()
        is_within = may_differ or all(n <= most for n, most in zip(steps, counts, strict=False))
        if not (0 < len(steps) <= max(len(counts), 1) and is_within):
            raise ValueError(f"--names names {code!r}, but there will be no such cluster.")


def by_code(names: Naming, codes: list[str]) -> dict[str, str | None]:
    """Say which cluster gets which name, or refuse names that do not suit these clusters."""
    if isinstance(names, list):
        top = [code for code in codes if not parent_of(code)]
        _check_count(names, len(top))
        return dict(zip(top, names, strict=True))
    if unknown := names.keys() - set(codes):
        raise ValueError(f"There is no cluster {min(unknown)!r}. There are: {listing(codes)}.")
    return names


def usable(names: Naming, codes: list[str]) -> tuple[Naming, list[str]]:
    """The names that suit these clusters, and a note of the rest. They must not cost a search."""
    if isinstance(names, list):
        top = [code for code in codes if not parent_of(code)]
        kept, left = dict(zip(top, names, strict=False)), names[len(top) :]
    else:
        kept = {code: names[code] for code in codes if code in names}
        left = [name for code, name in names.items() if code not in kept]
    unused = listing([name for name in left if name])
    return kept, [f"Names not used, as there is no such cluster: {unused}."] * bool(unused)


def _check_count(names: list[str | None], count: int) -> None:
    if len(names) != count:
        raise ValueError(
            f"--names has {len(names):,} for {count:,} clusters. Give a name for each, "
            "or name some by number, as in '1=Families,3=Students'."
        )
