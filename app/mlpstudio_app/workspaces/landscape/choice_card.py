"""Choosing the two parameters, by list or by clicking the diagram."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout

from mlpstudio.analysis.parts import Part, parameter_index, part_of
from mlpstudio.analysis.sample import spread_out
from mlpstudio.analysis.trace import trace_data_row
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.diagram import marks
from mlpstudio_app.plots.diagram.canvas import Canvas
from mlpstudio_app.plots.diagram.picker import ParameterPicker
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import Card, scrolling
from mlpstudio_app.widgets.text import label
from mlpstudio_app.workspaces.landscape.curves_card import ink_of

AXES = "Across", "Up"


class AxesDiagram(Canvas):
    """Its two selected parts take the colours of their curves."""

    smallest_tile = 8

    def largest_tile(self) -> float:
        return 28 * theme.zoom

    def paint_edges(self, painter: QPainter) -> None:
        self.edges.paint(painter, self.places, 0.4)

    def paint_selection(self, painter: QPainter) -> None:
        for axis, part in enumerate(self.selected):
            marks.paint_highlight(painter, self.places, part, ink_of(axis), 4)
        if self.hovered:
            marks.paint_highlight(painter, self.places, self.hovered, theme.colours.accent)


def liveliest_pair(frame: Frame) -> list[int]:
    """The two first-layer weights whose moves matter most, or else that one row pushes hardest.
    Over a weight from a blank pixel, or to a unit that nothing listens to, the landscape is flat
    however far it has moved."""
    network, model = frame.network, frame.model
    first, *later = network.layers
    with np.errstate(all="ignore"):
        sizes = frame.timeline.latest.parameters - frame.timeline.checkpoints[0].parameters
        moves = network.by_layer(sizes)[0]["weights"]
        if frame.timeline.latest.epoch:
            x, _ = model.prepared(spread_out(model.split.train, 64))
            moves *= np.abs(x).mean(axis=0)[:, None]
            moves *= np.linalg.norm(later[0].weights, axis=1) if later else 1
    if not sizes.any():
        pushed = trace_data_row(model, int(model.split.train[0]), network).layers[0]
        np.outer(pushed.inputs, pushed.sum_gradient, moves)
    sizes = sizes[: max(first.weights.size, 2)]
    np.fmax(np.abs(sizes, sizes), 0, sizes)  # in place, as they may be millions; NaN becomes 0
    largest = int(sizes.argmax())
    sizes[largest] = -1
    return sorted([largest, int(sizes.argmax())])


class ChoiceCard(Card):
    changed = Signal()
    chosen: list[int]  # indices into the parameters: across, then up

    def __init__(self) -> None:
        super().__init__("Parameters")
        self.diagram, self._hint = AxesDiagram(), label(look="small")
        self.pickers = [ParameterPicker(name) for name in AXES]
        self._next_axis = 0
        lists = QGridLayout()
        lists.setSpacing(4)
        lists.setColumnStretch(1, 1)
        for axis, picker in enumerate(self.pickers):
            lists.addWidget(label(AXES[axis], "muted"), axis, 0)
            lists.addWidget(picker, axis, 1)
            picker.picked.connect(partial(self._choose, axis))
        self.header.addWidget(self._hint)
        self.body.addWidget(scrolling(self.diagram), 1)
        self.body.addLayout(lists)
        self.diagram.picked.connect(lambda part: self._choose(self._next_axis, part))

    def prepare(self, frame: Frame) -> None:
        self.diagram.lay_out(frame.model)
        for picker in self.pickers:
            picker.offer(frame.network, self.diagram.names)

    def draw(self, network: Network) -> None:
        parts = [part_of(network, index) for index in self.chosen]
        self.diagram.select(parts)
        self.diagram.show_network(network)
        self._hint.setText(f"Click an edge for “{AXES[self._next_axis]}”")
        for picker, part in zip(self.pickers, parts):
            picker.show_part(part)

    def _choose(self, axis: int, part: Part) -> None:
        """Choosing the other axis's parameter swaps the two."""
        if part.layer < 0:
            return
        index = parameter_index(self.diagram.network, part)
        if index == self.chosen[1 - axis]:
            self.chosen.reverse()
        self.chosen[axis], self._next_axis = index, 1 - axis
        self.changed.emit()
