"""From the classes' probabilities to one answer, in a way that can find a rare class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.errors import SettingError
from mlpstudio.setting import setting
from mlpstudio.spec import Spec
from mlpstudio.training.examples import Metric

RARE_RATIO = 4  # the commonest class has more than this many times a rare one's rows
STRAY_ROWS = 4  # a label with no more rows than this may be a slip, and cannot be judged anyway
# So few rows say little about a class's probability, and a lower cutoff would magnify the noise.
SURE_ROWS = 10


class DecisionSettings(Spec):
    balanced: bool = setting(
        False,
        "Balance classes",
        "Answer with the class that is likeliest for its share of the rows, and score by balanced "
        "accuracy, so that a rare class counts as much as a common one.",
        compare=False,
    )
    class_weights: bool = setting(
        False,
        "Class weights",
        "Give every class the same weight in the loss. Probabilities then overstate rare classes.",
    )
    threshold: float | None = setting(
        None,
        "Threshold",
        "Of two classes, answer the rare one, or else the second, when its probability is above "
        "this.",
        gt=0,
        lt=1,
        none="automatic",
        step=0.05,
        span=(0.05, 0.95),
        compare=False,  # it needs no new training
    )


def check_decision(settings: DecisionSettings, classes: int) -> None:
    for name, value in settings:
        if value and not classes:
            raise SettingError(name, "it is for classes, and this target is a number")
    if settings.threshold and classes > 2:
        raise SettingError("threshold", f"it is for two classes, and there are {classes:,}")


def metric_of(settings: DecisionSettings, classifies: bool) -> Metric:
    return "r2" if not classifies else "balanced_accuracy" if settings.balanced else "accuracy"


def rare_classes(labels: Array) -> list[int]:
    counts = np.bincount(labels)
    rare = (counts > STRAY_ROWS) & (counts * RARE_RATIO < counts.max())
    return np.flatnonzero(rare).tolist()


def positive_class(labels: Array) -> int:
    """The class to find: the rarest of the rare ones, or else the last of the first two."""
    counts = np.bincount(labels)
    return min(rare_classes(labels), key=counts.__getitem__, default=int(len(counts) <= 2))


def balancing_weights(counts: Array) -> Array:
    """A weight for each class's rows, such that all classes that occur weigh the same in total,
    and the mean row weighs 1."""
    weights: Array = counts.sum() / (np.count_nonzero(counts) * np.maximum(counts, 1))
    return weights


@dataclass(frozen=True, eq=False)
class Decision:
    """The answer is the class whose probability is the largest multiple of its cutoff.

    The cutoffs add up to 1, so with two classes each is that class's threshold.
    """

    cutoffs: Array

    @classmethod
    def of(cls, settings: DecisionSettings, counts: Array, positive: int) -> Self:
        """`counts` are the training rows of each class."""
        if settings.threshold is None:
            return cls.usual(settings, counts)
        return cls.at(settings.threshold, positive)

    @classmethod
    def usual(cls, settings: DecisionSettings, counts: Array) -> Self:
        """For true probabilities, the classes' shares of the training rows are the cutoffs with
        the highest balanced accuracy. Class weights have already moved the probabilities."""
        if not settings.balanced or settings.class_weights:
            return cls(np.full(len(counts), 1 / len(counts)))
        fewest = SURE_ROWS
        if len(counts) > 2:
            # Several tiny classes would take rows from all the others, for next to no gain.
            fewest = np.clip(counts.max() / 10, SURE_ROWS, 5 * SURE_ROWS)
        counts = np.maximum(counts, fewest)
        return cls(counts / counts.sum())

    @classmethod
    def at(cls, threshold: float, positive: int) -> Self:
        return cls(np.where(np.arange(2) == positive, threshold, 1 - threshold))

    @property
    def is_likeliest(self) -> bool:
        return bool(np.ptp(self.cutoffs) == 0)

    def choose(self, probabilities: Array) -> Array:
        """Indices of classes, which are the last axis."""
        chosen: Array = (probabilities / self.cutoffs).argmax(axis=-1)
        return chosen

    def leanings(self, probabilities: Array) -> Array:
        """Shares that are equal where the answer changes, for drawing a boundary."""
        if self.is_likeliest:
            return probabilities
        multiples = probabilities / self.cutoffs
        shares: Array = multiples / multiples.sum(axis=-1, keepdims=True)
        return shares


LIKELIEST = Decision(np.array([0.5]))  # the same cutoff for any number of classes
