"""Fair comparisons: cross-validation, many seeds, grid and random search."""

from mlpstudio.comparison.api import compare, cross_validate, plan_comparison
from mlpstudio.comparison.pool import WorkerPool
from mlpstudio.comparison.search import Range
from mlpstudio.comparison.study import Comparison

__all__ = ["Comparison", "Range", "WorkerPool", "compare", "cross_validate", "plan_comparison"]
