"""Each layer's activations and gradients as histograms on one scale, so that depth shows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlpstudio.analysis.fewer_rows import Passes, rows_within
from mlpstudio.arrays import Array
from mlpstudio.nn.network import Network
from mlpstudio.training.trainer import Trainer

WORK = 1e7  # multiplications for one forward pass
MAX_ROWS = 256
MAX_VALUES = 60_000  # in one set of histograms; beyond it, every so-many-th is counted
BINS = 40
DEPTH = 8  # powers of ten that a log scale shows below the smallest layer's size
STRAYS = 25  # one value in so many of a layer's may lie off the scale


class Histograms(NamedTuple):
    edges: Array  # of the bins; on a log scale, the base-10 logarithms of sizes
    shares: Array  # (layers, bins); the end bins also hold what lies beyond them
    zeros: Array  # each layer's share of exact zeros, which a log scale has no bin for
    sizes: Array  # each layer's root mean square


class LayerValues:
    """Keep one for a run. It looks at `rows` of the `total_rows` training rows."""

    def __init__(self, trainer: Trainer) -> None:
        # In single precision, a gradient that vanishes through many layers would round to 0.
        network = trainer.network.copy(dtype="float64")
        limit = rows_within(network, WORK, MAX_ROWS, least=32)
        self._passes = Passes(network, trainer.loss_function, trainer.examples, limit)
        self.rows, self.total_rows = self._passes.examples.count, trainer.examples.count

    def of(self, network: Network) -> tuple[list[Array], list[Array]]:
        """What each layer passes on, and its δ = ∂L/∂z for each row's own loss L.
        Every array is shaped (units, rows)."""
        self._passes.network.state[:] = network.state
        with np.errstate(all="ignore"):
            self._passes.gradient()
            signals = self._passes.signals
            gradients = [layer.sum_gradient * self.rows for layer in signals]
        return [layer.passed_on for layer in signals], gradients


def histograms(layers: Sequence[Array], log: bool) -> Histograms:
    """The bins end on round numbers, so they stay put from one moment of a run to the next."""
    most = MAX_VALUES // len(layers)
    parts = [values.ravel()[:: math.ceil(values.size / most)] for values in layers]
    counts = np.array([len(part) for part in parts])
    values, owner = np.concatenate(parts), np.repeat(np.arange(len(parts)), counts)
    with np.errstate(all="ignore"):
        zeros = np.bincount(owner, values == 0) / counts
        sizes = np.sqrt(np.bincount(owner, np.square(values)) / counts)
        places = np.log10(np.abs(values)) if log else values
    finite = np.isfinite(places)
    places, owner = places[finite], owner[finite]
    strays = len(places) // (STRAYS * len(parts))
    low, high = _decades(places, strays, sizes) if log else _round_range(places, strays)
    bins = ((places / (high - low) - low / (high - low)) * BINS).clip(0, BINS - 1).astype(int)
    table = np.bincount(owner * BINS + bins, minlength=len(parts) * BINS).reshape(-1, BINS)
    return Histograms(np.linspace(low, high, BINS + 1), table / counts[:, None], zeros, sizes)


def _decades(places: Array, strays: int, sizes: Array) -> tuple[float, float]:
    if not len(places):
        return -4, 0
    lowest, sizes = np.partition(places, strays)[strays], sizes[np.isfinite(sizes) & (sizes > 0)]
    if sizes.size:  # the rows of a saturated network reach down to 1e-300
        lowest = max(lowest, np.log10(sizes.min()) - DEPTH)
    low, high = 2 * math.floor(lowest / 2), math.ceil(places.max())
    return min(low, high - 2), high


def _round_range(values: Array, strays: int) -> tuple[float, float]:
    sizes = np.partition(np.append(np.abs(values), 0), -1 - strays)
    reach = min(float(sizes[-1 - strays] or sizes.max()), 1e300) or 1
    power = 10.0 ** math.floor(math.log10(max(reach, 1e-300)))
    reach = next(step * power for step in (1, 2, 5, 10, 20) if step * power >= reach)
    return -reach if values.min(initial=0) < 0 else 0, reach
