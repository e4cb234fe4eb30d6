"""A multi-layer perceptron: a chain of layers that share one flat vector of parameters."""

import copy
import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from pydantic import Field

from mlpstudio.arrays import Array, as_numbers, random_stream
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.nn.deep_start import fit_to_depth
from mlpstudio.nn.layer import Layer, Shapes
from mlpstudio.nn.normalisation import Arrays
from mlpstudio.nn.signals import Signals
from mlpstudio.spec import Seed, Spec

MAX_LAYERS = 100
MAX_PARAMETERS = 20_000_000
MAX_SIGNALS = 2**24  # units times samples in one pass
Precision = Literal["float32", "float64"]


class _Arguments(Spec):
    inputs: int = Field(ge=1)
    seed: Seed
    dtype: Precision


class Network:
    """Each layer holds views of these flat vectors.

    parameters  all that is learned, layer by layer, so that an optimizer needs no loop
    gradient    ∂L/∂parameters, as the latest backward pass left it
    state       the parameters, followed by any running statistics: all that a copy needs
    """

    def __init__(
        self, inputs: int, layers: Iterable[Layer], seed: int = 0, dtype: DTypeLike = "float32"
    ) -> None:
        precision = dtype if isinstance(dtype, str) else np.dtype(dtype).name
        checked = _Arguments.checked({"inputs": inputs, "seed": seed, "dtype": precision})
        self.inputs = checked.inputs
        self.layers: list[Layer] = []
        for layer in layers:
            self.layers.append(copy.copy(layer) if layer.inputs or layer in self.layers else layer)
        _check_layers(self.layers)
        for layer, width in zip(self.layers, self.shape):
            layer.inputs = width
            layer.is_first, layer.is_last = layer is self.layers[0], layer is self.layers[-1]

        self._parameter_shapes = [layer.parameter_shapes() for layer in self.layers]
        self._statistic_shapes = [layer.statistic_shapes() for layer in self.layers]
        self._count = count = _size(self._parameter_shapes)
        if count > MAX_PARAMETERS:
            raise SettingError(
                "layers", f"they hold {count:,} parameters, and the limit is {MAX_PARAMETERS:,}"
            )
        self._bind(np.empty(count + _size(self._statistic_shapes), checked.dtype))
        random = random_stream(checked.seed, "weights")
        for layer in self.layers:
            layer.initialize(random)
            if layer.initializer.kind == "auto":
                fit_to_depth(layer, hidden_layers=len(self.layers) - 1)

    def forward(
        self, x: Array, training: bool = False, random: np.random.Generator | None = None
    ) -> list[Signals]:
        """Pass `x`, shaped (inputs, samples), through the layers, and return the signals of each.

        Batch normalisation learns from the batch when `training`. Dropout draws from `random`.
        """
        signals = []
        for layer in self.layers:
            signals.append(layer.forward(x, training, random))
            x = signals[-1].passed_on
        return signals

    def backward(self, signals: Sequence[Signals], delta: Array) -> Array:
        """Backpropagation. From `delta`, the last layer's ∂L/∂z, fill and return `gradient`."""
        gradient = delta
        for layer, layer_signals in zip(reversed(self.layers), reversed(signals)):
            gradient = layer.backward(layer_signals, gradient)
        return self.gradient

    def trace(self, x: ArrayLike) -> list[Signals]:
        """Every layer's signals in a prediction, for a table with one row per sample."""
        with np.errstate(all="ignore"):
            return self.forward(self.checked_rows(x).astype(self.dtype, copy=False).T)

    def last_signals(self, x: Array) -> Signals:
        """As `forward(x)[-1]`, but several times faster in a deep network, since each layer
        reuses the memory of the one before."""
        for layer in self.layers:
            signals = layer.forward(x, False, None)
            x = signals.passed_on
        return signals

    def predict(self, x: ArrayLike) -> Array:
        """The last layer's outputs, one row per sample."""
        rows = self.checked_rows(x)
        outputs = np.empty((len(rows), self.outputs), self.dtype)
        with np.errstate(all="ignore"):
            for start in range(0, len(rows), self.chunk_size):
                chunk = slice(start, start + self.chunk_size)
                columns = rows[chunk].astype(self.dtype, copy=False).T
                outputs[chunk] = self.last_signals(columns).outputs.T
        return outputs

    def checked_rows(self, x: ArrayLike) -> Array:
        """`x` as a table. A flat list is one row, or a column if the network has one input."""
        rows = as_numbers(x, "x")
        if rows.ndim < 2:
            rows = rows.reshape((-1, 1) if self.inputs == 1 else (1, -1))
        if rows.shape[1:] != (self.inputs,):
            raise StudioError(
                f"The network takes {self.inputs} inputs per row, but x has shape {np.shape(x)}."
            )
        return rows

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of inputs, then each layer's units."""
        return (self.inputs, *(layer.units for layer in self.layers))

    @property
    def outputs(self) -> int:
        return self.layers[-1].units

    @property
    def has_batch_norm(self) -> bool:
        """Whether the rows of a training batch affect one another."""
        return any(self._statistic_shapes)

    @property
    def chunk_size(self) -> int:
        """How many samples to pass through at once, so that the signals stay in the CPU's cache.
        Products are slower below 1,024, but a vast number of units must not use up the memory."""
        return min(max(1024, 2**17 // max(self.shape[1:])), MAX_SIGNALS // sum(self.shape[1:]))

    @property
    def cost_per_sample(self) -> int:
        """Roughly the time of a forward pass, in multiplications. Activations count as 40."""
        return self.parameters.size + 40 * sum(self.shape)

    def by_layer(self, vector: Array) -> list[Arrays]:
        """Named views of a vector laid out like `parameters`: `by_layer(v)[0]["weights"]`."""
        return _views(vector, self._parameter_shapes)

    def index_of(self, layer: int, source: int, unit: int) -> int:
        """Where a weight lies in `parameters`. After the last input, the sources go on with the
        unit's bias, and then any gain and shift."""
        return _size(self._parameter_shapes[:layer]) + source * self.layers[layer].units + unit

    def copy(self, state: Array | None = None, dtype: DTypeLike | None = None) -> "Network":
        """An independent network of this design, optionally in another state or precision."""
        twin = object.__new__(type(self))
        state = (self.state if state is None else state).astype(dtype or self.dtype)
        twin.__setstate__(self.__dict__ | {"state": state})
        return twin

    def _bind(self, state: Array) -> None:
        self.state = state
        self.dtype: np.dtype[Any] = state.dtype
        self.parameters, statistics = state[..., : self._count], state[..., self._count :]
        self.gradient: Array = np.zeros(self.parameters.shape, state.dtype)
        views = zip(
            self.by_layer(self.parameters),
            self.by_layer(self.gradient),
            _views(statistics, self._statistic_shapes),
        )
        for layer, own in zip(self.layers, views):
            layer.bind(*own)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        # Copying and pickling turn views into separate arrays, so bind the layers again.
        self.__dict__.update(attributes, layers=[copy.copy(one) for one in attributes["layers"]])
        self._bind(self.state)

    def __repr__(self) -> str:
        return f"Network({self.inputs}, {self.layers}, dtype={self.dtype.name!r})"


def _check_layers(layers: Sequence[Layer]) -> None:
    if not 1 <= len(layers) <= MAX_LAYERS:
        raise SettingError("layers", f"a network has from 1 to {MAX_LAYERS} layers")
    for extra in "dropout", "norm", "residual":
        if getattr(layers[-1], extra):
            raise SettingError(extra, "the output layer cannot have any")


def _size(layers: Iterable[Shapes]) -> int:
    return sum(math.prod(shape) for shapes in layers for shape in shapes.values())


def _views(vector: Array, layers: Iterable[Shapes]) -> list[Arrays]:
    """Cut `vector` into consecutive arrays of these shapes, without copying."""
    views: list[Arrays] = []
    end = 0
    for shapes in layers:
        views.append({})
        for name, shape in shapes.items():
            start, end = end, end + math.prod(shape)
            views[-1][name] = vector[..., start:end].reshape(*vector.shape[:-1], *shape)
    return views
