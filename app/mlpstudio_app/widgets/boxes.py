"""Ways to arrange widgets."""

from PySide6.QtCore import QByteArray, QPoint, QSettings, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from mlpstudio_app.widgets.text import ElidedLabel

# An int is a stretch, and a pair is a widget or layout with its stretch factor.
Part = QWidget | QLayout | int | tuple[QWidget | QLayout, int]


def _fill(box: QBoxLayout, parts: tuple[Part, ...], spacing: int, margin: int) -> QBoxLayout:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if isinstance(item, int):
            box.addStretch(item)
        elif isinstance(item, QLayout):
            box.addLayout(item, stretch)
        else:
            box.addWidget(item, stretch)
    return box


def row(*parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, spacing, margin)


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setObjectName("plain")
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area


def splitter(name: str, vertical: bool, *parts: tuple[QWidget, int]) -> QSplitter:
    """Its sizes are remembered under `name`."""
    result = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    result.setObjectName(name)
    result.setHandleWidth(8)
    result.setChildrenCollapsible(False)
    for widget, _ in parts:
        result.addWidget(widget)
    result.setSizes([100 * share for _, share in parts])
    key = f"splitters/{name}"
    if isinstance(state := QSettings().value(key), QByteArray):
        result.restoreState(state)
    result.splitterMoved.connect(lambda: QSettings().setValue(key, result.saveState()))
    return result


class Card(QFrame):
    """A rounded panel with a title, controls at its right, and a body."""

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self.setObjectName("card")
        self.title = ElidedLabel("title")
        self.title.setText(title)
        self.title.setMinimumHeight(24)
        self.header = row((self.title, 1), spacing=4)
        self.body = column(self.header, spacing=3)
        self.body.setContentsMargins(12, 7, 10, 7)
        self.setLayout(self.body)


class Popup(QFrame):
    """Closes at a click outside it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def open_at(self, position: QPoint, leftward: bool = False) -> None:
        self.adjustSize()
        position -= QPoint(leftward * self.width(), 0)
        screen = self.screen().availableGeometry()
        self.move(
            max(min(position.x(), screen.right() - self.width()), screen.left()),
            max(min(position.y(), screen.bottom() - self.height()), screen.top()),
        )
        self.show()
