"""Starting weights for layers with normalisation or a skip, so that deep stacks of them learn."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.nn.layer import Layer


def fit_to_depth(layer: Layer, hidden_layers: int) -> None:
    """Adjust He's or Xavier's weights, which were worked out for plain layers."""
    if layer.has_skip and not layer.norm:
        # Skips add up the outputs of all the layers, so each one starts smaller.
        layer.weights /= hidden_layers**0.5
    elif layer.norm and not layer.has_skip and not layer.is_first:
        # Normalisation undoes the size of the weights. But a step turns large ones less, and a
        # deep stack survives only small turns.
        layer.weights = _orthogonal(layer.weights) * hidden_layers**0.5
        if layer.norm.key == "layer" and layer.inputs > 2:
            # What all inputs have in common, such as a sigmoid's 0.5, would drown the rest.
            layer.weights -= layer.weights.mean(axis=0)
        if layer.activation.initializer == "he":
            # Normalised sums sit right on a ReLU's bend, where gradients grow layer by layer.
            layer.parameters["shifts"][:] = np.log(hidden_layers) / 2


def _orthogonal(weights: Array) -> Array:
    """Weights as large as these that only rotate their inputs, and so flatten no direction."""
    wide = weights.shape[0] < weights.shape[1]
    q, r = np.linalg.qr((weights.T if wide else weights).astype(float))
    q *= np.sign(r.diagonal())  # each library picks its own signs, and this undoes the choice
    return (q.T if wide else q) * (np.linalg.norm(weights) / np.linalg.norm(q))
