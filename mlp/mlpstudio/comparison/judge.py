"""A finished run's score by the comparison's metric, and how much of it is the rows' luck."""

import numpy as np

from mlpstudio.analysis.measures import measure
from mlpstudio.analysis.metrics import ClassScores, NumberScores, Scores, evaluate, judged
from mlpstudio.arrays import Array
from mlpstudio.data.units import Units
from mlpstudio.model import Model
from mlpstudio.training.examples import Examples
from mlpstudio.training.measuring.evaluator import Evaluator

PORTIONS = 20


def plain_metric(classifies: bool) -> str:
    return "accuracy" if classifies else "r2"


class Judge:
    def __init__(self, model: Model, metric: str) -> None:
        self._model, self._metric, self._network = model, metric, model.active_network()
        self.plain = plain_metric(model.dataset.classifies)

    def scores(self, rows: Array) -> Scores:
        return evaluate(self._model, rows, self._network)

    def loss(self, rows: Array) -> float:
        model, loss = self._model, self._model.trainer.loss_function
        examples = Examples(self._network, loss, *model.prepared(rows))
        return Evaluator(self._network, loss, examples, model.trainer.scoring)()[0]

    def score(self, scores: Scores) -> float:
        return self.loss(scores.rows) if self._metric == "loss" else measure(scores, self._metric)

    def on_training_rows(self) -> tuple[float, float]:
        """By the metric and by the plain one. The history often has them already."""
        model, history = self._model, self._model.history
        if self._metric == self.plain == history.metric and not model.project.decision.threshold:
            epoch = history.best_epoch if model.use_best else history.epochs
            return (score := model.trainer.train_result(epoch).score), score
        scores = self.scores(model.split.train)
        return self.score(scores), measure(scores, self.plain)

    def portions(self, scores: Scores) -> Array:
        """The score on each of a few equal portions of the rows."""
        model, rows = self._model, scores.rows
        portion, settings = np.arange(len(rows)) % PORTIONS, model.project.data
        if settings.split != "random":  # the rows of one subject or period are lucky together
            order = np.argsort(Units.of(model.dataset, settings, rows).of_row, kind="stable")
            portion[order] = np.sort(portion)
        members = [portion == each for each in range(portion.max() + 1)]
        if self._metric == "loss":
            return np.array([self.loss(rows[each]) for each in members])
        if isinstance(scores, NumberScores):
            merit = 1 - (np.square(scores.residuals) / scores.actual.var(axis=0)).mean(axis=1)
        elif self._metric == "accuracy":
            merit = scores.predicted == scores.actual
        else:
            return self._jackknife(scores, members)
        means: Array = np.bincount(portion, merit) / np.bincount(portion)
        return means

    def _jackknife(self, scores: ClassScores, members: list[Array]) -> Array:
        """A portion may lack a class, so its score is inferred from the score without it."""
        others = (
            judged(self._model, scores.rows[~each], scores.probabilities[~each]) for each in members
        )
        without = np.array([self.score(each) for each in others])
        inferred: Array = len(members) * self.score(scores) - (len(members) - 1) * without
        return inferred
