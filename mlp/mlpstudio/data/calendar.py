"""The month, weekday and hour of a date as inputs, so that seasons can be learned."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.features import Feature
from mlpstudio.spec import Spec
from mlpstudio.tables.headings import names_an_hour

YEAR = 365.2425
WEEKDAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
_WEEKDAY = "floor(a + 3) - 7 * floor((a + 3) / 7)"  # 1970 began on a Thursday


class Calendar(Spec):
    """What varies among a column's training values."""

    column: int = Field(ge=0)
    day: Literal[1, 24] = 1  # how long one is: dates count days, and a time of day hours
    months: bool = False
    weekdays: bool = False
    hours: bool = False

    def features(self) -> Iterator[Feature]:
        """Months and hours are points on a circle, so that December lies beside January."""
        at = (self.column,)
        if self.months:
            yield from _circle("month", at, YEAR)
        for day, name in enumerate(WEEKDAYS if self.weekdays else ()):
            yield Feature(f"{{a}}: {name}", f"{_WEEKDAY} == k", at, (day,), scaled=False)
        if self.hours:
            yield from _circle("hour", at, self.day)
            yield from _circle("hour of 12", at, self.day / 2)  # as in two rush hours


def _circle(name: str, at: tuple[int], length: float) -> Iterator[Feature]:
    for wave, shift in ("sin", 0.0), ("cos", math.pi / 2):
        constants = 2 * math.pi / length, shift
        yield Feature(f"{{a}}: {name} {wave}", "sin(k * a + m)", at, constants, scaled=False)


def period_of(days: Array) -> tuple[float, float]:
    """Nothing is known of a trend beyond the training period, so a later date counts as its end.
    Exports carry the two ends, which are rounded where that loses nothing."""
    first, last = np.nan_to_num([np.fmin.reduce(days), np.fmax.reduce(days)]).tolist()
    return (math.floor(first), math.ceil(last)) if last - first > 30 else (first, last)


def calendars_of(dataset: Dataset, rows: Array) -> Iterator[Calendar]:
    """One for each date, and beside a date for a column that holds its time of day."""
    inputs = dataset.schema.inputs
    for at, column in enumerate(inputs if dataset.schema.has_dates else ()):
        if column.kind == "date" or (column.kind == "number" and names_an_hour(column.name)):
            values = np.unique(np.asarray(dataset.x)[rows, at])
            if len(values := values[~np.isnan(values)]) < 2:
                continue
            if column.kind == "date":
                yield _of_dates(at, values)
            elif values[0] >= 0 and 18 <= values[-1] <= 24:
                yield Calendar(column=at, day=24, hours=True)


def _of_dates(at: int, days: Array) -> Calendar:
    """`days` are distinct and in order."""
    whole, span = np.unique(np.floor(days)), days[-1] - days[0]
    months = whole.astype("M8[D]").astype("M8[M]").astype(int) % 12
    hours = np.floor(days * 24 + 1e-6) % 24
    return Calendar(
        column=at,
        months=bool(np.ptp(months)) and span > 60,
        # The first of each month falls on any weekday, which then means nothing.
        weekdays=span >= 7 and bool(np.ptp(whole % 7)) and np.median(np.diff(whole)) < 28,
        hours=span >= 1 and bool(np.ptp(hours)),
    )
