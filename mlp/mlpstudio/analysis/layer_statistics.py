"""How each layer is doing: now, and over the recorded epochs."""

import time
from typing import NamedTuple

import numpy as np

from mlpstudio.analysis.fewer_rows import Passes, rows_within
from mlpstudio.analysis.trace import slopes_of
from mlpstudio.arrays import Array
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.signals import Signals
from mlpstudio.training.checkpoints.timeline import Checkpoint, Timeline
from mlpstudio.training.trainer import Trainer

WORK = 2e7  # multiplications for one forward pass: about a millisecond
MAX_ROWS = 512
STEEPEST = {"sigmoid": 0.25, "tanh": 1.0}  # the activations that saturate


class LayerFigures(NamedTuple):
    """Each has one entry per layer, or from `LayerStatistics` is shaped (epochs, layers)."""

    gradient: Array  # the root mean square of the weights' gradient, without the penalty
    weight_spread: Array  # standard deviations
    activation_spread: Array  # the mean over the units, of each one's spread over the rows
    dead: Array  # the share of units that pass no gradient for any row
    saturated: Array  # the share of units that are on a flat end for nine rows in ten


class LayerCurves(NamedTuple):
    epochs: Array
    figures: LayerFigures
    complete: bool  # if not, ask again for the epochs between


def dead_units(layer: Layer, signals: Signals) -> Array:
    """Which units of the ReLU family are switched off for every row of a forward pass."""
    if layer.activation.initializer != "he":
        return np.zeros(layer.units, bool)
    dead: Array = np.abs(slopes_of(layer, signals)).max(axis=1) < 1e-3
    return dead


def saturated_units(layer: Layer, signals: Signals) -> Array:
    if layer.activation.key not in STEEPEST:
        return np.zeros(layer.units, bool)
    flat = slopes_of(layer, signals) < 0.1 * STEEPEST[layer.activation.key]
    saturated: Array = flat.mean(axis=1) >= 0.9
    return saturated


def measure_layers(passes: Passes) -> LayerFigures:
    figures = []
    with np.errstate(all="ignore"):
        gradients = passes.network.by_layer(passes.gradient())
        for layer, signals, gradient in zip(passes.network.layers, passes.signals, gradients):
            figures.append(
                (
                    np.sqrt(np.square(gradient["weights"], dtype=float).mean()),
                    layer.weights.std(),
                    signals.passed_on.std(axis=1).mean(),
                    np.count_nonzero(dead_units(layer, signals)) / layer.units,
                    np.count_nonzero(saturated_units(layer, signals)) / layer.units,
                )
            )
    return LayerFigures(*np.array(figures, float).T)


class LayerStatistics:
    """Keep one for a run. It measures each recorded epoch once, on `rows` training rows."""

    def __init__(self, trainer: Trainer) -> None:
        limit = rows_within(trainer.network, WORK, MAX_ROWS, least=64)
        self._passes = Passes(trainer.network, trainer.loss_function, trainer.examples, limit)
        self.rows, self.total_rows = self._passes.examples.count, trainer.examples.count
        self._known: dict[Checkpoint, Array] = {}

    def now(self, parameters: Array) -> LayerFigures:
        self._passes.network.parameters[:] = parameters
        return measure_layers(self._passes)

    def over(self, timeline: Timeline, seconds: float = float("inf")) -> LayerCurves:
        """The curves, after measuring new epochs for about `seconds` (and at least two).

        The latest comes first and then the widest gaps, so curves that are behind have their shape.
        """
        deadline, checkpoints = time.perf_counter() + seconds, timeline.checkpoints
        known = self._known = {one: self._known[one] for one in checkpoints if one in self._known}
        gap = np.full(len(checkpoints), np.inf)  # from each checkpoint to the nearest measured one
        places = np.arange(len(checkpoints))
        measured = places[[one in known for one in checkpoints]]
        if len(measured):
            after = np.searchsorted(measured, places).clip(0, len(measured) - 1)
            sides = measured[[after, (after - 1).clip(0)]]
            gap = np.abs(sides - places).min(axis=0).astype(float)
        while gap.any():
            place = len(checkpoints) - 1 if gap[-1] else int(gap.argmax())
            known[checkpoints[place]] = np.array(self.now(checkpoints[place].parameters))
            gap = np.minimum(gap, np.abs(places - place))
            if time.perf_counter() >= deadline and len(known) > len(measured) + 1:
                break
        shown = [one for one in checkpoints if one in known]
        table = np.array([known[one] for one in shown]).swapaxes(0, 1)
        epochs = np.array([one.epoch for one in shown])
        return LayerCurves(epochs, LayerFigures(*table), len(shown) == len(checkpoints))
