"""The look and the manners that every plot shares."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFontMetricsF,
    QHideEvent,
    QMouseEvent,
    QPainter,
    QPixmap,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsGridLayout

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Input
from mlpstudio_app.plots.date_ticks import date_labels, date_ticks
from mlpstudio_app.theme import font, pen, theme
from mlpstudio_app.widgets.hover import HoverCard
from mlpstudio_app.widgets.text import number, raw_value, shortened

Range = tuple[float, float]
MAX_NAMED_TICKS = 12
LABEL_GAP, RIGHT_MARGIN = 6, 15  # pixels


def _round_step(least: float) -> float:
    power = 10.0 ** np.floor(np.log10(least))
    return float(next(each * power for each in (1, 2, 5, 10) if each * power >= least))


class Axis(pg.AxisItem):
    """Ticks in the data's own terms: numbers, categories or dates."""

    column = Input(name="")
    _title: str | None = None

    def __init__(self, side: str) -> None:
        super().__init__(side, maxTickLength=0)
        self.percent = self.whole = self.log = False
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, tickTextOffset=4, hideOverlappingLabels=False)

    def describe(
        self, column: Input | str, *, percent: bool = False, whole: bool = False, log: bool = False
    ) -> None:
        """With `log`, positions on the axis are the base-10 logarithms of the values."""
        column = Input(name=column) if isinstance(column, str) else column
        if (column, percent, whole, log) != (self.column, self.percent, self.whole, self.log):
            self.column, self.percent, self.whole, self.log = column, percent, whole, log
            self.restyle()

    def restyle(self) -> None:
        colours = theme.colours
        self.setPen(pen(colours.line))
        self.setTickPen(pen(colours.faint))
        self.setTextPen(colours.muted)
        self.setTickFont(font(11))
        self.label.setFont(font(12))
        self._title = None
        if self.orientation == "bottom":
            self.setHeight(round(35 * theme.zoom))
        self.resizeEvent()

    def resizeEvent(self, ev: object = None) -> None:
        """Shortens the title to the axis, and centres it."""
        length = self.height() if self.orientation == "left" else self.width()
        title = QFontMetricsF(self.label.font()).elidedText(
            shortened(self.column.name, 80), Qt.TextElideMode.ElideRight, max(length + 12, 60)
        )
        if title != self._title:
            self._title = title
            self.setLabel(html.escape(title), color=theme.colours.muted)
        super().resizeEvent(ev)

    def boundingRect(self) -> QRectF:
        """With room for the labels of ticks at the very ends."""
        area: QRectF = super().boundingRect()
        return area.adjusted(-14, -9, RIGHT_MARGIN * theme.zoom, 9)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        if not high > low:
            return []
        vertical = self.orientation == "left"
        room = (
            28 + size / 25 if vertical else 90 if self.column.kind == "date" else 48
        ) * theme.zoom
        rough = (high - low) / max(size / room, 2)
        if self.column.kind == "date":
            return [date_ticks(low, high, rough)]
        step, overhang = _round_step(rough), 0.0
        if self.column.kind == "number" and not (vertical or self.log or self.percent):
            ends = self.tickStrings([np.ceil(low / step) * step, high // step * step], 1, step)
            per_pixel = (high - low) / max(size, 1)
            widest = max(map(QFontMetricsF(font(11)).horizontalAdvance, ends))
            step = _round_step(max(rough, min((widest + LABEL_GAP) * per_pixel, high - low)))
            overhang = (widest / 2 - RIGHT_MARGIN * theme.zoom) * per_pixel
        if self.whole or self.column.kind != "number" or (self.log and high - low > 2):
            step = max(step, 1)
        if self.column.kind == "category" and high - low <= MAX_NAMED_TICKS:
            step = 1
        ticks = (
            np.arange(np.ceil(low / step), np.floor((high - max(overhang, 0)) / step) + 1) * step
            + 0.0
        )
        if self.log and step < 1 and high - low > 0.7:
            rungs = np.add.outer(np.arange(np.floor(low), high), np.log10([1, 2, 5])).ravel()
            ticks = rungs[(rungs >= low) & (rungs <= high)]
        return [(step, ticks.tolist())]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self.log:
            return [number(10 ** min(value, 300), 2 if spacing > 0.05 else 4) for value in values]
        if self.percent:
            return [f"{100 * value:.4g}%" for value in values]
        if self.column.kind == "number":
            texts = (f"{value:,.10g}".replace("e-0", "e-") for value in values)
            return [text.replace("-", "−") for text in texts]
        if self.column.kind == "date":
            return date_labels(values, spacing)
        letters = 12 if self.orientation == "left" else self.width() / (7 * len(values) + 1)
        return [shortened(raw_value(self.column, value), max(int(letters), 3)) for value in values]


class Plot(pg.GraphicsView):
    """It neither pans nor zooms: its owner sets the ranges. Subclasses supply `facts_at`."""

    clicked = Signal(float, float)  # in the axes' units

    def __init__(self, name: str, grid: bool = False) -> None:
        super().__init__()
        self._fitted = True
        self.scene().sigPrepareForPaint.connect(self._fit_if_resized)  # before the box prepares
        self.across, self.up, self.box = Axis("bottom"), Axis("left"), pg.ViewBox(enableMenu=False)
        self._lay_out()
        self.hover = HoverCard(self)
        self.bounds: tuple[Range, Range] | None = None
        self._pointer: QPoint | None = None
        self.setAccessibleName(name)
        self.setMinimumSize(160, 90)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.box.disableAutoRange()
        self.box.sigResized.connect(self._note_resize)
        if grid:
            self.up.setGrid(60)
        self._style_axes()
        theme.changed.connect(self._follow_theme)

    def _lay_out(self) -> None:
        """pyqtgraph's PlotItem would bring some fifty widgets for menus that we never show."""
        whole, self._arrangement = pg.GraphicsWidget(), (grid := QGraphicsGridLayout())
        whole.setLayout(grid)
        grid.setSpacing(0)
        grid.addItem(self.box, 0, 1)
        grid.setRowStretchFactor(0, 1)
        grid.setColumnStretchFactor(1, 1)
        for axis, place in (self.across, (1, 1)), (self.up, (0, 0)):
            grid.addItem(axis, *place)
            axis.linkToView(self.box)
            axis.setZValue(-1000)
        self.setCentralItem(whole)

    def fit_to_size(self) -> None:
        """The box has another size. A layout may try several, so this waits for the next paint."""

    def _note_resize(self) -> None:
        self._fitted = False

    def _fit_if_resized(self) -> None:
        if not self._fitted:
            self._fitted = True
            self.fit_to_size()

    def _follow_theme(self) -> None:
        """Most plots are on hidden tabs, and can wait."""
        self._restyled = False
        if self.isVisible():
            self._style_axes()

    def showEvent(self, event: QShowEvent) -> None:
        if not self._restyled:
            self._style_axes()
        super().showEvent(event)

    def _style_axes(self) -> None:
        self._restyled = True
        self.setBackground(theme.colours.card)
        self._arrangement.setContentsMargins(0, 7, RIGHT_MARGIN * theme.zoom, 3)
        self.across.restyle()
        self.up.restyle()

    def add(self, item: Any) -> Any:
        self.box.addItem(item, ignoreBounds=True)
        return item

    def show_range(self, across: Range, up: Range) -> None:
        """Axes are slow to draw afresh, so an unchanged range is left alone."""
        if (across, up) != self.bounds and np.isfinite([across, up]).all():
            self.bounds = across, up
            self.box.setRange(xRange=across, yRange=up, padding=0)

    def nearest(self, xs: Array, ys: Array, x: float, y: float, pixels: float = 8) -> int | None:
        """Which of the points lies under the pointer at (x, y)."""
        width, height = self.box.viewPixelSize()
        distance = np.nan_to_num(np.hypot((xs - x) / width, (ys - y) / height), nan=np.inf)
        return int(distance.argmin()) if len(xs) and distance.min() <= pixels else None

    def facts_at(self, x: float, y: float) -> list[str]:
        """The lines of the hover card."""
        return []

    def picture_at(self, x: float, y: float) -> QPixmap | None:
        """The picture on the hover card."""
        return None

    def refresh_hover(self) -> None:
        if self._pointer and (at := self.value_at(self._pointer)):
            self.hover.tell(self._pointer, self.facts_at(*at), self.picture_at(*at))
        else:
            self.hover.hide()

    def value_at(self, pixel: QPoint) -> tuple[float, float] | None:
        in_scene = self.mapToScene(pixel)
        if self.bounds is None or not self.box.sceneBoundingRect().contains(in_scene):
            return None
        point = self.box.mapSceneToView(in_scene)
        return point.x(), point.y()

    def pixel_at(self, x: float, y: float) -> QPoint:
        pixel: QPoint = self.mapFromScene(self.box.mapViewToScene(pg.Point(x, y)))
        return pixel

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position().toPoint()
        self.refresh_hover()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = self.value_at(event.position().toPoint())
        if at and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(*at)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def leaveEvent(self, event: QEvent | QHideEvent) -> None:
        self._pointer = None
        self.hover.hide()

    def hideEvent(self, event: QHideEvent) -> None:
        self.leaveEvent(event)


def padded(values: Array, margin: float = 0.06) -> Range:
    """The range of the finite values, with a margin."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    room = (high - low) * margin or max(abs(high) * 0.05, 0.5)
    return low - room, high + room


def steady(values: Array, before: Range | None) -> Range:
    """The earlier range for as long as it suits the values, since axes are slow to draw."""
    low, high = padded(values, 0.02)
    if before and before[0] <= low and high <= before[1] and high - low > 0.6 * np.ptp(before):
        return before
    return padded(values, 0.1)
