"""What a step asks the student to reach."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from mlpstudio.arrays import Array
from mlpstudio.errors import SettingError
from mlpstudio.lessons.controls import WEIGHTS, named_by
from mlpstudio.model import Results
from mlpstudio.project import Project
from mlpstudio.scores import is_share, metric_title, score_text
from mlpstudio.spec import Spec
from mlpstudio.training.measuring.evaluator import Result

MAX_EPOCHS = 10_000
THE_ROWS = named_by(["data"]) - {"data.extras", "data.scale"}  # the controls that make them


class Verdict(NamedTuple):
    met: bool
    detail: str  # the figures reached, or what stands in the way


class Goal(Spec):
    rows: Literal["validation", "training"] = "validation"
    min_score: float | None = Field(default=None, ge=0, le=1)  # accuracy, or R² for numbers
    balanced: bool = False  # the score is balanced accuracy, which the student may have to turn on
    max_loss: float | None = Field(default=None, gt=0)
    max_hidden_units: int | None = Field(default=None, ge=0, le=1_000_000)
    min_epochs: int | None = Field(default=None, ge=1, le=MAX_EPOCHS)
    max_epochs: int | None = Field(default=None, ge=1, le=MAX_EPOCHS)

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.min_score is None and self.max_loss is None:
            raise SettingError("min_score", "a goal needs a score or a loss to reach")
        if (self.min_epochs or 0) > (self.max_epochs or MAX_EPOCHS):
            raise SettingError("min_epochs", "it is above max_epochs")
        return self

    @property
    def counts_epochs(self) -> bool:
        return bool(self.min_epochs or self.max_epochs)

    @property
    def locks(self) -> frozenset[str]:
        """The controls that would change what the goal means."""
        locked = THE_ROWS if self.balanced else THE_ROWS | {"decision.balanced"}
        if self.max_loss is not None:
            locked |= {"data.scale", "network.output_activation", "training.loss"}
            locked |= {"decision.balanced", "decision.class_weights"}
        return locked | {WEIGHTS} if self.counts_epochs else locked

    def sentence(self, metric: str) -> str:
        """Such as "Validation accuracy of 95% or more, with at most 6 hidden units"."""
        aims = []
        if self.min_score is not None:
            score = self.min_score
            title = metric_title("balanced_accuracy" if self.balanced else metric, False)
            aim = f"{title} of {100 * score:g}%" if is_share(metric) else f"{title} of {score:g}"
            aims.append(aim + " or more" * (score < 1))
        if self.max_loss is not None:
            aims.append(f"loss of {self.max_loss:g} or less")
        parts = [f"{self.rows.capitalize()} {' and '.join(aims)}"]
        if self.max_hidden_units is not None:
            units = self.max_hidden_units
            plural = "s" * (units != 1)
            parts.append(f"with {f'at most {units}' if units else 'no'} hidden unit{plural}")
        if self.min_epochs:
            parts.append(f"at epoch {self.min_epochs:,} or later")
        if self.max_epochs:
            parts.append(f"by epoch {self.max_epochs:,}")
        return ", ".join(parts)

    def result_in(self, results: Results) -> Result:
        return (self.rows == "validation" and results.validation) or results.train

    def reached_by(self, result: Result) -> bool:
        return (
            math.isfinite(result.loss)
            and (self.min_score is None or result.score >= self.min_score)
            and (self.max_loss is None or result.loss <= self.max_loss)
        )

    def allows(self, project: Project) -> bool:
        return not any(self._faults_of(project))

    def _faults_of(self, project: Project) -> Iterator[str]:
        units = sum(layer.units for layer in project.network.hidden)
        if self.max_hidden_units is not None and units > self.max_hidden_units:
            yield f"{units:,} hidden units"
        if self.balanced and not project.decision.balanced:
            yield "but not balanced"

    def first_reached(
        self, curves: Array, loss_slack: float = 1, score_slack: float = 0
    ) -> int | None:
        """The first epoch of a History.table, among those that count, with good enough figures."""
        first, last = self.min_epochs or 0, self.max_epochs or len(curves)
        figures = curves[first : last + 1]
        loss, score = (figures[:, -2:] if self.rows == "validation" else figures[:, :2]).T
        reached = np.isfinite(loss) & (loss / loss_slack <= (self.max_loss or math.inf))
        if self.min_score is not None:
            reached &= score + score_slack >= self.min_score
        return first + int(reached.argmax()) if reached.any() else None

    def met_in_time(self, curves: Array) -> int | None:
        """A goal with a deadline stays met, whatever the run goes on to do."""
        return self.first_reached(curves) if self.max_epochs else None

    def verdict(self, project: Project, results: Results, epoch: float, metric: str) -> Verdict:
        result = self.result_in(results)
        figures = []
        if self.min_score is not None:
            score = result.score
            if score < self.min_score:  # rounding must not make a near miss read as a hit
                score = min(score, self.min_score - 0.001)
            figures.append(f"{metric_title(metric, False)} {score_text(score, metric)}")
        if self.max_loss is not None:
            near_miss = self.max_loss < result.loss < 1.01 * self.max_loss
            figures.append(f"loss {result.loss:.{7 if near_miss else 3}g}")
        faults = list(self._faults_of(project))
        if epoch < (self.min_epochs or 0):
            faults.append(f"only epoch {math.floor(epoch):,}")
        if epoch > (self.max_epochs or math.inf):
            faults.append(f"but epoch {math.ceil(epoch):,} is too late")
        return Verdict(self.reached_by(result) and not faults, ", ".join(figures + faults))
