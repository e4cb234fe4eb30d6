"""Menu entries as records, so that menus, shortcuts and help come from one list."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.text import native_keys, tip


class Command(NamedTuple):
    text: str
    run: Callable[[], object]
    keys: str = ""  # such as "Ctrl+Y; Ctrl+Shift+Z". On macOS, Ctrl is the Command key.
    about: str = ""


def add_commands(menu: QMenu, *commands: Command | None) -> list[QAction]:
    """None is a separator."""
    menu.setToolTipsVisible(True)
    return [_add(menu, command) if command else menu.addSeparator() for command in commands]


def _add(menu: QMenu, command: Command) -> QAction:
    action = menu.addAction(command.text)
    action.setShortcuts(QKeySequence.listFromString(command.keys) if command.keys else [])
    if command.about:
        action.setToolTip(tip(native_keys(command.about)))

    def run() -> None:
        owner = menu.parentWidget()
        while isinstance(owner, QMenu):
            owner = owner.parentWidget()
        attempt(owner or menu, command.run)

    action.triggered.connect(run)
    return action


def literal(text: str) -> str:
    """A menu reads & as the mark of a shortcut letter."""
    return text.replace("&", "&&")
