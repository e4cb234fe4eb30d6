"""Ticks on a date axis fall on whole years, months, Mondays, days or hours."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np

from mlpstudio.data.readers import LAST_DAY

FIRST_DAY = -719_162  # 0001-01-01
# NumPy's unit: its length in days, and how many of it make a round step.
_UNITS = {
    "s": (1 / 86400, (1, 5, 15, 30)),
    "m": (1 / 1440, (1, 5, 15, 30)),
    "h": (1 / 24, (1, 3, 6, 12)),
    "D": (1, (1, 2, 7, 14)),
    "M": (30.44, (1, 2, 3, 6)),
    "Y": (365.25, (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000)),
}
_FIRST_MONDAY = 4


def date_ticks(low: float, high: float, rough: float) -> tuple[float, list[float]]:
    """A step of at least `rough` days, and the ticks as days since 1970."""
    steps = [(days * n, unit, n) for unit, (days, counts) in _UNITS.items() for n in counts]
    step, unit, count = next((each for each in steps if each[0] >= rough), steps[-1])
    low, high = np.clip([low, high], FIRST_DAY, LAST_DAY)
    first, last = (_moment(end).astype(f"M8[{unit}]").astype(int) for end in (low, high))
    zero = {"Y": -1970, "D": _FIRST_MONDAY}.get(unit, 0)
    numbers = np.arange(first - (first - zero) % count, last + 1, count)
    ticks = numbers.astype(f"M8[{unit}]").astype("M8[s]").astype(float) / 86400
    return step, ticks[(ticks >= low) & (ticks <= high)].tolist()


def date_labels(ticks: Sequence[float], step: float) -> list[str]:
    """The first label is in full, and the others say only what has changed since."""
    moments: list[datetime] = [_moment(tick).item() for tick in ticks]
    labels = []
    for before, moment in zip([None, *moments], moments):
        year, day = f" {moment.year}", f"{moment.day} {moment:%b}"
        if step >= 365:
            labels.append(year.strip())
        elif step >= 30:
            labels.append(f"{moment:%b}{year}")
        elif step >= 1:
            labels.append(day + year * (before is None or before.year != moment.year))
        else:
            clock = f"{moment:%H:%M:%S}" if step < 1 / 1440 else f"{moment:%H:%M}"
            labels.append(clock if before and before.day == moment.day else f"{day} {clock}")
    return labels


def _moment(days: float) -> Any:
    return np.datetime64(round(days * 86400), "s")
