"""The letters that the working gives to one neuron's values. Arguments count from 0."""

import numpy as np

from mlpstudio.analysis.backprop.formula import Quantity
from mlpstudio.analysis.trace import RowTrace, locate
from mlpstudio.arrays import Array
from mlpstudio.nn.network import Network

PARAMETERS = {"weight": "w", "bias": "b", "gain": "γ", "shift": "β"}


def parameter_quantity(network: Network, index: int) -> Quantity:
    layer, source, unit = locate(network, index)
    value, beyond = float(network.parameters[index]), source - network.layers[layer].inputs
    if beyond < 0:
        return Quantity("w", value, layer + 1, (source + 1, unit + 1))
    return Quantity(list(PARAMETERS.values())[1 + beyond], value, layer + 1, (unit + 1,))


def passed_letter(trace: RowTrace, layer: int) -> str:
    """What a layer passes on is a, or ã after dropout, or h after a skip. Layer −1 passes on x."""
    if layer < 0:
        return "x"
    if trace.network.layers[layer].has_skip:
        return "h"
    return "a" if trace.layers[layer].kept is None else "ã"


class Neuron:
    def __init__(self, trace: RowTrace, layer: int, unit: int) -> None:
        self.trace, self.number, self.unit = trace, layer, unit
        self.layer, self.values = trace.network.layers[layer], trace.layers[layer]
        self.z = self.own("z", self.values.preactivations)
        self.a = self.own("a", self.values.outputs)
        self.delta = self.own("δ", self.values.sum_gradient)
        # Normalisation comes between the weighted sum and z. Without it, they are the same.
        self.sum, self.z_gradient = self.z, self.delta
        if self.layer.norm:
            self.sum = self.own("s", self.values.sums)
            self.z_gradient = self.gradient("z", self.values.preactivation_gradient)

    def own(self, letter: str, values: Array) -> Quantity:
        return Quantity(letter, float(values[self.unit]), self.number + 1, (self.unit + 1,))

    def gradient(self, letter: str, values: Array) -> Quantity:
        return self.own(letter, values)._replace(gradient=True)

    def input(self, source: int) -> Quantity:
        letter, value = passed_letter(self.trace, self.number - 1), self.values.inputs[source]
        return Quantity(letter, float(value), self.number or None, (source + 1,))

    def weight(self, source: int) -> Quantity:
        network = self.trace.network
        return parameter_quantity(network, network.index_of(self.number, source, self.unit))

    def target(self) -> Quantity:
        return Quantity("y", float(self.trace.target[self.unit]), None, (self.unit + 1,))

    def of_loss(self, expression: str) -> tuple[str, dict[str, Quantity]]:
        """One of the loss's expressions with its quantities. c is the row's class weight."""
        loss, known = self.trace.loss_function, {"a": self.a, "y": self.target(), "z": self.z}
        if loss.class_weights is None or not expression:
            return expression, known
        weight = float(loss.weighted(np.ones(1), self.trace.target)[0])
        return f"c * ({expression})", known | {"c": Quantity("c", weight, None, ())}
