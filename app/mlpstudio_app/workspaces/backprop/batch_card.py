"""What each row of the next batch asks of one parameter, and what the step then does to it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Signal

from mlpstudio.analysis.trace import NextStep
from mlpstudio.analysis.update_formulas import Update
from mlpstudio.arrays import Array
from mlpstudio.plurals import counted
from mlpstudio_app.plots.items import Curve
from mlpstudio_app.plots.legend import Entry, Legend
from mlpstudio_app.plots.plot import Plot, padded
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.boxes import Card
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.sheet import Cell, Sheet
from mlpstudio_app.widgets.text import label
from mlpstudio_app.widgets.typesetting.figures import digits_apart, figure
from mlpstudio_app.workspaces.backprop.inks import gradient_ink

MAX_BARS = 200


class RowGradients(Plot):
    def __init__(self) -> None:
        super().__init__("Each row's gradient", grid=True)
        self.across.describe("place in the batch", whole=True)
        self.up.describe("gradient")
        self.rows, self.gradients = np.zeros(0, int), np.zeros(0)
        self._bars = self.add(pg.BarGraphItem(x=[0], height=[0], width=0.7, pen=pg.mkPen(None)))
        self._mean: Curve = self.add(Curve())

    def draw(self, rows: Array, update: Update) -> None:
        self.gradients = update.row_gradients[:MAX_BARS]
        self.rows, count = rows[: len(self.gradients)], len(self.gradients)
        heights = np.nan_to_num(np.append(self.gradients, update.mean_gradient)).clip(-1e30, 1e30)
        across = 0.4, count + 0.6
        self._bars.setOpts(x=np.arange(1, count + 1), height=heights[:-1], brush=gradient_ink())
        self._mean.show_line(np.array(across), heights[[-1, -1]], pen(theme.colours.text, 2))
        self.show_range(across, padded(np.append(heights, 0), 0.1))

    def place_at(self, x: float) -> int | None:
        return round(x) - 1 if 1 <= round(x) <= len(self.rows) else None

    def facts_at(self, x: float, y: float) -> list[str]:
        if (at := self.place_at(x)) is None:
            return []
        gradient = figure(float(self.gradients[at]), 6)
        return [f"Row {self.rows[at] + 1:,}", f"gradient: {gradient}", "Click to follow this row"]


class BatchCard(Card):
    picked = Signal(int)  # a place in the batch

    def __init__(self) -> None:
        super().__init__("The next batch")
        self.plot, self._key, self.ledger = RowGradients(), Legend(), Sheet("The change", 26)
        self.make = Button(
            "Make this step", "Train on this batch: the very step on show.", "primary"
        )
        self.made = label(look="small", wrap=True)
        self.ledger.horizontalHeader().hide()
        self.ledger.horizontalHeader().setStretchLastSection(False)
        for widget, stretch in (self.plot, 1), (self._key, 0), (self.ledger, 1), (self.made, 0):
            self.body.addWidget(widget, stretch)
        self.body.addWidget(self.make)
        for each in self.ledger, self.made, self.make:  # or they would add to the least height
            each.hide()
        self.plot.clicked.connect(self._pick)

    def draw(self, rows: Array, update: Update, averaging: bool) -> None:
        """`rows` are the batch's rows of the data."""
        for widget in self.plot, self._key:
            widget.setVisible(averaging)
        for each in self.ledger, self.make:
            each.setVisible(not averaging)
        self.made.setVisible(not averaging and bool(self.made.text()))
        self.title.setText(
            f"Next batch: {counted(len(rows), 'row')}" if averaging else "What moves it"
        )
        if not averaging:
            self._draw_ledger(update)
            return
        self.plot.draw(rows, update)
        shown = len(self.plot.rows)
        bars = "each row" if shown == len(rows) else f"the first {shown} rows"
        mean = Entry(f"mean {figure(update.mean_gradient)}", pen(theme.colours.text, 2))
        self._key.show_entries([Entry(bars, pen(gradient_ink(), 5)), mean])

    def note_last(self, made: NextStep | None, step: NextStep, index: int) -> None:
        """Says what the step that was made did, if the network now stands where it ended."""
        self.made.clear()
        if made is not None and np.array_equal(made.new, step.old):
            old, new = float(made.old[index]), float(made.new[index])
            change = " to ".join(figure(each, digits_apart(old, new)) for each in (old, new))
            self.made.setText(f"The last step took it from {change}. Above is the next one.")

    def _draw_ledger(self, update: Update) -> None:
        digits = digits_apart(update.old, update.new)
        moves = {
            "the gradient": -update.rate * update.mean_gradient,
            "the penalty": -update.rate * (update.from_l1 + update.from_l2),
            "the optimizer": update.from_optimizer,
        }
        inks = gradient_ink(), "", ""
        self.ledger.show_rows(
            ["Part", "Size"],
            [
                [Cell("old value", bold=True), Cell(figure(update.old, digits), bold=True)],
                *(
                    [Cell(name), Cell("+" * (move > 0) + figure(move), ink)]
                    for (name, move), ink in zip(moves.items(), inks)
                ),
                [Cell("new value", bold=True), Cell(figure(update.new, digits), bold=True)],
            ],
        )
        header = self.ledger.horizontalHeader()  # where room is short, the words give way
        header.setSectionResizeMode(0, header.ResizeMode.Stretch)
        header.setSectionResizeMode(1, header.ResizeMode.Fixed)
        self.ledger.resizeColumnToContents(1)

    def _pick(self, x: float, y: float) -> None:
        if (at := self.plot.place_at(x)) is not None:
            self.picked.emit(at)
