"""Logistic regression, fitted to its optimum so that it is a fair rival.

The trainer's optimizers end far from there on wide data, so this uses L-BFGS.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.losses import LOSSES
from mlpstudio.nn.network import Network
from mlpstudio.training.examples import Examples

MOST_STEPS, REMEMBERED_STEPS, MOST_HALVINGS = 300, 10, 20
TOLERANCE = 1e-7  # of the loss, which is about as fine as single precision


def logistic_regression(x: Array, y: Array, classes: int, class_weights: Array | None) -> Network:
    """Softmax regression with the customary penalty: half the squared weights per summed loss."""
    network = Network(x.shape[1], [Layer(classes, "softmax")])
    loss = LOSSES["categorical_cross_entropy"]("softmax", class_weights)
    examples, [layer] = Examples(network, loss, x, y), network.layers

    def objective(parameters: Array) -> tuple[float, Array]:
        network.parameters[:] = parameters
        [last] = signals = network.forward(examples.columns)
        network.backward(signals, loss.delta(last.sums, last.outputs, examples.y))
        layer.gradients["weights"] += layer.weights
        total = loss.measure(last.sums, last.outputs, examples.y).sum(dtype=float)
        return total + np.square(layer.weights).sum(dtype=float) / 2, network.gradient.astype(float)

    with np.errstate(all="ignore"):
        network.parameters[:] = _minimum(objective, np.zeros(network.parameters.size))
    return network


def _minimum(objective: Callable[[Array], tuple[float, Array]], point: Array) -> Array:
    """Of a convex function, which gives its value and its gradient."""
    value, gradient = objective(point)
    memory: deque[tuple[Array, Array]] = deque(maxlen=REMEMBERED_STEPS)
    for _ in range(MOST_STEPS):
        step = -_newton_step(gradient, memory)
        for _ in range(MOST_HALVINGS):
            new_value, new_gradient = objective(point + step)
            if new_value < value + 1e-4 * (gradient @ step):
                break
            step /= 2
        else:
            break
        point = point + step
        if value - new_value <= TOLERANCE * value:
            break
        if step @ (change := new_gradient - gradient) > 0:
            memory.append((step, change))
        value, gradient = new_value, new_gradient
    return point


def _newton_step(gradient: Array, memory: deque[tuple[Array, Array]]) -> Array:
    """The gradient times the inverse curvature, as the latest steps and their changes of gradient
    suggest it."""
    if not memory:
        unit: Array = gradient / np.linalg.norm(gradient)
        return unit
    result, shares = gradient.copy(), []
    for step, change in reversed(memory):
        shares.append(step @ result / (step @ change))
        result -= shares[-1] * change
    step, change = memory[-1]
    result *= step @ change / (change @ change)
    for (step, change), share in zip(memory, reversed(shares)):
        result += (share - change @ result / (step @ change)) * step
    return result
