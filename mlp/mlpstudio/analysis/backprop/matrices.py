"""A whole layer's working as matrices. A vector is a column, and W has one row per input and one
column per unit, as `Layer.weights` does."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mlpstudio.analysis.backprop.formula import Quantity, without_markup
from mlpstudio.analysis.backprop.quantities import PARAMETERS, passed_letter
from mlpstudio.analysis.trace import NextStep, RowTrace
from mlpstudio.arrays import Array
from mlpstudio.nn.activations import Softmax


@dataclass(frozen=True, eq=False)
class Matrix:
    letter: str
    numbers: Array  # before any transposing: a vector, a matrix, or one number
    layer: int | None = None  # counts from 1
    gradient: bool = False  # stands for ∂L/∂(this)
    transposed: bool = False

    @property
    def T(self) -> "Matrix":
        return replace(self, transposed=not self.transposed)

    @property
    def values(self) -> Array:
        """As it stands in the equation, with rows and columns."""
        values = self.numbers.reshape(-1, 1) if self.numbers.ndim < 2 else self.numbers
        return values.T if self.transposed else values

    @property
    def name(self) -> Quantity:
        return Quantity(self.letter, np.nan, self.layer, gradient=self.gradient)

    def cell(self, row: int, column: int) -> Quantity:
        place = ((column, row) if self.transposed else (row, column))[: self.numbers.ndim]
        letter, units = self.letter.replace("W", "w"), tuple(at + 1 for at in place)
        return Quantity(letter, float(self.numbers[place]), self.layer, units, self.gradient)


class MatrixFormula(NamedTuple):
    """In the `rule`, {0}, {1}, ... stand for the `arguments`. A dot is the matrix product, and ⊙,
    ÷ and functions work on each entry."""

    key: str
    title: str
    result: Matrix
    rule: str
    arguments: tuple[Matrix, ...]

    def __str__(self) -> str:
        def spell(matrix: Matrix) -> str:
            rows, columns = matrix.values.shape
            return f"{matrix.name.symbol}{'ᵀ' * matrix.transposed} [{rows}×{columns}]"

        right = self.rule.format(*map(spell, self.arguments))
        return f"{spell(self.result)} = {without_markup(right)}"


def _line(key: str, title: str, result: Matrix, rule: str, *arguments: Matrix) -> MatrixFormula:
    return MatrixFormula(key, title, result, rule, arguments)


def layer_matrices(trace: RowTrace, layer: int) -> list[MatrixFormula]:
    """Forward and then backward, with the keys of `neuron_formulas`."""
    with np.errstate(all="ignore"):
        matrices = _Layer(trace, layer)
        return [*matrices.forward(), *matrices.to_z(), *matrices.to_weights()]


class _Layer:
    def __init__(self, trace: RowTrace, number: int) -> None:
        self.trace, self.number = trace, number
        self.layer = trace.network.layers[number]
        self.values = values = trace.layers[number]
        self.x = Matrix(passed_letter(trace, number - 1), values.inputs, number or None)
        self.z, self.a = self.own("z", values.preactivations), self.own("a", values.outputs)
        self.y, self.delta = Matrix("y", trace.target), self.own("δ", values.sum_gradient)
        self.z_gradient = self.delta
        if values.norm:
            self.z_gradient = self.own("z", values.preactivation_gradient, gradient=True)
            self.deviation = Matrix("σ", values.norm.deviation)
            self.normalised = self.own("ŝ", values.norm.normalised)
            self.gain = self.own("γ", self.layer.parameters["gains"])

    def own(self, letter: str, numbers: Array, gradient: bool = False) -> Matrix:
        return Matrix(letter, numbers, self.number + 1, gradient)

    def forward(self) -> list[MatrixFormula]:
        layer, values, own = self.layer, self.values, self.own
        sums = own("s", values.sums) if values.norm else self.z
        weights, biases = own("W", layer.weights), own("b", layer.biases)
        lines = [_line("sum", "Weighted sums", sums, "{0} · {1} + {2}", weights.T, self.x, biases)]
        if values.norm:
            arguments = sums, Matrix("μ", values.norm.mean), self.deviation
            scaling = self.gain, self.normalised, own("β", layer.parameters["shifts"])
            lines += [
                _line("normalised", "Normalised", self.normalised, "({0} − {1}) ÷ {2}", *arguments),
                _line("scaled", "Gain and shift", self.z, "{0} ⊙ {1} + {2}", *scaling),
            ]
        lines.append(_line("activation", layer.activation.title, self.a, "f({0})", self.z))
        if values.kept is not None:
            dropped, mask = own("ã", values.outputs * values.kept), own("m", values.kept)
            lines.append(_line("dropout", "Dropout", dropped, "{0} ⊙ {1}", self.a, mask))
        if layer.has_skip:
            passed, branch = own("h", values.passed_on), lines[-1].result
            lines.append(_line("skip", "Skip connection", passed, "{0} + {1}", branch, self.x))
        if layer.is_last:
            title, total = self.trace.loss_function.title, Matrix("L", self.trace.losses.sum())
            lines.append(_line("loss", title, total, r"Σ \text{{loss}}({0}, {1})", self.a, self.y))
        return lines

    def to_z(self) -> list[MatrixFormula]:
        values, loss = self.values, self.trace.loss_function
        slope_of_loss = r"\text{{loss′}}({0}, {1})"
        if values.output_gradient is None:
            rule = "{0} − {1}" if loss.fused_formula == "a - y" else slope_of_loss
            return [_line("delta", loss.fused_title, self.delta, rule, self.a, self.y)]
        incoming = self.own("a", values.output_gradient, gradient=True)
        if self.layer.is_last:
            title = "Slope of the loss"
            lines = [_line("output_gradient", title, incoming, slope_of_loss, self.a, self.y)]
        else:
            lines = self._from_next_layer(incoming)
        rule, arguments = "{0} ⊙ {1}", [incoming, self.own("f′", values.slopes)]
        if isinstance(self.layer.activation, Softmax):
            total = Matrix("Σ a·∂L/∂a", np.dot(values.outputs, values.output_gradient))
            rule, arguments = "{0} ⊙ ({1} − {2})", [self.a, incoming, total]
        key = "z_gradient" if values.norm else "delta"
        return [*lines, _line(key, "Chain rule", self.z_gradient, rule, *arguments)]

    def _from_next_layer(self, incoming: Matrix) -> list[MatrixFormula]:
        values, later = self.values, _Layer(self.trace, self.number + 1)
        assert values.passed_gradient is not None
        passed = self.own(later.x.letter, values.passed_gradient, gradient=True)
        rule, arguments = "{0} · {1}", [later.own("W", later.layer.weights), later.delta]
        if later.layer.has_skip and later.values.passed_gradient is not None:
            rule += " + {2}"
            arguments.append(later.own("h", later.values.passed_gradient, gradient=True))
        title = "From the next layer"
        if passed.letter == "a":
            return [_line("output_gradient", title, incoming, rule, *arguments)]
        first = _line("passed_gradient", title, passed, rule, *arguments)
        if values.kept is None:
            return [first, _line("output_gradient", "Through the skip", incoming, "{0}", passed)]
        both = self.own("m", values.kept), passed
        return [first, _line("output_gradient", "Through dropout", incoming, "{0} ⊙ {1}", *both)]

    def to_weights(self) -> list[MatrixFormula]:
        values, norm, lines = self.values, self.values.norm, []
        if norm:
            through = self.own("ŝ", self.gain.numbers * values.preactivation_gradient, True)
            both = self.gain, self.z_gradient
            lines.append(
                _line("normalised_gradient", "Through the gain", through, "{0} ⊙ {1}", *both)
            )
            rule, arguments = "{0} ÷ {1}", [through, self.deviation]
            if norm.peers:
                gradients, normalised = norm.peers.gradients, norm.peers.normalised
                rule = "({0} − {2} − {3} ⊙ {4}) ÷ {1}"
                arguments += Matrix("p", gradients.mean(axis=1)), self.normalised
                arguments.append(Matrix("q", (gradients * normalised).mean(axis=1)))
            lines.append(_line("delta", "Through the normalisation", self.delta, rule, *arguments))
        result, title = self.own("W", values.weight_gradient, True), "Weight gradients"
        return [*lines, _line("gradient", title, result, "{0} · {1}", self.x, self.delta.T)]


def step_matrices(step: NextStep, layer: int, kind: str = "weight") -> list[MatrixFormula]:
    """The batch's mean gradient of a layer's weights, and the update of one kind of parameter."""
    place, number = list(PARAMETERS).index(kind), layer + 1
    letter = PARAMETERS[kind].replace("w", "W")
    old, new, gradient, is_frozen = (
        list(step.network.by_layer(vector)[layer].values())[place]
        for vector in (step.old, step.new, step.gradient, step.is_frozen)
    )
    inputs, deltas = step.inputs_and_deltas(layer)
    with np.errstate(all="ignore"):
        mean = Matrix("W", inputs @ deltas.T / step.traced, number, gradient=True)
        change = Matrix(f"Δ{letter}", new - old)
    title = "Mean over the batch" if step.traced == len(step.rows) else "Mean over its first rows"
    batch = Matrix("X", inputs), Matrix("Δ", deltas).T, Matrix("n", np.array(step.traced))
    rule, arguments = "{0} + {1}", [Matrix(letter, old, number), change]
    if is_frozen.any():
        rule, arguments = "{0}", arguments[:1]
    elif step.optimizer.key == "sgd":
        rule = "{0} − {1} · {2}"
        arguments[1:] = Matrix("η", np.array(step.rate)), Matrix(letter, gradient, number, True)
    update = "Frozen, so they stay" if is_frozen.any() else "Update"
    return [
        _line("mean", title, mean, "{0} · {1} ÷ {2}", *batch),
        _line("update", update, Matrix(f"{letter}′", new, number), rule, *arguments),
    ]
