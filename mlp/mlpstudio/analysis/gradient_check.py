"""Backpropagation checked against central differences."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.arrays import Array
from mlpstudio.nn.losses import LOSSES
from mlpstudio.nn.network import Network
from mlpstudio.training.backpropagation import Backpropagation
from mlpstudio.training.evaluator import Evaluator
from mlpstudio.training.examples import Examples
from mlpstudio.training.penalty import Penalty


class ArrayCheck(NamedTuple):
    layer: int  # an index into `network.layers`
    kind: Literal["weights", "biases"]
    analytic: Array
    numeric: Array

    @property
    def error(self) -> float:
        """norm(numeric − analytic) / norm(numeric + analytic)"""
        difference = np.linalg.norm(self.numeric - self.analytic)
        return float(difference / max(float(np.linalg.norm(self.numeric + self.analytic)), 1e-300))


def check_gradients(
    network: Network,
    x: ArrayLike,
    y: ArrayLike,
    *,
    loss: str,
    l1: float = 0.0,
    l2: float = 0.0,
    step: float = 1e-5,
) -> list[ArrayCheck]:
    """One check per parameter array, on a float64 copy of the network and without dropout."""
    twin = network.copy(dtype="float64")
    loss_function = LOSSES[loss](twin.layers[-1].activation.key)
    examples = Examples(twin, loss_function, x, y)
    penalty = Penalty(twin, l1, l2)
    evaluate = Evaluator(twin, loss_function, examples, "accuracy")
    backpropagate = Backpropagation(twin, loss_function, examples)

    def objective_with(index: int, value: float) -> float:
        twin.parameters[index] = value
        return evaluate()[0] + penalty.value()

    numeric = np.empty_like(twin.parameters)
    with np.errstate(all="ignore"):
        backpropagate(np.arange(examples.count))
        penalty.add_gradient(backpropagate.gradient)
        for index, value in enumerate(twin.parameters.tolist()):
            rise = objective_with(index, value + step) - objective_with(index, value - step)
            numeric[index] = rise / (2 * step)
            twin.parameters[index] = value

    checks = []
    matrices = zip(twin.by_layer(backpropagate.gradient), twin.by_layer(numeric))
    for layer, (analytic, measured) in enumerate(matrices):
        checks.append(ArrayCheck(layer, "weights", analytic[:-1], measured[:-1]))
        checks.append(ArrayCheck(layer, "biases", analytic[-1], measured[-1]))
    return checks
