"""From raw values to what the network sees, and back. All of it is learned from training rows.

The steps, in order: fill missing values, one-hot encode categories, append extra inputs, scale.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset, Schema
from mlpstudio.data.source import DataSettings, Extra
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.spec import Spec

Levels = tuple[int, ...] | None

# Each category costs a value in every row, so only the commonest get an input of their own.
MAX_LEVELS, MIN_LEVELS = 500, 12  # for one column
MAX_ONE_HOT_VALUES = 60_000_000  # over all training rows and columns
CHUNK_VALUES = 2**19


class Scaling(Spec):
    """scaled = (value − center) / spread. A spread of 0 marks a constant, which scales to 0:
    the network has learned nothing about it, so a new value must not sway the answer."""

    center: tuple[float, ...]
    spread: tuple[float, ...]

    @classmethod
    def fit(cls, values: Array, wanted: bool) -> "Scaling":
        """Standardize every column if `wanted`, and else leave them as they are."""
        varies = values.min(axis=0) < values.max(axis=0)
        with np.errstate(all="ignore"):
            center = np.where(wanted, np.where(varies, values.mean(axis=0), values[0]), 0)
            spread = np.where(wanted, np.where(varies, values.std(axis=0), 0), 1)
        if not np.isfinite(spread).all():
            raise StudioError("The data holds numbers too large to work with (beyond 1e150).")
        return cls(center=tuple(center.tolist()), spread=tuple(spread.tolist()))

    def apply(self, values: Array) -> Array:
        scaled: Array = values - np.array(self.center)
        scaled /= np.where(self.spread, self.spread, np.inf)
        return scaled

    def undo(self, scaled: Array) -> Array:
        values: Array = scaled * np.array(self.spread) + np.array(self.center)
        return values


class Feature(NamedTuple):
    """One input of the network, before scaling."""

    name: str
    rule: str  # "value", "is" (1 if the column holds `level`), "square", "product" or "sine"
    columns: tuple[int, ...]
    level: int = -1


class Preparation(Spec):
    fill: tuple[float, ...]  # for each column: its median, or its commonest category
    levels: tuple[Levels, ...]  # for each category column: the codes that have an input
    extras: tuple[Extra, ...]
    inputs: Scaling
    targets: Scaling | None  # None for classes

    @classmethod
    def fit(cls, dataset: Dataset, rows: Array, settings: DataSettings) -> "Preparation":
        if settings.extras and not dataset.schema.is_plane:
            raise SettingError("extras", "they need data with exactly two number inputs")
        fill: list[float] = []
        counts: dict[int, Array] = {}
        parts: list[Scaling | None] = []
        for block in _blocks(dataset.schema, len(rows)):
            values = np.asfortranarray(dataset.x[rows, block])
            missing = np.isnan(values)
            if dataset.schema.inputs[block.start].kind == "category":
                present = np.zeros(1) if missing.all() else values[~missing]
                counts[block.start] = np.bincount(present.astype(int))
                fill.append(float(counts[block.start].argmax()))
                parts.append(None)
            else:
                medians = _medians(values, len(rows) - missing.sum(axis=0))
                fill += medians.tolist()
                parts.append(Scaling.fit(np.where(missing, medians, values), settings.scale))
            parts += [None] * (values.shape[1] - 1)  # so that each column has a place
        kept = _affordable_levels(counts, len(rows))
        for index, codes in kept.items():
            parts[index] = Scaling(center=(0,) * len(codes), spread=(1,) * len(codes))
        if settings.extras:
            x = dataset.x[rows]
            extras = _extras(np.where(np.isnan(x), fill, x), settings.extras)
            parts.append(Scaling.fit(np.hstack(extras), settings.scale))
        return cls(
            fill=tuple(fill),
            levels=tuple(kept.get(index) for index in range(len(fill))),
            extras=settings.extras,
            inputs=Scaling(
                center=tuple(value for part in parts if part for value in part.center),
                spread=tuple(value for part in parts if part for value in part.spread),
            ),
            targets=None if dataset.classifies else Scaling.fit(dataset.y[rows], settings.scale),
        )

    @property
    def width(self) -> int:
        """How many inputs the network has."""
        return len(self.inputs.center)

    def chunks(self, rows: int) -> Iterator[slice]:
        """Runs of rows whose features take little memory, however wide they are."""
        size = max(CHUNK_VALUES // self.width, 256)
        return (slice(start, start + size) for start in range(0, rows, size))

    def features(self, x: Array) -> Array:
        """The network's inputs for raw rows."""
        return self.inputs.apply(self._expand(x))

    def _expand(self, x: Array) -> Array:
        missing = np.isnan(x)
        if missing.any():
            x = np.where(missing, self.fill, x)
        blocks = [x]
        if any(self.levels):
            blocks = [
                values[:, None] if levels is None else values[:, None] == np.array(levels)
                for values, levels in zip(x.T, self.levels)
            ]
        blocks += _extras(x, self.extras)
        return blocks[0] if blocks[0] is x and len(blocks) == 1 else np.hstack(blocks, dtype=float)

    def describe(self, schema: Schema) -> list[Feature]:
        """What each of the network's inputs is, in order."""
        features = []
        for index, (column, levels) in enumerate(zip(schema.inputs, self.levels)):
            if levels is None:
                features.append(Feature(column.name, "value", (index,)))
            for level in levels or ():
                name = f"{column.name} = {column.categories[level]}"
                features.append(Feature(name, "is", (index,), level))
        names = schema.input_names
        if "squares" in self.extras:
            features += [Feature(f"{names[index]}²", "square", (index,)) for index in (0, 1)]
        if "product" in self.extras:
            features.append(Feature("·".join(names), "product", (0, 1)))
        if "sines" in self.extras:
            features += [Feature(f"sin {names[index]}", "sine", (index,)) for index in (0, 1)]
        return features

    def suits(self, schema: Schema) -> bool:
        targets = 0 if schema.classes else len(schema.targets)
        scaling = self.targets or Scaling(center=(), spread=())
        return (
            len(self.fill) == len(self.levels) == len(schema.inputs)
            and self.width == len(self.inputs.spread) == len(self.describe(schema))
            and len(scaling.center) == len(scaling.spread) == targets
        )


def _extras(x: Array, extras: tuple[Extra, ...]) -> list[Array]:
    blocks = []
    if "squares" in extras:
        blocks.append(x * x)
    if "product" in extras:
        blocks.append(x[:, :1] * x[:, 1:])
    if "sines" in extras:
        blocks.append(np.sin(x))
    return blocks


def _affordable_levels(counts: dict[int, Array], rows: int) -> dict[int, tuple[int, ...]]:
    """For each category column, the commonest codes. What small columns leave, large ones get."""
    met = {index: int(np.count_nonzero(tally)) for index, tally in counts.items()}
    room, levels = MAX_ONE_HOT_VALUES // rows, {}
    for done, index in enumerate(sorted(met, key=met.__getitem__)):
        share = max(room // (len(met) - done), MIN_LEVELS)
        kept = np.argsort(-counts[index], kind="stable")[: min(met[index], share, MAX_LEVELS)]
        levels[index] = tuple(sorted(kept.tolist()))
        room -= len(kept)
    return levels


def _blocks(schema: Schema, rows: int) -> Iterator[slice]:
    """Each category column alone, and the others in runs that are small enough for the cache."""
    start = 0
    for named, run in groupby(column.kind == "category" for column in schema.inputs):
        stop, width = start + len(list(run)), 1 if named else max(2**17 // rows, 1)
        yield from (slice(at, min(at + width, stop)) for at in range(start, stop, width))
        start = stop


def _medians(values: Array, present: Array) -> Array:
    """Of each column's `present` values, which sort before the missing ones. 0 if it has none."""
    middle = np.array([(present - 1) // 2, present // 2])
    medians: Array = np.take_along_axis(np.sort(values, axis=0), middle, axis=0).mean(axis=0)
    return np.nan_to_num(medians)
