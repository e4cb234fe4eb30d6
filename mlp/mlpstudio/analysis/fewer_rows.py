"""A steady sample of training rows, so that looking inside a network costs a bounded time."""

import numpy as np

from mlpstudio.analysis.sample import spread_out
from mlpstudio.arrays import Array
from mlpstudio.nn.losses import Loss
from mlpstudio.nn.network import Network
from mlpstudio.training.examples import Examples


def fewer_examples(network: Network, loss: Loss, examples: Examples, limit: int) -> Examples:
    """All of `examples`, or the same random `limit` of them every time."""
    if examples.count <= limit:
        return examples
    rows = spread_out(np.arange(examples.count), limit)
    return Examples(network, loss, examples.x[rows, :-1], examples.y[:, rows].T)


def rows_within(network: Network, multiplications: float, most: int, least: int = 16) -> int:
    return int(np.clip(multiplications / network.cost_per_sample, least, most))


class Passes:
    """A private twin of a network, which passes one set of rows through any parameters."""

    def __init__(self, network: Network, loss: Loss, examples: Examples, limit: int) -> None:
        self.network, self.loss_function = network.copy(), loss
        self.examples = fewer_examples(self.network, loss, examples, limit)
        self._gradient = np.zeros_like(self.network.parameters)
        self.signals = self.network.make_signals(self.examples.count, self._gradient)
        self._inputs = self.examples.x.T
        self._share = np.array(1 / self.examples.count, self.network.dtype)

    def loss(self) -> float:
        """The mean loss under `network.parameters`, which the caller may set."""
        self.network.forward(self._inputs, self.signals)
        return self.loss_function.measure(self.signals[-1], self.examples.y) / self.examples.count

    def gradient(self) -> Array:
        """The gradient of that loss. Afterwards `signals` hold both passes."""
        self.network.forward(self._inputs, self.signals)
        self.network.backward(self.signals, self.loss_function, self.examples.y, self._share)
        return self._gradient.copy()
