"""Training a job's runs and scoring them. This is what a worker process does."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from mlpstudio.analysis.measures import measure
from mlpstudio.analysis.metrics import ClassScores
from mlpstudio.arrays import Array
from mlpstudio.comparison.folds import Rows
from mlpstudio.comparison.judge import Judge
from mlpstudio.comparison.stack.trainer import fit_together
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio.project import Project
from mlpstudio.training.threads import single_thread

Outcome = Literal["epoch_limit", "converged", "patience", "diverged", "failed"]
NEWS_SECONDS = 0.1


def _nothing(*shape: int) -> Array:
    return np.empty(shape)


@dataclass(frozen=True, eq=False)
class RunResult:
    """A run that diverged or failed has no scores: they are NaN."""

    run: int  # its number in the plan
    outcome: Outcome
    message: str
    epochs: int = 0
    score: float = math.nan  # the comparison's metric, on the judging rows
    loss: float = math.nan  # on the same rows
    train_score: float = math.nan
    test_score: float = math.nan
    plain: float = math.nan  # accuracy or R², whatever the metric
    train_plain: float = math.nan
    # Columns: epoch, training loss and score, validation loss and score. Long runs are thinned.
    curves: Array = field(default_factory=lambda: _nothing(0, 5))
    # The score on each of a few equal portions of the judging rows. Their spread is the rows' luck.
    portions: Array = field(default_factory=lambda: _nothing(0))
    # (judging rows, classes or targets), kept where a cross-validation pools them.
    answers: Array = field(default_factory=lambda: _nothing(0, 0))

    @property
    def failed(self) -> bool:
        return self.outcome in ("diverged", "failed")


class Run(NamedTuple):
    number: int
    project: Project
    fold: int | None
    keeps_answers: bool


class News(NamedTuple):
    share: float  # of the job's work
    results: list[RunResult]  # those finished since the last news


@dataclass(frozen=True, eq=False)
class Job:
    """Runs that share their data settings and stopping rules."""

    rows: Rows
    runs: tuple[Run, ...]
    start: Array | None  # starting parameters to use instead of random ones
    curve_points: int
    metric: str
    seconds: float = 0.0  # a rough guess at its time

    def model(self, run: Run, like: Model | None = None) -> Model:
        """Untrained. `like` is a model of the same fold, whose prepared split it can share."""
        if like is None:
            model = Model(
                run.project, self.rows.dataset, self.rows.split_for(run.fold, run.project)
            )
        else:
            model = Model(run.project, like.dataset, like.split, like.preparation)
        if self.start is not None:
            if self.start.shape != model.network.state.shape:
                raise StudioError("The starting weights do not fit this network.")
            model.network.state[:] = self.start
        return model


def run_job(
    job: Job,
    tell: Callable[[News], object] | None = None,
    cancelled: Callable[[], bool] = lambda: False,
) -> list[RunResult]:
    """Return the results that have not already been passed to `tell`."""
    results: list[RunResult] = []
    waiting: dict[int, tuple[Run, Model]] = {}
    by_fold: dict[int | None, Model] = {}
    rules, due = job.runs[0].project.stopping, time.monotonic() + NEWS_SECONDS

    def between_batches() -> bool:
        nonlocal due, results
        if tell is not None and time.monotonic() > due:
            left = sum(
                1 - model.trainer.epoch / (rules.epochs or 1) for _, model in waiting.values()
            )
            tell(News(1 - left / len(job.runs), results))
            due, results = time.monotonic() + NEWS_SECONDS, []
        return cancelled()

    with single_thread():
        for run in job.runs:
            try:
                model = by_fold[run.fold] = job.model(run, by_fold.get(run.fold))
                waiting[id(model.trainer)] = run, model
            except StudioError as error:
                results.append(RunResult(run.number, "failed", str(error)))
        trainers = [model.trainer for _, model in waiting.values()]
        for trainer in fit_together(trainers, rules, between_batches):
            with np.errstate(all="ignore"):
                results.append(_result(job, *waiting.pop(id(trainer))))
    return results


def _result(job: Job, run: Run, model: Model) -> RunResult:
    history = model.history
    assert history.stop is not None and history.stop.reason != "paused"
    points = min(len(history), job.curve_points)
    epochs = np.linspace(0, history.epochs, points).round().astype(int)
    curves = np.full((points, 5), np.nan)
    curves[:, 0], curves[:, 1 : 1 + history.table.shape[1]] = epochs, history.table[epochs]
    facts = run.number, history.stop.reason, history.stop.message, history.epochs
    if history.stop.reason == "diverged":
        return RunResult(*facts, curves=curves)

    model.use_best = run.project.stopping.answers_with_best(history.stop)
    judge = Judge(model, job.metric)
    rows, test = job.rows.judging(run.fold), job.rows.split.test
    try:
        loss = judge.loss(rows)
    except StudioError:
        return RunResult(run.number, "failed", "A held-out row holds a value too large to use.")
    scores = judge.scores(rows)
    answers = scores.probabilities if isinstance(scores, ClassScores) else scores.predicted
    train_score, train_plain = judge.on_training_rows()
    return RunResult(
        *facts,
        score=judge.score(scores),
        loss=loss,
        train_score=train_score,
        test_score=judge.score(judge.scores(test)) if len(test) else math.nan,
        plain=measure(scores, judge.plain),
        train_plain=train_plain,
        curves=curves,
        portions=judge.portions(scores) if run.fold is None else _nothing(0),
        answers=answers if run.keeps_answers else _nothing(0, 0),
    )
