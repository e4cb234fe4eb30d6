"""Backpropagation checked against central differences."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.analysis.fewer_rows import Passes
from mlpstudio.analysis.sample import spread_out
from mlpstudio.arrays import Array
from mlpstudio.errors import SettingError
from mlpstudio.nn.losses import LOSSES
from mlpstudio.nn.network import Network
from mlpstudio.training.examples import Examples
from mlpstudio.training.penalty import Penalty, weight_mask

WORK = 1e10  # multiplications for the whole check
MAX_ROWS, MIN_ROWS = 200, 4
MAX_ENTRIES, MIN_ENTRIES = 1000, 3  # for each array
TOLERANCE = 1e-5


class ArrayCheck(NamedTuple):
    layer: int  # an index into `network.layers`
    kind: str  # "weights", "biases", "gains" or "shifts"
    # These four are shaped like the array if all of it was checked, and else flat.
    analytic: Array
    numeric: Array
    indices: Array  # into `network.parameters`
    kinked: Array  # true where the two probes lie on either side of a corner
    corners: tuple[str, ...]  # what those corners belong to
    size: int  # of the whole array
    rows: int  # how many the loss was taken over
    rounding: float  # the difference that rounding alone can cause

    @property
    def error(self) -> float:
        """norm(numeric − analytic) / norm(numeric + analytic), away from corners."""
        difference, total = self._norms()
        return difference / max(total, 1e-300)

    @property
    def passed(self) -> bool:
        difference, total = self._norms()
        return difference <= TOLERANCE * total + self.rounding

    @property
    def note(self) -> str:
        """What a reader needs in order to judge the figures, if anything."""
        notes = []
        if not np.isfinite(self.numeric).all():
            notes.append("The loss overflows here, so there is no slope to measure.")
        elif self.passed and self.error > TOLERANCE:
            notes.append("These gradients are so near 0 that only rounding tells them apart.")
        if self.corners:
            notes.append(
                f"{np.count_nonzero(self.kinked)} of {self.kinked.size} sit on a kink of "
                f"{' or '.join(self.corners)}, where the slopes to the left and right differ. "
                "The numeric gradient blends both and backpropagation takes one. That is no "
                "fault, so they are left out of the error."
            )
        if self.indices.size < self.size:
            notes.append(f"Checked {self.indices.size:,} of {self.size:,}, chosen at random.")
        return " ".join(notes)

    def _norms(self) -> tuple[float, float]:
        numeric, analytic = self.numeric[~self.kinked], self.analytic[~self.kinked]
        with np.errstate(all="ignore"):
            difference, total = (np.linalg.norm(numeric + sign * analytic) for sign in (-1, 1))
        return float(difference), float(total)


def check_gradients(
    network: Network,
    x: ArrayLike,
    y: ArrayLike,
    *,
    loss: str,
    l1: float = 0.0,
    l2: float = 0.0,
    input_penalty: float = 0.0,
    step: float = 1e-5,
    report: Callable[[float], None] = lambda share: None,
) -> list[ArrayCheck]:
    """One check per parameter array, on a float64 copy of the network and without dropout.

    The rows count as one training batch.
    Many rows and large arrays are sampled. `report` is told the share done; it may raise to cancel.
    """
    if not step > 0:
        raise SettingError("step", f"it should be greater than 0, not {step}")
    twin = network.copy(dtype="float64")
    loss_function = LOSSES[loss](twin.layers[-1].activation.key)
    passes = WORK / (4 * len(twin.layers) * twin.cost_per_sample)  # of one row, for each array
    rows = int(np.clip(passes / 100, MIN_ROWS, MAX_ROWS))
    examples = Examples(twin, loss_function, x, y).sample(rows)
    # A pass has a fixed cost, and a penalty reads every parameter: about 16 rows' worth.
    limit = int(np.clip(passes / (examples.count + 16), MIN_ENTRIES, MAX_ENTRIES))

    places = twin.by_layer(np.arange(twin.parameters.size))
    names = [(layer, kind) for layer, own in enumerate(places) for kind in own]
    arrays = [places[layer][kind] for layer, kind in names]
    chosen = [one if one.size <= limit else spread_out(one.ravel(), limit) for one in arrays]
    total, done, checks = sum(one.size for one in chosen), 0, []
    with np.errstate(all="ignore"):
        probe = _Probe(Passes(twin, loss_function, examples, rows), l1, l2, input_penalty)
        for (layer, kind), whole, indices in zip(names, arrays, chosen):
            steps = step / probe.input_sizes[indices]
            slopes, crossed = [], []
            for index, own_step in zip(indices.ravel().tolist(), steps.ravel().tolist()):
                slope, corners = probe.slope(index, own_step)
                slopes.append(slope)
                crossed.append(corners)
                done += 1
                report(done / total)
            checks.append(
                ArrayCheck(
                    layer,
                    kind,
                    analytic=probe.analytic[indices],
                    numeric=np.reshape(slopes, indices.shape),
                    indices=indices,
                    kinked=np.reshape([bool(corners) for corners in crossed], indices.shape),
                    corners=tuple(sorted(set().union(*crossed))),
                    size=whole.size,
                    rows=examples.count,
                    rounding=float(probe.rounding * np.linalg.norm(1 / steps)),
                )
            )
    return checks


class _Probe:
    def __init__(self, passes: Passes, l1: float, l2: float, on_inputs: float) -> None:
        self._passes, self._network = passes, passes.network
        self._penalty = Penalty(self._network, l1, l2, on_inputs)
        self._l1, self._penalized = l1, l1 or l2 or on_inputs
        self._is_weight = weight_mask(self._network)
        self.analytic = passes.gradient()
        self._penalty.add_gradient(self.analytic)
        self.rounding = 8 * np.finfo(float).eps * max(self._objective(), 1)
        # A weight on an input of 1000 needs a step 1000 times smaller.
        self.input_sizes = np.ones_like(self.analytic)
        for own, signals in zip(self._network.by_layer(self.input_sizes), passes.signals):
            own["weights"][:] = np.fmax(np.abs(signals.inputs).max(axis=1, keepdims=True), 1)

    def slope(self, index: int, step: float) -> tuple[float, set[str]]:
        """The central difference, and the corners that lie between its two ends."""
        parameters = self._network.parameters
        value = float(parameters[index])
        parameters[index] = high = value + step
        above, sides_above = self._objective(), self._sides()
        parameters[index] = low = value - step
        below, sides_below = self._objective(), self._sides()
        parameters[index] = value
        pairs = zip(sides_above, sides_below)
        corners = {name for (name, one), (_, other) in pairs if (one != other).any()}
        if self._l1 and self._is_weight[index] and abs(value) < step:
            corners.add("the L1 penalty")
        return float(np.divide(above - below, high - low)), corners

    def _objective(self) -> float:
        return self._passes.loss() + (self._penalty.value() if self._penalized else 0)

    def _sides(self) -> list[tuple[str, Array]]:
        """On which side of its corner each sum and each error lies."""
        sides = [
            (layer.activation.title, signals.preactivations > 0)
            for layer, signals in zip(self._network.layers, self._passes.signals)
            if layer.activation.has_corner
        ]
        if self._passes.loss_function.key == "absolute_error":
            sides.append(
                ("the absolute error", self._passes.signals[-1].outputs > self._passes.examples.y)
            )
        return sides
