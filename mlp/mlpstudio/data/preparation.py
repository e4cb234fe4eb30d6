"""From raw values to what the network sees, and back. All of it is learned from training rows.

The steps, in order: fill missing values, one-hot encode categories, append extra inputs, scale.
"""

from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset, Schema
from mlpstudio.data.source import DataSettings, Extra
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.spec import Spec

Levels = tuple[int, ...] | None


class Scaling(Spec):
    """scaled = (value − center) / spread. A spread of 0 marks a constant, which scales to 0:
    the network has learned nothing about it, so a new value must not sway the answer."""

    center: tuple[float, ...]
    spread: tuple[float, ...]

    @classmethod
    def fit(cls, values: Array, wanted: Array | bool) -> "Scaling":
        """Standardize the `wanted` columns, and leave the others as they are."""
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
    levels: tuple[Levels, ...]  # for each category column: the codes met in training
    extras: tuple[Extra, ...]
    inputs: Scaling
    targets: Scaling | None  # None for classes

    @classmethod
    def fit(cls, dataset: Dataset, rows: Array, settings: DataSettings) -> "Preparation":
        if settings.extras and not dataset.schema.is_plane:
            raise SettingError("extras", "they need data with exactly two number inputs")
        x = dataset.x[rows]
        fill: list[float] = []
        levels: list[Levels] = []
        for column, values in zip(dataset.schema.inputs, x.T):
            present = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
            if column.kind == "category":
                counts = np.bincount(present.astype(int))
                fill.append(float(counts.argmax()))
                levels.append(tuple(np.flatnonzero(counts).tolist()))
            else:
                fill.append(float(np.median(present)))
                levels.append(None)
        unscaled = cls(
            fill=tuple(fill),
            levels=tuple(levels),
            extras=settings.extras,
            inputs=Scaling(center=(), spread=()),
            targets=None if dataset.classifies else Scaling.fit(dataset.y[rows], settings.scale),
        )
        features = unscaled.describe(dataset.schema)
        wanted = np.array([settings.scale and feature.rule != "is" for feature in features])
        return unscaled.model_copy(update={"inputs": Scaling.fit(unscaled._expand(x), wanted)})

    @property
    def width(self) -> int:
        """How many inputs the network has."""
        return len(self.inputs.center)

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
        if "squares" in self.extras:
            blocks.append(x * x)
        if "product" in self.extras:
            blocks.append(x[:, :1] * x[:, 1:])
        if "sines" in self.extras:
            blocks.append(np.sin(x))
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
