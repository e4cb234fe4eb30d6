"""Losses, each beside its gradient. `a` holds the network's outputs and `y` the targets."""

from functools import lru_cache
from typing import Annotated, ClassVar

import numpy as np
from pydantic import AfterValidator

from mlpstudio.arrays import Array
from mlpstudio.errors import SettingError
from mlpstudio.nn.activations import Softplus
from mlpstudio.nn.signals import Signals
from mlpstudio.registry import Registered, Registry


class Loss(Registered):
    # The output activations that the loss can follow, the usual one first. Empty means any.
    needs: ClassVar[tuple[str, ...]] = ()

    def __init__(self, output_activation: str) -> None:
        if not self.accepts(output_activation):
            raise SettingError(
                "loss",
                f"{self.key} compares probabilities, so it needs a {' or '.join(self.needs)} "
                f"output, not {output_activation}",
            )
        # With its usual activation, a cross-entropy is computed straight from the sums z. That
        # stays exact where a probability has rounded to 0 or 1.
        self.fused = self.needs[:1] == (output_activation,)

    @classmethod
    def accepts(cls, output_activation: str) -> bool:
        return not cls.needs or output_activation in cls.needs

    def each(self, a: Array, y: Array) -> Array:
        """The loss of each output for each sample."""
        raise NotImplementedError

    def gradient(self, a: Array, y: Array, out: Array) -> None:
        """Write dLoss/da for each sample."""
        raise NotImplementedError

    def each_fused(self, z: Array, a: Array, y: Array) -> Array:
        raise NotImplementedError

    def total(self, a: Array, y: Array) -> float:
        """The loss, summed over outputs and samples."""
        return float(self.each(a, y).sum())

    def measure_each(self, last: Signals, y: Array) -> Array:
        """`each` for a finished forward pass."""
        if self.fused:
            return self.each_fused(last.sums, last.outputs, y)
        return self.each(last.outputs, y)

    def measure(self, last: Signals, y: Array) -> float:
        """The total loss of a finished forward pass."""
        losses = self.measure_each(last, y).ravel()
        return float(losses.dot(_ones(losses.size, losses.dtype)))  # twice as quick as `sum`


LOSSES = Registry[Loss]("loss")
LossKey = Annotated[str, AfterValidator(LOSSES.known)]


@LOSSES.register
class SquaredError(Loss):
    """(a − y)²: the usual loss for numbers, which punishes large errors most."""

    key, title = "squared_error", "Squared error"

    def each(self, a: Array, y: Array) -> Array:
        error: Array = a - y
        error *= error
        return error

    def gradient(self, a: Array, y: Array, out: Array) -> None:
        np.subtract(a, y, out)
        out += out


@LOSSES.register
class HalfSquaredError(SquaredError):
    """(a − y)² / 2: the textbook form, whose gradient is simply the error."""

    key, title = "half_squared_error", "Half squared error"

    def each(self, a: Array, y: Array) -> Array:
        return super().each(a, y) / 2

    def gradient(self, a: Array, y: Array, out: Array) -> None:
        np.subtract(a, y, out)


@LOSSES.register
class AbsoluteError(Loss):
    """|a − y|: pays little heed to outliers."""

    key, title = "absolute_error", "Absolute error"

    def each(self, a: Array, y: Array) -> Array:
        size: Array = np.abs(a - y)
        return size

    def gradient(self, a: Array, y: Array, out: Array) -> None:
        np.sign(a - y, out)


@LOSSES.register
class Huber(Loss):
    """Half squared error for errors up to 1, and absolute error beyond."""

    key, title = "huber", "Huber"

    def each(self, a: Array, y: Array) -> Array:
        size = np.abs(a - y)
        near = np.minimum(size, 1)
        loss: Array = near * (size - near / 2)
        return loss

    def gradient(self, a: Array, y: Array, out: Array) -> None:
        np.maximum(np.minimum(a - y, 1), -1, out=out)


@LOSSES.register
class BinaryCrossEntropy(Loss):
    """−y log a − (1 − y) log(1 − a): the usual loss for a yes-or-no output."""

    key, title, needs = "binary_cross_entropy", "Binary cross-entropy", ("sigmoid", "softmax")

    def each(self, a: Array, y: Array) -> Array:
        loss: Array = -y * np.log(_above_zero(a)) - (1 - y) * np.log(_rest(a))
        return loss

    def gradient(self, a: Array, y: Array, out: Array) -> None:
        np.subtract((1 - y) / _rest(a), y / _above_zero(a), out)

    def each_fused(self, z: Array, a: Array, y: Array) -> Array:
        """With a = sigmoid(z), the loss is log(1 + exp z) − y z."""
        loss = Softplus()(z)
        loss -= y * z
        return loss


@LOSSES.register
class CategoricalCrossEntropy(Loss):
    """−Σ y log a: the usual loss for choosing among classes."""

    key, title, needs = "categorical_cross_entropy", "Cross-entropy", ("softmax",)

    def each(self, a: Array, y: Array) -> Array:
        loss: Array = -y * np.log(_above_zero(a))
        return loss

    def each_fused(self, z: Array, a: Array, y: Array) -> Array:
        """Only the largest probability is safe to take the log of; the others follow from z."""
        surprise: Array = np.maximum.reduce(z) - z
        surprise -= np.log(np.maximum.reduce(a))
        surprise *= y
        return surprise


@lru_cache(maxsize=8)
def _ones(size: int, dtype: np.dtype[np.floating]) -> Array:
    return np.ones(size, dtype)


def _above_zero(a: Array) -> Array:
    safe: Array = np.maximum(a, np.finfo(a.dtype).tiny)
    return safe


def _rest(a: Array) -> Array:
    """1 − a, kept from rounding to zero."""
    safe: Array = np.maximum(1 - a, np.finfo(a.dtype).epsneg)
    return safe
