"""Permutation importance: how much worse the answers get when one column is shuffled."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mlpstudio.analysis.metrics import ClassScores, judged
from mlpstudio.analysis.sample import spread_out
from mlpstudio.arrays import Array, random_stream
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio.presets import has_rare_class

MULTIPLICATIONS = 4e9  # in all; larger jobs use a sample of the rows
MIN_ROWS, MAX_ROWS = 200, 10_000


class Importance(NamedTuple):
    """One entry per input column, in the order of `schema.inputs`."""

    drop: Array  # the mean fall in the score
    spread: Array  # its standard deviation over the shuffles
    score: float  # with nothing shuffled
    rows: int  # how many rows were used
    metric: str  # what the score is


def permutation_importance(
    model: Model,
    rows: Array,
    network: Network | None = None,
    progress: Callable[[float], object] | None = None,
    repeats: int = 5,
) -> Importance:
    """A category is shuffled as one column. `progress` gets the share done, and may raise."""
    network, dataset = network or model.active_network(), model.dataset
    columns = len(dataset.schema.inputs)
    cost = model.committee.count * network.cost_per_sample
    affordable = MULTIPLICATIONS / (columns * repeats * cost)
    limit, metric = int(np.clip(affordable, MIN_ROWS, MAX_ROWS)), str(model.metric)
    if len(dataset.schema.classes) == 2 and has_rare_class(dataset):
        # Few rows cross the threshold, but their order changes with every input that matters.
        metric = "roc_area"
    if metric in ("roc_area", "balanced_accuracy"):  # which do not heed the classes' shares
        rows = _from_every_class(rows, dataset.y[rows], limit)
    else:
        rows = spread_out(rows, limit)
    x, random = dataset.x[rows], random_stream(0, "shuffle")

    def score() -> float:
        scores = judged(model, rows, model.answers(x, network, rows))
        if metric == "roc_area" and isinstance(scores, ClassScores):
            return scores.roc(scores.positive).area
        return scores.score

    whole, drops = score(), np.empty((columns, repeats))
    for column in range(columns):
        values = x[:, column].copy()
        for repeat in range(repeats):
            x[:, column] = random.permutation(values)
            drops[column, repeat] = whole - score()
        x[:, column] = values
        if progress:
            progress((column + 1) / columns)
    return Importance(drops.mean(axis=1), drops.std(axis=1), whole, len(rows), metric)


def _from_every_class(rows: Array, labels: Array, limit: int) -> Array:
    if len(rows) <= limit:
        return rows
    classes = np.unique(labels)
    share = max(limit // len(classes), 1)
    return np.concatenate([spread_out(rows[labels == each], share) for each in classes])
