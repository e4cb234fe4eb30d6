"""The gradient of the mean loss over one batch of rows."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.losses import Loss
from mlpstudio.nn.network import Network
from mlpstudio.nn.signals import Signals
from mlpstudio.training.examples import Examples


class Room:
    """Reusable arrays for `samples` rows of a batch of `batch_size`."""

    def __init__(self, signals: list[Signals], examples: Examples, batch_size: int) -> None:
        samples, dtype = signals[0].sums.shape[1], examples.x.dtype
        self.signals = signals
        self.x = np.empty((samples, examples.x.shape[1]), dtype)
        self.inputs = self.x.T
        self.y = np.empty((len(examples.y), samples), dtype)
        self.share = np.array(1 / batch_size, dtype)


class Backpropagation:
    def __init__(
        self,
        network: Network,
        loss: Loss,
        examples: Examples,
        dropout_random: np.random.Generator | None = None,
    ) -> None:
        self.gradient = np.zeros_like(network.parameters)
        self._network, self._loss, self._examples = network, loss, examples
        self._dropout_random = dropout_random
        self._chunk_size = network.chunk_size
        self._rooms: dict[tuple[int, int], Room] = {}

    def __call__(self, rows: Array) -> None:
        """Fill `gradient` for the rows with these indices."""
        size = len(rows)
        if size <= self._chunk_size:
            self._pass(rows, size)
            return
        total = np.zeros_like(self.gradient)
        for start in range(0, size, self._chunk_size):
            self._pass(rows[start : start + self._chunk_size], size)
            total += self.gradient
        self.gradient[:] = total

    def _pass(self, rows: Array, batch_size: int) -> None:
        room = self.room(len(rows), batch_size)
        # "clip" only skips a slow bounds check: the indices are in range.
        self._examples.x.take(rows, 0, room.x, "clip")
        self._examples.y.take(rows, 1, room.y, "clip")
        self._network.forward(room.inputs, room.signals)
        self._network.backward(room.signals, self._loss, room.y, room.share)

    def room(self, samples: int, batch_size: int) -> Room:
        room = self._rooms.get((samples, batch_size))
        if room is None:
            signals = self._network.make_signals(samples, self.gradient, self._dropout_random)
            room = self._rooms[samples, batch_size] = Room(signals, self._examples, batch_size)
        return room
