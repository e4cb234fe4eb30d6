"""Formulas one under the other with their equals signs in line, as large as there is room for."""

from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from mlpstudio.analysis.formula import Formula, Quantity
from mlpstudio_app.theme import font, theme
from mlpstudio_app.widgets.hover import HoverCard
from mlpstudio_app.workspaces.backprop.boxes import AXIS, EM, Box, line, placed, space, word
from mlpstudio_app.workspaces.backprop.inks import figure
from mlpstudio_app.workspaces.backprop.meanings import meaning
from mlpstudio_app.workspaces.backprop.typeset import Equation, typeset

TITLES = 124  # the width of the margin that names each formula
SIZES = (44, 40, 36, 33, 30, 28, 26, 24, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 10, 8)
LEADING, BETWEEN = 0.14 * EM, 0.3 * EM


def arrange(equations: Sequence[Equation], width: float) -> tuple[Box, list[float]]:
    """The page, and the baseline at which each equation starts on it."""
    equals = line([space(0.35), word("=", theme.colours.text), space(0.35)])
    left = max(each.left.width for each in equations)
    room = width - left
    spans = [[equals.width + sum(b.width for b in side) for side in e.sides] for e in equations]
    short = [each for each in spans if sum(each) <= room]
    # The later equals signs of the one-line equations share columns too, if those fit.
    shared = [max(each) for each in zip_longest(*(s for s in short if len(s) > 2), fillvalue=0.0)]
    inside: list[tuple[float, float, Box]] = []
    baselines, y = [], 0.0
    for equation, own in zip(equations, spans):
        tabs = shared if own in short and len(own) > 2 and sum(shared) <= room else own
        for at, each in enumerate(_lines(equation, equals, tabs, room)):
            y += max(each.above, 0 if at else equation.left.above)
            inside.append((left, y, each))
            if not at:
                inside.append((left - equation.left.width, y, equation.left))
                baselines.append(y)
            y += max(each.below, 0 if at else equation.left.below) + LEADING
        y += BETWEEN
    return placed(*inside), baselines


def _lines(equation: Equation, equals: Box, tabs: list[float], room: float) -> list[Box]:
    """It breaks at an equals sign if it must, and between terms only if it still must."""
    lines: list[list[Box]] = [[]]
    used = 0.0
    for side, tab in zip(equation.sides, tabs):
        if used and used + tab > room:
            lines.append([])
            used = 0
        end = used + tab
        for box in equals, *side:
            if used > equals.width and used + box.width > room + 1:
                lines.append([Box(equals.width)])
                used, end = equals.width, 0
            lines[-1].append(box)
            used += box.width
        if end > used:
            lines[-1].append(Box(end - used))
            used = end
    return [line(each) for each in lines]


class Board(QWidget):
    pointed = Signal(object)  # the Quantity under the pointer, or None
    picked = Signal(object)  # a Quantity

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self.setAccessibleName("Formulas")
        self.setMinimumSize(300, 110)
        self.hover = HoverCard(self)
        self.formulas: Sequence[Formula] = ()
        self.message = ""
        self.type_size = 0.0
        self.places: list[tuple[Quantity, QRectF]] = []
        self._equations: list[Equation] = []
        self._marked: Quantity | None = None
        self._pointed: Quantity | None = None
        self._steady = False

    def show_formulas(
        self, formulas: Sequence[Formula], marked: Quantity | None = None, steady: bool = False
    ) -> None:
        """`marked` gets a tint. A `steady` board never grows its type, so that it does not pulse
        while the numbers run."""
        self.formulas, self._marked, self._steady, self.message = formulas, marked, steady, ""
        self._equations = [typeset(each) for each in formulas]
        self.setAccessibleDescription("" if steady else "\n".join(map(str, formulas)))
        self._fit()

    def show_message(self, text: str) -> None:
        self.show_formulas([])
        self.message = text

    def _fit(self) -> None:
        self.places = []
        self.update()
        if not self._equations:
            return
        margin = TITLES * theme.zoom
        width, height = self.width() - margin - 4, self.height() - 4
        least = sum(each.left.above + each.left.below for each in self._equations)
        largest = min(height * EM / least, self.type_size if self._steady else EM) or EM
        for size in [each for each in SIZES if each <= largest] or SIZES[-1:]:
            scale = size / EM
            self._page, self._baselines = arrange(self._equations, width / scale)
            if self._page.below * scale <= height and self._page.width * scale <= width + 1:
                break
        self.type_size = size
        top = (self.height() - self._page.below * scale) / 2
        self._view = QTransform(scale, 0, 0, scale, margin, top)
        self.places = [(each, self._view.mapRect(area)) for each, area in self._page.quantities()]

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font(12))
            painter.setPen(QColor(colours.muted))
            if not self._equations:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self.message)
                return
            flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
            for equation, baseline in zip(self._equations, self._baselines):
                middle = self._view.dy() + (baseline - AXIS) * self._view.m22()
                place = QRectF(0, middle - 50, self._view.dx() - 10, 100)
                painter.drawText(place, flags, equation.title)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.accent_soft))
            tinted = [each.symbol for each in (self._marked, self._pointed) if each]
            for quantity, area in self.places:
                if quantity.symbol in tinted:
                    painter.drawRoundedRect(area.adjusted(-2, -2, 2, 1), 5, 5)
            painter.setTransform(self._view, combine=True)
            self._page.paint(painter)

    def _quantity_at(self, event: QMouseEvent) -> Quantity | None:
        return next((each for each, area in self.places if area.contains(event.position())), None)

    def _point_at(self, quantity: Quantity | None) -> None:
        if quantity != self._pointed:
            self._pointed = quantity
            self.pointed.emit(quantity)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        quantity = self._quantity_at(event)
        self._point_at(quantity)
        lines = [meaning(quantity), figure(quantity.value, 7)] if quantity else []
        self.hover.tell(event.position().toPoint(), lines)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if quantity := self._quantity_at(event):
            self.leaveEvent(event)
            self.picked.emit(quantity)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)
        self.hover.hide()

    def hideEvent(self, event: QEvent) -> None:
        self.leaveEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._steady = False
        self._fit()
