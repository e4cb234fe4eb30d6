"""Which pixels spoke for an answer, and which against it."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mlpstudio.analysis.pictures.evidence import explain
from mlpstudio.arrays import Array
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.items import Marker
from mlpstudio_app.plots.legend import Entry
from mlpstudio_app.plots.picture_view import PictureView, picture_of, signed_pixels
from mlpstudio_app.plots.shading import to_image
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import column, row
from mlpstudio_app.widgets.controls import Choice, Option
from mlpstudio_app.widgets.text import describe, label, number

FULL_COLOUR = 0.99  # the quantile of the votes' sizes that has it


class WhyView(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.about = Choice()
        describe(self.about, "Class", "Explain the answer, or ask why it was not another class.")
        self.original, self.votes = PictureView("Picture"), PictureView("The pixels' votes")
        choice = row(label("Evidence for", "muted"), (self.about, 1), 1)
        self.setLayout(column(choice, (row(self.original, self.votes, spacing=12), 1)))
        self.about.activated.connect(lambda: self.changed.emit())

    def prepare(self, model: Model) -> None:
        self._model = model
        classes = (Option(name, name) for name in model.dataset.class_names)
        self.about.offer([Option(None, "the answer"), *classes])

    def draw(self, network: Network, pixels: Array) -> None:
        self.explanation = why = explain(self._model, pixels, self.about.value, network)
        self.original.show_picture(picture_of(self._model.dataset, pixels), "What the network sees")
        shaded = signed_pixels(why.votes, float(np.quantile(np.abs(why.votes), FULL_COLOUR)))
        pro, con = (number(float(np.maximum(sign * why.votes, 0).sum()), 3) for sign in (1, -1))
        captions = f"For and against “{why.label}”", f"{pro} for, {con} against"
        self.votes.show_picture(to_image(shaded[::-1]), *captions, values=why.votes)

    def key(self) -> list[Entry]:
        colours = theme.colours
        return [
            Entry("speaks for", Marker.of(colours.positive, "s")),
            Entry("speaks against", Marker.of(colours.negative, "s")),
            Entry("A pixel speaks by differing from the average picture."),
        ]
