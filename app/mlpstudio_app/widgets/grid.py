"""A sheet whose cells can be typed into, pasted over and cleared."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QHeaderView, QLabel, QWidget

from mlpstudio_app.theme import zoomed
from mlpstudio_app.widgets.sheet import Cells, Index, Role, Sheet

Block = Sequence[Sequence[str]]
Writer = Callable[[int, int, Block], object]  # given the block's first row and column
Hint = QAbstractItemDelegate.EndEditHint


class _EditableCells(Cells):
    def __init__(self, parent: QObject, write: Writer) -> None:
        super().__init__(parent)
        self._write = write
        self.row_title: Callable[[int], str] = str

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical and role == Role.DisplayRole:
            return self.row_title(section)
        return super().headerData(section, orientation, role)

    def data(self, index: Index, role: int = 0) -> Any:
        return super().data(index, Role.DisplayRole if role == Role.EditRole else role)

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        if value != self.data(index, role):  # else looking at a cell would round it
            self._write(index.row(), index.column(), [[value]])
        return True


class Grid(Sheet):
    """Tab and Enter both go on to the next cell, as one reads a book's numbers."""

    def __init__(self, name: str, write: Writer, row_title: Callable[[int], str]) -> None:
        super().__init__(name, row_height=26)
        self.cells = cells = _EditableCells(self, write)
        self._write, cells.row_title = write, row_title
        self.setModel(cells)
        self.setShowGrid(True)
        self.setSelectionMode(self.SelectionMode.ContiguousSelection)
        self.verticalHeader().show()
        header = self.horizontalHeader()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(zoomed(104))
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def closeEditor(self, editor: QWidget, hint: Hint) -> None:
        super().closeEditor(editor, Hint.NoHint)
        step = {Hint.SubmitModelCache: 1, Hint.EditNextItem: 1, Hint.EditPreviousItem: -1}.get(hint)
        if step:
            now, width = self.currentIndex(), self.cells.columnCount()
            following = self.cells.index(*divmod(now.row() * width + now.column() + step, width))
            if following.isValid():
                self.setCurrentIndex(following)
            else:
                self.focusNextPrevChild(step > 0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        chosen = self.selectionModel().selection()
        if event.matches(QKeySequence.StandardKey.Paste):
            corner = chosen.first().topLeft() if chosen else self.cells.index(0, 0)
            if block := copied_cells(QApplication.clipboard().text()):
                self._write(corner.row(), corner.column(), block)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and chosen:
            area = chosen.first()
            self._write(area.top(), area.left(), [[""] * area.width()] * area.height())
        else:
            super().keyPressEvent(event)


class Problem(QLabel):
    """Why a grid's cells were refused. It takes no room until there is something to say."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("look", "warning")
        self.hide()

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setVisible(bool(text))


def copied_cells(text: str) -> Block:
    """From a spreadsheet, with tabs; or from a page or a program, as in `[[1, 2], [3, 4]]`."""
    if "\t" in text:
        return [line.split("\t") for line in text.splitlines()]
    lines = (line.replace("[", " ").split() for line in text.replace("]", "\n").splitlines())
    rows = ([word.strip(",;") for word in line if word.strip(",;")] for line in lines)
    return [row for row in rows if row]
