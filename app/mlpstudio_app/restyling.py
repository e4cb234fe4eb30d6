"""Changes the style sheet of a program with thousands of widgets, of which few are in sight."""

import time

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QTimer
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

SLICE_SECONDS = 0.01
PAUSE_MS = 2
NEW_FONT, NEW_STYLE = QEvent.Type.ApplicationFontChange, QEvent.Type.StyleChange


class Restyler(QObject):
    """Widgets in sight take a new sheet at once, and the others a few at a time between events."""

    def __init__(self) -> None:
        super().__init__()
        self._waiting: list[QWidget] = []  # each stands for all within it too
        self._timer = QTimer(self, interval=PAUSE_MS)
        self._timer.timeout.connect(self._restyle_some)

    def set_style_sheet(self, app: QApplication, sheet: str) -> None:
        app.style().unpolish(app)  # Qt forgets which widgets it has styled, and so restyles none
        app.setStyleSheet(sheet)
        self._waiting = [window for window in app.topLevelWidgets() if window.parent() is None]
        for window in filter(_in_sight, self._waiting):
            _paint_later(window)
        self._restyle_in_sight()
        self._timer.start()

    def _restyle_in_sight(self) -> None:
        widgets, self._waiting = list(filter(isValid, self._waiting)), []
        while widgets:
            widget = widgets.pop()
            if _in_sight(widget):
                widgets += _restyled(widget)
            else:
                self._waiting.append(widget)

    def _restyle_some(self) -> None:
        self._restyle_in_sight()  # what has come up meanwhile
        until = time.perf_counter() + SLICE_SECONDS
        while self._waiting and time.perf_counter() < until:
            if isValid(widget := self._waiting.pop()):
                self._waiting += _restyled(widget)
        if not self._waiting:
            self._timer.stop()


def _paint_later(window: QWidget) -> None:
    """Painting all of it takes as long again, so keys and a change of size get their turn first."""
    window.setUpdatesEnabled(False)
    QTimer.singleShot(PAUSE_MS, window, lambda: resume_painting(window))


def resume_painting(window: QWidget) -> None:
    """Qt drops an update that falls due while updates are off, and then takes every later one for
    a repeat of it. Only a repaint ends that."""
    window.setUpdatesEnabled(True)
    window.repaint()


def _in_sight(widget: QWidget) -> bool:
    if not widget.isVisible():
        return False
    window = widget.window()
    return window.rect().intersects(QRect(widget.mapTo(window, QPoint()), widget.size()))


def _restyled(widget: QWidget) -> list[QWidget]:
    """Returns its children, which must come after it."""
    style = widget.style()
    style.unpolish(widget)
    # Under a style sheet, a widget is not told of its parent's new font.
    QApplication.sendEvent(widget, QEvent(NEW_FONT))
    style.polish(widget)
    QApplication.sendEvent(widget, QEvent(NEW_STYLE))
    return [child for child in widget.children() if isinstance(child, QWidget)]
