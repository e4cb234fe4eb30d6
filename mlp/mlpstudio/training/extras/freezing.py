"""Parameters that training must leave as they are."""

import re
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator

from mlpstudio.errors import SettingError
from mlpstudio.nn.network import Network

BIASES = "biases"


def _checked(given: object) -> str:
    if not re.fullmatch(rf"{BIASES}|[1-9]\d?\d?", str(given)):
        raise SettingError("freeze", f"it takes {BIASES} and layer numbers, not {str(given)[:40]}")
    return str(given)


Freezable = Annotated[str, BeforeValidator(_checked)]  # all the biases, or a layer counted from 1


def within(freeze: Sequence[str], layers: int) -> tuple[str, ...]:
    """Those entries that a network of this many layers has."""
    return tuple(each for each in freeze if each == BIASES or int(each) <= layers)


class Frozen:
    """Putting them back after each update holds them still under any optimizer or penalty."""

    def __init__(self, network: Network, freeze: Sequence[str]) -> None:
        self.mask = np.zeros(network.parameters.size, bool)
        for number, arrays in enumerate(network.by_layer(self.mask), 1):
            for name, flags in arrays.items():
                flags[...] = name in freeze or str(number) in freeze
        self._parameters, self._values = network.parameters, network.parameters[self.mask]

    def restore(self) -> None:
        self._parameters[self.mask] = self._values


def frozen_text(freeze: Sequence[str]) -> str:
    return ", ".join(each if each == BIASES else f"layer {each}" for each in freeze)
