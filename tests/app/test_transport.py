import pytest
from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtWidgets import QApplication, QPushButton

from mlpstudio import Model
from mlpstudio.presets import EXAMPLES
from mlpstudio_app.theme import theme
from mlpstudio_app.window.summary import SummaryDialog


@pytest.fixture(autouse=True)
def everyday_look_afterwards(open_window):
    yield
    theme.present(None)


def test_an_example_says_what_to_look_for_until_it_is_changed(open_window):
    app = open_window()
    line, example = app.window.transport.diagnosis.evidence, EXAMPLES[1]
    app.menu(example.title)
    assert line.text() == example.about
    app.type("training.learning_rate", 0.5)
    assert line.text() == ""


def test_the_cause_of_a_stop_can_be_read_whole(open_window):
    app = open_window(Model(EXAMPLES[2].project()))
    app.train()
    status = app.window.transport.status
    assert status.fontMetrics().horizontalAdvance(status.text()) <= status.width()
    assert "changed by less than 0.05" in app.window.transport.diagnosis.evidence.text()


def test_a_rewound_run_fits_a_small_projector_and_a_long_fix_is_read_first(
    open_window, monkeypatch
):
    app = open_window(Model(EXAMPLES[0].project()))
    window, bar = app.window, app.window.transport
    monkeypatch.setattr(type(window.screen()), "size", lambda _: QSize(1280, 720))
    app.train()
    app.qtbot.waitUntil(bar.diagnosis.fix.isVisible)
    app.press("F5")
    app.press("F7")
    window.resize(1280, 720)
    app.player.seek(100)
    app.qtbot.waitUntil(lambda: window.width() == 1280 and bar.timeline.width() >= 200)
    for control in bar.speed, bar.train_here, bar.end, bar.score:
        place = QRect(control.mapTo(window, QPoint()), control.size())
        assert control.isVisible() and window.rect().contains(place)

    app.click(bar.diagnosis.fix)
    assert not app.document.project.network.hidden
    app.click(QApplication.activePopupWidget().findChild(QPushButton))
    assert app.document.project.network.hidden


def test_the_summary_of_a_running_network_does_not_call_it_paused(open_window):
    app = open_window()
    app.press("Space")
    app.qtbot.waitUntil(lambda: app.player.frame.epoch > 2)
    app.click(app.window.transport.summary)
    assert app.window.findChild(SummaryDialog).headline.text().endswith("what it was at first.")
