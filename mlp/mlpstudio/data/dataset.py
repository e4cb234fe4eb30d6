"""A table of inputs with the target to learn, in the data's own names and units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from mlpstudio.arrays import Array, as_numbers
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.provenance import Provenance
from mlpstudio.spec import Spec
from mlpstudio.tables.table import ReadOptions, Spelling

Label = bool | int | float | str
PictureShape = tuple[int, ...]  # height and width, then 3 if the pictures are in colour
UNLABELLED = "no label"  # the one class of pictures that came without any
NO_LABELS = (
    "has no labels: put each class's pictures in a folder of its own, an IDX file's labels beside "
    "it, or an array of labels in the .npz file. Arrays of pictures take their labels as y"
)


class Input(Spec):
    """A date is held as days since 1970-01-01, and a category as an index into `categories`."""

    name: str
    kind: Literal["number", "category", "date"] = "number"
    categories: tuple[str, ...] = ()
    unit: str = ""  # as the table wrote it. With "%", the values are fractions.
    # Written for each of a picture's pixels, the usual one would be most of a file's manifest.
    spelling: Spelling = Field(default=Spelling(), exclude_if=Spelling().__eq__)


class Origin(Spec):
    """How the table behind a data set was written, which settles doubts about later tables."""

    columns: tuple[str, ...] = ()  # all of them in order, targets and ignored ones too
    header: bool = True
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    files: Provenance = Provenance()
    as_typed: tuple[str, ...] = ()  # the columns that were told to keep their wild values

    def options(self) -> ReadOptions:
        return ReadOptions(header=self.header, decimal=self.decimal, day_first=self.day_first)


class SplitKey(Spec):
    """A column that is kept, as codes, for the rows to be split by."""

    name: str
    holds: Literal["subjects", "dates", "other"]


class Schema(Spec):
    """What the columns mean."""

    name: str
    inputs: tuple[Input, ...] = Field(min_length=1)
    targets: tuple[str, ...] = Field(min_length=1)
    classes: tuple[Label, ...] = ()  # empty for regression
    credit: str = ""
    image_shape: PictureShape | None = None  # if each row is a picture
    origin: Origin = Origin()
    split_keys: tuple[SplitKey, ...] = ()

    @property
    def split_columns(self) -> list[str]:
        """The names of all that the rows can be split by."""
        return list(dict.fromkeys([*(key.name for key in self.split_keys), *self.input_names]))

    @property
    def input_names(self) -> list[str]:
        return [column.name for column in self.inputs]

    def for_task(self, autoencoder: bool) -> "Schema":
        targets = {"targets": tuple(self.input_names), "classes": ()}
        return self.model_copy(update=targets) if autoencoder else self

    @property
    def has_categories(self) -> bool:
        return any(column.kind == "category" for column in self.inputs)

    @property
    def has_dates(self) -> bool:
        return any(column.kind == "date" for column in self.inputs)

    @property
    def is_plane(self) -> bool:
        return [column.kind for column in self.inputs] == ["number", "number"]


class CodedRows(np.ndarray[Any, Any]):
    """Rows as a data set holds them. Categories named 1, 2 and 3 have the codes 0, 1 and 2, so the
    numbers alone cannot say which they mean. The type does, and slices and copies keep it."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """What is computed from codes is no code."""
        return array[()] if return_scalar else array.view(np.ndarray)


@dataclass(frozen=True, eq=False)
class Dataset:
    """`x` is (rows, inputs), with NaN for a missing value. `y` holds indices into
    `schema.classes`, or for regression is (rows, targets). Pictures are usually bytes."""

    schema: Schema
    x: Array
    y: Array
    validation_rows: int = 0  # this many last rows came as a validation set of their own
    test_rows: int = 0  # and this many before them as a test set
    key_codes: Array | None = None  # (rows, split keys)
    labelled: "Dataset | None" = None  # for an autoencoder: the same pictures with their classes

    def __post_init__(self) -> None:
        schema, rows = self.schema, len(self.x)
        if any(each.kind != "number" for each in schema.inputs) and type(self.x) is not CodedRows:
            object.__setattr__(self, "x", self.x.view(CodedRows))
        y_shape = (rows,) if schema.classes else (rows, len(schema.targets))
        if self.x.shape != (rows, len(schema.inputs)) or self.y.shape != y_shape:
            raise StudioError(
                f"The inputs have shape {self.x.shape} and the targets {self.y.shape}, which do "
                f"not match each other and the {len(schema.inputs)} input names."
            )
        if schema.image_shape and not _is_picture(schema.image_shape, len(schema.inputs)):
            raise StudioError(f"{len(schema.inputs)} inputs are no picture of that shape.")
        keys = len(schema.split_keys)
        if np.shape(self.key_codes) != ((rows, keys) if keys else ()):  # type: ignore[arg-type]
            raise StudioError("The codes to split by do not match the rows.")
        if min(self.validation_rows, self.test_rows) < 0 or self.own_rows < 1:
            raise StudioError("A data set needs at least one row.")
        infinite = self.x.dtype.kind == "f" and np.isinf(self.x).any()
        if infinite or (self.y.dtype.kind == "f" and not np.isfinite(self.y).all()):
            raise StudioError("The data holds an infinite value or a missing target.")
        if self.has_one_class and not schema.image_shape:
            raise StudioError(
                f"Every row has the class {schema.classes[0]!r}, so there is nothing to tell apart."
            )
        if schema.classes and not (
            self.y.dtype.kind == "i" and self.y.min() >= 0 and self.y.max() < len(schema.classes)
        ):
            raise StudioError("The targets are not indices into the list of classes.")

    @classmethod
    def from_arrays(
        cls,
        x: ArrayLike,
        y: ArrayLike,
        *,
        classify: bool,
        name: str = "data",
        inputs: Sequence[str] = (),
        targets: Sequence[str] = (),
    ) -> "Dataset":
        """With `classify`, `y` holds one label per row. Otherwise it holds numbers."""
        rows = _as_table(as_numbers(x, "x"))
        classes: list[Label] = []
        if classify:
            (classes, values), usual_targets = classes_of(y), ["class"]
        else:
            values = _as_table(as_numbers(y, "y"))
            usual_targets = _numbered("y", values.shape[1])
        schema = {
            "name": name,
            "inputs": [{"name": name} for name in list(inputs) or _numbered("x", rows.shape[1])],
            "targets": list(targets) or usual_targets,
            "classes": classes,
        }
        return cls(Schema.checked(schema), rows, values)

    @property
    def classifies(self) -> bool:
        return bool(self.schema.classes)

    @property
    def has_one_class(self) -> bool:
        """Only pictures may, as when they came without labels. They suit an autoencoder."""
        return len(self.schema.classes) == 1

    @property
    def class_names(self) -> list[str]:
        return [str(label) for label in self.schema.classes]

    @cached_property
    def ranges(self) -> Array:
        """Shape (inputs, 2): each input's lowest and highest value."""
        ends: Array = np.nan_to_num(np.array([np.fmin.reduce(self.x), np.fmax.reduce(self.x)]).T)
        return ends

    def holds_ticks(self, column: int) -> bool:
        """Whether an input says all that it does by being filled in or empty."""
        low, high = self.ranges[column]
        return bool(low == high and np.isnan(self.x[:, column]).any())

    @cached_property
    def pixel_range(self) -> tuple[float, float]:
        return range_of(self.x)

    @property
    def reproduces(self) -> bool:
        """Whether each picture is its own target."""
        return self.labelled is not None

    def for_task(self, autoencoder: bool) -> "Dataset":
        """These rows with their own targets or, for an autoencoder, with themselves."""
        labelled = self.labelled or self
        if autoencoder:
            return labelled._reproducing
        if labelled.has_one_class:
            [name] = labelled.class_names
            lack = NO_LABELS if name == UNLABELLED else f'holds 1 class ("{name}")'
            raise StudioError(f"{self.schema.name} {lack}. Only an autoencoder needs no classes.")
        return labelled

    @cached_property
    def _reproducing(self) -> "Dataset":
        if not self.schema.image_shape:
            raise SettingError("autoencoder", "it is for pictures, and this data is a table")
        return replace(self, schema=self.schema.for_task(True), y=self.x, labelled=self)

    @property
    def own_rows(self) -> int:
        """How many rows came from the first table."""
        return len(self) - self.validation_rows - self.test_rows

    def take(self, rows: Array) -> "Dataset":
        """These rows, as if one table held them."""
        if self.labelled:
            return self.labelled.take(rows).for_task(autoencoder=True)
        codes = None if self.key_codes is None else self.key_codes[rows]
        parts = {"x": self.x[rows], "y": self.y[rows], "key_codes": codes}
        return replace(self, **parts, validation_rows=0, test_rows=0)  # type: ignore[arg-type]

    def split_values(self, name: str) -> Array:
        keys = [key.name for key in self.schema.split_keys]
        if self.key_codes is not None and name in keys:
            return self.key_codes[:, keys.index(name)]
        if name not in self.schema.input_names:
            raise SettingError("split_by", f'this data keeps no column "{name[:60]}" to split by')
        return np.asarray(self.x)[:, self.schema.input_names.index(name)]

    @cached_property
    def has_validated(self) -> Array:
        """Which rows have helped to choose a design or an epoch, and so can never be test rows.
        It only grows, and is the one thing about a data set that changes."""
        return self.labelled.has_validated if self.labelled else np.zeros(len(self), bool)

    def inherit_validated(self, earlier: "Dataset") -> None:
        """From another reading of the same table, or a copy that was set aside."""
        own = self.own_rows
        if (self.schema.name, own) == (earlier.schema.name, earlier.own_rows) and (
            self.schema.origin.columns or same_rows(self, earlier)
        ):
            self.has_validated[:own] |= earlier.has_validated[:own]

    def __len__(self) -> int:
        return len(self.x)


def classes_of(labels: ArrayLike) -> tuple[list[Label], Array]:
    """The distinct labels in order, and each row's index into them."""
    given = np.asarray(labels).ravel()
    if any(label is None or label != label for label in given.tolist()):
        raise StudioError("y holds a missing label.")
    found, indices = np.unique(given, return_inverse=True)
    return found.tolist(), indices


def range_of(pixels: Array) -> tuple[float, float]:
    """The values of the darkest and the brightest pixel that such pictures could hold."""
    low, high = float(np.nanmin(pixels)), float(np.nanmax(pixels))
    return min(low, 0.0), next((top for top in (1.0, 16.0, 255.0) if high <= top), high)


def _is_picture(shape: PictureShape, inputs: int) -> bool:
    return len(shape) > 1 and shape[2:] in ((), (3,)) and min(shape) > 0 and prod(shape) == inputs


def _as_table(values: Array) -> Array:
    return np.array(values.reshape(-1, 1) if values.ndim < 2 else values, float)


def _numbered(letter: str, count: int) -> list[str]:
    return [letter] if count == 1 else [f"{letter}{number + 1}" for number in range(count)]


def same_rows(one: Dataset, other: Dataset) -> bool:
    pairs = (one.y, other.y), (one.x, other.x)
    return all(a is b or np.array_equal(a, b, equal_nan=True) for a, b in pairs)
