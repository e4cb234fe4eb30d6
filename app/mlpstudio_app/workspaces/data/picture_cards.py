"""A data set of pictures: all of them, or those of one class, and each class's average."""

import numpy as np
from PySide6.QtCore import Signal

from mlpstudio.analysis.pictures.averages import class_averages
from mlpstudio.data.dataset import Dataset
from mlpstudio_app.plots.gallery import Gallery
from mlpstudio_app.widgets.boxes import Card
from mlpstudio_app.widgets.text import label


class ClassGallery(Gallery):
    def __init__(self) -> None:
        super().__init__(lambda at: [f"Row {self._listed[at] + 1:,}", *self.captions[at : at + 1]])

    def prepare(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.show_class(None)

    def show_class(self, index: int | None) -> None:
        dataset, names = self._dataset, self._dataset.class_names
        chosen = slice(None) if index is None else dataset.y == index
        self._listed = np.arange(len(dataset))[chosen]
        self.show_pictures(dataset, dataset.x[chosen])
        self.show_captions([names[each] for each in dataset.y[chosen].tolist()] if names else [])
        self.bar.setValue(0)


class AveragesCard(Card):
    chosen = Signal(object)  # a class's index, or None for all

    def __init__(self) -> None:
        super().__init__("Class averages")
        self.gallery = Gallery(lambda at: [self.gallery.captions[at]], choosing=True)
        self.header.addWidget(label("Click one to list its class", "small"))
        self.body.addWidget(self.gallery, 1)
        self.gallery.picked.connect(self._choose)

    def prepare(self, dataset: Dataset) -> None:
        self._chosen: int | None = None
        self.gallery.show_pictures(dataset, class_averages(dataset))
        self.gallery.show_captions(dataset.class_names)

    def _choose(self, index: int) -> None:
        self._chosen, names = None if index == self._chosen else index, self.gallery.captions
        self.gallery.show_captions(names, [at == self._chosen for at in range(len(names))])
        self.chosen.emit(self._chosen)
