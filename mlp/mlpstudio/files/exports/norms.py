"""A layer's normalisation, as the exports spell it."""

from mlpstudio.arrays import Array
from mlpstudio.nn.layer import Layer

NORMALISED = "(sum - mean) / sqrt(variance + epsilon) * gain + shift"


def norm_numbers(layer: Layer) -> dict[str, Array]:
    """One per unit. Layer normalisation has no mean or variance: each row brings its own."""
    if not layer.norm:
        return {}
    learned = {"gain": layer.parameters["gains"], "shift": layer.parameters["shifts"]}
    return layer.statistics | learned
