"""The working behind any neuron or parameter of a traced row. Arguments count from 0."""

import numpy as np

from mlpstudio.analysis.backprop.backward import backward
from mlpstudio.analysis.backprop.formula import Formula, term
from mlpstudio.analysis.backprop.forward import forward
from mlpstudio.analysis.backprop.quantities import Neuron, parameter_quantity
from mlpstudio.analysis.trace import RowTrace, locate


def neuron_formulas(trace: RowTrace, layer: int, unit: int) -> list[Formula]:
    """Forward and then backward. The keys, of which a neuron has only some, are in order:

    sum, mean_sum, variance, normalised, scaled, activation, dropout, skip, loss, passed_gradient,
    output_gradient, slope, z_gradient, normalised_gradient, via_mean, via_variance, delta
    """
    neuron = Neuron(trace, layer, unit)
    with np.errstate(all="ignore"):
        return [*forward(neuron), *backward(neuron)]


def parameter_formula(trace: RowTrace, index: int) -> Formula:
    """The last link of the chain rule: this row's gradient for one parameter."""
    layer, source, unit = locate(trace.network, index)
    neuron, parameter = Neuron(trace, layer, unit), parameter_quantity(trace.network, index)
    if parameter.letter == "w":
        link = term(neuron.input(source), neuron.delta)
    elif parameter.letter == "γ" and neuron.values.norm:
        link = term(neuron.own("ŝ", neuron.values.norm.normalised), neuron.z_gradient)
    else:
        link = term(neuron.delta if parameter.letter == "b" else neuron.z_gradient)
    result = parameter._replace(value=link.value, gradient=True)
    return Formula("gradient", "Chain rule", result, (link,))
