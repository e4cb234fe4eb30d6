"""The diagram with its key, where a click edits a weight."""

from PySide6.QtCore import QPoint
from PySide6.QtGui import QCursor

from mlpstudio.analysis.parts import Part
from mlpstudio.analysis.sample import Sample
from mlpstudio.analysis.surface import Slice
from mlpstudio.nn.network import Network
from mlpstudio_app.by_hand.weights import show_weights
from mlpstudio_app.plots.diagram.by_column import ColumnDiagram
from mlpstudio_app.plots.legend import Legend
from mlpstudio_app.state.document import Document
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import Card, scrolling
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.text import label
from mlpstudio_app.workspaces.train.weight_editor import WeightEditor


class NetworkCard(Card):
    def __init__(self, document: Document) -> None:
        super().__init__("Network")
        self._document, self.diagram, self._key = document, ColumnDiagram(), Legend()
        self._hint = label("Hover to read, click to edit", "small")
        self.weights = Button("Weights", "Print every weight and bias on the diagram.", "chip")
        self.header.addWidget(self._hint)
        self.header.addWidget(self.weights)
        self.edit = Button("Edit…", "Type, paste or freeze weights in a grid.", "link")
        self.edit.clicked.connect(lambda: show_weights(self.window(), document))
        self.header.addWidget(self.edit)
        self.body.addWidget(scrolling(self.diagram), 1)
        self.body.addWidget(self._key)
        self.diagram.picked.connect(self._edit)
        self.weights.toggled.connect(self.diagram.print_weights)

    def prepare(self, sample: Sample, view: Slice) -> None:
        self.diagram.prepare(sample, view)
        self.weights.setVisible(self.diagram.can_print_weights)
        self._hint.setVisible(not theme.presenting)

    def draw(self, network: Network, fine: bool = False) -> None:
        self.diagram.draw(network, fine)
        self._key.show_entries(self.diagram.key())

    def _edit(self, part: Part) -> None:
        if part.layer >= 0:
            self._document.player.pause()
            WeightEditor(self.diagram, self._document, part).open_at(
                QCursor.pos() + QPoint(-12, 16), leftward=True
            )
