"""Many pictures as one."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.model import Model

MOST_VALUES = 400_000  # an average over so many is as good to look at as one over all


def _mean_of(dataset: Dataset, rows: Array) -> Array:
    some = rows[:: len(rows) * dataset.x.shape[1] // MOST_VALUES + 1]
    mean: Array = np.nan_to_num(dataset.x[some]).sum(axis=0, dtype=float) / max(len(some), 1)
    return mean


def as_map(dataset: Dataset, values: Array) -> Array:
    """(height, width) from a value for each input. A pixel's three colours are added up."""
    height, width, *_ = dataset.schema.image_shape or ()
    sums: Array = values.reshape(height, width, -1).sum(axis=2)
    return sums


def average_picture(model: Model) -> Array:
    """Of the training rows, as one row of pixels."""
    return _mean_of(model.dataset, model.split.train)


def class_averages(dataset: Dataset) -> Array:
    """A row of pixels for each class."""
    classes = range(len(dataset.schema.classes))
    return np.array([_mean_of(dataset, np.flatnonzero(dataset.y == each)) for each in classes])
