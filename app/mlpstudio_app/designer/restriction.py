"""How a lesson cuts the designer down. A locked control is hidden, which makes room for the
lesson. One that a step points at gets a ring, and is only greyed if locked."""

from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mlpstudio_app.theme import pen, theme


class Restriction(NamedTuple):
    """In the names of `mlpstudio.lessons.controls`."""

    unlocked: frozenset[str]
    highlighted: frozenset[str]

    @property
    def shown(self) -> frozenset[str]:
        return self.unlocked | self.highlighted


class Ring(QWidget):
    def __init__(self, control: QWidget) -> None:
        super().__init__(control)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(control.size())
        control.installEventFilter(self)
        self.show()

    def eventFilter(self, control: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(control, QWidget):
            self.resize(control.size())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(theme.colours.accent, 2))
            edge = theme.zoom
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(edge, edge, -edge, -edge), 6, 6)
