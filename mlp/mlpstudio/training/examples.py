"""Rows and their targets, checked once and laid out as the network wants them."""

import copy
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.arrays import Array, as_numbers, random_stream
from mlpstudio.errors import StudioError
from mlpstudio.nn.losses import Loss
from mlpstudio.nn.network import Network

Metric = Literal["accuracy", "balanced_accuracy", "r2"]
CHUNK_VALUES = 2**21


class Examples:
    """`x` is (rows, inputs), and may be the caller's own array. `columns` is its transpose, and
    `y` is (outputs, rows). Given the same array twice, the network is to reproduce its input."""

    def __init__(self, network: Network, loss: Loss, x: ArrayLike, y: ArrayLike) -> None:
        rows, targets = network.checked_rows(x), as_numbers(y, "y")
        self.count, self.reproduces = len(rows), y is x
        if self.count == 0:
            raise StudioError("x has no rows.")
        if targets.shape[:1] != (self.count,):
            raise StudioError(f"x has {self.count} rows, but y has shape {targets.shape}.")
        self.from_indices = network.outputs > 1 and targets.size == self.count
        if self.from_indices:
            targets = _one_hot(targets.ravel(), network.outputs)
        elif targets.ndim > 2 or targets.size != self.count * network.outputs:
            raise StudioError(
                f"The network has {network.outputs} outputs, but y has shape {targets.shape}."
            )
        with np.errstate(all="ignore"):
            self.x = np.ascontiguousarray(rows, network.dtype)
            self.columns = self.x.T
            targets = targets.reshape(self.count, -1).T
            self.y = self.columns if y is x else np.array(targets, network.dtype, order="C")
            _require_finite(self.x, "x")
            _require_finite(self.y.T, "y")
            self.variance = self._variance()
        self.one_class_per_row = network.outputs > 1 and bool(
            np.abs(self.y.sum(axis=0) - 1).max() < 1e-3
        )
        if loss.needs and (self.y.min() < 0 or self.y.max() > 1):
            raise StudioError(f"{loss.key} needs targets from 0 to 1.")
        if loss.needs == ("softmax",) and not self.one_class_per_row:
            raise StudioError(f"{loss.key} needs each row of y to add up to 1, or class indices.")

    def batch(self, rows: Array) -> tuple[Array, Array]:
        """The inputs and targets of these rows, with one column per sample."""
        if len(rows) == self.count:  # all of them, so their order does not matter
            return self.columns, self.y
        x = self.x.take(rows, axis=0).T
        return x, x if self.reproduces else self.y.take(rows, axis=1)

    def sample(self, count: int) -> "Examples":
        """The same random `count` rows every time, or all if there are no more."""
        if self.count <= count:
            return self
        rows = np.sort(random_stream(0, "split").choice(self.count, count, replace=False))
        fewer = copy.copy(self)
        fewer.count, (fewer.columns, fewer.y) = count, self.batch(rows)
        fewer.x, fewer.variance = fewer.columns.T, fewer._variance()
        return fewer

    def _variance(self) -> Array:
        """Of each target. Pixels share theirs, since one that never varies would leave no R²."""
        parts = np.array_split(self.y, min(self.y.size // CHUNK_VALUES + 1, len(self.y)))
        # Measured from the first value, so that a constant target has exactly none.
        variance = np.concatenate([(y - y[:, :1]).var(axis=1, dtype=float) for y in parts])
        return np.full_like(variance, variance.mean()) if self.reproduces else variance


def _one_hot(indices: Array, classes: int) -> Array:
    table: Array = indices[:, None] == np.arange(classes)
    matched = table.any(axis=1)
    if not matched.all():
        raise StudioError(
            f"The network has {classes} outputs, so y needs that many columns or class indices "
            f"from 0 to {classes - 1}, not {indices[matched.argmin()]:g}."
        )
    return table


def _require_finite(rows: Array, name: str) -> None:
    # A product with zeros is 0 unless it meets NaN or infinity, and is the fastest way to look.
    broken = np.flatnonzero(rows.dot(np.zeros(rows.shape[1], rows.dtype)))
    if len(broken):
        raise StudioError(f"{name}[{broken[0]}] holds a value that is missing or too large.")
