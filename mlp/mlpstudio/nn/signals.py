"""The values that flow through one layer. They belong to the caller, never to the network, so
drawing a network cannot disturb its training."""

import numpy as np

from mlpstudio.arrays import Array

Samples = int | tuple[int, int]


class Signals:
    """Room for one layer's forward and backward values, with one column per sample.

    inputs              (inputs + 1, samples)   the last row is all ones, and meets the biases
    sums                (units, samples)        z, the weighted sums
    outputs             (units, samples)        a = f(z)
    passed_on           (units + 1, samples)    a after dropout, and ones: the next layer's inputs
    output_gradient     (units, samples)        dLoss/da
    sum_gradient        (units, samples)        dLoss/dz
    parameter_gradient  (inputs + 1, units)     dLoss/dW, with dLoss/db as the last row

    For a stack of networks, `samples` is the pair (members, samples).
    """

    inputs: Array
    output_gradient: Array
    sum_gradient: Array
    parameter_gradient: Array
    kept: Array  # under dropout: 0 for a dropped unit, 1 / (1 − dropout) for the others

    def __init__(self, units: int, samples: Samples, dtype: np.dtype[np.floating]) -> None:
        columns = samples if isinstance(samples, tuple) else (samples,)
        self.sums: Array = np.empty((units, *columns), dtype)
        self.passed_on: Array = np.empty((units + 1, *columns), dtype)
        self.passed_on[-1] = 1
        self.outputs: Array = self.passed_on[:-1]
        self.dropout_random: np.random.Generator | None = None

    def allow_backward(self, parameter_gradient: Array) -> None:
        self.parameter_gradient = parameter_gradient
        self.output_gradient = np.empty_like(self.sums)
        self.sum_gradient = np.empty_like(self.sums)

    def allow_dropout(self, random: np.random.Generator) -> None:
        self.dropout_random = random
        self.kept = np.empty_like(self.sums)
        self.outputs = np.empty_like(self.sums)  # the backward pass needs them undropped


def with_ones(x: Array, dtype: np.dtype[np.floating]) -> Array:
    """A copy of the rows `x` with a last column of ones. Its transpose feeds the first layer."""
    padded = np.empty((len(x), x.shape[1] + 1), dtype)
    padded[:, :-1] = x
    padded[:, -1] = 1
    return padded
