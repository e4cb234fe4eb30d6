"""Running statistics travel with the weights, and deep stacks learn."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio import Layer, Model, Network, Trainer, load, rewind, save
from mlpstudio.analysis.landscape import over_parameters
from mlpstudio.analysis.trace import NextStep
from mlpstudio.comparison.stack.trainer import fit_together
from mlpstudio.training.stopping import Stopping
from support import RESTLESS, assert_same_run, model_of, noisy_rows


def normalised_model():
    layer = {"units": 5, "activation": "tanh", "norm": "batch", "residual": True}
    changes = {"data.rows": 60, "training.batch_size": 16, "network.hidden": [layer] * 2}
    return model_of("moons", changes | RESTLESS)


def trainer_of(count, batch_size, norm="batch", seed=0):
    hidden = [Layer(4, "tanh", norm=norm, residual=True) for _ in range(2)]
    network = Network(3, [*hidden, Layer(1)], seed, "float64")
    return Trainer(network, *noisy_rows(count), batch_size=batch_size, learning_rate=0.05)


def test_a_run_continues_exactly_from_a_file_a_copy_and_the_timeline(tmp_path):
    unbroken, paused = normalised_model(), normalised_model()
    unbroken.train(6)
    paused.train(3)
    paused.trainer.step_batch()
    save(paused, tmp_path / "n.mlp")
    reopened = load(tmp_path / "n.mlp")
    for model in reopened, copy.deepcopy(paused), rewind(reopened, 2):
        model.train(6 - model.history.epochs)
        assert_same_run(model.trainer, unbroken.trainer)
        assert_array_equal(model.network.state, unbroken.network.state)


def test_the_best_network_has_the_statistics_of_its_epoch():
    model = normalised_model()
    model.train(5)
    model.trainer.learning_rate = 5
    history = model.train(5)
    model.use_best = True
    assert 0 < history.best_epoch < 10
    assert model.results().validation.loss == history.validation_loss[history.best_epoch]


@pytest.mark.parametrize(("count", "sizes"), [(17, [8, 9]), (20, [8, 12]), (21, [8, 8, 5])])
def test_a_few_left_over_rows_join_the_batch_before(count, sizes):
    trainer, seen = trainer_of(count, 8), []
    while trainer.epoch < 1:
        step = NextStep(trainer)
        trainer.step_batch()
        assert_array_equal(step.new, trainer.network.parameters)
        seen.append(len(step.rows))
    assert seen == sizes


def test_batches_of_one_row_train_on_the_running_statistics():
    trainer = trainer_of(30, 1)
    history = trainer.fit(10)
    assert history.train_loss[-1] < 0.9 * history.train_loss[0]
    assert (trainer.network.layers[0].statistics["variance"] == 1).all()


def test_a_large_batch_is_normalised_whole():
    trainer = trainer_of(40_000, None)
    assert trainer.network.chunk_size < 40_000
    mean = trainer.network.trace(trainer.examples.x)[0].sums.mean(axis=1)
    trainer.fit(1)
    assert_allclose(trainer.network.layers[0].statistics["mean"], 0.1 * mean)


@pytest.mark.parametrize("norm", ["batch", "layer", None])
def test_a_comparison_trains_each_network_as_it_would_alone(norm):
    together = [trainer_of(20, 8, norm, seed) for seed in range(3)]
    list(fit_together(together, Stopping(epochs=3)))
    for seed, trainer in enumerate(together):
        alone = trainer_of(20, 8, norm, seed)
        alone.fit(3)
        assert_allclose(trainer.network.state, alone.network.state, atol=1e-12)


def test_the_landscape_slopes_as_its_arrow_says():
    trainer = trainer_of(30, 8)
    trainer.fit(2)
    landscape = over_parameters(trainer, 0, trainer.network.index_of(0, 4, 1))  # and a gain
    relief = landscape.relief(3, tuple((at - 1e-5, at + 1e-5) for at in landscape.present))
    slopes = relief.loss[1, 2] - relief.loss[1, 0], relief.loss[2, 1] - relief.loss[0, 1]
    assert_allclose(np.divide(slopes, 2e-5), landscape.gradient, rtol=1e-5)


@pytest.mark.parametrize(
    "extras", [{}, {"norm": "batch"}, {"norm": "layer"}, {"residual": True}], ids=str
)
def test_24_sigmoid_layers_learn_digits_only_with_help(extras):
    model = Model("digits", hidden=(24,) * 24, activation="sigmoid", **extras)
    history = model.train(25, until=lambda: model.history.validation_score[-1] > 0.9)
    assert history.validation_score[-1] > 0.9 if extras else history.validation_score.max() < 0.2


@pytest.mark.parametrize("extras", [{"norm": "batch"}, {"residual": True}], ids=str)
def test_24_relu_layers_start_so_that_they_do_not_explode(extras):
    model = Model("digits", hidden=(24,) * 24, activation="relu", **extras)
    history = model.train(25, until=lambda: model.history.validation_score[-1] > 0.9)
    assert history.validation_score[-1] > 0.9
