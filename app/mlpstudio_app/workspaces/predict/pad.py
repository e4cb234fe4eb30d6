"""Where the picture to ask about comes from: drawn with the mouse, or taken from the data."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.pictures.look import drawn_row
from mlpstudio.model import Model
from mlpstudio_app.plots.picture_view import fitted, picture_of
from mlpstudio_app.theme import font, pen, theme
from mlpstudio_app.widgets.boxes import Card, row
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.text import label

FRAMING = "It is centred and sized like the data."


class Pad(QWidget):
    changed = Signal()
    lifted = Signal()  # the pen
    dataset: Dataset

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Drawing pad")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(110, 110)
        self.values: Array | None = None  # a row of pixels
        self.strokes: list[list[tuple[float, float]]] = []  # in shares of the square's side
        self.drawing = False

    def show_values(self, values: Array | None) -> None:
        self.values, self.strokes, self.drawing = values, [], False
        self.update()
        self.changed.emit()

    @property
    def square(self) -> QRectF:
        side = min(self.height(), self.width())
        return QRectF((self.width() - side) // 2, (self.height() - side) // 2, side, side)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.square.contains(event.position()):
            self.drawing = True
            self.strokes.append([])
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.drawing and self.square.contains(event.position()):
            point = (event.position() - self.square.topLeft()) / self.square.width()
            self.strokes[-1].append((point.x(), point.y()))
            self.values = drawn_row(self.dataset, self.strokes)
            self.update()
            self.changed.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.drawing:
            self.drawing = False
            self.lifted.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, square = theme.colours, self.square
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.field))
            painter.drawRoundedRect(square, 10, 10)
            if self.values is None:
                painter.setPen(QColor(colours.muted))
                painter.setFont(font(14))
                painter.drawText(square, Qt.AlignmentFlag.AlignCenter, "Draw here")
            elif not self.strokes:
                image = picture_of(self.dataset, self.values)
                painter.drawImage(fitted(image, square.adjusted(6, 6, -6, -6)), image)
            painter.setClipRect(square)
            ink = pen(colours.text, square.width() / 16 / theme.zoom)
            ink.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(ink)
            for stroke in self.strokes:
                points = [square.topLeft() + QPointF(*each) * square.width() for each in stroke]
                painter.drawPoint(points[0])
                painter.drawPolyline(points)


class PadCard(Card):
    def __init__(self) -> None:
        super().__init__("Draw")
        self.pad, self.origin = Pad(), label(FRAMING, "small", wrap=True)
        self.clear = Button("Clear", "Wipe the pad.")
        self.example = Button(
            "Try a real one", "Take a picture that training has not used.", "link"
        )
        self.header.addWidget(self.example)
        self.body.addWidget(self.pad, 1)
        self.body.addLayout(row((self.origin, 1), self.clear))
        self._random = np.random.default_rng(0)
        self.clear.clicked.connect(lambda: self.pad.show_values(None))
        self.example.clicked.connect(self._take_example)
        self.pad.changed.connect(lambda: self.origin.setText(FRAMING))

    def prepare(self, model: Model) -> None:
        self._split, self.pad.dataset = model.split, model.dataset.labelled or model.dataset

    def _take_example(self) -> None:
        split, dataset = self._split, self.pad.dataset
        at = int(self._random.choice(split.validation if len(split.validation) else split.train))
        self.pad.show_values(np.nan_to_num(dataset.x[at].astype(float)))
        name = f": {dataset.class_names[dataset.y[at]]}" if dataset.classifies else ""
        self.origin.setText(f"Row {at + 1:,}{name}. Draw to replace it.")
