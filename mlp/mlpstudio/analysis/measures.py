"""The measures that Evaluate, the report, the Predict tab and the score command all show."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlpstudio.analysis.metrics import ClassScores, NumberScores, Scores
from mlpstudio.data.dataset import Schema
from mlpstudio.scores import metric_title, score_text
from mlpstudio.training.measuring.decision import Decision

Rows = list[list[str]]
BY_CLASS = "precision", "recall", "f1", "roc_area", "average_precision"
BY_TARGET = "r2", "rmse", "mae"


def measure(scores: Scores, key: str, of: int | None = None) -> float:
    """Those of `BY_CLASS` and `BY_TARGET` are `of` one class or target. By default they are those
    of the positive class if there are two, and else the mean over the classes or targets."""
    if isinstance(scores, NumberScores):
        values = getattr(scores, key)
        return float(values.mean() if of is None else values[of])
    if key not in BY_CLASS:
        return float(getattr(scores, key))
    if of is None and len(scores.support) == 2:
        of = scores.positive
    if key in ("precision", "recall", "f1"):
        values = getattr(scores, key)
        return scores.class_mean(values) if of is None else float(values[of])
    curve = scores.roc if key == "roc_area" else scores.precision_recall
    classes = np.flatnonzero(scores.support).tolist() if of is None else [of]
    return float(np.mean([curve(each).area for each in classes])) if classes else np.nan


def measures(scores: Scores, of: int | None = None) -> dict[str, float]:
    """Every measure by its key, with the headline first."""
    keys: Sequence[str] = BY_TARGET
    if isinstance(scores, ClassScores):
        keys = scores.metric, "accuracy", "balanced_accuracy", *BY_CLASS, "log_loss"
    return {key: measure(scores, key, of) for key in dict.fromkeys(keys)}


def what_is_averaged(schema: Schema, positive: int) -> str:
    """A caption for `measures`."""
    if list(schema.targets) == schema.input_names:
        return "Each is over all the pixels together. The linear rival keeps principal components."
    if not schema.classes:
        count = len(schema.targets)
        return f"Each is the mean over the {count:,} targets." * (count > 1)
    return f"Precision, recall, F1, ROC area and average precision are {whose(schema, positive)}."


def whose(schema: Schema, positive: int) -> str:
    if len(schema.classes) == 2:
        return f'for the class "{schema.classes[positive]}"'
    return f"for each of the {len(schema.classes):,} classes, averaged equally"


def figure_text(value: float, key: str) -> str:
    return score_text(value, key) if np.isfinite(value) else "–"


class Rivals(NamedTuple):
    """Scores on the same rows."""

    network: Scores
    linear: Scores
    trivial: Scores

    def under(self, decision: Decision) -> "Rivals":
        """With another threshold. The trivial rival keeps to the commonest class."""
        network, linear = (
            replace(each, decision=decision) if isinstance(each, ClassScores) else each
            for each in self[:2]
        )
        return Rivals(network, linear, self.trivial)

    def measured(self) -> "Rivals":
        """Each remembers its slow figures, so that a view which asks again need not wait."""
        for each in self:
            measures(each)
        return self


def measure_table(columns: dict[str, dict[str, float]]) -> Rows:
    """A header, then a row for each measure. `columns` holds titled results of `measures`."""
    first, *_ = columns.values()
    return [["", *columns]] + [
        [metric_title(key), *(figure_text(each[key], key) for each in columns.values())]
        for key in first
    ]


def detail_table(scores: Scores, schema: Schema) -> Rows:
    """A header, then a row for each class or target."""
    if isinstance(scores, ClassScores):
        keys: Sequence[str] = BY_CLASS[:3]
        leads = [[str(name), f"{n:,}"] for name, n in zip(schema.classes, scores.support)]
        header = ["Class", "Rows"]
    else:
        names = ["all pixels"] if scores.pooled else schema.targets
        keys, leads, header = BY_TARGET, [[name] for name in names], ["Target"]
    figures = zip(*(getattr(scores, key).tolist() for key in keys))
    return [header + list(map(metric_title, keys))] + [
        [*lead, *map(figure_text, values, keys)] for lead, values in zip(leads, figures)
    ]


def confusion_table(scores: ClassScores, schema: Schema) -> Rows:
    names = list(map(str, schema.classes))
    counts = ([name, *map("{:,}".format, row)] for name, row in zip(names, scores.confusion))
    return [["actual \\ predicted", *names], *counts]
