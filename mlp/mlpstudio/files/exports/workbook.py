"""A model as a workbook, whose formulas compute the answer for one typed row.

The row passes through the sheets from left to right, and the answer returns to the first.
"""

import io
import math
from typing import BinaryIO

import numpy as np
import xlsxwriter

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.files.exports.carried_text import carried_text
from mlpstudio.files.exports.formulas import in_cells
from mlpstudio.files.exports.recipe import SMALLEST_SHARE, Recipe
from mlpstudio.files.exports.sheets import Book, Sheet, cell, span
from mlpstudio.files.exports.workbook_inputs import INPUT, InputSheets
from mlpstudio.files.exports.workbook_layers import OUTPUTS, UNITS, network_sheets
from mlpstudio.model import Model

MAX_PARAMETERS = 1_000_000
MAX_COLUMNS = 16_383  # a sheet's width, less the column of labels

# Rows, counted from 0.
ANSWER_NAMES, ANSWER, CLASSES, CHANCES, CUTOFFS, MULTIPLES = 8, 9, 11, 12, 13, 14


def write(model: Model, file: BinaryIO) -> None:
    recipe = Recipe(model)
    recipe.check_size(MAX_PARAMETERS, "a workbook")
    if len(recipe.columns) > MAX_COLUMNS:
        raise StudioError(
            f"This network reads {len(recipe.columns):,} columns, and a sheet has room for "
            f"{MAX_COLUMNS:,}, so export it as ONNX instead."
        )
    # In memory: XlsxWriter would leave the data in temporary files, and rename a disk's errors.
    packed = io.BytesIO()
    workbook = xlsxwriter.Workbook(packed, {"in_memory": True})
    _Writer(Book(workbook), model, recipe).write()
    workbook.close()
    file.write(packed.getbuffer())


class _Writer:
    def __init__(self, book: Book, model: Model, recipe: Recipe) -> None:
        self.book, self.model, self.recipe = book, model, recipe
        self.front = Sheet(
            book,
            "Predict",
            recipe.schema.name,
            f"{recipe.summary}. Type in the yellow cells; an empty one counts as missing.",
        )

    def write(self) -> None:
        sources = InputSheets(self.book, self.front, self.model, self.recipe).write()
        features = self.model.preparation.features(np.array([self.model.preparation.fill]))
        sheet, outputs = network_sheets(self.book, self.recipe, sources, features)
        sources = [sheet.at(OUTPUTS, UNITS + unit) for unit in range(len(outputs))]
        answers = self.model.interpret(outputs[None])[0]
        if self.recipe.target_scaling:
            self._numbers(sources, answers)
        else:
            self._classes(sources, sheet.over(OUTPUTS, UNITS, columns=len(sources)), answers)
        self._list_text()
        front = self.front
        for row, label in (INPUT, "Input row"), (ANSWER, "Prediction"):
            front.put(row, 0, label, "label")
            front.cells.set_row(row, 26)
        front.cells.set_column(0, 0, 13)
        front.cells.set_column(1, max(len(self.recipe.columns), len(answers)), 19)
        front.cells.set_selection(INPUT, 1, INPUT, 1)

    def _list_text(self) -> None:
        note = "This is all the text that the workbook carries from the data. It holds no rows."
        sheet, row = Sheet(self.book, "Text", "Text from the data", note), 3
        for heading, texts in carried_text(self.recipe, "xlsx").items():
            sheet.put(row, 0, heading[:200], "label")
            for text in texts:
                sheet.put(row, 1, text)
                row += 1
        sheet.cells.set_column(0, 1, 32)

    def _numbers(self, outputs: list[str], answers: Array) -> None:
        scaling = self.recipe.target_scaling
        assert scaling
        self.front.headers(ANSWER_NAMES, 1, list(self.recipe.schema.targets))
        for i, output in enumerate(outputs):
            center, spread = (f"({each[i]:.17G})" for each in (scaling.center, scaling.spread))
            formula = in_cells(scaling.undo_formula, a=output, center=center, spread=spread)
            # Enough decimals to show the target's spread to four digits.
            magnitude = math.floor(math.log10(np.ptp(self.model.dataset.y[:, i]) / 4 or 1))
            style = self.book.rounded("answer", min(max(3 - magnitude, 0), 30))
            self.front.formula(ANSWER, 1 + i, _or_advice(formula), answers[i], style)

    def _classes(self, outputs: list[str], all_outputs: str, chances: Array) -> None:
        front, formulas = self.front, outputs
        if self.recipe.reading == "second_class":
            formulas = [f"1-{cell(CHANCES, 2)}", f"MIN(MAX({outputs[0]},0),1)"]
        elif self.recipe.reading == "shares":
            lift = f"-MIN({all_outputs},0)+{SMALLEST_SHARE:G}"
            formulas = [f"({output}{lift})/SUMPRODUCT({all_outputs}{lift})" for output in outputs]
        labels = [
            label if type(label) in (int, float) and abs(label) < 1e15 else str(label)
            for label in self.recipe.labels.tolist()
        ]
        for index, formula in enumerate(formulas):
            front.put(CLASSES, 1 + index, labels[index], "header")
            front.formula(CHANCES, 1 + index, formula, chances[index], "percent")
        deciding = CHANCES if self.recipe.cutoffs is None else self._cutoffs(chances)
        names, shares = (span(row, 1, columns=len(labels)) for row in (CLASSES, deciding))
        chosen = _or_advice(f"INDEX({names},MATCH(MAX({shares}),{shares},0))")
        front.put(CHANCES, 0, "Probability", "label")
        front.put(ANSWER_NAMES, 1, self.recipe.schema.targets[0], "header")
        front.formula(ANSWER, 1, chosen, labels[self.model.decision.choose(chances)], "answer")

    def _cutoffs(self, chances: Array) -> int:
        """Return the row whose largest value gives the answer."""
        front, style = self.front, self.book.rounded("percent", 3)
        front.put(CUTOFFS, 0, "Cutoff", "label")
        front.put(MULTIPLES, 0, "Times cutoff", "label")
        for at, cutoff in enumerate(self.model.decision.cutoffs.tolist(), 1):
            front.put(CUTOFFS, at, cutoff, "percent")
            formula = f"{cell(CHANCES, at)}/{cell(CUTOFFS, at)}"
            front.formula(MULTIPLES, at, formula, chances[at - 1] / cutoff, style)
        return MULTIPLES


def _or_advice(formula: str) -> str:
    return f'IFERROR({formula},"Check the input row")'
