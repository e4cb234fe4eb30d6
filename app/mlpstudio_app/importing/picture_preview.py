"""The dialog that shows the pictures that were found, as a network will get them."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from mlpstudio.analysis.sample import spread_out
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.pictures.collection import PictureOptions, Pictures, shape_text
from mlpstudio.data.pictures.reading import Source, dataset_of_pictures, sized
from mlpstudio.model import Model
from mlpstudio.plurals import counted
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.jobs import Report, run_job
from mlpstudio_app.widgets.boxes import Card, column, holding, row, scrolling
from mlpstudio_app.widgets.controls import Button, Chips, Choice, Option
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.picture_strip import PictureStrip, image_of
from mlpstudio_app.widgets.text import ElidedLabel, describe, label, shortened

SIZES = 8, 12, 16, 20, 24, 28, 32, 48, 64, 96, 128
SHOWN_CLASSES, SAMPLES = 100, 20
ONLY_COPIES = (
    "With no classes to tell apart, the network will learn to reproduce the pictures. For classes, "
    "put each one's pictures in a folder of its own."
)
AS_TABLE = 2  # a third way for the dialog to end
COLOURS = [
    Option(False, "Grey", "One input for each pixel."),
    Option(True, "Colour", "Three inputs for each pixel: red, green and blue."),
]


def preview_pictures(
    window: QWidget, document: Document, source: Source, as_table: Callable[[], bool] | None = None
) -> bool:
    """Whether the user took the data. `as_table` shows a table of pixels as any other table."""
    document.player.pause()
    dialog = PicturePreview(window, source, _built(source, PictureOptions()))
    dialog.as_table.setVisible(as_table is not None)
    answer, model, train = dialog.exec(), dialog.model, dialog.train_at_once
    dialog.deleteLater()
    if answer == AS_TABLE and as_table:
        return as_table()
    if not (answer and document.start_new_work("Open pictures", lambda: model)):
        return False
    reopen = partial(preview_pictures, window, document, source, as_table)
    document.opened_tables.remember(model, model.table_notes, reopen)
    if train:
        document.player.play()
    return True


def _built(source: Source, options: PictureOptions) -> Model:
    def build(report: Report) -> Model:
        dataset, notes = dataset_of_pictures(sized(source, options, report))
        unlabelled = dataset.has_one_class
        model = Model(dataset, autoencoder=unlabelled)
        model.table_notes = notes + [ONLY_COPIES] * unlabelled
        return model

    return run_job("Reading the pictures…", build, cancellable=True)


class PicturePreview(QDialog):
    def __init__(self, parent: QWidget, source: Source, model: Model) -> None:
        super().__init__(parent)
        self._source, self.model, self.train_at_once = source, model, False
        self.setWindowTitle("Your pictures")
        self.heading, self.proposal = ElidedLabel("figure"), ElidedLabel("muted")
        self.sizes, self.colours = Choice(), Chips(COLOURS)
        describe(
            self.sizes, "Size", "In pixels. Smaller pictures need fewer examples and less time."
        )
        self.sizes.setMinimumWidth(110)
        self.sizes.activated.connect(self._read_again)
        self.colours.chosen.connect(self._read_again)
        self._card, self._classes = Card(), scrolling(QWidget())
        self._card.title.setProperty("look", "muted")
        self._card.body.addWidget(self._classes, 1)
        self.notes = label(look="warning", wrap=True)
        about = "Treat each column as an input of its own, and choose the target."
        self.as_table = Button("Read as a plain table", about, "link")
        self.as_table.clicked.connect(lambda: self.done(AS_TABLE))
        cancel = Button("Cancel", "Keep the data that is open now.")
        self.use = Button("Open", "Take the pictures, and design the network before training.")
        self.train = Button("Open and train", "Take the pictures and start training.", "primary")
        cancel.clicked.connect(self.reject)
        self.use.clicked.connect(self.accept)
        self.train.clicked.connect(self._accept_and_train)
        top = row((self.heading, 1), label("Size", "muted"), self.sizes, self.colours)
        bottom = row((self.proposal, 1), self.as_table, cancel, self.use, self.train)
        self.setLayout(column(top, (self._card, 1), self.notes, bottom, spacing=9, margin=14))
        height = min(190 + 50 * max(len(model.dataset.schema.classes), 3), 700)
        self.resize(min(980, parent.width() - 40), min(height, parent.height() - 60))
        own = model.dataset.schema.image_shape or ()
        sides = {*SIZES, max(own[:2])}
        if isinstance(source, Pictures):  # enlarging would add nothing
            sides = {side for side in sides if side <= max(source.shape[:2])}
            self.colours.setVisible(len(source.shape) == 3)
        shapes = (
            PictureOptions(picture_size=side).shape_for([(own[0], own[1])], False)
            for side in sorted(sides)
        )
        self.sizes.offer(Option(max(shape), f"{shape[1]} × {shape[0]}") for shape in shapes)
        self._show()
        self.train.setFocus()

    def _accept_and_train(self) -> None:
        self.train_at_once = True
        self.accept()

    def _read_again(self) -> None:
        def read() -> None:
            options = PictureOptions(picture_size=self.sizes.value, colour=self.colours.value)
            self.model = _built(self._source, options)

        attempt(self, read)
        self._show()

    def _show(self) -> None:
        model, dataset = self.model, self.model.dataset.labelled or self.model.dataset
        shape, classes = dataset.schema.image_shape or (), len(dataset.schema.classes)
        amount = f"{counted(len(dataset), 'picture')}, {counted(classes, 'class')}"
        self.heading.setText(f"{dataset.schema.name}: {amount}")
        some = f"the first {SHOWN_CLASSES} classes" if classes > SHOWN_CLASSES else "each class"
        self._card.title.setText(
            f"Samples of {some}, as the network gets them: {shape_text(shape)}"
        )
        self.sizes.show_value(max(shape[:2]))
        self.colours.show_value(len(shape) == 3)
        self._classes.setWidget(_samples(dataset))
        self.notes.setText("\n".join(model.notes[1:]))  # the first says what the heading does
        self.notes.setVisible(bool(self.notes.text()))
        self.proposal.setText(
            f"Layers of {'-'.join(map(str, model.network.shape))}, with "
            f"{len(model.split.train):,} to train on, {len(model.split.validation):,} to validate."
        )


def _samples(dataset: Dataset) -> QWidget:
    grid, shape = QGridLayout(), dataset.schema.image_shape or ()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(12)
    grid.setVerticalSpacing(4)
    for line, name in enumerate(dataset.class_names[:SHOWN_CLASSES]):
        rows, strip = np.flatnonzero(dataset.y == line), PictureStrip(f"Samples of {name}", 44)
        pictures = dataset.x[spread_out(rows, SAMPLES)].reshape(-1, *shape)
        strip.show_images(image_of(picture, dataset.pixel_range) for picture in pictures)
        grid.addWidget(label(shortened(name, 24), "title"), line, 0)
        grid.addWidget(label(f"{len(rows):,}", "muted"), line, 1)
        grid.addWidget(strip, line, 2)
    grid.setRowStretch(grid.rowCount(), 1)
    return holding(grid)
