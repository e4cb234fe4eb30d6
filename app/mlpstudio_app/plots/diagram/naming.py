"""What the parts of a network are called, and their exact values in words."""

import re
from typing import Literal

import numpy as np

from mlpstudio.analysis.trace import locate
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.diagram.layout import Part
from mlpstudio_app.widgets.text import class_titles

MAX_LISTED_WEIGHTS = 8
KINDS: dict[str, Literal["neuron", "bias", "weight"]] = {"h": "neuron", "b": "bias", "w": "weight"}


class Names:
    def __init__(self, model: Model) -> None:
        dataset, self._network = model.dataset, model.network
        self.inputs = [feature.name for feature in model.preparation.describe(dataset.schema)]
        classes = class_titles(dataset.schema)[-model.network.outputs :]
        self.outputs = classes or list(dataset.schema.targets)
        self._scaled = model.project.data.scale

    def neuron(self, layer: int, unit: int) -> str:
        if layer < 0:
            return self.inputs[unit]
        if layer == len(self._network.layers) - 1:
            return f"output {self.outputs[unit]}"
        return f"h{layer + 1}.{unit + 1}"

    def sources(self, layer: int) -> list[str]:
        """What a unit of this layer has a parameter for, in the order of `Network.index_of`."""
        own = self._network.layers[layer]
        inputs = [self.neuron(layer - 1, unit) for unit in range(own.inputs)]
        return [*inputs, "bias", *["gain", "shift"] * bool(own.norm)]

    def of(self, part: Part) -> str:
        name = self.neuron(part.layer, part.unit)
        if part.kind == "weight":
            return f"weight {self.neuron(part.layer - 1, part.source)} → {name}"
        return f"bias of {name}" if part.kind == "bias" else name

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


def parameter_index(network: Network, part: Part) -> int:
    """A neuron stands for its bias."""
    source = part.source if part.kind == "weight" else network.layers[part.layer].inputs
    return network.index_of(part.layer, source, part.unit)


def part_of(network: Network, index: int) -> Part:
    layer, source, unit = locate(network, index)
    if source == network.layers[layer].inputs:
        return Part("bias", layer, unit)
    return Part("weight", layer, unit, source)


def name_of(part: Part) -> str:
    """The reverse of `part_named`."""
    layer, unit = part.layer + 1, part.unit + 1
    if part.kind == "weight":
        return f"w{layer}.{part.source + 1}.{unit}"
    return f"{'b' if part.kind == 'bias' else 'h'}{layer}.{unit}"


def part_named(network: Network, name: str) -> Part:
    """As the formulas write it, counting from 1: "w1.2.3" is the weight in layer 1 from source 2
    to unit 3, "b1.3" is that unit's bias, and "h1.3" is the unit itself."""
    if re.fullmatch(r"(w\d+\.|[bh])\d+\.\d+", name):
        layer, *sources, unit = (int(each) - 1 for each in re.findall(r"\d+", name))
        source = sources[0] if sources else 0
        if 0 <= layer < len(network.layers):
            inputs, units = network.layers[layer].weights.shape
            if 0 <= source < inputs and 0 <= unit < units:
                return Part(KINDS[name[0]], layer, unit, source)
    raise StudioError(f"This network has no part {name!r}; parts read like w1.2.3, b1.3 or h1.3.")
