"""Loss or score over the epochs."""

import math

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QPen

from mlpstudio.arrays import Array
from mlpstudio.files.contents import SideRun
from mlpstudio.scores import is_share, metric_title, score_text
from mlpstudio_app.plots.items import CURVE_POINTS, Curve, Dots, Marker, extremes
from mlpstudio_app.plots.legend import Entry
from mlpstudio_app.plots.plot import Plot, Range
from mlpstudio_app.state.branches import MAX_ABANDONED
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.theme import font, pen, theme, translucent
from mlpstudio_app.widgets.text import number, shortened

SMALLEST_LOSS = 1e-12  # where the log scale ends, so that a loss of 0 still shows
LABELLED_MARKS = 3
LONG_RUN = 20_000


class LossPlot(Plot):
    sought = Signal(float)  # the epoch under a click or a drag
    frame: Frame

    def __init__(self) -> None:
        super().__init__("Loss plot", grid=True)
        self.shows_score = self.log = False
        self.floor: float | None = None
        self._dragging = False
        self.faint: list[Curve] = [self.add(Curve()) for _ in range(MAX_ABANDONED)]
        self.cursor_line: Curve = self.add(Curve())
        self.floor_line: Curve = self.add(Curve())
        self.mark_lines: Curve = self.add(Curve())
        self.train: Curve = self.add(Curve())
        self.validation: Curve = self.add(Curve())
        self.best: Dots = self.add(Dots())
        self._labels = [self.add(pg.TextItem()) for _ in range(LABELLED_MARKS)]
        self._background: object = None
        self._drawn: object = None
        self._kept: dict[int, tuple[object, int, Array]] = {}
        self._others: list[tuple[str, Array]] = []
        self._faint_lines: dict[bool, list[tuple[Array, Array]]] = {}
        self.across.describe("epoch", whole=True)

    @property
    def _logarithmic(self) -> bool:
        return self.log and not self.shows_score

    def heights(self, values: Array) -> Array:
        """Where these losses or scores lie on the vertical axis."""
        return np.log10(np.maximum(values, SMALLEST_LOSS)) if self._logarithmic else values

    def show_abandoned(self, runs: tuple[SideRun, ...]) -> None:
        """Each as one faint curve: on the validation rows, if there are any. `draw` comes next."""
        self._others = [(run.name, run.contents.arrays["history"]) for run in runs[-MAX_ABANDONED:]]
        self._faint_lines = {shows_score: [] for shows_score in (False, True)}
        for _, table in self._others:
            for shows_score, values in zip((False, True), table.T[-2:]):
                epochs = extremes(values, CURVE_POINTS // 2)
                self._faint_lines[shows_score].append((epochs, values[epochs]))
        self._drawn = self._background = None

    def draw(self, frame: Frame) -> None:
        """While only the cursor moves, the curves are left alone."""
        self.frame = frame
        run = frame.timeline.latest, frame.epoch_limit, frame.marks, self.floor
        state = run, self.shows_score, self.log, theme.look
        if state != self._drawn:
            self._drawn = state
            self._draw_curves(frame)
        self.cursor_line.setVisible(frame.rewound)
        if frame.rewound and self.bounds:
            line = np.full(2, frame.epoch), np.array(self.bounds[1])
            self.cursor_line.show_line(*line, pen(theme.colours.text, 1.3))
        self.refresh_hover()

    def _faint(self) -> list[tuple[Array, Array]]:
        lines = self._faint_lines.get(self.shows_score, [])
        return [(epochs, self.heights(values)) for epochs, values in lines]

    def _thinned(self, frame: Frame, column: int) -> Array:
        """The epochs to draw. A very long run is thinned anew only when it has grown by 1%."""
        values = frame.curves[:, column]
        history, length, epochs = self._kept.get(column, (None, 0, np.zeros(0, int)))
        if history is frame.model.history and LONG_RUN < length <= len(values) < 1.01 * length:
            return np.append(epochs, len(values) - 1)
        epochs = extremes(values, CURVE_POINTS)
        self._kept[column] = frame.model.history, len(values), epochs
        return epochs

    def _draw_curves(self, frame: Frame) -> None:
        metric = frame.model.history.metric
        percent = self.shows_score and is_share(metric)
        title = metric_title(metric, False) if self.shows_score else "loss"
        self.up.describe(title, percent=percent, log=self._logarithmic)
        lines = []
        for column in range(self.shows_score, frame.curves.shape[1], 2):
            values, epochs = frame.curves[:, column], self._thinned(frame, column)
            lines.append((epochs, self.heights(values[epochs])))
        # A run is often left for going wrong, so only its better end may stretch the axis.
        better = np.fmax if self.shows_score else np.fmin
        reached = [better.reduce(heights, keepdims=True) for _, heights in self._faint()]
        low, high = self._span(np.concatenate([heights for _, heights in lines] + reached))
        last = max(len(table) - 1 for table in (frame.curves, *(each for _, each in self._others)))
        end = max(frame.epoch_limit, last, 1)
        self.show_range((-0.015 * end, 1.015 * end), (low, high))
        inks = theme.colours.training, theme.colours.accent
        for curve, (epochs, heights), ink in zip((self.train, self.validation), lines, inks):
            curve.show_line(epochs, heights.clip(2 * low - high, 2 * high - low), pen(ink, 2))
        self.validation.setVisible(len(lines) > 1)
        background = (
            self.bounds,
            self.floor,
            frame.marks,
            self.shows_score,
            theme.look,
        )
        if background != self._background:
            self._background = background
            self._draw_background()
        best = self.heights(frame.curves[frame.best_epoch, -1 if self.shows_score else -2, None])
        self.best.move(np.array([frame.best_epoch]), best)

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
            high = high if high > SMALLEST_LOSS else 0.9
            step = 10 ** math.floor(math.log10(high)) / 2
            low, high = 0, math.ceil(high / step + 0.01) * step
        margin = 0.035 * (high - low)
        return low - margin, high + margin

    def _draw_background(self) -> None:
        assert self.bounds is not None
        (across, (low, high)), colours = self.bounds, theme.colours
        self.best.place(np.zeros(1), np.zeros(1), [self._best_marker()], None, 10)
        faint = self._faint()
        for at, curve in enumerate(self.faint):
            curve.setVisible(at < len(faint))
        for curve, (epochs, heights) in zip(self.faint, faint):
            curve.show_line(epochs, heights.clip(2 * low - high, 2 * high - low), self._faint_pen())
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

    def _faint_pen(self) -> QPen:
        colours = theme.colours
        ink = colours.accent if self.frame.curves.shape[1] > 2 else colours.muted
        return pen(translucent(ink, 0.45), 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        inside = self.value_at(event.position().toPoint()) is not None
        self._dragging = inside and event.button() == Qt.MouseButton.LeftButton
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging and event.buttons() & Qt.MouseButton.LeftButton:
            place = self.box.mapSceneToView(self.mapToScene(event.position().toPoint()))
            self.sought.emit(max(place.x(), 0))
        super().mouseMoveEvent(event)

    def _best_marker(self) -> Marker:
        return Marker.of(theme.colours.text, "d")

    def facts_at(self, x: float, y: float) -> list[str]:
        assert self.bounds is not None
        frame, epoch = self.frame, min(max(round(x), 0), len(self.frame.curves) - 1)
        metric, figures = frame.model.history.metric, frame.curves[epoch].reshape(-1, 2).tolist()
        lines = [f"Epoch {epoch:,}" + " (the best)" * (epoch == frame.best_epoch)]
        for part, (loss, value) in zip(("training", "validation"), figures):
            score = f"{metric_title(metric, False)} {score_text(value, metric)}"
            lines.append(f"{part}: loss {number(loss)}, {score}")
        for name, table in self._others:
            if 0 <= round(x) < len(table):
                lines.append(f"{name}: loss {number(table[round(x), -2])} at {round(x):,}")
        if self.floor is not None:
            lines.append(f"noise floor, the best loss to expect: {number(self.floor)}")
        near = (mark for mark in frame.marks if abs(mark.epoch - x) <= self.bounds[0][1] / 50)
        return lines + [f"at epoch {mark.epoch:,}: {mark.text}" for mark in near][-4:]

    def key(self) -> list[Entry]:
        colours = theme.colours
        monitor = self.frame.model.trainer.monitor
        sample = f", {monitor.curve_examples.count:,}-row sample" * monitor.sampled
        entries = [Entry("training" + sample, pen(colours.training, 2))]
        if self.frame.curves.shape[1] > 2:
            entries.append(Entry("validation", pen(colours.accent, 2)))
        entries.append(Entry("best", self._best_marker()))
        if self._others:
            entries.append(Entry("left behind", self._faint_pen()))
        if self._shows_floor:
            entries.append(Entry("noise floor", pen(colours.classes[2], 1.3, dashed=True)))
        return entries
