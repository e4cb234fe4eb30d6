"""Lays out the three cards, and hands each frame to them."""

from PySide6.QtCore import QPoint
from PySide6.QtGui import QCursor

from mlpstudio.analysis.sample import Sample, affordable_rows
from mlpstudio.model import Model
from mlpstudio_app.plots.diagram.layout import Part
from mlpstudio_app.plots.diagram.view import Diagram
from mlpstudio_app.plots.legend import Legend
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.widgets.boxes import Card, column, scrolling, splitter
from mlpstudio_app.widgets.text import label
from mlpstudio_app.workspace import Selectors, Workspace
from mlpstudio_app.workspaces.train.answers_card import AnswersCard
from mlpstudio_app.workspaces.train.loss_card import LossCard
from mlpstudio_app.workspaces.train.weight_editor import WeightEditor


class TrainTab(Workspace):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.diagram, self._diagram_key = Diagram(), Legend()
        self.answers, self.loss = AnswersCard(document), LossCard(document)
        network = Card("Network")
        network.header.addWidget(label("Hover to read, click to edit", "small"))
        network.body.addWidget(scrolling(self.diagram), 1)
        network.body.addWidget(self._diagram_key)
        plots = splitter("train.plots", True, (self.answers, 61), (self.loss, 39))
        self.setLayout(column(splitter("train", False, (network, 57), (plots, 43)), margin=8))
        self.diagram.picked.connect(self._edit)
        self.answers.view_changed.connect(self._follow_view)
        self.loss.changed.connect(self.redraw)

    def selectors(self) -> Selectors:
        yield "answers", self.answers.chips
        yield "paint", self.answers.paint
        yield "tool", self.answers.paint_tools.tool
        yield "score", self.loss.score
        yield "log", self.loss.log

    def prepare(self, model: Model) -> None:
        self.answers.prepare(Sample(model, affordable_rows(model)))
        self.diagram.prepare(self.answers.sample, self.answers.view)
        self.loss.prepare(model)

    def draw(self, frame: Frame) -> None:
        self.diagram.draw(frame.network)
        self._diagram_key.show_entries(self.diagram.key())
        self.answers.draw(frame.network)
        self.loss.draw(frame)

    def settle(self, frame: Frame) -> None:
        self.diagram.draw(frame.network, fine=True)
        self.answers.draw(frame.network, fine=True)

    def _follow_view(self) -> None:
        self.diagram.prepare(self.answers.sample, self.answers.view)
        self.redraw()

    def _edit(self, part: Part) -> None:
        if part.layer >= 0:
            self.document.player.pause()
            WeightEditor(self.diagram, self.document, part).open_at(
                QCursor.pos() + QPoint(-12, 16), leftward=True
            )
