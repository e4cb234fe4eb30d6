"""One neuron's working through batch or layer normalisation. A layer without it has none."""

from collections.abc import Callable

import numpy as np

from mlpstudio.analysis.backprop.expressions import worked
from mlpstudio.analysis.backprop.formula import Formula, Quantity, Term, long_mean, term
from mlpstudio.analysis.backprop.quantities import Neuron
from mlpstudio.analysis.trace import NormTrace
from mlpstudio.arrays import Array


def forward(neuron: Neuron) -> list[Formula]:
    norm = neuron.values.norm
    if norm is None:
        return []
    known, over = _known(neuron, norm), _over(neuron)
    if norm.peers is None:
        statistics = [
            Formula(key, f"Running {name}", known[name], rule=r"\text{{kept from training}}")
            for key, name in (("mean_sum", "mean"), ("variance", "variance"))
        ]
    else:
        sums = norm.peers.sums[neuron.unit]
        squares = np.square(sums - known["mean"].value)
        statistics = [
            long_mean("mean_sum", f"Mean {over}", known["mean"], sums, _peer(neuron, "s", sums)),
            long_mean(
                "variance",
                f"Variance {over}",
                known["variance"],
                squares,
                _peer(neuron, "(s − μ)²", squares),
            ),
        ]
    rule = "(s - mean) / sqrt(variance + epsilon)"
    scaled = term(known["gain"], known["normalised"]), term(known["shift"])
    return [
        *statistics,
        worked("normalised", "Normalised", known["normalised"], rule, known),
        Formula("scaled", "Gain and shift", neuron.z, scaled),
    ]


def backward(neuron: Neuron) -> list[Formula]:
    norm = neuron.values.norm
    if norm is None:
        return []
    known = _known(neuron, norm)
    through_gain = term(known["gain"], neuron.z_gradient)
    known["g"] = known["normalised"]._replace(value=through_gain.value, gradient=True)
    formulas = [Formula("normalised_gradient", "Through the gain", known["g"], (through_gain,))]
    rule = "g / sqrt(variance + epsilon)"
    if norm.peers is not None:
        # The sum also moves μ and σ, and through them every value that they were taken over.
        rule = "(g - via_mean - normalised * via_variance) / sqrt(variance + epsilon)"
        gradients, normalised = (
            norm.peers.gradients[neuron.unit],
            norm.peers.normalised[neuron.unit],
        )
        gradient_of, value_of = _peer(neuron, "ŝ", gradients, True), _peer(neuron, "ŝ", normalised)

        def product(place: int) -> Term:
            return term(*value_of(place).factors, *gradient_of(place).factors)

        for key, letter, values, make in (
            ("via_mean", "p", gradients, gradient_of),
            ("via_variance", "q", gradients * normalised, product),
        ):
            title = key.replace("via_", "Through the ")
            known[key] = Quantity(letter, float(values.mean()), meaning=f"{title}, {_over(neuron)}")
            formulas.append(long_mean(key, title, known[key], values, make))
    return [*formulas, worked("delta", "Chain rule", neuron.delta, rule, known)]


def _known(neuron: Neuron, norm: NormTrace) -> dict[str, Quantity]:
    layer, unit = neuron.layer, neuron.unit
    assert layer.norm is not None
    return {
        "s": neuron.sum,
        "mean": Quantity("μ", float(norm.mean[unit])),
        "variance": Quantity("σ²", float(norm.variance[unit])),
        "epsilon": Quantity("ε", layer.norm.epsilon, meaning="Keeps the root above 0"),
        "normalised": neuron.own("ŝ", norm.normalised),
        "gain": neuron.own("γ", layer.parameters["gains"]),
        "shift": neuron.own("β", layer.parameters["shifts"]),
    }


def _over(neuron: Neuron) -> str:
    return "over the batch" if neuron.layer.statistics else "over the layer"


def _peer(
    neuron: Neuron, letter: str, values: Array, gradient: bool = False
) -> Callable[[int], Term]:
    """Terms for this neuron in each row of the batch, or for each neuron of the layer."""

    def make(place: int) -> Term:
        quantity = Quantity(letter, float(values[place]), None, (place + 1,), gradient)
        if neuron.layer.statistics:
            return term(quantity._replace(meaning=f"For place {place + 1} in the batch"))
        return term(quantity._replace(layer=neuron.number + 1 if len(letter) == 1 else None))

    return make
