"""Losses, each beside its gradient.

`a` holds the network's outputs, `z` the weighted sums behind them and `y` the targets, with one
row per output and one column per sample. To add a loss, register a class with `each` and
`gradient`, as `SquaredError` does.
"""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import AfterValidator

from mlpstudio.arrays import Array
from mlpstudio.errors import SettingError
from mlpstudio.nn.activations import ACTIVATIONS, Softplus
from mlpstudio.registry import Registered, Registry


class Loss(Registered):
    # Python expressions in a, y and z, which Backprop shows with one output's numbers filled in.
    formula: ClassVar[str] = ""  # the loss of one output
    slope_formula: ClassVar[str] = ""  # dLoss/da
    # A loss for classes names the output activations that it can follow. Empty means any.
    # With the first, it is fused: loss and activation are worked out together, straight from z.
    needs: ClassVar[tuple[str, ...]] = ()
    fused_formula: ClassVar[str] = ""  # dLoss/dz
    fused_title: ClassVar[str] = "Loss and activation together"

    def __init__(self, output_activation: str, class_weights: Array | None = None) -> None:
        if not self.accepts(output_activation):
            needed = " or ".join(self.needs)
            raise SettingError(
                "loss", f"{self.key} needs a {needed} output, not {output_activation}"
            )
        self.activation = ACTIVATIONS[output_activation]()
        self.fused = self.needs[:1] == (output_activation,)
        self.class_weights = class_weights

    @classmethod
    def accepts(cls, output_activation: str) -> bool:
        return not cls.needs or output_activation in cls.needs

    def each(self, a: Array, y: Array) -> Array:
        """The loss of each output for each sample."""
        raise NotImplementedError

    def gradient(self, a: Array, y: Array) -> Array:
        """dLoss/da."""
        raise NotImplementedError

    def fused_each(self, z: Array, a: Array, y: Array) -> Array:
        """`each`, in a form that stays exact where a probability has rounded to 0 or 1."""
        return self.each(a, y)

    def fused_gradient(self, z: Array, a: Array, y: Array) -> Array:
        """dLoss/dz, for a loss that can simplify this chain rule."""
        return self.activation.backward(z, a, self.gradient(a, y))

    def measure(self, z: Array, a: Array, y: Array) -> Array:
        """The loss of each output for each sample of a forward pass."""
        losses = self.fused_each(z, a, y) if self.fused else self.each(a, y)
        return self.weighted(losses, y)

    def delta(self, z: Array, a: Array, y: Array) -> Array:
        """dLoss/dz in the output layer, which is where backpropagation starts."""
        if self.fused:
            delta = self.fused_gradient(z, a, y)
        else:
            delta = self.activation.backward(z, a, self.gradient(a, y))  # dLoss/da · da/dz
        return self.weighted(delta, y)

    def weighted(self, values: Array, y: Array) -> Array:
        """The values as they are, unless class weights make some samples count for more."""
        if self.class_weights is None:
            return values
        labels = y.argmax(axis=0) if len(y) > 1 else (y[0] > 0.5).astype(int)  # one output: 0 or 1
        return values * self.class_weights.astype(values.dtype)[labels]

    def total(self, a: Array, y: Array) -> float:
        """The loss, summed over outputs and samples."""
        return float(self.weighted(self.each(a, y), y).sum())


LOSSES = Registry[Loss]("loss")
LossKey = Annotated[str, AfterValidator(LOSSES.checked)]


@LOSSES.register
class SquaredError(Loss):
    """(a − y)²: the usual loss for numbers, which punishes large errors most."""

    key, title = "squared_error", "Squared error"
    formula, slope_formula = "(a - y)**2", "2 * (a - y)"

    def each(self, a: Array, y: Array) -> Array:
        return (a - y) ** 2

    def gradient(self, a: Array, y: Array) -> Array:
        return 2 * (a - y)


@LOSSES.register
class HalfSquaredError(Loss):
    """(a − y)² / 2: the textbook form, whose gradient is simply the error."""

    key, title = "half_squared_error", "Half squared error"
    formula, slope_formula = "(a - y)**2 / 2", "a - y"

    def each(self, a: Array, y: Array) -> Array:
        return (a - y) ** 2 / 2

    def gradient(self, a: Array, y: Array) -> Array:
        return a - y


@LOSSES.register
class AbsoluteError(Loss):
    """|a − y|: pays little heed to outliers."""

    key, title = "absolute_error", "Absolute error"
    formula, slope_formula = "abs(a - y)", "sign(a - y)"

    def each(self, a: Array, y: Array) -> Array:
        return np.abs(a - y)

    def gradient(self, a: Array, y: Array) -> Array:
        return np.sign(a - y)


@LOSSES.register
class Huber(Loss):
    """Half squared error for errors up to 1, and absolute error beyond."""

    key, title = "huber", "Huber"
    formula = "abs(a - y) - 0.5 if abs(a - y) > 1 else (a - y)**2 / 2"
    slope_formula = "clip(a - y, -1, 1)"

    def each(self, a: Array, y: Array) -> Array:
        error = np.abs(a - y)
        return np.where(error > 1, error - 0.5, error**2 / 2)

    def gradient(self, a: Array, y: Array) -> Array:
        return np.clip(a - y, -1, 1)


@LOSSES.register
class BinaryCrossEntropy(Loss):
    """−y log a − (1 − y) log(1 − a): the usual loss for a yes-or-no output."""

    key, title, needs = "binary_cross_entropy", "Binary cross-entropy", ("sigmoid", "softmax")
    formula = "-y * log(a) - (1 - y) * log(1 - a)"
    slope_formula, fused_formula = "(1 - y) / (1 - a) - y / a", "a - y"

    def each(self, a: Array, y: Array) -> Array:
        a = strictly_between_0_and_1(a)
        return -y * np.log(a) - (1 - y) * np.log(1 - a)

    def gradient(self, a: Array, y: Array) -> Array:
        a = strictly_between_0_and_1(a)
        return (1 - y) / (1 - a) - y / a

    def fused_each(self, z: Array, a: Array, y: Array) -> Array:
        """With a = sigmoid(z), the loss is log(1 + exp z) − y z."""
        return Softplus().outputs(z) - y * z

    def fused_gradient(self, z: Array, a: Array, y: Array) -> Array:
        """The sigmoid's slope a (1 − a) cancels both denominators of `gradient`."""
        return a - y


@LOSSES.register
class CategoricalCrossEntropy(Loss):
    """−Σ y log a: the usual loss for choosing among classes."""

    key, title, needs = "categorical_cross_entropy", "Cross-entropy", ("softmax",)
    formula, slope_formula, fused_formula = "-y * log(a)", "-y / a", "a - y"

    def each(self, a: Array, y: Array) -> Array:
        return -y * np.log(strictly_between_0_and_1(a))

    def gradient(self, a: Array, y: Array) -> Array:
        return -y / strictly_between_0_and_1(a)

    def fused_each(self, z: Array, a: Array, y: Array) -> Array:
        """Under softmax, log a and z differ by the same amount for every class. The likeliest
        class tells how much, and its probability is never so small that it rounds to 0."""
        return y * (np.maximum.reduce(z) - z - np.log(np.maximum.reduce(a)))

    def fused_gradient(self, z: Array, a: Array, y: Array) -> Array:
        """Through softmax, −y / a becomes a Σy − y, and the targets add up to 1."""
        return a - y


@LOSSES.register
class Perceptron(Loss):
    """(a − y) z: how far a misjudged row lies on the wrong side, and 0 for any other. With SGD on
    one row at a time this is the perceptron's rule, w ← w + rate · (y − a) · x."""

    key, title, needs = "perceptron", "Perceptron", ("step",)
    formula, fused_formula, fused_title = "(a - y) * z", "a - y", "The perceptron's error"

    def each(self, a: Array, y: Array) -> Array:
        """Without the sums, mistakes can only be counted."""
        return np.abs(a - y)

    def fused_each(self, z: Array, a: Array, y: Array) -> Array:
        return (a - y) * z

    def fused_gradient(self, z: Array, a: Array, y: Array) -> Array:
        """A small change of z leaves the step's output a as it is."""
        return a - y


def strictly_between_0_and_1(a: Array) -> Array:
    """Probabilities may round to 0 or 1, where log a or log(1 − a) would be infinite."""
    limits = np.finfo(a.dtype)
    return np.clip(a, limits.tiny, 1 - limits.epsneg)
