"""Backpropagation checked against central differences."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.analysis.fewer_rows import fewer_examples
from mlpstudio.analysis.sample import spread_out
from mlpstudio.arrays import Array
from mlpstudio.errors import SettingError
from mlpstudio.nn.losses import LOSSES, Loss
from mlpstudio.nn.network import Network
from mlpstudio.training.backpropagation import Backpropagation
from mlpstudio.training.examples import Examples
from mlpstudio.training.penalty import Penalty

WORK = 1e10  # multiplications for the whole check
MAX_ROWS, MIN_ROWS = 200, 4
MAX_ENTRIES, MIN_ENTRIES = 1000, 3  # for each array
TOLERANCE = 1e-5


class ArrayCheck(NamedTuple):
    layer: int  # an index into `network.layers`
    kind: Literal["weights", "biases"]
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
    step: float = 1e-5,
    report: Callable[[float], None] = lambda share: None,
) -> list[ArrayCheck]:
    """One check per parameter array, on a float64 copy of the network and without dropout.

    Many rows and large arrays are sampled. `report` is told the share done; it may raise to cancel.
    """
    if not step > 0:
        raise SettingError("step", f"it should be greater than 0, not {step}")
    twin = network.copy(dtype="float64")
    loss_function = LOSSES[loss](twin.layers[-1].activation.key)
    passes = WORK / (4 * len(twin.layers) * twin.cost_per_sample)  # of one row, for each array
    rows = int(np.clip(passes / 100, MIN_ROWS, MAX_ROWS))
    examples = fewer_examples(twin, loss_function, Examples(twin, loss_function, x, y), rows)
    # A pass has a fixed cost, and a penalty reads every parameter: about 16 rows' worth.
    limit = int(np.clip(passes / (examples.count + 16), MIN_ENTRIES, MAX_ENTRIES))

    matrices = twin.by_layer(np.arange(twin.parameters.size))
    arrays = [part for matrix in matrices for part in (matrix[:-1], matrix[-1])]
    chosen = [one if one.size <= limit else spread_out(one.ravel(), limit) for one in arrays]
    total, done, checks = sum(one.size for one in chosen), 0, []
    with np.errstate(all="ignore"):
        probe = _Probe(twin, loss_function, examples, l1, l2)
        for number, (whole, indices) in enumerate(zip(arrays, chosen)):
            layer, start = number // 2, int(matrices[number // 2][0, 0])
            # A weight on an input of 1000 needs a step 1000 times smaller.
            steps = step / probe.input_sizes[layer][(indices - start) // twin.layers[layer].units]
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
                    "biases" if number % 2 else "weights",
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
    def __init__(
        self, network: Network, loss: Loss, examples: Examples, l1: float, l2: float
    ) -> None:
        penalty, self._l1, self._penalized = Penalty(network, l1, l2), l1, l1 or l2
        self._network, self._loss, self._examples, self._penalty = network, loss, examples, penalty
        backpropagate = Backpropagation(network, loss, examples)
        backpropagate(np.arange(examples.count))
        penalty.add_gradient(backpropagate.gradient)
        self.analytic = backpropagate.gradient
        self._signals = network.make_signals(examples.count)
        self.rounding = 8 * np.finfo(float).eps * max(self._objective(), 1)
        self.input_sizes = [np.fmax(np.abs(one.inputs).max(axis=1), 1) for one in self._signals]
        self._is_weight = np.ones(network.parameters.size, bool)
        for matrix in network.by_layer(self._is_weight):
            matrix[-1] = False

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
        examples, penalty = self._examples, self._penalty
        self._network.forward(examples.x.T, self._signals)
        mean = self._loss.measure(self._signals[-1], examples.y) / examples.count
        return mean + (penalty.value() if self._penalized else 0)

    def _sides(self) -> list[tuple[str, Array]]:
        """On which side of its corner each sum and each error lies."""
        sides = [
            (layer.activation.title, signals.sums > 0)
            for layer, signals in zip(self._network.layers, self._signals)
            if layer.activation.key in ("relu", "leaky_relu")
        ]
        if self._loss.key == "absolute_error":
            sides.append(("the absolute error", self._signals[-1].outputs > self._examples.y))
        return sides
