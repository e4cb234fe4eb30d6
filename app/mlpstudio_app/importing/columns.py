"""A line for each column of a table: what it holds, and what it is used for."""

from functools import partial
from typing import get_args

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, QModelIndex, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QMenu

from mlpstudio.tables.plan import Plan
from mlpstudio.tables.table import Column, Role, Table
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.sheet import Cell, Index, Sheet
from mlpstudio_app.widgets.text import shortened

HEADERS = "Column", "Use as", "Kind", "Missing", "First values", "Why"
ROLE, KIND, VALUES, WHY = 1, 2, 4, 5
Selecting = QItemSelectionModel.SelectionFlag
KINDS = "number", "category", "date"


def _ends(column: Column) -> list[float]:
    """The lowest and the highest number, if they repeat as a code for missing would."""
    if column.kind != "number" or column.missing == len(column.values):
        return []
    ends = float(np.nanmin(column.values)), float(np.nanmax(column.values))
    return [end for end in ends if np.count_nonzero(column.values == end) > 1]


class ColumnList(Sheet):
    role_chosen = Signal(list, str)
    kind_chosen = Signal(int, str)
    marks_are_labels = Signal(int, bool)
    code_toggled = Signal(int, float)

    def __init__(self) -> None:
        super().__init__("Columns", row_height=25)
        self.setSelectionMode(self.SelectionMode.ContiguousSelection)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.menu = QMenu(self)
        self.clicked.connect(self._offer)
        self.activated.connect(self._offer)

    def show_plan(self, table: Table, plan: Plan) -> None:
        self._table, self._plan, self._first_rows = table, plan, list(table.cells(0, 3))
        self.show_cells(HEADERS, len(table.columns), self._cell)
        values = max(160, 380 - self.columnWidth(0) / theme.zoom)
        # The reasons take whatever is left, so they never push the list wider than the dialog.
        for place, width in (ROLE, 84), (KIND, 124), (VALUES, values), (WHY, 60):
            self.setColumnWidth(place, round(width * theme.zoom))

    def _cell(self, index: int, place: int) -> Cell:
        column, role, colours = self._table.columns[index], self._plan.roles[index], theme.colours
        kind = f"{len(column.categories):,} categories" if column.categories[1:] else column.kind
        texts = (
            column.name,
            f"{role} ▾",
            f"{kind} ▾",
            f"{column.missing:,}" if column.missing else "",
            " · ".join(shortened(row[index].strip(), 16) or "–" for row in self._first_rows),
            self._plan.reasons[index],
        )
        plain = colours.text if place == 0 and role != "ignored" else colours.muted
        ink = colours.accent if place in (ROLE, KIND) and role != "ignored" else plain
        return Cell(texts[place], ink, bold=role == "target" and place <= ROLE)

    def selectionCommand(self, at: Index, event: QEvent | None = None) -> Selecting:
        """A click on a use within the selected range is meant for all of it."""
        meant_for_all = at.column() == ROLE and self.selectionModel().isSelected(at)
        if meant_for_all and isinstance(event, QMouseEvent) and not event.modifiers():
            return Selecting.NoUpdate
        return super().selectionCommand(at, event)

    def _offer(self, at: QModelIndex) -> None:
        lines = sorted(each.row() for each in self.selectionModel().selectedRows()) or [at.row()]
        if self.menu.isVisible() or (len(lines) == 1 and at.column() not in (ROLE, KIND)):
            return
        index, column = at.row(), self._table.columns[at.row()]
        if at.column() == ROLE or len(lines) > 1:
            roles = {self._plan.roles[line] for line in lines}
            how_many = f" ({len(lines):,} columns)" * (len(lines) > 1)
            entries = [
                (role + how_many, {role} == roles, partial(self.role_chosen.emit, lines, role))
                for role in get_args(Role)
            ]
        else:
            entries = [
                (kind, kind == column.kind, partial(self.kind_chosen.emit, index, kind))
                for kind in KINDS
            ]
            literal = bool(self._table.options.literal.get(column.name))
            if literal or (column.missing and column.kind == "category"):
                toggle = partial(self.marks_are_labels.emit, index, not literal)
                entries.append(("Marks such as NA are labels here", literal, toggle))
            codes = column.spelling.missing_codes
            for value in dict.fromkeys([*codes, *_ends(column)]):
                toggle = partial(self.code_toggled.emit, index, value)
                entries.append((f"{value:.9g} means missing", value in codes, toggle))
        self.menu.clear()
        for text, ticked, choose in entries:
            action = self.menu.addAction(text, choose)
            action.setCheckable(True)
            action.setChecked(ticked)
        self.menu.popup(self.viewport().mapToGlobal(self.visualRect(at).bottomLeft()))
