"""One neuron's working on the way back, from the gradient that reaches it to its δ."""

import numpy as np

from mlpstudio.analysis.backprop import normalisation
from mlpstudio.analysis.backprop.expressions import stated
from mlpstudio.analysis.backprop.formula import Formula, Quantity, Term, long_sum, term
from mlpstudio.analysis.backprop.quantities import Neuron, passed_letter
from mlpstudio.nn.activations import Softmax


def backward(neuron: Neuron) -> list[Formula]:
    loss, incoming = neuron.trace.loss_function, neuron.values.output_gradient
    if incoming is None:
        name, rule = f"{loss.title}′", neuron.of_loss(loss.fused_formula)
        return [stated("delta", loss.fused_title, neuron.delta, *rule, name)]
    result = neuron.gradient("a", incoming)
    if neuron.layer.is_last:
        title, name = "Slope of the loss", f"{loss.title}′"
        rule = neuron.of_loss(loss.slope_formula)
        formulas = [stated("output_gradient", title, result, *rule, name, "ay")]
    else:
        formulas = _from_next_layer(neuron, result)
    return [*formulas, *_through_activation(neuron, result), *normalisation.backward(neuron)]


def _from_next_layer(neuron: Neuron, result: Quantity) -> list[Formula]:
    """Through the next layer's weights and any skip past it, and then through dropout."""
    trace, values, after = neuron.trace, neuron.values, neuron.number + 1
    assert values.passed_gradient is not None
    passed = neuron.gradient(passed_letter(trace, neuron.number), values.passed_gradient)

    def product(unit: int) -> Term:
        later = Neuron(trace, after, unit)
        return term(later.weight(neuron.unit), later.delta)

    products = trace.network.layers[after].weights[neuron.unit] * trace.layers[after].sum_gradient
    skipping = []
    if trace.network.layers[after].has_skip:
        past = trace.layers[after].passed_gradient
        assert past is not None
        skipping.append(term(Neuron(trace, after, neuron.unit).gradient("h", past)))
    title = "From the next layer and past it" if skipping else "From the next layer"
    if passed.letter == "a":
        return [long_sum("output_gradient", title, result, products, product, *skipping)]
    mask = () if values.kept is None else (neuron.own("m", values.kept),)
    through = "Back through dropout" if mask else "Back through the skip"
    return [
        long_sum("passed_gradient", title, passed, products, product, *skipping),
        Formula("output_gradient", through, result, (term(*mask, passed),)),
    ]


def _through_activation(neuron: Neuron, incoming: Quantity) -> list[Formula]:
    activation, values, a = neuron.layer.activation, neuron.values, neuron.a
    key = "z_gradient" if neuron.layer.norm else "delta"
    if isinstance(activation, Softmax):
        total = float(np.vdot(values.outputs, np.asarray(values.output_gradient)))
        mean = Quantity("Σ a·∂L/∂a", total, meaning="Total over the layer")
        terms = term(a, incoming), term(a, mean, sign=-1)
        return [Formula(key, "Chain rule through softmax", neuron.z_gradient, terms)]
    slope, known = neuron.own("f′", values.slopes), {"z": neuron.z, "a": a}
    name = f"{activation.title}′"
    return [
        stated("slope", "Local derivative", slope, activation.slope_formula, known, name, "z"),
        Formula(key, "Chain rule", neuron.z_gradient, (term(incoming, slope),)),
    ]
