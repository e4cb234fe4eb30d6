"""One row's way forward and back through a network, and the step that a trainer makes next.

Both run the code that really trains, on copies.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio.nn.activations import Softmax
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.losses import LOSSES, Loss
from mlpstudio.nn.network import Network
from mlpstudio.nn.signals import Signals
from mlpstudio.training.backpropagation import Backpropagation
from mlpstudio.training.examples import Examples
from mlpstudio.training.penalty import Penalty
from mlpstudio.training.threads import threads_for
from mlpstudio.training.trainer import Trainer


@dataclass(frozen=True)
class LayerTrace:
    """One value per unit, for one row. Gradients are of that row's own loss L."""

    inputs: Array  # one per input, after the dropout of the layer before
    sums: Array  # z
    outputs: Array  # a = f(z)
    kept: Array | None  # under dropout: 0, or 1 / (1 − dropout)
    slopes: Array  # f′(z); for softmax, each output's slope along its own sum
    output_gradient: Array | None  # ∂L/∂a; None where a cross-entropy goes straight to a − y
    sum_gradient: Array  # δ = ∂L/∂z, which is also the gradient of the biases

    @property
    def weight_gradient(self) -> Array:
        """Shape (inputs, units)."""
        return np.outer(self.inputs, self.sum_gradient)


@dataclass(frozen=True)
class RowTrace:
    network: Network
    loss_function: Loss
    layers: tuple[LayerTrace, ...]
    target: Array
    losses: Array  # each output's part of the loss

    @property
    def loss(self) -> float:
        return float(self.losses.sum())

    @property
    def gradient(self) -> Array:
        """Shaped like `network.parameters`."""
        parts = ((layer.weight_gradient.ravel(), layer.sum_gradient) for layer in self.layers)
        return np.concatenate([array for pair in parts for array in pair])


def slopes_of(layer: Layer, signals: Signals) -> Array:
    """f′(z) for every unit and sample of a finished forward pass."""
    if isinstance(layer.activation, Softmax):
        own: Array = signals.outputs * (1 - signals.outputs)
        return own
    slopes = np.empty_like(signals.sums)
    layer.activation.derivative(signals.sums, signals.outputs, slopes)
    return slopes


def trace_row(network: Network, x: ArrayLike, y: ArrayLike, *, loss: str) -> RowTrace:
    """One row as the network takes it, with its target or class index. Dropout is off."""
    twin, loss_function = network.copy(), LOSSES[loss](network.layers[-1].activation.key)
    examples = Examples(twin, loss_function, np.reshape(x, (1, -1)), np.reshape(y, (1, -1)))
    backpropagate = Backpropagation(twin, loss_function, examples)
    with np.errstate(all="ignore"):
        backpropagate(np.arange(1))
    room = backpropagate.room(1, 1)
    return _column(twin, loss_function, room.signals, room.y, 0, 1)


def trace_data_row(model: Model, row: int, network: Network | None = None) -> RowTrace:
    """Any row of the model's data, through the model's network or a twin of it."""
    if not 0 <= row < len(model.dataset):
        raise StudioError(f"There is no row {row}: they run from 0 to {len(model.dataset) - 1}.")
    x, y = model.prepared(np.array([row]))
    return trace_row(network or model.network, x, y, loss=model.trainer.loss)


class NextStep:
    """The step that `trainer` makes next, with its rows, dropout, penalty and optimizer.

    It costs as much as the real step. Make it while the trainer rests; after that it stands alone.
    All vectors are shaped like `network.parameters`.
    """

    def __init__(self, trainer: Trainer) -> None:
        self.rows, self.settings, self.rate, optimizer, random = trainer.next_batch()
        self.network, self._loss = trainer.network.copy(), trainer.loss_function
        self.old, self.new = self.network.parameters, self.network.parameters.copy()
        self.memory_before, size = optimizer.memory.copy(), len(self.rows)
        # A batch of thousands of rows passes in chunks, and only the first can be opened up.
        self.traced = min(size, self.network.chunk_size)

        arguments = self.network, self._loss, trainer.examples
        whole = Backpropagation(*arguments, random)
        with np.errstate(all="ignore"), threads_for(self.old.size * size):
            whole(self.rows)
            first = whole
            if self.traced < size:
                first = Backpropagation(*arguments, trainer.next_batch().dropout_random)
                first(self.rows[: self.traced])
            self._room = first.room(self.traced, self.traced)

            self.mean_gradient = whole.gradient
            self.gradient = whole.gradient.copy()  # with the penalty
            Penalty(self.network, self.settings.l1, self.settings.l2).add_gradient(self.gradient)
            optimizer.step(self.new, self.gradient.copy(), self.rate)
        self.optimizer = optimizer  # as the step leaves it

    def row(self, place: int) -> RowTrace:
        """The trace of `rows[place]` under this step's dropout, for a place below `traced`."""
        room = self._room
        return _column(self.network, self._loss, room.signals, room.y, place, self.traced)

    def row_gradients(self, index: int) -> Array:
        """What each traced row asks of one parameter. The batch's gradient is the rows' mean."""
        layer, source, unit = locate(self.network, index)
        signals = self._room.signals[layer]
        with np.errstate(all="ignore"):
            gradients: Array = signals.inputs[source] * signals.sum_gradient[unit] * self.traced
        return gradients


def locate(network: Network, index: int) -> tuple[int, int, int]:
    """The layer, source and unit of a parameter: the inverse of `Network.index_of`."""
    rest = index
    for number, layer in enumerate(network.layers):
        if 0 <= rest < layer.parameters.size:
            return number, *divmod(rest, layer.units)
        rest -= layer.parameters.size
    last = network.parameters.size - 1
    raise StudioError(f"There is no parameter {index}: they run from 0 to {last}.")


def _column(
    network: Network, loss: Loss, signals: list[Signals], y: Array, place: int, batch_size: int
) -> RowTrace:
    """One row of a finished pass, in which each row counted for 1 / `batch_size`."""
    layers = []
    output_gradient: Array | None
    with np.errstate(all="ignore"):
        for layer, room in zip(network.layers, signals):
            alone = Signals(layer.units, 1, network.dtype)
            alone.sums[:, 0], alone.outputs[:, 0] = room.sums[:, place], room.outputs[:, place]
            if room is not signals[-1]:
                output_gradient = room.output_gradient[:, place] * batch_size
            else:  # the backward pass applies the share only after this one
                output_gradient = None if loss.fused else room.output_gradient[:, place].copy()
            layers.append(
                LayerTrace(
                    inputs=room.inputs[:-1, place].copy(),
                    sums=alone.sums[:, 0],
                    outputs=alone.outputs[:, 0],
                    kept=None if room.dropout_random is None else room.kept[:, place].copy(),
                    slopes=slopes_of(layer, alone)[:, 0],
                    output_gradient=output_gradient,
                    sum_gradient=room.sum_gradient[:, place] * batch_size,
                )
            )
        target = y[:, [place]]
        losses = loss.measure_each(alone, target)[:, 0]
    return RowTrace(network, loss, tuple(layers), target[:, 0], losses)
