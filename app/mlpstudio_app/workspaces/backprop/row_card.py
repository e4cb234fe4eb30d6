"""Picking the row to follow, from a plot or a table."""

import numpy as np
from PySide6.QtCore import QModelIndex, Signal
from PySide6.QtWidgets import QStackedWidget

from mlpstudio.analysis.sample import Sample, affordable_rows
from mlpstudio.analysis.surface import Slice
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.answers import row_lines
from mlpstudio_app.plots.boundary import BoundaryPlot
from mlpstudio_app.plots.fit import CurvePlot
from mlpstudio_app.plots.gallery import MAX_PICTURES, Gallery
from mlpstudio_app.plots.items import Dots, Marker
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.boxes import Card
from mlpstudio_app.widgets.controls import Chips, Option
from mlpstudio_app.widgets.sheet import Sheet
from mlpstudio_app.widgets.text import number, raw_value

MAX_COLUMNS = 60
VIEWS = (
    Option("plot", "Plot", "Click a point to follow its row."),
    Option("table", "Table", "Click a training row to follow it, or use the arrow keys."),
)


class RowCard(Card):
    picked = Signal(int)  # a row of the data
    sample: Sample

    def __init__(self) -> None:
        super().__init__()
        self.chips, self.sheet, self._stack = Chips(VIEWS), Sheet("Training rows"), QStackedWidget()
        self.gallery = Gallery(lambda at: row_lines(self.sample, at, self._network), choosing=True)
        self._plots: dict[type, tuple[BoundaryPlot | CurvePlot, Dots]] = {}
        self.plot: BoundaryPlot | CurvePlot | None = None
        self.sheet.setSelectionBehavior(Sheet.SelectionBehavior.SelectRows)
        self.sheet.setSelectionMode(Sheet.SelectionMode.SingleSelection)
        self._stack.addWidget(self.sheet)
        self._stack.addWidget(self.gallery)
        self.header.addWidget(self.chips)
        self.body.addWidget(self._stack, 1)
        self.chips.chosen.connect(lambda: self.draw(self._network, self._row, fine=True))
        self.sheet.selectionModel().currentRowChanged.connect(self._pick_line)
        self.gallery.picked.connect(lambda at: self.picked.emit(int(self.sample.rows[at])))

    def prepare(self, model: Model) -> None:
        self._dataset = model.dataset.labelled or model.dataset
        schema, self._listed = self._dataset.schema, np.sort(model.split.train)
        self.sample = Sample(
            model, MAX_PICTURES if schema.image_shape else affordable_rows(model, most=600)
        )
        self._shown: tuple[Network, bool] | None = None
        inputs = schema.input_names[:MAX_COLUMNS]
        self.sheet.show_cells(["Row", *schema.targets, *inputs], len(self._listed), self._cell)
        self.chips.buttons["plot"].setText("Pictures" if schema.image_shape else "Plot")
        if schema.image_shape:
            self.plot = None
            self.gallery.show_pictures(self._dataset, self.sample.x)
            return
        kind = CurvePlot if len(schema.inputs) == 1 else BoundaryPlot
        if kind not in self._plots:
            plot = kind()
            self._plots[kind] = plot, plot.add(Dots())
            self._stack.addWidget(plot)
            plot.clicked.connect(self._pick_point)
        self.plot, self._ring = self._plots[kind]
        self.plot.prepare(self.sample, Slice.usual(model))
        self.plot.rings.hide()  # the only ring here is the chosen row's
        self._ring.setZValue(5)

    def _cell(self, line: int, column: int) -> str:
        dataset, row = self._dataset, int(self._listed[line])
        targets = len(dataset.schema.targets)
        if column == 0:
            return f"{row + 1:,}"
        if column > targets:
            at = column - targets - 1
            return raw_value(dataset.schema.inputs[at], float(dataset.x[row, at]))
        y = dataset.y[row]
        return str(dataset.class_names[y]) if dataset.classifies else number(float(y[column - 1]))

    def draw(self, network: Network, row: int, fine: bool = False) -> None:
        self._network, self._row, dataset = network, row, self._dataset
        line = int(np.searchsorted(self._listed, row))
        trains = line < len(self._listed) and self._listed[line] == row
        self.title.setText(f"Row {row + 1:,}" + " (held out)" * (not trains))
        if self.chips.value == "table":
            self._stack.setCurrentWidget(self.sheet)
            if not trains:
                self.sheet.clearSelection()
            elif not self.sheet.selectionModel().isRowSelected(line):
                self.sheet.selectRow(line)
        elif self.plot is None:
            self._stack.setCurrentWidget(self.gallery)
            rows, names = self.sample.rows, dataset.class_names
            captions = [names[y] for y in dataset.y[rows]] if names else []
            self.gallery.show_captions(captions, (rows == row).tolist())
        else:
            self._stack.setCurrentWidget(self.plot)
            if self._shown is None or self._shown[0] is not network or fine > self._shown[1]:
                self.plot.draw(network, fine)
                self._shown = network, fine
            dots = self.plot.dots.data[self.sample.rows == row]
            ring = Marker.ring()._replace(outline=pen(theme.colours.text, 3))
            self._ring.place(dots["x"], dots["y"], [ring], None, 16 + 10 * (len(dataset) < 20))

    def _pick_line(self, index: QModelIndex) -> None:
        if index.isValid() and self._listed[index.row()] != self._row:
            self.picked.emit(int(self._listed[index.row()]))

    def _pick_point(self, x: float, y: float) -> None:
        assert self.plot is not None
        dots = self.plot.dots.data
        if (at := self.plot.nearest(dots["x"], dots["y"], x, y, pixels=40)) is not None:
            self.picked.emit(int(self.sample.rows[at]))
