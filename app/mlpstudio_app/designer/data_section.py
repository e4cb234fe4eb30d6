"""Choosing a data set, and how it is generated, split and scaled."""

from functools import partial
from typing import get_args

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy

from mlpstudio.data.source import MAX_GENERATED_CLASSES, MAX_GENERATED_ROWS, SOURCES, Extra
from mlpstudio.model import Model
from mlpstudio.plurals import counted
from mlpstudio_app.designer.form import Condition, Section
from mlpstudio_app.designer.pictures import SIDE, source_thumbnail
from mlpstudio_app.state.document import Document
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import row
from mlpstudio_app.widgets.controls import Button, NumberBox
from mlpstudio_app.widgets.text import label, tip

COLUMNS = 6
EXTRAS = {
    "squares": ("squares", "Also feed the network the square of each input."),
    "product": ("product", "Also feed the network the product of the two inputs."),
    "sines": ("sines", "Also feed the network the sine of each input."),
}


def _adjustable(setting: str) -> Condition:
    return lambda model: (
        (source := model.project.data.source) and (setting in SOURCES[source].adjustable)
    )


class DataSection(Section):
    table_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Data")
        self._add_thumbnails()
        self.slider(
            "data.noise",
            "Noise",
            "How far chance moves each point or target, as a standard deviation.",
            2.0,
            ".2f",
            _adjustable("noise"),
        )
        self.slider(
            "data.validation_share",
            "Validation",
            "The share of rows held out of training, to judge the network on.",
            0.9,
            ".0%",
            lambda model: len(model.dataset) > 4 and not model.dataset.validation_rows,
        )
        self.fold_the_rest()
        self.slider(
            "data.test_share",
            "Test",
            "The share of rows that no training decision sees, for a last honest score.",
            0.5,
            ".0%",
            lambda model: len(model.dataset) > 4,
        )
        self.number(
            "data.rows",
            "Rows",
            "How many rows to generate.",
            NumberBox(2 * MAX_GENERATED_CLASSES, MAX_GENERATED_ROWS, whole=True, step=50),
            _adjustable("rows"),
        )
        self.number(
            "data.classes",
            "Classes",
            "How many blobs, rings or spiral arms there are.",
            NumberBox(2, MAX_GENERATED_CLASSES, whole=True),
            _adjustable("classes"),
        )
        self.number(
            "data.seed",
            "Data seed",
            "Another seed gives other generated points and another split.",
            NumberBox(0, 2**53, whole=True),
            lambda model: len(model.dataset) > 4,
        )
        self._add_extras()
        self.check(
            "data.scale",
            "Scale the values",
            "Bring inputs and numeric targets to mean 0 and spread 1, judged from training rows.",
        )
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
        self.open_table = Button(
            "Your table…",
            "Open a spreadsheet or CSV file, or drop one on the window.",
            "dashed",
            "table",
        )
        self.open_table.setFixedHeight(SIDE + 5)
        self.open_table.clicked.connect(self.table_wanted)
        line, place = divmod(len(SOURCES), COLUMNS)
        line, place = (line, place) if place <= COLUMNS - 3 else (line + 1, 0)
        grid.addWidget(self.open_table, line, place, 1, COLUMNS - place)
        self.add(grid, "data.source")
        theme.changed.connect(self._draw_thumbnails)
        QTimer.singleShot(0, self, self._draw_thumbnails)

    def _draw_thumbnails(self) -> None:
        for key, button in self._thumbnails.items():
            button.setIcon(source_thumbnail(key, theme.dark))

    def _choose(self, key: str) -> None:
        if key != self.document.project.data.source:
            self.document.start_new_work(f"Choose {SOURCES[key].title}", lambda: Model(key))
        self.refresh()

    def _add_extras(self) -> None:
        self._extras = {extra: Button(*EXTRAS[extra], "chip") for extra in get_args(Extra)}
        for extra, chip in self._extras.items():
            chip.setObjectName(f"extra.{extra}")
            chip.clicked.connect(self._commit_extras)
        chips = row(label("Add inputs", "muted"), 1, *self._extras.values(), spacing=2)
        self.add(chips, "data.extras", lambda model: model.dataset.schema.is_plane)

    def _commit_extras(self) -> None:
        chosen = [extra for extra, chip in self._extras.items() if chip.isChecked()]
        self.change("data.extras", "Change extra inputs", chosen)

    def _show_choice(self, model: Model) -> None:
        schema = model.dataset.schema
        self.summary.setText(f"{schema.name} · {counted(len(model.dataset), 'row')}")
        self.summary.setToolTip(tip(self.summary.text(), *filter(None, [schema.credit])))
        for key, button in self._thumbnails.items():
            button.setChecked(key == model.project.data.source)
        for extra, chip in self._extras.items():
            chip.setChecked(extra in model.project.data.extras)
