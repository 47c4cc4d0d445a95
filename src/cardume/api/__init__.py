"""From a file or a data frame to its clusters, in one call."""

from cardume.api.calls.compare import compare
from cardume.api.calls.fit import fit
from cardume.api.results.assignment import Assignment
from cardume.api.results.comparison import Comparison
from cardume.api.results.model import Model, load
from cardume.api.results.result import Result

__all__ = ["Assignment", "Comparison", "Model", "Result", "compare", "fit", "load"]
