"""Labels and number formats. Qt renders HTML wherever it can, so users' text goes through here."""

import html
import math
import re

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from mlpstudio.data.dataset import Input, Schema


def tip(*lines: str) -> str:
    """A tooltip that shows these lines exactly as they are."""
    body = "<br>".join(html.escape(line) for line in lines)
    wrapping = "pre" if max(map(len, lines), default=0) <= 70 else "pre-wrap"
    return f"<p style='white-space:{wrapping}'>{body}</p>"


def native_keys(text: str) -> str:
    """Keys are written as on Windows. On macOS, Ctrl+Shift+R is ⇧⌘R."""

    def native(keys: re.Match[str]) -> str:
        return QKeySequence(keys[0]).toString(QKeySequence.SequenceFormat.NativeText) or keys[0]

    return re.sub(r"\b((Ctrl|Alt|Shift)\+)+\w+", native, text)


def describe(widget: QWidget, name: str, about: str) -> None:
    widget.setAccessibleName(name)
    explain(widget, native_keys(about))


def explain(widget: QWidget, *lines: str) -> None:
    widget.setToolTip(tip(*lines))
    widget.setAccessibleDescription(". ".join(lines))  # or a screen reader gets the tip's markup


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


def measurement(value: float, spread: float, digits: int = 5) -> str:
    """With more digits where values lie close together and far from zero, as times do."""
    if not 0 < spread < abs(value) / 100 < math.inf:
        return number(value, digits)
    whole, first = (math.floor(math.log10(each)) for each in (abs(value), spread))
    if 0 <= whole < 16:
        return f"{value:,.{min(max(digits - 3 - first, 0), 15 - whole)}f}"
    return number(value, min(digits - 2 + whole - first, 15))


def shortened(text: str, length: int) -> str:
    """One line of at most `length` characters."""
    text = text.replace("\n", " ")
    return text if len(text) <= length else text[: length - 1] + "…"


def class_titles(schema: Schema) -> list[str]:
    """A few bare numbers mean little, so they get the target's name: "survived = 1"."""
    names = [str(each) for each in schema.classes]
    bare = len(names) <= 5 and all(name.isdigit() for name in names)
    target = "class" if schema.targets[0].lower() == "class" else f"{schema.targets[0]} ="
    return [f"{target} {name}" for name in names] if bare else names


def raw_value(column: Input, value: float) -> str:
    """A value as the data spells it: a category's name, a date or a number."""
    if math.isnan(value):
        return "missing"
    if column.kind == "category":
        return column.categories[min(max(round(value), 0), len(column.categories) - 1)]
    if column.kind == "date":
        return str(np.datetime64(math.floor(value), "D"))
    return number(value)
