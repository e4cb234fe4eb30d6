"""How good a set of answers is, in the data's own classes and units."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array, magnitude
from mlpstudio.data.dataset import Dataset
from mlpstudio.model import Model
from mlpstudio.nn.network import Network

MAX_ROC_POINTS = 500


class Roc(NamedTuple):
    false_positive_rate: Array
    true_positive_rate: Array
    area: float  # of the whole curve, though only some of its points are kept


@dataclass(frozen=True, eq=False)
class ClassScores:
    """Classes are indices into `schema.classes`. A figure that would divide by zero is NaN."""

    rows: Array  # indices into the data set
    actual: Array
    probabilities: Array  # (rows, classes)

    @cached_property
    def predicted(self) -> Array:
        classes: Array = self.probabilities.argmax(axis=1)
        return classes

    @cached_property
    def confusion(self) -> Array:
        """Counts of rows, at [actual, predicted]."""
        size = self.probabilities.shape[1]
        cells = self.actual.astype(np.int64) * size + self.predicted
        return np.bincount(cells, minlength=size * size).reshape(size, size)

    def rows_in(self, actual: int, predicted: int) -> Array:
        """The data set's rows that one cell of the confusion matrix counts."""
        rows: Array = self.rows[(self.actual == actual) & (self.predicted == predicted)]
        return rows

    @property
    def accuracy(self) -> float:
        return float(_ratio(np.count_nonzero(self.predicted == self.actual), len(self.rows)))

    @property
    def score(self) -> float:
        return self.accuracy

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
        """One class against the rest. Rows with equal probabilities pass the threshold together."""
        doubt = -self.probabilities[:, positive]
        order = np.argsort(doubt)
        ends = np.flatnonzero(np.diff(doubt[order], append=np.inf))
        hits = np.append(0, np.cumsum(self.actual[order] == positive)[ends])
        false_alarms = np.append(0, ends + 1) - hits
        across, up = _ratio(false_alarms, false_alarms[-1]), _ratio(hits, hits[-1])
        area = float(np.trapezoid(up, across)) if len(ends) else np.nan
        if len(up) > MAX_ROC_POINTS and not np.isnan(area):
            # Equal steps along the curve, so that the corner near a rare class's start survives.
            kept = np.unique(np.searchsorted(across + up, np.linspace(0, 2, MAX_ROC_POINTS)))
            across, up = across[kept], up[kept]
        return Roc(across, up, area)


@dataclass(frozen=True, eq=False)
class NumberScores:
    """Each figure is an array with one entry per target. R² is NaN if a target never varies."""

    rows: Array  # indices into the data set
    actual: Array  # (rows, targets)
    predicted: Array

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
        return root

    def _mean(self, values: Array) -> Array:
        return _ratio(values.sum(axis=0), len(self.rows))


Scores = ClassScores | NumberScores


def evaluate(model: Model, rows: Array, network: Network | None = None) -> Scores:
    """Score the active network, or the one given, on rows such as `model.split.validation`."""
    return scores_of(model.dataset, rows, model.answers(model.dataset.x[rows], network))


def scores_of(dataset: Dataset, rows: Array, answers: Array) -> Scores:
    """`answers` is (rows, classes or targets): probabilities, or numbers in their own units."""
    return (ClassScores if dataset.classifies else NumberScores)(rows, dataset.y[rows], answers)


def _ratio(part: Array | int | np.integer, whole: Array | int) -> Array:
    ratio: Array = part / np.where(whole, whole, np.nan)
    return ratio
