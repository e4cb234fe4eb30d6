"""The record of a run: one row of figures per epoch, and what happened along the way."""

import math
from typing import Literal

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.spec import Spec
from mlpstudio.training.examples import Metric

StopReason = Literal["epoch_limit", "converged", "patience", "diverged", "paused"]


class Stop(Spec):
    reason: StopReason
    message: str


class Mark(Spec):
    """A change made during a run, such as a new learning rate."""

    epoch: int
    text: str


class History:
    """Entry k of each curve is the figure after k epochs, so entry 0 is from before training.

    Losses are means per row, without the penalty. A score is accuracy or R², as `metric` says.
    The validation curves are empty when there are no validation rows. On a long table the training
    curves come from a fixed sample of its rows.
    """

    def __init__(self, metric: Metric, validated: bool) -> None:
        self.metric = metric
        self.validated = validated
        self.best_epoch = 0  # by the validation loss, or else the training loss
        self._best_loss = math.inf
        self.marks: list[Mark] = []
        self.stop: Stop | None = None
        self._table = np.empty((64, 4 if validated else 2))
        self._length = 0

    def append(self, figures: tuple[float, ...]) -> None:
        if self._length == len(self._table):
            self._table = np.concatenate([self._table, np.empty_like(self._table)])
        self._table[self._length] = figures
        if figures[-2] < self._best_loss:
            self._best_loss, self.best_epoch = figures[-2], self._length
        self._length += 1

    def restore(self, table: Array, best_epoch: int) -> None:
        """Start over from these rows, in new memory: earlier views of `table` stay as they are."""
        best_loss = float(np.fmin(table[best_epoch, -2], math.inf)) if len(table) else math.inf
        rows, length = np.concatenate([table, np.empty((64, table.shape[1]))]), len(table)
        self._length, self._table = length, rows
        self._best_loss, self.best_epoch = best_loss, best_epoch

    @property
    def table(self) -> Array:
        """Columns: training loss and score, then validation loss and score."""
        return self._table[: self._length]

    def _curve(self, column: int) -> Array:
        return self.table[:, column] if column < self._table.shape[1] else np.empty(0)

    @property
    def train_loss(self) -> Array:
        return self._curve(0)

    @property
    def train_score(self) -> Array:
        return self._curve(1)

    @property
    def validation_loss(self) -> Array:
        return self._curve(2)

    @property
    def validation_score(self) -> Array:
        return self._curve(3)

    @property
    def epochs(self) -> int:
        return max(self._length - 1, 0)

    @property
    def stop_reason(self) -> StopReason | None:
        return self.stop.reason if self.stop else None

    def __len__(self) -> int:
        return self._length
