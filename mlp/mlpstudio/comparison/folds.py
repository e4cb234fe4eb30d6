"""Which rows each run trains on, and which rows judge it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mlpstudio.arrays import Array, random_stream
from mlpstudio.comparison.plan import Plan
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.split import TEST, Split, stratified_split
from mlpstudio.errors import SettingError
from mlpstudio.project import Project

NO_FOLD = -1
INNER_SHARE = 0.2  # of a fold's training rows, set aside to decide when to stop


@dataclass(frozen=True, eq=False)
class Rows:
    dataset: Dataset
    split: Split  # the project's own
    fold_of: Array  # each row's fold, or NO_FOLD

    @classmethod
    def dealt(cls, dataset: Dataset, split: Split, plan: Plan) -> Self:
        """Test rows join no fold. Folds differ in size, and in each class, by one row at most."""
        fold_of = np.full(len(dataset), NO_FOLD, np.int16)
        rows, folds = np.flatnonzero(split.parts() != TEST), plan.folds
        if folds:
            most = len(rows) if dataset.classifies else len(rows) // 2  # R² needs two rows
            if folds > most:
                raise SettingError(
                    "folds", f"{len(rows):,} rows make at most {most:,}, not {folds}"
                )
            dealt = np.arange(len(rows)) % folds
            if plan.consecutive:
                dealt.sort()
            else:
                rows = random_stream(plan.project.data.seed, "split").permutation(rows)
                if dataset.classifies:
                    rows = rows[np.argsort(dataset.y[rows], kind="stable")]
            fold_of[rows] = dealt
        return cls(dataset, split, fold_of)

    def judging(self, fold: int | None) -> Array:
        """The rows that a run's score comes from."""
        if fold is not None:
            return np.flatnonzero(self.fold_of == fold)
        return self.split.validation if len(self.split.validation) else self.split.train

    def split_for(self, fold: int | None, project: Project) -> Split:
        if fold is None:
            return self.split
        held_out = self.judging(fold)
        rest = np.flatnonzero((self.fold_of != fold) & (self.fold_of != NO_FOLD))
        if project.stopping.patience is None:
            return Split(rest, held_out, self.split.test)
        # Early stopping chooses an epoch, so it must not see the rows that give the score.
        unseen = np.union1d(held_out, self.split.test)
        if len(rest) < 2:
            return Split(rest, rest[:0], unseen)
        dataset = self.dataset
        inner = stratified_split(
            replace(dataset, x=dataset.x[rest], y=dataset.y[rest], validation_rows=0),
            project.data.edit({"validation_share": INNER_SHARE, "test_share": 0}),
        )
        return Split(rest[inner.train], rest[inner.validation], unseen)

    def warnings(self) -> list[str]:
        folds, names = int(self.fold_of.max()) + 1, self.dataset.class_names
        if not (folds and names):
            return []
        used = self.fold_of != NO_FOLD
        counts = np.zeros((len(names), folds), int)
        np.add.at(counts, (self.dataset.y[used], self.fold_of[used]), 1)
        warnings = []
        for name, total, most in zip(names, counts.sum(axis=1), counts.max(axis=1)):
            if 0 < total < folds:
                warnings.append(
                    f"The class {name!r} has only {total} row{'s' * int(total > 1)}, fewer than "
                    f"the {folds} folds, so some folds cannot test it."
                )
            elif 0 < total == most:
                warnings.append(
                    f"Every row of the class {name!r} lies in one block, so that fold never "
                    "trains on it; shuffled folds avoid this."
                )
        if len(warnings) > 6:
            warnings[5:] = [f"{len(warnings) - 5} more classes are missing from some folds."]
        return warnings
