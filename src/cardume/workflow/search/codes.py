"""The codes of nested clusters: 3b2 is the second part of 3b, which is the second part of 3."""

import re
from string import ascii_lowercase

CODE = re.compile(r"[1-9]\d{0,8}(?:[a-z]{1,6}[1-9]\d{0,8})*[a-z]{0,6}", re.ASCII)


def child(parent: str, number: int) -> str:
    """The code of a parent's part, counted from 1. The whole table's code is empty.

    Examples
    --------
    >>> child("", 3), child("3", 2), child("3b", 2), child("3", 27)
    ('3', '3b', '3b2', '3aa')
    """
    return parent + (_letters(number) if parent[-1:].isdigit() else str(number))


def parent_of(code: str) -> str:
    return code.removesuffix(_steps(code)[-1])


def numbers(code: str) -> tuple[int, ...]:
    """A number for each tier. Codes sort by these.

    Examples
    --------
    >>> numbers("12aa2")
    (12, 27, 2)
    """
    return tuple(int(step) if step.isdigit() else _number(step) for step in _steps(code))


def _steps(code: str) -> list[str]:
    return re.findall(r"\d+|[a-z]+", code)


def _letters(number: int) -> str:
    more, last = divmod(number - 1, 26)
    return (_letters(more) if more else "") + ascii_lowercase[last]


def _number(letters: str) -> int:
    return 26 * _number(letters[:-1]) + ascii_lowercase.index(letters[-1]) + 1 if letters else 0
