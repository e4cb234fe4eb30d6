"""Pieces of mathematical type. They are set once, at the size EM, and scaled when painted."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from mlpstudio.analysis.backprop.formula import Quantity
from mlpstudio_app.fonts import FORMULAS, face

EM = 48.0
SCRIPT = 0.66
AXIS = 0.27 * EM  # the height of a fraction's bar, and of the middle of an equals sign
RULE = 0.055 * EM


@lru_cache(maxsize=8)
def _font(size: float, italic: bool) -> QFont:
    font = face(FORMULAS, round(size * EM))
    font.setItalic(italic)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


class Box(NamedTuple):
    """Measured from the left end of its baseline. With an ink and no text, it is a solid bar."""

    width: float
    above: float = 0
    below: float = 0
    inside: tuple[tuple[float, float, "Box"], ...] = ()
    text: str = ""
    font: QFont | None = None
    ink: str = ""
    quantity: Quantity | None = None  # what it stands for
    scale: tuple[float, float] | None = None  # of what is inside, across and up

    def area(self, x: float, y: float) -> QRectF:
        return QRectF(x, y - self.above, self.width, self.above + self.below)

    def paint(self, painter: QPainter, x: float = 0, y: float = 0) -> None:
        if self.font is not None:
            painter.setFont(self.font)
            painter.setPen(QColor(self.ink))
            painter.drawText(QPointF(x, y), self.text)
        elif self.ink:
            painter.fillRect(self.area(x, y), QColor(self.ink))
        if self.scale:
            painter.save()
            painter.scale(*self.scale)
            x, y = x / self.scale[0], y / self.scale[1]
        for right, down, box in self.inside:
            box.paint(painter, x + right, y + down)
        if self.scale:
            painter.restore()

    def quantities(self, x: float = 0, y: float = 0) -> Iterator[tuple[Quantity, QRectF]]:
        if self.quantity is not None:
            yield self.quantity, self.area(x, y)
            return
        for right, down, box in self.inside:
            yield from box.quantities(x + right, y + down)


@lru_cache(maxsize=2048)
def word(text: str, ink: str, size: float = 1, italic: bool = False) -> Box:
    font = _font(size, italic)
    width = QFontMetricsF(font).horizontalAdvance(text)
    return Box(width, 0.76 * size * EM, 0.24 * size * EM, text=text, font=font, ink=ink)


def space(ems: float) -> Box:
    return Box(ems * EM)


def placed(*inside: tuple[float, float, Box]) -> Box:
    return Box(
        max((x + box.width for x, _, box in inside), default=0),
        max((box.above - y for _, y, box in inside), default=0),
        max((box.below + y for _, y, box in inside), default=0),
        inside,
    )


def line(boxes: Iterable[Box]) -> Box:
    inside, x = [], 0.0
    for box in boxes:
        inside.append((x, 0.0, box))
        x += box.width
    return placed(*inside)


def scaled(box: Box, across: float, up: float) -> Box:
    size = box.width * across, box.above * up, box.below * up
    return Box(*size, inside=((0, 0, box),), scale=(across, up))


def scripted(base: Box, ink: str, above: str | Box = "", below: str | Box = "") -> Box:
    def small(script: str | Box) -> Box:
        return (
            word(script, ink, SCRIPT) if isinstance(script, str) else scaled(script, SCRIPT, SCRIPT)
        )

    left = base.width + 0.04 * EM
    scripts = (above, -0.42 * EM), (below, (0.28 if above else 0.2) * EM)
    return placed((0, 0, base), *((left, y, small(script)) for script, y in scripts if script))


def bracketed(body: Box, ink: str, opener: str = "(", closer: str = ")") -> Box:
    """Around a fraction or a matrix, the brackets grow."""
    left, right, height = word(opener, ink), word(closer, ink), 2 * (body.above - AXIS) / EM
    if height > 1.7:
        drop = AXIS * (height - 1)
        left, right = (placed((0.1 * EM, drop, scaled(one, 1.2, height))) for one in (left, right))
    return line([left, body, right])


def matrix(cells: Sequence[Sequence[Box]], ink: str) -> Box:
    """Rows of cells in square brackets, with their middle at the height of an equals sign."""
    widths = [max(cell.width for cell in column) + 0.5 * EM for column in zip(*cells)]
    pitch, width = 1.15 * EM, sum(widths) + 0.2 * EM
    top, height = -AXIS - pitch * len(cells) / 2, pitch * len(cells)
    inside = [
        (right - cell.width - 0.15 * EM, top + (place + 0.5) * pitch + AXIS, cell)
        for place, row in enumerate(cells)
        for right, cell in zip(accumulate(widths), row)
    ]
    side, serif = Box(RULE, 0, height, ink=ink), Box(0.2 * EM, 0, RULE, ink=ink)
    inside += [(x, top, side) for x in (0, width - RULE)]
    inside += [(x, y, serif) for x in (0, width - serif.width) for y in (top, top + height - RULE)]
    return placed(*inside)


def accented(base: Box, accent: str, ink: str) -> Box:
    """Fonts place combining accents badly on italics, so a spacing one is laid over the letter."""
    mark = word(accent, ink)
    return placed((0, 0, base), ((base.width - mark.width) / 2 + 0.06 * EM, 0, mark))._replace(
        width=base.width
    )


def fraction(top: Box, bottom: Box, ink: str) -> Box:
    width, gap = max(top.width, bottom.width) + 0.25 * EM, 0.08 * EM
    return placed(
        ((width - top.width) / 2, -AXIS - gap - top.below, top),
        (0, -AXIS, Box(width, RULE / 2, RULE / 2, ink=ink)),
        ((width - bottom.width) / 2, -AXIS + gap + bottom.above, bottom),
    )


def root(body: Box, ink: str) -> Box:
    sign, top = word("√", ink), -0.86 * EM
    if body.above > 1.1 * EM:  # over a fraction, the sign grows
        height = (body.above + body.below) / EM
        sign = placed((0, 0.86 * EM * height - body.above, scaled(sign, 1, height)))
        top = -body.above
    bar = Box(body.width + 0.1 * EM, RULE / 2, RULE / 2, ink=ink)
    return placed((0, 0, sign), (sign.width, top, bar), (sign.width + 0.05 * EM, 0, body))
