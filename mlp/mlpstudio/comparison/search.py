"""Which variants to try: every combination, or a random sample."""

import math
from collections.abc import Iterable, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import random_stream
from mlpstudio.comparison.plan import check_run_count
from mlpstudio.comparison.variables import Value, Variant, stored_value, variable
from mlpstudio.errors import SettingError
from mlpstudio.setting import Setting


class Range(NamedTuple):
    """For random search. Rates, penalties and sizes are drawn on a log scale."""

    low: float
    high: float


Values = Iterable[object] | Range | str  # as text: "2,4,8", or "0.001..0.1" for a range
Space = Mapping[str, Values]


def grid(space: Space) -> list[Variant]:
    options = _read(space)
    for key, values in options.items():
        if isinstance(values, Range):
            raise SettingError(key, "a range needs random search; a grid takes a list of values")
    check_run_count(math.prod(map(len, options.values())))
    return [dict(zip(options, values)) for values in product(*options.values())]


def random_search(space: Space, trials: int, seed: int = 0) -> list[Variant]:
    """`trials` different variants, or fewer if the space has no more."""
    if trials < 1:
        raise SettingError("random", f"it needs at least one trial, not {trials}")
    check_run_count(trials)
    options, random = _read(space), random_stream(seed, "data")
    columns = [_draw(variable(key), values, 10 * trials, random) for key, values in options.items()]
    different = list(dict.fromkeys(zip(*columns)))
    return [dict(zip(options, values)) for values in different[:trials]] or [{}]


def _draw(
    setting: Setting, values: list[Value] | Range, count: int, random: np.random.Generator
) -> list[Value]:
    if not isinstance(values, Range):
        return [values[at] for at in random.integers(len(values), size=count)]
    whole = isinstance(values.low, int)
    low, high = values.low, values.high + whole  # rounding down then reaches `high` as well
    shares = random.random(count)
    drawn = (low * (high / low) ** shares if setting.log else low + (high - low) * shares).tolist()
    # Three digits, so that what a table shows is exactly what was trained.
    rounded = (int(value) if whole else float(f"{value:.3g}") for value in drawn)
    return [min(max(value, values.low), values.high) for value in rounded]


def _read(space: Space) -> dict[str, list[Value] | Range]:
    options: dict[str, list[Value] | Range] = {}
    for name, values in space.items():
        setting = variable(name)
        if setting.keyword in options:
            raise SettingError(setting.keyword, "it is varied twice")
        options[setting.keyword] = read_values(setting, values)
    return options


def read_values(setting: Setting, values: Values) -> list[Value] | Range:
    if isinstance(values, Range):
        return _range(setting, *values)
    if isinstance(values, str):
        if ".." in values:
            return _range(setting, *values.split("..", 1))
        values = [part.strip() for part in values.split(",") if part.strip()]
    listed = values if isinstance(values, Iterable) else [values]
    different = list(dict.fromkeys(stored_value(setting, each) for each in listed))
    if not different:
        raise SettingError(setting.keyword, "it needs at least one value to try")
    return different


def _range(setting: Setting, *ends: object) -> Range:
    numeric = setting.kind in (int, float)
    low, high = (stored_value(setting, end) if numeric else "" for end in ends)
    if isinstance(low, str) or isinstance(high, str):
        raise SettingError(setting.keyword, "it takes a list of values, not a range")
    if low >= high:
        raise SettingError(setting.keyword, f"the range from {low:g} to {high:g} is empty")
    if setting.log and low <= 0:
        raise SettingError(
            setting.keyword, "it is drawn on a log scale, so its range must be above 0"
        )
    return Range(low, high)
