"""Parameters' values over the epochs."""

import numpy as np
from PySide6.QtCore import Signal

from mlpstudio.analysis.parts import part_of
from mlpstudio.arrays import Array
from mlpstudio_app.plots.diagram.naming import Names
from mlpstudio_app.plots.items import Curve
from mlpstudio_app.plots.legend import Entry, Legend
from mlpstudio_app.plots.plot import Plot, padded
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.boxes import Card
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.text import number

MAX_CURVES = 8
INKS = (2, 3, 5, 6, 8, 9, 10, 7)  # class colours, without the two that mean a weight's sign


def ink_of(curve: int) -> str:
    return theme.colours.of_class(INKS[curve])


class ParameterCurves(Plot):
    def __init__(self) -> None:
        super().__init__("Parameters over the epochs", grid=True)
        self.across.describe("epoch", whole=True)
        self.up.describe("value")
        self.cursor_line: Curve = self.add(Curve())
        self.curves: list[Curve] = [self.add(Curve()) for _ in range(MAX_CURVES)]
        self.names: list[str] = []
        self.epochs: Array = np.zeros(1)
        self.values: Array = np.zeros((1, 0))

    def draw(self, frame: Frame, named: dict[int, str]) -> None:
        """`named` holds a name for each index into the parameters."""
        self.names, indices = list(named.values()), list(named)
        self.epochs = np.array(frame.timeline.epochs, float)
        self.values = frame.timeline.curves(indices).astype(float)
        if frame.epoch > self.epochs[-1]:
            self.epochs = np.append(self.epochs, frame.epoch)
            self.values = np.vstack([self.values, frame.network.parameters[indices]])
        low, high = padded(self.values, 0.08)
        step = 10 ** np.floor(np.log10(high - low)) / 2  # round ends, so that the axis seldom moves
        span = float(np.floor(low / step) * step), float(np.ceil(high / step) * step)
        self.show_range((0, 1.015 * max(frame.epoch_limit, frame.end, 1)), span)
        for at, curve in enumerate(self.curves):
            curve.setVisible(at < len(indices))
            if at < len(indices):
                curve.show_line(self.epochs, self.values[:, at], pen(ink_of(at), 2))
        self.cursor_line.setVisible(frame.rewound)
        if frame.rewound:
            stroke = pen(theme.colours.muted, 1.3, dashed=True)
            self.cursor_line.show_line(np.full(2, frame.epoch), np.array(span), stroke)
        self.refresh_hover()

    def facts_at(self, x: float, y: float) -> list[str]:
        at = np.abs(self.epochs - x).argmin()
        values = (f"{name}: {number(value)}" for name, value in zip(self.names, self.values[at]))
        return [f"Epoch {number(self.epochs[at], 6)}", *values]


class CurvesCard(Card):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__("Over the epochs")
        self.plot, self._key = ParameterCurves(), Legend()
        self.keep = Button("Keep", "Keep these curves while you choose other parameters.", "link")
        self.clear = Button("Clear", "Show only the two chosen parameters.", "link")
        self.kept: list[int] = []
        self._shown: list[int] = []
        self.header.addWidget(self.keep)
        self.header.addWidget(self.clear)
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self._key)
        self.keep.clicked.connect(lambda: self._hold(self._shown))
        self.clear.clicked.connect(lambda: self._hold([]))

    def draw(self, frame: Frame, chosen: list[int], names: Names) -> None:
        self._shown = list(dict.fromkeys([*chosen, *self.kept]))[:MAX_CURVES]
        named = {at: names.of(part_of(frame.network, at)) for at in self._shown}
        self.plot.draw(frame, named)
        self._key.show_entries(
            Entry(name.removeprefix("weight "), pen(ink_of(at), 2))
            for at, name in enumerate(named.values())
        )
        self.keep.setVisible(not set(chosen) <= set(self.kept))
        self.clear.setVisible(bool(self.kept))

    def _hold(self, indices: list[int]) -> None:
        self.kept = indices
        self.changed.emit()
