"""The figures that a run records, and its summary."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio import Layer, Network, Trainer
from support import line, network_from, noisy_rows, regression_trainer, textbook_loss


def passing_through(units, activation="identity"):
    layer = {"activation": activation, "weights": np.eye(units), "biases": np.zeros(units)}
    return network_from([layer])


def test_entry_k_is_the_loss_after_k_epochs_without_penalty_or_dropout():
    held_out = noisy_rows(15, seed=1)
    trainer = regression_trainer(dropout=0.3, l2=0.5, batch_size=8, validation=held_out)
    expected = []
    for _ in range(70):  # beyond the room that a history starts with
        parts = noisy_rows(), held_out
        expected.append([textbook_loss(trainer.network, *rows, "squared_error") for rows in parts])
        history = trainer.step_epoch()
    assert_allclose(np.transpose([history.train_loss, history.validation_loss])[:-1], expected)


def test_validation_curves_are_empty_without_validation_rows():
    history = regression_trainer().fit(2)
    assert len(history.validation_loss) == len(history.validation_score) == 0


@pytest.mark.parametrize(
    ("network", "loss", "x", "y"),
    [
        (passing_through(3, "softmax"), None, np.eye(3)[[0, 1, 2, 2]], [0, 1, 2, 0]),
        (passing_through(2, "softmax"), "huber", np.eye(2)[[0, 1, 1, 1]], np.eye(2)[[0, 1, 1, 0]]),
        (passing_through(1, "sigmoid"), "binary_cross_entropy", [-1, 0.1, 2, 3], [0, 1, 1, 0]),
    ],
    ids=["class indices", "one-hot rows", "one sigmoid"],
)
def test_accuracy_is_the_share_of_right_rows(network, loss, x, y):
    history = Trainer(network, x, y, loss=loss).fit(0)
    assert (history.metric, history.train_score[0]) == ("accuracy", 0.75)


def test_r2_is_averaged_over_the_outputs():
    outputs, y = [[1, 20], [2, 20], [4, 20]], [[1, 10], [2, 20], [3, 30]]
    history = Trainer(passing_through(2), outputs, y).fit(0)
    assert history.metric == "r2"
    assert history.train_score[0] == pytest.approx((0.5 + 0) / 2)


@pytest.mark.parametrize("constant", [2.0, 0.1])
def test_r2_is_undefined_for_a_target_that_never_varies(constant):
    history = Trainer(line(1), [1, 2, 3], [constant] * 3).fit(0)
    assert math.isnan(history.train_score[0])


def test_weights_set_by_hand_before_the_first_step_are_the_start():
    trainer = Trainer(line(), [0], [8])
    assert trainer.summary().first_loss == 64
    trainer.network.layers[0].biases[:] = 5
    assert trainer.fit(1).train_loss[0] == 9
    assert trainer.summary().first.layers[0].biases.item() == 5


def test_the_summary_holds_the_first_and_last_of_everything():
    trainer = Trainer(line(weight=3), [0], [8], learning_rate=0.25)
    trainer.fit(2)
    summary = trainer.summary()
    trainer.fit(1)
    assert (summary.epochs, summary.stop_reason) == (2, "epoch_limit")
    assert (summary.first_loss, summary.last_loss, summary.loss_ratio) == (64, 4, 0.0625)
    assert summary.first.parameters.tolist() == [3, 0]
    assert summary.last.parameters.tolist() == [3, 6]
    for text in "Epochs: 2", "64 at first, 4 at last", "0.0625", "last biases:\n[6.]":
        assert text in str(summary)


def test_a_run_that_starts_perfect_has_no_loss_ratio():
    trainer = Trainer(Network(1, [Layer(1, initializer="zeros")]), [1, 2], [0, 0])
    assert trainer.fit(3).stop_reason == "epoch_limit"
    assert math.isnan(trainer.summary().loss_ratio)
