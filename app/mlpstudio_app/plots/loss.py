"""Loss or score over the epochs."""

import math

import numpy as np
import pyqtgraph as pg

from mlpstudio.arrays import Array
from mlpstudio_app.plots.items import CURVE_POINTS, Curve, Dots, Marker, extremes
from mlpstudio_app.plots.legend import Entry
from mlpstudio_app.plots.plot import Plot, Range
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.theme import font, pen, theme
from mlpstudio_app.widgets.text import metric_title, number, score, shortened

SMALLEST_LOSS = 1e-12  # where the log scale ends, so that a loss of 0 still shows
LABELLED_MARKS = 3


class LossPlot(Plot):
    frame: Frame

    def __init__(self) -> None:
        super().__init__("Loss plot", grid=True)
        self.shows_score = self.log = False
        self.floor: float | None = None
        self.floor_line: Curve = self.add(Curve())
        self.mark_lines: Curve = self.add(Curve())
        self.train: Curve = self.add(Curve())
        self.validation: Curve = self.add(Curve())
        self.best: Dots = self.add(Dots())
        self._labels = [self.add(pg.TextItem()) for _ in range(LABELLED_MARKS)]
        self._background: object = None
        self.across.describe("epoch", whole=True)

    @property
    def _logarithmic(self) -> bool:
        return self.log and not self.shows_score

    def heights(self, values: Array) -> Array:
        """Where these losses or scores lie on the vertical axis."""
        return np.log10(np.maximum(values, SMALLEST_LOSS)) if self._logarithmic else values

    def draw(self, frame: Frame) -> None:
        self.frame, metric = frame, frame.model.history.metric
        percent = self.shows_score and metric == "accuracy"
        title = metric_title(metric, False) if self.shows_score else "loss"
        self.up.describe(title, percent=percent, log=self._logarithmic)
        lines = []
        for values in frame.curves.T[self.shows_score :: 2]:
            epochs = extremes(values, CURVE_POINTS)
            lines.append((epochs, self.heights(values[epochs])))
        low, high = self._span(np.concatenate([heights for _, heights in lines]))
        self.show_range((0, 1.015 * max(frame.epoch_limit, len(frame.curves) - 1, 1)), (low, high))
        inks = theme.colours.training, theme.colours.accent
        for curve, (epochs, heights), ink in zip((self.train, self.validation), lines, inks):
            curve.show_line(epochs, heights.clip(2 * low - high, 2 * high - low), pen(ink, 2))
        self.validation.setVisible(len(lines) > 1)
        background = (
            self.bounds,
            self.floor,
            frame.marks,
            self.shows_score,
            theme.colours,
            theme.zoom,
        )
        if background != self._background:
            self._background = background
            self._draw_background()
        best = self.heights(frame.curves[frame.best_epoch, -1 if self.shows_score else -2, None])
        self.best.move(np.array([frame.best_epoch]), best)
        self.refresh_hover()

    def _span(self, heights: Array) -> Range:
        """Round ends, so that the axis seldom moves."""
        if self.floor is not None and not self.shows_score and self.floor > SMALLEST_LOSS:
            heights = np.append(heights, self.heights(np.array(self.floor)))
        heights = heights[np.isfinite(heights)]
        low, high = (float(heights.min()), float(heights.max())) if heights.size else (0, 1)
        if self.shows_score:
            low, high = max(math.floor(low * 10 - 0.1) / 10, -1 if low < 0 else 0), 1
        elif self.log:
            low, high = math.floor(low * 2 - 0.01) / 2, math.ceil(high * 4 + 0.01) / 4
        else:
            step = 10 ** math.floor(math.log10(max(high, SMALLEST_LOSS))) / 2
            low, high = 0, math.ceil(high / step + 0.01) * step
        margin = 0.035 * (high - low)
        return low - margin, high + margin

    def _draw_background(self) -> None:
        assert self.bounds is not None
        (across, (low, high)), colours = self.bounds, theme.colours
        self.best.place(np.zeros(1), np.zeros(1), [self._best_marker()], None, 10)
        self.floor_line.setVisible(self._shows_floor)
        floor = self.heights(np.full(2, self.floor or 0.0))
        self.floor_line.show_line(
            np.array(across), floor, pen(colours.classes[2], 1.3, dashed=True)
        )
        marks = self.frame.marks[-CURVE_POINTS // 3 :]
        epochs = np.repeat([float(mark.epoch) for mark in marks], 3)
        heights = np.tile([low, high, np.nan], len(marks))
        self.mark_lines.show_line(epochs, heights, pen(colours.faint, 1, dashed=True))
        latest = marks[-LABELLED_MARKS:]
        for line, label in enumerate(self._labels):
            label.setVisible(line < len(latest))
            if line < len(latest):
                label.setText(shortened(latest[line].text, 24), colours.muted)
                label.setFont(font(11))
                label.setAnchor((latest[line].epoch > across[1] / 2, -0.7 * line))
                label.setPos(latest[line].epoch, high)

    @property
    def _shows_floor(self) -> bool:
        return self.floor is not None and not self.shows_score

    def _best_marker(self) -> Marker:
        return Marker.of(theme.colours.text, "d")

    def facts_at(self, x: float, y: float) -> list[str]:
        assert self.bounds is not None
        frame, epoch = self.frame, min(max(round(x), 0), len(self.frame.curves) - 1)
        metric, figures = frame.model.history.metric, frame.curves[epoch].reshape(-1, 2).tolist()
        lines = [f"Epoch {epoch:,}" + " (the best)" * (epoch == frame.best_epoch)]
        for part, (loss, value) in zip(("training", "validation"), figures):
            lines.append(
                f"{part}: loss {number(loss)}, {metric_title(metric, False)} {score(value, metric)}"
            )
        if self.floor is not None:
            lines.append(f"noise floor, the best loss to expect: {number(self.floor)}")
        near = (mark for mark in frame.marks if abs(mark.epoch - x) <= self.bounds[0][1] / 50)
        return lines + [f"at epoch {mark.epoch:,}: {mark.text}" for mark in near][-4:]

    def key(self) -> list[Entry]:
        colours = theme.colours
        entries = [Entry("training", pen(colours.training, 2))]
        if self.frame.curves.shape[1] > 2:
            entries.append(Entry("validation", pen(colours.accent, 2)))
        entries.append(Entry("best", self._best_marker()))
        if self._shows_floor:
            entries.append(Entry("noise floor", pen(colours.classes[2], 1.3, dashed=True)))
        return entries
