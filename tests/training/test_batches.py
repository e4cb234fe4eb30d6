import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio import Layer, Network, Trainer
from support import assert_same_run, noisy_rows, regression_trainer, textbook_gradient

RESTLESS = {"optimizer": "adam", "batch_size": 16, "dropout": 0.2, "dtype": "float32"}


@pytest.mark.parametrize("batch_size", [1, 4, 10, 999, None])
def test_each_step_follows_the_mean_gradient_of_its_batch(batch_size):
    trainer = regression_trainer(10, batch_size=batch_size, shuffle=False, l2=0.1)
    (x, y), expected, size = noisy_rows(10), trainer.network.copy(), batch_size or 10
    for start in [*range(0, 10, size)] * 3:
        batch = x[start : start + size], y[start : start + size]
        expected.parameters -= 0.01 * textbook_gradient(expected, *batch, "squared_error", l2=0.1)
    trainer.fit(3)
    assert_allclose(trainer.network.parameters, expected.parameters, atol=1e-8)


def test_a_batch_larger_than_a_chunk_is_still_one_step():
    network = Network(3, [Layer(200)], dtype="float64")
    x, y = noisy_rows(2 * network.chunk_size + 7)
    error = x @ network.layers[0].weights - y
    expected = network.layers[0].weights - 0.1 * 2 * x.T @ error / len(x)
    history = Trainer(network, x, np.tile(y, 200), learning_rate=0.1).fit(1)
    assert_allclose(network.layers[0].weights, expected, atol=1e-12)
    assert history.train_loss[0] == pytest.approx((error**2).sum() / len(x))


@pytest.mark.parametrize(
    "settings",
    [RESTLESS, {"optimizer": "momentum"}, {"dropout": 0.2}],
    ids=["mini-batches", "full batch", "full batch with dropout"],
)
def test_epochs_at_once_one_by_one_and_batch_by_batch_are_identical(settings):
    at_once, by_epoch, by_batch = (regression_trainer(**settings) for _ in range(3))
    at_once.fit(100)
    for _ in range(100):
        by_epoch.step_epoch()
    while by_batch.epoch < 100:
        by_batch.step_batch()
    assert_same_run(by_epoch, at_once)
    assert_same_run(by_batch, at_once)


def test_stepping_by_batch_counts_shares_of_an_epoch():
    trainer, progress = regression_trainer(batch_size=16), []
    for _ in range(4):
        trainer.step_batch()
        progress.append((trainer.epoch, trainer.history.epochs))
    assert progress == [(0.4, 0), (0.8, 0), (1, 1), (1.4, 1)]
    assert trainer.step_epoch().epochs == trainer.epoch == 2


@pytest.mark.parametrize("settings", [{"batch_size": 8}, {"dropout": 0.5}])
def test_the_seed_decides_shuffling_and_dropout(settings):
    losses = [regression_trainer(seed=seed, **settings).fit(2).train_loss[2] for seed in (1, 1, 2)]
    assert losses[0] == losses[1] != losses[2]


def test_dropout_does_not_alter_the_shuffle():
    plain, thinned = (regression_trainer(batch_size=8, dropout=share) for share in (0, 0.5))
    plain.fit(3)
    thinned.fit(3)
    assert np.array_equal(plain.progress.order, thinned.progress.order)


@pytest.mark.parametrize("settings", [RESTLESS, {}], ids=["mini-batches", "full batch"])
def test_a_deep_copy_trains_on_like_the_original(settings):
    trainer = regression_trainer(**settings)
    trainer.step_batch()
    twin = copy.deepcopy(trainer)
    trainer.fit(5)
    twin.fit(5)
    assert_same_run(twin, trainer)


def test_rows_sorted_by_class_and_fed_one_by_one_keep_every_class():
    classes, network = np.repeat([0, 1, 2], 5), Network(3, [Layer(3, "softmax")])
    trainer = Trainer(network, np.eye(3)[classes], classes, batch_size=1, shuffle=False)
    trainer.fit(200)
    assert network.predict(np.eye(3)).argmax(axis=1).tolist() == [0, 1, 2]
