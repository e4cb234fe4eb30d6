"""The sets of rows that a split never parts: a subject's rows, a moment's, or copies of a row."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.copies import originals, suspect_originals
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.source import DataSettings


@dataclass(frozen=True, eq=False)
class Units:
    of_row: Array  # numbered from 0: in time order, or else in the order of their first rows
    stratum: Array  # for each unit, the rarest class among its rows; 0 for regression

    @classmethod
    def of(cls, dataset: Dataset, settings: DataSettings, rows: Array) -> Self:
        of_row, by = np.arange(len(rows)), settings.split_by
        if settings.split == "time" and by is not None:
            of_row = np.unique(_filled(dataset.split_values(by))[rows], return_inverse=True)[1]
        elif settings.split == "group":
            groups = originals(dataset.x) if by is None else _subjects(dataset, by)
            of_row = in_order_of_appearance(groups[rows])
        stratum = np.zeros(of_row.max() + 1, np.int64)
        if dataset.classifies:
            y = dataset.y[rows]
            rarest_first = np.argsort(np.bincount(y), kind="stable")
            stratum[:] = len(rarest_first) - 1
            np.minimum.at(stratum, of_row, np.argsort(rarest_first)[y])
            stratum = rarest_first[stratum]
        return cls(of_row, stratum)

    def __len__(self) -> int:
        return len(self.stratum)

    def by_stratum(self, order: Array) -> Array:
        units: Array = order[np.argsort(self.stratum[order], kind="stable")]
        return units

    def leading(self, order: Array, share: float) -> Array:
        """A mask of the first units in `order`: the same share of every class, but never all."""
        sizes = np.bincount(self.stratum)
        # Rounding the running total keeps the overall share right, however small the classes.
        quotas = np.minimum(np.diff(np.round(np.cumsum(sizes) * share), prepend=0), sizes - 1)
        units = self.by_stratum(order)
        strata = self.stratum[units]
        place = np.arange(len(units)) - np.searchsorted(strata, strata)
        chosen = np.zeros(len(self), bool)
        chosen[units[place < quotas[strata]]] = True
        return chosen


def in_order_of_appearance(values: Array) -> Array:
    """Codes from 0, given out as each value first occurs."""
    _, first, codes = np.unique(values, return_index=True, return_inverse=True)
    numbered: Array = np.argsort(np.argsort(first))[codes]
    return numbered


def _filled(times: Array) -> Array:
    """A row without a time takes that of the row above."""
    above = np.maximum.accumulate(np.where(np.isnan(times), 0, np.arange(len(times))))
    filled: Array = np.nan_to_num(times[above], nan=-np.inf)
    return filled


def _subjects(dataset: Dataset, by: str) -> Array:
    """A row without a subject stands alone. Subjects who share a copied row count as one."""
    subject = np.unique(dataset.split_values(by), return_inverse=True, equal_nan=False)[1]
    group, original = np.arange(subject.max() + 1), suspect_originals(dataset)
    one, other = subject, subject[original]
    while (apart := group[one] != group[other]).any():
        one, other = one[apart], other[apart]
        low, high = np.sort([group[one], group[other]], axis=0)
        np.minimum.at(group, high, low)
        while (group != group[group]).any():
            group = group[group]
    joined: Array = group[subject]
    # A few chance matches could chain most subjects together, and leave nothing to split.
    return joined if len(np.unique(group)) > len(group) / 3 else subject
