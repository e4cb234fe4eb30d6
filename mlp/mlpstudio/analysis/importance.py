"""Permutation importance: how much worse the answers get when one column is shuffled."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mlpstudio.analysis.metrics import scores_of
from mlpstudio.analysis.sample import spread_out
from mlpstudio.arrays import Array, random_stream
from mlpstudio.model import Model
from mlpstudio.nn.network import Network

MULTIPLICATIONS = 4e9  # in all; larger jobs use a sample of the rows
MIN_ROWS, MAX_ROWS = 200, 10_000


class Importance(NamedTuple):
    """One entry per input column, in the order of `schema.inputs`."""

    drop: Array  # the mean fall in accuracy or R²
    spread: Array  # its standard deviation over the shuffles
    score: float  # with nothing shuffled
    rows: int  # how many rows were used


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
    affordable = MULTIPLICATIONS / (columns * repeats * network.cost_per_sample)
    rows = spread_out(rows, int(np.clip(affordable, MIN_ROWS, MAX_ROWS)))
    x, random = dataset.x[rows], random_stream(0, "shuffle")

    def score() -> float:
        return scores_of(dataset, rows, model.answers(x, network)).score

    whole, drops = score(), np.empty((columns, repeats))
    for column in range(columns):
        values = x[:, column].copy()
        for repeat in range(repeats):
            x[:, column] = random.permutation(values)
            drops[column, repeat] = whole - score()
        x[:, column] = values
        if progress:
            progress((column + 1) / columns)
    return Importance(drops.mean(axis=1), drops.std(axis=1), whole, len(rows))
