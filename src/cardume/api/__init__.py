"""From a file or a data frame to its clusters, in one call."""

from cardume.api.comparing import compare
from cardume.api.comparison import Comparison
from cardume.api.fitting import fit
from cardume.api.result import Result

__all__ = ["Comparison", "Result", "compare", "fit"]
