"""Activation functions a = f(z), each beside its derivative.

Arrays have one row per unit and one column per sample. To add an activation, register a class
with `forward` and `derivative`, which write their results into the array `out`.
"""

from typing import Annotated, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator

from mlpstudio.arrays import Array
from mlpstudio.registry import Registered, Registry


class Activation(Registered):
    # Python expressions. Backprop shows them with a neuron's numbers filled in.
    formula: ClassVar[str]  # f(z). The exports translate it, so it must not overflow or use `if`.
    textbook_formula: ClassVar[str] = ""  # f(z) as books print it, where that is simpler
    slope_formula: ClassVar[str] = ""  # f′(z), which may also use a
    initializer: ClassVar[str] = "xavier"  # the starting weights that suit it
    has_corner: ClassVar[bool] = False  # at z = 0, where the gradient check must make allowance

    def forward(self, z: Array, out: Array) -> None:
        """Write the outputs a = f(z) for the weighted sums z."""
        raise NotImplementedError

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        """Write the slopes f′(z), from whichever of z and a is simpler."""
        raise NotImplementedError

    def outputs(self, z: Array) -> Array:
        a = np.empty_like(z)
        self.forward(z, a)
        return a

    def slopes(self, z: Array, a: Array) -> Array:
        slopes = np.empty_like(z)
        self.derivative(z, a, slopes)
        return slopes

    def backward(self, z: Array, a: Array, gradient: Array) -> Array:
        """The chain rule: dLoss/dz = f′(z) · dLoss/da, where `gradient` is dLoss/da."""
        slopes = self.slopes(z, a)
        return np.multiply(slopes, gradient, out=slopes)

    def __call__(self, z: ArrayLike) -> Array:
        """`outputs` for any list of numbers."""
        z = np.asarray(z)
        with np.errstate(over="ignore"):
            return self.outputs(z.astype(np.result_type(z, np.float32)))


ACTIVATIONS = Registry[Activation]("activation")
ActivationKey = Annotated[str, AfterValidator(ACTIVATIONS.checked)]


def sigmoid(z: Array) -> Array:
    return 1 / (1 + np.exp(-z))


@ACTIVATIONS.register
class Identity(Activation):
    """f(z) = z: no bend at all, the usual output for predicting a number."""

    key, title = "identity", "Linear"
    formula, slope_formula = "z", "1"

    def forward(self, z: Array, out: Array) -> None:
        out[...] = z

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        out[...] = 1


@ACTIVATIONS.register
class Sigmoid(Activation):
    """f(z) = 1 / (1 + exp(−z)): squashes any number to between 0 and 1."""

    key, title = "sigmoid", "Sigmoid"
    textbook_formula, slope_formula = "1 / (1 + exp(-z))", "a * (1 - a)"
    formula = "exp(min(z, 0)) / (1 + exp(-abs(z)))"

    def forward(self, z: Array, out: Array) -> None:
        np.divide(1, 1 + np.exp(-z), out=out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        np.multiply(a, 1 - a, out=out)


@ACTIVATIONS.register
class Tanh(Activation):
    """f(z) = tanh z: a smooth step from −1 to 1."""

    key, title = "tanh", "Tanh"
    formula, slope_formula = "tanh(z)", "1 - a**2"

    def forward(self, z: Array, out: Array) -> None:
        np.tanh(z, out=out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        np.subtract(1, a * a, out=out)


@ACTIVATIONS.register
class ReLU(Activation):
    """f(z) = max(0, z): passes positive sums and blocks the rest."""

    key, title, initializer = "relu", "ReLU", "he"
    has_corner = True
    formula, slope_formula = "max(z, 0)", "1 if z > 0 else 0"

    def forward(self, z: Array, out: Array) -> None:
        out.fill(0)  # NumPy compares with an array of zeros three times faster than with 0
        np.maximum(z, out, out=out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        out[...] = z > 0


@ACTIVATIONS.register
class LeakyReLU(Activation):
    """f(z) = max(0.01 z, z): a ReLU whose blocked side still passes a little gradient."""

    key, title, initializer = "leaky_relu", "Leaky ReLU", "he"
    has_corner = True
    formula, slope_formula = "max(z, 0.01 * z)", "1 if z > 0 else 0.01"

    def forward(self, z: Array, out: Array) -> None:
        np.maximum(z, 0.01 * z, out=out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        np.maximum(z > 0, 0.01, out=out, dtype=out.dtype)


@ACTIVATIONS.register
class ELU(Activation):
    """f(z) = z above 0 and exp(z) − 1 below: a ReLU that levels off smoothly at −1."""

    key, title, initializer = "elu", "ELU", "he"
    textbook_formula, slope_formula = "z if z > 0 else exp(z) - 1", "1 if z > 0 else a + 1"
    formula = "max(z, exp(min(z, 0)) - 1)"

    def forward(self, z: Array, out: Array) -> None:
        np.maximum(z, np.exp(np.minimum(z, 0)) - 1, out=out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        np.add(np.minimum(a, 0), 1, out=out)


@ACTIVATIONS.register
class GELU(Activation):
    """f(z) = z (1 + tanh(√(2/π) (z + 0.044715 z³))) / 2: a smooth ReLU with a small dip."""

    key, title, initializer = "gelu", "GELU", "he"
    scale, cubic = (2 / np.pi) ** 0.5, 0.044715
    tanh_formula = f"tanh({scale} * (z + {cubic} * z**3))"
    textbook_formula = f"z * (1 + {tanh_formula}) / 2"
    slope_formula = (
        f"(1 + {tanh_formula}) / 2 + a * (1 - {tanh_formula}) * {scale} * (1 + {3 * cubic} * z**2)"
    )
    formula = textbook_formula.replace("z**3", "z * z * z")

    def tanh(self, z: Array) -> Array:
        return np.tanh(self.scale * z * (1 + self.cubic * z * z))

    def forward(self, z: Array, out: Array) -> None:
        out[...] = z * (1 + self.tanh(z)) / 2

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        t = self.tanh(z)
        out[...] = (1 + t) / 2 + a * (1 - t) * self.scale * (1 + 3 * self.cubic * z * z)


@ACTIVATIONS.register
class SiLU(Activation):
    """f(z) = z · sigmoid(z): a smooth ReLU, also called swish."""

    key, title, initializer = "silu", "SiLU", "he"
    textbook_formula, slope_formula = "z * sigmoid(z)", "a + sigmoid(z) * (1 - a)"
    formula = "z * (1 + tanh(z / 2)) / 2"

    def forward(self, z: Array, out: Array) -> None:
        np.multiply(z, sigmoid(z), out=out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        np.add(a, sigmoid(z) * (1 - a), out=out)


@ACTIVATIONS.register
class Softplus(Activation):
    """f(z) = log(1 + exp z): a ReLU with its corner rounded off."""

    key, title, initializer = "softplus", "Softplus", "he"
    textbook_formula, slope_formula = "log(1 + exp(z))", "sigmoid(z)"
    formula = "max(z, 0) + log(1 + exp(-abs(z)))"

    def forward(self, z: Array, out: Array) -> None:
        # The same function, in a form whose exp cannot overflow.
        np.add(np.maximum(z, 0), np.log1p(np.exp(-np.abs(z))), out=out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        out[...] = sigmoid(z)


@ACTIVATIONS.register
class Sine(Activation):
    """f(z) = sin z: suits patterns that repeat."""

    key, title = "sine", "Sine"
    formula, slope_formula = "sin(z)", "cos(z)"

    def forward(self, z: Array, out: Array) -> None:
        np.sin(z, out=out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        np.cos(z, out=out)


@ACTIVATIONS.register
class Step(Activation):
    """f(z) = 1 above 0, else 0: the perceptron's yes or no. It has no slope to learn from."""

    key, title, has_corner = "step", "Step", True
    textbook_formula, slope_formula = "1 if z > 0 else 0", "0"
    formula = "max(z, 0) / max(z, 1e-30)"

    def forward(self, z: Array, out: Array) -> None:
        out[...] = z > 0

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        out[...] = 0


@ACTIVATIONS.register
class Softmax(Activation):
    """f(z) = exp z / Σ exp z: turns a layer's sums into probabilities that add up to 1."""

    key, title = "softmax", "Softmax"
    textbook_formula, slope_formula = "exp(z) / total", "a * (1 - a)"  # total = Σ exp z

    def forward(self, z: Array, out: Array) -> None:
        # Taking the largest sum off all of them changes nothing, and keeps exp from overflowing.
        np.exp(z - np.maximum.reduce(z), out=out)
        out /= np.add.reduce(out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        """Each output's slope along its own sum."""
        np.multiply(a, 1 - a, out=out)

    def backward(self, z: Array, a: Array, gradient: Array) -> Array:
        """Every output depends on every sum, so the chain rule has a term for each of them."""
        return a * (gradient - (a * gradient).sum(axis=0))
