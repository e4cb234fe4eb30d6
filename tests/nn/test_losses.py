import math

import numpy as np
import pytest

from mlpstudio import StudioError, Trainer
from mlpstudio.nn.activations import ACTIVATIONS
from mlpstudio.nn.losses import LOSSES
from support import TEXTBOOK_LOSSES, network_from


def first_loss(loss, activation, sums, y):
    """The loss of a layer whose weighted sums are `sums`, one row per sample."""
    units = len(sums[0])
    layer = {"activation": activation, "weights": np.eye(units), "biases": np.zeros(units)}
    return Trainer(network_from([layer]), sums, y, loss=loss).fit(0).train_loss[0]


def test_the_registry_holds_the_documented_losses():
    assert set(LOSSES) == {*TEXTBOOK_LOSSES, "perceptron"}


@pytest.mark.parametrize(
    ("loss", "total"),
    [
        ("squared_error", 0.25 + 9 + 1),
        ("half_squared_error", 0.125 + 4.5 + 0.5),
        ("absolute_error", 0.5 + 3 + 1),
        ("huber", 0.125 + 2.5 + 0.5),
    ],
)
def test_errors_are_summed_over_outputs_and_averaged_over_rows(loss, total):
    outputs, y = [[1.5, -2], [0, 4]], [[1, 1], [0, 3]]
    assert first_loss(loss, "identity", outputs, y) == pytest.approx(total / 2)


@pytest.mark.parametrize(
    ("loss", "activation", "likelihood"),
    [
        ("categorical_cross_entropy", "softmax", 3 / 4),
        ("binary_cross_entropy", "softmax", 3 / 4 * 3 / 4),
        ("binary_cross_entropy", "sigmoid", 1 / 2 * 3 / 4),
    ],
)
def test_cross_entropy_is_minus_the_log_likelihood(loss, activation, likelihood):
    value = first_loss(loss, activation, [[0, math.log(3)]], [[0, 1]])
    assert value == pytest.approx(-math.log(likelihood))


@pytest.mark.parametrize(
    ("loss", "activation"),
    [("categorical_cross_entropy", "softmax"), ("binary_cross_entropy", "sigmoid")],
)
def test_cross_entropy_stays_exact_when_a_probability_rounds_to_zero(loss, activation):
    assert first_loss(loss, activation, [[1000, -1000]], [[0, 1]]) == pytest.approx(2000)


def test_only_the_losses_for_classes_limit_the_output_activation():
    accepted = {key: set(filter(loss.accepts, ACTIVATIONS)) for key, loss in LOSSES.items()}
    assert accepted.pop("categorical_cross_entropy") == {"softmax"}
    assert accepted.pop("binary_cross_entropy") == {"sigmoid", "softmax"}
    assert accepted.pop("perceptron") == {"step"}
    assert all(keys == set(ACTIVATIONS) for keys in accepted.values())


def test_a_pairing_that_cannot_work_names_both_parts():
    with pytest.raises(StudioError, match=r"categorical_cross_entropy.*softmax.*not relu"):
        LOSSES["categorical_cross_entropy"]("relu")
