"""Lays out the three cards, and hands each frame to them."""

from mlpstudio.analysis.sample import Sample, affordable_rows
from mlpstudio.model import Model
from mlpstudio_app.plots.diagram.weight_labels import MAX_WEIGHTS
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.widgets.boxes import column, share_out, splitter
from mlpstudio_app.workspace import Selectors, Workspace
from mlpstudio_app.workspaces.train.answers_card import AnswersCard
from mlpstudio_app.workspaces.train.loss_card import LossCard
from mlpstudio_app.workspaces.train.network_card import NetworkCard

SMALL_WIDTH, SMALL_DEPTH = 8, 4  # the most units in a layer, and layers, of a small network
NETWORK_SHARES = {"train": 55, "train.small": 46, "train.weights": 66}  # of the width


class TrainTab(Workspace):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.network, self.answers = NetworkCard(document), AnswersCard(document)
        self.diagram, self.loss = self.network.diagram, LossCard(document)
        self._left = splitter("train.network", True, (self.network, 1))
        self._right = splitter("train.plots", True, (self.answers, 62), (self.loss, 38))
        self._halves = splitter("train", False, (self._left, 55), (self._right, 45))
        self.setLayout(column(self._halves, margin=8))
        self.network.weights.toggled.connect(lambda: self._share_space(self.frame.model))
        self.answers.view_changed.connect(self._follow_view)
        self.loss.changed.connect(self.redraw)

    def selectors(self) -> Selectors:
        yield "weights", self.network.weights
        yield "answers", self.answers.chips
        yield "paint", self.answers.paint
        yield "tool", self.answers.paint_tools.tool
        yield "score", self.loss.score
        yield "log", self.loss.log

    def prepare(self, model: Model) -> None:
        self._share_space(model)
        self.answers.prepare(Sample(model, affordable_rows(model)))
        self.network.prepare(self.answers.sample, self.answers.view)
        self.loss.prepare(model)

    def _share_space(self, model: Model) -> None:
        """A small network, or an autoencoder, shares its side with the loss and leaves the rest
        to the answers."""
        network = model.network
        weights = sum(layer.weights.size for layer in network.layers)
        # Over a line or a plane the answers tell the whole story, however wide the layers are.
        narrow = max(network.shape) <= SMALL_WIDTH or len(model.dataset.schema.inputs) <= 2
        small = (narrow and len(network.layers) <= SMALL_DEPTH) or model.dataset.reproduces
        name = "train.small" if small else "train"
        if self.network.weights.isChecked() and MAX_WEIGHTS / 6 < weights <= MAX_WEIGHTS:
            name = "train.weights"
        if name == self._halves.objectName() or self.loss.filling:
            return
        share_out(self._halves, name, NETWORK_SHARES[name], 100 - NETWORK_SHARES[name])
        side = self._left if name == "train.small" else self._right
        side.addWidget(self.loss)
        share_out(side, side.objectName(), 62, 38)

    def draw(self, frame: Frame) -> None:
        self.network.draw(frame.network)
        self.answers.draw(frame.network)
        self.answers.perceptron.follow(frame, self.answers.plot)
        self.loss.draw(frame)

    def settle(self, frame: Frame) -> None:
        trained = frame.epoch > 0 and (frame.shows_best or not frame.rewound)
        if trained and self.answers.turn_to_leading_inputs(frame.network):
            self.network.prepare(self.answers.sample, self.answers.view)
        self.network.draw(frame.network, fine=True)
        self.answers.draw(frame.network, fine=True)

    def _follow_view(self) -> None:
        self.network.prepare(self.answers.sample, self.answers.view)
        self.redraw()
