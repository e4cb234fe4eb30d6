"""Fonts, text size, pixel density and the names of keys."""

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QFontInfo, QFontMetricsF, QKeySequence, QRawFont
from PySide6.QtWidgets import QApplication

from mlpstudio import Model
from mlpstudio_app import fonts
from mlpstudio_app.lessons.prose import rich_text
from mlpstudio_app.plots.loss import LossPlot
from mlpstudio_app.theme import font, theme
from mlpstudio_app.widgets import text
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.typesetting.boxes import word


def test_text_and_formulas_are_set_in_our_own_fonts(qapp):
    assert QFontInfo(font()).family() == "DejaVu Sans"
    # A digit is 1303 of the font's 2048 units wide.
    width = QFontMetricsF(font(13)).horizontalAdvance("0" * 100)
    assert width == pytest.approx(100 * 13 * 1303 / 2048, abs=2)
    formulas = QRawFont.fromFont(word("w", "#000000", italic=True).font)
    assert (formulas.familyName(), formulas.styleName()) == ("TeX Gyre Pagella", "Italic")
    assert all(formulas.supportsCharacter(ord(letter)) for letter in "∂δηλΣ√−")


@pytest.fixture
def restored_look(qapp):
    before = theme.everyday_zoom, theme.density
    yield
    theme.everyday_zoom, theme.density = before
    theme.present(None)


def test_type_follows_the_systems_text_size_as_far_as_the_screen_has_room(
    restored_look, open_window, monkeypatch, qtbot
):
    window = open_window(Model("xor")).window
    screen = type("Screen", (), {"size": lambda _: window.size()})()
    monkeypatch.setattr(window, "screen", lambda: screen)
    monkeypatch.setattr("mlpstudio_app.theme.system_text_size", lambda: 2)
    QApplication.sendEvent(window, QEvent(QEvent.Type.ThemeChange))
    qtbot.waitUntil(lambda: theme.zoom == 1.25)
    assert window.transport.status.font().pixelSize() == 16
    assert window.minimumSizeHint().width() <= 1280


def test_the_systems_text_size_is_measured_against_its_usual_one(qapp, monkeypatch):
    monkeypatch.setattr(fonts.QFontDatabase, "systemFont", lambda _: fonts.face(fonts.TEXT, 18))
    for system, size in ("win32", 1.5), ("linux", 1.2):
        monkeypatch.setattr(fonts.sys, "platform", system)
        assert fonts.system_text_size() == size


def test_lines_keep_their_width_on_a_screen_of_another_density(
    restored_look, open_window, monkeypatch, qtbot
):
    window = open_window(Model("moons")).window
    plot = window.findChild(LossPlot)

    def widths():
        return plot.across.pen().widthF(), plot.validation.opts["pen"].widthF()

    doubled = tuple(2 * width for width in widths())
    monkeypatch.setattr(window, "devicePixelRatio", lambda: 2.0)
    QApplication.sendEvent(window, QEvent(QEvent.Type.DevicePixelRatioChange))
    qtbot.waitUntil(lambda: widths() == doubled)


def test_tooltips_and_lessons_name_keys_as_the_system_does(qapp, monkeypatch):
    assert text.native_keys("Ctrl+click, or Alt+ nothing") == "Ctrl+click, or Alt+ nothing"

    class MacKeys(QKeySequence):
        def toString(self, _):
            return super().toString().replace("Ctrl+", "⌘").replace("Alt+", "⌥")

    monkeypatch.setattr(text, "QKeySequence", MacKeys)
    assert "Go back (⌘R)." in Button("Reset", "Go back (Ctrl+R).").toolTip()
    assert "Press <b>⌥N</b>." in rich_text("Press **Alt+N**.", 13, "#000000", 1, 200)
