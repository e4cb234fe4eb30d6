"""Networks of one shape, side by side, so that one NumPy call serves them all.

A small network spends its time calling NumPy, not computing. In a stack the parameters gain a
leading axis, (members, parameters), and the signals become (units, members, samples). Activations,
losses and optimizers do not notice. Only the three matrix products must keep the members apart.
"""

from collections.abc import Sequence

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.network import Network


def _by_member(values: Array) -> Array:
    """A view shaped (members, units, samples): one matrix for each member."""
    return values.swapaxes(0, 1)


def _product(matrices: Array, values: Array) -> Array:
    result = np.empty((matrices.shape[1], *values.shape[1:]), values.dtype)
    np.matmul(matrices, _by_member(values), out=_by_member(result))
    return result


class StackedLayer(Layer):
    def __init__(self, like: Layer) -> None:
        self.__dict__.update(like.__dict__)

    def weighted_sums(self, x: Array) -> Array:
        sums = _product(self.weights.mT, x)
        sums += self.biases.T[..., None]
        return sums

    def fill_gradients(self, x: Array, delta: Array) -> None:
        np.matmul(_by_member(x), _by_member(delta).mT, out=self.gradients["weights"])
        self.gradients["biases"][:] = np.einsum("ums->mu", delta)

    def input_gradient(self, delta: Array) -> Array:
        if self.units == 1:  # an outer product, for which matmul has no fast path
            return np.multiply(self.weights.swapaxes(0, 1), delta, order="C")
        return _product(self.weights, delta)


class StackedNetwork(Network):
    """Row k of `parameters` starts as a copy of those of `members[k]`. No layer may normalise."""

    def __init__(self, members: Sequence[Network]) -> None:
        self.__dict__.update(members[0].__dict__)
        self.layers = [StackedLayer(layer) for layer in self.layers]
        self._bind(np.stack([member.state for member in members]))
