"""A seeded user who clicks, types, draws, drops files and answers dialogs in any order.

It finds the controls of whichever window is in front and prefers those that it has used least, so
it also reaches what is added later. It knows by name only what chance would seldom reach.
"""

import math
import random
import re
import shutil
import sys
from collections import Counter
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QPointF, QRect, Qt, QTimer, QUrl
from PySide6.QtGui import QContextMenuEvent, QDesktopServices, QDropEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QProgressDialog,
    QSlider,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from mlpstudio_app.lessons.marks import MarksDialog
from mlpstudio_app.state import jobs
from mlpstudio_app.state.player import SPEEDS
from mlpstudio_app.widgets.messages import attempt
from random_files import CLIPPINGS, furnish, mixed_network

Key, LEFT, PLAIN = Qt.Key, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
NUMBERS = "0", "1", "2", "3", "7", "40", "0.5", "0.001", "1e-9", "-3", "150", "e", ""
TEXTS = *NUMBERS, "Ada", "<b>x & y", "$\\frac{a}{$", "=1+1", "w1.1.1", "1, 2, 4", "2021-03-01"
KEYS = Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Tab, Key.Key_Delete
FIELDS = QAbstractSpinBox, QLineEdit, QPlainTextEdit
CONTROLS = *FIELDS, QAbstractButton, QComboBox, QSlider, QTabBar, QAbstractItemView


def wait(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def name_of(each):
    """Without its numbers, so that the controls of forty layers count as those of one."""
    name = each.accessibleName() if isinstance(each, QWidget) else ""
    if not name and not isinstance(each, FIELDS) and callable(getattr(each, "text", None)):
        name = each.text()
    return re.sub(r"\d+", "#", name[:50]) or type(each).__name__


def visible_within(widget):
    """Nine widgets in ten are on hidden pages, which this does not enter."""
    for child in widget.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
        if child.isVisible():
            yield child
            yield from visible_within(child)


class RandomUser:
    def __init__(self, window, folder, seed):
        self.window, self.folder, self.random = window, Path(folder), random.Random(seed)
        self.log, self.used = [], Counter()
        self._staying, self._in_hand = 0, []
        furnish(self.folder)
        # A dialog holds up the action that opened it, so a timer answers it.
        self._dialogs = QTimer(interval=10)
        self._dialogs.timeout.connect(lambda: QTimer.singleShot(0, self._answer_dialog))

    def act(self, count):
        opened = QDesktopServices.openUrl
        QDesktopServices.openUrl = lambda url: self.log.append(f"link {url.toString()}")
        self._dialogs.start()
        try:
            for _ in range(count):
                try:
                    self._act_once()
                except Exception:  # reported like one from an event, and the user carries on
                    sys.excepthook(*sys.exc_info())
                wait(self.random.choices([0, 35, 160, 1500], [30, 5, 1, 0.1])[0])
                while QApplication.activeModalWidget():
                    wait(5)
                QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        finally:
            self._dialogs.stop()
            QDesktopServices.openUrl = opened
            while popup := QApplication.activePopupWidget():
                popup.close()

    def _act_once(self):
        window = self.window
        dialogs = [each for each in window.findChildren(QDialog) if each.isVisible()]
        if popup := QApplication.activePopupWidget():
            self._use_popup(popup)
        elif dialogs and self.random.random() < 0.6:
            self._use_dialog(self.random.choice(dialogs))
        elif self._staying:  # some things take several moves on one tab
            self._staying -= 1
            self._do_one_of((3, self._use_control, window.tabs), (2, self._use_mouse, window.tabs))
        else:
            self._do_one_of(
                (5, self._use_control, window),
                (3, self._use_control, window.designer),
                (4, self._use_control, window.tabs),
                (3, self._use_mouse, window.tabs),
                (1, self._use_mouse, window),
                (1, self._press_key, window),
                (4, self._use_menu),
                (0.5, self._drop_file),
                (0.8, self._open_mixed_network),
                (3, self._turn_tab),
                (3, self._play),
                (0.5, self._train_from_earlier),
                (1.5, self._undo),
                (0.2, self._hand_in),
                (0.2, self._open_marked_work),
                (0.2, self._recover),
            )

    def _do_one_of(self, *moves):
        _, move, *arguments = self.random.choices(moves, [move[0] for move in moves])[0]
        move(*arguments)

    def _visible(self, within, kinds):
        return [one for one in visible_within(within) if isinstance(one, kinds)]

    def _pick(self, verb, candidates):
        """One of the least used, or None."""
        if not candidates:
            return None
        names = [f"{verb} {name_of(each)}" for each in candidates]
        alike = Counter(names)
        weights = [1 / alike[name] / (1 + self.used[name]) ** 2 for name in names]
        [(name, picked)] = self.random.choices(list(zip(names, candidates)), weights)
        self.used[name] += 1
        self.log.append(name)
        return picked

    def _say(self, value):
        self.log[-1] += f": {value!r:.60}"
        return value

    def _use_control(self, within):
        controls = [
            each
            for each in self._visible(within, CONTROLS)
            if each.isEnabled()
            and each.window() is within.window()
            and not isinstance(each, QHeaderView)
            and not isinstance(each.parent(), FIELDS)
        ]
        control = self._pick("use", controls)
        if isinstance(control, QComboBox):
            index = self.random.randrange(control.count() or 1)
            if control.model().flags(control.model().index(index, 0)) & Qt.ItemFlag.ItemIsEnabled:
                self._say(control.itemText(index))
                control.setCurrentIndex(index)
                control.activated.emit(index)
        elif isinstance(control, FIELDS):
            self._type(control)
        elif isinstance(control, QSlider):
            control.setValue(self._say(self.random.randint(control.minimum(), control.maximum())))
        elif isinstance(control, QTabBar):
            index = self._say(self.random.randrange(control.count() or 1))
            QTest.mouseClick(control, LEFT, pos=control.tabRect(index).center())
        elif isinstance(control, QAbstractItemView):
            self._use_cells(control)
        elif control:
            control.click()

    def _type(self, field):
        field.selectAll()
        texts = NUMBERS if isinstance(field, QAbstractSpinBox) else TEXTS
        for key in *self._say(self.random.choice(texts)), Key.Key_Enter:
            if isValid(field):
                (QTest.keyClicks if isinstance(key, str) else QTest.keyClick)(field, key)

    def _use_cells(self, view):
        for _ in range(self.random.randint(1, 4)):
            if not (isValid(view) and view.isVisible()):
                return
            QTest.mouseClick(view.viewport(), LEFT, pos=self._point(view.viewport()))
            if not isValid(view):
                return
            if self.random.random() < 0.15:
                QApplication.clipboard().setText(self._say(self.random.choice(CLIPPINGS)))
                key = self.random.choice([Key.Key_V, Key.Key_C])
                QTest.keyClick(view, key, Qt.KeyboardModifier.ControlModifier)
            else:
                QTest.keyClick(view, Key.Key_F2)
                for editor in self._visible(view, QLineEdit)[-1:]:
                    self._type(editor)
                    wait(0)

    def _point(self, widget):
        return QPoint(*(self.random.randrange(max(side, 1)) for side in widget.size().toTuple()))

    def _drawn(self, within):
        handlers = "mousePressEvent", "mouseMoveEvent", "mouseReleaseEvent"
        return [
            each
            for each in self._visible(within, QWidget)
            if any(hasattr(getattr(each, handler), "__func__") for handler in handlers)
            and each.window() is within.window()
        ]

    def _use_mouse(self, within):
        """On anything that answers the mouse itself, or now and then anywhere."""
        top, area = within.window(), self._pick("mouse", [*self._drawn(within), within])
        start, *path = (area.mapTo(top, self._point(area)) for _ in range(4))
        handle, under, chance = top.windowHandle(), top.childAt(start), self.random.random()
        if not (under and all(map(QRect(QPoint(), handle.size()).contains, (start, *path)))):
            return  # scrolled out of sight, or off a small screen
        self._say((start.toTuple(), round(chance, 2)))
        place, on_screen = under.mapFrom(top, start), top.mapToGlobal(start)
        QTest.mouseMove(handle, start)
        if not (isValid(under) and isValid(handle)):
            return  # events ran meanwhile
        if chance < 0.7:
            path = self.random.choice([[start], path])
            held = self.random.choice([PLAIN] * 5 + [Qt.KeyboardModifier.ShiftModifier])
            QTest.mousePress(handle, LEFT, held, start)
            for point in path:
                if isValid(handle):
                    QTest.mouseMove(handle, point)
            if isValid(handle):
                QTest.mouseRelease(handle, LEFT, held, path[-1])
        elif chance < 0.75:
            QTest.mouseDClick(handle, LEFT, pos=start)
        elif chance < 0.8:
            asked = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, on_screen)
            QApplication.sendEvent(under, asked)
        elif chance < 0.9:
            turn = QPoint(0, self.random.choice([-600, -120, 120, 600]))
            state = Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
            QApplication.sendEvent(under, QWheelEvent(place, on_screen, QPoint(), turn, *state))

    def _press_key(self, top):
        key = self.random.choice(KEYS)
        self.log.append(f"key {key.name}")
        QTest.keyClick(top.focusWidget() or top, key)

    def _entries(self, menu):
        if isinstance(menu, QMenu):
            menu.aboutToShow.emit()  # some are filled only now
        submenus = {each.menuAction(): each for each in self.window.findChildren(QMenu)}
        for action in menu.actions():
            if not (action.isEnabled() and action.isVisible()):
                continue
            if action in submenus:
                yield from self._entries(submenus[action])
            elif action.text() not in ("", "&Quit"):
                yield action

    def _use_menu(self, pattern=""):
        QApplication.clipboard().setText(self.random.choice(CLIPPINGS))
        entries = self._entries(self.window.menuBar())
        action = self._pick("menu", [each for each in entries if re.match(pattern, each.text())])
        self._say(action.text())
        action.trigger()

    def _drop_file(self):
        takers = [each for each in self._visible(self.window, QWidget) if each.acceptDrops()]
        takers = [each for each in takers if hasattr(each.dropEvent, "__func__")]
        self._drop(self._pick("drop", [self.window, *takers]), self._file_names())

    def _drop(self, taker, names):
        dropped = QMimeData()
        dropped.setUrls([QUrl.fromLocalFile(self.folder / self._say(self.random.choice(names)))])
        taker.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, LEFT, PLAIN))

    def _hand_in(self):
        if not self.window.lessons.open_lesson:
            self._use_menu(r"\d+\. ")
        panel = self.window.lessons.classroom.panel
        for _ in range(20):
            if panel.next.isVisible():
                self._use_control(panel.question)
                self.log.append("next step")
                panel.next.click()
        if panel.hand_in.isVisible():
            self.log.append("hand in")
            panel.hand_in.click()

    def _open_marked_work(self):
        self._use_menu("&Mark")
        for dialog in self._visible(self.window, MarksDialog):
            self._drop(dialog, [".", *self._file_names("*.mlp")])
            cells = dialog.sheet.viewport()
            rows = dialog.sheet.verticalHeader().length()
            point = self._point(cells)
            point.setY(point.y() % max(rows, 1))
            for click in QTest.mouseClick, QTest.mouseDClick:
                click(cells, LEFT, pos=point)

    def _recover(self):
        """A copy that no window holds a lock on is what a crash leaves behind."""
        if self.random.random() < 0.5:
            self._use_menu("&Add this as a step")
        self.log.append("crash and recover")
        for recovery in self.window.recovery, self.window.lesson_recovery:
            recovery.keep()
            while recovery.writer.busy:
                wait(5)
            if recovery.path.exists():
                shutil.copy(recovery.path, recovery.path.with_stem("crashed"))
        if self.window.files.may_discard():
            self.window.begin(None)

    def _open_mixed_network(self):
        self.log.append(f"open {mixed_network(self.folder, self.random)}")
        self.window.document.count_as_saved()
        self.window.files.open(self.folder / "mixed.mlp")
        for title in self.random.sample(self.window.tabs.titles, 5):
            self.log.append(f"tab {title}")
            self.window.tabs.turn_to(title)
            wait(0)

    def _file_names(self, pattern="[!.]*"):
        return sorted(path.name for path in self.folder.glob(pattern))

    def _turn_tab(self):
        title = self.random.choice([*self.window.tabs.titles, "Train"])
        self._staying = self.random.choice([0, 0, 15])
        self.log.append(f"tab {title}")
        self.window.tabs.turn_to(title)

    def _play(self):
        self.log.append("play or pause")
        self.window.document.player.set_speed(self.random.choice([*SPEEDS, math.inf, math.inf]))
        self.window.document.player.toggle()

    def _train_from_earlier(self):
        self.log.append("train from an earlier epoch")
        player = self.window.document.player
        if not player.locked:
            player.seek(self.random.random() * player.frame.end)
            attempt(self.window, player.step_epoch)

    def _undo(self):
        stack, way = self.window.document.undo_stack, self.random.choice(["undo", "undo", "redo"])
        self.log.append(way)
        getattr(stack, way)()

    def _use_popup(self, popup):
        if isinstance(popup, QMenu):
            action = self._pick("popup", list(self._entries(popup)))
            popup.close()
            if action and isValid(action):
                action.trigger()
        elif self.random.random() < 0.3:
            popup.close()
        else:
            self._use_control(popup)

    def _use_dialog(self, dialog):
        self._do_one_of(
            (12, self._use_control, dialog),
            (5, self._use_mouse, dialog),
            (1, self._press_key, dialog),
            (2, self._press_main_button, dialog),
            (2, self._keep_drawing, dialog),
            (1 + 12 / (1 + len(self._visible(dialog, CONTROLS))), dialog.close),
        )

    def _keep_drawing(self, dialog):
        """For as long as a stroke wakes a main button, press that and draw again."""
        area = self._pick("draw", self._drawn(dialog))
        for _ in range(30 if area else 0):
            before = self._main_buttons(dialog)
            QTest.mousePress(area, LEFT, pos=self._point(area))
            QTest.mouseMove(area, end := self._point(area))
            QTest.mouseRelease(area, LEFT, pos=end)
            woken = [each for each in self._main_buttons(dialog) if each not in before]
            if not woken:
                return
            woken[0].click()

    def _main_buttons(self, dialog):
        buttons = self._visible(dialog, QAbstractButton)
        return [each for each in buttons if each.property("look") == "primary" and each.isEnabled()]

    def _press_main_button(self, dialog):
        if button := self._pick("press", self._main_buttons(dialog)):
            button.click()

    def _answer_dialog(self):
        dialog, popup = QApplication.activeModalWidget(), QApplication.activePopupWidget()
        if isinstance(dialog, QProgressDialog):
            if self.random.random() < 0.01:
                self._use_control(dialog)
        elif jobs._awaited:
            return  # the window takes no input
        elif isinstance(dialog, QFileDialog):
            self._choose_file(dialog)
        elif isinstance(dialog, QMessageBox):
            self.log.append(f"message {dialog.text()}")
            self.random.choice(dialog.buttons()).click()
        elif popup and (dialog or isinstance(popup, QMenu)):
            self._use_popup(popup)
        elif dialog and dialog not in self._in_hand:  # this timer also fires in mid-click
            self._in_hand.append(dialog)
            try:
                self._use_dialog(dialog)
            finally:
                self._in_hand.pop()

    def _choose_file(self, dialog):
        """Always within the user's own folder, and mostly of a kind that is asked for."""
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            dialog.selectNameFilter(kind := self.random.choice(dialog.nameFilters()))
            dialog.filterSelected.emit(kind)
            names = ["a", "b"]
        elif dialog.fileMode() == QFileDialog.FileMode.Directory:
            names = [".", *self._file_names("*/")]
        else:
            kinds = re.findall(r"\*[.\w]*", dialog.nameFilters()[0])
            names = [name for kind in kinds for name in self._file_names(kind)]
            if not names or self.random.random() < 0.2:
                names = self._file_names("*.*")
        own = self.window.document.model.dataset.schema.name  # which the network can answer
        if own in names and self.random.random() < 0.6:
            names = [own]
        path = self.folder / self.random.choice(names)
        self.log.append(f"file {path.name}")
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.setFocus()
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        (dialog.accept if self.random.random() < 0.9 else dialog.reject)()
