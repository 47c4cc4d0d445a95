"""What a result and a comparison have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cardume.api.facts.examination import Tests
from cardume.diagnostics.choice import Choice
from cardume.workflow.options.spelling import for_caller


@dataclass(frozen=True, eq=False, repr=False)
class Tested(ABC):
    interrupted: bool
    command: str
    _notes: list[str]
    _tests: Tests

    def __getstate__(self) -> dict[str, Any]:
        """Charts hold closures, which do not pickle. They are made again when asked for."""
        return {name: each for name, each in vars(self).items() if name != "charts"}

    @property
    def notes(self) -> list[str]:
        """Each decision about the input: what was left out, and why."""
        return [for_caller(each) for each in self._notes]

    @property
    def choice(self) -> Choice | None:
        """The tests for groups, run when first asked for. None for a tiny table, or on Ctrl-C."""
        return self._tests.diagnosis.choice

    @property
    def verdict(self) -> str | None:
        """``"separated"``, ``"overlapping"`` or ``"none"``."""
        return self.choice.verdict if self.choice else None

    @property
    def headline(self) -> list[str]:
        """The verdict, the choice of k and the warnings, as sentences."""
        return [for_caller(each) for each in self._headline()]

    @property
    def incomplete(self) -> bool:
        """Whether Ctrl-C cut short the search, or any of the tests that have run since."""
        return self.interrupted or self._tests.is_stopped

    @abstractmethod
    def map(self) -> Any: ...

    @cached_property
    def _map(self) -> Any:
        """The image and the report share this one."""
        return self.map()

    @abstractmethod
    def summary(self, width: int = 80) -> str: ...

    def __repr__(self) -> str:
        return self.summary()

    @abstractmethod
    def _headline(self) -> list[str]: ...
