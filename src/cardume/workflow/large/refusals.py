"""Decide whether a file is read in passes, and refuse what needs all rows in one place."""

from pathlib import Path
from typing import Any, NamedTuple

from cardume.io.batches import memory_needed, path_of
from cardume.io.memory import allowed_memory, in_words
from cardume.workflow.options.groups import PlaceOptions, first_given
from cardume.workflow.options.spelling import flag


class TooLarge(NamedTuple):
    path: Path
    needed: float
    allowed: float

    @property
    def reason(self) -> str:
        return (
            f"{self.path.name} would take about {in_words(self.needed)} of memory, and "
            f"{in_words(self.allowed)} is allowed"
        )

    def refuse(self, option: str | None) -> None:
        if option:
            raise ValueError(
                f"{self.reason}, but {option} needs all rows in memory. Leave that out, use fewer "
                "rows, or raise --memory."
            )


def too_large(source: Any, memory: str | float | None) -> TooLarge | None:
    """None for whatever is read whole."""
    allowed, path = allowed_memory(memory), path_of(source)
    if path is None or (needed := memory_needed(path)) <= allowed:
        return None
    return TooLarge(path, needed, allowed)


def place_option(place: PlaceOptions) -> str | None:
    return first_given(
        {flag(name): getattr(place, name) is not None for name in ("boundaries", "neighbors")}
    )
