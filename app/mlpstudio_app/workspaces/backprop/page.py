"""Equations on a page, with their equals signs in line, as large as there is room for."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QTransform

from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.typesetting.boxes import AXIS, EM, Box, line, placed, space, word
from mlpstudio_app.workspaces.backprop.typeset import Equation

SIZES = (48, 44, 40, 36, 33, 30, 28, 26, 24, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 10, 8)
TITLE_WIDTH, TITLE_HEIGHT = 124, 22  # in pixels, before zoom
LEADING, BETWEEN, GUTTER = 0.12 * EM, 0.26 * EM, 1.1 * EM


class Page(NamedTuple):
    size: float  # of the type, in pixels
    box: Box
    view: QTransform  # from the box's units to pixels
    titles: list[QRectF]  # where to name each equation


def largest_page(equations: Sequence[Equation], room: QSize, largest: float) -> Page:
    sizes = [each for each in SIZES if each <= largest] or SIZES[-1:]
    pages = (layout(equations, room, size) for size in sizes for layout in (_rows, _columns))
    for page in pages:
        area = page.view.mapRect(page.box.area(0, 0))
        if area.right() <= room.width() + 1 and area.bottom() <= room.height():
            break
    return page


def _rows(equations: Sequence[Equation], room: QSize, size: float) -> Page:
    scale, margin = size / EM, TITLE_WIDTH * theme.zoom
    box, baselines = one_under_another(equations, (room.width() - margin) / scale)
    top = max((room.height() - box.below * scale) / 2, 0)
    titles = [QRectF(0, top + (y - AXIS) * scale - 50, margin - 10, 100) for y in baselines]
    return Page(size, box, QTransform(scale, 0, 0, scale, margin, top), titles)


def _columns(equations: Sequence[Equation], room: QSize, size: float) -> Page:
    scale, heading = size / EM, TITLE_HEIGHT * theme.zoom
    box, lefts = side_by_side(equations, room.width() / scale, TITLE_WIDTH * theme.zoom / scale)
    top = max((room.height() - heading - box.below * scale) / 2, 0) + heading
    titles = [
        QRectF(left * scale, top - heading, (right - left) * scale - 8, heading - 4)
        for left, right in pairwise(lefts)
    ]
    return Page(size, box, QTransform(scale, 0, 0, scale, 0, top), titles)


def _equals() -> Box:
    return line([space(0.3), word("=", theme.colours.text), space(0.3)])


def one_under_another(equations: Sequence[Equation], width: float) -> tuple[Box, list[float]]:
    """The page, and the baseline at which each equation starts on it."""
    equals = _equals()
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


def side_by_side(
    equations: Sequence[Equation], width: float, least: float
) -> tuple[Box, list[float]]:
    """A column of at least `least` for each equation, with a line for each equals sign. The widest
    is wrapped into what the others leave. It returns the page, and where each column starts."""
    equals = _equals()
    widths = [
        max(each.left.width + equals.width + max(line(side).width for side in each.sides), least)
        for each in equations
    ]
    spare = width - sum(widths) - GUTTER * (len(widths) - 1)
    widest = widths.index(max(widths))
    piece = max(box.width for side in equations[widest].sides for box in side)
    unbreakable = equations[widest].left.width + equals.width + piece
    widths[widest] = max(widths[widest] + min(spare, 0), unbreakable, least)
    gutter = GUTTER + min(max(spare, 0) / len(widths), 2 * EM)
    inside: list[tuple[float, float, Box]] = []
    lefts = [0.0]
    top = max(box.above for each in equations for box in (each.left, *each.sides[0]))
    for equation, own in zip(equations, widths):
        x, y, room = lefts[-1], top, own - equation.left.width
        inside.append((x, y, equation.left))
        for at, each in enumerate(_lines(equation, equals, [room] * 3, room)):
            y += each.above if at else 0
            inside.append((x + equation.left.width, y, each))
            y += each.below + LEADING
        lefts.append(x + own + gutter)
    return placed(*inside)._replace(width=lefts[-1] - gutter), lefts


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
