"""A teacher's own data, as it travels inside a lesson."""

from functools import cached_property

import numpy as np
from pydantic import Field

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

    @classmethod
    def of(cls, dataset: Dataset) -> "LessonTable":
        _check_size(dataset.x.size + dataset.y.size)
        return cls.checked(
            {
                "columns": dataset.schema,
                "x": np.where(np.isnan(dataset.x), None, dataset.x).tolist(),  # type: ignore[call-overload]
                "y": dataset.y.reshape(len(dataset), -1).tolist(),
                "validation_rows": dataset.validation_rows,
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
        if schema.image_shape and (
            min(schema.image_shape) < 1 or schema.image_shape[0] * schema.image_shape[1] != width
        ):
            raise StudioError("The image shape does not fit the number of inputs.")
        if schema.classes:
            if not np.isin(y, range(len(schema.classes))).all():
                raise StudioError("y holds an unknown class.")
            y = y[:, 0].astype(np.int64)
        return Dataset(schema, x, y, self.validation_rows)


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise StudioError(f"A lesson's table holds at most {MAX_CELLS:,} values, not {cells:,}.")
