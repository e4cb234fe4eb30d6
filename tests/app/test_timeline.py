import math
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PySide6.QtCore import QPoint, QTimer

from mlpstudio import Dataset, Model, load, save, starting_project
from mlpstudio.files.contents import Attachment, SideRun
from mlpstudio_app.state import branches
from mlpstudio_app.window.summary import SummaryDialog

PROJECT = starting_project("moons").edit({"stopping.epochs": 40, "stopping.patience": None})


def trained(epochs=None, project=PROJECT):
    model = Model(project)
    model.train(epochs)
    return model


def weights_after(epochs):
    return trained(epochs).network.parameters


def overfitted():
    random = np.random.default_rng(0)
    dataset = Dataset.from_arrays(
        random.normal(size=(60, 6)), random.random(60) > 0.5, classify=True
    )
    changes = {"stopping.epochs": 500, "stopping.patience": 10, "training.learning_rate": 0.03}
    return Model(starting_project(dataset).edit(changes), dataset)


@pytest.fixture
def app(open_window):
    return open_window(trained())


def go_to(app, epoch):
    bar = app.window.transport.timeline
    app.click(bar, bar.pixel_at(epoch).toPoint())
    assert app.player.frame.epoch == epoch


def test_dragging_shows_that_epoch_and_leaves_the_run_alone(app):
    bar = app.window.transport.timeline
    app.drag(bar, *(bar.pixel_at(epoch).toPoint() for epoch in (40, 25, 12)))
    frame, earlier = app.player.frame, trained(12)
    assert (frame.epoch, frame.rewound, len(frame.curves)) == (12, True, 41)
    assert_array_equal(app.tab.diagram.network.parameters, earlier.network.parameters)
    assert frame.results.validation.loss == earlier.history.validation_loss[12]
    assert app.tab.loss.plot.cursor_line.getData()[0].tolist() == [12, 12]
    assert_array_equal(app.model.network.parameters, weights_after(40))
    assert not app.document.modified
    app.drag(bar, bar.pixel_at(12).toPoint(), QPoint(bar.width() + 30, 5))
    assert not app.player.frame.rewound


def test_the_keyboard_and_the_loss_plot_seek(app):
    app.window.transport.timeline.setFocus()
    for keys, epoch in ("Left", 39), ("Home", 0), ("Left", 0), ("Alt+Right", 1), ("End", 40):
        app.press(keys)
        assert app.player.frame.epoch == epoch
    plot = app.tab.loss.plot
    app.drag(plot, plot.pixel_at(30, 0.2), plot.pixel_at(7, 0.2))
    assert app.player.frame.epoch == 7


def test_play_replays_to_the_end_without_training(app):
    go_to(app, 3)
    seen = []
    app.player.frame_ready.connect(lambda: seen.append(app.player.frame.epoch))
    app.train()
    assert seen == sorted(seen)
    assert len(set(seen)) > 3
    assert (seen[-1], app.model.history.epochs, app.document.modified) == (40, 40, False)


def test_training_on_unchanged_repeats_the_run_bit_for_bit(app):
    go_to(app, 10)
    app.player.set_speed(math.inf)
    app.click(app.window.transport.train_here)
    app.wait_until_still()
    assert_array_equal(app.model.network.parameters, weights_after(40))
    assert_array_equal(app.model.history.table, trained().history.table)


def test_another_setting_branches_and_the_old_run_can_be_returned_to(app, tmp_path):
    go_to(app, 10)
    app.type("training.learning_rate", 0.05)
    app.window.setFocus()
    app.train()
    expected = trained(10)
    expected.trainer.learning_rate = 0.05
    expected.train(30)
    assert_array_equal(app.model.network.parameters, expected.network.parameters)
    faint = app.tab.loss.plot.faint[0]
    assert faint.isVisible()
    assert_array_equal(faint.getData()[1], trained().history.validation_loss)

    app.document.save(tmp_path / "run.mlp")
    app.document.open(tmp_path / "run.mlp")
    app.click(app.window.transport.others)
    menu = app.window.transport.others_menu
    app.click(menu, menu.actionGeometry(menu.actions()[0]).center())
    assert_array_equal(app.model.network.parameters, weights_after(40))
    [other] = app.document.abandoned
    assert_array_equal(other.contents.arrays["parameters"], expected.network.parameters)


@pytest.mark.parametrize("change", ["step", "rate", "weight"])
def test_a_branch_is_one_undo_step_that_leaves_pinned_runs_alone(app, change):
    go_to(app, 10)
    if change == "step":
        app.click(app.window.transport.step)
        app.wait_until_still()
        assert_array_equal(app.model.network.parameters, weights_after(11))
    elif change == "rate":
        app.type("training.learning_rate", 0.05)
    else:
        app.document.set_parameter(0, 2.0)
        assert_array_equal(app.model.network.parameters, [2, *weights_after(10)[1:]])
    assert (len(app.document.abandoned), app.player.frame.rewound) == (1, False)
    pinned = SideRun("pinned", "kept", app.document.snapshot())
    app.document.keep_side_runs((*app.document.file_state.side_runs, pinned))
    app.press("Ctrl+Z")
    assert (app.player.frame.epoch, app.player.frame.end, app.document.project) == (10, 40, PROJECT)
    assert [run.name for run in app.document.file_state.side_runs] == ["kept"]
    assert not app.tab.loss.plot.faint[0].isVisible()


def test_abandoned_runs_are_bounded_and_leave_with_their_data(app, monkeypatch):
    for epoch in range(30, 22, -1):
        app.player.seek(epoch)
        app.document.branch()
    assert [run.contents.epoch for run in app.document.abandoned] == [28, 27, 26, 25, 24]
    monkeypatch.setattr(branches, "BUDGET_BYTES", 1)
    app.player.seek(5)
    app.document.branch()
    assert [run.contents.epoch for run in app.document.abandoned] == [23]
    app.document.edit("Noise", {"data.noise": 0.33})
    assert not app.document.everything().side_runs
    app.press("Ctrl+Z")
    assert len(app.document.abandoned) == 1


def test_what_is_shown_is_saved_and_exported_and_nothing_is_lost(app, tmp_path):
    go_to(app, 10)
    path = tmp_path / "run.mlp"
    app.document.save(path)
    for model in load(path), app.document.snapshot().model():
        assert_array_equal(model.active_network().parameters, weights_after(10))
    app.document.open(path)
    assert (app.player.frame.epoch, app.player.frame.end, app.document.abandoned) == (10, 40, ())

    continued = load(path)
    continued.trainer.learning_rate = 0.05
    continued.train(2)
    save(continued, path)
    app.document.open(path)
    assert (app.player.frame.end, app.document.abandoned[0].contents.epoch) == (12, 40)


def test_early_stopping_leaves_the_cursor_at_the_best_epoch(open_window):
    app = open_window(overfitted())
    app.train()
    transport, best = app.window.transport, int(app.model.history.validation_loss.argmin())
    assert (app.player.frame.epoch, app.player.frame.end) == (best, best + 10)
    assert transport.epoch.caption.text() == "Best epoch"
    app.click(transport.end)
    assert_array_equal(app.model.active_network().parameters, app.model.network.parameters)
    app.click(transport.best)
    assert app.player.frame.epoch == best
    saved = app.document.everything().model().active_network()
    assert_array_equal(saved.parameters, app.player.frame.network.parameters)


def test_the_model_at_the_cursor_is_kept_while_the_cursor_stays(app):
    go_to(app, 10)
    with app.document.model_at_cursor() as first, app.document.model_at_cursor() as again:
        assert first is again
        assert_array_equal(first.network.parameters, weights_after(10))
    go_to(app, 20)
    with app.document.model_at_cursor() as later:
        assert later.trainer.epoch == 20


def test_the_summary_sets_first_and_present_weights_side_by_side(app):
    go_to(app, 10)
    app.click(app.window.transport.summary)
    sheet = app.window.findChild(SummaryDialog).weights
    assert sheet.text_at(0, 0) == "weight x1 → h1.1"
    shown = [
        [float(sheet.text_at(at, place)) for at in range(sheet.cells.count)] for place in (1, 2)
    ]
    np.testing.assert_allclose(shown, [weights_after(0), weights_after(10)], rtol=1e-5)


def test_undoing_a_weight_edit_after_training_brings_back_a_network_that_existed(app):
    app.document.set_parameter(0, 2.0)
    app.train()
    after = app.model.network.parameters.copy()
    app.press("Ctrl+Z")
    assert_array_equal(app.model.network.parameters, weights_after(40))
    assert not app.model.history.marks
    app.press("Ctrl+Y")
    assert_array_equal(app.model.network.parameters, after)


def test_reset_keeps_a_saved_starting_weight(open_window, tmp_path):
    app = open_window(Model(PROJECT))
    app.document.set_parameter(0, 2.0)
    app.document.save(tmp_path / "run.mlp")
    app.click(app.window.transport.reset)
    assert_array_equal(app.model.network.parameters, [2.0, *weights_after(0)[1:]])


def test_an_edit_made_during_a_long_job_waits_for_it(app):
    def slowly():
        time.sleep(0.15)
        return Model(PROJECT)

    QTimer.singleShot(0, lambda: app.document.edit("Rate", {"training.learning_rate": 0.05}))
    app.document.replace("Slow", slowly)
    app.qtbot.waitUntil(lambda: app.document.undo_stack.count() == 2)
    assert app.model.trainer.learning_rate == 0.05


def test_a_change_made_while_saving_is_still_unsaved(app, tmp_path, monkeypatch):
    monkeypatch.setattr("mlpstudio_app.state.work.write", lambda *_, **__: time.sleep(0.15))
    QTimer.singleShot(0, lambda: app.document.attach("late", Attachment(1)))
    app.document.save(tmp_path / "run.mlp")
    assert app.document.modified


def test_undo_forgets_its_oldest_runs_rather_than_fill_memory(app):
    stack = app.document.undo_stack
    stack.budget = 3 * app.model.trainer.timeline.nbytes
    for epochs in range(31, 39):
        app.document.replace("Another", lambda epochs=epochs: trained(epochs))
    assert 1 < stack.count() < 4
    kept = stack.count()
    stack.setIndex(0)
    assert app.model.history.epochs == 38 - kept
    assert app.document.modified
