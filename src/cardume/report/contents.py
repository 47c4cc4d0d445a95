"""What a report holds. All text is plain: the page escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


class Figure(NamedTuple):
    title: str
    caption: str
    chart: Any
    """An Altair chart. The page lets a row of several flow to fit the screen."""
    is_folded: bool = False


class Trait(NamedTuple):
    """A column that sets a cluster apart."""

    column: str
    mean: str
    overall: str
    departure: float


class Card(NamedTuple):
    number: int
    title: str
    size: str
    portrait: str
    traits: Sequence[Trait]
    facts: Sequence[tuple[str, str]]


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int]
    """The columns to align on the right."""
    clusters: Sequence[int] = ()
    """The cluster that each row belongs to, if they do."""
    depths: Sequence[int] = ()


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    texts: Sequence[str] = ()
    cards: Sequence[Card] = ()
    table: Table | None = None
    figures: Sequence[Figure] = ()
    points: Sequence[str] = ()
    code: str | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.cards or self.table or self.figures or self.points or self.code)


@dataclass(frozen=True)
class Contents:
    subject: str
    title: str
    verdict: str | None
    headline: Sequence[str]
    facts: Sequence[tuple[str, str]]
    legend: dict[int, tuple[str, str]]
    """The text and the color of each cluster that the reader can choose."""
    sections: Sequence[Section]
