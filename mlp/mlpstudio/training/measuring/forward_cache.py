"""Saves a quarter of the time when every step uses all the rows."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.network import Network
from mlpstudio.nn.signals import Signals

MAX_PARAMETERS = 1_000_000  # a larger network has no memory to spare for a copy


class ForwardCache:
    """`network.forward`, which remembers its latest pass over the inputs `x`.

    Measuring the loss after an epoch is then the very pass with which the next step begins.
    """

    def __init__(self, network: Network, x: Array) -> None:
        self._network = network
        trains_differently = network.has_batch_norm or any(one.dropout for one in network.layers)
        self._x = None if trains_differently or network.parameters.size > MAX_PARAMETERS else x
        self._parameters = b""
        self._signals: list[Signals] = []
        self._in_use = False  # the latest step took all the rows

    def __call__(
        self, x: Array, training: bool = False, random: np.random.Generator | None = None
    ) -> list[Signals]:
        self._in_use = x is self._x
        if not self._in_use:
            return self._network.forward(x, training, random)
        parameters = self._network.parameters.tobytes()
        if parameters != self._parameters:
            self._signals, self._parameters = self._network.forward(x), parameters
        return self._signals

    def last_signals(self, x: Array) -> Signals:
        """For measuring. The other layers' are kept only if a step will want them."""
        return self(x)[-1] if self._in_use and x is self._x else self._network.last_signals(x)
