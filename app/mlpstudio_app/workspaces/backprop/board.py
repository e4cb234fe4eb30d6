"""The board that shows formulas, and tells which of their quantities the pointer is on."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from mlpstudio.analysis.backprop.formula import Formula, Quantity
from mlpstudio_app.theme import font, theme
from mlpstudio_app.widgets.hover import HoverCard
from mlpstudio_app.widgets.typesetting.boxes import EM
from mlpstudio_app.widgets.typesetting.figures import figure
from mlpstudio_app.workspaces.backprop.matrices import typeset_matrices
from mlpstudio_app.workspaces.backprop.meanings import meaning
from mlpstudio_app.workspaces.backprop.page import Page, largest_page
from mlpstudio_app.workspaces.backprop.stages import Working
from mlpstudio_app.workspaces.backprop.typeset import Equation, folded, typeset

LEGIBLE = 21  # pixels


class Board(QWidget):
    pointed = Signal(object)  # the Quantity under the pointer, or None
    picked = Signal(object)  # a Quantity

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self.setAccessibleName("Formulas")
        self.setMinimumSize(300, 110)
        self.hover = HoverCard(self)
        self.formulas: Sequence[Working] = ()
        self.message = ""
        self.type_size = 0.0
        self.places: list[tuple[Quantity, QRectF]] = []
        self._equations: list[Equation] = []
        self._marked: Quantity | None = None
        self._pointed: Quantity | None = None
        self._steady = self._folded = False

    def show_formulas(
        self, formulas: Sequence[Working], marked: Quantity | None = None, steady: bool = False
    ) -> None:
        """`marked` gets a tint. A `steady` board never grows its type, so that it does not pulse
        while the numbers run."""
        same_kinds = [each.key for each in formulas] == [each.key for each in self.formulas]
        self._steady = steady and same_kinds
        self.formulas, self._marked, self.message = formulas, marked, ""
        self.setAccessibleDescription("" if steady else "\n".join(map(str, formulas)))
        self._fit()

    def show_message(self, text: str) -> None:
        self.show_formulas([])
        self.message = text

    def _fit(self) -> None:
        """Sums and matrices give up entries before the type gets too small for a projector."""
        self._equations, self.places = [], []
        self.update()
        if not self.formulas:
            return
        if self._steady:
            self._equations, page = self._set(self._folded, self.type_size)
        else:
            (self._equations, page), self._folded = self._set(False, EM), False
            if page.size < LEGIBLE * theme.zoom:
                equations, shorter = self._set(True, EM)
                if shorter.size > 1.12 * page.size:
                    self._equations, page, self._folded = equations, shorter, True
        self._page, self.type_size = page, page.size
        self.places = [(each, page.view.mapRect(area)) for each, area in page.box.quantities()]

    def _set(self, fold: bool, largest: float) -> tuple[list[Equation], Page]:
        equations = [
            typeset(folded(each, self._marked) if fold else each)
            if isinstance(each, Formula)
            else typeset_matrices(each, self._marked, fold)
            for each in self.formulas
        ]
        return equations, largest_page(equations, self.size(), largest)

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
            for equation, place in zip(self._equations, self._page.titles):
                title, metrics = equation.title, painter.fontMetrics()
                if place.height() < 2 * metrics.height():
                    title = metrics.elidedText(
                        title, Qt.TextElideMode.ElideRight, int(place.width())
                    )
                painter.drawText(place, flags, title)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.accent_soft))
            tinted = [each.symbol for each in (self._marked, self._pointed) if each]
            for quantity, area in self.places:
                if quantity.symbol in tinted:
                    painter.drawRoundedRect(area.adjusted(-2, -2, 2, 1), 5, 5)
            painter.setTransform(self._page.view, combine=True)
            self._page.box.paint(painter)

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
