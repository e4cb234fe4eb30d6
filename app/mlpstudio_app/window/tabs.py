"""The tabs. Each is imported and built when it is first shown, so the window opens quickly."""

from pkgutil import resolve_name

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget

from mlpstudio_app.state.document import Document
from mlpstudio_app.widgets.boxes import column, holding
from mlpstudio_app.widgets.text import tip
from mlpstudio_app.workspace import Workspace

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
        self.tabBar().setDrawBase(False)
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._document = document
        self.titles = list(TABS)
        self._built: dict[str, Workspace] = {}
        self._pages = {title: column() for title in TABS}
        for title, (_, about) in TABS.items():
            self.setTabToolTip(self.addTab(holding(self._pages[title]), title), tip(about))
        self.currentChanged.connect(lambda index: self.turn_to(self.titles[index]))
        self.turn_to(self.titles[0])

    def turn_to(self, title: str) -> Workspace:
        index = self.titles.index(title)
        if title not in self._built:
            kind = resolve_name(f"mlpstudio_app.workspaces.{TABS[title][0]}")
            self._built[title] = kind(self._document)
            self._pages[title].addWidget(self._built[title])
        self.setCurrentIndex(index)
        return self._built[title]

    @property
    def current(self) -> Workspace:
        return self._built[self.titles[self.currentIndex()]]
