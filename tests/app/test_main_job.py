import sys

import numpy as np
from numpy.testing import assert_array_equal
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMessageBox

from mlpstudio import Model, load, save, starting_project
from mlpstudio.presets import EXAMPLES
from mlpstudio_app.theme import DARK, theme
from mlpstudio_app.widgets.messages import Answer, report_unexpected


def test_first_launch_learns_at_one_press_of_space(open_window):
    app = open_window()
    assert app.window.transport.status.text() == "Press Space to train."
    app.train()
    assert app.model.results().validation.score >= 0.95
    assert app.window.transport.score.value.text() == f"{app.model.results().validation.score:.1%}"
    assert app.window.transport.status.text() == "Finished 300 epochs."


def test_design_train_save_reopen_and_continue(open_window, tmp_path):
    app = open_window()
    app.click("source.moons")
    stack = app.window.designer.network.stack
    app.click(stack.add)
    app.type(stack.cards[2].units, 5)
    app.choose(stack.cards[0].activation, "ReLU")
    app.type("stopping.epochs", 20)
    assert app.model.network.shape == (2, 6, 4, 5, 1)
    assert app.window.designer.network.summary.text() == "77 parameters"
    app.train()
    with app.answering(tmp_path / "moons"):
        app.press("Ctrl+S")
    assert not app.window.isWindowModified()

    next_day = open_window()
    with next_day.answering(tmp_path / "moons.mlp"):
        next_day.press("Ctrl+O")
    assert next_day.window.transport.epoch.value.text() == "20"
    assert next_day.window.designer.network.stack.cards[0].activation.currentText() == "ReLU"
    next_day.train()
    unbroken = Model(app.document.project)
    unbroken.train(40)
    assert_array_equal(next_day.model.network.parameters, unbroken.network.parameters)
    assert QSettings().value("recent", [], list) == [str((tmp_path / "moons.mlp").resolve())]


def test_saving_during_a_run_gives_a_file_that_continues_exactly(open_window, qtbot, tmp_path):
    app = open_window(Model("moons"))
    app.press("Space")
    qtbot.waitUntil(lambda: app.player.frame.epoch > 0.5)
    app.document.save(tmp_path / "running.mlp")
    assert app.player.playing
    saved, unbroken = load(tmp_path / "running.mlp"), Model("moons")
    saved.train()
    unbroken.train()
    assert_array_equal(saved.network.parameters, unbroken.network.parameters)


def test_closing_with_unsaved_work_asks(open_window, tmp_path):
    app = open_window(Model("xor"))
    app.train()
    with app.answering(Answer.Cancel):
        app.press("Ctrl+Q")
    assert app.window.isVisible()
    with app.answering(Answer.Save, tmp_path / "kept.mlp"):
        app.press("Ctrl+Q")
    assert not app.window.isVisible()
    assert load(tmp_path / "kept.mlp").history.epochs == 300


def test_closing_untouched_work_does_not_ask(open_window):
    assert open_window().window.close()


def test_a_damaged_file_leaves_the_open_work_alone(open_window, tmp_path):
    save(Model("iris"), tmp_path / "cut.mlp")
    (tmp_path / "cut.mlp").write_bytes((tmp_path / "cut.mlp").read_bytes()[:900])
    app = open_window(Model("xor"))
    app.train()
    trained = app.model
    app.window.files.open(tmp_path / "cut.mlp")
    assert app.message() == "cut.mlp is damaged and cannot be opened."
    assert app.model is trained
    assert app.window.isWindowModified()


def test_other_data_never_saves_over_the_open_file(open_window, tmp_path):
    app = open_window(Model("xor"))
    app.document.save(tmp_path / "xor.mlp")
    app.click("source.iris")
    assert app.document.path is None
    app.press("Ctrl+Z")
    assert app.document.path == tmp_path / "xor.mlp"


def test_unsaved_changes_to_a_file_are_not_replaced_unasked(open_window, tmp_path):
    app = open_window(Model("xor"))
    app.document.save(tmp_path / "xor.mlp")
    app.train()
    with app.answering(Answer.Cancel):
        app.click("source.iris")
    assert app.find("source.xor").isChecked()
    with app.answering(Answer.Save):
        app.click("source.iris")
    assert load(tmp_path / "xor.mlp").history.epochs == 300


def test_steps_go_by_epoch_and_by_batch(open_window):
    app = open_window(Model(starting_project("moons").edit({"training.batch_size": 75})))
    for keys, epoch in ("Ctrl+Right", "1"), ("Ctrl+Shift+Right", "1.25"), ("Ctrl+Right", "2"):
        app.press(keys)
        app.wait_until_still()
        assert app.window.transport.epoch.value.text() == epoch
    app.click(app.window.transport.reset)
    assert_array_equal(app.model.network.parameters, Model("moons").network.parameters)


def test_pace_pauses_and_views_do_not_change_the_run(open_window, qtbot):
    layers = [{"units": 6, "activation": "relu", "dropout": 0.2}]
    project = starting_project("iris").edit({"network.hidden": layers, "stopping.epochs": 40})
    app = open_window(Model(project))
    app.choose(app.window.transport.speed, "2× speed")
    app.click(app.window.transport.play)
    qtbot.waitUntil(lambda: app.player.frame.epoch > 0.3)
    app.click(app.tab.loss.log)
    app.click(app.tab.loss.score)
    app.choose(app.tab.answers.slicer.across, "sepal width (cm)")
    app.press("Space")
    app.wait_until_still()
    assert 0 < app.model.trainer.epoch < 40
    for title in app.window.tabs.titles:
        app.window.tabs.turn_to(title)
        qtbot.wait(150)
    app.train()
    plain = Model(project)
    plain.train()
    assert_array_equal(app.model.history.table, plain.history.table)
    assert_array_equal(app.model.network.parameters, plain.network.parameters)


def test_divergence_is_explained_without_a_dialog(open_window):
    app = open_window(Model("sine"))
    app.choose("training.optimizer", "SGD")
    app.type("training.learning_rate", 10)
    app.type("training.batch_size", 1)
    app.train()
    app.qtbot.waitUntil(lambda: "learning rate of 10" in app.window.transport.diagnosis.text())
    assert np.isfinite(app.player.frame.network.parameters).all()


def test_a_fault_during_a_run_is_reported_and_the_work_can_be_saved(
    open_window, qtbot, monkeypatch, tmp_path
):
    app = open_window(Model("moons"))
    app.train()
    monkeypatch.setattr(sys, "excepthook", report_unexpected)
    monkeypatch.setattr(app.model, "train_network", lambda *_, **__: 1 / 0)
    app.press("Space")
    qtbot.waitUntil(lambda: bool(app.window.findChildren(QMessageBox)))
    assert "ZeroDivisionError" in app.window.findChild(QMessageBox).detailedText()
    assert "can be saved" in app.message()
    assert not app.player.playing
    with app.answering(tmp_path / "rescued"):
        app.press("Ctrl+S")
    assert load(tmp_path / "rescued.mlp").history.epochs == 150


def test_every_example_opens_and_steps(open_window):
    app = open_window()
    for example in EXAMPLES:
        app.menu(example.title)
        app.press("Ctrl+Right")
        app.wait_until_still()
        assert (app.document.project, app.model.history.epochs) == (example.project(), 1)


def test_theme_and_size_are_remembered(open_window):
    app = open_window()
    app.menu("Dark")
    assert app.tab.loss.grab().toImage().pixelColor(200, 3).name() == DARK.card
    app.window.close()
    theme.choose("light")
    assert QSettings().contains("geometry")
    open_window()
    assert theme.colours is DARK
