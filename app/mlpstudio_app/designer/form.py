"""Rows of controls, each bound to one path in the project."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QLayout, QWidget

from mlpstudio.errors import SettingError, StudioError
from mlpstudio.model import Model
from mlpstudio.registry import Registry
from mlpstudio_app.state.document import Document
from mlpstudio_app.widgets.boxes import column, holding, row
from mlpstudio_app.widgets.controls import Button, Check, Choice, NumberBox, Option, Slider
from mlpstudio_app.widgets.text import ElidedLabel, describe, label

Condition = Callable[[Model], object]
LABEL_WIDTH = 92


def options_of(registry: Registry[Any], allowed: Callable[[Any], bool]) -> list[Option]:
    return [
        Option(key, member.title, member.description(), None, allowed(member))
        for key, member in registry.items()
    ]


class Section(QWidget):
    """A heading, the common settings, and the rest folded under More."""

    def __init__(self, document: Document, title: str) -> None:
        super().__init__()
        self.document = document
        self.summary = ElidedLabel("small")
        self.more = Button("More", f"Show or hide the other {title.lower()} settings.", "link")
        self.more.setObjectName(f"more.{title.lower()}")
        self.more.setCheckable(True)
        self.more.toggled.connect(self.refresh)
        self._rows = column(row(label(title.upper(), "heading"), (self.summary, 1), self.more))
        self._rows.setSpacing(4)
        self.setLayout(self._rows)
        self._refreshers: list[Callable[[Model], object]] = []
        self.captions: dict[str, QLabel] = {}
        self._notes: dict[str, QLabel] = {}
        self._advice: dict[str, str] = {}
        self._folding = False

    def fold_the_rest(self) -> None:
        self._folding = True

    def refresh(self) -> None:
        self.more.setText("Less" if self.more.isChecked() else "More")
        for refresher in self._refreshers:
            refresher(self.document.model)
        self._show_notes(self._advice)

    def advise(self, advice: dict[str, str]) -> None:
        self._advice = advice
        self.refresh()

    def _show_notes(self, notes: dict[str, str]) -> None:
        for path, note in self._notes.items():
            note.setText(notes.get(path, ""))
            note.setVisible(path in notes)

    def change(self, path: str, text: str, value: object, gesture: object = None) -> None:
        self.attempt(path, lambda: self.document.edit(text, {path: value}, gesture))

    def attempt(self, path: str, edit: Callable[[], object]) -> None:
        """A refusal is explained beside the control, which goes back to the value in force."""
        try:
            edit()
        except StudioError as error:
            problem = f"{error.problem}." if isinstance(error, SettingError) else str(error)
            self.refresh()
            self.remark(path, f"Not changed: {problem}")

    def remark(self, path: str, text: str) -> None:
        """It stays beside the control until the next change."""
        self._show_notes(self._advice | {path: text})

    def add(
        self, content: QWidget | QLayout, path: str = "", when: Condition | None = None
    ) -> None:
        widget = content if isinstance(content, QWidget) else holding(content)
        self._rows.addWidget(widget)
        folded = self._folding

        def show_if_due(model: Model) -> None:
            unfolded = not folded or self.more.isChecked() or path in self._advice
            widget.setVisible(unfolded and (when is None or bool(when(model))))

        self._refreshers.append(show_if_due)
        if path:
            self._notes[path] = label(look="warning", wrap=True)
            self._rows.addWidget(self._notes[path])

    def field(
        self,
        path: str,
        name: str,
        about: str,
        control: QWidget,
        when: Condition | None = None,
        beside: Iterable[QWidget] = (),
    ) -> None:
        caption = self.captions[path] = label(name, "muted")
        caption.setFixedWidth(LABEL_WIDTH)
        describe(control, name.strip(), about)
        caption.setToolTip(control.toolTip())
        control.setObjectName(path)
        self.add(row(caption, (control, 1), *beside), path, when)

    def choice(
        self,
        path: str,
        name: str,
        about: str,
        options: Callable[[Model], Iterable[Option]],
        when: Condition | None = None,
    ) -> None:
        control = Choice()

        def show(model: Model) -> None:
            control.offer(options(model))
            control.show_value(model.project.at(path))

        self._refreshers.append(show)
        control.activated.connect(lambda: self.change(path, _changing(name), control.value))
        self.field(path, name, about, control, when)

    def number(
        self,
        path: str,
        name: str,
        about: str,
        control: NumberBox,
        when: Condition | None = None,
        optional: bool = False,
    ) -> None:
        """If `optional`, 0 in the box is None in the project."""

        def commit(value: float) -> None:
            typed = int(value) if control.decimals() == 0 else value
            self.change(path, _changing(name), None if optional and not value else typed)

        self._refreshers.append(lambda model: control.show_value(model.project.at(path) or 0))
        control.valueChanged.connect(commit)
        self.field(path, name, about, control, when)

    def slider(
        self,
        path: str,
        name: str,
        about: str,
        highest: float,
        style: str,
        when: Condition | None = None,
    ) -> None:
        step = 0.05
        control, reading = Slider(round(highest / step)), label()
        reading.setFixedWidth(34)
        reading.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

        def show(model: Model) -> None:
            control.show_value(model.project.at(path) / step)
            reading.setText(format(model.project.at(path), style))

        self._refreshers.append(show)
        control.valueChanged.connect(
            lambda steps: self.change(
                path, _changing(name), round(steps * step, 2), control.gesture
            )
        )
        self.field(path, name, about, control, when, [reading])

    def check(self, path: str, name: str, about: str) -> None:
        control = Check(name)
        control.setObjectName(path)
        describe(control, name, about)
        self._refreshers.append(lambda model: control.setChecked(model.project.at(path)))
        control.clicked.connect(lambda: self.change(path, name, control.isChecked()))
        self.add(control, path)

    def on_refresh(self, refresher: Callable[[Model], object]) -> None:
        self._refreshers.append(refresher)


def _changing(name: str) -> str:
    name = name.strip()
    return f"Change {name[0].lower()}{name[1:]}" if name[1].islower() else f"Change {name}"
