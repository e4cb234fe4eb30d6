"""Choosing a data set, and how it is generated, split and scaled."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy

from mlpstudio.data.source import SOURCES
from mlpstudio.model import Model
from mlpstudio.plurals import counted
from mlpstudio_app.designer.form import Section
from mlpstudio_app.designer.pictures import SIDE, source_thumbnail
from mlpstudio_app.state.document import Document
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import row
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.text import tip

COLUMNS = 6


def _splits(model: Model) -> bool:
    return len(model.dataset) > 4


def _is_own(model: Model) -> bool:
    """A table of the user's own, beside which the thumbnails only take up room."""
    schema = model.dataset.schema
    painted = schema.is_plane and not schema.origin.columns
    return model.project.data.source is None and not painted


class DataSection(Section):
    table_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Data")
        self._add_thumbnails()
        self.setting("data.noise", slider=True)
        self.setting(
            "data.validation_share",
            lambda model: _splits(model) and not model.dataset.validation_rows,
        )
        self.fold_the_rest()
        self.setting("data.test_share", _splits)
        self.setting("data.rows")
        self.setting("data.classes")
        self.setting("data.seed", _splits)
        self.setting("data.extras", lambda model: model.dataset.schema.is_plane)
        self.setting("data.scale")
        self.setting("data.pool_rare", lambda model: model.dataset.schema.has_categories)
        self.on_refresh(self._show_choice)

    def _add_thumbnails(self) -> None:
        grid = QGridLayout()
        grid.setSpacing(4)
        grid.setContentsMargins(0, 0, 0, 3)
        self._thumbnails: dict[str, Button] = {}
        for index, (key, source) in enumerate(SOURCES.items()):
            button = Button(source.title, "", "thumbnail", size=SIDE)
            button.setToolTip(tip(source.title, source.description()))
            button.setObjectName(f"source.{key}")
            button.setFixedHeight(SIDE + 5)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.clicked.connect(partial(self._choose, key))
            grid.addWidget(button, *divmod(index, COLUMNS))
            self._thumbnails[key] = button
        for place in range(COLUMNS):
            grid.setColumnStretch(place, 1)
        about = "Open a spreadsheet or CSV file, or drop one on the window."
        self.open_table = Button("Your table…", about, "dashed", "table")
        self.open_table.clicked.connect(self.table_wanted)
        line, place = divmod(len(SOURCES), COLUMNS)
        line, place = (line, place) if place <= COLUMNS - 3 else (line + 1, 0)
        if place:  # beside thumbnails
            self.open_table.setFixedHeight(SIDE + 5)
        grid.addWidget(self.open_table, line, place, 1, COLUMNS - place)
        self._samples = Button("Sample data", "Show or hide the built-in data sets.", "chip")
        self._samples.setObjectName("source.samples")
        self._samples.toggled.connect(self.refresh)
        self._other_table = Button("Another table…", about, "dashed", "table")
        self._other_table.clicked.connect(self.table_wanted)
        self.add(row((self._other_table, 1), self._samples), when=_is_own)
        self.add(grid, "data.source", lambda model: self._samples.isChecked() or not _is_own(model))
        theme.changed.connect(self._draw_thumbnails)
        QTimer.singleShot(0, self, self._draw_thumbnails)

    def _draw_thumbnails(self) -> None:
        for key, button in self._thumbnails.items():
            button.setIcon(source_thumbnail(key, theme.dark))

    def _choose(self, key: str) -> None:
        if key != self.document.project.data.source:
            self.document.start_new_work(f"Choose {SOURCES[key].title}", lambda: Model(key))
        self._samples.setChecked(False)
        self.refresh()

    def _show_choice(self, model: Model) -> None:
        schema = model.dataset.schema
        self.summary.setText(f"{schema.name} · {counted(len(model.dataset), 'row')}")
        self.summary.setToolTip(tip(self.summary.text(), *filter(None, [schema.credit])))
        for key, button in self._thumbnails.items():
            button.setChecked(key == model.project.data.source)
