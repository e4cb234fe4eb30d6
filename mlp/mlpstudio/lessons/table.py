"""A teacher's own data, as it travels inside a lesson."""

from functools import cached_property

import numpy as np
from pydantic import Field

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset, Schema
from mlpstudio.errors import StudioError
from mlpstudio.spec import Spec

MAX_CELLS = 2_000_000


class LessonTable(Spec):
    """Rows coded as in a Dataset, with null for a missing value."""

    columns: Schema
    x: tuple[tuple[float | None, ...], ...]
    y: tuple[tuple[float, ...], ...]  # for each row: its targets, or the index of its class
    validation_rows: int = Field(default=0, ge=0)
    test_rows: int = Field(default=0, ge=0)
    split_keys: tuple[tuple[float | None, ...], ...] = ()

    @classmethod
    def of(cls, dataset: Dataset) -> "LessonTable":
        dataset = dataset.labelled or dataset
        _check_size(dataset.x.size + dataset.y.size)
        return cls.checked(
            {
                "columns": dataset.schema,
                "x": _with_nulls(dataset.x),
                "y": dataset.y.reshape(len(dataset), -1).tolist(),
                "validation_rows": dataset.validation_rows,
                "test_rows": dataset.test_rows,
                "split_keys": () if dataset.key_codes is None else _with_nulls(dataset.key_codes),
            }
        )

    @cached_property
    def dataset(self) -> Dataset:
        schema = self.columns
        width, targets = len(schema.inputs), 1 if schema.classes else len(schema.targets)
        if {len(row) for row in self.x} != {width} or {len(row) for row in self.y} != {targets}:
            raise StudioError(f"Each row needs {width} values in x and {targets} in y.")
        _check_size(len(self.x) * (width + targets))
        x, y = np.array(self.x, float), np.array(self.y, float)
        for column, values in zip(schema.inputs, x.T):
            codes = values[~np.isnan(values)]
            named = column.categories and np.isin(codes, range(len(column.categories))).all()
            if column.kind == "category" and not named:
                raise StudioError(f"The column {column.name!r} holds an unknown category.")
        if schema.classes:
            if not np.isin(y, range(len(schema.classes))).all():
                raise StudioError("y holds an unknown class.")
            y = y[:, 0].astype(np.int64)
        if {len(row) for row in self.split_keys} - {len(schema.split_keys)}:
            raise StudioError(f"Each row needs {len(schema.split_keys)} values in split_keys.")
        codes = np.array(self.split_keys, float) if self.split_keys else None
        return Dataset(schema, x, y, self.validation_rows, self.test_rows, codes)


def _with_nulls(values: Array) -> object:
    return np.where(np.isnan(values), None, values).tolist()  # type: ignore[call-overload]


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise StudioError(f"A lesson's table holds at most {MAX_CELLS:,} values, not {cells:,}.")
