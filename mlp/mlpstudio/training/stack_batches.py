"""One batch for every member of a stack, each from its own rows."""

from collections.abc import Sequence
from typing import cast

import numpy as np
from numpy.typing import DTypeLike

from mlpstudio.arrays import Array
from mlpstudio.nn.losses import Loss
from mlpstudio.nn.stack import StackedNetwork
from mlpstudio.training.examples import Examples


class _Streams:
    """Draws for each member exactly the dropout that it would draw alone."""

    def __init__(self, streams: Sequence[np.random.Generator], sizes: Sequence[int]) -> None:
        self._members = list(zip(streams, sizes))

    def random(self, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        chance = np.ones(shape, dtype)
        for member, (stream, size) in enumerate(self._members):
            chance[:, member, :size] = stream.random((shape[0], size), np.float32)
        return chance


class _Room:
    """Reusable arrays for batches of these `sizes`. A short one is padded with rows of no share."""

    def __init__(
        self,
        network: StackedNetwork,
        gradient: Array,
        streams: Sequence[np.random.Generator],
        sizes: Array,
    ) -> None:
        shape, dtype = (len(sizes), int(sizes.max())), network.dtype
        dropout = cast(np.random.Generator, _Streams(streams, sizes.tolist()))
        self.signals = network.make_signals(shape, gradient, dropout)
        self.x = np.empty((*shape, network.inputs + 1), dtype)
        self.inputs = self.x.transpose(2, 0, 1)
        self.y = np.empty((network.outputs, *shape), dtype)
        self.share = ((np.arange(shape[1]) < sizes[:, None]) / sizes[:, None]).astype(dtype)


class StackBatches:
    """The members need equally many batches per epoch. Only their last ones may differ in size."""

    def __init__(
        self,
        network: StackedNetwork,
        loss: Loss,
        examples: Sequence[Examples],
        size: int,
        dropout_streams: Sequence[np.random.Generator],
    ) -> None:
        self.gradient = np.zeros_like(network.parameters)
        self._network, self._loss = network, loss
        self._x = np.concatenate([member.x for member in examples])
        self._y = np.concatenate([member.y for member in examples], axis=1)
        counts = np.array([member.count for member in examples])
        self._first_rows = (np.cumsum(counts) - counts)[:, None]
        self._order = np.empty((len(counts), counts.max()), np.intp)

        def room(sizes: Array) -> _Room:
            return _Room(network, self.gradient, dropout_streams, sizes)

        self.starts = range(0, counts.max(), size)
        self._size, self._last = size, room(counts - self.starts[-1])
        self._full = room(np.full_like(counts, size)) if len(self.starts) > 1 else self._last

    def arrange(self, orders: Sequence[Array]) -> None:
        """Set the order in which each member meets its rows."""
        for padded, order in zip(self._order, orders):
            padded[: len(order)] = order
            padded[len(order) :] = order[-1]
        self._order += self._first_rows

    def backpropagate(self, start: int) -> None:
        """Fill `gradient` for the batch that begins at `start` in that order."""
        room = self._last if start == self.starts[-1] else self._full
        rows = self._order[:, start : start + self._size]
        self._x.take(rows, 0, room.x, "clip")
        self._y.take(rows, 1, room.y, "clip")
        self._network.forward(room.inputs, room.signals)
        self._network.backward(room.signals, self._loss, room.y, room.share)
