"""A comparison: its plan, the results so far, and what they say."""

import math
from collections.abc import Callable
from concurrent.futures import Executor
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from mlpstudio.analysis.measures import BY_CLASS, whose
from mlpstudio.analysis.metrics import ClassScores, NumberScores, Scores
from mlpstudio.arrays import Array
from mlpstudio.comparison import standings
from mlpstudio.comparison.folds import INNER_SHARE, Rows
from mlpstudio.comparison.jobs import share_out
from mlpstudio.comparison.plan import Plan, check_run_count
from mlpstudio.comparison.runner import Runner
from mlpstudio.comparison.runs import Job, Run, RunResult
from mlpstudio.comparison.standings import Standing
from mlpstudio.comparison.statistics import Curves, mean_curves
from mlpstudio.comparison.variables import VARIABLES
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.split import Split
from mlpstudio.design import with_keywords
from mlpstudio.errors import SettingError
from mlpstudio.model import Model
from mlpstudio.nn.losses import LOSSES
from mlpstudio.picture_start import check_shifts
from mlpstudio.project import Project
from mlpstudio.scores import bounds, metric_title, score_text
from mlpstudio.training.measuring.decision import (
    Decision,
    check_decision,
    metric_of,
    positive_class,
)

MAX_CURVE_POINTS, ALL_CURVE_POINTS = 2001, 1_000_000  # for one run, and for all together
SIZES = {
    "hidden",
    "depth",
    "width",
    "norm",
}  # the layers' settings that change the number of parameters


class Winner(NamedTuple):
    variant: int
    score: float
    optimistic: bool  # whether the score comes from rows that helped to choose it
    sentence: str


class Comparison:
    """Making one checks the plan and trains nothing. Use it from one thread."""

    def __init__(
        self, plan: Plan, dataset: Dataset, split: Split, start: Array | None = None
    ) -> None:
        check_run_count(plan.runs)
        self.plan, self.start_parameters = plan, start
        self.rows = Rows.dealt(dataset, split, plan)
        self.curve_metric = metric_of(plan.project.decision, dataset.classifies)
        self.metric: str = plan.rank_by or self.curve_metric  # what a run's `score` is
        self.results: dict[int, RunResult] = {}  # by run number
        self._projects = [
            with_keywords(plan.project, plan.changes(at)) for at in range(len(plan.variants))
        ]
        self._standings: dict[int, Standing] = {}
        self._ranking: list[Standing] | None = None
        self._verdict = ""
        self._check_variants()
        points = min(MAX_CURVE_POINTS, ALL_CURVE_POINTS // plan.runs)
        self._blank_job = Job(self.rows, (), start, points, self.metric)

    def _check_variants(self) -> None:
        if self.curve_metric == "r2" and self.metric not in ("r2", "loss"):
            raise SettingError(
                "rank_by", f"{self.metric} is for classes, and this target is a number"
            )
        for project in self._projects:
            check_decision(project.decision, len(self.rows.dataset.schema.classes))
            check_shifts(project, self.rows.dataset)
            numbers = self.curve_metric == "r2" and not self.rows.dataset.reproduces
            if LOSSES[project.training.loss].needs and numbers:
                problem = f"{project.training.loss} is for classes, and this target is a number"
                raise SettingError("loss", problem)
            if project.data.extras and not self.rows.dataset.schema.is_plane:
                raise SettingError("extras", "they need data with exactly two number inputs")
        for each in map(VARIABLES.__getitem__, self.plan.variants[0]):
            if each.group and not any(map(each.values_in, self._projects)):
                lacking = "it needs a hidden layer, and this network has none"
                idle = "it has no effect with the other settings as they are"
                raise SettingError(each.keyword, lacking if each.repeated else idle)

    def start(self, executor: Executor | None = None) -> Runner:
        """Begin the runs that have no result yet, and return at once."""
        runs = [self._run(number) for number in range(self.plan.runs)]
        jobs = share_out([run for run in runs if run.number not in self.results], self._blank_job)
        return Runner(jobs, self.keep, executor)

    def run(
        self,
        executor: Executor | None = None,
        on_result: Callable[[RunResult], object] | None = None,
    ) -> Self:
        """Wait for every run. After Ctrl+C the finished ones are kept, and this can continue."""
        runner = self.start(executor)
        try:
            for result in runner:
                if on_result is not None:
                    on_result(result)
        finally:
            runner.cancel()
        return self

    def keep(self, result: RunResult) -> None:
        self.results[result.run] = result
        self.rows.note_validated(self.plan.place(result.run).fold)
        self._standings.pop(self.plan.place(result.run).variant, None)
        self._ranking, self._verdict = None, ""

    @property
    def finished(self) -> bool:
        return len(self.results) == self.plan.runs

    def project(self, variant: int, seed: int | None = None) -> Project:
        """A variant's settings, for "use this one". With a run's seed they repeat that run."""
        project = self._projects[variant]
        if seed is None:
            return project
        return project.model_copy(update={"network": project.network.edit({"seed": seed})})

    @cached_property
    def parameter_counts(self) -> list[int]:
        """One for each variant, or none unless the layers vary. It has to prepare the rows."""
        if not SIZES & self.plan.variants[0].keys():
            return []
        counts, ends = [], {}
        for project in self._projects:
            bare = project.edit({"network.hidden": []})
            kind, hidden = (bare.data, bare.network.output_activation), project.network.hidden
            if kind not in ends:
                ends[kind] = Model(bare, self.rows.dataset, self.rows.split).network.shape
            inputs, outputs = ends[kind]
            shape = inputs, *(layer.units for layer in hidden), outputs
            gains_and_shifts = sum(2 * layer.units for layer in hidden if layer.norm)
            counts.append(
                gains_and_shifts + sum((before + 1) * after for before, after in pairwise(shape))
            )
        return counts

    def model(self, run: int) -> Model:
        """An untrained model, on the rows of the run's fold, whose `train()` repeats the run."""
        return self._blank_job.model(self._run(run))

    def _run(self, number: int) -> Run:
        variant, seed, fold = self.plan.place(number)
        return Run(number, self.project(variant, seed), fold, self.pools_run(number))

    def pools_run(self, number: int) -> bool:
        return len(self.plan.variants) == 1 and number < (self.plan.folds or 0)

    def standing(self, variant: int = 0) -> Standing:
        if variant not in self._standings:
            runs = (self.results[run] for run in self.plan.runs_of(variant) if run in self.results)
            self._standings[variant] = Standing(self.plan, variant, tuple(runs))
        return self._standings[variant]

    def standings(self) -> list[Standing]:
        return [self.standing(variant) for variant in range(len(self.plan.variants))]

    def ranking(self) -> list[Standing]:
        """The variants that have a score, best first."""
        if self._ranking is None:
            self._ranking = standings.ranked(self.standings())
        return list(self._ranking)

    def curves(self, variant: int = 0) -> Curves | None:
        return mean_curves(self.standing(variant).runs)

    def pooled(self) -> Scores | None:
        """Each row as answered by the fold that held it out: a confusion matrix, or residuals.

        Only a cross-validation of one design has them, and they come from its first seed.
        """
        folds = sorted(run for run, result in self.results.items() if len(result.answers))
        if not folds:
            return None
        rows = np.concatenate([self.rows.judging(fold) for fold in folds])
        answers = np.concatenate([self.results[fold].answers for fold in folds])
        order, dataset = np.argsort(rows), self.rows.dataset
        rows, answers = rows[order], answers[order]
        if not dataset.classifies:
            return NumberScores(rows, dataset.y[rows], answers)
        decision = Decision(self._cutoffs[self.rows.folds.of_row[rows]])
        positive = positive_class(dataset.y)
        return ClassScores(rows, dataset.y[rows], answers, decision, self.curve_metric, positive)

    @cached_property
    def _cutoffs(self) -> Array:
        """Each fold's, which follow from its own training rows."""
        dataset, project = self.rows.dataset, self.project(0)
        folds = range(self.plan.folds or 0)
        labels = (dataset.y[self.rows.split_for(fold, project).train] for fold in folds)
        counts = (np.bincount(each, minlength=len(dataset.schema.classes)) for each in labels)
        positive = positive_class(dataset.y)
        return np.array([Decision.of(project.decision, each, positive).cutoffs for each in counts])

    def verdict(self) -> str:
        """Whether the difference is larger than the noise, in plain words."""
        order = self.ranking()
        if len(order) > 1:
            held_out = len(self.rows.split.validation)
            self._verdict = self._verdict or standings.verdict(order, self.metric, held_out)
            return self._verdict
        if not order and (pooled := self.pooled()) and math.isfinite(pooled.score):
            metric = self.curve_metric
            figure = f"{metric_title(metric, False)} is {score_text(pooled.score, metric)}"
            return f"No fold holds enough classes for a score. Over all their rows, {figure}."
        if not order:
            return "No run has a score." if self.finished else "No run has a score yet."
        mean, margin = order[0].score
        text = f"mean {metric_title(self.metric, False)} is {score_text(mean, self.metric)}"
        if math.isfinite(margin):
            ends = np.clip([mean - margin, mean + margin], *bounds(self.metric))
            low, high = (score_text(end, self.metric) for end in ends)
            text += f" (95% interval {low} to {high})"
        if len(self.plan.variants) == 1:
            return f"The {text}."
        return f"Only “{order[0].label}” has a score: its {text}."

    def winner(self) -> Winner | None:
        """Test rows never affect the ranking, so they give the one score that is free of luck."""
        order = self.ranking()
        if len(self.plan.variants) < 2 or not order:
            return None
        best, test_rows = order[0], len(self.rows.split.test)
        score = best.estimate("test_score").mean if test_rows else best.score.mean
        source = (
            f"on {test_rows:,} test rows that played no part in choosing it"
            if test_rows
            else "on the rows that chose it, which is optimistic; test rows would give a fair score"
        )
        figure = f"{metric_title(self.metric, False)} {score_text(score, self.metric)}"
        sentence = f"The best is “{best.label}”, with {figure} {source}."
        return Winner(best.variant, score, not test_rows, sentence)

    def notes(self) -> list[str]:
        """What a reader must know to judge the figures."""
        plan, notes = self.plan, self.rows.warnings()
        stops_early, varies = plan.project.stopping.picks_an_epoch, plan.variants[0]
        if self.rows.folds.run_forward:
            notes.append(
                f"Time is cut into {(plan.folds or 0) + 1} blocks. Each but the first is a fold, "
                "which trains only on the blocks before it."
            )
        elif plan.folds and plan.project.data.split == "group":
            notes.append("Each group of rows stays whole, in one fold.")
        if self.metric in BY_CLASS:
            schema, title = self.rows.dataset.schema, metric_title(self.metric)
            notes.append(
                f"{title} is measured {whose(schema, positive_class(self.rows.dataset.y))}."
            )
        if plan.folds and stops_early:
            notes.append(
                f"Each fold sets {INNER_SHARE:.0%} of its training rows aside to decide when to "
                "stop; the validation curves show those rows, and the scores the held-out ones."
            )
        elif not plan.folds and not len(self.rows.split.validation):
            notes.append("There are no validation rows, so the scores are from the training rows.")
        elif stops_early:
            notes.append(
                "The validation rows also choose when to stop, so these scores are a little "
                "optimistic; folds avoid that."
            )
        if "optimizer" in varies and "learning_rate" not in varies:
            rates = {one.training.optimizer: one.training.learning_rate for one in self._projects}
            listed = ", ".join(f"{key} {rate:g}" for key, rate in rates.items())
            notes.append(f"Each optimizer has a learning rate that suits it: {listed}.")
        dropout = max((layer.dropout for layer in plan.project.network.hidden), default=0)
        if plan.without_dropout:
            notes.append(
                f"Every size does without the starting dropout of {dropout:g}, which would hold "
                "narrow layers back."
            )
        elif dropout and plan.varies_size_alone:
            notes.append(
                f"Every size keeps the design's dropout of {dropout:g}, which holds narrow layers "
                "back more than wide ones."
            )
        if failed := [run for run, result in self.results.items() if result.failed]:
            notes.append(
                f"{len(failed)} of {len(self.results)} runs failed, and the means leave them out. "
                f"{self.results[min(failed)].message}"
            )
        if self.results and not self.finished:
            notes.append(f"Only {len(self.results)} of {plan.runs} runs have finished.")
        return notes
