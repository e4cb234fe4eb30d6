"""What the parts of a network are called, and their exact values in words."""

import copy
import re
from functools import cached_property

import numpy as np

from mlpstudio.analysis.parts import (
    Part,
    kinds_in,
    parameter_index,
)
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio_app.widgets.abbreviations import abbreviated
from mlpstudio_app.widgets.text import class_titles

MAX_LISTED_WEIGHTS = 8
SHORT = 18  # characters of a name in a list, a key or an axis title


class Names:
    def __init__(self, model: Model) -> None:
        dataset, self._model, self._network = model.dataset, model, model.network
        classes = class_titles(dataset.schema)[-model.network.outputs :]
        # In formulas y is the target, so the output that predicts it needs another name.
        self.outputs = classes or [
            re.sub(r"^y(?=\d*$)", "ŷ", name) for name in dataset.schema.targets
        ]
        self._scaled = model.project.data.scale

    @cached_property
    def inputs(self) -> list[str]:
        return self._model.feature_names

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
        return [*self.feeding(layer), *kinds_in(self._network.layers[layer])]

    def feeding(self, layer: int) -> list[str]:
        """The inputs or neurons whose values this layer weighs."""
        if layer == 0:
            return self.inputs
        return [self.neuron(layer - 1, unit) for unit in range(self._network.layers[layer].inputs)]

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


def layout_of(network: Network) -> list[tuple[int, ...]]:
    """Equal for networks in which an index means the same parameter."""
    return [array.shape for layer in network.layers for array in layer.parameters.values()]
