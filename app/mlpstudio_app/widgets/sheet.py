"""A read-only table that asks only for the cells on show, so a million rows cost nothing."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QImage, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from mlpstudio.files.exports.spreadsheet_text import as_text_cell
from mlpstudio_app.theme import font, theme
from mlpstudio_app.widgets.text import shortened, tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
NO_PARENT = QModelIndex()
MEASURED_ROWS, MEASURED_COLUMNS, WIDEST = 12, 60, 230


class Cell(NamedTuple):
    text: str
    colour: str = ""
    bold: bool = False
    picture: QImage | None = None


class Cells(QAbstractTableModel):
    headers: Sequence[str] = ()
    count = 0
    cell: Callable[[int, int], Cell | str]

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return self.count

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.headers):
            if role == Role.DisplayRole:
                return shortened(self.headers[section], 60)
            if role == Role.ToolTipRole:
                return tip(self.headers[section])
        return None

    def at(self, row: int, column: int) -> Cell:
        cell = self.cell(row, column)
        return Cell(cell) if isinstance(cell, str) else cell

    def data(self, index: Index, role: int = 0) -> Any:
        answer = _ANSWERS.get(role)
        return answer and answer(self.at(index.row(), index.column()))


_ANSWERS: dict[int, Callable[[Cell], object]] = {
    Role.DisplayRole: lambda cell: shortened(cell.text, 200),
    Role.ToolTipRole: lambda cell: tip(cell.text[:1000]) if len(cell.text) > 16 else None,
    Role.ForegroundRole: lambda cell: QColor(cell.colour) if cell.colour else None,
    Role.FontRole: lambda cell: font(12, cell.bold),
    Role.DecorationRole: lambda cell: cell.picture,
}


def set_widths(table: QTableView, widths: Sequence[float]) -> None:
    """Of the first columns. While the last one stretches, each change would visit them all."""
    header = table.horizontalHeader()
    stretches = header.stretchLastSection()
    header.setStretchLastSection(False)
    for column, width in enumerate(widths):
        table.setColumnWidth(column, round(width))
    header.setStretchLastSection(stretches)


class Sheet(QTableView):
    def __init__(self, name: str, row_height: int = 23) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.cells, self._row_height = Cells(self), row_height
        self.setModel(self.cells)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)

    def show_cells(
        self, headers: Sequence[str], count: int, cell: Callable[[int, int], Cell | str]
    ) -> None:
        """A table of the same shape keeps its scrolling, selection and widths."""
        cells = self.cells
        if (headers, count) == (cells.headers, cells.count):
            cells.cell = cell
            self.viewport().update()
            return
        cells.beginResetModel()
        cells.headers, cells.count, cells.cell = headers, count, cell
        cells.endResetModel()
        self.verticalHeader().setDefaultSectionSize(round(self._row_height * theme.zoom))
        self.horizontalHeader().setFont(font(12))
        metrics = self.horizontalHeader().fontMetrics()
        widths = []
        for column, header in enumerate(headers[:MEASURED_COLUMNS]):
            rows = {row * (count - 1) // MEASURED_ROWS for row in range(MEASURED_ROWS + 1) if count}
            shown = [Cell(header), *(cells.at(row, column) for row in rows)]
            width = max(
                metrics.horizontalAdvance(each.text[:60]) * (1.15 if each.bold else 1)
                + (each.picture.width() + 6 if each.picture else 0)
                for each in shown
            )
            spare = 8 * theme.zoom * (len(rows) < count)  # a row not measured may be longer
            widths.append(min(width + spare + 17, WIDEST * theme.zoom))
        set_widths(self, widths)

    def show_rows(self, headers: Sequence[str], rows: Sequence[Sequence[Cell | str]]) -> None:
        self.show_cells(headers, len(rows), lambda row, column: rows[row][column])

    def text_at(self, row: int, column: int) -> str:
        return self.cells.at(row, column).text

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and self.selectionModel().hasSelection():
            area = self.selectionModel().selection().first()
            columns = range(area.left(), area.right() + 1)
            lines = (
                "\t".join(as_text_cell(" ".join(self.text_at(row, at).split())) for at in columns)
                for row in range(area.top(), area.bottom() + 1)
            )
            QApplication.clipboard().setText("\n".join(lines))
        else:
            super().keyPressEvent(event)
