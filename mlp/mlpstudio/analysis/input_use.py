"""How much a network uses each column of a table, cheaply enough to follow during training."""

from dataclasses import replace

import numpy as np

from mlpstudio.analysis.probe import Probe
from mlpstudio.analysis.sample import Sample, spread_out
from mlpstudio.analysis.surface import Slice
from mlpstudio.arrays import Array, random_stream
from mlpstudio.nn.network import Network

WORK = 6e6  # multiplications for one forward pass
MIN_ROWS, MAX_ROWS = 48, 400
FEW_VALUES = 5  # a column with no more than this draws stripes on a slice


class InputUse:
    """Keep one for a run. Each row is paired with another. A column's use is how far its change
    between the two moves the answer, to first order: the gradient times the change."""

    def __init__(self, sample: Sample) -> None:
        self._sample, model = sample, sample.model
        self.column_of = np.concatenate([block.columns[0] for block in model.preparation.blocks])
        count = int(np.clip(WORK / model.network.cost_per_sample, MIN_ROWS, MAX_ROWS))
        self._x = sample.features[spread_out(np.arange(len(sample.rows)), count)]
        self._others = random_stream(0, "shuffle").permutation(len(self._x))
        self._order = np.argsort(self.column_of, kind="stable")
        self._used, self._starts = np.unique(self.column_of[self._order], return_index=True)

    def shares(self, network: Network) -> Array:
        """One for each column. They add up to 1, unless the network ignores its inputs."""
        signals = network.trace(self._x)
        use = np.zeros(len(self._sample.model.dataset.schema.inputs))
        with np.errstate(all="ignore"):
            outputs = signals[-1].outputs
            # Back from the direction in which each row's answer differs from its partner's.
            direction = outputs - outputs[:, self._others]
            direction /= np.maximum(np.linalg.norm(direction, axis=0), 1e-15)
            gradient = Probe(network).input_gradient(signals, direction)
            moves = gradient * (self._x - self._x[self._others]).T
            by_column = np.add.reduceat(moves[self._order], self._starts)
            use[self._used] = np.nan_to_num(np.abs(by_column).mean(axis=1), posinf=0)
        shares: Array = use / (use.sum() or 1)
        return shares

    def leading_slice(self, network: Network, view: Slice) -> Slice:
        """`view` turned to the two columns that are used most, of those that can fill an axis."""
        inputs, x = self._sample.model.dataset.schema.inputs, self._sample.x
        ranking = np.argsort(-self.shares(network), kind="stable")[:12].tolist()
        ranking.sort(
            key=lambda at: inputs[at].kind == "category" or len(np.unique(x[:, at])) <= FEW_VALUES
        )
        across, up = sorted(ranking[:2])
        return replace(view, across=across, up=up)


def steady_ranking(shares: Array, before: list[int] | None) -> list[int]:
    """Columns from the most used down. One passes another only once it leads clearly, so that a
    list on screen does not flicker."""
    if before is None:
        return list(np.argsort(-shares, kind="stable").tolist())
    ranking: list[int] = []
    use = shares.tolist()
    for column in before:
        place = len(ranking)
        while place and use[column] > 1.2 * use[ranking[place - 1]] + 0.002:
            place -= 1
        ranking.insert(place, column)
    return ranking
