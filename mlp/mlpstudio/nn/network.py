"""A multi-layer perceptron: layers in a row that share one flat vector of parameters."""

import copy
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from pydantic import Field

from mlpstudio.arrays import Array, as_numbers, random_stream
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.losses import Loss
from mlpstudio.nn.signals import Samples, Signals, with_ones
from mlpstudio.spec import Seed, Spec

MAX_LAYERS = 100
MAX_PARAMETERS = 20_000_000
Precision = Literal["float32", "float64"]


class _Arguments(Spec):
    inputs: int = Field(ge=1)
    seed: Seed
    dtype: Precision


class Network:
    def __init__(
        self, inputs: int, layers: Iterable[Layer], seed: int = 0, dtype: DTypeLike = "float32"
    ) -> None:
        precision = dtype if isinstance(dtype, str) else np.dtype(dtype).name
        checked = _Arguments.checked({"inputs": inputs, "seed": seed, "dtype": precision})
        self.inputs = checked.inputs
        self.dtype: np.dtype[Any] = np.dtype(checked.dtype)
        self.layers: list[Layer] = []
        for layer in layers:
            taken = layer.inputs > 0 or layer in self.layers
            self.layers.append(copy.copy(layer) if taken else layer)
        if not 1 <= len(self.layers) <= MAX_LAYERS:
            raise SettingError("layers", f"a network has from 1 to {MAX_LAYERS} layers")
        if self.layers[-1].dropout:
            raise SettingError("dropout", "the output layer cannot have any")
        count = sum((inputs + 1) * units for inputs, units in pairwise(self.shape))
        if count > MAX_PARAMETERS:
            raise SettingError(
                "layers", f"they hold {count:,} parameters, and the limit is {MAX_PARAMETERS:,}"
            )
        self._adopt(np.empty(count, self.dtype))
        random = random_stream(checked.seed, "weights")
        for layer in self.layers:
            layer.initialize(random)

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of inputs, then each layer's units."""
        return (self.inputs, *(layer.units for layer in self.layers))

    @property
    def outputs(self) -> int:
        return self.layers[-1].units

    @property
    def chunk_size(self) -> int:
        """How many samples to pass through at once, so that the signals stay in the CPU's cache.
        Products are slower below 1,024, but a vast number of units must not use up the memory."""
        return min(max(1024, 2**17 // max(self.shape[1:])), 2**24 // sum(self.shape[1:]))

    @property
    def cost_per_sample(self) -> int:
        """Roughly the time of a forward pass, in multiplications. Activations count as 40."""
        return self.parameters.size + 40 * sum(self.shape)

    def by_layer(self, vector: Array) -> list[Array]:
        """Views of a parameter-sized vector, one (inputs + 1, units) matrix per layer."""
        views, start = [], 0
        for inputs, units in pairwise(self.shape):
            end = start + (inputs + 1) * units
            views.append(vector[..., start:end].reshape(*vector.shape[:-1], inputs + 1, units))
            start = end
        return views

    def index_of(self, layer: int, source: int, unit: int) -> int:
        """Where a weight lies in `parameters`. The source after the last input is the bias."""
        start = sum(earlier.parameters.size for earlier in self.layers[:layer])
        return start + source * self.layers[layer].units + unit

    def make_signals(
        self,
        samples: Samples,
        gradient: Array | None = None,
        dropout_random: np.random.Generator | None = None,
    ) -> list[Signals]:
        """Room for a pass. `backward` fills the `gradient` vector, and dropout needs a stream."""
        signals = [Signals(layer.units, samples, self.dtype) for layer in self.layers]
        for before, after in pairwise(signals):
            after.inputs = before.passed_on
        if gradient is not None:
            for room, view in zip(signals, self.by_layer(gradient)):
                room.allow_backward(view)
        if dropout_random is not None:
            for room, layer in zip(signals, self.layers):
                if layer.dropout:
                    room.allow_dropout(dropout_random)
        return signals

    def forward(self, inputs: Array, signals: Sequence[Signals]) -> None:
        """Fill `signals` from `inputs`, shaped (inputs + 1, samples) with ones as the last row."""
        signals[0].inputs = inputs
        for layer, room in zip(self.layers, signals):
            layer.forward(room)

    def backward(self, signals: Sequence[Signals], loss: Loss, y: Array, share: Array) -> None:
        """Backpropagation: the gradient of the loss, in which each sample counts for `share`."""
        layers, last = self.layers, signals[-1]
        if loss.fused:
            # Through both the cross-entropy and its activation, the chain rule collapses to a − y.
            np.subtract(last.outputs, y, last.sum_gradient)
        else:
            loss.gradient(last.outputs, y, last.output_gradient)
            layers[-1].back_to_sums(last)
        last.sum_gradient *= share
        for index in range(len(layers) - 1, 0, -1):
            layers[index].back_to_parameters(signals[index])
            layers[index].back_to_inputs(signals[index], signals[index - 1])
            layers[index - 1].back_to_sums(signals[index - 1])
        layers[0].back_to_parameters(signals[0])

    def trace(self, x: ArrayLike) -> list[Signals]:
        """Every layer's sums and outputs for the rows `x`."""
        rows = self.checked_rows(x)
        signals = self.make_signals(len(rows))
        with np.errstate(all="ignore"):
            self.forward(with_ones(rows, self.dtype).T, signals)
        return signals

    def predict(self, x: ArrayLike) -> Array:
        """The last layer's outputs, one row per sample."""
        rows = self.checked_rows(x)
        outputs = np.empty((len(rows), self.outputs), self.dtype)
        for start in range(0, len(rows), self.chunk_size):
            chunk = slice(start, start + self.chunk_size)
            outputs[chunk] = self.trace(rows[chunk])[-1].outputs.T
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

    def copy(self, parameters: Array | None = None, dtype: DTypeLike | None = None) -> "Network":
        """An independent twin, optionally with other parameters or another precision."""
        twin = copy.copy(self)
        twin.dtype = np.dtype(dtype or self.dtype)
        twin._adopt((self.parameters if parameters is None else parameters).astype(twin.dtype))
        return twin

    def _adopt(self, parameters: Array) -> None:
        self.parameters = parameters
        for layer, view in zip(self.layers, self.by_layer(parameters)):
            layer.bind(view)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Copying and pickling turn views into separate arrays, so bind the layers again.
        self.__dict__.update(state, layers=[copy.copy(layer) for layer in state["layers"]])
        self._adopt(self.parameters)

    def __repr__(self) -> str:
        return f"Network({self.inputs}, {self.layers}, dtype={self.dtype.name!r})"
