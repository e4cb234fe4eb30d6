"""Pictures to answer for or to score on, as rows like those that a network was trained on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset, Schema, range_of
from mlpstudio.data.pictures.collection import Pictures, shape_text
from mlpstudio.data.pictures.decoding import open_picture, plain
from mlpstudio.data.pictures.folder import Folder
from mlpstudio.data.pictures.look import Look, look_of
from mlpstudio.data.pictures.packed import from_arrays
from mlpstudio.data.pictures.pixel_table import Choice, pictures_in
from mlpstudio.data.pictures.reading import (
    Source,
    find_pictures,
    in_shape,
    is_picture_file,
    no_progress,
)
from mlpstudio.data.raw_rows import Coded, read_like
from mlpstudio.errors import StudioError
from mlpstudio.provenance import legible
from mlpstudio.tables.frames import named_values, table_of
from mlpstudio.tables.table import Column, Progress, ReadOptions, Table


@dataclass(frozen=True, eq=False, kw_only=True)
class PictureTable(Table):
    """Its columns name each picture and any label. The pixels travel beside them."""

    x: Array  # as in `Dataset.x`
    labels: Array | None

    def coded(self, schema: Schema) -> Coded:
        return Coded(self.x, schema.inputs, list(self.notes))


def picture_row(dataset: Dataset, path: Path) -> Array:
    return look_of(dataset).fitted(open_picture(path))


def read_for(
    dataset: Dataset,
    path: str | PathLike[str],
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Table:
    """A table with the data set's columns or, if those are pixels, pictures in any form."""
    path, shape, report = Path(path), dataset.schema.image_shape, progress or no_progress
    if not shape:
        return read_like(dataset.schema, path, options, progress)
    if is_picture_file(path):
        folder = legible(path.resolve().parent.name)
        known = folder in (dataset.labelled or dataset).class_names
        name, labels = legible(path.name), np.array([folder]) if known else None
        one = Pictures(name, picture_row(dataset, path)[None], labels, [name], paths=[path])
        return _table(dataset, one)
    source = find_pictures(path, report, Choice(options in (None, ReadOptions()), shape=shape))
    if source is None:
        return _from_table(dataset, read_like(dataset.schema, path, options, progress))
    if isinstance(source, Pictures) and _has_own_columns(dataset, source):
        return read_like(dataset.schema, path, options, progress)
    return _table(dataset, like(dataset, source, report))


def as_pictures(dataset: Dataset, data: Any, y: Any = None) -> Any:
    """A `PictureTable` if `data` is pictures, their path or arrays of them. Else `data` itself."""
    shape = dataset.schema.image_shape
    if not shape or isinstance(data, PictureTable):
        return data
    if isinstance(data, str | PathLike):
        return read_for(dataset, data)
    if isinstance(data, Table):
        return _from_table(dataset, data)
    if hasattr(data, "columns") and y is None:
        if set(map(str, data.columns)) >= set(dataset.schema.input_names):
            return data
        return _from_table(dataset, table_of(named_values(data)))
    several = data if isinstance(data, list | tuple) and data else [data]
    if all(isinstance(each, Image | str | PathLike) for each in several) and (
        isinstance(several[0], Image) or is_picture_file(Path(several[0]))
    ):
        images = (
            plain(one) if isinstance(one, Image) else open_picture(Path(one)) for one in several
        )
        rows = np.array([look_of(dataset).fitted(image) for image in images])
        return _table(dataset, Pictures("data", rows, None if y is None else np.ravel(y)))
    if isinstance(data, np.ndarray) and data.shape[1:] != (len(dataset.schema.inputs),):
        is_one = data.ndim == 2 or (data.ndim == 3 and data.shape[2] in (3, 4))
        if data.ndim > 2 or data.shape == shape:
            pictures = from_arrays("data", data[None] if is_one else data, y)
            return _table(dataset, like(dataset, pictures))
    elif isinstance(data, np.ndarray) and _are_shares(data) and dataset.pixel_range[1] == 255:
        return _table(dataset, like(dataset, from_arrays("data", data.reshape(-1, *shape), y)))
    return data


def _are_shares(rows: Array) -> bool:
    """Pictures that trained as values from 0 to 1 were kept as bytes."""
    return rows.dtype.kind == "f" and rows.size > 0 and range_of(rows) == (0, 1)


def _has_own_columns(dataset: Dataset, pictures: Pictures) -> bool:
    """Such rows mean what they meant in training, so nothing about them is adjusted."""
    return pictures.origin.header and {*pictures.pixel_names} == {*dataset.schema.input_names}


def _from_table(dataset: Dataset, table: Table) -> Table:
    named = {column.name for column in table.columns} >= set(dataset.schema.input_names)
    if named and table.options.header is not False:
        return table
    pictures = pictures_in(table, Choice(shape=dataset.schema.image_shape))
    return _table(dataset, like(dataset, pictures)) if pictures else table


def like(dataset: Dataset, source: Source, progress: Progress = no_progress) -> Pictures:
    """With one row of pixels for each picture, in the data set's units."""
    look = look_of(dataset)
    if isinstance(source, Pictures) and source.shape == look.shape:
        return _in_units(_to_judge(source), look)
    in_bytes = replace(look, pixel_range=(0, 255))

    def convert(image: Image) -> Array:
        return in_bytes.fitted(image).reshape(look.shape)

    pictures = _to_judge(in_shape(source, look.shape, convert, progress))
    notes = [*pictures.notes]
    if not isinstance(source, Folder):
        notes.append(f"The pictures were brought to the network's {shape_text(look.shape)}.")
    low, high = look.pixel_range
    rows = pictures.pixels.reshape(len(pictures.pixels), -1)
    return replace(pictures, pixels=_stretched(rows, (0, 255), (low, high)), notes=notes)


def _to_judge(pictures: Pictures) -> Pictures:
    """Of a whole data set, only the part that was held out."""
    for part, some in pictures.held_out.items():
        note = f"Of {pictures.name}, only the {len(some.pixels):,} {part} pictures are used."
        return replace(some, notes=[*pictures.notes, note], paths=pictures.paths)
    return pictures


def _in_units(pictures: Pictures, look: Look) -> Pictures:
    """Pictures of the very shape are taken as they are, unless they are all negatives."""
    pixels, notes = pictures.pixels, [*pictures.notes]
    low, high = range_of(pixels)
    corners = (float(np.median(pixels[:, [0, 0, -1, -1], [0, -1, 0, -1]])) - low) / (high - low)
    if look.hand and abs(corners - look.hand.paper) > 0.7:
        low, high = high, low
        notes.append("Light and dark were swapped, to match the training pictures.")
    rows = _stretched(pixels.reshape(len(pixels), -1), (low, high), look.pixel_range)
    return replace(pictures, pixels=rows, notes=notes)


def _stretched(rows: Array, old: tuple[float, float], new: tuple[float, float]) -> Array:
    if old == new:
        return rows
    scale = (new[1] - new[0]) / (old[1] - old[0])
    values: Array = (rows.astype(np.float32) - old[0]) * scale + new[0]
    return values


def _table(dataset: Dataset, pictures: Pictures) -> PictureTable:
    count, labels = len(pictures.pixels), pictures.labels
    if labels is not None and len(labels) != count:
        raise StudioError(f"There are {count:,} pictures, but {len(labels):,} labels.")
    titles = pictures.titles or [str(number) for number in range(1, count + 1)]
    texts = {"picture": titles} | ({} if labels is None else {"label": list(map(str, labels))})
    columns = [
        Column(name, "category", np.arange(count), tuple(each)) for name, each in texts.items()
    ]
    if not pictures.titles:
        columns[0] = Column("picture", "number", np.arange(1.0, count + 1))

    def cells(start: int, stop: int) -> Iterator[list[str]]:
        return map(list, zip(*(each[start:stop] for each in texts.values())))

    path = pictures.paths[0] if pictures.paths else None
    about = pictures.name, count, tuple(columns), tuple(pictures.notes), (), ReadOptions()
    return PictureTable(*about, cells, path, x=pictures.pixels, labels=labels)
