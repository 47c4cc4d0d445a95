"""Decide whether a file is read in passes, and refuse what needs all rows in one place."""

from pathlib import Path
from typing import Any, NamedTuple

from cardume.io.batches import memory_needed, path_of
from cardume.io.memory import allowed_memory, in_words
from cardume.workflow.options.groups import PlaceOptions
from cardume.workflow.search.methods import geographic_option
from cardume.workflow.search.tiers import Plan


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


def sequential_option(plan: Plan) -> str | None:
    """Any option whose search cannot go over the rows in parts."""
    search = plan.search
    clashes = {
        "--method paper-ga": search.method == "paper-ga",
        "--method som without --grid": search.method == "som" and search.grid is None,
        "a limit on size": plan.regions.has_limits,
    }
    return geographic_option(search) or next((each for each in clashes if clashes[each]), None)


def place_option(place: PlaceOptions) -> str | None:
    given = (name for name in ("boundaries", "neighbors") if getattr(place, name) is not None)
    return next((f"--{name}" for name in given), None)
