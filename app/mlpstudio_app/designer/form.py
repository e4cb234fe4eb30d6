"""Rows of controls, each bound to one path in the project."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QLayout, QWidget

from mlpstudio.errors import SettingError, StudioError
from mlpstudio.lessons.controls import controls_at
from mlpstudio.model import Model
from mlpstudio.project import SETTINGS, Project
from mlpstudio.setting import Setting
from mlpstudio_app.designer.controls import number_box, options_of
from mlpstudio_app.designer.restriction import Restriction, Ring
from mlpstudio_app.state.document import Document
from mlpstudio_app.widgets.boxes import column, holding, row
from mlpstudio_app.widgets.controls import Button, Check, Choice, Option, Slider
from mlpstudio_app.widgets.text import ElidedLabel, describe, label, tip

Condition = Callable[[Model], object]
Offer = Callable[[Model], Iterable[Option]]
LABEL_WIDTH, INDENT = 107, 10


class Section(QWidget):
    """A heading, the common settings, and the rest folded under More unless they are in force."""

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
        self.brief, self._in_brief = label(look="small", wrap=True), list[Setting]()
        self.restriction: Restriction | None = None
        self._controls: set[str] = set()  # as a lesson names them
        self._rings: dict[QWidget, Ring] = {}

    def fold_the_rest(self) -> None:
        self._folding = True
        self._rows.addWidget(self.brief)

    def restrict(self, restriction: Restriction | None) -> None:
        self.restriction = restriction
        self.refresh()

    @property
    def _cut_down(self) -> bool:
        return 2 * sum(map(self.allows, self._controls)) < len(self._controls)

    @property
    def unfolded(self) -> bool:
        """With most of a section gone there is room for the rest, so nothing is folded away."""
        return self._cut_down or self.more.isChecked()

    @property
    def ringed(self) -> list[QWidget]:
        return [control for control, ring in self._rings.items() if ring.isVisible()]

    def allows(self, control: str) -> bool:
        return self.restriction is None or control in self.restriction.unlocked

    def points_at(self, control: str) -> bool:
        return self.restriction is not None and control in self.restriction.highlighted

    def ring(self, control: QWidget, wanted: bool) -> None:
        if wanted and control not in self._rings:
            self._rings[control] = Ring(control)
            control.destroyed.connect(lambda: self._rings.pop(control, None))
        if control in self._rings:
            self._rings[control].setVisible(wanted)

    def refresh(self) -> None:
        self.more.setHidden(self._cut_down)
        self.more.setText("Less" if self.more.isChecked() else "More")
        self._in_brief.clear()
        for refresher in self._refreshers:
            refresher(self.document.model)
        self._show_brief(self.document.project)
        self._show_notes(self._shown_advice)

    def _show_brief(self, project: Project) -> None:
        def words(setting: Setting) -> str:
            value = setting.text(project.at(setting.path))
            return setting.title if setting.kind is bool else f"{setting.title} {value}"

        titles = [words(each).replace(" ", "\N{NO-BREAK SPACE}") for each in self._in_brief]
        self.brief.setText(" · ".join(titles))
        helps = (f"{each.title}: {each.help}" for each in self._in_brief)
        self.brief.setToolTip(tip("Also in force; More changes them", *helps))
        self.brief.setVisible(bool(titles) and self._folding)

    def advise(self, advice: dict[str, str]) -> None:
        self._advice = advice
        self.refresh()

    @property
    def _shown_advice(self) -> dict[str, str]:
        """In a lesson it would give the step's answer away."""
        return self._advice if self.restriction is None else {}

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
        self._show_notes(self._shown_advice | {path: text})

    def add(
        self,
        content: QWidget | QLayout,
        path: str = "",
        when: Condition | None = None,
        detail: bool = False,
        brief: bool = False,
    ) -> None:
        widget = content if isinstance(content, QWidget) else holding(content)
        self._rows.addWidget(widget)
        folded, setting = self._folding and not detail, SETTINGS.get(path)
        names = controls_at(path)
        self._controls |= names

        def show_if_due(model: Model) -> None:
            applies = (not setting or setting.values_in(model.project)) and (
                not when or when(model)
            )
            pictures = model.dataset.schema.image_shape is not None
            briefly = brief and (model.project.data.source is None or pictures)
            unfolded = not (folded or briefly) or self.unfolded or path in self._shown_advice
            in_force = setting and _in_force(setting, model.project)
            # A row must not vanish under the hand that is setting it back.
            focus = QApplication.focusWidget()
            in_use = focus is not None and widget.isAncestorOf(focus)
            allowed = any(map(self.allows, names)) or not names
            due = allowed and (unfolded or (in_force and not briefly) or in_use)
            if setting and briefly and applies and in_force and allowed and not (due or detail):
                self._in_brief.append(setting)
            widget.setVisible(bool(applies and (due or any(map(self.points_at, names)))))
            widget.setEnabled(allowed)

        self._refreshers.append(show_if_due)
        if path and path not in self._notes:
            self._notes[path] = label(look="warning", wrap=True)
            self._rows.addWidget(self._notes[path])

    def setting(
        self,
        path: str,
        when: Condition | None = None,
        *,
        offer: Offer | None = None,
        slider: bool = False,
        detail: bool = False,
        brief: bool = False,
    ) -> QWidget:
        """Add the row that suits a setting's declaration, and return its control.

        `when` hides it for data that it does not suit, and `offer` replaces its choices.
        A `detail` belongs to the row above, and shows whenever it has an effect. Tables and
        pictures start with many settings in force, so there the `brief` ones fold into one line.
        """
        setting, beside = SETTINGS[path], []
        control: QWidget
        if setting.kind is bool:
            control = self._check(setting)
        elif setting.kind is tuple:
            control = self._chips(setting)
        elif setting.kind is str:
            control = self._choice(setting, offer or (lambda _: options_of(setting)))
        elif slider or setting.percent:
            beside.append(label())
            control = self._slider(setting, beside[0])
        else:
            control = self._number(setting)
        describe(control, setting.title, setting.help)
        control.setObjectName(path)
        caption = self.captions[path] = label(setting.title, "muted")
        caption.setToolTip(control.toolTip())
        caption.setIndent(INDENT * bool(setting.detail_of))
        if setting.kind is not tuple:  # chips need the room
            caption.setFixedWidth(LABEL_WIDTH)
        self.add(row(caption, (control, 1), *beside), path, when, detail, brief)
        names = controls_at(path)
        self.on_refresh(lambda _: self.ring(control, any(map(self.points_at, names))))
        return control

    def _commit(self, setting: Setting, value: object, gesture: object = None) -> None:
        self.change(setting.path, f"Change {setting.name}", value, gesture)

    def _choice(self, setting: Setting, offer: Offer) -> QWidget:
        control = Choice()

        def show(model: Model) -> None:
            control.offer(offer(model))
            control.show_value(model.project.at(setting.path))

        self.on_refresh(show)
        control.activated.connect(lambda: self._commit(setting, control.value))
        return control

    def _number(self, setting: Setting) -> QWidget:
        control = number_box(setting)

        def commit(value: float) -> None:
            self._commit(setting, None if setting.optional and not value else setting.kind(value))

        self.on_refresh(lambda model: control.show_value(model.project.at(setting.path) or 0))
        control.valueChanged.connect(commit)
        return control

    def _slider(self, setting: Setting, reading: QLabel) -> QWidget:
        step = setting.step
        control = Slider(round((setting.span or setting.limits)[1] / step))
        reading.setFixedWidth(34)
        reading.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

        def show(model: Model) -> None:
            value = model.project.at(setting.path)
            control.show_value(value / step)
            reading.setText(format(value, ".0%" if setting.percent else ".2f"))

        self.on_refresh(show)
        control.valueChanged.connect(
            lambda steps: self._commit(setting, round(steps * step, 6), control.gesture)
        )
        return control

    def _check(self, setting: Setting) -> QWidget:
        control = Check()

        def show(model: Model) -> None:
            control.setChecked(model.project.at(setting.path))
            control.setText("On" if control.isChecked() else "Off")

        self.on_refresh(show)
        control.clicked.connect(lambda: self._commit(setting, control.isChecked()))
        return control

    def _chips(self, setting: Setting) -> QWidget:
        chips = {key: Button(*words, "chip") for key, words in setting.options().items()}

        def show(model: Model) -> None:
            for key, chip in chips.items():
                chip.setChecked(key in model.project.at(setting.path))

        def commit() -> None:
            self._commit(setting, [key for key, chip in chips.items() if chip.isChecked()])

        self.on_refresh(show)
        for key, chip in chips.items():
            chip.setObjectName(key)
            chip.clicked.connect(commit)
        return holding(row(1, *chips.values(), spacing=2))

    def on_refresh(self, refresher: Callable[[Model], object]) -> None:
        self._refreshers.append(refresher)


def _in_force(setting: Setting, project: Project) -> bool:
    """Whether it differs from what someone who has not looked under More would assume."""
    usual = setting.default
    if setting.group == "data":
        usual = project.data.adjustable.get(setting.field_name, usual)
    return any(value != usual for value in setting.values_in(project))
