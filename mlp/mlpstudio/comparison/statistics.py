"""Means with honest intervals, and mean curves."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.comparison.runs import RunResult

SIGNIFICANCE = 0.05  # so intervals are 95% ones


@cache
def student_t(degrees_of_freedom: int, alpha: float = SIGNIFICANCE) -> float:
    """The size that Student's t exceeds with probability `alpha`.

    With n degrees of freedom and t = √n · tan(angle), the angle has density ∝ cos(angle)^(n − 1).
    """
    edges = np.linspace(0, np.pi / 2, 50_001)
    area = np.append(0, np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (degrees_of_freedom - 1)))
    return math.sqrt(degrees_of_freedom) * math.tan(np.interp(1 - alpha, area / area[-1], edges))


class Estimate(NamedTuple):
    mean: float  # NaN without any score
    margin: float  # half the width of the interval; NaN without two scores

    @property
    def interval(self) -> tuple[float, float]:
        return self.mean - self.margin, self.mean + self.margin


def estimate(values: Array, folds: int | None = None, alpha: float = SIGNIFICANCE) -> Estimate:
    """The mean of the finite `values`: one per seed, or seeds × folds of them, seed by seed.

    Folds share most of their training rows, so their scores vary less than independent ones would.
    Nadeau and Bengio's correction adds (held-out rows / training rows) to the usual 1 / count.
    """
    # Plain floats: a search asks this thousands of times, of a handful of values each.
    means = values.tolist()
    if folds:
        groups = (list(filter(math.isfinite, means[fold::folds])) for fold in range(folds))
        means = [sum(group) / len(group) for group in groups if group]
    means = list(filter(math.isfinite, means))
    if len(means) < 2:
        return Estimate(means[0] if means else math.nan, math.nan)
    share = 1 / len(means) + (1 / (folds - 1) if folds else 0)
    mean, degrees_of_freedom = sum(means) / len(means), len(means) - 1
    error = math.hypot(*(one - mean for one in means)) * math.sqrt(share / degrees_of_freedom)
    return Estimate(mean, student_t(degrees_of_freedom, alpha) * error)


class Band(NamedTuple):
    mean: Array
    deviation: Array  # the standard deviation among the runs
    low: Array  # the lowest run
    high: Array


class Curves(NamedTuple):
    """The validation bands are NaN where there are no validation rows."""

    epochs: Array
    running: Array  # how many of the runs were still training
    train_loss: Band
    train_score: Band
    validation_loss: Band
    validation_score: Band


def mean_curves(results: Sequence[RunResult]) -> Curves | None:
    """A run that has stopped keeps its last value, so every point averages the same runs.

    Dropping it instead would bend the mean towards whichever runs happened to go on.
    """
    tables = [result.curves for result in results if not result.failed]
    if not tables:
        return None
    epochs = max(tables, key=lambda table: table[-1, 0])[:, 0]
    running = np.sum([epochs <= table[-1, 0] for table in tables], axis=0)

    def band(column: int) -> Band:
        values = np.array([np.interp(epochs, table[:, 0], table[:, column]) for table in tables])
        with np.errstate(all="ignore"):
            deviation = values.std(axis=0, ddof=min(len(tables) - 1, 1))
            return Band(values.mean(axis=0), deviation, values.min(axis=0), values.max(axis=0))

    return Curves(epochs, running, band(1), band(2), band(3), band(4))
