"""The array type and the random streams that the whole core shares."""

import math
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlpstudio.errors import StudioError

Array = NDArray[Any]
Purpose = Literal["data", "split", "weights", "shuffle", "dropout", "shifts"]


def random_stream(seed: int, purpose: Purpose, *more: int) -> np.random.Generator:
    """One seed gives each purpose its own stream, so adding dropout does not alter the shuffle."""
    key = get_args(Purpose).index(purpose)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(key, *more)))


def magnitude(values: Array) -> Array:
    """For each column, a power of two near its largest value. Dividing by it is exact, and
    keeps the squares of values such as 1e-300 or 1e300 within range."""
    size: Array = np.ldexp(0.5, np.frexp(np.abs(values).max(axis=0, initial=0))[1])
    return size


def as_numbers(values: ArrayLike, name: str) -> Array:
    """A numeric array, without a copy where `values` already is one."""
    try:
        array = np.asarray(values)
        return array if array.dtype.kind in "fiu" else array.astype(float)
    except (TypeError, ValueError) as error:
        raise StudioError(f"{name} must be numbers, in rows of equal length.") from error


def finite_or_none(value: float) -> float | None:
    """None for NaN or infinity, which neither JSON nor a spreadsheet has."""
    return value if math.isfinite(value) else None
