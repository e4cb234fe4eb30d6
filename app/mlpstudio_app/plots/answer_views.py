"""The views of a network's answers, and which of them suit a data set."""

import numpy as np
from PySide6.QtWidgets import QStackedWidget

from mlpstudio.analysis.metrics import ClassScores, judged
from mlpstudio.analysis.sample import Sample, affordable_rows, spread_out
from mlpstudio.analysis.surface import Slice
from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Schema
from mlpstudio.model import Model
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.answers import row_lines
from mlpstudio_app.plots.boundary import BoundaryPlot
from mlpstudio_app.plots.confusion import ConfusionMatrix
from mlpstudio_app.plots.effects import EffectsView
from mlpstudio_app.plots.fit import AgreementPlot, CurvePlot
from mlpstudio_app.plots.gallery import MAX_PICTURES, Gallery
from mlpstudio_app.plots.items import Marker
from mlpstudio_app.plots.legend import Entry
from mlpstudio_app.plots.neuron_sum import NeuronSumPlot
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
        chosen = self._sample.model.decision.choose(self._sample.answers(network, self._shown))
        wrong = chosen != self._sample.y[self._shown]
        self.show_captions([names[index] for index in chosen], wrong.tolist())

    def key(self) -> list[Entry]:
        part = "validation" if self._sample.held_out.any() else "training"
        mistake = Entry("mistake", pen(theme.colours.wrong, 2))
        return [Entry(f"{part} rows, with the network's answers"), mistake]


class ConfusionAnswers(ConfusionMatrix):
    """Of the validation rows, or else the training rows. During a run, of some of them."""

    def prepare(self, sample: Sample, view: Slice, target: int = 0) -> None:
        self._model, split = sample.model, sample.model.split
        self._part = "validation" if len(split.validation) else "training"
        self._all = split.validation if len(split.validation) else split.train
        self._limits = len(sample.rows), affordable_rows(sample.model, 1e9, 20_000)
        self._prepared: dict[bool, tuple[Array, Array]] = {}
        self._rows = spread_out(self._all, self._limits[0])

    def draw(self, network: Network, fine: bool = False) -> None:
        model = self._model
        if fine not in self._prepared:
            rows = spread_out(self._all, self._limits[fine])
            self._prepared[fine] = rows, model.prepared(rows)[0]
        self._rows, features = self._prepared[fine]
        with np.errstate(all="ignore"):
            answers = model.interpret(network.predict(features))
        scores = judged(model, self._rows, answers)
        assert isinstance(scores, ClassScores)
        self.show_counts(scores.confusion, model.dataset.class_names)

    def key(self) -> list[Entry]:
        some = f"{len(self._rows):,} of " * (len(self._rows) < len(self._all))
        colours = theme.colours
        return [
            Entry("right", Marker.of(colours.accent, "s")),
            Entry("mistake", Marker.of(colours.wrong, "s")),
            Entry(f"{some}{len(self._all):,} {self._part} rows"),
        ]


View = (
    BoundaryPlot
    | CurvePlot
    | NeuronSumPlot
    | AgreementPlot
    | PictureAnswers
    | ConfusionAnswers
    | EffectsView
)
CURVE = Option(CurvePlot, "Curve", "The answer along the input.", key="curve")
NEURONS = Option(NeuronSumPlot, "Neurons", "The neurons' curves, adding up.", key="neurons")
SURFACE = Option(BoundaryPlot, "Surface", "The answer at every point of the plane.", key="surface")
SLICE = SURFACE._replace(title="Slice", about="The answer over two inputs, with the rest held.")
FIT = Option(AgreementPlot, "Fit", "Each row's predicted value against its actual one.", key="fit")
PICTURES = Option(PictureAnswers, "Pictures", "Some rows, with their answers.", key="pictures")
CONFUSION = Option(ConfusionAnswers, "Mistakes", "Which class is taken for which.", key="confusion")
EFFECTS = Option(EffectsView, "Effects", "What the most used inputs do.", key="effects")
FEW_INPUTS = 4  # two of so few numbers tell most of the story


def views_for(model: Model) -> list[Option]:
    """The most telling comes first."""
    schema, inputs = model.dataset.schema, model.dataset.schema.inputs
    overall = CONFUSION if schema.classes else FIT
    numbers = all(column.kind != "category" for column in inputs)
    if schema.image_shape:
        return [PICTURES, overall, SLICE] if schema.classes else [overall, SLICE]
    if len(inputs) == 1:
        adds_up = numbers and len(model.network.layers) > 1 and len(schema.classes) <= 2
        return [CURVE, *[NEURONS] * adds_up, *[FIT] * (not schema.classes)]
    if len(inputs) == 2 and numbers:
        return [SURFACE] if schema.classes else [SURFACE, FIT]
    surface = SURFACE if len(inputs) == 2 else SLICE
    if schema.classes and numbers and len(inputs) <= FEW_INPUTS:
        return [surface, overall, EFFECTS]
    return [overall, EFFECTS, surface]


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
        NeuronSumPlot: "Sum of neurons",
        PictureAnswers: "Answers",
        ConfusionAnswers: "Confusion matrix",
        EffectsView: "Leading inputs",
    }[kind]
