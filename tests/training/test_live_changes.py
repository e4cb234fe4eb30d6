"""Settings and weights changed in the middle of a run."""

import copy

import pytest
from numpy.testing import assert_allclose

from mlpstudio import StudioError, Trainer
from support import assert_same_run, line, model_of, noisy_rows, regression_trainer


@pytest.mark.parametrize(
    ("before", "change", "text"),
    [
        ({}, {"learning_rate": 0.05}, "learning rate 0.05"),
        ({}, {"l1": 0.1, "l2": 0.2}, "L1 penalty 0.1, L2 penalty 0.2"),
        ({}, {"batch_size": 8}, "batch size 8"),
        ({"batch_size": 8}, {"batch_size": None}, "batch size all rows"),
        ({"optimizer": "adam"}, {"optimizer": "momentum"}, "optimizer momentum"),
    ],
)
def test_a_change_trains_like_a_new_trainer_and_is_marked(before, change, text):
    trainer = regression_trainer(shuffle=False, **before)
    trainer.fit(3)
    fresh = Trainer(trainer.network.copy(), *noisy_rows(), shuffle=False, **(before | change))
    trainer.change(**change)
    history = trainer.fit(4)
    assert_allclose(history.train_loss[3:], fresh.fit(4).train_loss, rtol=1e-12)
    assert [(mark.epoch, mark.text) for mark in history.marks] == [(3, text)]


def test_a_new_rate_keeps_the_momentum():
    trainer = Trainer(line(), [0], [9], loss="absolute_error", optimizer="momentum")
    trainer.fit(1)
    trainer.learning_rate = 1
    trainer.fit(1)
    assert trainer.network.layers[0].biases.item() == pytest.approx(0.01 + 1.9)


def test_a_change_before_the_first_step_is_no_change():
    changed, direct = regression_trainer(), regression_trainer(optimizer="adam", batch_size=8)
    changed.change(optimizer="adam", batch_size=8)
    changed.fit(3)
    direct.fit(3)
    assert_same_run(changed, direct)


@pytest.mark.parametrize("carry", [lambda trainer: trainer, copy.deepcopy], ids=["same", "copied"])
def test_a_change_taken_back_before_any_step_leaves_no_trace(carry):
    wavering, steady = (regression_trainer(optimizer="adam") for _ in range(2))
    wavering.fit(2)
    wavering.change(optimizer="sgd", l2=0.5)
    wavering = carry(wavering)
    wavering.change(optimizer="adam", l2=0)
    wavering.fit(2)
    steady.fit(4)
    assert_same_run(wavering, steady)


def test_a_new_batch_size_inside_an_epoch_takes_the_rows_that_are_left():
    trainer = regression_trainer(batch_size=10)
    trainer.step_batch()
    trainer.change(batch_size=None)
    trainer.step_batch()
    assert trainer.epoch == 1
    assert trainer.fit(2).epochs == 3
    assert trainer.progress.optimizer.steps == 4


def test_turning_shuffling_off_restores_the_order_of_the_rows():
    trainer = regression_trainer(batch_size=10)
    trainer.step_batch()
    trainer.change(shuffle=False)
    trainer.step_epoch()
    fresh = Trainer(trainer.network.copy(), *noisy_rows(), batch_size=10, shuffle=False)
    assert trainer.fit(1).train_loss[-1] == pytest.approx(fresh.fit(1).train_loss[-1], rel=1e-12)


def test_training_goes_on_from_a_weight_edited_by_hand():
    trainer = Trainer(line(), [0], [4], loss="half_squared_error", learning_rate=0.5)
    trainer.fit(2)
    trainer.network.layers[0].biases[:] = 10
    trainer.fit(1)
    assert trainer.network.layers[0].biases.item() == 7


@pytest.mark.parametrize("change", [{"loss": "huber"}, {"learning_rate": -1}, {"rate": 1}])
def test_a_refused_change_is_named_and_alters_nothing(change):
    trainer = regression_trainer()
    settings = trainer.settings
    with pytest.raises(StudioError, match=f"Invalid {next(iter(change))}"):
        trainer.change(l2=0.1, **change)
    assert trainer.settings == settings


@pytest.mark.parametrize("name", ["learning_rate", "l2"])
def test_a_setting_made_through_the_trainer_is_the_projects_and_survives_other_edits(name):
    model = model_of("moons")
    setattr(model.trainer, name, 0.5)
    assert model.project.at(f"training.{name}") == 0.5
    model = model.under(model.project.edit({"stopping.epochs": 3}))
    assert model.trainer.settings.at(name) == model.restarted().trainer.settings.at(name) == 0.5
