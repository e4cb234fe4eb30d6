"""Backward passes that want the signals' gradients and not the weights', which may be millions."""

import copy

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.network import Network
from mlpstudio.nn.signals import Signals


class _ProbeLayer(Layer):
    def __init__(self, like: Layer) -> None:
        self.__dict__.update(like.__dict__)
        self.statistics = copy.deepcopy(like.statistics)
        self.gradients = {name: np.empty(self.units) for name in ("gains", "shifts")}

    def fill_gradients(self, x: Array, delta: Array) -> None:
        pass


class Probe(Network):
    """It shares the weights of `like`, and no pass through it changes that network."""

    def __init__(self, like: Network) -> None:
        self.__dict__.update(like.__dict__)
        self.layers = [_ProbeLayer(layer) for layer in like.layers]

    def input_gradient(self, signals: list[Signals], delta: Array) -> Array:
        """∂L/∂x, shaped (inputs, samples), from the last layer's ∂L/∂z."""
        self.backward(signals, delta)
        first, own = self.layers[0], signals[0]
        gradient = first.input_gradient(own.sum_gradient)
        return gradient + own.passed_gradient if first.has_skip else gradient
