"""The loss and score of a network on a set of rows, as means per row."""

from typing import Any, NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.losses import Loss
from mlpstudio.nn.network import Network
from mlpstudio.nn.signals import Signals
from mlpstudio.training.examples import Examples, Metric


class Result(NamedTuple):
    loss: float  # without the penalty
    score: float  # accuracy or R²


class Scorer:
    """Judges outputs against the targets `y`, for one network or for each member of a stack."""

    def __init__(self, y: Array, variance: Array, metric: Metric, one_class_per_row: bool) -> None:
        self.y, self._metric, self._one_class_per_row = y, metric, one_class_per_row
        self._classes = y.argmax(axis=0) if one_class_per_row else y > 0.5
        # R² is undefined for a target that never varies.
        self._error_weight = 1 / (np.where(variance > 0, variance, np.nan) * len(variance))

    def misses(self, outputs: Array) -> Any:
        """Wrong rows; or, for R², squared errors in units of the target's variance."""
        stacked = outputs.ndim == 3
        if self._metric == "r2":
            error = outputs - self.y
            squares = np.vecdot(error, error)
            weight = self._error_weight
            return (squares * weight).sum(axis=0) if stacked else squares.dot(weight)
        if self._one_class_per_row:
            wrong = outputs.argmax(0) != self._classes
            return wrong.sum(axis=1) if stacked else np.count_nonzero(wrong)
        wrong = (outputs > 0.5) != self._classes
        return (wrong.sum(axis=(0, 2)) if stacked else np.count_nonzero(wrong)) / len(outputs)


class Evaluator:
    def __init__(self, network: Network, loss: Loss, examples: Examples, metric: Metric) -> None:
        self.examples = examples
        self._network, self._loss, self._metric = network, loss, metric
        self._signals: dict[int, list[Signals]] = {}
        self._chunks = [
            self._chunk(slice(start, start + network.chunk_size))
            for start in range(0, examples.count, network.chunk_size)
        ]

    def _chunk(self, rows: slice) -> tuple[Array, Scorer, list[Signals]]:
        examples = self.examples
        y = np.ascontiguousarray(examples.y[:, rows])
        samples = y.shape[1]
        if samples not in self._signals:
            self._signals[samples] = self._network.make_signals(samples)
        scorer = Scorer(y, examples.variance, self._metric, examples.one_class_per_row)
        return examples.x[rows].T, scorer, self._signals[samples]

    def share_signals(self, signals: list[Signals]) -> None:
        """Leave the forward pass in `signals`, where a full-batch step can pick it up."""
        [(x, scorer, _)] = self._chunks
        self._chunks = [(x, scorer, signals)]

    def __call__(self) -> tuple[float, float]:
        loss = misses = 0.0
        for x, scorer, signals in self._chunks:
            self._network.forward(x, signals)
            loss += self._loss.measure(signals[-1], scorer.y)
            misses += float(scorer.misses(signals[-1].outputs))
        count = self.examples.count
        return loss / count, (count - misses) / count
