"""The views of a network's answers for pictures."""

import numpy as np

from mlpstudio.analysis.metrics import ClassScores
from mlpstudio.analysis.pictures.codes import code_place
from mlpstudio.analysis.sample import Sample
from mlpstudio.analysis.surface import Slice
from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.answers import chance_lines, row_lines
from mlpstudio_app.plots.gallery import MAX_PICTURES, Gallery
from mlpstudio_app.plots.legend import Entry
from mlpstudio_app.plots.picture_map import RowMap
from mlpstudio_app.theme import pen, theme

MAX_PAIRS = 24
MAP_ROWS = 500


class PictureAnswers(Gallery):
    """Validation pictures, each with the class that the network gives it."""

    limit = MAX_PICTURES

    def __init__(self) -> None:
        super().__init__(lambda at: row_lines(self._sample, self._shown[at], self._network))

    def prepare(self, sample: Sample, view: Slice, target: int = 0) -> None:
        model = sample.model
        held_out = len(model.split.validation) > 0
        self._part = "validation" if held_out else "training"
        rows = model.split.validation if held_out else model.split.train
        self._sample = Sample(model, self.limit, rows)
        # A folder's pictures come class by class, and the first screen should hold every class.
        self._shown = np.random.default_rng(0).permutation(len(self._sample.rows))
        self.show_pictures(model.dataset, self._sample.x[self._shown])

    def draw(self, network: Network, fine: bool = False) -> None:
        self._network, names = network, self._sample.model.dataset.class_names
        chosen = self._sample.model.decision.choose(self._sample.answers(network, self._shown))
        wrong = chosen != self._sample.y[self._shown]
        self.show_captions([names[index] for index in chosen], wrong.tolist())

    def key(self) -> list[Entry]:
        mistake = Entry("mistake", pen(theme.colours.wrong, 2))
        return [Entry(f"{self._part} pictures, with the network's answers"), mistake]


class Reconstructions(PictureAnswers):
    limit = MAX_PAIRS

    def draw(self, network: Network, fine: bool = False) -> None:
        self._network = network
        self.show_beside(self._sample.answers(network, self._shown))

    def key(self) -> list[Entry]:
        return [Entry(f"left: a {self._part} picture"), Entry("right: the network's copy of it")]


class CodeMap(RowMap):
    """Each picture at the two numbers that an autoencoder squeezes it into."""

    decodes = True

    def __init__(self) -> None:
        super().__init__("Map of the codes")

    def prepare(self, sample: Sample, view: Slice, target: int = 0) -> None:
        self.show_sample(Sample(sample.model, MAP_ROWS))
        self._place = code_place(sample.model.network)
        self.across.describe(f"h{self._place}.1")
        self.up.describe(f"h{self._place}.2")

    def draw(self, network: Network, fine: bool = False) -> None:
        values = self.sample.features.T
        with np.errstate(all="ignore"):
            for layer in network.layers[: self._place]:
                values = layer.forward(values, training=False, random=None).passed_on
        self.move_rows(values.T, network)

    def key(self) -> list[Entry]:
        return [*self.colours.key(len(self.sample.rows)), Entry("point anywhere to decode")]


class MistakeGallery(Gallery):
    """Some of the judged pictures, each with its class and the answer."""

    def __init__(self) -> None:
        super().__init__(self._facts_of)

    def show_listed(self, dataset: Dataset, scores: ClassScores, listed: Array) -> None:
        """`listed` holds indices into the scores."""
        self._scores, self._listed, names = scores, listed, dataset.class_names
        self.show_pictures(dataset, dataset.x[scores.rows[listed]])
        pairs = zip(scores.actual[listed].tolist(), scores.predicted[listed].tolist())
        brief = max(map(len, names)) <= 2  # longer names leave room only for the answer
        self.show_captions([f"{names[a]}→" * (brief and a != b) + names[b] for a, b in pairs])

    def _facts_of(self, place: int) -> list[str]:
        scores, at, names = self._scores, self._listed[place], self._dataset.class_names
        heading = f"Row {scores.rows[at] + 1:,}: {names[scores.actual[at]]}"
        return [heading, *chance_lines(names, scores.probabilities[at])]
