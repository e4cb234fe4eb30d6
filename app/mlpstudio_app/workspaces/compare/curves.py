"""Several runs' curves over the epochs, each perhaps with a band for its spread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen
from PySide6.QtWidgets import QGraphicsPathItem

from mlpstudio.arrays import Array
from mlpstudio.comparison.statistics import Band
from mlpstudio.scores import is_share, metric_title, score_text
from mlpstudio_app.plots.items import Curve
from mlpstudio_app.plots.legend import Entry, Legend
from mlpstudio_app.plots.loss import SMALLEST_LOSS
from mlpstudio_app.plots.plot import Plot, Range
from mlpstudio_app.theme import pen, theme, translucent
from mlpstudio_app.widgets.boxes import Card
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.text import number

BAND_POINTS = 120


def ink(index: int) -> str:
    """The colour of a run or variant. Orange and blue come last, since they mean classes."""
    colours = theme.colours
    classes = (colours.classes[at] for at in (2, 4, 5, 3, 6, 7, 9, 10, 0, 1))
    inks = colours.accent, *classes
    return inks[index % len(inks)]


@dataclass(frozen=True, eq=False)
class Line:
    name: str
    colour: str
    epochs: Array
    values: Array
    band: Band | None = None
    running: Array | None = None  # how many of the band's runs were still training
    dashed: bool = False

    @property
    def stroke(self) -> QPen:
        return pen(self.colour, 1.3 if self.dashed else 2, self.dashed)


class CurvesPlot(Plot):
    def __init__(self) -> None:
        super().__init__("Curves", grid=True)
        self.lines: Sequence[Line] = ()
        self._metric: str | None = None
        self._log = False
        self._items: list[tuple[Curve, QGraphicsPathItem]] = []
        self._drawn: dict[int, object] = {}
        self.across.describe("epoch", whole=True)
        self.setMinimumHeight(70)

    def show_lines(self, lines: Sequence[Line], metric: str | None, log: bool) -> None:
        """Without a `metric`, the values are losses."""
        self.lines = lines = [line for line in lines if np.isfinite(line.values).any()]
        self._metric, self._log = metric, log
        title = metric_title(metric, False) if metric else "loss"
        self.up.describe(title, percent=is_share(metric or "loss"), log=log)
        last = max((float(line.epochs[-1]) for line in lines), default=1)
        step = 10 ** np.floor(np.log10(max(last, 1))) / 2  # round ends keep the axes still
        self.show_range((0, 1.015 * max(np.ceil(last / step) * step, 1)), self._span())
        while len(self._items) < len(lines):
            self._items.append((self.add(Curve()), self.add(QGraphicsPathItem())))
        for at, (curve, band) in enumerate(self._items):
            curve.setVisible(at < len(lines))
            band.setVisible(at < len(lines) and lines[at].band is not None)
            if at < len(lines) and self._drawn.get(at) != (state := (lines[at], self.bounds, log)):
                self._drawn[at] = state
                self._draw(lines[at], curve, band)
        self.refresh_hover()

    def _heights(self, values: Array) -> Array:
        return np.log10(np.maximum(values, SMALLEST_LOSS)) if self._log else values

    def _span(self) -> Range:
        """One run that blows up must not flatten the others."""
        heights = [self._heights(line.values[np.isfinite(line.values)]) for line in self.lines]
        low = min((float(each.min()) for each in heights), default=0)
        high = max((float(each.max()) for each in heights), default=1)
        if self._metric:
            low, high = max(np.floor(low * 10 - 0.1) / 10, -1 if low < 0 else 0), 1
        elif self._log:
            low, high = np.floor(low * 2 - 0.01) / 2, np.ceil(high * 4 + 0.01) / 4
        else:
            start = max((float(each[0]) for each in heights), default=1)
            calmest = min((float(np.median(each)) for each in heights), default=0)
            high = min(high, max(3 * start, 2 * calmest))  # if all blow up, one still shows
            step = 10 ** np.floor(np.log10(max(high, SMALLEST_LOSS))) / 2
            low, high = 0, np.ceil(high / step + 0.01) * step
        margin = 0.035 * (high - low)
        return float(low - margin), float(high + margin)

    def _draw(self, line: Line, curve: Curve, band: QGraphicsPathItem) -> None:
        assert self.bounds is not None
        low, high = self.bounds[1]

        def placed(values: Array) -> Array:
            return self._heights(values).clip(2 * low - high, 2 * high - low)

        curve.show_line(line.epochs, placed(line.values), line.stroke)
        if line.band is not None:
            kept = np.unique(np.linspace(0, len(line.epochs) - 1, BAND_POINTS).astype(int))
            x = np.r_[line.epochs[kept], line.epochs[kept][::-1]]
            y = placed(np.r_[line.band.low[kept], line.band.high[kept][::-1]])
            band.setPath(pg.arrayToQPath(x, y))
            band.setPen(Qt.PenStyle.NoPen)
            band.setBrush(translucent(line.colour, 0.13))
            band.setZValue(-1)

    def _text(self, value: float) -> str:
        return score_text(value, self._metric) if self._metric else number(value, 3)

    def facts_at(self, x: float, y: float) -> list[str]:
        epoch, facts = max(round(x), 0), []
        for line in self.lines:
            if epoch > line.epochs[-1]:
                continue
            at = int(np.abs(line.epochs - epoch).argmin())
            text = f"{line.name}: {self._text(line.values[at])}"
            if line.band is not None:
                text += f" ({self._text(line.band.low[at])} to {self._text(line.band.high[at])})"
            if line.running is not None and line.running[at] < line.running[0]:
                text += f", {line.running[0] - line.running[at]} stopped"
            facts.append(text)
        return [f"Epoch {epoch:,}", *facts] if facts else []


class CurvesCard(Card):
    """`lines` gives what to draw, by the switches `score` and `training`."""

    def __init__(self, title: str, lines: Callable[[], Sequence[Line]], both: bool = False) -> None:
        """With `both`, training and validation are always drawn together."""
        super().__init__()
        self._title, self._lines, self._both = title, lines, both
        self.scored_by, self.validated = "accuracy", True
        self.plot, self.key = CurvesPlot(), Legend()
        self.training = Button("Training", "Plot the training rows' curves instead.", "chip")
        self.score = Button("Accuracy", "Plot the score instead of the loss.", "chip")
        self.log = Button("Log", "Spread out the small losses at the end of a run.", "chip")
        for chip in self.training, self.score, self.log:
            chip.clicked.connect(self.refresh)
            self.header.addWidget(chip)
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.key)

    @property
    def shows_training(self) -> bool:
        return self.training.isChecked() or not self.validated

    def refresh(self) -> None:
        scored = self.score.isChecked()
        self.score.setText(metric_title(self.scored_by))
        self.log.setEnabled(not scored)
        self.training.setVisible(self.validated and not self._both)
        part = "" if self._both else "training " if self.shows_training else "validation "
        figure = metric_title(self.scored_by, False) if scored else "loss"
        title = f"{self._title} {part}{figure}".strip()
        self.title.setText(title[0].upper() + title[1:])
        metric = self.scored_by if scored else None
        self.plot.show_lines(self._lines(), metric, self.log.isChecked() and not scored)
        entries = [Entry(line.name, line.stroke) for line in self.plot.lines]
        banded = any(line.band is not None for line in self.plot.lines)
        self.key.show_entries(entries + [Entry("shaded: lowest to highest run")] * banded)
