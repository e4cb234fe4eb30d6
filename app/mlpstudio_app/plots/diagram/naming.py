"""What the parts of a network are called, and their exact values in words."""

import copy
import re
from functools import cached_property
from typing import Literal

import numpy as np

from mlpstudio.analysis.trace import locate
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.diagram.layout import Part
from mlpstudio_app.widgets.abbreviations import abbreviated
from mlpstudio_app.widgets.text import class_titles

MAX_LISTED_WEIGHTS = 8
SHORT = 18  # characters of a name in a list, a key or an axis title
Kind = Literal["neuron", "bias", "weight", "gain", "shift"]
KINDS: dict[str, Kind] = {"h": "neuron", "b": "bias", "w": "weight", "g": "gain", "s": "shift"}
OF_A_NEURON: tuple[Kind, ...] = ("bias", "gain", "shift")  # as they follow its weights


class Names:
    def __init__(self, model: Model) -> None:
        dataset, self._network = model.dataset, model.network
        self.inputs = [feature.name for feature in model.preparation.describe(dataset.schema)]
        classes = class_titles(dataset.schema)[-model.network.outputs :]
        # In formulas y is the target, so the output that predicts it needs another name.
        self.outputs = classes or ["ŷ" if name == "y" else name for name in dataset.schema.targets]
        self._scaled = model.project.data.scale

    @cached_property
    def short(self) -> "Names":
        """The same, for where there is little room."""
        names = copy.copy(self)
        names.inputs, names.outputs = (
            abbreviated(each, SHORT) for each in (self.inputs, self.outputs)
        )
        return names

    def neuron(self, layer: int, unit: int) -> str:
        if layer < 0:
            return self.inputs[unit]
        if layer == len(self._network.layers) - 1:
            return f"output {self.outputs[unit]}".removesuffix(" ŷ")
        return f"h{layer + 1}.{unit + 1}"

    def sources(self, layer: int) -> list[str]:
        """What a unit of this layer has a parameter for, in the order of `Network.index_of`."""
        own = self._network.layers[layer]
        inputs = [self.neuron(layer - 1, unit) for unit in range(own.inputs)]
        return [*inputs, *kinds_in(own)]

    def of(self, part: Part) -> str:
        name = self.neuron(part.layer, part.unit)
        if part.kind == "weight":
            return f"weight {self.neuron(part.layer - 1, part.source)} → {name}"
        return name if part.kind == "neuron" else f"{part.kind} of {name}"

    def facts(self, part: Part, network: Network) -> list[str]:
        if part.kind != "neuron":
            value = network.parameters[parameter_index(network, part)]
            return [self.of(part), f"{value:.7g}"]
        if part.layer < 0:
            return [f"input {self.of(part)}" + ", scaled" * self._scaled]
        layer = network.layers[part.layer]
        weights = layer.weights[:, part.unit]
        listed = np.sort(np.argsort(-np.abs(weights))[:MAX_LISTED_WEIGHTS]).tolist()
        inputs = "scaled inputs" if self._scaled and part.layer == 0 else "inputs"
        lines = [self.of(part), f"{layer.activation.title} of this sum of its {inputs}:"]
        lines += [f"{weights[at]:+.5g} × {self.neuron(part.layer - 1, at)}" for at in listed]
        if len(weights) > len(listed):
            lines.append(f"{len(weights) - len(listed):,} terms with smaller weights")
        lines.append(f"{layer.biases[part.unit]:+.5g} (bias)")
        if layer.norm:
            gain, shift = (layer.parameters[name][part.unit] for name in ("gains", "shifts"))
            lines.append(f"after {layer.norm.key} norm, with gain {gain:.4g} and shift {shift:.4g}")
        if layer.has_skip:
            lines.append(f"and then + {self.neuron(part.layer - 1, part.unit)}, by the skip")
        return lines


def kinds_in(layer: Layer) -> tuple[Kind, ...]:
    """What each of its neurons learns besides its weights."""
    return OF_A_NEURON[: len(layer.parameters) - 1]


def layout_of(network: Network) -> list[tuple[int, ...]]:
    """Equal for networks in which an index means the same parameter."""
    return [array.shape for layer in network.layers for array in layer.parameters.values()]


def parameter_index(network: Network, part: Part) -> int:
    """A neuron stands for its bias."""
    beyond = OF_A_NEURON.index(part.kind) if part.kind in OF_A_NEURON else 0
    source = part.source if part.kind == "weight" else network.layers[part.layer].inputs + beyond
    return network.index_of(part.layer, source, part.unit)


def part_of(network: Network, index: int) -> Part:
    layer, source, unit = locate(network, index)
    beyond = source - network.layers[layer].inputs
    return (
        Part("weight", layer, unit, source)
        if beyond < 0
        else Part(OF_A_NEURON[beyond], layer, unit)
    )


def name_of(part: Part) -> str:
    """The reverse of `part_named`."""
    letter = next(letter for letter, kind in KINDS.items() if kind == part.kind)
    source = f"{part.source + 1}." * (part.kind == "weight")
    return f"{letter}{part.layer + 1}.{source}{part.unit + 1}"


def part_named(network: Network, name: str) -> Part:
    """As the formulas write it, counting from 1: "w1.2.3" is the weight in layer 1 from source 2
    to unit 3, "h1.3" is that unit, and "b1.3", "g1.3" and "s1.3" are its bias, gain and shift."""
    if re.fullmatch(r"(w\d+\.|[bhgs])\d+\.\d+", name):
        layer, *sources, unit = (int(each) - 1 for each in re.findall(r"\d+", name))
        source, kind = sources[0] if sources else 0, KINDS[name[0]]
        if 0 <= layer < len(network.layers):
            own = network.layers[layer]
            exists = kind in ("neuron", "weight", *kinds_in(own))
            if exists and 0 <= source < own.inputs and 0 <= unit < own.units:
                return Part(kind, layer, unit, source)
    raise StudioError(f"This network has no part {name!r}; parts read like w1.2.3, b1.3 or h1.3.")
