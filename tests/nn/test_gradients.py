"""The step that training really takes, against finite differences of the textbook formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio import Layer, Network, Trainer
from mlpstudio.nn.activations import ACTIVATIONS
from mlpstudio.nn.losses import LOSSES
from mlpstudio.training.gradient import backpropagate
from support import textbook_gradient, textbook_outputs

PAIRINGS = [(key, loss.key) for key in ACTIVATIONS for loss in LOSSES.values() if loss.accepts(key)]
# Under any other loss, a step output has no gradient to compare.
PAIRINGS = [(key, loss) for key, loss in PAIRINGS if key != "step" or loss == "perceptron"]
X = np.random.default_rng(1).normal(size=(7, 2))


def targets_for(loss):
    random = np.random.default_rng(2)
    if loss == "perceptron":
        return random.integers(0, 2, (7, 3))
    # Wide numbers reach both of Huber's branches, and soft labels hide no term.
    return random.dirichlet([1, 1, 1], 7) if LOSSES[loss].needs else random.normal(0, 2, (7, 3))


def network_with(hidden, output, dropout=0.0, dtype="float64"):
    # Biases away from zero keep every sum off ReLU's corner.
    start = {"initializer": "uniform", "bias_initializer": "uniform"}
    layers = [Layer(units, hidden, dropout=dropout, **start) for units in (4, 3)]
    return Network(2, [*layers, Layer(3, output, **start)], seed=3, dtype=dtype)


def assert_steps_down_the_gradient(network, loss, tolerance=1e-7, **penalties):
    y, before = targets_for(loss), network.parameters.copy()
    expected = textbook_gradient(network, X, y, loss, **penalties)
    Trainer(network, X, y, loss=loss, learning_rate=1, **penalties).fit(1)
    assert np.abs(expected).max() > 1e-3
    assert_allclose(before - network.parameters, expected, atol=tolerance, rtol=0)


@pytest.mark.parametrize(("output", "loss"), PAIRINGS)
def test_every_output_with_every_loss_that_suits_it(output, loss):
    assert_steps_down_the_gradient(network_with("tanh", output), loss)


@pytest.mark.parametrize("hidden", ACTIVATIONS)
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-5), ("float64", 1e-7)])
def test_every_hidden_activation(hidden, dtype, tolerance):
    network = network_with(hidden, "identity", dtype=dtype)
    assert_steps_down_the_gradient(network, "squared_error", tolerance)


@pytest.mark.parametrize(("l1", "l2"), [(0.05, 0), (0, 0.3), (0.05, 0.3)])
def test_penalties_pull_on_weights_and_not_on_biases(l1, l2):
    network = network_with("tanh", "softmax")
    assert_steps_down_the_gradient(network, "categorical_cross_entropy", l1=l1, l2=l2)


@pytest.mark.parametrize("hidden", ACTIVATIONS)
def test_dropout_gives_the_gradient_of_the_thinned_network(hidden):
    network, y = network_with(hidden, "identity", dropout=0.4), targets_for("huber")
    loss = LOSSES["huber"]("identity")
    signals = backpropagate(network, loss, X.T, y.T, np.random.default_rng(0))
    gradient = network.gradient

    masks = {index: (signals[index].mask.T != 0) / 0.6 for index in (0, 1)}
    assert all(mask.any() and not mask.all() for mask in masks.values())
    assert_allclose(signals[-1].outputs.T, textbook_outputs(network, X, masks))
    assert_allclose(gradient, textbook_gradient(network, X, y, "huber", masks=masks), atol=1e-7)
