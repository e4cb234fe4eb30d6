"""Tables in which each row spells out a picture, a pixel to a column."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Origin, PictureShape
from mlpstudio.data.pictures.collection import Pictures
from mlpstudio.tables.plan import find_columns
from mlpstudio.tables.table import Column, Table, name_key

FEWEST_PIXELS, SHORTEST_SIDE = 64, 8
SAMPLED_ROWS = 400
# Of the difference between pixels half a picture apart, neighbours may show this much.
MOST_BELOW, MOST_BESIDE = 0.7, 0.85
MOST_CLASSES = 200  # whole numbers with more values than this are amounts


class Layout(NamedTuple):
    shape: PictureShape
    planar: bool = False  # all the red values come first, then the green, then the blue

    def pictures(self, rows: Array) -> Array:
        if self.planar:
            return rows.reshape(len(rows), 3, *self.shape[:2]).transpose(0, 2, 3, 1)
        return rows.reshape(len(rows), *self.shape)


def layout_of(rows: Array, certain: bool = False) -> Layout | None:
    """In a picture, a pixel resembles the one beside it and the one below it, a whole line of
    columns later. Spectra and questionnaires have no such echo. Rows that are `certain` to be
    pictures are taken for squares if they show none."""
    sample = rows[:: len(rows) // SAMPLED_ROWS + 1].astype(np.float32)
    sample -= sample.mean(axis=0) if len(sample) > 1 else 0
    layouts = list(_layouts(rows.shape[1]))
    fits = {layout: _unlikeness(layout.pictures(sample)) for layout in layouts}
    if fits and min(fits.values()) < 1:
        return min(fits, key=fits.__getitem__)
    squares = (each for each in layouts if each.shape[0] == each.shape[1])
    return next(squares, None) if certain else None


def _layouts(count: int) -> Iterator[Layout]:
    for channels in 1, 3:
        for width in range(SHORTEST_SIDE, math.isqrt(2 * count) + 1):
            height, rest = divmod(count, width * channels)
            if not rest and max(SHORTEST_SIDE, width / 2) <= height <= 2 * width:
                shape = (height, width, 3) if channels == 3 else (height, width)
                yield from (Layout(shape, planar) for planar in (False, True)[:channels])


def _unlikeness(pictures: Array) -> float:
    """Below 1 for real pictures."""

    def difference(down: int, across: int) -> float:
        height, width = pictures.shape[1] - down, pictures.shape[2] - across
        return float(np.square(pictures[:, down:, across:] - pictures[:, :height, :width]).mean())

    # A wrong width makes diagonal neighbours closer than those that it puts below each other.
    below, far = difference(1, 0), difference(0, pictures.shape[2] // 2)
    if not far or difference(0, 1) > MOST_BESIDE * far or below > difference(1, 1):
        return math.inf
    return below / far / MOST_BELOW


class Choice(NamedTuple):
    """What is known beforehand about a table that may hold pictures."""

    allowed: bool = True
    target: str | int | Iterable[str | int] | None = None
    ignore: str | int | Iterable[str | int] | None = None
    shape: PictureShape | None = None  # of a network that is to answer, which needs no labels


def pictures_in(table: Table, choice: Choice) -> Pictures | None:
    """None unless its rows are pictures."""
    columns, shape = table.columns, choice.shape
    if not choice.allowed or len(columns) < (math.prod(shape) if shape else FEWEST_PIXELS):
        return None
    targets = () if choice.target is None else find_columns(table, choice.target)
    ignored = set(find_columns(table, choice.ignore or ()))
    pixels = _alike(columns, {*targets, *ignored})
    if not pixels or len(targets) > 1:
        return None
    others = list(targets) or sorted(set(range(len(columns))) - {*pixels, *ignored})
    if not others and not (shape and len(pixels) == math.prod(shape)):
        others = [pixels.pop(_label_end([columns[at].values for at in pixels]))]
    values = _values([columns[at] for at in pixels])
    if values is None:
        return None
    layout = layout_of(values, certain=bool(shape))
    if shape and len(pixels) == math.prod(shape) and not (layout and layout.shape == shape):
        layout = Layout(shape)
    label = _label([columns[at] for at in others])
    labels = _classes(label) if label else None
    if layout is None or (labels is None and not shape):
        return None
    names = np.array([[columns[at].name for at in pixels]])
    found = Pictures(table.name, np.ascontiguousarray(layout.pictures(values)), labels)
    return replace(
        found,
        paths=[table.path] if table.path else [],
        pixel_names=layout.pictures(names).ravel().tolist(),
        label_name=label.name if label else found.label_name,
        origin=Origin(
            columns=tuple(column.name for column in columns),
            header=table.options.header is not False,
            decimal=table.options.decimal,
        ),
    )


def _alike(columns: Sequence[Column], set_aside: set[int]) -> list[int]:
    """The columns whose names differ only in their numbers, as pixel0 and 1x28 do from their
    kin. With more than a few others beside them, the table is about more than pictures."""
    kinds = [
        re.sub(r"\d+|(?<![a-z])(red|green|blue|r|g|b)(?![a-z])", "#", name_key(column.name))
        if column.kind == "number" and at not in set_aside
        else None
        for at, column in enumerate(columns)
    ]
    usual, count = Counter(kinds).most_common(1)[0]
    if usual is None or count < len(columns) - 3:
        return []
    return [at for at, kind in enumerate(kinds) if kind == usual]


def _label_end(columns: list[Array]) -> int:
    """Without names, labels come first or last. A pixel would resemble the next one."""

    def oddness(end: Array, beside: Array) -> float:
        return float((end != beside).mean()) if len(np.unique(end)) <= MOST_CLASSES else -1

    def closeness(end: Array, beside: Array) -> float:
        varied = np.ptp(end) and np.ptp(beside)
        return abs(float(np.corrcoef(end, beside)[0, 1])) if varied else 0.0

    first, last = (oddness(*two) - closeness(*two) for two in (columns[:2], columns[:-3:-1]))
    return 0 if first > last else -1


def _values(columns: list[Column]) -> Array | None:
    """As bytes if that changes none of them."""

    def whole(column: Column) -> Array:
        """A pixel that happens to be 99 is no code for a missing one."""
        codes = column.spelling.missing_codes
        return np.nan_to_num(column.values, nan=codes[0]) if len(codes) == 1 else column.values

    values = [whole(column) for column in columns]
    if not all(each.dtype == np.uint8 for each in values):
        if not all(each.min() >= -1 and each.max() <= 255 for each in values):  # false for NaN
            return None
        if all(each.min() >= 0 and (each == each.round()).all() for each in values):
            values = [each.astype(np.uint8) for each in values]
    return np.array(values).T


def _label(others: list[Column]) -> Column | None:
    """A row number or a file name has no value twice."""
    named = [each for each in others if re.search(r"label|class|target|digit", name_key(each.name))]
    repeating = [each for each in others if len(np.unique(each.values)) < len(each.values)]
    likely = named or repeating or others * (len(others) == 1)
    return likely[-1] if likely else None


def _classes(column: Column) -> Array | None:
    values = column.values
    if column.missing or (values != values.round()).any():
        return None
    if column.kind == "category":
        return np.take(column.categories, values.astype(int))
    return values.astype(np.int64) if len(np.unique(values)) <= MOST_CLASSES else None
