"""From raw values to what the network sees, and back. All of it is learned from training rows.

The steps, in order: fill missing values, compute each feature's formula, scale.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from operator import attrgetter

import numpy as np
from pydantic import Field

from mlpstudio.arrays import Array
from mlpstudio.data.calendar import Calendar, calendars_of, period_of
from mlpstudio.data.dataset import Dataset, Schema
from mlpstudio.data.features import EXTRAS, Feature, FeatureBlock, as_slice, in_blocks
from mlpstudio.data.numbers import (
    NARROW,
    WIDE,
    Bounds,
    Edges,
    bounds_of,
    edges_of,
    log_bounds_of,
    number_feature,
    ramp_features,
    some_of,
)
from mlpstudio.data.scaling import Scaling, TargetScaling
from mlpstudio.data.source import DataSettings, Extra
from mlpstudio.data.target_scale import Tails, fit_targets
from mlpstudio.errors import SettingError
from mlpstudio.spec import Spec

Levels = tuple[int, ...] | None

# Each category costs a value in every row, so only the commonest get an input of their own.
MAX_LEVELS, MIN_LEVELS = 500, 12  # for one column
MAX_ONE_HOT_VALUES = 60_000_000  # over all training rows and columns
CHUNK_VALUES = 2**19
CACHED_VALUES = 2**17


class Preparation(Spec):
    fill: tuple[float, ...]  # for each column: its median, or its commonest category
    levels: tuple[Levels, ...]  # for each category column: the codes that have an input
    extras: tuple[Extra, ...]
    inputs: Scaling
    targets: TargetScaling | None  # None for classes
    calendars: tuple[Calendar, ...] = ()
    bounds: dict[int, Bounds] = Field(default_factory=dict)  # by column
    logarithms: tuple[int, ...] = ()  # the columns that enter as one, within their bounds
    edges: dict[int, Edges] = Field(default_factory=dict)  # of its ramps
    gaps: tuple[int, ...] | None = None  # those with an input for "missing"; None if none may

    @classmethod
    def fit(cls, dataset: Dataset, rows: Array, settings: DataSettings) -> "Preparation":
        if settings.extras and not dataset.schema.is_plane:
            raise SettingError("extras", "they need data with exactly two number inputs")
        fill: list[float] = []
        counts: dict[int, Array] = {}
        bounds: dict[int, Bounds] = {}
        narrow: dict[int, Bounds] = {}
        logs: dict[int, Bounds] = {}
        edges: dict[int, Edges] = {}
        gaps: list[int] = []
        for columns in _column_runs(dataset.schema, len(rows)):
            values = np.asfortranarray(dataset.x[rows, columns])
            missing = np.isnan(values)
            gaps += (columns.start + np.flatnonzero(missing.any(axis=0))).tolist()
            if dataset.schema.inputs[columns.start].kind == "category":
                counts[columns.start] = np.bincount(values[~missing].astype(int), minlength=1)
                fill.append(float(counts[columns.start].argmax()))
            else:
                fill += _medians(values, len(rows) - missing.sum(axis=0)).tolist()
            for index, column in enumerate(values.T, columns.start):
                is_number = dataset.schema.inputs[index].kind == "number"
                if dataset.schema.inputs[index].kind == "date" and settings.calendar:
                    bounds[index] = period_of(column)
                if is_number and settings.ramps:
                    edges[index] = edges_of(some_of(column), settings.ramps)
                if is_number and settings.bound_inputs:
                    bounds[index] = bounds_of(column, WIDE)
                    # A number's error has no limit, and ramps can stand in for what is cut off.
                    if edges.get(index) and not dataset.classifies:
                        narrow[index] = bounds_of(column, NARROW)
                        if ends := log_bounds_of(column):
                            logs[index] = ends
        kept = _common_levels(
            counts, len(rows), fewest_rows(len(rows)) if settings.pool_rare else 1
        )
        unscaled = cls(
            fill=tuple(fill),
            levels=tuple(kept.get(index) for index in range(len(fill))),
            extras=settings.extras,
            calendars=tuple(calendars_of(dataset, rows)) if settings.calendar else (),
            inputs=Scaling.unchanged(0),
            targets=None,
            bounds=bounds,
            edges=edges,
            gaps=tuple(gaps) if settings.mark_gaps else None,
        )
        if dataset.classifies:
            return unscaled._scaled(dataset.x, rows, settings.scale)
        ways = {"line": unscaled, "level": unscaled.model_copy(update={"bounds": bounds | narrow})}
        if logs:
            changes = {"bounds": bounds | narrow | logs, "logarithms": tuple(logs)}
            ways["power"] = unscaled.model_copy(update=changes)

        def inputs(some: slice, tails: Tails) -> Array | None:
            if tails not in ways:
                return None
            trial = ways[tails]._scaled(dataset.x, rows[some], settings.scale)
            return trial.features(dataset.x[rows[some]])

        targets, tails = fit_targets(dataset.y[rows], settings, inputs)
        chosen = ways[tails].model_copy(update={"targets": targets})
        return chosen._scaled(dataset.x, rows, settings.scale)

    def _scaled(self, x: Array, rows: Array, wanted: bool) -> "Preparation":
        parts = list(self._fit_scalings(x, rows, wanted))
        scaling = Scaling(
            center=tuple(value for part in parts for value in part.center),
            spread=tuple(value for part in parts for value in part.spread),
        )
        return self.model_copy(update={"inputs": scaling})

    def define_features(self) -> Iterator[Feature]:
        """The network's inputs, in order. Training, the views and every export follow this."""
        # A missing category counts as the commonest, unless gaps are marked.
        is_level = "a == k" if self.gaps is None else "(a == k) * (1 - gap)"
        for index, levels in enumerate(self.levels):
            if levels is None:
                yield number_feature(index, self.bounds.get(index), index in self.logarithms)
            elif not levels:  # every category is pooled
                yield Feature("{a} (pooled)", "0 * a", (index,), scaled=False)
            # A pooled or unseen category is the one for which all of these are 0.
            for level in levels or ():
                yield Feature("{a} = {category}", is_level, (index,), (level,), scaled=False)
        for calendar in self.calendars:
            yield from calendar.features()
        for extra, features in EXTRAS.items():
            if extra in self.extras:
                yield from features
        for index in self.gaps or ():
            yield Feature("{a} is missing", "gap", (index,), scaled=False)
        for index, edges in self.edges.items():
            yield from ramp_features(index, edges)

    def _fit_scalings(self, x: Array, rows: Array, wanted: bool) -> Iterator[Scaling]:
        """A few features at a time, from a copy of only the columns that they read."""
        step = max(CACHED_VALUES // len(rows), 1)
        treatment = attrgetter("scaled", "centred")
        for (scaled, centred), alike in groupby(self.define_features(), treatment):
            features = list(alike)
            if centred and wanted:
                yield self._centred(features, x, some_of(rows))
                continue
            if not (scaled and wanted):
                yield Scaling.unchanged(len(features))
                continue
            for some in (features[at : at + step] for at in range(0, len(features), step)):
                used = sorted({index for feature in some for index in feature.columns})
                place = {index: at for at, index in enumerate(used)}
                some = [one._replace(columns=tuple(place[i] for i in one.columns)) for one in some]
                columns = np.asfortranarray(x[:, as_slice(used)][rows])
                yield Scaling.fit(
                    _computed(in_blocks(some), columns, np.take(self.fill, used)), True
                )

    def _centred(self, features: list[Feature], x: Array, rows: Array) -> Scaling:
        blocks, parts = in_blocks(features), len(rows) * len(features) // CHUNK_VALUES + 1
        sums = (
            _computed(blocks, x[some], self.fill).sum(0) for some in np.array_split(rows, parts)
        )
        means = np.sum(list(sums), axis=0) / len(rows)
        return Scaling(center=tuple(means.tolist()), spread=(1,) * len(features))

    @cached_property
    def blocks(self) -> list[FeatureBlock]:
        return in_blocks(self.define_features())

    @property
    def width(self) -> int:
        """How many inputs the network has."""
        return len(self.inputs.center)

    def chunks(self, rows: int) -> Iterator[slice]:
        """Runs of rows whose features take little memory, however wide they are."""
        size = max(CACHED_VALUES // self.width, 256)
        return (slice(start, start + size) for start in range(0, rows, size))

    def features(self, x: Array) -> Array:
        """The network's inputs for raw rows."""
        return self.inputs.apply(self.unscaled_features(x))

    def unscaled_features(self, x: Array) -> Array:
        return _computed(self.blocks, x, self.fill)

    def describe(self, schema: Schema) -> list[Feature]:
        """What each of the network's inputs is, in order."""
        return [feature.named(schema) for feature in self.define_features()]

    def without_rare_names(self, schema: Schema) -> Schema:
        """With one placeholder for the name of every category that has no input."""
        inputs = []
        for column, levels in zip(schema.inputs, self.levels):
            kept, named = set(levels or ()), enumerate(column.categories)
            names = tuple(name if code in kept else "(rare)" for code, name in named)
            inputs.append(column.model_copy(update={"categories": names}))
        return schema.model_copy(update={"inputs": tuple(inputs)})

    def suits(self, schema: Schema) -> bool:
        targets = 0 if schema.classes else len(schema.targets)
        scaling = self.targets or Scaling.unchanged(0)
        read = (index for block in self.blocks for columns in block.columns for index in columns)
        coded = zip(schema.inputs, self.levels)
        return (
            len(self.fill) == len(self.levels) == len(schema.inputs)
            and {*self.edges, *(self.gaps or ()), *read} <= set(range(len(self.fill)))
            and all(0 <= code < len(one.categories) for one, codes in coded for code in codes or ())
            and self.width == len(self.inputs.spread) == sum(block.width for block in self.blocks)
            and len(scaling.center) == len(scaling.spread) == targets
        )


def _computed(blocks: list[FeatureBlock], x: Array, fill: Array | tuple[float, ...]) -> Array:
    x = np.asarray(x)
    missing = np.isnan(x)
    filled = np.where(missing, fill, x) if missing.any() else x
    with np.errstate(over="ignore"):
        values = [block.compute(filled, missing) for block in blocks]
    return values[0] if len(values) == 1 else np.hstack(values, dtype=float)


def fewest_rows(rows: int) -> int:
    """How many of this many training rows a category needs for an input of its own. A rarer one
    teaches little and can single out a person. In a tiny table every row is a large share."""
    return max(min(5, max(3, rows // 50), -(-rows // 10)), 1)


def _common_levels(counts: dict[int, Array], rows: int, fewest: int) -> dict[int, tuple[int, ...]]:
    """For each category column, the commonest codes. What small columns leave, large ones get."""
    common = {index: int((tally >= fewest).sum()) for index, tally in counts.items()}
    room, levels = MAX_ONE_HOT_VALUES // rows, {}
    for done, index in enumerate(sorted(common, key=common.__getitem__)):
        share = max(room // (len(common) - done), MIN_LEVELS)
        kept = np.argsort(-counts[index], kind="stable")[: min(common[index], share, MAX_LEVELS)]
        levels[index] = tuple(sorted(kept.tolist()))
        room -= len(kept)
    return levels


def _column_runs(schema: Schema, rows: int) -> Iterator[slice]:
    """Each category column alone, and the others in runs that are small enough for the cache."""
    start = 0
    for named, run in groupby(column.kind == "category" for column in schema.inputs):
        stop, width = start + len(list(run)), 1 if named else max(CACHED_VALUES // rows, 1)
        yield from (slice(at, min(at + width, stop)) for at in range(start, stop, width))
        start = stop


def _medians(values: Array, present: Array) -> Array:
    """Of each column's `present` values, which sort before the missing ones. 0 if it has none."""
    middle = np.array([(present - 1) // 2, present // 2])
    halves: Array = np.take_along_axis(np.sort(values, axis=0), middle, axis=0) / 2
    medians: Array = np.nan_to_num(halves.sum(axis=0))
    return medians
