"""The views of a network's answers, and which of them suit a data set."""

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from mlpstudio.analysis.sample import Sample
from mlpstudio.analysis.surface import Slice
from mlpstudio.data.dataset import Schema
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.answers import row_lines
from mlpstudio_app.plots.boundary import BoundaryPlot
from mlpstudio_app.plots.fit import AgreementPlot, CurvePlot
from mlpstudio_app.plots.gallery import MAX_PICTURES, Gallery
from mlpstudio_app.plots.legend import Entry
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.controls import Option


class PictureAnswers(Gallery):
    """Validation pictures, each with the class that the network gives it."""

    def __init__(self) -> None:
        super().__init__(lambda at: row_lines(self._sample, self._shown[at], self._network))

    def prepare(self, sample: Sample, view: Slice, target: int = 0) -> None:
        shape = sample.model.dataset.schema.image_shape
        assert shape is not None
        self._sample = sample
        self._shown = np.argsort(~sample.held_out, kind="stable")[:MAX_PICTURES]
        self.show_pictures(sample.x[self._shown], shape)

    def draw(self, network: Network, fine: bool = False) -> None:
        self._network, names = network, self._sample.model.dataset.class_names
        chosen = self._sample.answers(network, self._shown).argmax(axis=1)
        wrong = chosen != self._sample.y[self._shown]
        self.show_captions([names[index] for index in chosen], wrong.tolist())

    def key(self) -> list[Entry]:
        part = "validation" if self._sample.held_out.any() else "training"
        mistake = Entry("mistake", pen(theme.colours.wrong, 2))
        return [Entry(f"{part} rows, with the network's answers"), mistake]


View = BoundaryPlot | CurvePlot | AgreementPlot | PictureAnswers


def views_for(schema: Schema) -> list[Option]:
    """The first is the one to start with."""
    if len(schema.inputs) == 1:
        main = Option(CurvePlot, "Curve", "The answer along the input.", key="curve")
    elif len(schema.inputs) == 2:
        about = "The answer at every point of the plane."
        main = Option(BoundaryPlot, "Surface", about, key="surface")
    else:
        about = "The answer over two inputs, with the rest held."
        main = Option(BoundaryPlot, "Slice", about, key="surface")
    if schema.classes:
        about = "Some rows, with the network's answers."
        pictures = Option(PictureAnswers, "Pictures", about, key="pictures")
        return [pictures, main] if schema.image_shape else [main]
    about = "Each row's predicted value against its actual one."
    agreement = Option(AgreementPlot, "Fit", about, key="fit")
    return [agreement, main] if len(schema.inputs) > 2 else [main, agreement]


class AnswerViews(QStackedWidget):
    """Shows one view at a time, and builds each on first use."""

    def __init__(self) -> None:
        super().__init__()
        self._built: dict[type[View], View] = {}

    def turn_to(self, kind: type[View]) -> View:
        if kind not in self._built:
            self._built[kind] = kind()
            self.addWidget(self._built[kind])
        self.setCurrentWidget(self._built[kind])
        return self._built[kind]


def view_title(kind: type[View], schema: Schema) -> str:
    surface = "Decision boundary" if schema.classes else "Fitted surface"
    return {
        BoundaryPlot: surface + ": a slice" * (len(schema.inputs) > 2),
        CurvePlot: "Class probabilities" if schema.classes else "Fitted curve",
        AgreementPlot: "Predicted against actual",
        PictureAnswers: "Answers",
    }[kind]
