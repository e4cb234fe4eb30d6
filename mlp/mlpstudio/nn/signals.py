"""The values that flow through one layer in one pass."""

from mlpstudio.arrays import Array


class Signals:
    """The forward pass leaves here what the backward pass needs. They belong to whoever asked for
    the pass, never to the network, so drawing a network cannot disturb its training.

    Each array has one row per unit and one column per sample. L is the loss.
    """

    # Forward, in order.
    inputs: Array  # x
    sums: Array  # W·x + b, the weighted sums
    preactivations: Array  # z: the sums, after any normalisation
    outputs: Array  # a = f(z)
    mask: Array | None = None  # under dropout: 0 for a dropped unit, else 1 / (1 − dropout)
    passed_on: Array  # a, after any dropout and skip: the next layer's inputs

    # Only with normalisation.
    mean: Array
    deviation: Array
    normalised: Array  # (sums − mean) / deviation
    used_running_statistics: bool = False

    # Backward, in order. The output layer's begin at ∂L/∂z, which the loss supplies.
    passed_gradient: Array  # ∂L/∂passed_on
    output_gradient: Array  # ∂L/∂a
    preactivation_gradient: Array  # ∂L/∂z
    sum_gradient: Array  # ∂L/∂sums, which textbooks call δ
