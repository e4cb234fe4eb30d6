"""Drawing, spraying and erasing points on the decision boundary."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Schema
from mlpstudio.model import Model
from mlpstudio.painting import repaint
from mlpstudio_app.plots.boundary import BoundaryPlot
from mlpstudio_app.plots.legend import MAX_CLASSES, marker_icon
from mlpstudio_app.state.document import Document
from mlpstudio_app.widgets.boxes import row
from mlpstudio_app.widgets.controls import Button, Chips, Choice, Option
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.text import class_titles, describe

TOOLS = [
    Option("draw", "Draw", "Add points along the pointer's path."),
    Option("spray", "Spray", "Scatter points around the pointer."),
    Option("erase", "Erase", "Remove the points near the pointer."),
]
SPACING, SPRAY, ERASER = 9, 11, 16  # pixels
SPRAYED = 3  # points per beat
BEAT_MS = 70
MAX_ROWS = 20_000


def paintable(model: Model) -> bool:
    schema = model.dataset.schema
    return (
        schema.is_plane
        and 0 < len(schema.classes) <= MAX_CLASSES
        and len(model.dataset) <= MAX_ROWS
    )


class PaintTools(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.tool, self.label = Chips(TOOLS), Choice()
        describe(self.label, "Class", "The class of the new points.")
        self.clear = Button("Clear", "Keep just one point of each class.", "link")
        self.setLayout(row((self.label, 1), self.tool, self.clear, spacing=4))
        self._plot: BoundaryPlot | None = None
        self._path: list[QPoint] = []  # not yet painted
        self._pointer, self._stroke = QPoint(), object()
        self._random = np.random.default_rng()
        self._beat = QTimer(self, interval=BEAT_MS)
        self._beat.timeout.connect(self._paint)
        self.clear.clicked.connect(self._clear)

    def attach(self, plot: BoundaryPlot | None, schema: Schema) -> None:
        """None lets go of the plot."""
        if self._plot is not None and plot is not self._plot:
            self._plot.viewport().removeEventFilter(self)
            self._plot.viewport().unsetCursor()
            self._beat.stop()
        self._plot = plot
        self.setVisible(plot is not None)
        if plot is not None:
            plot.viewport().installEventFilter(self)
            plot.viewport().setCursor(Qt.CursorShape.CrossCursor)
            chosen, titles = self.label.value, class_titles(schema)
            options = [Option(at, each, "", marker_icon(at)) for at, each in enumerate(titles)]
            new = Option(len(titles), "A new class", "Training starts again with one more output.")
            self.label.offer(options + [new] * (len(titles) < MAX_CLASSES))
            self.label.show_value(chosen)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent):
            return False
        at = event.position().toPoint()
        if event.type() == QEvent.Type.MouseMove:
            if self._beat.isActive() and (at - self._pointer).manhattanLength() >= SPACING:
                self._pointer = at
                self._path.append(at)
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._beat.stop()
            if self._path:
                self._paint()
        elif event.button() == Qt.MouseButton.LeftButton:
            self._pointer, self._path, self._stroke = at, [at], object()
            self._beat.start()
            self._paint()
        return True

    def _paint(self) -> None:
        plot, tool = self._plot, self.tool.value
        path, self._path = self._path, []
        if plot is None:
            return
        if tool == "spray":
            offsets = self._random.normal(0, SPRAY, (SPRAYED, 2)).round().astype(int).tolist()
            path = [self._pointer + QPoint(*offset) for offset in offsets]
        points = np.reshape([at for at in map(plot.value_at, path) if at], (-1, 2))
        x = self._document.model.dataset.x
        kept = np.ones(len(x), bool)
        if tool == "erase":
            distances = np.linalg.norm((x[:, None] - points) / plot.box.viewPixelSize(), axis=2)
            kept, points = ~(distances <= ERASER).any(axis=1), points[:0]
        if len(points) or not kept.all():
            self._apply("Erase points" if tool == "erase" else "Paint points", kept, points)

    def _clear(self) -> None:
        model = self._document.model
        train = model.split.train
        firsts = train[np.unique(model.dataset.y[train], return_index=True)[1]]
        self._stroke = object()
        self._apply(
            "Clear points", np.isin(np.arange(len(model.dataset)), firsts), np.empty((0, 2))
        )

    def _apply(self, text: str, kept: Array, points: Array) -> None:
        document, label = self._document, self.label.value
        was_playing = document.player.playing

        def edit() -> None:
            with document.model_at_cursor() as model:
                painted = repaint(model, kept, points, label)
            document.replace(text, lambda: painted, gesture=self._stroke)

        if not attempt(self, edit):
            self._beat.stop()
        elif was_playing:
            document.player.play()
