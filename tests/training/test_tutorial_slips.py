"""Mistakes in the tutorials' own code. Their luck with XOR is covered with the presets."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio import Layer, Network, Trainer
from mlpstudio.training.penalty import Penalty
from support import XOR_X, XOR_Y, line, network_from, noisy_rows, regression_trainer


def bare_softmax():
    return network_from([{"activation": "softmax", "weights": np.eye(2), "biases": [0, 0]}])


def test_softmax_is_taken_over_each_row():
    outputs = bare_softmax().predict(np.log([[1, 3], [8, 2]]))
    assert_allclose(outputs, [[0.25, 0.75], [0.8, 0.2]])


def test_the_softmax_derivative_includes_the_terms_off_the_diagonal():
    network = bare_softmax()
    Trainer(network, [[0, 0]], [[1, 0]], loss="half_squared_error", learning_rate=1).fit(1)
    # The Jacobian is [[1, −1], [−1, 1]] / 4 and the error (−1/2, 1/2). Its diagonal gives half.
    assert_allclose(network.layers[0].biases, [0.25, -0.25])


def test_softmax_does_not_overflow():
    assert bare_softmax().predict([[5000, 0], [-5000, -5000]]).tolist() == [[1, 0], [0.5, 0.5]]


@pytest.mark.parametrize(
    ("loss", "slope"),
    [("squared_error", 6), ("half_squared_error", 3), ("absolute_error", 1), ("huber", 1)],
)
def test_the_gradient_follows_the_chosen_loss(loss, slope):
    network = line()
    Trainer(network, [0], [3], loss=loss, learning_rate=0.1).fit(1)
    assert network.layers[0].biases.item() == pytest.approx(0.1 * slope)


def test_a_network_without_a_hidden_layer_finds_the_least_squares_fit():
    (x, y), network = noisy_rows(), Network(3, [Layer(1)], dtype="float64")
    Trainer(network, x, y, learning_rate=0.2).fit(300)
    solution = np.linalg.lstsq(np.column_stack([x, np.ones(len(x))]), y)[0]
    assert_allclose(network.parameters, solution.ravel(), atol=1e-9)


@pytest.mark.parametrize("epochs", [0, 1, 5])
def test_the_epoch_limit_is_exact(epochs):
    network = line()
    # Far from its target, absolute error moves the bias by exactly the rate in each step.
    history = Trainer(network, [0], [100], loss="absolute_error", learning_rate=1).fit(epochs)
    assert network.layers[0].biases.item() == history.epochs == epochs
    assert len(history.train_loss) == epochs + 1


def test_curves_over_different_numbers_of_rows_are_comparable():
    x, y = noisy_rows(10)
    network = Network(3, [Layer(1)], dtype="float64")
    history = Trainer(network, np.tile(x, (4, 1)), np.tile(y, (4, 1)), validation=(x, y)).fit(5)
    assert_allclose(history.train_loss, history.validation_loss)


def test_a_run_that_stops_early_has_whole_curves_of_one_length():
    history = regression_trainer(validation=noisy_rows(seed=1)).fit(1000, min_change=0.01)
    assert history.epochs < 1000
    assert len(history.train_loss) == len(history.validation_loss) == history.epochs + 1
    assert np.isfinite(history.table).all()


def batches_of_one_epoch(trainer):
    """Each row has an input of its own, so the weights that move tell which rows were used."""
    weights, batches = trainer.network.layers[0].weights, []
    for _ in range(3):
        before = weights.copy()
        trainer.step_batch()
        batches.append(np.flatnonzero(weights != before).tolist())
    return batches


def telltale_trainer(**settings):
    return Trainer(Network(10, [Layer(1)]), np.eye(10), np.full(10, 9), batch_size=4, **settings)


def test_a_mini_batch_uses_only_its_own_rows():
    batches = batches_of_one_epoch(telltale_trainer(shuffle=False))
    assert batches == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9]]


def test_every_epoch_deals_all_the_rows_in_a_new_order():
    trainer = telltale_trainer()
    epochs = [batches_of_one_epoch(trainer) for _ in range(4)]
    assert all(sorted(np.concatenate(batches)) == list(range(10)) for batches in epochs)
    assert len(set(map(str, epochs))) == 4


def three_layers():
    return network_from(
        [
            {"activation": "relu", "weights": [[weight]], "biases": [bias]}
            for weight, bias in [(1, 1), (2, 10), (3, 100)]
        ]
    )


def test_each_layer_predicts_with_its_own_bias():
    assert three_layers().predict([0]).item() == 3 * (2 * 1 + 10) + 100


def test_the_penalty_includes_the_last_layer():
    trainer = Trainer(three_layers(), [0], [0], l1=0.5, l2=0.1)
    assert Penalty(
        trainer.network, trainer.settings.l1, trainer.settings.l2
    ).value() == pytest.approx(0.5 * (1 + 2 + 3) + 0.1 / 2 * (1 + 4 + 9))


def test_the_validation_curve_comes_from_the_validation_rows():
    network = Network(2, [Layer(8, "tanh"), Layer(2, "softmax")])
    opposite = XOR_X, 1 - XOR_Y
    history = Trainer(network, XOR_X, XOR_Y, validation=opposite, learning_rate=1).fit(300)
    assert (history.train_score[-1], history.validation_score[-1]) == (1, 0)
    assert history.train_loss[-1] < 0.1 < 2 < history.validation_loss[-1]
