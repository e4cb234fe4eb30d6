"""L1 and L2 penalties: l1·Σ|W| + l2/2·ΣW², on weights only."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.network import Network


def weight_mask(network: Network) -> Array:
    """True for the entries of `network.parameters` that are weights."""
    is_weight = np.zeros(network.parameters.shape, bool)
    for arrays in network.by_layer(is_weight):
        arrays["weights"][...] = True
    return is_weight


class Penalty:
    def __init__(self, network: Network, l1: float | Array, l2: float | Array) -> None:
        """For a stack of networks, `l1` and `l2` are columns with one strength per member."""
        self._has_l1, self._has_l2 = bool(np.any(l1)), bool(np.any(l2))
        self._parameters = network.parameters
        is_weight = weight_mask(network)
        self._l1_strength: Array = np.asarray(l1, network.dtype) * is_weight
        self._l2_strength: Array = np.asarray(l2, network.dtype) * is_weight

    def value(self) -> float:
        return float(
            self._l1_strength @ np.abs(self._parameters)
            + self._l2_strength @ np.square(self._parameters) / 2
        )

    def add_gradient(self, gradient: Array) -> None:
        if self._has_l1:
            gradient += self._l1_strength * np.sign(self._parameters)
        if self._has_l2:
            gradient += self._l2_strength * self._parameters
