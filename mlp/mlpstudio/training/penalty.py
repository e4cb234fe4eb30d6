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
        self._parameters = network.parameters
        self._l1, self._l2 = (
            np.asarray(strength, network.dtype) * weight_mask(network) if np.any(strength) else None
            for strength in (l1, l2)
        )

    def value(self) -> float:
        l1 = 0 if self._l1 is None else self._l1 @ np.abs(self._parameters)
        l2 = 0 if self._l2 is None else self._l2 @ np.square(self._parameters) / 2
        return float(l1 + l2)

    def add_gradient(self, gradient: Array) -> None:
        if self._l1 is not None:
            gradient += self._l1 * np.sign(self._parameters)
        if self._l2 is not None:
            gradient += self._l2 * self._parameters
