from PySide6.QtWidgets import QApplication, QLabel

from mlpstudio import Model, starting_project
from mlpstudio.analysis import diagnosis

SGD = {"training.optimizer": "sgd", "stopping.patience": None}


def model_of(source, changes):
    return Model(starting_project(source).edit(changes))


def diagnosed(app):
    line = app.window.transport.diagnosis
    app.train()
    app.qtbot.waitUntil(lambda: not line.busy)
    for _ in range(4):  # a change of size climbs one layout with each turn
        QApplication.processEvents()
    return line


def test_divergence_is_named_without_moving_anything_and_its_fix_can_be_undone(open_window):
    wild = {"training.learning_rate": 10, "training.batch_size": 1, "stopping.epochs": 15}
    app = open_window(model_of("sine", SGD | wild))
    places = app.window.tabs.geometry(), app.window.transport.play.geometry()
    line = diagnosed(app)
    assert line.title.text() == "The learning rate is too high"
    assert "learning rate of 10" in line.evidence.text()
    assert (app.window.tabs.geometry(), app.window.transport.play.geometry()) == places

    app.click(line.title)
    popup = QApplication.activePopupWidget()
    assert line.findings[0].fix in [each.text() for each in popup.findChildren(QLabel)]
    popup.close()
    app.click(line.fix)
    assert not line.title.isVisible()
    diagnosed(app)
    assert app.model.history.train_loss[-1] < app.model.history.train_loss[0]
    app.press("Ctrl+Z")
    assert (app.model.trainer.learning_rate, app.model.history.stop_reason) == (10, "diverged")
    app.qtbot.waitUntil(line.fix.isVisible)


def test_a_rate_too_low_is_raised_in_the_same_run(open_window):
    app = open_window(
        model_of("moons", SGD | {"training.learning_rate": 1e-6, "stopping.epochs": 30})
    )
    line = diagnosed(app)
    assert line.title.text() == "The learning rate is too low"
    app.click(line.fix)
    assert app.model.history.epochs == 30
    assert app.model.trainer.learning_rate > 1e-3


def test_a_healthy_run_is_left_in_peace_and_seldom_examined(open_window, monkeypatch):
    looks, diagnose = [], diagnosis.diagnose
    monkeypatch.setattr(diagnosis, "diagnose", lambda model: looks.append(1) or diagnose(model))
    app = open_window(model_of("moons", {"stopping.epochs": 60}))
    line = diagnosed(app)
    assert not line.title.isVisible()
    count = len(looks)
    assert 1 <= count <= 3
    for epoch in range(10):
        app.player.seek(epoch)
    assert (len(looks), line.busy) == (count, False)
