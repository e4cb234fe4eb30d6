"""The editor's page for a step's question. It shows only the fields that its kind needs."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from mlpstudio.lessons.question import QUANTITIES, USUAL_PERCENT
from mlpstudio_app.lessons.fields import Fields, text_box
from mlpstudio_app.widgets.boxes import holding, row
from mlpstudio_app.widgets.controls import Check, Choice, NumberBox, Option

KINDS = (
    Option(None, "No question"),
    Option("choice", "A choice", "Marked on the first answer."),
    Option("number", "A number", "Marked on the first answer, within a tolerance."),
    Option("written", "A few sentences", "For you to read in the marks table."),
)
UNITS = Option("percent", "percent of it"), Option("tolerance", "either way")


class QuestionForm(Fields):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.kind, self.text = Choice(KINDS), QLineEdit()
        self.choices, self.explanation = text_box(), text_box()
        self.choices.setPlaceholderText("Two to six, one on each line.")
        self.answer = NumberBox(1, 6, whole=True)
        from_the_network = (Option(key, each.title) for key, each in QUANTITIES.items())
        self.of = Choice([*from_the_network, Option(None, "A fixed number")])
        self.value, self.row = NumberBox(-1e15, 1e15), NumberBox(1, 1e7, whole=True)
        self.part = QLineEdit(maxLength=30, placeholderText="w1.2.3, b1.3 or h1.3")
        self.margin, self.unit = NumberBox(0, 1e15), Choice(UNITS)
        self._within = holding(row((self.margin, 1), (self.unit, 1)))
        self.after_run = Check()
        self.add("Ask for", self.kind, "The kind of answer.")
        self.add("Question", self.text, "$Dollar signs$ hold a formula.")
        self.add("Choices", self.choices, "One on each line.")
        self.add("Right choice", self.answer, "Its line, counted from 1.")
        self.add("Right answer", self.of, "Taken from the network that the student has on show.")
        self.add("Number", self.value, "The right answer.")
        about = "w1.2.3 is the weight in layer 1 from source 2 to neuron 3; b1.3 is its bias."
        self.add("Part", self.part, about)
        self.add("Row", self.row, "The row of the data, counted from 1.")
        self.add("Within", self._within, "How far off an answer may be.")
        self.add("Explanation", self.explanation, "Shown with the answer, and in the answer key.")
        self.add("", self.after_run, "The student must let a run finish.")
        self.kind.activated.connect(self._change_kind)
        self.of.activated.connect(self._change_kind)
        for changed in (
            *(box.textChanged for box in (self.text, self.choices, self.explanation, self.part)),
            *(box.valueChanged for box in self.numbers),
            *(choice.activated for choice in (self.of, self.unit)),
            self.after_run.toggled,
        ):
            changed.connect(self._note_edit)

    @property
    def numbers(self) -> tuple[NumberBox, ...]:
        return self.answer, self.value, self.row, self.margin

    def show_question(self, question: dict[str, Any] | None, view: dict[str, Any]) -> None:
        """A new number is about the part and row that the step's tab has on show."""
        question = question or {}
        number: dict[str, Any] = question.get("number") or {"of": "gradient"} | view
        kind = (
            "number" if question.get("number") else "written" if question.get("written") else None
        )
        self.kind.show_value(kind or ("choice" if question else None))
        self.text.setText(question.get("text", ""))
        self.choices.setPlainText("\n".join(question.get("choices", ())))
        self.answer.show_value(question.get("answer") or 1)
        self.of.show_value(number.get("of"))
        self.value.show_value(number.get("value") or 0)
        self.part.setText(str(number.get("part", "")))
        self.row.show_value(number["row"] if isinstance(number.get("row"), int) else 1)
        unit = "percent" if number.get("tolerance") is None else "tolerance"
        self.unit.show_value(unit)
        self.margin.show_value(USUAL_PERCENT if number.get(unit) is None else number[unit])
        self.explanation.setPlainText(question.get("explanation", ""))
        waits = question.get("after_run")
        self.after_run.setChecked(kind is None if waits is None else waits)
        self._arrange()

    def question(self) -> dict[str, Any] | None:
        kind = self.kind.value
        question = {
            "text": self.text.text().strip(),
            "explanation": self.explanation.toPlainText(),
            "after_run": self.after_run.isChecked(),
        }
        if kind == "choice":
            choices = list(filter(str.strip, self.choices.toPlainText().splitlines()))
            return question | {"choices": choices, "answer": int(self.answer.value())}
        if kind == "number":
            source = {"of": self.of.value} if self.of.value else {"value": self.value.value()}
            place = {"part": self.part.text().strip(), "row": int(self.row.value())}
            return question | {"number": source | place | {self.unit.value: self.margin.value()}}
        return question | {"written": True} if kind else None

    def _change_kind(self) -> None:
        """A score is usually that of the trained network."""
        quantity = QUANTITIES.get(self.of.value) if self.kind.value == "number" else None
        is_score = bool(quantity and not (quantity.of_part or quantity.of_row))
        self.after_run.setChecked(self.kind.value == "choice" or is_score)
        self._note_edit()

    def _note_edit(self) -> None:
        self._arrange()
        self.edited.emit()

    def _arrange(self) -> None:
        kind = self.kind.value
        quantity = QUANTITIES.get(self.of.value) if kind == "number" else None
        for controls, shown in (
            ((self.text, self.explanation, self.after_run), kind),
            ((self.choices, self.answer), kind == "choice"),
            ((self.of, self._within), kind == "number"),
            ((self.value,), kind == "number" and not quantity),
            ((self.part,), quantity and quantity.of_part),
            ((self.row,), quantity and quantity.of_row),
        ):
            for control in controls:
                self.form.setRowVisible(control, bool(shown))
        self.after_run.setText(
            "Hold the answer back until the network has trained"
            if kind == "choice"
            else "Ask only once the network has trained"
        )
        self.explanation.setPlaceholderText(
            "A model answer, for the answer key." if kind == "written" else "Why that is right."
        )
