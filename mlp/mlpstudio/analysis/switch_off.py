"""A network without some of its neurons."""

from collections.abc import Iterable

from mlpstudio.errors import StudioError
from mlpstudio.nn.network import Network


def switched_off(network: Network, units: Iterable[tuple[int, int]]) -> Network:
    """A twin in which each hidden (layer, unit) passes nothing on. Layer −1 is the inputs.

    `trainer.evaluate(twin)` gives the score without them, and a `Grid` the boundary.
    """
    twin = network.copy()
    for layer, unit in units:
        if not (-1 <= layer < len(twin.layers) - 1 and 0 <= unit < twin.shape[layer + 1]):
            raise StudioError(f"Layer {layer} has no hidden unit {unit} to switch off.")
        twin.layers[layer + 1].weights[unit] = 0
    return twin
