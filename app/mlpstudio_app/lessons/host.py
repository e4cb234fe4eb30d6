"""All that lessons are given of the window."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from PySide6.QtWidgets import QBoxLayout, QWidget

from mlpstudio_app.designer.panel import Designer
from mlpstudio_app.state.document import Document
from mlpstudio_app.workspace import Workspace


class Tabs(Protocol):
    @property
    def current(self) -> Workspace: ...

    @property
    def current_title(self) -> str: ...

    def turn_to(self, title: str) -> Workspace: ...

    def builder(self, title: str) -> Callable[[Document], Workspace]: ...


class Transport(Protocol):
    def lock_training(self, locked: bool) -> None: ...

    def offer_fixes(self, offered: bool) -> None: ...


@dataclass(frozen=True)
class Host:
    window: QWidget  # the parent of dialogs
    document: Document
    tabs: Tabs
    transport: Transport
    designer: Designer
    sidebar: QBoxLayout  # holds the designer, and has room for a panel above it
    unfold_designer: Callable[[], None]
    open_file: Callable[[Path], None]
    save_as: Callable[[], object]
