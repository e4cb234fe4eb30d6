"""What the parts of a network are called, and their exact values in words."""

import numpy as np

from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.diagram.layout import Part
from mlpstudio_app.widgets.text import class_titles

MAX_LISTED_WEIGHTS = 8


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
        return [*lines, f"{layer.biases[part.unit]:+.5g} (bias)"]


def parameter_index(network: Network, part: Part) -> int:
    """A neuron stands for its bias."""
    source = part.source if part.kind == "weight" else network.layers[part.layer].inputs
    return network.index_of(part.layer, source, part.unit)


def part_of(network: Network, index: int) -> Part:
    layer = 0
    while index >= network.layers[layer].parameters.size:
        index -= network.layers[layer].parameters.size
        layer += 1
    source, unit = divmod(index, network.layers[layer].units)
    if source == network.layers[layer].inputs:
        return Part("bias", layer, unit)
    return Part("weight", layer, unit, source)
