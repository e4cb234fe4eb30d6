"""A network without some of its neurons."""

from collections.abc import Iterable

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.network import Network
from mlpstudio.nn.signals import Signals


class _MaskedLayer(Layer):
    """Zero weights do not silence an input that a skip connection carries around them."""

    def __init__(self, like: Layer) -> None:
        self.__dict__.update(like.__dict__, heard=np.ones((like.inputs, 1), bool))

    heard: Array

    def forward(self, x: Array, training: bool, random: np.random.Generator | None) -> Signals:
        return super().forward(x * self.heard, training, random)


def switched_off(network: Network, units: Iterable[tuple[int, int]]) -> Network:
    """A twin in which each hidden (layer, unit) passes nothing on. Layer −1 is the inputs.

    `trainer.evaluate(twin)` gives the score without them, and a `Grid` the boundary.
    """
    twin = network.copy()
    twin.layers = [_MaskedLayer(layer) if layer.has_skip else layer for layer in twin.layers]
    for layer, unit in units:
        if not (-1 <= layer < len(twin.layers) - 1 and 0 <= unit < twin.shape[layer + 1]):
            raise StudioError(f"Layer {layer} has no hidden unit {unit} to switch off.")
        listener = twin.layers[layer + 1]
        listener.weights[unit] = 0
        if isinstance(listener, _MaskedLayer):
            listener.heard[unit] = False
    return twin
