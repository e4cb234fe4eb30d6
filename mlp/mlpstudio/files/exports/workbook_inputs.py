"""The first half of a workbook: from the typed row to the network's scaled inputs."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.preparation import Scaling
from mlpstudio.files.exports.formulas import RULES, in_cells
from mlpstudio.files.exports.recipe import MISSING_MARKS, Column, Recipe
from mlpstudio.files.exports.sheets import Book, Sheet, cell, span
from mlpstudio.model import Model
from mlpstudio.tables.values import SERIAL_OF_1970

# Rows, counted from 0: on the front sheet, and on the two sheets made here.
NAMES, INPUT, HINT, CHECK = 3, 4, 5, 6
HEADER, FIRST = 3, 4
LISTS = 5  # the column that holds the lists of categories, one below another


class InputSheets:
    def __init__(self, book: Book, front: Sheet, model: Model, recipe: Recipe) -> None:
        self.book, self.front, self.model, self.recipe = book, front, model, recipe
        # The row on show is the usual value of every column, and not a record from the data.
        self.row = np.array([model.preparation.fill])

    def write(self) -> list[str]:
        """Returns the cells that hold the network's inputs."""
        for index, column in enumerate(self.recipe.columns):
            self._input_cell(index, column)
        return self._inputs(self._values(), self.model.preparation.features(self.row)[0])

    def _input_cell(self, index: int, column: Column) -> None:
        usual, hint, style = column.usual, "a date", column.kind
        if column.kind == "date":
            usual = column.fill + SERIAL_OF_1970
        elif column.kind == "category":
            hint = "choose from the list"
        else:
            low, high = self.model.training_ranges[index]
            hint = f"{low:.6g} to {high:.6g} {column.unit}".strip() if low < high else "a number"
            if column.unit == "%":  # in such a cell, a typed 80 becomes 80%
                hint, style = f"{low * 100:.6g}% to {high * 100:.6g}%", "percentage"
        self.front.put(NAMES, index + 1, column.name, "header")
        self.front.put(INPUT, index + 1, usual, style)
        self.front.put(HINT, index + 1, hint, "hint")

    def _values(self) -> list[str]:
        """Reads each typed cell as a number, and returns the cells that hold those."""
        sheet = Sheet(
            self.book,
            "Values",
            "The input row as numbers",
            "A date counts days from 1970. A category has its number in the list, or 0 if unseen.",
        )
        sheet.headers(HEADER, 0, ["Column", "If missing", "Missing?", "Value"])
        sheet.cells.set_column(0, LISTS, 20)
        marks = ",".join(f'"{mark.lower()}"' for mark in MISSING_MARKS)
        listed = FIRST
        for index, column in enumerate(self.recipe.columns):
            row, typed = FIRST + index, self.front.at(INPUT, index + 1)
            fill, missing = cell(row, 1), cell(row, 2)
            is_missing = f"OR(EXACT(LOWER(TRIM({typed})),{{{marks}}}))"
            usual, trouble = (
                column.fill,
                f'IF(ISERROR({sheet.at(row, 3)}),"not a {column.kind}","")',
            )
            if column.kind == "category":
                order = self._list_categories(sheet, listed, index, column)
                choices = span(listed, LISTS, len(order))
                listed += len(order) + 2
                usual = order.index(int(column.fill)) + 1
                formula = _look_up(typed, choices, otherwise=f"IF({missing},{fill},0)")
                code = sheet.at(row, 3)
                trouble = f'IF(OR({code}=0,{code}>{len(column.levels)}),"not seen in training","")'
            else:
                read = f"{typed}-{SERIAL_OF_1970}" if column.kind == "date" else f"{typed}*1"
                formula = f"IF({missing},{fill},{read})"
            sheet.put(row, 0, column.name)
            sheet.put(row, 1, usual)
            looks_missing = str(column.usual).strip().lower() in map(str.lower, MISSING_MARKS)
            sheet.formula(row, 2, is_missing, looks_missing, "plain")
            sheet.formula(row, 3, formula, usual, "plain", array=column.kind == "category")
            self.front.formula(CHECK, index + 1, trouble, "", "warning")
        return [sheet.at(FIRST + index, 3) for index in range(len(self.recipe.columns))]

    def _list_categories(self, sheet: Sheet, row: int, index: int, column: Column) -> list[int]:
        """Those that have an input come first, and make up the input cell's drop-down."""
        order = [*column.levels, *sorted(set(range(len(column.categories))) - set(column.levels))]
        sheet.put(row - 1, LISTS, column.name, "header")
        for offset, code in enumerate(order):
            sheet.put(row + offset, LISTS, column.categories[code])
        choices = f"={sheet.over(row, LISTS, len(column.levels))}"
        rule = {"validate": "list", "source": choices, "show_error": False}
        self.front.cells.data_validation(INPUT, index + 1, INPUT, index + 1, rule)
        return order

    def _inputs(self, values: list[str], scaled: Array) -> list[str]:
        sheet = Sheet(
            self.book,
            "Inputs",
            "The network's inputs",
            "Scaled = (value − center) / spread. An input that never varied in training is 0.",
        )
        sheet.headers(HEADER, 0, ["Input", "Value", "Center", "Spread", "Scaled"])
        sheet.cells.set_column(0, 4, 20)
        scaling = self.recipe.input_scaling
        unchanged = Scaling(center=(0,), spread=(1,))
        raw = self.model.preparation.model_copy(update={"inputs": unchanged}).features(self.row)[0]
        for index, (name, rule, columns, level) in enumerate(self.recipe.features):
            row, operands = FIRST + index, [values[i] for i in columns]
            if rule == "is":
                number = self.recipe.columns[columns[0]].levels.index(level) + 1
                formula = f"IF({operands[0]}={number},1,0)"
            else:
                formula = in_cells(RULES[rule], **dict(zip("ab", operands)))
            value, center, spread = (cell(row, column) for column in (1, 2, 3))
            sheet.put(row, 0, name)
            sheet.formula(row, 1, formula, raw[index], "plain")
            sheet.put(row, 2, scaling.center[index])
            sheet.put(row, 3, scaling.spread[index])
            sheet.formula(row, 4, f"IF({spread}=0,0,({value}-{center})/{spread})", scaled[index])
        return [sheet.at(FIRST + index, 4) for index in range(len(scaled))]


def _look_up(typed: str, choices: str, otherwise: str) -> str:
    """The place of the typed text in the list: as it is, else unpadded, else in any case."""
    for form in "LOWER(TRIM({}))", "TRIM({})", "{}":
        # EXACT, as MATCH alone ignores case and takes * ? ~ for wildcards.
        same = f"EXACT({form.format(typed)},{form.format(choices)})"
        otherwise = f"IFERROR(MATCH(TRUE,{same},0),{otherwise})"
    return otherwise
