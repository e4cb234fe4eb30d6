"""The dialog in which a data set is drawn: name the classes, draw some of each, and train."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QButtonGroup, QDialog, QLineEdit, QWidget

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.pictures.drawings import (
    ENOUGH,
    Drawn,
    dataset_of_drawings,
    drawing,
    drawings_in,
)
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio_app.state.document import Document
from mlpstudio_app.theme import font, pen, theme
from mlpstudio_app.widgets.boxes import Card, column, holding, row, scrolling
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.messages import Answer, message_box
from mlpstudio_app.widgets.picture_strip import PictureStrip, image_of
from mlpstudio_app.widgets.text import describe, label

FIRST_CLASSES = "circle", "cross", "house"
MOST_CLASSES, CANVAS_SIDE = 12, 300


def draw_data_set(window: QWidget, document: Document) -> bool:
    """Whether it is now training on the drawings. Those of the open data set are gone on with."""
    document.player.pause()
    earlier = drawings_in(document.model.dataset)
    dialog = DrawingDialog(window, earlier or [(name, []) for name in FIRST_CLASSES])
    try:
        while dialog.exec() and (dataset := dialog.dataset):
            if earlier:
                document.replace("Change the drawings", partial(Model, dataset))
            elif not document.start_new_work("Draw a data set", partial(Model, dataset)):
                continue  # the drawings are not lost for a change of mind about the open work
            document.player.play()
            return True
    finally:
        dialog.deleteLater()
    return False


class Canvas(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Drawing pad")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFixedSize(CANVAS_SIDE, CANVAS_SIDE)
        self.strokes: list[list[tuple[float, float]]] = []
        self.hint = ""

    def wipe(self) -> None:
        self.strokes = []
        self.changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.strokes.append([])
        self.mouseMoveEvent(event)
        self.changed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.strokes and self.rect().toRectF().contains(point := event.position()):
            self.strokes[-1].append((point.x(), point.y()))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.colours.field))
            painter.drawRoundedRect(self.rect(), 10, 10)
            painter.setPen(QColor(theme.colours.muted))
            painter.setFont(font(14))
            painter.drawText(
                self.rect(), Qt.AlignmentFlag.AlignCenter, self.hint * (not self.strokes)
            )
            ink = pen(theme.colours.text, 14 / theme.zoom)
            ink.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(ink)
            for stroke in filter(None, self.strokes):
                painter.drawPoint(QPointF(*stroke[0]))
                painter.drawPolyline([QPointF(*point) for point in stroke])


class ClassRow(QWidget):
    changed = Signal()

    def __init__(self, name: str, pictures: Sequence[Array]) -> None:
        super().__init__()
        self.pictures = list(pictures)
        self.chosen = Button("Draw", "Add the next drawings to this class.", "chip")
        self.name = QLineEdit(name, maxLength=40, placeholderText="Name")
        describe(self.name, "Class name", "What the network is to call these.")
        self.name.setFixedWidth(96)
        self.name.textChanged.connect(self.changed)
        self.strip, self._count = PictureStrip("Drawings", 36, ENOUGH), label(look="muted")
        self._count.setFixedWidth(22)
        self.strip.removed.connect(self._remove)
        self.setLayout(row(self.chosen, self.name, self._count, (self.strip, 1)))
        self._show()

    def add(self, picture: Array) -> None:
        self.pictures.append(picture)
        self._show()

    def _remove(self, index: int) -> None:
        del self.pictures[index]
        self._show()

    def _show(self) -> None:
        self.strip.show_images(map(image_of, self.pictures))
        self._count.setText(str(len(self.pictures)))
        self.changed.emit()


class DrawingDialog(QDialog):
    def __init__(self, parent: QWidget, classes: Drawn) -> None:
        super().__init__(parent)
        self.setWindowTitle("Draw a data set")
        self.dataset: Dataset | None = None
        self.rows: list[ClassRow] = []
        self._group, self._list, self._has_drawn = QButtonGroup(self), column(), False
        self.canvas, self.status = Canvas(), label(look="muted", wrap=True)
        self.add = Button(
            "Add (Enter)", "Keep this drawing, and wipe the pad for the next.", "primary"
        )
        self.clear = Button("Clear", "Wipe the pad.")
        self.another = Button(
            "Add a class", "A class without drawings is left out.", "dashed", "add"
        )
        self.train = Button("Train", "Train on these drawings, then try a new one.", "primary")
        cancel = Button("Cancel", "Keep the data that is open now.")
        card = Card("Name each class. Click a drawing to remove it.")
        card.title.setProperty("look", "muted")
        card.body.addWidget(scrolling(holding(column(self._list, self.another, 1))), 1)
        pad = Card("One example at a time")
        pad.title.setProperty("look", "muted")
        pad.body.addLayout(column(self.canvas, row(self.clear, (self.add, 1)), 1))
        bottom = row((self.status, 1), cancel, self.train)
        self.setLayout(column((row(pad, (card, 1), spacing=12), 1), bottom, spacing=9, margin=14))
        self.resize(min(1010, parent.width() - 40), 450)
        for name, pictures in classes:
            self._add_class(name, pictures)
        self.rows[0].chosen.setChecked(True)
        self.add.clicked.connect(self._keep)
        self.clear.clicked.connect(self.canvas.wipe)
        self.another.clicked.connect(self._name_another)
        self.train.clicked.connect(self.accept)
        cancel.clicked.connect(self.reject)
        self.canvas.changed.connect(self._refresh)
        self._group.buttonToggled.connect(self._refresh)
        self._refresh()
        self.canvas.setFocus()

    def _add_class(self, name: str, pictures: Sequence[Array]) -> ClassRow:
        self.rows.append(added := ClassRow(name, pictures))
        self._list.addWidget(added)
        self._group.addButton(added.chosen, len(self.rows) - 1)
        added.changed.connect(self._refresh)
        return added

    def _name_another(self) -> None:
        added = self._add_class("", [])
        added.chosen.setChecked(True)
        added.name.setFocus()

    @property
    def _chosen(self) -> ClassRow:
        return self.rows[self._group.checkedId()]

    def _keep(self) -> None:
        """The tenth drawing passes the turn to a class that still wants some."""
        if not self.canvas.strokes:
            return
        self._has_drawn, chosen = True, self._chosen
        chosen.add(drawing(self.canvas.strokes))
        wanting = [each for each in self.rows if len(each.pictures) < ENOUGH]
        if len(chosen.pictures) == ENOUGH and wanting:
            wanting[0].chosen.setChecked(True)
        self.canvas.wipe()

    def _refresh(self) -> None:
        try:
            classes = [(each.name.text(), each.pictures) for each in self.rows]
            self.dataset, status = dataset_of_drawings(classes), "Ready to train."
        except StudioError as error:
            self.dataset, status = None, str(error)
        self.status.setText(status)
        self.train.setEnabled(self.dataset is not None)
        self.another.setVisible(len(self.rows) < MOST_CLASSES)
        for button in self.add, self.clear:
            button.setEnabled(bool(self.canvas.strokes))
        self.canvas.hint = f"Draw: {self._chosen.name.text() or 'the new class'}"
        self.canvas.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._keep()
        else:
            super().keyPressEvent(event)

    def reject(self) -> None:
        """Escape must not cost a pupil five minutes' work."""
        if self._has_drawn:
            box = message_box(self, "Discard the new drawings?", Answer.Discard | Answer.Cancel)
            box.setDefaultButton(Answer.Cancel)
            if box.exec() != Answer.Discard:
                return
        super().reject()
