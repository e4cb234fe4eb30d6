"""Universal approximation: over one input, a network's answer is a sum of its neurons' curves."""

from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.model import Model
from mlpstudio.nn.network import Network


class Terms(NamedTuple):
    base: float  # what the output's bias gives
    curves: Array  # (units of the last hidden layer, points): each one's output times its weight

    def total(self, count: int | None = None) -> Array:
        """The base plus the first `count` curves, or all of them."""
        total: Array = self.base + self.curves[:count].sum(axis=0)
        return total


def adds_up_to_the_answer(model: Model) -> bool:
    """If not, the terms add up to the output's weighted sum, which is bent once more."""
    if model.dataset.classifies or model.project.network.output_activation != "identity":
        return False
    targets = model.preparation.targets
    return targets is not None and targets.log_shift is None


def terms(model: Model, network: Network, features: Array, output: int = 0) -> Terms:
    """In the target's own units if they add up to the answer. `features` has a row per point."""
    last, inputs = network.layers[-1], network.trace(features)[-1].inputs
    zero, one = 0.0, 1.0
    if adds_up_to_the_answer(model) and (targets := model.preparation.targets):
        zero, one = targets.center[output], targets.center[output] + targets.spread[output]
    with np.errstate(all="ignore"):
        curves = (one - zero) * last.weights[:, output, None].astype(float) * inputs
    return Terms(zero + (one - zero) * float(last.biases[output]), curves)
