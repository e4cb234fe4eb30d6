"""The tabs. Only the first is built before the window opens, so that it opens quickly."""

from collections.abc import Iterator
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QSizePolicy, QTabWidget

from mlpstudio.errors import StudioError
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.held import model_bytes
from mlpstudio_app.state.jobs import job_is_awaited
from mlpstudio_app.widgets.boxes import column, holding
from mlpstudio_app.widgets.pages import Pages
from mlpstudio_app.widgets.text import tip
from mlpstudio_app.workspace import Workspace

IDLE_MS = 60
BUDGET_BYTES = 64 * 1024**2  # of earlier runs that nothing but hidden views still holds
SHOWN, HIDDEN = QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored
# Title: (class within mlpstudio_app.workspaces, tooltip)
TABS = {
    "Train": ("train.tab:TrainTab", "Watch the network learn."),
    "Data": ("data.tab:DataTab", "Look at the rows and columns."),
    "Evaluate": ("evaluate.tab:EvaluateTab", "See how good the network is, and where it errs."),
    "Backprop": ("backprop.tab:BackpropTab", "Follow one step of learning, number by number."),
    "Landscape": (
        "landscape.tab:LandscapeTab",
        "See the loss over two parameters, and the path that descent took.",
    ),
    "Layers": ("layers.tab:LayersTab", "Look inside each layer."),
    "Compare": ("compare.tab:CompareTab", "Tell a better setting from luck."),
    "Predict": ("predict.tab:PredictTab", "Ask the network about new rows."),
}


class Tabs(QTabWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        # Standing in for its bar, it would be a second stop for Tab, which then skips the designer.
        self.setFocusProxy(None)  # type: ignore[arg-type]
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabBar().setDrawBase(False)
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._document = document
        self.titles = list(TABS)
        self.budget = BUDGET_BYTES
        self._built: dict[str, Workspace] = {}
        self._choices: dict[str, dict[str, Any]] = {}  # those of tabs that were thrown away
        self._pages = {title: column() for title in TABS}
        self._holders = [holding(page) for page in self._pages.values()]
        for holder, (title, (_, about)) in zip(self._holders, TABS.items()):
            self.setTabToolTip(self.addTab(holder, title), tip(about))
        self._idle = QTimer(self, interval=IDLE_MS)
        self._idle.timeout.connect(self._build_a_little)
        document.closed.connect(self._idle.stop)
        self.currentChanged.connect(lambda index: self.turn_to(self.titles[index]))
        self.turn_to(self.titles[0])

    def turn_to(self, title: str) -> Workspace:
        tab = self._built.get(title) or self._build(title)
        self.setCurrentIndex(self.titles.index(title))
        for page in self._holders:  # a hidden tab must not set the window's least size
            policy = SHOWN if page is self.currentWidget() else HIDDEN
            page.setSizePolicy(policy, policy)
        if choices := self._choices.pop(title, None):
            tab.show()  # which fills in its chips
            with suppress(StudioError):  # they may not suit the present model
                Workspace.set_up(tab, choices)
        return tab

    def keep_to_budget(self) -> None:
        """A hidden view holds the run that it last drew. Once those come to too much, the views
        are thrown away, and empty ones are built in their place."""
        frame = self._document.player.frame
        earlier = {model for tab in self._built.values() for model in tab.models_shown}
        earlier.discard(frame.model)
        sizes: dict[int, int] = {}
        for model in earlier:
            sizes |= model_bytes(model, model.trainer.timeline)
        if sum(sizes.values()) <= self.budget:
            return
        needed = self._document.undo_stack.sizes | model_bytes(frame.model, frame.timeline)
        if sum(sizes[key] for key in sizes.keys() - needed.keys()) <= self.budget:
            return
        for title, tab in list(self._built.items()):
            if tab is self.current:
                for pages in tab.findChildren(Pages):
                    pages.drop_hidden()
            elif earlier.intersection(tab.models_shown) and not tab.let_go():
                self._choices[title] = Workspace.on_show(tab)
                self._built.pop(title).deleteLater()
                self.build_when_idle()

    def _build(self, title: str) -> Workspace:
        self._built[title] = tab = self.builder(title)(self._document)
        self._pages[title].addWidget(tab)
        return tab

    def builder(self, title: str) -> type[Workspace]:
        kind: type[Workspace] = resolve_name(f"mlpstudio_app.workspaces.{TABS[title][0]}")
        return kind

    def build_when_idle(self) -> None:
        """A little at a time while nothing else is at work, so that no first click has to wait."""
        self._steps = self._building_steps()
        self._idle.start()

    def _build_a_little(self) -> None:
        busy = self._document.player.busy or job_is_awaited() or QApplication.mouseButtons().value
        if not busy and next(self._steps, None) is None:
            self._idle.stop()

    def _building_steps(self) -> Iterator[object]:
        for title in self.titles:
            yield self.builder(title)
            yield self._built.get(title) or self._build(title)
            self._built[title].ensurePolished()
            yield title

    @property
    def current(self) -> Workspace:
        return self._built[self.current_title]

    @property
    def current_title(self) -> str:
        return self.titles[self.currentIndex()]
