"""A network's neurons, weights and biases as things to point at, and their short names."""

import re
from typing import Literal, NamedTuple

from mlpstudio.analysis.trace import locate
from mlpstudio.errors import StudioError
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.network import Network

Kind = Literal["neuron", "bias", "weight", "gain", "shift"]
KINDS: dict[str, Kind] = {"h": "neuron", "b": "bias", "w": "weight", "g": "gain", "s": "shift"}
OF_A_NEURON: tuple[Kind, ...] = ("bias", "gain", "shift")  # as they follow its weights


class Part(NamedTuple):
    """Something to point at. An input is a neuron of layer −1."""

    kind: Kind
    layer: int
    unit: int
    source: int = 0  # for a weight: the unit that it comes from


def kinds_in(layer: Layer) -> tuple[Kind, ...]:
    """What each of its neurons learns besides its weights."""
    return OF_A_NEURON[: len(layer.parameters) - 1]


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
    lack = f"This network has no part {name!r}" if name else "No part is named"
    raise StudioError(f"{lack}; parts read like w1.2.3, b1.3 or h1.3.")
