"""The working behind any neuron, weight or bias of a traced row. Arguments count from 0."""

import re
from dataclasses import replace

import numpy as np

from mlpstudio.analysis.backprop.formula import (
    USUAL_DIGITS,
    Formula,
    Quantity,
    Term,
    digits_for,
    long_sum,
    term,
)
from mlpstudio.analysis.trace import RowTrace, locate
from mlpstudio.arrays import Array
from mlpstudio.nn.activations import Softmax
from mlpstudio.nn.network import Network

# In these rules {0} is the sum z, and {1} the output a.
SLOPES = {
    "identity": "1",
    "sigmoid": "{1} · (1 − {1})",
    "tanh": "1 − {1}²",
    "relu": "1 if {0} > 0, else 0",
    "leaky_relu": "1 if {0} > 0, else 0.01",
    "elu": "min({1}, 0) + 1",
    "silu": "{1} + sigmoid({0}) · (1 − {1})",
    "softplus": "sigmoid({0})",
    "sine": "cos({0})",
}
# The exports' forms of these avoid overflow, and would puzzle a reader.
TEXTBOOK_FORMS = {
    "sigmoid": "1 / (1 + exp(−{0}))",
    "gelu": "GELU({0})",
    "silu": "{0} · sigmoid({0})",
    "softplus": "ln(1 + exp({0}))",
    "elu": "{0} if {0} > 0, else exp({0}) − 1",
}
# One output's part of the loss, and its derivative. {0} is the output a, and {1} the target y.
LOSS_RULES = {
    "squared_error": ("({0} − {1})²", "2 · ({0} − {1})"),
    "half_squared_error": ("({0} − {1})² / 2", "{0} − {1}"),
    "absolute_error": ("|{0} − {1}|", "sign({0} − {1})"),
    "huber": ("huber({0} − {1})", "clip({0} − {1}, −1, 1)"),
    "binary_cross_entropy": (
        "−{1} · ln({0}) − (1 − {1}) · ln(1 − {0})",
        "(1 − {1}) / (1 − {0}) − {1} / {0}",
    ),
    "categorical_cross_entropy": ("−{1} · ln({0})", "−{1} / {0}"),
}


def parameter_quantity(network: Network, index: int) -> Quantity:
    layer, source, unit = locate(network, index)
    value = float(network.parameters[index])
    if source == network.layers[layer].inputs:
        return Quantity("b", value, layer + 1, (unit + 1,))
    return Quantity("w", value, layer + 1, (source + 1, unit + 1))


def neuron_formulas(trace: RowTrace, layer: int, unit: int) -> list[Formula]:
    """Forward and then backward. The keys, of which a neuron has only some, are in order:
    sum, activation, dropout, loss, output_gradient, slope, delta."""
    neuron = _Neuron(trace, layer, unit)
    return [*neuron.forward(), *neuron.backward()]


def parameter_formula(trace: RowTrace, index: int) -> Formula:
    """The last link of the chain rule: this row's gradient for one weight or bias."""
    layer, source, unit = locate(trace.network, index)
    neuron, parameter = _Neuron(trace, layer, unit), parameter_quantity(trace.network, index)
    link = (
        term(neuron.delta) if parameter.letter == "b" else term(neuron.input(source), neuron.delta)
    )
    result = parameter._replace(value=link.value, gradient=True)
    return Formula("gradient", "Chain rule", result, (link,))


class _Neuron:
    def __init__(self, trace: RowTrace, layer: int, unit: int) -> None:
        self.trace, self.number, self.unit = trace, layer, unit
        self.layer, self.values = trace.network.layers[layer], trace.layers[layer]
        self.is_output = layer == len(trace.layers) - 1
        self.z, self.a = self.own("z", self.values.sums), self.own("a", self.values.outputs)
        self.delta = self.own("δ", self.values.sum_gradient)

    def own(self, letter: str, values: Array) -> Quantity:
        return Quantity(letter, float(values[self.unit]), self.number + 1, (self.unit + 1,))

    def input(self, source: int) -> Quantity:
        value = float(self.values.inputs[source])
        if self.number == 0:
            return Quantity("x", value, None, (source + 1,))
        letter = "a" if self.trace.layers[self.number - 1].kept is None else "ã"
        return Quantity(letter, value, self.number, (source + 1,))

    def parameter(self, layer: int, source: int, unit: int) -> Quantity:
        network = self.trace.network
        return parameter_quantity(network, network.index_of(layer, source, unit))

    def target(self) -> Quantity:
        return Quantity("y", float(self.trace.target[self.unit]), None, (self.unit + 1,))

    def forward(self) -> list[Formula]:
        def product(source: int) -> Term:
            return term(self.parameter(self.number, source, self.unit), self.input(source))

        with np.errstate(all="ignore"):
            products = self.layer.weights[:, self.unit] * self.values.inputs
        bias = term(self.parameter(self.number, self.layer.inputs, self.unit))
        formulas = [long_sum("sum", "Weighted sum", self.z, products, product, bias)]
        formulas.append(self._activation())
        if self.values.kept is not None:
            passed = term(self.a, self.own("m", self.values.kept))
            result = self.a._replace(letter="ã", value=passed.value)
            formulas.append(Formula("dropout", "Dropout", result, (passed,)))
        if self.is_output:
            formulas.append(self._loss())
        return formulas

    def _activation(self) -> Formula:
        activation = self.layer.activation
        formula = Formula("activation", activation.title, self.a, arguments=(self.z,))
        if isinstance(activation, Softmax):
            with np.errstate(all="ignore"):
                total = Quantity("Σ exp z", float(np.exp(self.values.sums, dtype=float).sum()))
            formula, rule = replace(formula, arguments=(self.z, total)), "exp({0}) / {1}"
        else:
            plain = re.sub(r"\bz\b", "{0}", activation.formula).replace("*", "·")
            rule = TEXTBOOK_FORMS.get(activation.key, plain)
        # exp(z) hangs on z's decimals, however large z is.
        digits = digits_for(self.z.value, 1) if "exp" in rule else USUAL_DIGITS
        return replace(formula, rule=rule, rule_digits=digits)

    def _loss(self) -> Formula:
        loss, parts = self.trace.loss_function, self.trace.losses
        result = Quantity("L", float(parts[self.unit]), None, (self.unit + 1,) * (len(parts) > 1))
        return self._against_target("loss", loss.title, result, LOSS_RULES[loss.key][0])

    def _against_target(self, key: str, title: str, result: Quantity, rule: str) -> Formula:
        a, y = self.a, self.target()
        digits = digits_for(a.value, a.value - y.value)
        if "1 − {0}" in rule:
            digits = max(digits, digits_for(a.value, 1 - a.value))
        return Formula(key, title, result, rule=rule, arguments=(a, y), rule_digits=digits)

    def backward(self) -> list[Formula]:
        incoming = self.values.output_gradient
        if incoming is None:
            terms = term(self.a), term(self.target(), sign=-1)
            return [Formula("delta", "Loss and activation together", self.delta, terms)]
        blame = self.own("a", incoming)._replace(gradient=True)
        formulas = [self._output_gradient(blame)]
        if isinstance(self.layer.activation, Softmax):
            with np.errstate(all="ignore"):
                mean = Quantity("Σ a·∂L/∂a", float(self.values.outputs @ incoming))
            terms = term(self.a, blame), term(self.a, mean, sign=-1)
            return [*formulas, Formula("delta", "Chain rule through softmax", self.delta, terms)]
        slope, activation = self.own("f′", self.values.slopes), self.layer.activation
        rule = SLOPES.get(activation.key, activation.title + "′({0})")
        # Where a curve flattens, its slope is the small difference of two numbers near 1.
        digits = digits_for(1, slope.value) if "{1}" in rule or "cos" in rule else USUAL_DIGITS
        if activation.key == "sigmoid" and self.a.value < 0.5:
            digits = USUAL_DIGITS
        local = Formula("slope", "Local derivative", slope, rule=rule, arguments=(self.z, self.a))
        return [
            *formulas,
            replace(local, rule_digits=digits),
            Formula("delta", "Chain rule", self.delta, (term(blame, slope),)),
        ]

    def _output_gradient(self, result: Quantity) -> Formula:
        key, after, kept = "output_gradient", self.number + 1, self.values.kept
        if self.is_output:
            rule = LOSS_RULES[self.trace.loss_function.key][1]
            return self._against_target(key, "Slope of the loss", result, rule)
        mask = () if kept is None else (self.own("m", kept),)
        deltas = self.trace.layers[after].sum_gradient

        def product(unit: int) -> Term:
            delta = Quantity("δ", float(deltas[unit]), after + 1, (unit + 1,))
            return term(*mask, self.parameter(after, self.unit, unit), delta)

        with np.errstate(all="ignore"):
            weights = self.trace.network.layers[after].weights[self.unit]
            products = weights * deltas * term(*mask).value
        return long_sum(key, "Gradient from the next layer", result, products, product)
