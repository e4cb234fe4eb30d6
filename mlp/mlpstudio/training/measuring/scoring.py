"""How a network's outputs are turned into a score."""

from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.training.examples import Examples, Metric
from mlpstudio.training.measuring.decision import Decision


class AnswerScale(NamedTuple):
    """From outputs to answers, for a target that is learned as its logarithm or is never negative.
    R² must be that of the answers. Each array has one value per output."""

    lowest: Array  # an output beyond these answers as if it were at them
    highest: Array
    growth: Array  # on a log scale the answer follows e^(growth · output); otherwise this is 0

    def of_targets(self, y: Array) -> Array:
        """Up to a shift and a factor, which R² ignores."""
        growth = self.growth[..., None]
        return np.where(growth, np.exp(growth * y), y) if growth.any() else y

    def of_outputs(self, a: Array) -> Array:
        return self.of_targets(a.clip(self.lowest[..., None], self.highest[..., None]))


class Scoring(NamedTuple):
    metric: Metric
    decision: Decision | None = None  # None answers with the likeliest class
    scale: AnswerScale | None = None  # None takes the outputs as they are

    def variance(self, examples: Examples) -> Array:
        """Of each target: what R² compares the errors with."""
        if self.scale and self.scale.growth.any():
            variance: Array = self.scale.of_targets(examples.y).var(axis=1, dtype=float)
            return variance
        return examples.variance
