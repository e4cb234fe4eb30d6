"""One neuron's working on the way forward, and its part of the loss."""

import numpy as np

from mlpstudio.analysis.backprop import normalisation
from mlpstudio.analysis.backprop.expressions import stated
from mlpstudio.analysis.backprop.formula import Formula, Quantity, Term, long_sum, term
from mlpstudio.analysis.backprop.quantities import Neuron


def forward(neuron: Neuron) -> list[Formula]:
    layer, values = neuron.layer, neuron.values
    formulas = [_weighted_sum(neuron), *normalisation.forward(neuron), _activation(neuron)]
    if values.kept is not None:
        passed = term(neuron.a, neuron.own("m", values.kept))
        result = neuron.a._replace(letter="ã", value=passed.value)
        formulas.append(Formula("dropout", "Dropout", result, (passed,)))
    if layer.has_skip:
        both = term(formulas[-1].result), term(neuron.input(neuron.unit))
        formulas.append(Formula("skip", "Skip connection", neuron.own("h", values.passed_on), both))
    return [*formulas, _loss(neuron)] if layer.is_last else formulas


def _weighted_sum(neuron: Neuron) -> Formula:
    def product(source: int) -> Term:
        return term(neuron.weight(source), neuron.input(source))

    products = neuron.layer.weights[:, neuron.unit] * neuron.values.inputs
    bias = term(neuron.own("b", neuron.layer.biases))
    return long_sum("sum", "Weighted sum", neuron.sum, products, product, bias)


def _activation(neuron: Neuron) -> Formula:
    activation, known = neuron.layer.activation, {"z": neuron.z}
    expression = activation.textbook_formula or getattr(activation, "formula", "")
    if "total" in expression:
        total = float(np.exp(neuron.values.preactivations, dtype=float).sum())
        known["total"] = Quantity("Σ exp z", total, meaning="Total over the layer")
    return stated("activation", activation.title, neuron.a, expression, known, activation.title)


def _loss(neuron: Neuron) -> Formula:
    loss, parts = neuron.trace.loss_function, neuron.trace.losses
    result = Quantity("L", float(parts[neuron.unit]), None, (neuron.unit + 1,) * (len(parts) > 1))
    return stated("loss", loss.title, result, *neuron.of_loss(loss.formula), loss.title, "ay")
