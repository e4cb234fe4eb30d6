"""As many of a model's rows as a plot can show, with the network's real answers for them."""

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.arrays import Array, random_stream
from mlpstudio.data.split import TRAIN
from mlpstudio.model import Model
from mlpstudio.nn.network import Network


def spread_out(rows: Array, limit: int) -> Array:
    """All of `rows`, or the same random `limit` of them every time."""
    if len(rows) <= limit:
        return rows
    return np.sort(random_stream(0, "split").choice(rows, limit, replace=False))


def affordable_rows(model: Model, multiplications: float = 2e7, most: int = 2000) -> int:
    """How many rows a view can put through the network in every frame."""
    return int(np.clip(multiplications / model.network.cost_per_sample, 150, most))


class Sample:
    """Training and validation rows. Test rows stay out of sight."""

    def __init__(self, model: Model, limit: int) -> None:
        self.model = model
        available = np.concatenate([model.split.train, model.split.validation])
        self.rows = spread_out(available, limit)
        self.total = len(available)
        self.held_out = model.split.parts()[self.rows] != TRAIN
        self.x, self.y = model.dataset.x[self.rows], model.dataset.y[self.rows]
        self.features = model.preparation.features(self.x).astype(model.network.dtype)

    def answers(self, network: Network, which: ArrayLike | None = None) -> Array:
        """Shape (rows, classes or targets): probabilities, or numbers in their own units."""
        features = self.features if which is None else self.features[np.asarray(which)]
        with np.errstate(all="ignore"):
            return self.model.interpret(network.predict(features))

    def positions(self, column: int, filled: bool = True) -> Array:
        """Where the rows lie along an input or, counting on, a target. Missing values are
        `filled` as the network sees them, and rows of one category are nudged apart."""
        inputs = self.model.dataset.schema.inputs
        if column < len(inputs):
            gap = self.model.preparation.fill[column] if filled else np.nan
            values = np.nan_to_num(self.x[:, column], nan=gap)
            named = inputs[column].kind == "category"
        else:
            values = self.y.reshape(len(self.y), -1)[:, column - len(inputs)].astype(float)
            named = self.model.dataset.classifies
        if named:
            values += random_stream(column, "data").uniform(-0.3, 0.3, len(values))
        return values

    def mistakes(self, network: Network) -> Array:
        wrong: Array = self.model.decision.choose(self.answers(network)) != self.y
        return wrong

    def neuron_pictures(
        self, network: Network, limit: int | None = None, spreads: bool = False
    ) -> list[Array]:
        """For rows that are pictures: each input's mean ink, and then for each layer how every
        unit's output varies with each pixel, over at most `limit` rows. Shaped as
        `Grid.neuron_maps`, row 0 at the bottom. With `spreads`, a hidden unit has only the
        standard deviation of its output."""
        shape = self.model.dataset.schema.image_shape
        assert shape is not None
        rows = slice(None, None, -(-len(self.x) // (limit or len(self.x))))
        x, layers = self.x[rows], network.trace(self.features[rows])
        ink = x.mean(axis=0)
        pixels = ((x - ink) / (len(x) * (x.std() or 1))).astype(network.dtype)
        pictures = [(ink / (ink.max() or 1)).reshape(-1, 1, 1)]
        with np.errstate(all="ignore"):
            for signals in layers:
                if spreads and signals is not layers[-1]:
                    pictures.append(signals.passed_on.std(axis=1).reshape(-1, 1, 1))
                else:
                    pictures.append(signals.passed_on.dot(pixels).reshape(-1, *shape)[:, ::-1])
        return pictures
