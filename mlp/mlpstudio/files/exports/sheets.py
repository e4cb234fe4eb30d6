"""The look of a workbook's sheets, and the only ways in which anything is written to them."""

from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from mlpstudio.errors import StudioError

MAX_TEXT = 32_767
Value = float | str

_BLUE, _GREY = "#1F4E79", "#667085"
_CENTERED = {"align": "center", "valign": "vcenter"}
_INPUT = {**_CENTERED, "bg_color": "#FFF2CC", "border": 1, "border_color": "#BF9000"}
STYLES: dict[str, dict[str, object]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 16, "font_color": _BLUE},
    "note": {"font_color": _GREY},
    "label": {"bold": True, "valign": "vcenter"},
    "header": {
        **_CENTERED,
        "bold": True,
        "text_wrap": True,
        "font_color": "#FFFFFF",
        "bg_color": _BLUE,
    },
    "number": _INPUT,
    "percentage": {**_INPUT, "num_format": "0.0%"},
    "date": {**_INPUT, "num_format": "yyyy-mm-dd"},
    # Formatted as text, so that a category such as 01 or =1+1 is kept as it is typed.
    "category": {**_INPUT, "num_format": "@"},
    "hint": {**_CENTERED, "font_color": _GREY, "font_size": 9, "text_wrap": True},
    "warning": {**_CENTERED, "font_color": "#B42318", "font_size": 9, "text_wrap": True},
    "answer": {**_CENTERED, "bold": True, "font_size": 13, "bg_color": "#DDEBF7", "shrink": True},
    "percent": {**_CENTERED, "num_format": "0.0%"},
    "weight": {"num_format": "0.0000"},
    "computed": {"num_format": "0.0000", "bg_color": "#EEF4FB"},
}


class _AllDigits(float):
    """XlsxWriter formats a number to 16 digits. A center such as 1e9 plus a little needs all 17."""

    def __format__(self, spec: str) -> str:
        return repr(self).upper()


class Sheet:
    """Text goes through `put`, and never into a formula, so it cannot become one."""

    def __init__(self, book: "Book", name: str, title: str, note: str) -> None:
        self.name, self.styles = name, book.styles
        self.cells = book.workbook.add_worksheet(name)
        self.cells.hide_gridlines(2)
        self.cells.set_landscape()
        self.cells.fit_to_pages(1, 0)
        self.put(0, 0, title, "title")
        self.put(1, 0, note, "note")

    def put(self, row: int, column: int, value: Value, style: str = "plain") -> None:
        if not isinstance(value, str):
            self.cells.write_number(row, column, _AllDigits(value), self.styles[style])
        elif len(value) <= MAX_TEXT:
            self.cells.write_string(row, column, value, self.styles[style])
        else:
            raise StudioError(f"The name {value[:20]!r}... is too long for a workbook's cell.")

    def headers(self, row: int, column: int, names: list[str]) -> None:
        for offset, name in enumerate(names):
            self.put(row, column + offset, name, "header")

    def formula(
        self,
        row: int,
        column: int,
        formula: str,
        value: Value,
        style: str = "computed",
        *,
        array: bool = False,
    ) -> None:
        """`value` is the formula's result, for viewers that do not calculate."""
        formula = f"{{={formula}}}" if array else f"={formula}"
        self.cells.write_formula(row, column, formula, self.styles[style], value)

    def at(self, row: int, column: int) -> str:
        """A cell, as a formula on another sheet refers to it."""
        return f"{self.name}!{cell(row, column)}"

    def over(self, row: int, column: int, rows: int = 1, columns: int = 1) -> str:
        return f"{self.name}!{span(row, column, rows, columns)}"


class Book:
    def __init__(self, workbook: xlsxwriter.Workbook) -> None:
        self.workbook = workbook
        self.styles: dict[str, Any] = {
            name: workbook.add_format(style) for name, style in STYLES.items()
        }

    def rounded(self, style: str, decimals: int) -> str:
        """A variant of `style` that shows this many decimals."""
        pattern = f"#,##{0:.{decimals}f}"
        name = f"{style} {pattern}"
        self.styles[name] = self.workbook.add_format({**STYLES[style], "num_format": pattern})
        return name


def cell(row: int, column: int) -> str:
    return str(xl_rowcol_to_cell(row, column))


def span(row: int, column: int, rows: int = 1, columns: int = 1) -> str:
    return str(xl_range_abs(row, column, row + rows - 1, column + columns - 1))
