"""Activation functions, each beside its derivative.

Arrays have one row per unit and one column per sample. Results are written into `out`, because at
these sizes allocating an array costs as much as the arithmetic.
"""

from functools import lru_cache
from typing import Annotated, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator

from mlpstudio.arrays import Array
from mlpstudio.registry import Registered, Registry

# NumPy converts a Python number on every call, which doubles the time of a small operation.
ZERO = np.zeros((), np.float32)
ONE = np.ones((), np.float32)
# And its maximum is three times faster between two arrays than between an array and a number.
_zeros = lru_cache(maxsize=32)(np.zeros)


class Activation(Registered):
    initializer: ClassVar[str] = "xavier"
    # f(z) as an expression that cannot overflow. The exports translate it into their languages.
    formula: ClassVar[str]

    def forward(self, z: Array, out: Array) -> None:
        """Write the outputs a = f(z) for the weighted sums z."""
        raise NotImplementedError

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        """Write f'(z), from whichever of z and a is cheaper."""
        raise NotImplementedError

    def backward(self, z: Array, a: Array, gradient: Array, out: Array) -> None:
        """The chain rule: turn `gradient`, dLoss/da, into dLoss/dz."""
        self.derivative(z, a, out)
        out *= gradient

    def __call__(self, z: ArrayLike) -> Array:
        z = np.asarray(z)
        out = np.empty(z.shape, np.result_type(z, np.float32))
        with np.errstate(over="ignore"):
            self.forward(z, out)
        return out


ACTIVATIONS = Registry[Activation]("activation")
ActivationKey = Annotated[str, AfterValidator(ACTIVATIONS.known)]


@ACTIVATIONS.register
class Identity(Activation):
    """f(z) = z: no bend at all, the usual output for predicting a number."""

    key, title = "identity", "Linear"
    formula = "z"

    def forward(self, z: Array, out: Array) -> None:
        out[...] = z

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        out.fill(1)


@ACTIVATIONS.register
class Sigmoid(Activation):
    """f(z) = 1 / (1 + exp(−z)): squashes any number to between 0 and 1."""

    key, title = "sigmoid", "Sigmoid"
    formula = "exp(min(z, 0)) / (1 + exp(-abs(z)))"

    def forward(self, z: Array, out: Array) -> None:
        np.exp(np.negative(z, out), out)
        out += ONE
        np.divide(ONE, out, out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        """a (1 − a)"""
        np.subtract(ONE, a, out)
        out *= a


@ACTIVATIONS.register
class Tanh(Activation):
    """f(z) = tanh z: a smooth step from −1 to 1."""

    key, title = "tanh", "Tanh"
    formula = "tanh(z)"

    def forward(self, z: Array, out: Array) -> None:
        np.tanh(z, out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        """1 − a²"""
        np.subtract(ONE, np.square(a, out), out)


@ACTIVATIONS.register
class ReLU(Activation):
    """f(z) = max(0, z): passes positive sums and blocks the rest."""

    key, title, initializer = "relu", "ReLU", "he"
    formula = "max(z, 0)"

    def forward(self, z: Array, out: Array) -> None:
        np.maximum(z, _zeros(out.shape, out.dtype), out=out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        out[...] = z > ZERO


@ACTIVATIONS.register
class LeakyReLU(Activation):
    """f(z) = max(0.01 z, z): a ReLU whose blocked side still passes a little gradient."""

    key, title, initializer = "leaky_relu", "Leaky ReLU", "he"
    formula = "max(z, 0.01 * z)"
    slope = 0.01

    def forward(self, z: Array, out: Array) -> None:
        np.maximum(z, np.multiply(z, self.slope, out), out=out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        out[...] = z > ZERO
        out *= 1 - self.slope
        out += self.slope


@ACTIVATIONS.register
class ELU(Activation):
    """f(z) = z above 0 and exp(z) − 1 below: a ReLU that levels off smoothly at −1."""

    key, title, initializer = "elu", "ELU", "he"
    formula = "max(z, exp(min(z, 0)) - 1)"

    def forward(self, z: Array, out: Array) -> None:
        np.exp(np.minimum(z, ZERO, out=out), out)
        out -= ONE
        np.maximum(z, out, out=out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        """1 above 0, and exp(z) = a + 1 below."""
        np.minimum(a, ZERO, out=out)
        out += ONE


@ACTIVATIONS.register
class GELU(Activation):
    """f(z) = z (1 + tanh(√(2/π) (z + 0.044715 z³))) / 2: a smooth ReLU with a small dip."""

    key, title, initializer = "gelu", "GELU", "he"
    formula = "z * (1 + tanh(0.7978845608028654 * (z + 0.044715 * z * z * z))) / 2"
    scale, cubic = (2 / np.pi) ** 0.5, 0.044715

    def _gate(self, z: Array) -> Array:
        gate: Array = 0.5 + 0.5 * np.tanh(self.scale * z * (ONE + self.cubic * z * z))
        return gate

    def forward(self, z: Array, out: Array) -> None:
        np.multiply(z, self._gate(z), out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        gate = self._gate(z)
        np.add(gate, 2 * self.scale * a * (ONE - gate) * (ONE + 3 * self.cubic * z * z), out)


@ACTIVATIONS.register
class SiLU(Activation):
    """f(z) = z · sigmoid(z): a smooth ReLU, also called swish."""

    key, title, initializer = "silu", "SiLU", "he"
    formula = "z * (1 + tanh(z / 2)) / 2"
    gate = Sigmoid()

    def forward(self, z: Array, out: Array) -> None:
        self.gate.forward(z, out)
        out *= z

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        """a + sigmoid(z) (1 − a)"""
        self.gate.forward(z, out)
        out *= ONE - a
        out += a


@ACTIVATIONS.register
class Softplus(Activation):
    """f(z) = log(1 + exp z): a ReLU with its corner rounded off."""

    key, title, initializer = "softplus", "Softplus", "he"
    formula = "max(z, 0) + log(1 + exp(-abs(z)))"
    slope = Sigmoid()

    def forward(self, z: Array, out: Array) -> None:
        np.log1p(np.exp(-np.abs(z), out), out)  # this form cannot overflow
        out += np.maximum(z, ZERO)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        self.slope.forward(z, out)


@ACTIVATIONS.register
class Sine(Activation):
    """f(z) = sin z: suits patterns that repeat."""

    key, title = "sine", "Sine"
    formula = "sin(z)"

    def forward(self, z: Array, out: Array) -> None:
        np.sin(z, out)

    def derivative(self, z: Array, a: Array, out: Array) -> None:
        np.cos(z, out)


@ACTIVATIONS.register
class Softmax(Activation):
    """f(z) = exp z / Σ exp z: turns a layer's sums into probabilities that add up to 1."""

    key, title = "softmax", "Softmax"

    def forward(self, z: Array, out: Array) -> None:
        np.subtract(z, np.maximum.reduce(z), out)  # same result, and exp cannot overflow
        np.exp(out, out)
        out /= np.add.reduce(out)

    def backward(self, z: Array, a: Array, gradient: Array, out: Array) -> None:
        """Every output depends on every sum, so the rule is a (g − Σ a g)."""
        np.multiply(a, gradient, out)
        np.subtract(gradient, np.add.reduce(out), out)
        out *= a
