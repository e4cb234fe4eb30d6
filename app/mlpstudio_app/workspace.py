"""The base of every tab: it follows the document, and works only while it is shown."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mlpstudio.model import Model
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.theme import theme

SETTLING_MS = 120


class Workspace(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._prepared: Model | None = None
        self._drawn: Frame | None = None
        self._settling = QTimer(self, singleShot=True, interval=SETTLING_MS)
        self._settling.timeout.connect(self._settle_if_still)
        document.player.frame_ready.connect(self._follow)
        theme.changed.connect(self.start_afresh)

    @property
    def frame(self) -> Frame:
        return self.document.player.frame

    def prepare(self, model: Model) -> None:
        """There is another model or theme. `draw` comes next."""

    def draw(self, frame: Frame) -> None:
        """Up to 30 times a second, so keep it to a few milliseconds."""

    def settle(self, frame: Frame) -> None:
        """The run has stood still for a moment: there is time for finer work."""

    def redraw(self) -> None:
        self._drawn = None
        self._follow()

    def start_afresh(self) -> None:
        self._prepared = None
        self.redraw()

    def _follow(self) -> None:
        frame = self.frame
        if not self.isVisible() or frame is self._drawn:
            return
        if frame.model is not self._prepared:
            self.prepare(frame.model)
            self._prepared = frame.model
        self._drawn = frame
        self.draw(frame)
        self._settling.start()

    def _settle_if_still(self) -> None:
        if not self.isVisible():
            self._drawn = None
        elif not self.frame.playing:
            self.settle(self.frame)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()
