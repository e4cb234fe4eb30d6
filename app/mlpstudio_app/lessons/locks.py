"""Cuts the designer down to what a step leaves unlocked, and rings what it points at."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mlpstudio.analysis.advice import design_notes
from mlpstudio.lessons.controls import CONTROLS, HIDDEN, LAYERS, within
from mlpstudio.model import Model
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio_app.designer.form import Section
from mlpstudio_app.designer.layer_stack import LayerStack
from mlpstudio_app.lessons.host import Host
from mlpstudio_app.theme import pen, theme

_BUTTON_GROUPS = {"source": "data.source", "extra": "data.extras"}


class Ring(QWidget):
    def __init__(self, control: QWidget) -> None:
        super().__init__(control)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(control.size())
        control.installEventFilter(self)
        self.show()

    def eventFilter(self, control: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(control, QWidget):
            self.resize(control.size())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(pen(theme.colours.accent, 2))
            edge = theme.zoom
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(edge, edge, -edge, -edge), 6, 6)


class Locks:
    """A locked control is hidden, which makes room for the lesson; if highlighted, it is greyed."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._unlocked: frozenset[str] | None = None  # None outside a lesson
        self._highlighted: frozenset[str] = frozenset()
        self._unfolded: dict[Section, bool] = {}
        for section in host.designer.sections:
            section.on_refresh(partial(self._cut_down, section))
        host.document.project_changed.connect(self._keep_quiet)

    def apply(self, unlocked: frozenset[str], highlighted: frozenset[str], by_hand: bool) -> None:
        self._unlocked, self._highlighted = unlocked, highlighted
        self._keep_quiet()
        for section in self._host.designer.sections:
            self._unfolded.setdefault(section, section.more.isChecked())
            names = {name for _, controls in _rows(section) for name, _ in controls}
            # With most of a section gone there is room for the rest, so nothing is folded away.
            section.more.setChecked(not names <= unlocked or self._hides(section, highlighted))
            section.more.setVisible(names <= unlocked)
            section.refresh()
        self._host.transport.lock_training(by_hand)
        self._host.transport.offer_fixes(False)  # locked, or else the step's answer

    def release(self) -> None:
        self._unlocked, self._highlighted = None, frozenset()
        advice = design_notes(self._host.document.model)
        for section, unfolded in self._unfolded.items():
            section.more.setChecked(unfolded)
            section.more.show()
            section.advise(advice)
        self._unfolded = {}
        self._host.transport.lock_training(False)
        self._host.transport.offer_fixes(True)

    def _keep_quiet(self) -> None:
        """The designer's advice would give a step's answer away."""
        if self._unlocked is not None:
            for section in self._host.designer.sections:
                section.advise({})

    def first_highlighted(self) -> QWidget | None:
        rings = self._host.designer.findChildren(Ring)
        return next((ring for ring in rings if ring.isVisible()), None)

    @staticmethod
    def _hides(section: Section, names: frozenset[str]) -> bool:
        """Whether any of these controls lies under More."""
        section.more.setChecked(False)
        section.refresh()
        found = (each for _, controls in _rows(section) for each in controls)
        return any(name in names and not control.isVisibleTo(section) for name, control in found)

    def _cut_down(self, section: Section, model: Model) -> None:
        unlocked = frozenset(CONTROLS) if self._unlocked is None else self._unlocked
        shown = unlocked | self._highlighted
        for line, controls in _rows(section):
            if not any(name in shown for name, _ in controls):
                line.hide()
            for name, control in controls:
                control.setEnabled(name in unlocked)
                _ring(control, name in self._highlighted and _takes_a_ring(name, control, line))
            if isinstance(line, LayerStack):
                line.restrict({name.removeprefix(f"{HIDDEN}.") for name in shown})
        if section is self._host.designer.training:
            section.summary.setText("" if self._unlocked is None else _in_brief(model))


def _in_brief(model: Model) -> str:
    training = model.project.training
    return f"{OPTIMIZERS[training.optimizer].title} · rate {training.learning_rate:g}"


def _rows(section: Section) -> Iterator[tuple[QWidget, list[tuple[str, QWidget]]]]:
    """Each line of a section that has controls, and their names in a lesson."""
    for line in section.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
        if isinstance(line, LayerStack):
            yield line, [(f"{HIDDEN}.{name}", control) for name, control in line.controls()]
            continue
        named = ((_name_of(each), each) for each in (line, *line.findChildren(QWidget)))
        if controls := [(name, each) for name, each in named if name]:
            yield line, controls


def _name_of(widget: QWidget) -> str | None:
    path = widget.objectName()
    if "." not in path:
        return None
    own = next((name for name in CONTROLS if within(path, name)), None)
    return own or _BUTTON_GROUPS.get(path.partition(".")[0])


def _takes_a_ring(name: str, control: QWidget, line: QWidget) -> bool:
    if isinstance(line, LayerStack) and name == LAYERS:
        return control is line.add
    return name != "data.source"  # there, a ring already marks the chosen thumbnail


def _ring(control: QWidget, wanted: bool) -> None:
    ring = control.findChild(Ring)
    if ring:
        ring.setVisible(wanted)
    elif wanted:
        Ring(control)
