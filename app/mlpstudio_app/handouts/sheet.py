"""The diagram, the answers and the loss, drawn for paper where nobody sees them."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QRect, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from mlpstudio.analysis.noise_floor import noise_floor
from mlpstudio.analysis.sample import Sample, affordable_rows
from mlpstudio.arrays import Array
from mlpstudio.scores import metric_title, score_text
from mlpstudio_app.handouts.pictures import CONTROLS
from mlpstudio_app.plots.diagram.by_column import ColumnDiagram
from mlpstudio_app.plots.legend import Legend
from mlpstudio_app.plots.loss import LossPlot
from mlpstudio_app.plots.plot import Plot
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.boxes import Card
from mlpstudio_app.widgets.text import label
from mlpstudio_app.workspaces.train.answers_card import AnswersCard


class RunSheet(QWidget):
    """Make it, and call its methods, within `theme.on_paper()`."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        theme.dress(self)
        self.network, self.answers, self.loss = Card("Network"), AnswersCard(document), Card()
        for card in self.network, self.answers, self.loss:
            card.setParent(self)
        self._diagram, self._key, self._standing = ColumnDiagram(), Legend(), label(look="title")
        self.network.header.addWidget(self._standing)
        self.curves, self._curves_key = LossPlot(), Legend()
        self.network.body.addWidget(self._diagram, 1)
        self.network.body.addWidget(self._key)
        self.loss.body.addWidget(self.curves, 1)
        self.loss.body.addWidget(self._curves_key)

    def prepare(self, frame: Frame) -> None:
        # The sheet is for handing on, so no view of it gets to know a rare category's name.
        model = copy(frame.model)
        schema = model.preparation.without_rare_names(model.dataset.schema)
        model.dataset = replace(model.dataset, schema=schema)
        self.answers.prepare(Sample(model, affordable_rows(model)))
        self._diagram.prepare(self.answers.sample, self.answers.view)
        self.curves.floor = noise_floor(model)
        for control in self.findChildren(QWidget):
            if isinstance(control, CONTROLS):
                control.hide()
        self.answers.slicer.hide()
        theme.changed.connect(self._stay_on_paper)  # after the plots, which follow the theme

    def _stay_on_paper(self) -> None:
        with theme.on_paper():
            for plot in self.findChildren(Plot):
                plot.setBackground(theme.colours.card)
                plot.across.restyle()
                plot.up.restyle()

    def arrange(self, width: int, height: int) -> None:
        """Side by side. A deep network gets the width that it needs."""
        left = max(round(0.55 * width), self.network.minimumSizeHint().width())
        right, top = round(0.45 * width), round(0.63 * height)
        for card, place in (
            (self.network, QRect(0, 0, left, height)),
            (self.answers, QRect(left, 0, right, top)),
            (self.loss, QRect(left, top, right, height - top)),
        ):
            card.setGeometry(place.adjusted(4, 4, -4, -4))
        self.resize(left + right, height)
        self.show()

    def draw(self, frame: Frame, fine: bool) -> None:
        metric, figure = frame.model.history.metric, float(frame.curves[int(frame.epoch), -1])
        part = "validation" if frame.curves.shape[1] > 2 else "training"
        words = f"{part} {metric_title(metric, False)} {score_text(figure, metric)}"
        self._standing.setText(f"Epoch {int(frame.epoch):,} · {words}")
        self._diagram.draw(frame.network, fine)
        self._key.show_entries(self._diagram.key())
        self.answers.draw(frame.network, fine)
        self.draw_curves(frame)

    def draw_curves(self, frame: Frame) -> None:
        metric = frame.model.history.metric
        self.loss.title.setText(metric_title(metric) if self.curves.shows_score else "Loss")
        self.curves.draw(frame)
        self._curves_key.show_entries(self.curves.key())
        _lay_out()

    def rehearse(self) -> None:
        """An axis learns how much room its numbers need only by painting them."""
        for plot in self.findChildren(Plot):
            plot.grab()
        _lay_out()

    @contextmanager
    def until_done(self) -> Iterator["RunSheet"]:
        try:
            yield self
        finally:
            self.hide()
            self.deleteLater()


def _lay_out() -> None:
    for _ in range(2):  # a key that grows moves the plots, which then move their axes
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)


def pixels_of(widget: QWidget) -> Array:
    """Shape (height, width, 3), whatever the density of the screen."""
    image = QImage(widget.size(), QImage.Format.Format_RGBX8888)
    image.fill(Qt.GlobalColor.white)
    widget.render(image)
    values = np.frombuffer(image.constBits(), np.uint8)
    return values.reshape(image.height(), image.width(), 4)[:, :, :3].copy()


def as_it_was(frame: Frame, epoch: int) -> Frame:
    """The run when it had just reached a recorded epoch, on the axis of the whole run."""
    checkpoint = frame.timeline.at(epoch)
    return replace(
        frame,
        network=frame.network.copy(checkpoint.state),
        epoch=epoch,
        end=epoch,
        rewound=False,
        epoch_limit=frame.timeline.latest.epoch,
        curves=frame.curves[: epoch + 1],
        timeline=frame.timeline.until(epoch),
        best_epoch=checkpoint.best.epoch,
        marks=tuple(mark for mark in frame.marks if mark.epoch <= epoch),
    )
