"""From whatever a user hands over to a data set of pictures, if that is what it holds."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from mlpstudio.data.dataset import Dataset
from mlpstudio.data.labelled import labelled_rows
from mlpstudio.data.novelty import training_ranges
from mlpstudio.data.pictures.collection import Part, PictureOptions, Pictures
from mlpstudio.data.pictures.packed import from_arrays
from mlpstudio.data.pictures.pixel_table import Choice
from mlpstudio.data.pictures.reading import (
    dataset_of_pictures,
    find_pictures,
    is_picture_file,
    no_progress,
    sized,
)
from mlpstudio.errors import StudioError
from mlpstudio.provenance import legible
from mlpstudio.tables.table import Progress


def refuse_one_picture(path: Path) -> None:
    if is_picture_file(path) and path.exists():
        raise StudioError(
            f"{legible(path.name)} is one picture, which Predict can answer for. To train, give a "
            "folder with one folder of pictures for each class."
        )


def given_pictures(
    data: Any, y: Any, options: PictureOptions, choice: Choice, progress: Progress = no_progress
) -> Pictures | None:
    """Those of a path or of an array. None for what may be a table."""
    if isinstance(data, Pictures):
        return data
    if isinstance(data, str | PathLike):
        refuse_one_picture(Path(data))
        source = find_pictures(Path(data), progress, choice)
        return sized(source, options, progress) if source else None
    first = data[0] if isinstance(data, list | tuple) and data else None
    if getattr(data, "ndim", 0) > 2 or getattr(first, "ndim", 0) > 1:
        if len({each.shape for each in data} if first is not None else ()) > 1:
            raise StudioError("The arrays of pictures must all have the same shape.")
        return sized(from_arrays("data", data, y), options, progress)
    return None


def with_held_out(pictures: Pictures, given: dict[Part, Any]) -> tuple[Dataset, list[str]]:
    """The data set with notes. `given` holds labelled pictures in any form, or pairs of arrays."""
    dataset, notes = dataset_of_pictures(pictures)
    held_out, remarks = dict(pictures.held_out), []
    unlabelled = dataset.has_one_class
    for part, data in given.items():
        if data is None:
            continue
        x, y = data if isinstance(data, tuple) and len(data) == 2 else (data, None)
        ranges = training_ranges(dataset, np.arange(dataset.own_rows))
        coded, rows, indices = labelled_rows(dataset.for_task(unlabelled), x, y, ranges)
        pixels = np.nan_to_num(coded.x[rows]).reshape(-1, *pictures.shape)
        if dataset.x.dtype == np.uint8:
            pixels = pixels.round().clip(0, 255).astype(np.uint8)
        paths = [Path(x)] if isinstance(x, str | PathLike) else []
        labels = np.array(dataset.schema.classes)[[0] * len(rows) if unlabelled else indices]
        held_out[part] = Pictures(part, pixels, labels, paths=paths)
        remarks += coded.notes
    if held_out != pictures.held_out:
        dataset, notes = dataset_of_pictures(replace(pictures, held_out=held_out))
    return dataset, notes + remarks
