"""What large weights cost: l1·Σ|W| + l2/2·ΣW² + on_inputs·Σ‖Wᵢ‖.

Wᵢ holds all the weights that leave input i. Charging for their joint length, the group lasso,
silences whole inputs.
"""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.network import Network

SMOOTHING = 1e-6  # under the root of a length, so that a length of 0 has a slope


def input_lengths(weights: Array) -> Array:
    """‖Wᵢ‖ for each input of the first layer."""
    lengths: Array = np.sqrt(np.vecdot(weights, weights) + SMOOTHING)
    return lengths


def weight_mask(network: Network) -> Array:
    """True for the entries of `network.parameters` that are weights."""
    is_weight = np.zeros(network.parameters.shape, bool)
    for arrays in network.by_layer(is_weight):
        arrays["weights"][...] = True
    return is_weight


class Penalty:
    def __init__(
        self, network: Network, l1: float | Array, l2: float | Array, on_inputs: float | Array = 0.0
    ) -> None:
        """For a stack of networks, each strength is a column with one value per member."""
        self.on_inputs = on_inputs  # the schedule changes it between epochs
        self._input_weights = network.layers[0].weights
        self._parameters = network.parameters
        self._l1, self._l2 = (
            np.asarray(strength, network.dtype) * weight_mask(network) if np.any(strength) else None
            for strength in (l1, l2)
        )

    def value(self) -> float:
        l1 = 0 if self._l1 is None else self._l1 @ np.abs(self._parameters)
        l2 = 0 if self._l2 is None else self._l2 @ np.square(self._parameters) / 2
        return float(l1 + l2 + self.on_inputs * input_lengths(self._input_weights).sum())

    def add_gradient(self, gradient: Array) -> None:
        if self._l1 is not None:
            gradient += self._l1 * np.sign(self._parameters)
        if self._l2 is not None:
            gradient += self._l2 * self._parameters
        if isinstance(self.on_inputs, np.ndarray) or self.on_inputs:
            weights = self._input_weights  # they come first among the parameters
            slopes = weights * (self.on_inputs / input_lengths(weights))[..., None]
            slopes = slopes.reshape(*gradient.shape[:-1], -1)
            gradient[..., : slopes.shape[-1]] += slopes
