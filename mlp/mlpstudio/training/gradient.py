"""The gradient of the mean loss over a batch of any size."""

import math
from collections.abc import Callable

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.losses import Loss
from mlpstudio.nn.network import MAX_SIGNALS, Network
from mlpstudio.nn.signals import Signals


def largest_pass(network: Network) -> int:
    """The most rows that training passes through at once. Batch normalisation takes its mean over
    them, so there only memory is a reason to split a batch."""
    return MAX_SIGNALS // sum(network.shape[1:]) if network.has_batch_norm else network.chunk_size


def chunks_of(network: Network, rows: Array) -> list[Array]:
    return np.array_split(rows, math.ceil(len(rows) / largest_pass(network)))


def backpropagate(
    network: Network, loss: Loss, x: Array, y: Array, random: np.random.Generator | None = None
) -> list[Signals]:
    """Both passes of a training step, which leave the mean gradient in `network.gradient`."""
    signals = network.forward(x, training=True, random=random)
    last = signals[-1]
    network.backward(signals, loss.delta(last.sums, last.outputs, y) / y.shape[1])
    return signals


def accumulated_gradient(
    network: Network,
    loss: Loss,
    batch: Callable[[Array], tuple[Array, Array]],
    rows: Array,
    random: np.random.Generator | None = None,
) -> Array:
    """The mean gradient over more rows than one pass can hold, added up chunk by chunk."""
    gradient = np.zeros_like(network.gradient)
    for chunk in chunks_of(network, rows):
        backpropagate(network, loss, *batch(chunk), random)
        gradient += network.gradient * (len(chunk) / len(rows))
    return gradient
