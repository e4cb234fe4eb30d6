"""What a network answers over a grid of one or two inputs, with the other inputs held still."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from mlpstudio.arrays import Array, magnitude
from mlpstudio.data.dataset import Dataset
from mlpstudio.model import Model
from mlpstudio.nn.network import Network

MARGIN = 0.08
Bounds = tuple[tuple[float, float], tuple[float, float]]


@dataclass(frozen=True)
class Slice:
    across: int  # the input along the horizontal axis
    up: int | None  # None if the data has only one input
    held: tuple[float, ...]  # a raw value for every input; those on the axes are ignored

    @classmethod
    def usual(cls, model: Model) -> "Slice":
        """Through the training rows' medians, along the two inputs that say most on their own."""
        if model not in _usual_slices:  # most tabs ask, and a wide table takes a while
            _usual_slices[model] = cls._most_telling(model)
        return _usual_slices[model]

    @classmethod
    def _most_telling(cls, model: Model) -> "Slice":
        held = model.preparation.fill
        if len(held) <= 2 or model.dataset.schema.image_shape:  # no view slices pictures
            return cls(0, 1 if len(held) > 1 else None, held)
        rows = model.split.train[:: len(model.split.train) // 5000 + 1]
        x = np.where(np.isnan(model.dataset.x[rows]), held, model.dataset.x[rows])
        y = model.dataset.y[rows]
        if model.dataset.classifies:
            y = (y[:, None] == np.unique(y)).astype(float)
        relevance = np.square(_standardized(x).T @ _standardized(y)).sum(axis=1)
        relevance += [len(x) ** 2 * (c.kind != "category") for c in model.dataset.schema.inputs]
        across, up = sorted(np.argsort(-relevance, kind="stable")[:2].tolist())
        return cls(across, up, held)


_usual_slices: WeakKeyDictionary[Model, Slice] = WeakKeyDictionary()


def _standardized(values: Array) -> Array:
    values = values / magnitude(values)
    standard: Array = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-300)
    return standard


def extent(dataset: Dataset, column: int) -> tuple[float, float]:
    """The range of an input, with a margin around it."""
    low, high = dataset.ranges[column].tolist()
    if dataset.schema.inputs[column].kind == "category":
        return low - 0.5, high + 0.5
    margin = (high - low) * (MARGIN if len(dataset) > 10 else 0.3) or 0.5
    return low - margin, high + margin


class Grid:
    """The centres of equal cells. Row 0 is the lowest value of `up`, as on a plot's axis."""

    def __init__(
        self, model: Model, view: Slice, columns: int, rows: int, bounds: Bounds | None = None
    ) -> None:
        self._model, dataset = model, model.dataset
        across, up = bounds or (extent(dataset, view.across), extent(dataset, view.up or 0))
        self.across = cell_centres(dataset, view.across, across, columns)
        self.shape = (1 if view.up is None else rows, columns)
        raw = np.tile(np.array(view.held), (*self.shape, 1))
        raw[:, :, view.across] = self.across
        if view.up is not None:
            raw[:, :, view.up] = cell_centres(dataset, view.up, up, rows)[:, None]
        features = model.preparation.features(raw.reshape(-1, len(view.held)))
        self.features = features.astype(model.network.dtype)

    def answers(self, network: Network) -> Array:
        """Shape (rows, columns, classes or targets): probabilities, or numbers in their units."""
        with np.errstate(all="ignore"):
            answers = self._model.interpret(network.predict(self.features))
        return answers.reshape(*self.shape, -1)

    def neuron_maps(self, network: Network) -> list[Array]:
        """For the inputs and then each layer, every unit's output: (units, rows, columns)."""
        outputs = [self.features.T, *(layer.passed_on for layer in network.trace(self.features))]
        return [values.reshape(-1, *self.shape) for values in outputs]


def answer_at(model: Model, network: Network, view: Slice, across: float, up: float) -> Array:
    """The answer at one point of a slice."""
    answer: Array = Grid(model, view, 1, 1, ((across, across), (up, up))).answers(network)[0, 0]
    return answer


def cell_centres(dataset: Dataset, column: int, span: tuple[float, float], count: int) -> Array:
    low, high = span
    centres: Array = low + (np.arange(count) + 0.5) * (high - low) / count
    return centres.round() if dataset.schema.inputs[column].kind == "category" else centres


def affordable_side(model: Model, multiplications: float, finest: int) -> int:
    """The side of the finest square Grid whose forward pass fits a budget."""
    cost = model.network.cost_per_sample + 300 * model.network.inputs  # preparing the cells too
    return int(np.clip(np.sqrt(multiplications / cost), 4, finest))
