"""Folds that keep to the kind of split: groups stay whole, and time runs one way."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlpstudio.arrays import Array, random_stream
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.source import DataSettings
from mlpstudio.data.units import Units
from mlpstudio.errors import SettingError

NO_FOLD = -1
BEFORE_ALL = -2  # the earliest rows, which train every fold and judge none


@dataclass(frozen=True, eq=False)
class Folds:
    of_row: Array  # each row's fold, NO_FOLD or BEFORE_ALL

    @classmethod
    def dealt(
        cls,
        dataset: Dataset,
        settings: DataSettings,
        rows: Array,
        count: int,
        consecutive: bool = False,
    ) -> Self:
        """Folds of these `rows`. They differ in size, and in each class, by one unit at most.
        `consecutive` ones are blocks in the data's order that each train on all the others."""
        units = Units.of(dataset, settings, rows)
        forward = settings.split == "time" and not consecutive
        most = min(len(units), len(rows) if dataset.classifies else len(rows) // 2) - forward
        if count > most:  # R² needs two rows
            what = {"time": "moments", "group": "groups"}.get(settings.split, "rows")
            found = f"{len(units):,} {what if len(units) < len(rows) else 'rows'}"
            raise SettingError("folds", f"{found} make at most {most:,}, not {count}")
        order, dealt = np.arange(len(units)), np.arange(len(units)) % (count + forward) - forward
        if forward or consecutive:
            dealt = np.sort(np.where(dealt < 0, BEFORE_ALL, dealt))
        else:
            order = units.by_stratum(random_stream(settings.seed, "split").permutation(order))
        of_unit, of_row = np.empty_like(dealt), np.full(len(dataset), NO_FOLD, np.int16)
        of_unit[order] = dealt
        of_row[rows] = of_unit[units.of_row]
        return cls(of_row)

    @property
    def run_forward(self) -> bool:
        """Whether each fold trains only on the rows before it in time."""
        return BEFORE_ALL in self.of_row

    def judging(self, fold: int) -> Array:
        return np.flatnonzero(self.of_row == fold)

    def training(self, fold: int) -> Array:
        others = self.of_row < fold if self.run_forward else self.of_row != fold
        return np.flatnonzero(others & (self.of_row != NO_FOLD))
