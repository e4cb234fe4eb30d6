"""One fully connected layer, a = f(W·x + b), and the chain rule back through it.

Arrays have one row per unit and one column per sample. L is the loss.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.nn.activations import ACTIVATIONS
from mlpstudio.nn.initializers import Initializer
from mlpstudio.nn.layer_design import LayerDesign
from mlpstudio.nn.normalisation import NORMALISATIONS, Arrays, Norm
from mlpstudio.nn.signals import Signals

_ones = lru_cache(maxsize=16)(np.ones)  # made once for each batch size
Shapes = dict[str, tuple[int, ...]]


class Layer:
    """Weighted sums, normalisation, activation, dropout and a skip connection, in that order.
    Only the sums and the activation are always there."""

    # The Network that takes the layer in sets these.
    inputs = 0
    is_first = is_last = False

    def __init__(
        self,
        units: int,
        activation: str = "identity",
        *,
        dropout: float = 0.0,
        norm: Norm | None = None,
        residual: bool = False,
        initializer: Initializer | str = "auto",
        bias_initializer: Initializer | str = "zeros",
    ) -> None:
        extras = {"dropout": dropout, "norm": norm, "residual": residual}
        design = LayerDesign.checked({"units": units, "activation": activation, **extras})
        self.units, self.dropout, self.residual = design.units, design.dropout, design.residual
        self.activation = ACTIVATIONS[design.activation]()
        self.norm = NORMALISATIONS[design.norm] if design.norm else None
        self.initializer = Initializer.checked(initializer)
        self.bias_initializer = Initializer.checked(bias_initializer)
        if design.activation == "softmax" and design.units == 1:
            raise StudioError("A softmax layer needs at least two units: one alone is always 1.")
        if design.norm == "layer" and design.units == 1:
            raise StudioError("Layer normalisation needs at least two units: one alone becomes 0.")

    def parameter_shapes(self) -> Shapes:
        """What gradient descent learns."""
        shapes: Shapes = {"weights": (self.inputs, self.units), "biases": (self.units,)}
        if self.norm:
            shapes |= {"gains": (self.units,), "shifts": (self.units,)}
        return shapes

    def statistic_shapes(self) -> Shapes:
        """What the forward pass keeps running averages of."""
        return dict.fromkeys(self.norm.statistics if self.norm else (), (self.units,))

    def bind(self, parameters: Arrays, gradients: Arrays, statistics: Arrays) -> None:
        """Take views of a network's flat vectors, so that writing to them changes the network."""
        self.parameters, self.gradients, self.statistics = parameters, gradients, statistics
        # W and b as the formulas have them, with one row per unit.
        self._w, self._b = parameters["weights"].mT, parameters["biases"][..., None]

    def initialize(self, random: np.random.Generator) -> None:
        fitting = self.activation.initializer
        self.initializer.fill(self.weights, self.inputs, self.units, fitting, random)
        self.bias_initializer.fill(self.biases, self.inputs, self.units, "zeros", random)
        if self.norm:
            self.parameters["gains"][:] = 1
            self.parameters["shifts"][:] = 0
            for name, start in self.norm.statistics.items():
                self.statistics[name][:] = start

    def forward(self, x: Array, training: bool, random: np.random.Generator | None) -> Signals:
        signals = Signals()
        signals.inputs = x
        signals.sums = z = self.weighted_sums(x)
        if self.norm:
            z = self.norm.forward(signals, self.parameters, self.statistics, training)
        signals.preactivations = z
        signals.outputs = a = self.activation.outputs(z)
        if self.dropout and random is not None:
            kept = random.random(a.shape, np.float32) >= self.dropout
            # The units that stay are scaled up, so that the mean output is the same.
            signals.mask = kept.astype(a.dtype) * (1 / (1 - self.dropout))
            a = a * signals.mask
        signals.passed_on = a + x if self.has_skip else a
        return signals

    def backward(self, signals: Signals, gradient: Array) -> Array:
        """Retrace `forward` from its end. Given the gradient of what the layer passed on, fill
        `gradients` and return the gradient of its inputs.

        The last layer is given ∂L/∂z, since the loss goes back through that activation itself.
        """
        if not self.is_last:
            signals.passed_gradient = gradient
            if signals.mask is not None:
                gradient = gradient * signals.mask
            signals.output_gradient = gradient
            gradient = self.activation.backward(signals.preactivations, signals.outputs, gradient)
        signals.preactivation_gradient = gradient
        if self.norm:
            gradient = self.norm.backward(signals, self.parameters, self.gradients)
        signals.sum_gradient = gradient
        self.fill_gradients(signals.inputs, gradient)
        if not self.is_first:  # nothing before the first layer learns
            gradient = self.input_gradient(gradient)
            if self.has_skip:
                gradient += signals.passed_gradient  # x also reached the loss around the layer
        return gradient

    def weighted_sums(self, x: Array) -> Array:
        """W·x + b"""
        sums = self._w.dot(x)
        sums += self._b
        return sums

    def fill_gradients(self, x: Array, delta: Array) -> None:
        """∂L/∂weight = input · δ, summed over the samples. A bias is a weight on an input of 1."""
        x.dot(delta.T, out=self.gradients["weights"])
        delta.dot(_ones(delta.shape[1], delta.dtype), out=self.gradients["biases"])

    def input_gradient(self, delta: Array) -> Array:
        """∂L/∂x = Wᵀ·δ: each input is blamed through the weights that it fed."""
        return self._w.T.dot(delta)

    @property
    def has_skip(self) -> bool:
        """A skip adds each input to one output, so it needs as many of each."""
        return self.residual and self.inputs == self.units

    @property
    def weights(self) -> Array:
        """Shape (inputs, units)."""
        return self.parameters["weights"]

    @weights.setter
    def weights(self, values: ArrayLike) -> None:
        self.weights[...] = values

    @property
    def biases(self) -> Array:
        """Shape (units,)."""
        return self.parameters["biases"]

    @biases.setter
    def biases(self, values: ArrayLike) -> None:
        self.biases[...] = values

    def __repr__(self) -> str:
        norm = self.norm and self.norm.key
        extras = {"dropout": self.dropout, "norm": norm, "residual": self.residual}
        keywords = "".join(f", {name}={value!r}" for name, value in extras.items() if value)
        return f"Layer({self.units}, {self.activation.key!r}{keywords})"
