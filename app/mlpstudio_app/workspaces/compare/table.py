"""A table of results that sorts by any column, and keeps its selection while rows arrive."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QItemSelection, Signal
from PySide6.QtGui import QKeyEvent

from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.sheet import Cell, Sheet
from mlpstudio_app.widgets.text import describe


class TableColumn(NamedTuple):
    title: str
    value: Callable[[int], Any]  # of an item: what it sorts by
    text: Callable[[Any], Cell | str] = str
    high_first: bool = False


class ResultsTable(Sheet):
    """Each row stands for an item, which is a number."""

    picked = Signal(int)
    _filling = True  # while it is, a change of selection is not the user's

    def __init__(self, name: str) -> None:
        super().__init__(name)
        describe(self, name, "Click a row to choose it; click a heading, or press S, to sort.")
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.items: list[int] = []
        self._sorted: tuple[int, bool] | None = None  # the column, and whether it descends
        self._columns: Sequence[TableColumn] = ()
        self._filling, self._zoom = False, theme.zoom
        self.horizontalHeader().setResizeContentsPrecision(12)
        self.horizontalHeader().sectionClicked.connect(self._sort_by)

    def show_items(
        self, columns: Sequence[TableColumn], items: Sequence[int], chosen: int | None
    ) -> None:
        if [one.title for one in columns] != [one.title for one in self._columns]:
            self._sorted = None
        self._columns, self._given, self._chosen = columns, items, chosen
        self._fill()

    def _fill(self) -> None:
        columns, items = self._columns, list(self._given)
        headers = [one.title for one in columns]
        if self._sorted is not None:
            at, descends = self._sorted
            headers[at] += " ▾" if descends else " ▴"
            values = {item: columns[at].value(item) for item in items}
            unknown = [item for item, value in values.items() if _is_nan(value)]
            known = [item for item, value in values.items() if not _is_nan(value)]
            known.sort(key=lambda i: (isinstance(values[i], str), values[i]), reverse=descends)
            items = known + unknown

        def cell(row: int, at: int) -> Cell | str:
            value = columns[at].value(items[row])
            return "–" if _is_nan(value) else columns[at].text(value)

        self.items, self._filling = items, True
        if self._zoom != theme.zoom:  # rows are sized only for a table of another shape
            self._zoom = theme.zoom
            self.show_rows([], [])
        self.show_cells(headers, len(items), cell)
        self.resizeColumnsToContents()  # figures arrive after their rows
        if self._chosen not in items:
            self.clearSelection()
        elif [index.row() for index in self.selectionModel().selectedRows()] != [
            row := items.index(self._chosen)
        ]:
            self.selectRow(row)
        self._filling = False

    def _sort_by(self, at: int) -> None:
        again = self._sorted is not None and self._sorted[0] == at
        self._sorted = (
            at,
            not self._sorted[1] if self._sorted and again else self._columns[at].high_first,
        )
        self._fill()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        super().selectionChanged(selected, deselected)
        if not self._filling and not selected.isEmpty():
            self._chosen = self.items[selected.first().top()]
            self.picked.emit(self._chosen)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text().lower() == "s" and self._columns:
            self._sort_by(max(self.currentIndex().column(), 0))
        else:
            super().keyPressEvent(event)


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)
