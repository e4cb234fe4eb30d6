"""A data set that is drawn by hand, a few examples for each class."""

from collections.abc import Sequence

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.pictures.look import Look, Strokes
from mlpstudio.data.pictures.pixels import picture_dataset
from mlpstudio.errors import StudioError
from mlpstudio.tables.table import name_key

NAME, SHAPE = "Drawings", (20, 20)  # coarse, so that ten examples cover a class
FEWEST, ENOUGH = 3, 10  # of each class
Drawn = Sequence[tuple[str, Sequence[Array]]]  # each class's name and pictures


def drawing(strokes: Strokes) -> Array:
    return Look(SHAPE, (0, 255), None).drawn(strokes).reshape(SHAPE).astype(np.uint8)


def dataset_of_drawings(classes: Drawn) -> Dataset:
    """Classes without a drawing are left out."""
    classes = [(name.strip(), pictures) for name, pictures in classes if len(pictures)]
    keys = [name_key(name) for name, _ in classes]
    if len(classes) < 2:
        raise StudioError(f"Draw about {ENOUGH} examples each of two classes or more.")
    for key, (name, pictures) in zip(keys, classes):
        if not key or keys.count(key) > 1:
            raise StudioError("Give each class a name of its own.")
        if len(pictures) < FEWEST:
            raise StudioError(
                f'"{name}" needs at least {FEWEST} drawings, and {ENOUGH} are better.'
            )
    labels = [name for name, pictures in classes for _ in pictures]
    return picture_dataset(np.concatenate([pictures for _, pictures in classes]), labels, NAME)


def is_drawn(dataset: Dataset) -> bool:
    return (dataset.schema.name, dataset.schema.image_shape) == (NAME, SHAPE)


def drawings_in(dataset: Dataset) -> Drawn:
    """To go on with. Empty unless the data set was drawn."""
    dataset = dataset.labelled or dataset
    if not is_drawn(dataset):
        return []
    pictures = dataset.x.reshape(-1, *SHAPE)
    return [(name, list(pictures[dataset.y == at])) for at, name in enumerate(dataset.class_names)]
