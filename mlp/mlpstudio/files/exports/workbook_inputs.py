"""The first half of a workbook: from the typed row to the network's scaled inputs."""

import math

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.readers import LAST_DAY, UNSEEN, CategoryReader, DateReader, NumberReader
from mlpstudio.files.exports.formulas import in_cells
from mlpstudio.files.exports.recipe import ExportedColumn, Recipe
from mlpstudio.files.exports.sheets import Book, Sheet, cell, span
from mlpstudio.model import Model
from mlpstudio.tables.values import SERIAL_OF_1970

# Rows, counted from 0: on the front sheet, and on the two sheets made here.
NAMES, INPUT, HINT, CHECK = 3, 4, 5, 6
HEADER, FIRST = 3, 4
LISTS = 5  # the column that holds the lists of categories, one below another
RARE = "not seen in training"
# Formulas have no patterns, so the marks of a missing value that tables may hold are spelled out.
MISSING_MARKS = (
    *("", "na", "n/a", "n.a.", "n.a", "na.", "nd", "n/d", "n.d.", "n.d", "k.a.", "k. a.", "\\n"),
    *("nan", "-nan", "+nan", "nat", "<na>", "null", "none", "nil", "missing", "unknown"),
    *("#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#null!", "#name?"),
    *("inf", "-inf", "+inf", "infinity", "-infinity", "∞", "-∞", "–", "—", "…", ":"),
    *(sign * count for sign in "-_*.?" for count in (1, 2, 3, 4)),
)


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

    def _input_cell(self, index: int, column: ExportedColumn) -> None:
        usual, hint, style = column.usual, "a date", column.kind
        if column.kind == "date":
            usual = column.fill + SERIAL_OF_1970
        elif column.kind == "category":
            hint = "choose from the list"
        else:
            low, high = _rounded_outwards(*self.model.training_ranges[index].tolist())
            hint = f"{low:.13g} to {high:.13g} {column.unit}".strip() if low < high else "a number"
            if column.unit == "%":  # in such a cell, a typed 80 becomes 80%
                hint, style = f"{low * 100:.6g}% to {high * 100:.6g}%", "percentage"
        self.front.put(NAMES, index + 1, column.name, "header")
        self.front.put(INPUT, index + 1, usual, style)
        self.front.put(HINT, index + 1, hint, "hint")

    def _values(self) -> Sheet:
        """Reads each typed cell as a number."""
        sheet = Sheet(
            self.book,
            "Values",
            "The input row as numbers",
            f"A date counts days from 1970. A category is its code, or {UNSEEN} if unseen.",
        )
        sheet.headers(HEADER, 0, ["Column", "If missing", "Missing?", "Value"])
        sheet.cells.set_column(0, LISTS + 2, 20)
        marks = ",".join(f'"{mark}"' for mark in MISSING_MARKS)
        listed = FIRST
        for index, column in enumerate(self.recipe.columns):
            row, typed = FIRST + index, self.front.at(INPUT, index + 1)
            reader, value = column.reader, sheet.at(row, 3)
            is_mark = f"OR(EXACT(LOWER(TRIM({typed})),{{{marks}}}))"
            if isinstance(reader, CategoryReader):
                self._list_categories(sheet, listed, index, reader)
                missing, read = _category(typed, is_mark, reader, listed)
                trouble = f'IF(ISERROR({value}),"not a category",IF({value}={UNSEEN},"{RARE}",""))'
                listed += len(reader.codes) + 3
            else:
                missing, read = _number(typed, is_mark, reader)
                trouble = f'IF(ISERROR({value}),"not a {column.kind}","")'
            formula = f"IF({cell(row, 2)},{cell(row, 1)},{read})"
            sheet.put(row, 0, column.name)
            sheet.put(row, 1, column.fill)
            sheet.formula(row, 2, missing, column.usual == "", "plain", array=True)
            sheet.formula(row, 3, formula, column.fill, "plain", array=True)
            self.front.formula(CHECK, index + 1, trouble, "", "warning")
        return sheet

    def _list_categories(self, sheet: Sheet, row: int, index: int, reader: CategoryReader) -> None:
        """Those that have an input come first, and make up the input cell's drop-down."""
        sheet.headers(row - 1, LISTS, [reader.name, "Code", "Also matches"])
        for at, (name, code) in enumerate(reader.codes.items(), row):
            sheet.put(at, LISTS, name)
            sheet.put(at, LISTS + 1, code)
            if reader.alike.get(key := reader.loosely(name)) == code:
                sheet.put(at, LISTS + 2, key)
        if count := self.recipe.columns[index].inputs:
            rule = {"validate": "list", "source": f"={sheet.over(row, LISTS, count)}"}
            place = (INPUT, index + 1) * 2
            self.front.cells.data_validation(*place, rule | {"show_error": False})

    def _inputs(self, read: Sheet, scaled: Array) -> list[str]:
        sheet = Sheet(
            self.book,
            "Inputs",
            "The network's inputs",
            "Scaled = (value − center) / spread. An input that never varied in training is 0.",
        )
        sheet.headers(HEADER, 0, ["Input", "Value", "Center", "Spread", "Scaled"])
        sheet.cells.set_column(0, 4, 20)
        rows = range(FIRST, FIRST + len(self.recipe.columns))
        gaps, values = ([read.at(row, column) for row in rows] for column in (2, 3))
        scaling, unscaled = self.recipe.input_scaling, self.model.preparation.unscaled_features
        raw = unscaled(self.row)[0].astype(float)
        for index, feature in enumerate(self.recipe.features):
            row = FIRST + index
            # Times 1, since a comparison gives TRUE or FALSE.
            formula = in_cells(f"1 * ({feature.formula})", **feature.variables(values, gaps))
            value, center, spread = (cell(row, column) for column in (1, 2, 3))
            sheet.put(row, 0, feature.name)
            sheet.formula(row, 1, formula, raw[index], "plain")
            sheet.put(row, 2, scaling.center[index])
            sheet.put(row, 3, scaling.spread[index])
            sheet.formula(
                row, 4, f"IF({spread}=0,0*{value},({value}-{center})/{spread})", scaled[index]
            )
        return [sheet.at(FIRST + index, 4) for index in range(len(scaled))]


def _number(typed: str, is_mark: str, reader: NumberReader | DateReader) -> tuple[str, str]:
    """Formulas for whether the cell is missing, and for its value. A spreadsheet reads other text
    by the computer's language, so only whole numbers and 2024-12-31 are taken as text."""
    text, signs = f"TRIM({typed})", [is_mark]
    signs += [f"IFERROR({typed}*1={code!r},FALSE)" for code in reader.spelling.missing_codes]
    if isinstance(reader, DateReader):
        plain = f'AND(LEN({text})=10,MID({text},5,1)="-",MID({text},8,1)="-")'
        value, largest = f"{typed}-{SERIAL_OF_1970}", float(LAST_DAY)
    else:
        plain, value, largest = f"EXACT(INT({typed}*1),{text})", f"{typed}*1", reader.largest
        if reader.spelling.has_text and not reader.unit:  # then no number starts with a letter
            first = f"LEFT({text},1)"
            signs.append(f"AND(ISTEXT({typed}),NOT(EXACT(UPPER({first}),LOWER({first}))))")
    if math.isfinite(largest):
        value = f"IF(ABS({value})>{largest!r},NA(),{value})"
    return f"OR({','.join(signs)})", f"IF(IF(ISNUMBER({typed}),TRUE,{plain}),{value},NA())"


def _category(typed: str, is_mark: str, reader: CategoryReader, row: int) -> tuple[str, str]:
    """As `CategoryReader.read_text`, with the list of categories that starts in `row`."""
    names, codes, keys = (span(row, LISTS + at, len(reader.codes) or 1) for at in range(3))
    lower = f"LOWER(TRIM({typed}))"
    # EXACT, as MATCH alone ignores case and takes * ? ~ for wildcards.
    exact = f"MATCH(TRUE,EXACT(TRIM({typed}),TRIM({names})),0)"
    point = f'SUBSTITUTE({typed},",",".")' if reader.decimal == "," else typed
    number = f'_xlfn.NUMBERVALUE({point},".",",")'
    read = str(UNSEEN)
    for place in (
        f"MATCH({number},{keys},0)",
        f'MATCH(TRUE,EXACT({lower},{keys}&"."),0)',
        f"MATCH(TRUE,EXACT({lower},{keys}),0)",
        exact,
    ):
        read = f"IFERROR(INDEX({codes},{place}),{read})"
    return (f"AND({is_mark},ISERROR({exact}))", read) if reader.codes else (is_mark, str(UNSEEN))


def _rounded_outwards(low: float, high: float) -> tuple[float, float]:
    """The exact ends of a range are single rows' own values."""
    if not low < high:
        return low, high
    step = 10.0 ** math.floor(math.log10(high - low) - 0.5)
    return math.floor(low / step) * step, math.ceil(high / step) * step
