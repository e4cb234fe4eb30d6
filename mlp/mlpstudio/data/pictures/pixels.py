"""Pictures as the rows of a data set, with one scale for all their pixels."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset, Input, PictureShape, Schema, classes_of
from mlpstudio.data.preparation import Preparation
from mlpstudio.data.source import DataSettings

CHANNELS = "red", "green", "blue"
SCALE_ROWS = 200  # their median is as good as that of every picture


def picture_dataset(
    pictures: Array, labels: ArrayLike, name: str, names: Sequence[str] = ()
) -> Dataset:
    """`pictures` is (count, height, width), or has a fourth axis of red, green and blue."""
    shape, (classes, y) = pictures.shape[1:], classes_of(labels)
    schema = {
        "name": name,
        "inputs": [Input(name=each) for each in names] or _pixel_inputs(shape),
        "targets": ["class"],
        "classes": classes,
        "image_shape": shape,
    }
    return Dataset(Schema.checked(schema), pictures.reshape(len(pictures), math.prod(shape)), y)


@cache
def _pixel_inputs(shape: PictureShape) -> list[Input]:
    suffixes = [f"_{channel}" for channel in CHANNELS] if len(shape) == 3 else [""]
    places = np.ndindex(shape[0], shape[1])
    return [
        Input(name=f"pixel_{row}_{column}{suffix}") for row, column in places for suffix in suffixes
    ]


def pixel_preparation(dataset: Dataset, rows: Array, settings: DataSettings) -> Preparation:
    width = len(dataset.schema.inputs)
    center, spread = _shared_scale(dataset, rows) if settings.scale else (0.0, 1.0)
    scaling = {"center": (center,) * width, "spread": (spread,) * width}
    return Preparation.checked(
        {
            "fill": (dataset.pixel_range[0],) * width,
            "levels": (None,) * width,
            "extras": (),
            "inputs": scaling,
            "targets": scaling if dataset.reproduces else None,
        }
    )


def _shared_scale(dataset: Dataset, rows: Array) -> tuple[float, float]:
    """The usual shade, such as the paper's, becomes 0, and black and white lie 1 apart. Scaled one
    by one, a corner that is nearly always blank would shout whenever a stroke strays into it."""
    low, high = dataset.pixel_range
    if dataset.reproduces:  # from 0 to 1, which a sigmoid can answer
        return low, high - low
    return float(np.median(dataset.x[rows[:: len(rows) // SCALE_ROWS + 1]])), high - low
