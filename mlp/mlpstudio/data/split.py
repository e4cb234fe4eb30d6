"""Which rows train the network, and which are held out to judge it."""

from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array, random_stream
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.source import DataSettings

TRAIN, VALIDATION, TEST = range(3)


class Split(NamedTuple):
    train: Array  # row indices, in the data's order
    validation: Array
    test: Array  # no training decision sees these

    @classmethod
    def from_parts(cls, parts: Array) -> "Split":
        """`parts` holds TRAIN, VALIDATION or TEST for each row."""
        return cls(*(np.flatnonzero(parts == part) for part in (TRAIN, VALIDATION, TEST)))

    def parts(self) -> Array:
        parts = np.empty(sum(map(len, self)), np.int8)
        for part, rows in enumerate(self):
            parts[rows] = part
        return parts


def stratified_split(dataset: Dataset, settings: DataSettings) -> Split:
    """Hold out the same share of every class. Each class keeps at least one training row."""
    count = len(dataset) - dataset.validation_rows
    groups = dataset.y[:count] if dataset.classifies else np.zeros(count, np.int64)
    sizes = np.bincount(groups)
    shuffled = random_stream(settings.seed, "split").permutation(count)
    by_group = shuffled[np.argsort(groups[shuffled], kind="stable")]
    place_in_group = np.arange(count) - np.repeat(np.cumsum(sizes) - sizes, sizes)

    def leading(share: float) -> Array:
        # Rounding the running total keeps the overall share right, however small the classes.
        quotas = np.diff(np.round(np.cumsum(sizes) * share), prepend=0)
        rows: Array = by_group[place_in_group < np.repeat(np.minimum(quotas, sizes - 1), sizes)]
        return rows

    parts = np.full(len(dataset), TRAIN)
    parts[count:] = VALIDATION
    if not dataset.validation_rows:
        parts[leading(settings.test_share + settings.validation_share)] = VALIDATION
    parts[leading(settings.test_share)] = TEST
    return Split.from_parts(parts)
