"""L1 and L2 penalties: l1·Σ|W| + l2/2·ΣW², on weights only."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.network import Network


class Penalty:
    def __init__(self, network: Network, l1: float | Array, l2: float | Array) -> None:
        """For a stack of networks, `l1` and `l2` are columns with one strength per member."""
        self._has_l1, self._has_l2 = bool(np.any(l1)), bool(np.any(l2))
        self._parameters = network.parameters
        is_weight = np.ones_like(network.parameters)
        for matrix in network.by_layer(is_weight):
            matrix[..., -1, :] = 0
        self._l1_strength: Array = (l1 * is_weight).astype(is_weight.dtype, copy=False)
        self._l2_strength: Array = (l2 * is_weight).astype(is_weight.dtype, copy=False)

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
