"""Buttons, lists and number boxes. Space always means play or pause, so Enter presses a button;
and the wheel scrolls past a control unless it has the focus."""

import math
import re
import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QKeySequence, QStandardItemModel, QValidator
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QPushButton,
    QSlider,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionButton,
    QStyleOptionComboBox,
    QWidget,
)

from mlpstudio_app.theme import icon, theme
from mlpstudio_app.widgets.boxes import row
from mlpstudio_app.widgets.text import describe, tip


def _pressed_by_enter(button: QAbstractButton, event: QKeyEvent) -> bool:
    pressed = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
    if pressed:
        button.click()
    return pressed


def _unwanted_wheel(widget: QWidget, event: QEvent) -> bool:
    unwanted = event.type() == QEvent.Type.Wheel and not widget.hasFocus()
    if unwanted:
        event.ignore()
    return unwanted


class Button(QPushButton):
    def __init__(
        self, text: str, about: str, look: str = "", picture: str = "", size: int = 16
    ) -> None:
        """A "quiet" or "play" button shows only its picture."""
        super().__init__("" if look in ("quiet", "play", "thumbnail") else text)
        describe(self, text, about)
        self.setProperty("look", look)
        self.setCheckable(look in ("chip", "thumbnail"))
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setIconSize(QSize(size, size))
        self.set_picture(picture)
        theme.changed.connect(self._recolour)

    def set_picture(self, picture: str) -> None:
        self._picture = picture
        self._recolour()

    def _recolour(self) -> None:
        if self._picture:
            colours = theme.colours
            ink = colours.on_accent if self.property("look") == "play" else colours.muted
            self.setIcon(icon(self._picture, ink, self.iconSize().width()))

    def initStyleOption(self, option: QStyleOptionButton) -> None:
        """Without room, Qt would cut off both ends of the text."""
        super().initStyleOption(option)
        inside = self.style().subElementRect(QStyle.SubElement.SE_PushButtonContents, option, self)
        ending, flags = Qt.TextElideMode.ElideRight, Qt.TextFlag.TextShowMnemonic
        option.text = self.fontMetrics().elidedText(option.text, ending, inside.width() + 2, flags)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not _pressed_by_enter(self, event):
            super().keyPressEvent(event)


class Check(QCheckBox):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not _pressed_by_enter(self, event):
            super().keyPressEvent(event)


class Option(NamedTuple):
    value: Any
    title: str
    about: str = ""
    picture: QIcon | None = None
    enabled: bool = True
    key: str = ""  # its name in a lesson file, unless the value is that


class Choice(QComboBox):
    """Connect to `activated`, which only the user triggers, and read `value`."""

    def __init__(self, options: Iterable[Option] = ()) -> None:
        super().__init__(maxVisibleItems=16, minimumContentsLength=4)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.view().setProperty("uniformItemSizes", True)  # there may be thousands to measure
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._options: list[Option] = []
        self._typing_until = 0.0
        self.offer(options)

    def offer(self, options: Iterable[Option]) -> None:
        options = list(options)
        if options == self._options:
            return
        self._options = options
        self.clear()
        items = self.model()
        assert isinstance(items, QStandardItemModel)
        self.addItems([option.title for option in options])
        for at, option in enumerate(options):
            if option.picture:
                self.setItemIcon(at, option.picture)
            if option.about or not option.enabled:
                items.item(at).setEnabled(option.enabled)
                items.item(at).setToolTip(tip(option.about))

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()].value if self._options else None

    def show_value(self, value: Any) -> None:
        places = (at for at, option in enumerate(self._options) if option.value == value)
        self.setCurrentIndex(next(places, 0))

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        super().initStyleOption(option)
        room = self.width() - (30 if option.currentIcon.isNull() else 50)
        ending = Qt.TextElideMode.ElideRight
        option.currentText = self.fontMetrics().elidedText(option.currentText, ending, room)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 24, 480))
        super().showPopup()

    def event(self, event: QEvent) -> bool:
        """Within a name that is being typed, Space is a letter and does not start training."""
        if isinstance(event, QKeyEvent) and event.type() != QEvent.Type.KeyRelease:
            now, space = time.monotonic(), event.text() == " "
            if space and now < self._typing_until:
                if event.type() == QEvent.Type.KeyPress:
                    self.view().keyboardSearch(" ")
                event.accept()
                return True
            if event.text().isalnum():
                self._typing_until = now + QApplication.keyboardInputInterval() / 1000
        return not _unwanted_wheel(self, event) and super().event(event)


class Chips(QWidget):
    """A row of chips of which one is on. A single option needs no chip, so none is shown."""

    chosen = Signal()

    def __init__(self, options: Iterable[Option] = ()) -> None:
        super().__init__()
        self._row = row(spacing=2)
        self.setLayout(self._row)
        self.buttons: dict[Any, Button] = {}
        self._options: list[Option] = []
        self.offer(options)

    def offer(self, options: Iterable[Option]) -> None:
        """The first is chosen, unless these are the options that it already has."""
        options = list(options)
        if options == self._options:
            return
        self._options = options
        for button in self.buttons.values():
            button.setParent(None)
            button.deleteLater()
        self.buttons = {each.value: Button(each.title, each.about, "chip") for each in options}
        for index, button in enumerate(self.buttons.values()):
            self._row.addWidget(button)
            button.setAutoExclusive(True)
            button.setChecked(index == 0)
            button.setVisible(len(self.buttons) > 1)
            button.clicked.connect(self.chosen)

    @property
    def value(self) -> Any:
        return next(value for value, button in self.buttons.items() if button.isChecked())

    def show_value(self, value: Any) -> None:
        self.buttons[value].setChecked(True)

    @property
    def by_key(self) -> dict[str, Button]:
        return {each.key or str(each.value): self.buttons[each.value] for each in self._options}


class Slider(QSlider):
    def __init__(self, steps: int) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setMaximum(steps)
        self.setPageStep(max(steps // 10, 1))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._drag = object()
        self.sliderPressed.connect(self._begin_drag)

    def _begin_drag(self) -> None:
        self._drag = object()

    @property
    def gesture(self) -> object:
        """The same object throughout one drag, and None outside a drag."""
        return self._drag if self.isSliderDown() else None

    def show_value(self, step: float) -> None:
        with QSignalBlocker(self):
            self.setValue(round(min(max(step, 0), self.maximum())))

    def event(self, event: QEvent) -> bool:
        return not _unwanted_wheel(self, event) and super().event(event)


class NumberBox(QDoubleSpinBox):
    """Takes any typed number. Its arrows move by `step`, or along the `ladder` of usual values."""

    def __init__(
        self,
        low: float,
        high: float,
        *,
        whole: bool = False,
        step: float = 1,
        ladder: Iterable[float] = (),
        lowest_means: str = "",
    ) -> None:
        super().__init__(singleStep=step)
        self.setKeyboardTracking(False)
        self.setSpecialValueText(lowest_means)
        self._ladder = sorted(ladder)
        self.setDecimals(0 if whole else 15)
        self.setRange(low, high)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(56)

    def show_value(self, value: float) -> None:
        with QSignalBlocker(self):
            self.setValue(value)

    def textFromValue(self, value: float) -> str:
        return f"{value:.0f}" if self.decimals() == 0 else f"{value:.9g}"

    def valueFromText(self, text: str) -> float:
        if text == self.specialValueText():
            return self.minimum()
        digits = re.sub(r"[,.](?=\d{3}(\D|$))", "", text) if self.decimals() == 0 else text
        try:
            value = float(digits.replace(",", "."))
        except ValueError:
            return self.value()
        return min(max(value, self.minimum()), self.maximum()) if value == value else self.value()

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        allowed = re.fullmatch(r"[-+\d.,eE]*", text) or self.specialValueText().startswith(text)
        return QValidator.State.Acceptable if allowed else QValidator.State.Invalid, text, position

    def stepBy(self, steps: int) -> None:
        self.interpretText()
        if not self._ladder:
            super().stepBy(steps)
            return
        others = [rung for rung in self._ladder if not math.isclose(rung, self.value())]
        ahead = [rung for rung in others if (rung > self.value()) == (steps > 0)]
        if ahead:
            self.setValue(ahead[0] if steps > 0 else ahead[-1])

    def sizeHint(self) -> QSize:
        return QSize(72, super().sizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            keys = QKeySequence.StandardKey
            typing = self.lineEdit().isModified()
            if event.matches(keys.Undo) or event.matches(keys.Redo):
                return typing and super().event(event)
            command = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            if typing and (command or event.key() == Qt.Key.Key_Space):
                self.interpretText()  # Play and Save must see what has just been typed
            if event.key() == Qt.Key.Key_Space:
                return False
        return not _unwanted_wheel(self, event) and super().event(event)


def one_three_ten(lowest_power: int, highest_power: int) -> list[float]:
    powers = range(lowest_power, highest_power + 1)
    return [float(f"{digit}e{power}") for power in powers for digit in (1, 3)]
