"""The loss and score of a network on a set of rows, as means per row."""

from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.losses import Loss
from mlpstudio.nn.network import Network
from mlpstudio.nn.signals import Signals
from mlpstudio.training.examples import Examples, Metric


class Result(NamedTuple):
    loss: float  # without the penalty
    score: float  # accuracy or R²


class Evaluator:
    def __init__(self, network: Network, loss: Loss, examples: Examples, metric: Metric) -> None:
        self.examples = examples
        self._network, self._loss, self._metric = network, loss, metric
        # R² is undefined for a target that never varies.
        variance = np.where(examples.variance > 0, examples.variance, np.nan)
        self._error_weight = 1 / (variance * len(variance))
        self._signals: dict[int, list[Signals]] = {}
        self._chunks = [
            self._chunk(slice(start, start + network.chunk_size))
            for start in range(0, examples.count, network.chunk_size)
        ]

    def _chunk(self, rows: slice) -> tuple[Array, Array, Array, list[Signals]]:
        y = np.ascontiguousarray(self.examples.y[:, rows])
        samples = y.shape[1]
        if samples not in self._signals:
            self._signals[samples] = self._network.make_signals(samples)
        classes = y.argmax(axis=0) if self.examples.one_class_per_row else y > 0.5
        return self.examples.x[rows].T, y, classes, self._signals[samples]

    def share_signals(self, signals: list[Signals]) -> None:
        """Leave the forward pass in `signals`, where a full-batch step can pick it up."""
        [(x, y, classes, _)] = self._chunks
        self._chunks = [(x, y, classes, signals)]

    def __call__(self) -> tuple[float, float]:
        loss = misses = 0.0
        for x, y, classes, signals in self._chunks:
            self._network.forward(x, signals)
            loss += self._loss.measure(signals[-1], y)
            misses += self._misses(signals[-1].outputs, y, classes)
        count = self.examples.count
        return loss / count, (count - misses) / count

    def _misses(self, outputs: Array, y: Array, classes: Array) -> float:
        """Wrong rows; or, for R², squared errors in units of the target's variance."""
        if self._metric == "r2":
            error = outputs - y
            return float(np.vecdot(error, error).dot(self._error_weight))
        if self.examples.one_class_per_row:
            return float(np.count_nonzero(outputs.argmax(0) != classes))
        return float(np.count_nonzero((outputs > 0.5) != classes)) / len(outputs)
