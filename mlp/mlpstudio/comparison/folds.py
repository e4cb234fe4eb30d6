"""Which rows each run trains on, and which rows judge it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.comparison.plan import Plan
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.folds import NO_FOLD, Folds
from mlpstudio.data.split import TEST, TRAIN, VALIDATION, Split, hold_out
from mlpstudio.project import Project

INNER_SHARE = 0.2  # of a fold's training rows, set aside to decide when to stop


@dataclass(frozen=True, eq=False)
class Rows:
    dataset: Dataset
    split: Split  # the project's own
    folds: Folds

    @classmethod
    def dealt(cls, dataset: Dataset, split: Split, plan: Plan) -> Self:
        """Test rows join no fold."""
        if not plan.folds:
            return cls(dataset, split, Folds(np.full(len(dataset), NO_FOLD, np.int16)))
        rows = np.flatnonzero(split.parts() != TEST)
        folds = Folds.dealt(dataset, plan.project.data, rows, plan.folds, plan.consecutive)
        return cls(dataset, split, folds)

    def judging(self, fold: int | None) -> Array:
        """The rows that a run's score comes from."""
        if fold is not None:
            return self.folds.judging(fold)
        return self.split.validation if len(self.split.validation) else self.split.train

    def note_validated(self, fold: int | None) -> None:
        """With folds that is all of their rows, since each fold's own also decide when to stop."""
        rows = self.split.validation if fold is None else self.folds.of_row != NO_FOLD
        self.dataset.has_validated[rows] = True

    def split_for(self, fold: int | None, project: Project) -> Split:
        """The third part is every row that the run never sees."""
        if fold is None:
            return self.split
        train, validation = self.folds.training(fold), self.judging(fold)
        if project.stopping.picks_an_epoch:
            # Early stopping chooses an epoch, so it must not see the rows that give the score.
            train, validation, _ = hold_out(self.dataset, project.data, train, INNER_SHARE)
        parts = np.full(len(self.dataset), TEST)
        parts[train], parts[validation] = TRAIN, VALIDATION
        return Split.from_parts(parts)

    def warnings(self) -> list[str]:
        fold_of = self.folds.of_row
        folds, names = int(fold_of.max()) + 1, self.dataset.class_names
        if not (folds and names) or self.folds.run_forward:
            return []
        used = fold_of != NO_FOLD
        counts = np.zeros((len(names), folds), int)
        np.add.at(counts, (self.dataset.y[used], fold_of[used]), 1)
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
                    "trains on it; shuffled folds of single rows avoid this."
                )
        if len(warnings) > 6:
            warnings[5:] = [f"{len(warnings) - 5} more classes are missing from some folds."]
        return warnings
