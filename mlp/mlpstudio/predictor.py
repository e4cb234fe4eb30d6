"""From raw rows to answers in the target's own labels or units."""

import warnings
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mlpstudio.arrays import Array, magnitude
from mlpstudio.committee.members import Committee, mean_of
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.novelty import novelty_notes, training_ranges
from mlpstudio.data.pictures.asking import PictureTable, as_pictures
from mlpstudio.data.preparation import Preparation
from mlpstudio.data.raw_rows import Coded, code_rows
from mlpstudio.data.split import Split
from mlpstudio.errors import StudioError, UntrainedWarning
from mlpstudio.nn.network import Network
from mlpstudio.project import Project
from mlpstudio.training.examples import Metric
from mlpstudio.training.measuring.decision import SURE_ROWS, Decision, metric_of, positive_class

UNTRAINED = "This network has not been trained, so its answers come from its starting weights."
WEIGHTED = "Class weights make the probabilities of rare classes higher than their true chances."


class Predictions(NamedTuple):
    values: Array  # as `Model.predict` gives them
    probabilities: Array | None  # (rows, classes); None for numbers
    notes: list[str]  # on gaps, unseen categories and values far outside the training range


class Uncertainty(NamedTuple):
    """How sure a committee is. Each figure is shaped like `Model.predict`'s answers."""

    members: Array  # each member's own answers, one member after another
    # The standard deviation of their numbers, or of their probabilities for the class answered.
    disagreement: Array
    agreeing: Array | None  # for classes: how many members give the committee's answer
    low: Array | None  # for numbers: the ends of a range that holds about 90% of new rows
    high: Array | None


class Predictor(ABC):
    """The half of `Model` that answers. The other half trains, and chooses the network.

    Answers come from the whole committee. A `network` that is given stands in for member 1.
    """

    dataset: Dataset
    split: Split
    preparation: Preparation
    committee: Committee

    @property
    @abstractmethod
    def project(self) -> Project: ...

    @property
    @abstractmethod
    def is_untrained(self) -> bool: ...

    @abstractmethod
    def active_network(self) -> Network: ...

    @property
    def metric(self) -> Metric:
        """What its headline score measures."""
        return metric_of(self.project.decision, self.dataset.classifies)

    @cached_property
    def feature_names(self) -> list[str]:
        """Of the network's inputs, in order."""
        return [feature.name for feature in self.preparation.describe(self.dataset.schema)]

    @cached_property
    def class_counts(self) -> Array:
        """Of the training rows."""
        labels = self.dataset.y[self.split.train]
        return np.bincount(labels, minlength=len(self.dataset.schema.classes))

    @cached_property
    def positive(self) -> int:
        """The class to find, which a threshold is for."""
        return positive_class(self.dataset.y) if self.dataset.classifies else 0

    @property
    def decision(self) -> Decision:
        """How probabilities become a class."""
        return Decision.of(self.project.decision, self.class_counts, self.positive)

    @property
    def decision_notes(self) -> list[str]:
        """Whatever is done for a rare class, in words."""
        settings, notes = self.project.decision, []
        if not self.dataset.classifies:
            return []
        name = self.dataset.class_names[self.positive]
        if settings.balanced:
            share = self.class_counts[self.positive] / len(self.split.train)
            notes.append(
                f'"{name}" is {100 * share:.2g}% of the training rows, so the score is balanced '
                "accuracy: the share of each class that is found, averaged over the classes."
            )
            judging = np.count_nonzero(self.dataset.y[self.split.validation] == self.positive)
            if len(self.split.validation) and judging < SURE_ROWS:
                notes.append(
                    f'The validation rows hold {judging or "none"} of "{name}", too few for a '
                    "steady score. Cross-validation judges every row."
                )
        if not (decision := self.decision).is_likeliest:
            cutoff = decision.cutoffs[self.positive]
            notes.append(
                f'The answer is "{name}" when its probability is above {100 * cutoff:.3g}%.'
                if len(decision.cutoffs) == 2
                else "The answer is the class that is likeliest for its share of the training rows."
            )
        return notes + [WEIGHTED] * settings.class_weights

    def predict(self, rows: Any) -> Array:
        """Labels, or numbers in the target's own units, for raw rows in any form that
        `code_rows` takes: lists, dicts, a data frame, a table or its path. A network for
        pictures also takes picture files, a folder, Pillow images and arrays of pictures."""
        self._warn_if_untrained()
        return self._values(self._exact_answers(self._coded(rows).x))

    def probabilities(self, rows: Any) -> Array:
        """One column per class, in the order of `dataset.schema.classes`."""
        if not self.dataset.classifies:
            raise StudioError("This model predicts a number, so it has no class probabilities.")
        self._warn_if_untrained()
        return self._exact_answers(self._coded(rows).x)

    def predictions(self, rows: Any, network: Network | None = None) -> Predictions:
        """What `predict` and `probabilities` give, with notes on whatever is unusual."""
        return self.coded_predictions(self._coded(rows), network)

    def coded_predictions(self, coded: Coded, network: Network | None = None) -> Predictions:
        answers = self._exact_answers(coded.x, network)
        notes = coded.notes + novelty_notes(coded, self.preparation, self.training_ranges)
        notes += [WEIGHTED] * self.project.decision.class_weights
        notes += [UNTRAINED] * self.is_untrained
        return Predictions(
            self._values(answers), answers if self.dataset.classifies else None, notes
        )

    def uncertainty(self, rows: Any, network: Network | None = None) -> Uncertainty:
        """How far a committee's members disagree about raw rows, with a range for numbers."""
        if not self.committee.others:
            raise StudioError("One network cannot disagree with itself; train a committee first.")
        x, ranges = self._coded(rows).x, self.committee.ranges
        networks = self.committee.networks((network or self.active_network()).copy(dtype=float))
        outputs = np.empty((len(networks), len(x), networks[0].outputs))
        ends = np.empty((2, *outputs.shape[1:]))
        with np.errstate(all="ignore"):
            for chunk in self.preparation.chunks(len(x)):
                features = self.preparation.features(x[chunk])
                outputs[:, chunk] = [each.predict(features) for each in networks]
                if ranges:
                    ends[:, chunk] = ranges.ends(features, outputs[:, chunk])
            answers = np.array([self.interpret(each) for each in outputs])
            members = np.array([self._values(each) for each in answers])
            if not self.dataset.classifies:
                low, high = (self._values(self.interpret(end)) if ranges else None for end in ends)
                size = magnitude(members)
                return Uncertainty(members, (members / size).std(axis=0) * size, None, low, high)
            chosen = self.decision.choose(self.interpret(outputs.mean(axis=0)))
        agreeing = (self.decision.choose(answers) == chosen).sum(axis=0)
        disagreement = answers[:, np.arange(len(x)), chosen].std(axis=0)
        return Uncertainty(members, disagreement, agreeing, None, None)

    def _warn_if_untrained(self) -> None:
        if self.is_untrained:
            warnings.warn(UNTRAINED, UntrainedWarning, stacklevel=3)

    def _coded(self, rows: Any) -> Coded:
        rows = as_pictures(self.dataset, rows)
        if isinstance(rows, PictureTable):
            return rows.coded(self.dataset.schema)
        return code_rows(self.dataset.schema, rows, self.training_ranges)

    @cached_property
    def training_ranges(self) -> Array:
        if self.dataset.schema.image_shape:  # any pixel may take any shade
            return np.tile(self.dataset.pixel_range, (len(self.dataset.schema.inputs), 1))
        return training_ranges(self.dataset, self.split.train)

    def _exact_answers(self, x: Array, network: Network | None = None) -> Array:
        # In double precision, a row's answer does not depend on which rows come with it.
        return self.answers(x, (network or self.active_network()).copy(dtype="float64"))

    def _values(self, answers: Array) -> Array:
        if self.dataset.classifies:
            labels: Array = np.array(self.dataset.schema.classes)[self.decision.choose(answers)]
            return labels
        return answers[:, 0] if answers.shape[1] == 1 else answers

    def answers(self, x: Array, network: Network | None = None, rows: Array | None = None) -> Array:
        """Shape (rows, classes or targets): probabilities, or numbers in their own units, for
        rows coded as in `dataset.x`. They come from the active network unless one is given.

        For a score, `rows` says which of the data's rows these are. Members of a committee that
        have seen a held-out row then keep out of its answer.
        """
        with np.errstate(all="ignore"):
            return self.interpret(self.outputs(x, network, rows))

    def outputs(self, x: Array, network: Network | None = None, rows: Array | None = None) -> Array:
        """What `answers` interprets: the mean of the members' last layers."""
        networks = self.committee.networks(network or self.active_network())
        shares = self.committee.shares(self.split, rows)
        outputs = np.empty((len(x), networks[0].outputs))
        with np.errstate(all="ignore"):
            for chunk in self.preparation.chunks(len(x)):
                features = self.preparation.features(x[chunk])
                each = [one.predict(features) for one in networks]
                outputs[chunk] = mean_of(each, None if shares is None else shares[:, chunk])
        return outputs

    def interpret(self, outputs: Array) -> Array:
        """The network's outputs as class probabilities, or as numbers in the target's units."""
        if self.preparation.targets:
            return self.preparation.targets.undo(outputs)
        if outputs.shape[1] == 1:
            second = outputs.clip(0, 1)
            return np.hstack([1 - second, second])
        if self.project.network.output_activation == "softmax":
            return outputs
        # Other outputs need not be positive or add up to 1. This keeps their order.
        shares = outputs - np.minimum(outputs.min(axis=1, keepdims=True), 0) + 1e-30
        probabilities: Array = shares / shares.sum(axis=1, keepdims=True)
        return probabilities
