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
from mlpstudio.nn.signals import Signals


def _by_member(values: Array) -> Array:
    """A view shaped (members, units, samples): one matrix for each member."""
    return values.swapaxes(0, 1)


class StackedLayer(Layer):
    def __init__(self, like: Layer) -> None:
        self.units, self.activation, self.dropout = like.units, like.activation, like.dropout

    def weigh(self, signals: Signals) -> None:
        np.matmul(self._by_unit, _by_member(signals.inputs), _by_member(signals.sums))

    def back_to_parameters(self, signals: Signals) -> None:
        inputs, gradient = _by_member(signals.inputs), _by_member(signals.sum_gradient)
        np.matmul(inputs, gradient.mT, signals.parameter_gradient)

    def back_to_inputs(self, signals: Signals, before: Signals) -> None:
        gradient = _by_member(signals.sum_gradient)
        if self.units == 1:  # an outer product, for which matmul has no fast path
            np.multiply(self._weights.swapaxes(0, 1), signals.sum_gradient, before.output_gradient)
        else:
            np.matmul(self._weights, gradient, _by_member(before.output_gradient))


class StackedNetwork(Network):
    """Row k of `parameters` starts as a copy of the parameters of `members[k]`."""

    def __init__(self, members: Sequence[Network]) -> None:
        like = members[0]
        self.inputs, self.dtype = like.inputs, like.dtype
        self.layers = [StackedLayer(layer) for layer in like.layers]
        self._adopt(np.stack([member.parameters for member in members]))
