"""The loss and score of a network on a set of rows, as means per row."""

from typing import Any, NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.losses import Loss
from mlpstudio.nn.network import Network
from mlpstudio.training.examples import Examples, Metric
from mlpstudio.training.measuring.decision import balancing_weights
from mlpstudio.training.measuring.forward_cache import ForwardCache
from mlpstudio.training.measuring.scoring import AnswerScale, Scoring


class Result(NamedTuple):
    loss: float  # without the penalty
    score: float  # accuracy, balanced accuracy or R²


class Scorer:
    """Judges outputs against the targets `y`, for one network or for each member of a stack.

    `cutoffs` are a `Decision`'s, with one row for each class.
    """

    def __init__(
        self,
        y: Array,
        variance: Array,
        metric: Metric,
        one_class_per_row: bool,
        cutoffs: Array | None = None,
        row_weights: Array | None = None,
        scale: AnswerScale | None = None,
    ) -> None:
        self.y, self._metric, self._one_class_per_row = y, metric, one_class_per_row
        self._cutoffs, self._row_weights = cutoffs, row_weights
        self._scale, self._targets = scale, scale.of_targets(y) if scale else y
        self._classes = y.argmax(axis=0) if one_class_per_row else y > 0.5
        # R² is undefined for a target that never varies.
        self._error_weight = 1 / (np.where(variance > 0, variance, np.nan) * len(variance))

    def misses(self, outputs: Array) -> Any:
        """Wrong rows; or, for R², squared errors in units of the target's variance."""
        stacked, cutoffs = outputs.ndim == 3, self._cutoffs
        if self._metric == "r2":
            error = (self._scale.of_outputs(outputs) if self._scale else outputs) - self._targets
            squares = np.vecdot(error, error)
            weight = self._error_weight
            return (squares * weight).sum(axis=0) if stacked else squares.dot(weight)
        if self._one_class_per_row:
            if cutoffs is not None:  # negative outputs are lifted, as when they are interpreted
                outputs = (outputs - np.minimum(outputs.min(axis=0), 0)) / cutoffs
            wrong = outputs.argmax(0) != self._classes
            if self._row_weights is None:
                return wrong.sum(axis=1) if stacked else np.count_nonzero(wrong)
            return np.vecdot(wrong, self._row_weights)
        wrong = (outputs > (0.5 if cutoffs is None else cutoffs[1])) != self._classes
        if self._row_weights is None:
            return (wrong.sum(axis=(0, 2)) if stacked else np.count_nonzero(wrong)) / len(outputs)
        return np.vecdot(wrong.mean(axis=0), self._row_weights)


def balancing_row_weights(examples: Examples) -> Array:
    """They turn accuracy into balanced accuracy, which is undefined for rows of a single class."""
    y = examples.y
    labels = y.argmax(axis=0) if examples.one_class_per_row else (y[0] > 0.5).astype(int)
    counts = np.bincount(labels)
    weights: Array = balancing_weights(counts)[labels]
    return weights if np.count_nonzero(counts) > 1 else weights * np.nan


class Evaluator:
    def __init__(self, network: Network, loss: Loss, examples: Examples, scoring: Scoring) -> None:
        metric, decision, scale = scoring
        self.forward = ForwardCache(network, examples.columns)
        self._loss, self._count = loss, examples.count
        cutoffs = None if not decision or decision.is_likeliest else decision.cutoffs[:, None]
        weights = balancing_row_weights(examples) if metric == "balanced_accuracy" else None
        variance = scoring.variance(examples)
        self._chunks = []
        for start in range(0, examples.count, network.chunk_size):
            rows = slice(start, start + network.chunk_size)
            y = np.ascontiguousarray(examples.y[:, rows])
            some = None if weights is None else weights[rows]
            scorer = Scorer(y, variance, metric, examples.one_class_per_row, cutoffs, some, scale)
            whole = y.shape[1] == examples.count
            self._chunks.append((examples.columns if whole else examples.x[rows].T, scorer))

    def __call__(self) -> tuple[float, float]:
        loss = misses = 0.0
        for x, scorer in self._chunks:
            last = self.forward.last_signals(x)
            loss += float(
                np.add.reduce(self._loss.measure(last.sums, last.outputs, scorer.y), None)
            )
            misses += float(scorer.misses(last.outputs))
        return loss / self._count, (self._count - misses) / self._count

    def judge(self, outputs: Array) -> tuple[float, float]:
        """The same for (rows, outputs) that no one network gave, such as a committee's mean."""
        loss = misses = 0.0
        start = 0
        for x, scorer in self._chunks:
            some = outputs[start : (start := start + x.shape[1])].T
            loss += self._loss.total(some, scorer.y)
            misses += float(scorer.misses(some))
        return loss / self._count, (self._count - misses) / self._count
