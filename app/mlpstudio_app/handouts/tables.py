"""A table as a drawing, from where it is scrolled to. Qt's own painting of it records blank."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QImage, QPainter
from PySide6.QtWidgets import QTableView

from mlpstudio_app.theme import font, pen, theme

Role = Qt.ItemDataRole
MOST_ROWS = 40


def _rows(table: QTableView) -> range:
    count = table.model().rowCount()
    return range(count)[max(table.rowAt(0), 0) * (count > MOST_ROWS) :][:MOST_ROWS]


def drawn_height(table: QTableView) -> int:
    return table.viewport().y() + sum(map(table.rowHeight, _rows(table))) + 1


def paint_table(table: QTableView, painter: QPainter) -> None:
    model, view, colours = table.model(), table.viewport().geometry(), theme.colours
    rows = _rows(table)
    columns = _in_view(table.columnAt(0), table.columnAt(view.width()), model.columnCount())
    for column in columns:
        left = view.left() + table.columnViewportPosition(column)
        width = min(table.columnWidth(column), table.width() - left)
        title = model.headerData(column, Qt.Orientation.Horizontal, Role.DisplayRole)
        _write(painter, QRect(left, 0, width, view.top()), title, font(12), QColor(colours.muted))
        for row in rows:
            top = view.top() + table.rowViewportPosition(row) - table.rowViewportPosition(rows[0])
            place, cell = QRect(left, top, width, table.rowHeight(row)), model.index(row, column)
            if isinstance(picture := cell.data(Role.DecorationRole), QImage):
                size = picture.deviceIndependentSize().toSize()
                painter.drawImage(QRect(place.topLeft(), size), picture)
                place.setLeft(left + size.width() + 3)
            ink = cell.data(Role.ForegroundRole) or QColor(colours.text)
            _write(painter, place, cell.data(), cell.data(Role.FontRole) or font(12), ink)
    if view.top():
        painter.setPen(pen(colours.line))
        painter.drawLine(0, view.top(), table.width(), view.top())


def _in_view(first: int, last: int, count: int) -> range:
    return range(max(first, 0), count if last < 0 else last + 1)


def _write(painter: QPainter, place: QRect, text: object, face: QFont, ink: QColor) -> None:
    painter.setFont(face)
    painter.setPen(ink)
    place = place.adjusted(3, 0, -3, 0)
    line = " ".join(str(text or "").split())
    line = painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, place.width())
    painter.drawText(place, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip, line)
