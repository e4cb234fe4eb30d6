"""The measurements that a diagnosis rests on. Each is made only if it is asked for."""

from functools import cached_property

import numpy as np

from mlpstudio.analysis.fewer_rows import Passes, rows_within
from mlpstudio.analysis.layer_statistics import LayerFigures, measure_layers
from mlpstudio.arrays import Array
from mlpstudio.model import Model
from mlpstudio.presets import starting_project
from mlpstudio.project import Project
from mlpstudio.training.optimizers import OPTIMIZERS

WORK = 5e7  # multiplications for one forward pass
MAX_ROWS = 600
NEIGHBOURS = 5
FEW_ROWS = 20  # too few to judge a row by its neighbours


class Symptoms:
    """A run as its last finished epoch left it. Nothing here is written to by training."""

    def __init__(self, model: Model) -> None:
        self.model, self.project, self.settings = model, model.project, model.trainer.settings
        self.timeline = model.trainer.timeline
        self.epoch, self.stop = self.timeline.latest.epoch, model.history.stop
        self.table = model.history.table[: self.epoch + 1]
        self.losses = self.table[:, 0]
        self.usual_rate = OPTIMIZERS[self.settings.optimizer].usual_rate
        # Only the epochs since the last change say anything about the present settings.
        self.since = min(max((mark.epoch for mark in model.history.marks), default=0), self.epoch)
        self.age = self.epoch - self.since

    @cached_property
    def start(self) -> Project:
        """The design that this data starts with, which is known to learn it."""
        dataset = self.model.dataset
        return starting_project(self.project.data.source or dataset, dataset.reproduces)

    @property
    def good_rate(self) -> float:
        usual = self.start.training
        return (
            usual.learning_rate if usual.optimizer == self.settings.optimizer else self.usual_rate
        )

    @property
    def finished(self) -> bool:
        return self.stop is not None and self.stop.reason != "paused"

    @property
    def mature(self) -> bool:
        """Whether the run has had a fair chance. Many a healthy one starts on a plateau."""
        gave_up = self.stop is not None and self.stop.reason in ("patience", "converged")
        return self.age >= (10 if gave_up else np.clip(0.3 * self.project.stopping.epochs, 10, 300))

    def recent(self, column: int = 0, back: int = 0) -> float:
        """A curve's median over its last few epochs, or those that ended `back` epochs ago."""
        end, width = self.epoch + 1 - back, int(np.clip(self.age // 10, 1, 50))
        return float(np.median(self.table[max(end - width, 0) : end, column]))

    @cached_property
    def guessing_loss(self) -> float:
        """The loss of always giving the mean answer."""
        y = self.model.trainer.examples.y
        y = np.array(y[:, :: y.shape[1] // 20_000 + 1], float)
        mean = np.broadcast_to(y.mean(axis=1, keepdims=True), y.shape)
        return float(self.model.trainer.loss_function.total(mean, y) / y.shape[1])

    def unlearned(self, share: float) -> bool:
        """Whether the loss is still above this share of the loss of guessing."""
        return self.recent() > share * self.guessing_loss > 0

    @property
    def level(self) -> bool:
        return self.recent() > 0.97 * self.recent(back=self.age // 3)

    @property
    def slowed(self) -> bool:
        return self.recent() > 0.85 * self.recent(back=self.age // 3)

    @cached_property
    def passes(self) -> Passes:
        trainer = self.model.trainer
        network = trainer.network.copy(self.timeline.latest.state)
        rows = rows_within(network, WORK, MAX_ROWS, least=64)
        return Passes(network, trainer.loss_function, trainer.examples, rows)

    @cached_property
    def layers(self) -> LayerFigures:
        return measure_layers(self.passes)

    @cached_property
    def outputs(self) -> Array:
        """Shape (outputs, sampled rows)."""
        self.passes.loss()
        return self.passes.signals[-1].outputs.astype(float)

    @cached_property
    def gradient_reach(self) -> float:
        """The size of a row's gradient at the first layer, as a share of that at the last."""
        self.passes.gradient()
        first, last = (np.linalg.norm(self.passes.signals[at].sum_gradient) for at in (0, -1))
        return float(first / last)

    @cached_property
    def largest_value(self) -> float:
        examples = self.passes.examples
        return float(max(np.abs(examples.x).max(), np.abs(examples.y).max()))

    @cached_property
    def weight_shrinkage(self) -> float:
        """The size of the weights, as a share of their size at the start."""
        network, ends = self.passes.network, (self.timeline.latest, self.timeline.kept[0])
        now, then = (
            sum(np.abs(own["weights"]).sum() for own in network.by_layer(checkpoint.parameters))
            for checkpoint in ends
        )
        return float(np.divide(now, then))

    def gain_ahead(self) -> float:
        """The share of the loss that lies further along the present course than the run will go."""
        passes, now = self.passes, self.timeline.latest.parameters
        before = self.timeline.at(self.timeline.nearest(self.epoch - self.age / 2))
        pace = (now - before.parameters) / max(self.epoch - before.epoch, 1)
        left = max(self.project.stopping.epochs - self.epoch, 0)
        losses = []
        for further in 0, 1, 3, 10, 30, 100:
            passes.network.parameters[:] = now + pace * (left + further * (self.epoch + left))
            losses.append(passes.loss())
        passes.network.parameters[:] = now
        return float(1 - np.divide(np.fmin.reduce(losses), min(losses[0], passes.loss())))

    def classes_of(self, answers: Array) -> Array:
        chosen: Array = answers.argmax(axis=0) if len(answers) > 1 else (answers[0] > 0.5) * 1
        return chosen

    @cached_property
    def uneven_counts(self) -> Array | None:
        """The sampled rows of two classes, if always naming one of them would seem to do well."""
        if len(self.model.dataset.schema.classes) != 2 or self.project.decision.class_weights:
            return None
        counts = np.bincount(self.classes_of(self.passes.examples.y), minlength=2)
        return counts if FEW_ROWS <= counts.min() < counts.max() / 4 else None

    @property
    def error_words(self) -> str:
        if not self.model.dataset.classifies:
            return "of the variance unexplained"
        return "of the rows wrong" if self.uneven_counts is None else "of the average class wrong"

    def error_of(self, answers: Array) -> float:
        """The share of sampled rows that are wrong, or of their variance left unexplained."""
        y = self.passes.examples.y
        if (counts := self.uneven_counts) is not None:
            actual = self.classes_of(y)
            wrong = (answers[-1] > counts[1] / counts.sum()) != actual
            return float(np.mean(np.bincount(actual, wrong) / counts))
        if self.model.dataset.classifies:
            return float(np.mean(self.classes_of(answers) != self.classes_of(y)))
        return float(np.mean(np.square(answers - y).mean(axis=1) / y.var(axis=1)))

    @cached_property
    def lag(self) -> str:
        """The evidence, if the network fits its training rows far worse than they can be."""
        if self.passes.examples.count <= FEW_ROWS:
            return ""
        error, possible = self.error_of(self.outputs), self.error_of(self.neighbours_answers())
        if not error > max(1.3 * possible, possible + 0.08):
            return ""
        return (
            f"It leaves {min(error, 1):.0%} {self.error_words}, while copying each row's nearest "
            f"neighbours leaves only {possible:.0%}."
        )

    @property
    def fits_poorly(self) -> bool:
        return self.unlearned(0.9) or bool(self.lag)

    def neighbours_answers(self) -> Array:
        """What each sampled row's nearest other rows say: a yardstick that can follow any shape."""
        x, y = self.passes.examples.x, self.passes.examples.y
        x = (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-20)
        distances = np.square(x).sum(axis=1) - 2 * (x @ x.T)
        np.fill_diagonal(distances, np.inf)
        nearest = distances.argpartition(NEIGHBOURS)[:, :NEIGHBOURS]
        answers: Array = y[:, nearest].mean(axis=2)
        return answers
