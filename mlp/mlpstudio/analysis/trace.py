"""One row's way forward and back through a network, and the step that a trainer makes next.

Both run the code that really trains, on copies.
"""

import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.analysis.probe import Probe
from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.losses import LOSSES, Loss
from mlpstudio.nn.network import Network
from mlpstudio.nn.signals import Signals
from mlpstudio.training.examples import Examples
from mlpstudio.training.extras.freezing import Frozen
from mlpstudio.training.gradient import accumulated_gradient, backpropagate, chunks_of
from mlpstudio.training.penalty import Penalty
from mlpstudio.training.threads import threads_for
from mlpstudio.training.trainer import Trainer


class Peers(NamedTuple):
    """For each unit, a row of the values that its mean and variance were taken over: its own in
    each row of the batch, or those of each unit of the layer."""

    sums: Array
    normalised: Array
    gradients: Array  # of the normalised values


class NormTrace(NamedTuple):
    """One value per unit."""

    mean: Array
    variance: Array
    deviation: Array  # √(variance + ε)
    normalised: Array
    peers: Peers | None  # None where running statistics were used


@dataclass(frozen=True)
class LayerTrace:
    """One value per unit, for one row. Gradients are of that row's own loss L. Batch normalisation
    ties a batch's rows together, and then they are of the total loss of the batch."""

    inputs: Array  # one per input: what the layer before passed on
    sums: Array  # W·x + b
    norm: NormTrace | None
    preactivations: Array  # z: the sums, after any normalisation
    outputs: Array  # a = f(z)
    kept: Array | None  # under dropout: 0, or 1 / (1 − dropout)
    passed_on: Array  # a, after any dropout and skip
    slopes: Array  # f′(z); for softmax, each output's slope along its own sum
    passed_gradient: Array | None  # of what was passed on; None in the output layer
    output_gradient: Array | None  # ∂L/∂a; None where a fused loss goes straight to ∂L/∂z
    preactivation_gradient: Array  # ∂L/∂z
    sum_gradient: Array  # δ, which is also the gradient of the biases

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
        parts: list[Array] = []
        for layer in self.layers:
            parts += layer.weight_gradient.ravel(), layer.sum_gradient
            if layer.norm:
                shifts = layer.preactivation_gradient
                parts += shifts * layer.norm.normalised, shifts
        return np.concatenate(parts)


def slopes_of(layer: Layer, signals: Signals) -> Array:
    """f′(z) for every unit and sample of a finished forward pass."""
    return layer.activation.slopes(signals.preactivations, signals.outputs)


def trace_row(network: Network, x: ArrayLike, y: ArrayLike, *, loss: str) -> RowTrace:
    """One row as the network takes it, with its target or class index. Dropout is off."""
    loss_function = LOSSES[loss](network.layers[-1].activation.key)
    return _trace_first(
        network.copy(), np.reshape(x, (1, -1)), np.reshape(y, (1, -1)), loss_function
    )


def trace_data_row(
    model: Model, row: int, network: Network | None = None, batch: Array | None = None
) -> RowTrace:
    """Any row of the model's data, through the model's network or a twin that stays as it is.

    Batch normalisation treats it as one of the rows in `batch`, where it takes the last one's
    place if it is not among them. Without a batch it uses its running statistics.
    """
    if not 0 <= row < len(model.dataset):
        raise StudioError(f"There is no row {row}: they run from 0 to {len(model.dataset) - 1}.")
    others = [] if batch is None else batch[batch != row][: len(batch) - 1]
    x, y = model.prepared(np.array([row, *others]))
    return _trace_first(network or model.network.copy(), x, y, model.trainer.loss_function)


def _trace_first(network: Network, x: Array, y: Array, loss_function: Loss) -> RowTrace:
    examples = Examples(network, loss_function, x, y)
    with np.errstate(all="ignore"):
        signals = backpropagate(Probe(network), loss_function, examples.x.T, examples.y)
    return _column(network, loss_function, signals, examples.y, 0)


class NextStep:
    """The step that `trainer` makes next, with its rows, dropout, penalty and optimizer.

    It costs as much as the real step. Make it while the trainer rests; after that it stands alone.
    All vectors are shaped like `network.parameters`.
    """

    def __init__(self, trainer: Trainer) -> None:
        self.rows, self.settings, self.rate, optimizer, random = trainer.progress.next_batch(
            trainer.settings
        )
        self.input_penalty = self.settings.input_penalty_at(trainer.history.epochs)
        self.network, self._loss = trainer.network.copy(), trainer.loss_function
        stepped = self.network.copy()
        self.old, self.new = self.network.parameters, stepped.parameters
        frozen = Frozen(stepped, self.settings.freeze)
        self.memory_before, size = optimizer.memory.copy(), len(self.rows)
        # A batch of thousands of rows passes in chunks, and only the first can be opened up.
        first = chunks_of(self.network, self.rows)[0]
        self.traced = len(first)

        with np.errstate(all="ignore"), threads_for(self.old.size * size):
            x, self._y = trainer.batch(first)
            traced = self.network.copy()
            self._signals = backpropagate(traced, self._loss, x, self._y, copy.deepcopy(random))
            self.mean_gradient = traced.gradient
            if self.traced < size:
                arguments = self._loss, trainer.batch, self.rows, random
                self.mean_gradient = accumulated_gradient(self.network.copy(), *arguments)
            self.gradient = self.mean_gradient.copy()  # with the penalty
            penalty = Penalty(self.network, self.settings.l1, self.settings.l2, self.input_penalty)
            penalty.add_gradient(self.gradient)
            optimizer.step(self.new, self.gradient.copy(), self.rate)
        frozen.restore()
        self.is_frozen = frozen.mask
        self.optimizer = optimizer  # as the step leaves it

    def row(self, place: int) -> RowTrace:
        """The trace of `rows[place]` under this step's dropout, for a place below `traced`."""
        return _column(self.network, self._loss, self._signals, self._y, place)

    def inputs_and_deltas(self, layer: int) -> tuple[Array, Array]:
        """A layer's inputs and its δ, with one column for each traced row."""
        signals = self._signals[layer]
        with np.errstate(all="ignore"):
            return signals.inputs, signals.sum_gradient * self.traced

    def row_gradients(self, index: int) -> Array:
        """What each traced row asks of one parameter. The batch's gradient is the rows' mean."""
        layer, source, unit = locate(self.network, index)
        with np.errstate(all="ignore"):
            gradients: Array = _row_gradients(self._signals[layer], source, unit) * self.traced
        return gradients


def _row_gradients(signals: Signals, source: int, unit: int) -> Array:
    """The sources go on from the last input to the bias, the gain and the shift."""
    beyond = source - len(signals.inputs)
    link = signals.preactivation_gradient if beyond > 0 else signals.sum_gradient
    gradients: Array = link[unit]
    if beyond < 0:
        gradients = gradients * signals.inputs[source]
    elif beyond == 1:
        gradients = gradients * signals.normalised[unit]
    return gradients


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


def _column(network: Network, loss: Loss, signals: list[Signals], y: Array, place: int) -> RowTrace:
    """One row of a finished pass, in which each row counted for an equal share of the loss."""
    target, rows = y[:, place], y.shape[1]
    layers = []
    with np.errstate(all="ignore"):
        for layer, own in zip(network.layers, signals):
            z, a = own.preactivations[:, place], own.outputs[:, place]
            if layer.is_last:
                passed = None
                incoming = None if loss.fused else loss.weighted(loss.gradient(a, target), target)
            else:
                passed = own.passed_gradient[:, place] * rows
                incoming = own.output_gradient[:, place] * rows
            layers.append(
                LayerTrace(
                    inputs=own.inputs[:, place],
                    sums=own.sums[:, place],
                    norm=_norm(layer, own, place) if layer.norm else None,
                    preactivations=z,
                    outputs=a,
                    kept=None if own.mask is None else own.mask[:, place],
                    passed_on=own.passed_on[:, place],
                    slopes=layer.activation.slopes(z, a),
                    passed_gradient=passed,
                    output_gradient=incoming,
                    preactivation_gradient=own.preactivation_gradient[:, place] * rows,
                    sum_gradient=own.sum_gradient[:, place] * rows,
                )
            )
        losses = loss.measure(z, a, target)
    return RowTrace(network, loss, tuple(layers), target, losses)


def _norm(layer: Layer, signals: Signals, place: int) -> NormTrace:
    shape = units, rows = signals.sums.shape
    mean, deviation = (np.broadcast_to(one, shape) for one in (signals.mean, signals.deviation))
    gradients = signals.preactivation_gradient * layer.parameters["gains"][:, None] * rows
    peers = Peers(signals.sums, signals.normalised, gradients)
    if not layer.statistics:  # layer normalisation
        peers = Peers(*(np.broadcast_to(each[:, place], (units, units)) for each in peers))
    running = signals.used_running_statistics
    return NormTrace(
        mean=mean[:, place],
        variance=layer.statistics["variance"] if running else peers.sums.var(axis=1),
        deviation=deviation[:, place],
        normalised=signals.normalised[:, place],
        peers=None if running else peers,
    )
