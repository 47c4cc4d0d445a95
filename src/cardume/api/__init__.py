"""From a file or a data frame to its clusters, in one call."""

from cardume.api.assignment import Assignment
from cardume.api.comparing import compare
from cardume.api.comparison import Comparison
from cardume.api.fitting import fit
from cardume.api.model import Model, load
from cardume.api.result import Result

__all__ = ["Assignment", "Comparison", "Model", "Result", "compare", "fit", "load"]
