"""One control for each input of a data set, in the data's own units."""

import math
import sys
from collections.abc import Container, Sequence
from functools import partial
from itertools import starmap

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QValidator
from PySide6.QtWidgets import QScrollArea, QToolTip, QWidget

from mlpstudio.data.cells import reader_for, shown
from mlpstudio.data.dataset import Dataset, Input, Origin
from mlpstudio.errors import StudioError
from mlpstudio.tables.measures import unit_in_name
from mlpstudio.tables.values import is_missing
from mlpstudio_app.widgets.boxes import column, holding, row
from mlpstudio_app.widgets.controls import Choice, NumberBox, Option, Slider
from mlpstudio_app.widgets.text import ElidedLabel, describe, tip

STEPS = 200
BATCH = 24  # rows are built as they are scrolled to, since a table may have thousands of columns
ALL_DECIMALS = 323  # a spin box rounds its value to these


class ValueBox(NumberBox):
    """Shows a number with its unit, or a date, and reads what is typed as a table's cell.
    `usual` stands in for a missing value."""

    def __init__(self, field: Input, origin: Origin, low: float, high: float, usual: float) -> None:
        self._field, self._usual, span = field, usual, high - low or 1.0
        self._reader = reader_for(field, origin, (low, high))
        self._decimal = "," if (field.spelling.decimal or origin.decimal) == "," else "."
        # Times in milliseconds differ only in their last digits.
        self._digits = min(9 + round(math.log10(1 + abs(high) / span)), 15)
        step = 1 if field.kind == "date" else float(f"{span / 50:.0e}")
        super().__init__(-sys.float_info.max, sys.float_info.max, step=step)
        self.setDecimals(ALL_DECIMALS)

    def textFromValue(self, value: float) -> str:
        if self._field.kind == "date":
            return shown(value, self._field).removesuffix(":00")
        unit = self._field.unit
        count = 15 if 1e9 <= abs(value) < 1e15 and value.is_integer() else self._digits
        digits = f"{value * (100 if unit == '%' else 1):.{count}g}".replace(".", self._decimal)
        if unit == "%":
            return f"{digits}%"
        plain = not unit or unit_in_name(self._field.name) or " and " in unit
        return digits if plain else f"{digits} {unit}"

    def valueFromText(self, text: str) -> float:
        if text == self.textFromValue(self.value()):  # which may show fewer digits than it has
            return self.value()
        try:
            return self._read(text)
        except StudioError:
            return self.value()

    def _read(self, text: str) -> float:
        if self._field.unit == "%" and "%" not in text and not is_missing(text):
            text += "%"
        value = self._reader.read(text)
        return self._usual if math.isnan(value) else value

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        try:
            self._read(text)
        except StudioError:
            return QValidator.State.Intermediate, text, position
        return QValidator.State.Acceptable, text, position

    def fixup(self, text: str) -> str:
        """Qt calls this when typing ends on what cannot be read. The box keeps its value."""
        try:
            self._read(text)
        except StudioError as error:
            if self.hasFocus():
                QToolTip.showText(self.mapToGlobal(self.rect().bottomLeft()), tip(str(error)), self)
        return text

    def event(self, event: QEvent) -> bool:
        """Within 70 kg or a date, Space is a letter and does not start training."""
        space = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space
        if space and event.type() == QEvent.Type.ShortcutOverride and self.lineEdit().isModified():
            event.accept()
            return True
        return super().event(event)


class InputRow(QWidget):
    edited = Signal(float)

    def __init__(self, dataset: Dataset, index: int, usual: float) -> None:
        super().__init__()
        field, origin = dataset.schema.inputs[index], dataset.schema.origin
        (low, high), ticks = dataset.ranges[index].tolist(), dataset.holds_ticks(index)
        self._low, self._span = low, high - low or 1.0
        self._is_date = field.kind == "date"
        name = ElidedLabel("muted")
        name.setText(field.name)
        name.setToolTip(tip(field.name))
        self.slider = Slider(STEPS)
        self.slider.valueChanged.connect(self._slide)
        self.box: Choice | NumberBox
        if field.kind == "category" or ticks:
            # NaN equals no option, and so shows as the first.
            options = [Option(math.nan, "empty"), Option(low, shown(low, field))] * ticks
            self.box = choice = Choice(options or starmap(Option, enumerate(field.categories)))
            choice.activated.connect(lambda: self._enter(choice.value))
        else:
            self.box = ValueBox(field, origin, low, high, usual)
            self.box.valueChanged.connect(self._enter)
        listed = isinstance(self.box, Choice)
        self.setLayout(row((name, 4), (self.slider, 4), (self.box, 9 if listed else 5)))
        self.slider.setVisible(not listed)
        for control in self.slider, self.box:
            describe(control, field.name, f"The value of {field.name}.")

    def show_value(self, value: float) -> None:
        if not math.isnan(value):
            self.slider.show_value(STEPS * (value - self._low) / self._span)
        self.box.show_value(value)

    def _slide(self, step: int) -> None:
        value = self._low + self._span * step / STEPS
        decimals = -int(f"{self._span / STEPS:e}".partition("e")[2])
        self._enter(round(value, 0 if self._is_date and self._span > 10 else decimals))

    def _enter(self, value: float) -> None:
        self.show_value(value)
        self.edited.emit(value)


class InputForm(QScrollArea):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setObjectName("plain")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.values: list[float] = []
        self.rows: dict[int, InputRow] = {}
        self.last_edited = 0
        self._waiting: list[int] = []
        self.verticalScrollBar().valueChanged.connect(self._build_if_near_the_end)

    def show_inputs(
        self, dataset: Dataset, values: Sequence[float], without: Container[int | None] = ()
    ) -> None:
        self._dataset, self.values, self.rows = dataset, list(values), {}
        self._usual = tuple(values)
        self._waiting = [index for index in range(len(values)) if index not in without]
        self._column = column(1, spacing=4)
        self._column.setContentsMargins(0, 0, 4, 0)
        self.setWidget(holding(self._column))
        self._build_more()

    def show_values(self, values: Sequence[float]) -> None:
        self.values = list(values)
        for index, each in self.rows.items():
            each.show_value(self.values[index])

    def content_height(self) -> int:
        return sum(each.sizeHint().height() + 4 for each in self.rows.values())

    def _build_if_near_the_end(self, position: int) -> None:
        if position > self.verticalScrollBar().maximum() - 200:
            self._build_more()

    def _build_more(self) -> None:
        batch, self._waiting = self._waiting[:BATCH], self._waiting[BATCH:]
        for index in batch:
            each = InputRow(self._dataset, index, self._usual[index])
            each.show_value(self.values[index])
            each.edited.connect(partial(self._edit, index))
            self._column.insertWidget(len(self.rows), each)
            self.rows[index] = each

    def _edit(self, index: int, value: float) -> None:
        self.values[index], self.last_edited = value, index
        self.edited.emit()
