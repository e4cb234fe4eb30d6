"""A seeded user who clicks, types, drags and answers dialogs in any order.

It knows no feature by name, so it also reaches those added later.
"""

import math
import random
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSlider,
)

from mlpstudio_app.state.player import SPEEDS

LEFT = Qt.MouseButton.LeftButton
NUMBERS = "0", "1", "2", "3", "7", "40", "0.5", "0.001", "1e-9", "-3", "150", "e", ""
TABLE = "size;colour;price;sold\n" + "".join(
    f"{n % 11},5;{('red', '<b>blue', '')[n % 3]};{n * 7 % 23};{'yes' if n % 5 < 2 else 'no'}\n"
    for n in range(60)
)
KEYS = Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Tab


class RandomUser:
    def __init__(self, window, folder, seed):
        self.window, self.folder, self.random = window, Path(folder), random.Random(seed)
        self.log = []
        (self.folder / "shop.csv").write_text(TABLE)
        (self.folder / "broken.mlp").write_bytes(b"PK" + bytes(40))
        self._dialogs = QTimer(interval=5)
        self._dialogs.timeout.connect(self._answer_dialog)

    def act(self, count):
        moves = {
            self._use_control: 10,
            self._use_picture: 6,
            self._use_menu: 3,
            self._turn_tab: 2,
            self._play: 3,
            self._undo: 2,
            self._press_key: 1,
        }
        self._dialogs.start()
        try:
            for _ in range(count):
                popup = QApplication.activePopupWidget()
                if popup and (isinstance(popup, QMenu) or self.random.random() < 0.4):
                    self._leave_popup(popup)
                elif popup:
                    self._use_control(popup)
                else:
                    self.random.choices(list(moves), list(moves.values()))[0]()
                self._rest(self.random.choices([0, 35, 160], [30, 5, 1])[0])
        finally:
            self._dialogs.stop()
            while popup := QApplication.activePopupWidget():
                popup.close()

    def _rest(self, milliseconds):
        QTest.qWait(milliseconds)
        while QApplication.activeModalWidget():
            QTest.qWait(5)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _visible(self, within, *kinds):
        found = (each for kind in kinds for each in within.findChildren(kind))
        return [each for each in found if each.isVisible() and each.isEnabled()]

    def _point(self, widget):
        return QPoint(*(self.random.randrange(max(side, 1)) for side in widget.size().toTuple()))

    def _use_control(self, within=None):
        within = within or self.random.choice([self.window, self.window.tabs])
        controls = self._visible(within, QAbstractButton, QComboBox, QAbstractSpinBox, QSlider)
        if not controls:
            return
        control = self.random.choice(controls)
        self.log.append(f"use {control.accessibleName() or control}")
        if isinstance(control, QComboBox):
            index = self.random.randrange(control.count() or 1)
            if control.model().flags(control.model().index(index, 0)) & Qt.ItemFlag.ItemIsEnabled:
                control.setCurrentIndex(index)
                control.activated.emit(index)
        elif isinstance(control, QAbstractSpinBox):
            control.selectAll()
            QTest.keyClicks(control, self.random.choice(NUMBERS))
            QTest.keyClick(control, Qt.Key.Key_Enter)
        elif isinstance(control, QSlider):
            control.setValue(self.random.randint(control.minimum(), control.maximum()))
        else:
            control.click()

    def _use_picture(self):
        area = self.random.choice([self.window.tabs] * 4 + [self.window.transport])
        if not area.isVisible():
            return
        handle = self.window.windowHandle()
        start, end = (area.mapTo(self.window, self._point(area)) for _ in range(2))
        if max(start.x(), end.x()) >= handle.width() or max(start.y(), end.y()) >= handle.height():
            return  # a screen smaller than the window
        self.log.append(f"mouse at {start.toTuple()} on {self.window.childAt(start)}")
        QTest.mouseMove(handle, start)
        if self.random.random() < 0.7:
            end = self.random.choice([start, end])
            QTest.mousePress(handle, LEFT, pos=start)
            QTest.mouseMove(handle, end)
            QTest.mouseRelease(handle, LEFT, pos=end)

    def _use_menu(self):
        actions = [
            action
            for action in self.window.menuBar().findChildren(QAction)
            if action.text() and action.isEnabled() and not action.menu()
        ]
        action = self.random.choice([each for each in actions if each.text() != "&Quit"])
        self.log.append(f"menu {action.text()}")
        action.trigger()

    def _turn_tab(self):
        title = self.random.choice(self.window.tabs.titles + ["Train"] * 2)
        self.log.append(f"tab {title}")
        self.window.tabs.turn_to(title)

    def _play(self):
        self.log.append("play or pause")
        self.window.document.player.set_speed(self.random.choice([*SPEEDS, math.inf, math.inf]))
        self.window.document.player.toggle()

    def _undo(self):
        stack, way = self.window.document.undo_stack, self.random.choice(["undo", "undo", "redo"])
        self.log.append(way)
        getattr(stack, way)()

    def _press_key(self):
        key = self.random.choice(KEYS)
        self.log.append(f"key {key.name}")
        QTest.keyClick(self.window.focusWidget() or self.window, key)

    def _leave_popup(self, popup):
        actions = popup.actions() if isinstance(popup, QMenu) else []
        popup.close()
        if actions and self.random.random() < 0.5:
            action = self.random.choice(actions)
            self.log.append(f"popup {action.text()}")
            action.trigger()

    def _answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None or dialog.inherits("QProgressDialog"):
            return
        if isinstance(dialog, QFileDialog):
            files = sorted(self.folder.glob("*.*"))
            saving = dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
            path = self.folder / self.random.choice("ab") if saving else self.random.choice(files)
            self.log.append(f"file {path.name}")
            dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
            dialog.setFocus()
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
            QTimer.singleShot(
                0, dialog, dialog.accept if self.random.random() < 0.8 else dialog.reject
            )
        elif isinstance(dialog, QMessageBox):
            self.log.append(f"message {dialog.text()}")
            QTimer.singleShot(0, dialog, self.random.choice(dialog.buttons()).click)
        elif popup := QApplication.activePopupWidget():
            popup.close()
        elif self.random.random() < 0.7:
            QTimer.singleShot(0, dialog, lambda: self._use_control(dialog))
        else:
            dialog.done(self.random.randrange(2))
