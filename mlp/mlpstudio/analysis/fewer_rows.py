"""A steady sample of training rows, so that looking inside a network costs a bounded time."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.losses import Loss
from mlpstudio.nn.network import Network
from mlpstudio.nn.signals import Signals
from mlpstudio.training.examples import Examples
from mlpstudio.training.gradient import backpropagate


def rows_within(network: Network, multiplications: float, most: int, least: int = 16) -> int:
    return int(np.clip(multiplications / network.cost_per_sample, least, most))


class Passes:
    """A private copy of a network, which passes one set of rows through any parameters.

    The rows count as one training batch, without dropout. So batch normalisation takes their own
    statistics, which suit whatever parameters are set.
    """

    signals: list[Signals]  # of the latest pass

    def __init__(self, network: Network, loss: Loss, examples: Examples, limit: int) -> None:
        self.network, self.loss_function = network.copy(), loss
        self.examples = examples.sample(limit)

    def loss(self) -> float:
        """The mean loss under `network.parameters`, which the caller may set."""
        self.signals = self.network.forward(self.examples.x.T, training=True)
        return self.latest_loss()

    def latest_loss(self) -> float:
        last = self.signals[-1]
        losses = self.loss_function.measure(last.sums, last.outputs, self.examples.y)
        return float(losses.sum()) / self.examples.count

    def gradient(self) -> Array:
        """The gradient of that loss. Afterwards `signals` hold both passes."""
        x, y = self.examples.x.T, self.examples.y
        self.signals = backpropagate(self.network, self.loss_function, x, y)
        return self.network.gradient.copy()
