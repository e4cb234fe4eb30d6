"""The fields of one step of a lesson being written."""

from typing import Any, get_args

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QTabWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from mlpstudio.lessons.controls import CONTROLS, named_by
from mlpstudio.lessons.draft import DraftStep
from mlpstudio.lessons.goal import MAX_EPOCHS
from mlpstudio.lessons.step import Tab
from mlpstudio.lessons.text import split_at_formulas
from mlpstudio_app.lessons.fields import Fields, text_box
from mlpstudio_app.lessons.prose import Prose
from mlpstudio_app.lessons.question_form import QuestionForm
from mlpstudio_app.widgets.boxes import column, holding, row
from mlpstudio_app.widgets.controls import Button, Check, Choice, NumberBox, Option
from mlpstudio_app.widgets.text import describe, label

UNLOCKED, HIGHLIGHTED = 1, 2  # columns


def _limit(highest: float, step: float, lowest: float = 0) -> NumberBox:
    return NumberBox(lowest, highest, whole=step >= 1, step=step, lowest_means="any")


class StepForm(QTabWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.tabBar().setDrawBase(False)
        self._step: DraftStep | None = None
        self._shown_goal: dict[str, Any] | None = None
        self.addTab(self._text_page(), "Text")
        self.addTab(self._setup_page(), "Set-up")
        self.question = QuestionForm()
        self.addTab(self.question, "Question")
        self.addTab(self._goal_page(), "Goal")
        for box in self.text, self.hint, self.title:
            box.textChanged.connect(self._write)
        for number in self.limits.values():
            number.valueChanged.connect(self._write)
        for choice in self.tab, self.rows:
            choice.activated.connect(self._write)
        self.question.edited.connect(self._write)
        for check in self.carries_on, self.keeps_weights, self.by_hand, self.afresh:
            check.toggled.connect(self._write)
        self.controls.itemChanged.connect(self._write)

    def _text_page(self) -> QWidget:
        self.title, self.text, self.hint = QLineEdit(maxLength=80), text_box(), text_box()
        self.text.setPlaceholderText(
            "What to do and what to look at. **Double stars** make bold, "
            "and dollar signs hold a formula: $z = w_1 x_1 + b$."
        )
        self.formulas = Prose()
        self.text.textChanged.connect(self._show_formulas)
        self.hint.setMaximumHeight(80)
        self.tab = Choice(Option(title, title) for title in get_args(Tab))
        return Fields(
            ("Title", self.title, "The step's heading."),
            ("Text", self.text, "About sixty words fit the panel without scrolling."),
            ("", self.formulas, "The formulas of the text, as students see them."),
            ("Hint", self.hint, "Shown when the student asks for it."),
            ("Tab", self.tab, "The tab that the step turns to."),
        )

    def _show_formulas(self) -> None:
        sources = split_at_formulas(self.text.toPlainText())[1::2]
        self.formulas.say(("\u00a0" * 6).join(f"${each}$" for each in sources[-4:]))

    def _setup_page(self) -> QWidget:
        self.carries_on = Check("Carry on from the step before")
        self.keeps_weights = Check("Start from the weights it had")
        self.by_hand = Check("Lock training")
        self.afresh = Check("Restart at every change")
        checks = self.carries_on, self.keeps_weights, self.by_hand, self.afresh
        for check, about in zip(
            checks,
            (
                "Keep the student's network, run and locks, instead of setting anything up.",
                "Start from the trained or edited weights that the step was added with.",
                "The student sets the weights by hand.",
                "A changed setting starts a new run, so that each try is a fair one.",
            ),
        ):
            describe(check, check.text(), about)
        self.controls = QTreeWidget()
        self.controls.setRootIsDecorated(False)
        self.controls.setHeaderLabels(["Control", "Unlocked", "Highlighted"])
        self.controls.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        describe(self.controls, "Controls", "What the student may change, and what is pointed at.")
        self.items = {
            name: QTreeWidgetItem(self.controls, [title]) for name, title in CONTROLS.items()
        }
        self.lock_all = Button("Lock all", "Lock every control.", "link")
        self.unlock_all = Button("Unlock all", "Unlock every control.", "link")
        self.lock_all.clicked.connect(lambda: self._tick(UNLOCKED, frozenset()))
        self.unlock_all.clicked.connect(lambda: self._tick(UNLOCKED, frozenset(CONTROLS)))
        top = row((column(*checks[:2]), 1), (column(*checks[2:]), 1))
        bottom = row(1, self.lock_all, self.unlock_all)
        return holding(column(top, (self.controls, 1), bottom, margin=9))

    def _goal_page(self) -> QWidget:
        self.rows = Choice(Option(rows, f"The {rows} rows") for rows in ("validation", "training"))
        self.limits = limits = {
            "min_score": _limit(100, 0.05),
            "max_loss": _limit(1e12, 0.01),
            "max_hidden_units": _limit(1e6, 1, lowest=-1),
            "min_epochs": _limit(MAX_EPOCHS, 10),
            "max_epochs": _limit(MAX_EPOCHS, 10),
        }
        self.balanced = Check("As balanced accuracy")
        self.balanced.toggled.connect(self._write)
        page = Fields(
            ("Judge on", self.rows, "The rows that the goal is measured on."),
            ("Accuracy or R² at least", limits["min_score"], "Both 0.95 and 95 mean 95%."),
            ("", self.balanced, "Each class counts alike, and the student must choose that."),
            ("Loss at most", limits["max_loss"], "As the bar under the tabs shows it."),
            ("Hidden units at most", limits["max_hidden_units"], "Summed over the hidden layers."),
            ("Epochs at least", limits["min_epochs"], "The run must have lasted this long."),
            ("Epochs at most", limits["max_epochs"], "The goal must be reached this soon."),
        )
        note = "A goal needs a score, such as 0.95, or a loss. It also locks the data."
        about = "Meet the goal in the main window, then press this. The answer key shows how."
        self.solve = Button("Use the network on show as the solution", about)
        self.solved = label("✓ It has a solution.", "muted")
        below = column(label(note, "muted", wrap=True), row(self.solve, self.solved, 1), margin=9)
        return holding(column(page, below, 1))

    def _tick(self, place: int, names: frozenset[str]) -> None:
        for name, item in self.items.items():
            state = Qt.CheckState.Checked if name in names else Qt.CheckState.Unchecked
            item.setCheckState(place, state)

    def _ticked(self, place: int) -> list[str]:
        checked = Qt.CheckState.Checked
        return [name for name, item in self.items.items() if item.checkState(place) == checked]

    def finish_typing(self) -> None:
        """The buttons take no focus, so a number may be half entered."""
        for box in *self.question.numbers, *self.limits.values():
            box.interpretText()

    def show_step(self, step: DraftStep | None) -> None:
        self._step = None  # filling the fields in is no edit
        self.setEnabled(step is not None)
        shown = step or DraftStep({})
        values, setup = shown.values, shown.setup or {}
        goal = values.get("goal") or {}
        self.title.setText(values.get("title", ""))
        self.text.setPlainText(values.get("text", ""))
        self.hint.setPlainText(values.get("hint", ""))
        self.tab.show_value(values.get("tab"))
        self.carries_on.setChecked(shown.carries_on)
        self.keeps_weights.setChecked(shown.keeps_weights and shown.weights is not None)
        self.by_hand.setChecked(setup.get("by_hand", False))
        self.afresh.setChecked(setup.get("afresh", False))
        self._tick(UNLOCKED, named_by(setup.get("unlocked", ())))
        self._tick(HIGHLIGHTED, named_by(values.get("highlight", ())))
        self.question.show_question(values.get("question"), values.get("view", {}))
        self.rows.show_value(goal.get("rows"))
        self.balanced.setChecked(goal.get("balanced", False))
        for name, box in self.limits.items():
            box.show_value(box.minimum() if goal.get(name) is None else goal[name])
        self._shown_goal = self._goal()
        self._enable(shown)
        self._step = step

    def _enable(self, step: DraftStep) -> None:
        self.carries_on.setEnabled(step.setup is not None)
        self.keeps_weights.setEnabled(not step.carries_on and step.weights is not None)
        for control in self.by_hand, self.afresh, self.lock_all, self.unlock_all:
            control.setEnabled(not step.carries_on)
        self.solve.setEnabled(bool(step.values.get("goal")))
        self.solved.setVisible(step.values.get("solution") is not None)
        self.controls.setColumnHidden(UNLOCKED, step.carries_on)

    def _write(self) -> None:
        step = self._step
        if step is None:
            return
        if self.tab.value != step.values.get("tab"):
            step.values |= {"view": {}}
        if self._goal() != self._shown_goal:
            step.values.pop("solution", None)  # it was for another goal
            self._shown_goal = self._goal()
        step.values |= {
            "title": self.title.text(),
            "text": self.text.toPlainText(),
            "hint": self.hint.toPlainText(),
            "tab": self.tab.value,
            "highlight": self._ticked(HIGHLIGHTED),
            "question": self.question.question(),
            "goal": self._goal(),
        }
        step.carries_on = self.carries_on.isChecked()
        step.keeps_weights = self.keeps_weights.isChecked()
        if step.setup is not None:
            step.setup |= {
                "unlocked": self._ticked(UNLOCKED),
                "by_hand": self.by_hand.isChecked(),
                "afresh": self.afresh.isChecked(),
            }
        self._enable(step)
        self.edited.emit()

    def _goal(self) -> dict[str, Any] | None:
        limits = {
            name: box.value() for name, box in self.limits.items() if box.value() > box.minimum()
        }
        if limits.get("min_score", 0) > 1:
            limits["min_score"] = round(limits["min_score"] / 100, 10)
        how = {"rows": self.rows.value, "balanced": self.balanced.isChecked()}
        return how | limits if limits else None
