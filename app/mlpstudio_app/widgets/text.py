"""Labels and number formats. Qt renders HTML wherever it can, so users' text passes through here."""

import html
import math

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget


def tip(*lines: str) -> str:
    """A tooltip that shows these lines exactly as they are."""
    body = "<br>".join(html.escape(line) for line in lines)
    wrapping = "pre" if max(map(len, lines), default=0) <= 70 else "pre-wrap"
    return f"<p style='white-space:{wrapping}'>{body}</p>"


def describe(widget: QWidget, name: str, about: str) -> None:
    widget.setAccessibleName(name)
    widget.setToolTip(tip(about))


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    result = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setText(text)
    result.setProperty("look", look)
    return result


class ElidedLabel(QLabel):
    """One line that ends in an ellipsis instead of widening its layout."""

    def __init__(self, look: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", look)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def minimumSizeHint(self) -> QSize:
        return QSize(20, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment() | Qt.AlignmentFlag.AlignVCenter, text)


def number(value: float, digits: int = 4) -> str:
    if math.isnan(value):
        return "–"
    large = 10**digits <= abs(value) < 1e12
    return f"{value:,.0f}" if large else f"{value:.{digits}g}".replace("e-0", "e-")


def score(value: float, metric: str) -> str:
    if metric == "accuracy":
        return f"{value:.1%}"
    return f"{value:.3f}" if abs(value) < 100 else number(value, 2)


def metric_title(metric: str) -> str:
    return "Accuracy" if metric == "accuracy" else "R²"


def counted(count: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{count:,} {noun if count == 1 else plural}"
