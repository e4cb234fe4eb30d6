"""Fair comparisons: cross-validation, many seeds, grid and random search."""

from mlpstudio.comparison.api import compare, cross_validate, plan_comparison
from mlpstudio.comparison.search import Range
from mlpstudio.comparison.study import Comparison
from mlpstudio.workers.pool import WorkerPool

__all__ = ["Comparison", "Range", "WorkerPool", "compare", "cross_validate", "plan_comparison"]
