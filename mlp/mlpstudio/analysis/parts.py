"""The short names of a network's neurons, weights and biases."""

import re
from typing import Literal, NamedTuple

from mlpstudio.errors import StudioError
from mlpstudio.nn.network import Network

Kind = Literal["neuron", "bias", "weight"]
_KINDS: dict[str, Kind] = {"h": "neuron", "b": "bias", "w": "weight"}


class Place(NamedTuple):
    """Everything counts from 0."""

    kind: Kind
    layer: int
    unit: int
    source: int  # of a weight

    def index_in(self, network: Network) -> int:
        """In `network.parameters`. A neuron stands for its bias."""
        source = self.source if self.kind == "weight" else network.layers[self.layer].inputs
        return network.index_of(self.layer, source, self.unit)


def place_named(network: Network, name: str) -> Place:
    """As the formulas write it, counting from 1: "w1.2.3" is the weight in layer 1 from source 2
    to unit 3, "b1.3" is that unit's bias, and "h1.3" is the unit itself."""
    if re.fullmatch(r"(w\d+\.|[bh])\d+\.\d+", name):
        layer, *sources, unit = (int(each) - 1 for each in re.findall(r"\d+", name))
        source = sources[0] if sources else 0
        if 0 <= layer < len(network.layers):
            inputs, units = network.layers[layer].weights.shape
            if 0 <= source < inputs and 0 <= unit < units:
                return Place(_KINDS[name[0]], layer, unit, source)
    raise StudioError(f"This network has no part {name!r}; parts read like w1.2.3, b1.3 or h1.3.")
