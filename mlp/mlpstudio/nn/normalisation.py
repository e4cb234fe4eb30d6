"""Normalisation: bring a layer's weighted sums to mean 0 and variance 1, then let the layer learn
a gain and a shift for each unit. This keeps signals and gradients alive in a deep network."""

from typing import ClassVar, Literal

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.signals import Signals
from mlpstudio.registry import Registered

Norm = Literal["batch", "layer"]
Arrays = dict[str, Array]


class Normalisation(Registered):
    axis: ClassVar[int]  # what the mean is taken over: 0 for the units, 1 for the samples
    # Its running statistics, one of each per unit, with their starting values.
    statistics: ClassVar[dict[str, float]] = {}
    epsilon = 1e-5  # added to the variance, which may be 0

    def mean_and_variance(
        self, signals: Signals, running: Arrays, training: bool
    ) -> tuple[Array, Array]:
        mean = self._mean(signals.sums)
        return mean, self._mean(np.square(signals.sums - mean))

    def forward(
        self, signals: Signals, parameters: Arrays, running: Arrays, training: bool
    ) -> Array:
        """z = gain · (sum − mean) / deviation + shift"""
        signals.mean, variance = self.mean_and_variance(signals, running, training)
        signals.deviation = np.sqrt(variance + self.epsilon)
        signals.normalised = (signals.sums - signals.mean) / signals.deviation
        return parameters["gains"][:, None] * signals.normalised + parameters["shifts"][:, None]

    def backward(self, signals: Signals, parameters: Arrays, gradients: Arrays) -> Array:
        """From ∂L/∂z to the gradients of the gains and shifts, and to ∂L/∂sums."""
        gradient, normalised = signals.preactivation_gradient, signals.normalised
        gradients["gains"][:] = (gradient * normalised).sum(axis=1)
        gradients["shifts"][:] = gradient.sum(axis=1)
        gradient = gradient * parameters["gains"][:, None]
        if not signals.used_running_statistics:
            # Each sum also moves the mean and the deviation, and through them all the others.
            gradient -= self._mean(gradient) + normalised * self._mean(gradient * normalised)
        gradient /= signals.deviation
        return gradient

    def _mean(self, values: Array) -> Array:
        return values.sum(self.axis, keepdims=True) / values.shape[self.axis]


class BatchNorm(Normalisation):
    """Normalises each unit over the rows of a batch, and predicts from running averages."""

    key, title, axis = "batch", "Batch normalisation", 1
    statistics: ClassVar[dict[str, float]] = {"mean": 0, "variance": 1}
    momentum = 0.1  # how far each batch pulls the running statistics towards its own

    def mean_and_variance(
        self, signals: Signals, running: Arrays, training: bool
    ) -> tuple[Array, Array]:
        samples = signals.sums.shape[1]
        # A prediction must not depend on the rows beside it, and one row has no spread.
        if not training or samples == 1:
            signals.used_running_statistics = True
            return running["mean"][:, None].copy(), running["variance"][:, None]
        mean, variance = super().mean_and_variance(signals, running, training)
        unbiased = variance * (samples / (samples - 1))
        running["mean"] += self.momentum * (mean[:, 0] - running["mean"])
        running["variance"] += self.momentum * (unbiased[:, 0] - running["variance"])
        return mean, variance


class LayerNorm(Normalisation):
    """Normalises each row over the units of the layer, in training and prediction alike."""

    key, title, axis = "layer", "Layer normalisation", 0


NORMALISATIONS: dict[str, Normalisation] = {"batch": BatchNorm(), "layer": LayerNorm()}
