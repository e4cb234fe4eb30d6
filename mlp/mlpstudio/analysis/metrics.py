"""How good a set of answers is, in the data's own classes and units."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array, magnitude
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio.training.examples import Metric
from mlpstudio.training.measuring.decision import LIKELIEST, Decision

MAX_ROC_POINTS = 500
LEAST_CHANCE = 1e-15


class Roc(NamedTuple):
    false_positive_rate: Array
    true_positive_rate: Array
    area: float  # of the whole curve, though only some of its points are kept


class PrecisionRecall(NamedTuple):
    recall: Array
    precision: Array
    area: float  # the average precision: its mean over the class's rows, as each is found


@dataclass(frozen=True, eq=False)
class ClassScores:
    """Classes are indices into `schema.classes`. A figure that would divide by zero is NaN."""

    rows: Array  # indices into the data set
    actual: Array
    probabilities: Array  # (rows, classes)
    decision: Decision = LIKELIEST
    metric: Metric = "accuracy"  # what `score` is
    positive: int = 1  # the class to find
    # They hold for every decision, so copies with another threshold share them.
    _curves: dict[int, tuple[Roc, PrecisionRecall]] = field(default_factory=dict, repr=False)

    @cached_property
    def predicted(self) -> Array:
        return self.decision.choose(self.probabilities)

    @cached_property
    def confusion(self) -> Array:
        """Counts of rows, at [actual, predicted]."""
        size = self.probabilities.shape[1]
        cells = self.actual.astype(np.int64) * size + self.predicted
        return np.bincount(cells, minlength=size * size).reshape(size, size)

    def listed(self, cell: tuple[int, int] | None = None) -> Array:
        """Places in `rows`: those that one cell of the confusion matrix counts, or all mistakes."""
        if cell is None:
            return np.flatnonzero(self.predicted != self.actual)
        return np.flatnonzero((self.actual == cell[0]) & (self.predicted == cell[1]))

    def rows_in(self, actual: int, predicted: int) -> Array:
        """The data set's rows that one cell of the confusion matrix counts."""
        rows: Array = self.rows[self.listed((actual, predicted))]
        return rows

    @property
    def accuracy(self) -> float:
        return float(_ratio(np.count_nonzero(self.predicted == self.actual), len(self.rows)))

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that occur. With only one, it could flatter."""
        return self.class_mean(self.recall) if np.count_nonzero(self.support) > 1 else np.nan

    @property
    def score(self) -> float:
        return self.balanced_accuracy if self.metric == "balanced_accuracy" else self.accuracy

    @property
    def log_loss(self) -> float:
        """The mean of −log p for the actual class. It is lowest for true probabilities."""
        chances = self.probabilities[np.arange(len(self.rows)), self.actual]
        return float(_ratio(-np.log(np.maximum(chances, LEAST_CHANCE)).sum(), len(self.rows)))

    @property
    def support(self) -> Array:
        """How many rows each class has."""
        counts: Array = self.confusion.sum(axis=1)
        return counts

    @property
    def precision(self) -> Array:
        return _ratio(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def recall(self) -> Array:
        return _ratio(self.confusion.diagonal(), self.support)

    @property
    def f1(self) -> Array:
        return _ratio(2 * self.confusion.diagonal(), self.confusion.sum(axis=0) + self.support)

    def class_mean(self, figures: Array) -> float:
        """Of `precision`, `recall` or `f1`, over the classes that occur. One that is never
        predicted has a precision of 0."""
        occurs = self.support > 0
        return float(_ratio(np.nansum(figures[occurs]), int(occurs.sum())))

    def roc(self, positive: int) -> Roc:
        """One class against the rest."""
        return self._curves_of(positive)[0]

    def precision_recall(self, positive: int) -> PrecisionRecall:
        """One class against the rest."""
        return self._curves_of(positive)[1]

    def _curves_of(self, positive: int) -> tuple[Roc, PrecisionRecall]:
        """A point for each threshold. Rows with equal probabilities pass it together."""
        if positive not in self._curves:
            doubt = -self.probabilities[:, positive]
            order = np.argsort(doubt)
            ends = np.flatnonzero(np.diff(doubt[order], append=np.inf))
            hits = np.cumsum(self.actual[order] == positive)[ends]
            self._curves[positive] = _roc(hits, ends + 1 - hits), _precision_recall(hits, ends + 1)
        return self._curves[positive]


def _roc(hits: Array, false_alarms: Array) -> Roc:
    across, up = (_ratio(np.append(0, each), each[-1:].sum()) for each in (false_alarms, hits))
    area = float(np.trapezoid(up, across)) if len(hits) else np.nan
    kept = _even_steps(across, up)
    return Roc(across[kept], up[kept], area)


def _precision_recall(hits: Array, alarms: Array) -> PrecisionRecall:
    recall, precision = _ratio(hits, hits[-1:].sum()), hits / alarms
    area = float(np.diff(recall, prepend=0) @ precision) if len(hits) else np.nan
    kept = _even_steps(recall, precision)
    return PrecisionRecall(recall[kept], precision[kept], area)


def _even_steps(across: Array, up: Array) -> Array | slice:
    """Points at equal steps along a curve, so that the corner near a rare class's start stays."""
    along = np.append(0, np.cumsum(np.abs(np.diff(across)) + np.abs(np.diff(up))))
    if len(up) <= MAX_ROC_POINTS or np.isnan(along[-1]):
        return slice(None)
    return np.unique(np.searchsorted(along, np.linspace(0, along[-1], MAX_ROC_POINTS)))


@dataclass(frozen=True, eq=False)
class NumberScores:
    """Each figure is an array with one entry per target. R² is NaN if a target never varies."""

    rows: Array  # indices into the data set
    actual: Array  # (rows, targets)
    predicted: Array
    pooled: bool = False  # the targets are pixels, judged as one, since some never vary

    @cached_property
    def residuals(self) -> Array:
        """actual − predicted"""
        residuals: Array = self.actual - self.predicted
        return residuals

    @property
    def rmse(self) -> Array:
        return self._root_mean_square(self.residuals)

    @property
    def mae(self) -> Array:
        return self._mean(np.abs(self.residuals))

    @property
    def r2(self) -> Array:
        # Measured from the first value, so that a constant target has exactly no variance.
        offsets = self.actual - self.actual[:1]
        spread = self._root_mean_square(offsets - self._mean(offsets))
        r2: Array = 1 - np.square(_ratio(self.rmse, spread))
        return r2

    @property
    def score(self) -> float:
        """R², averaged over the targets."""
        return float(self.r2.mean())

    def _root_mean_square(self, values: Array) -> Array:
        size = magnitude(values)
        root: Array = np.sqrt(self._mean(np.square(values / size))) * size
        return np.sqrt(np.square(root).mean(keepdims=True)) if self.pooled else root

    def _mean(self, values: Array) -> Array:
        return _ratio(values.sum(axis=0), len(self.rows))


Scores = ClassScores | NumberScores


def evaluate(model: Model, rows: Array, network: Network | None = None) -> Scores:
    """Score the active network, or the one given, on rows such as `model.split.validation`."""
    return judged(model, rows, model.answers(model.dataset.x[rows], network, rows))


def judged(model: Model, rows: Array, answers: Array, actual: Array | None = None) -> Scores:
    """Judge `answers` as the model's own are judged. They are (rows, classes or targets):
    probabilities, or numbers in their own units. Rows from elsewhere bring their `actual`."""
    actual = model.dataset.y[rows] if actual is None else actual
    if model.dataset.classifies:
        return ClassScores(rows, actual, answers, model.decision, model.metric, model.positive)
    return NumberScores(rows, np.asarray(actual, float), answers, model.dataset.reproduces)


def _ratio(part: Array | int | np.integer, whole: Array | int) -> Array:
    ratio: Array = part / np.where(whole, whole, np.nan)
    return ratio
