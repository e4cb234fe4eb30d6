"""Recording a run, and going back in it."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlpstudio import StudioError
from mlpstudio.files.contents import Contents
from mlpstudio.rewinding import rewind
from mlpstudio.training.checkpoints.recorder import BUDGET_BYTES, MAX_KEPT, Recorder
from mlpstudio.training.checkpoints.timeline import Timeline
from support import RESTLESS, assert_same_run, model_of, regression_trainer

SMALL = RESTLESS | {"data.rows": 60, "training.batch_size": 16}


def recorded(losses, budget=BUDGET_BYTES, parameters=10):
    """The timeline of a run with these losses, and the most memory seen along the way."""
    start = regression_trainer().timeline.latest
    best = start = replace(start, loss=losses[0], state=np.zeros(parameters))
    recorder, peak, make = Recorder(Timeline((start,), start), budget), 0, type(start)
    rest = start.state, parameters, start.settings, 0, start.optimizer_memory, {}, {}, 0
    for epoch, loss in enumerate(losses[1:], 1):
        checkpoint = make(epoch, loss, *rest, None if loss < best.loss else best)
        best = checkpoint.better or checkpoint
        recorder.add(checkpoint)
        if epoch % (len(losses) // 100) == 0:
            peak = max(peak, recorder.timeline().nbytes)
    return recorder.timeline(), peak


def test_each_recorded_epoch_holds_the_weights_of_that_epoch():
    trainer, seen = regression_trainer(batch_size=8), []
    for _ in range(20):
        seen.append(trainer.network.parameters.copy())
        trainer.step_epoch()
    timeline = trainer.timeline
    assert timeline.epochs == list(range(21))
    assert_array_equal(timeline.parameters_at(7), seen[7])
    assert_array_equal(timeline.curves([3, 0])[:-1], np.array(seen)[:, [3, 0]])
    assert [timeline.nearest(epoch) for epoch in (-5, 3.4, 3.6, 99)] == [0, 3, 4, 20]
    with pytest.raises(StudioError, match="Epoch 21 is not recorded"):
        timeline.at(21)


def test_a_million_epochs_stay_within_the_budget():
    epochs = np.arange(1_000_001)
    losses = 1 / (1 + epochs) ** 0.3 + (epochs > 700_001) + 0.001 * np.sin(epochs)
    timeline, peak = recorded(losses.tolist(), parameters=20_000)
    assert BUDGET_BYTES / 2 < peak <= BUDGET_BYTES
    assert {0, losses.argmin(), 1_000_000} <= set(timeline.epochs)
    assert np.diff(timeline.epochs).max() < 50_000


def test_a_restless_loss_keeps_a_bounded_number_of_moments():
    timeline, _ = recorded(np.random.default_rng(0).uniform(1, 2, 20_000).tolist())
    assert MAX_KEPT / 2 < len(timeline.epochs) <= MAX_KEPT + 2


def test_moments_are_dense_where_the_loss_falls():
    losses = 0.01 + 1 / (1 + np.exp((np.arange(10_000) - 6000) / 30))
    epochs = np.array(recorded(losses.tolist(), budget=200_000)[0].epochs)
    assert (abs(epochs - 6000) < 200).sum() > 4 * (abs(epochs - 8000) < 200).sum() > 0


def test_the_first_best_and_latest_outlast_any_budget():
    assert recorded([abs(epoch - 77.0) for epoch in range(200)], budget=1)[0].epochs == [0, 77, 199]


def test_pausing_and_stepping_do_not_change_what_is_recorded():
    straight, halting = (regression_trainer(batch_size=20, dropout=0.2) for _ in range(2))
    for trainer in straight, halting:
        trainer.fit(0)
        trainer.progress.recorder.budget = 60_000
    straight.fit(300)
    while halting.epoch < 300:
        halting.step_batch()
    assert straight.timeline.epochs == halting.timeline.epochs
    assert len(straight.timeline.epochs) < 40
    assert_array_equal(straight.timeline.curves(range(26)), halting.timeline.curves(range(26)))


def test_a_view_taken_during_training_is_whole_and_stays_frozen():
    trainer, views = regression_trainer(), []
    worker = threading.Thread(target=trainer.fit, args=(3000,))
    worker.start()
    while worker.is_alive():
        views.append((view := trainer.timeline, view.curves([0])))
        worker.join(0.005)
    for view, curve in views:
        assert (view.epochs[0], view.epochs[-1]) == (0, view.latest.epoch)
        assert_array_equal(view.curves([0]), curve)


def eventful():
    model = model_of("moons", SMALL)
    model.train(3)
    model.trainer.step_batch()
    model.under(model.project.edit({"training.optimizer": "rmsprop", "training.l2": 0.01}))
    model.train(2)
    model.set_parameter(2, 0.5)
    model.under(model.project.edit({"training.optimizer": "adam", "training.batch_size": 7}))
    model.train(25)
    return model


@pytest.mark.parametrize("epoch", [6, 17, 30])
def test_rewinding_and_continuing_gives_the_original_run(epoch):
    original = eventful()
    earlier = rewind(original, epoch)
    assert earlier.trainer.epoch == epoch
    earlier.train(30 - epoch)
    assert_same_run(earlier.trainer, original.trainer)
    assert_same_run(original.trainer, eventful().trainer)


@pytest.mark.parametrize("epoch", [0, 3])
def test_a_rewound_model_is_as_it_was_before_later_changes(epoch):
    earlier, expected = rewind(eventful(), epoch), model_of("moons", SMALL)
    expected.train(epoch)
    assert earlier.project == expected.project
    for _ in range(2):
        assert_same_run(earlier.trainer, expected.trainer)
        earlier.train(4)
        expected.train(4)


def test_epoch_0_has_the_settings_and_weights_that_the_run_began_with():
    model = model_of("moons", SMALL)
    model.trainer.measure_start()
    model.set_parameter(0, 2.0)
    model.trainer.measure_start()
    model.under(model.project.edit({"training.optimizer": "momentum"}))
    model.train(5)
    earlier = rewind(model, 0)
    earlier.train(5)
    assert_same_run(earlier.trainer, model.trainer)


def test_patience_runs_out_at_the_same_epoch_after_rewinding():
    model = model_of("moons", SMALL | {"stopping.patience": 4, "training.learning_rate": 0.3})
    first_stop = model.train().epochs
    assert model.train().stop_reason == "patience"
    for epoch in first_stop, first_stop + 1:
        earlier = rewind(model, epoch)
        earlier.train()
        assert_same_run(earlier.trainer, model.trainer)
    earlier = rewind(model, first_stop - 2)
    assert earlier.train().epochs == first_stop


def test_contents_share_the_moments_instead_of_copying_them():
    model = eventful()
    assert Contents.of(model).timeline.at(9) is model.trainer.timeline.at(9)
