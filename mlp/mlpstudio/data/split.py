"""Which rows train the network, and which are held out to judge it."""

from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array, random_stream
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.source import DataSettings
from mlpstudio.data.units import Units
from mlpstudio.errors import SettingError

TRAIN, VALIDATION, TEST = range(3)
RESERVE = 0.2  # of a table's rows. No seed validates on them, so they can become test rows later.
_RESERVE_SEED = 2**63  # beyond the seeds that users can give


class Split(NamedTuple):
    train: Array  # row indices, in the data's order
    validation: Array
    test: Array  # no training decision sees these

    @classmethod
    def from_parts(cls, parts: Array) -> "Split":
        """`parts` holds TRAIN, VALIDATION or TEST for each row."""
        return cls(*(np.flatnonzero(parts == part) for part in (TRAIN, VALIDATION, TEST)))

    def parts(self) -> Array:
        parts = np.empty(sum(map(len, self)), np.int8)
        for part, rows in enumerate(self):
            parts[rows] = part
        return parts


def split_rows(dataset: Dataset, settings: DataSettings) -> Split:
    """Rows from a second table are the whole of their part. The others are shared out."""
    dataset = dataset.labelled or dataset  # an autoencoder too gets its share of every class
    own, parts = dataset.own_rows, np.full(len(dataset), VALIDATION)
    parts[own : own + dataset.test_rows] = TEST
    validation = 0 if dataset.validation_rows else settings.validation_share
    test = 0 if dataset.test_rows else settings.test_share
    parts[:own] = _parts(dataset, settings, np.arange(own), validation, test)
    return Split.from_parts(parts)


def hold_out(dataset: Dataset, settings: DataSettings, rows: Array, share: float) -> Split:
    """Some of the rows, such as a fold's, parted again in the same way to decide when to stop."""
    parts = _parts(dataset, settings.edit({"reserve_test": False}), rows, share, 0)
    return Split(*(rows[part] for part in Split.from_parts(parts)))


def _parts(
    dataset: Dataset, settings: DataSettings, rows: Array, validation: float, test: float
) -> Array:
    units = Units.of(dataset, settings, rows)
    fresh = np.bincount(units.of_row, dataset.has_validated[rows]) == 0
    if settings.split == "time":
        parts = _latest(units, fresh, validation, test)
    else:
        parts = _drawn(units, fresh, settings, validation, test)
    if test and not fresh.all() and TEST not in parts:
        raise SettingError(
            "test_share",
            "too many rows have validated already, and test rows must be ones that never have; "
            "take them from a second table",
        )
    return parts[units.of_row]


def _drawn(
    units: Units, fresh: Array, settings: DataSettings, validation: float, test: float
) -> Array:
    """Validation and test rows come from opposite ends of one order, so they do not trade
    places when a share changes."""
    order = for_test = random_stream(settings.seed, "split").permutation(len(units))
    if settings.reserve_test:
        if settings.source is None:
            fixed = random_stream(_RESERVE_SEED, "split").permutation(len(units))
            reserve = units.leading(fixed, RESERVE)
            order = np.concatenate([order[~reserve[order]], fixed[reserve[fixed]][::-1]])
        for_test = order[::-1]
    if settings.split == "group":  # three subjects can still spare one
        validation, test = (share and max(share, 1 / len(units)) for share in (validation, test))
    tests = units.leading(for_test[fresh[for_test]], test)
    order = np.concatenate([order[tests[order]], order[~tests[order]]])
    held_out = units.leading(order, validation and validation + test)
    return np.where(tests, TEST, np.where(held_out, VALIDATION, TRAIN))


def _latest(units: Units, fresh: Array, validation: float, test: float) -> Array:
    """Training comes first in time, and test rows last. Once the last rows have validated, test
    rows are the latest before those, which still follow all the training rows."""
    ends = np.concatenate([[0], np.cumsum(np.bincount(units.of_row))])

    def start(stop: int, share: float) -> int:
        """Of the units that hold this share of the rows and end at `stop`."""
        nearest = int(np.abs(ends - (ends[stop] - share * ends[-1])).argmin())
        return max(min(nearest, stop - 1), min(stop, 1)) if share else stop

    parts, count = np.full(len(units), TRAIN), len(units)
    first_test = start(count, test)
    if fresh[first_test:].all():
        parts[start(first_test, validation) : first_test], parts[first_test:] = VALIDATION, TEST
    else:
        stop = min(start(count, validation), int(fresh.argmin()))
        parts[start(stop, test) : stop], parts[stop:] = TEST, VALIDATION
    return parts
