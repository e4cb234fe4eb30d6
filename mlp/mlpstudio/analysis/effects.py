"""Partial dependence: the network's mean answer when every row is given one value of a column."""

from typing import NamedTuple

import numpy as np

from mlpstudio.analysis.sample import Sample, spread_out
from mlpstudio.arrays import Array
from mlpstudio.nn.network import Network

POINTS, MAX_CATEGORIES = 16, 8
LIVE, FINE = 8e6, 1e8  # multiplications for one column
MIN_ROWS, MAX_ROWS = 8, 200


class Effect(NamedTuple):
    values: Array  # of the column: evenly spaced numbers, or the codes of its commonest categories
    answers: Array  # (values, classes or targets): probabilities, or numbers in their own units


class Effects:
    """Keep one for a run."""

    def __init__(self, sample: Sample) -> None:
        self._sample, self._model = sample, sample.model
        self._prepared: dict[tuple[int, bool], tuple[Array, Array]] = {}

    def of(self, column: int, network: Network, fine: bool = False) -> Effect:
        """`fine` takes the mean over more rows."""
        if (column, fine) not in self._prepared:
            self._prepared = dict(list(self._prepared.items())[-12:])
            self._prepared[column, fine] = self._prepare(column, FINE if fine else LIVE)
        values, features = self._prepared[column, fine]
        with np.errstate(all="ignore"):
            answers = self._model.interpret(network.predict(features))
            return Effect(values, answers.reshape(len(values), -1, answers.shape[1]).mean(axis=1))

    def _prepare(self, column: int, work: float) -> tuple[Array, Array]:
        model, values = self._model, self._values(column)
        count = int(np.clip(work / (POINTS * model.network.cost_per_sample), MIN_ROWS, MAX_ROWS))
        rows = self._sample.x[spread_out(np.arange(len(self._sample.x)), count)]
        raw = np.tile(rows, (len(values), 1))
        raw[:, column] = values.repeat(len(rows))
        return values, model.preparation.features(raw).astype(model.network.dtype)

    def _values(self, column: int) -> Array:
        """Only where there is data, since beyond it the network's answer is a guess."""
        seen = self._sample.x[:, column]
        seen = seen[~np.isnan(seen)]
        if not len(seen):
            return np.zeros(1)
        distinct, counts = np.unique(seen, return_counts=True)
        if self._model.dataset.schema.inputs[column].kind == "category":
            return np.sort(distinct[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]])
        if len(distinct) <= POINTS:
            return distinct
        low, high = np.quantile(seen, [0.02, 0.98]).tolist()
        if low == high:  # nearly all rows have one value
            low, high = distinct[0], distinct[-1]
        values: Array = np.linspace(low, high, POINTS)
        return values
