"""One fully connected layer: a = f(W·x + b), and the chain rule back through it."""

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.nn.activations import ACTIVATIONS, ActivationKey
from mlpstudio.nn.initializers import Initializer
from mlpstudio.nn.signals import Signals
from mlpstudio.setting import setting
from mlpstudio.spec import Spec

MAX_UNITS = 8192


class LayerDesign(Spec):
    units: int = setting(
        ...,
        "Units",
        "How many neurons a hidden layer has.",
        ge=1,
        le=MAX_UNITS,
        keyword="width",
        span=(2, 64),
        log=True,
        compare=(2, 4, 8, 16),
    )
    activation: ActivationKey = setting(
        ...,
        "Activation",
        "What bends each weighted sum of a hidden layer.",
        choices=ACTIVATIONS,
        compare=("relu", "tanh", "sigmoid"),
    )
    dropout: float = setting(
        0.0,
        "Dropout",
        "The share of hidden units silenced at random in each step.",
        ge=0,
        lt=1,
        none="none",
        span=(0, 0.5),
        step=0.05,
        compare=(0.0, 0.1, 0.3),
    )


class Layer:
    """A layer gets its weights when a Network takes it in: they are views of that network's
    parameter vector, so writing to them changes the network."""

    def __init__(
        self,
        units: int,
        activation: str = "identity",
        *,
        dropout: float = 0.0,
        initializer: Initializer | str = "auto",
        bias_initializer: Initializer | str = "zeros",
    ) -> None:
        design = LayerDesign.checked({"units": units, "activation": activation, "dropout": dropout})
        self.units = design.units
        self.dropout = design.dropout
        self.activation = ACTIVATIONS[design.activation]()
        self.initializer = Initializer.checked(initializer)
        self.bias_initializer = Initializer.checked(bias_initializer)
        if design.activation == "softmax" and design.units == 1:
            raise StudioError("A softmax layer needs at least two units: one alone is always 1.")
        self.bind(np.empty((1, self.units)))

    def bind(self, parameters: Array) -> None:
        """Use `parameters`, shaped (inputs + 1, units): the weights, then a row of biases."""
        self.parameters = parameters
        self.inputs: int = parameters.shape[-2] - 1
        self._weights = parameters[..., :-1, :]
        self._by_unit = parameters.mT

    @property
    def weights(self) -> Array:
        """Shape (inputs, units)."""
        return self._weights

    @weights.setter
    def weights(self, values: ArrayLike) -> None:
        self._weights[...] = values

    @property
    def biases(self) -> Array:
        """Shape (units,)."""
        biases: Array = self.parameters[..., -1, :]
        return biases

    @biases.setter
    def biases(self, values: ArrayLike) -> None:
        self.parameters[..., -1, :] = values

    def initialize(self, random: np.random.Generator) -> None:
        fitting = self.activation.initializer
        self.initializer.fill(self.weights, self.inputs, self.units, fitting, random)
        self.bias_initializer.fill(self.biases, self.inputs, self.units, "zeros", random)

    def forward(self, signals: Signals) -> None:
        self.weigh(signals)
        self.activation.forward(signals.sums, signals.outputs)
        if signals.dropout_random is not None:
            chance = signals.dropout_random.random(signals.kept.shape, np.float32)
            signals.kept[...] = chance >= self.dropout
            signals.kept *= 1 / (1 - self.dropout)  # so that the mean output stays the same
            np.multiply(signals.outputs, signals.kept, signals.passed_on[:-1])

    def weigh(self, signals: Signals) -> None:
        """The inputs end in a row of ones, so one product gives z = W·x + b."""
        self._by_unit.dot(signals.inputs, signals.sums)

    def back_to_sums(self, signals: Signals) -> None:
        """From dLoss/da to dLoss/dz."""
        if signals.dropout_random is not None:
            signals.output_gradient *= signals.kept
        self.activation.backward(
            signals.sums, signals.outputs, signals.output_gradient, signals.sum_gradient
        )

    def back_to_parameters(self, signals: Signals) -> None:
        """From dLoss/dz to dLoss/dW and dLoss/db, summed over the samples."""
        signals.inputs.dot(signals.sum_gradient.T, signals.parameter_gradient)

    def back_to_inputs(self, signals: Signals, before: Signals) -> None:
        """From dLoss/dz to dLoss/da of the layer before."""
        self._weights.dot(signals.sum_gradient, before.output_gradient)

    def __repr__(self) -> str:
        dropout = f", dropout={self.dropout}" if self.dropout else ""
        return f"Layer({self.units}, {self.activation.key!r}{dropout})"
