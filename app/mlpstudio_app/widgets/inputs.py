"""One control for each input of a data set, in the data's own units."""

from collections.abc import Container, Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QDate, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QDateEdit, QScrollArea, QWidget

from mlpstudio.data.cells import Coder
from mlpstudio.data.dataset import Dataset, Input, Origin
from mlpstudio.errors import StudioError
from mlpstudio.tables.measures import unit_in_name
from mlpstudio_app.widgets.boxes import column, holding, row
from mlpstudio_app.widgets.controls import Choice, NumberBox, Option, Slider
from mlpstudio_app.widgets.text import ElidedLabel, describe, tip

STEPS = 200
BATCH = 40  # rows are built as they are scrolled to, since a table may have thousands of columns
DAY_ZERO = QDate(1970, 1, 1)


class ValueBox(NumberBox):
    """Shows the column's unit, and reads what is typed as the table's own cells were read."""

    def __init__(self, field: Input, origin: Origin, step: float) -> None:
        self._field, self._origin = field, origin
        super().__init__(-1e30, 1e30, step=step)

    def textFromValue(self, value: float) -> str:
        unit = self._field.unit
        digits = f"{value * (100 if unit == '%' else 1):.9g}"
        digits = digits.replace(".", self._origin.decimal or ".")
        if unit == "%":
            return f"{digits}%"
        plain = not unit or unit_in_name(self._field.name) or " and " in unit
        return digits if plain else f"{digits} {unit}"

    def valueFromText(self, text: str) -> float:
        if self._field.unit == "%" and "%" not in text:
            text += "%"
        with suppress(StudioError):
            coder = Coder(self._field, self._origin)
            value = float(coder.from_values([text])[0])
            if abs(value) <= self.maximum() and coder.saw_percent == (self._field.unit == "%"):
                return value
        return self.value()

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return QValidator.State.Acceptable, text, position


class InputRow(QWidget):
    edited = Signal(float)

    def __init__(self, field: Input, origin: Origin, low: float, high: float) -> None:
        super().__init__()
        self._low, self._span = low, high - low or 1.0
        name = ElidedLabel("muted")
        name.setText(field.name)
        name.setToolTip(tip(field.name))
        self.slider = Slider(STEPS)
        self.slider.valueChanged.connect(self._slide)
        self.box: Choice | QDateEdit | NumberBox
        if field.kind == "category":
            self.box = Choice(Option(at, text) for at, text in enumerate(field.categories))
            self.box.activated.connect(self._enter)
        elif field.kind == "date":
            self.box = QDateEdit()
            self.box.setDisplayFormat("yyyy-MM-dd")
            self.box.setKeyboardTracking(False)
            self.box.setMinimumDate(QDate(100, 1, 1))
            self.box.dateChanged.connect(lambda day: self._enter(DAY_ZERO.daysTo(day)))
        else:
            self.box = ValueBox(field, origin, float(f"{self._span / 50:.0e}"))
            self.box.valueChanged.connect(self._enter)
        self.setLayout(row((name, 5), (self.slider, 4), (self.box, 8 if field.categories else 4)))
        self.slider.setVisible(field.kind != "category")
        for control in self.slider, self.box:
            describe(control, field.name, f"The value of {field.name}.")

    def show_value(self, value: float) -> None:
        self.slider.show_value(STEPS * (value - self._low) / self._span)
        if isinstance(self.box, QDateEdit):
            with QSignalBlocker(self.box):
                self.box.setDate(DAY_ZERO.addDays(int(value)))
        else:
            self.box.show_value(value)

    def _slide(self, step: int) -> None:
        value = self._low + self._span * step / STEPS
        decimals = -int(f"{self._span / STEPS:e}".partition("e")[2])
        self._enter(round(value, 0 if isinstance(self.box, QDateEdit) else decimals))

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
            schema, ends = self._dataset.schema, self._dataset.ranges[index].tolist()
            each = InputRow(schema.inputs[index], schema.origin, *ends)
            each.show_value(self.values[index])
            each.edited.connect(partial(self._edit, index))
            self._column.insertWidget(len(self.rows), each)
            self.rows[index] = each

    def _edit(self, index: int, value: float) -> None:
        self.values[index], self.last_edited = value, index
        self.edited.emit()
