"""One row's way forward and back through a network, and the step that a trainer makes next.

Both run the code that really trains, on copies.
"""

import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.losses import LOSSES, Loss
from mlpstudio.nn.network import Network
from mlpstudio.nn.signals import Signals
from mlpstudio.training.examples import Examples
from mlpstudio.training.gradient import accumulated_gradient, backpropagate, chunks_of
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
    norm_gradients: tuple[Array, ...]  # of the gains and the shifts, under normalisation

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
        parts = (
            (layer.weight_gradient.ravel(), layer.sum_gradient, *layer.norm_gradients)
            for layer in self.layers
        )
        return np.concatenate([array for pair in parts for array in pair])


def slopes_of(layer: Layer, signals: Signals) -> Array:
    """f′(z) for every unit and sample of a finished forward pass."""
    return layer.activation.slopes(signals.preactivations, signals.outputs)


def trace_row(network: Network, x: ArrayLike, y: ArrayLike, *, loss: str) -> RowTrace:
    """One row as the network takes it, with its target or class index. Dropout is off."""
    twin, loss_function = network.copy(), LOSSES[loss](network.layers[-1].activation.key)
    examples = Examples(twin, loss_function, np.reshape(x, (1, -1)), np.reshape(y, (1, -1)))
    with np.errstate(all="ignore"):
        signals = backpropagate(twin, loss_function, examples.x.T, examples.y)
    return _column(twin, loss_function, signals, examples.y, 0, 1)


def trace_data_row(model: Model, row: int, network: Network | None = None) -> RowTrace:
    """Any row of the model's data, through the model's network or a twin of it."""
    if not 0 <= row < len(model.dataset):
        raise StudioError(f"There is no row {row}: they run from 0 to {len(model.dataset) - 1}.")
    x, y = model.prepared(np.array([row]))
    return trace_row(network or model.network, x, y, loss=model.trainer.settings.loss)


class NextStep:
    """The step that `trainer` makes next, with its rows, dropout, penalty and optimizer.

    It costs as much as the real step. Make it while the trainer rests; after that it stands alone.
    All vectors are shaped like `network.parameters`.
    """

    def __init__(self, trainer: Trainer) -> None:
        self.rows, self.settings, self.rate, optimizer, random = trainer.progress.next_batch(
            trainer.settings
        )
        self.network, self._loss = trainer.network.copy(), trainer.loss_function
        self.old, self.new = self.network.parameters, self.network.parameters.copy()
        self.memory_before, size = optimizer.memory.copy(), len(self.rows)
        # A batch of thousands of rows passes in chunks, and only the first can be opened up.
        first = chunks_of(self.network, self.rows)[0]
        self.traced = len(first)

        with np.errstate(all="ignore"), threads_for(self.old.size * size):
            x, self._y = trainer.examples.batch(first)
            traced = self.network.copy()
            self._signals = backpropagate(traced, self._loss, x, self._y, copy.deepcopy(random))
            self.mean_gradient = traced.gradient
            if self.traced < size:
                arguments = self._loss, trainer.examples, self.rows, random
                self.mean_gradient = accumulated_gradient(self.network.copy(), *arguments)
            self.gradient = self.mean_gradient.copy()  # with the penalty
            Penalty(self.network, self.settings.l1, self.settings.l2).add_gradient(self.gradient)
            optimizer.step(self.new, self.gradient.copy(), self.rate)
        self.optimizer = optimizer  # as the step leaves it

    def row(self, place: int) -> RowTrace:
        """The trace of `rows[place]` under this step's dropout, for a place below `traced`."""
        return _column(self.network, self._loss, self._signals, self._y, place, self.traced)

    def row_gradients(self, index: int) -> Array:
        """What each traced row asks of one parameter. The batch's gradient is the rows' mean."""
        layer, source, unit = locate(self.network, index)
        with np.errstate(all="ignore"):
            gradients: Array = _row_gradients(self._signals[layer], source, unit) * self.traced
        return gradients


def _row_gradients(signals: Signals, source: int, unit: int) -> Array:
    delta = signals.sum_gradient[unit]
    match source - len(signals.inputs):
        case 0:  # the bias
            return delta
        case 1:  # the gain
            return signals.preactivation_gradient[unit] * signals.normalised[unit]
        case 2:  # the shift
            return signals.preactivation_gradient[unit]
    return signals.inputs[source] * delta


def locate(network: Network, index: int) -> tuple[int, int, int]:
    """The layer, source and unit of a parameter: the inverse of `Network.index_of`."""
    rest = index
    for number, layer in enumerate(network.layers):
        size = sum(array.size for array in layer.parameters.values())
        if 0 <= rest < size:
            return number, *divmod(rest, layer.units)
        rest -= size
    last = network.parameters.size - 1
    raise StudioError(f"There is no parameter {index}: they run from 0 to {last}.")


def _column(
    network: Network, loss: Loss, signals: list[Signals], y: Array, place: int, batch_size: int
) -> RowTrace:
    """One row of a finished pass, in which each row counted for 1 / `batch_size`."""
    layers = []
    target = y[:, place]
    output_gradient: Array | None
    with np.errstate(all="ignore"):
        for layer, own in zip(network.layers, signals):
            z, a = own.preactivations[:, place].copy(), own.outputs[:, place].copy()
            if layer.is_last:
                output_gradient = None if loss.fused else loss.gradient(a, target)
            else:
                output_gradient = own.output_gradient[:, place] * batch_size
            shifts = own.preactivation_gradient[:, place] * batch_size
            layers.append(
                LayerTrace(
                    inputs=own.inputs[:, place].copy(),
                    sums=own.sums[:, place].copy(),
                    outputs=a,
                    kept=None if own.mask is None else own.mask[:, place].copy(),
                    slopes=layer.activation.slopes(z, a),
                    output_gradient=output_gradient,
                    sum_gradient=own.sum_gradient[:, place] * batch_size,
                    norm_gradients=(shifts * own.normalised[:, place], shifts)
                    if layer.norm
                    else (),
                )
            )
        losses = loss.measure(z, a, target)
    return RowTrace(network, loss, tuple(layers), target, losses)
