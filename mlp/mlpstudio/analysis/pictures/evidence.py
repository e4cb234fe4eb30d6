"""Which pixels speak for a class, and which against it."""

from typing import Any, NamedTuple

import numpy as np

from mlpstudio.analysis.pictures.averages import as_map, average_picture
from mlpstudio.analysis.probe import Probe
from mlpstudio.analysis.sample import affordable_rows, spread_out
from mlpstudio.arrays import Array, as_numbers
from mlpstudio.data.dataset import Label
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio.nn.network import Network

PATH_POINTS = 32


class Evidence:
    """The lead of one class over the others before the last activation: under softmax or a
    sigmoid, the log of its odds. Unlike a probability, it still moves when the network is sure.
    A committee's is the mean of its members'."""

    def __init__(self, model: Model, network: Network | None = None) -> None:
        if not (model.dataset.schema.image_shape and model.dataset.classifies):
            raise StudioError("This needs a network that sorts pictures into classes.")
        self._preparation = model.preparation
        self._networks = model.committee.networks(network or model.active_network())
        self._nudge = np.ptp(model.dataset.pixel_range) * 1e-6

    def of(self, x: Array, classes: Array | int) -> tuple[Array, Array]:
        """For rows of pixels: the evidence for each one's class, and its slope by each pixel."""
        features = self._preparation.features(x)
        with np.errstate(all="ignore"):
            leads, slopes = zip(*(_traced(each, features, classes) for each in self._networks))
            return np.mean(leads, axis=0), self._by_pixel(x, np.mean(slopes, axis=0))

    def _by_pixel(self, x: Array, slopes: Array) -> Array:
        """The chain rule through the preparation, each of whose features reads one pixel."""
        preparation = self._preparation
        if preparation.width == x.shape[1] and not preparation.bounds:
            spread = np.array(preparation.inputs.spread)
            return slopes / np.where(spread, spread, np.inf)
        above, below = (preparation.features(x + side * self._nudge) for side in (1, -1))
        by_pixel = np.zeros(x.shape[::-1])
        pixels = [feature.columns[0] for feature in preparation.define_features()]
        np.add.at(by_pixel, pixels, (slopes * (above - below)).T / (2 * self._nudge))
        return by_pixel.T


def _traced(network: Network, features: Array, classes: Array | int) -> tuple[Array, Array]:
    signals = network.trace(features)
    z = signals[-1].preactivations
    if len(z) == 1:  # one output stands for the second of two classes
        delta = np.ones_like(z) * (2 * classes - 1)
        lead = (z * delta)[0]
    else:
        own = np.arange(len(z))[:, None] == classes
        others = np.where(own, -np.inf, z)
        rest = np.logaddexp.reduce(others)
        lead, delta = (z * own).sum(axis=0) - rest, own - np.exp(others - rest)
    return lead, Probe(network).input_gradient(signals, delta.astype(network.dtype)).T


class Explanation(NamedTuple):
    label: Label  # the class that is explained
    votes: Array  # (height, width): what each pixel adds to the evidence for it
    slopes: Array  # shaped like the picture: how the evidence changes with each value
    evidence: float
    usual_evidence: float  # that of the average training picture. The votes make up the rest.


def explain(
    model: Model, picture: Any, label: Label | None = None, network: Network | None = None
) -> Explanation:
    """Why this answer, or why not the class `label`? The votes are integrated gradients: each
    pixel's difference from the average picture, times its mean slope on the way from there."""
    evidence, row = Evidence(model, network), pixels_of(model, picture)
    index = answer_for(model, row, network) if label is None else class_index(model, label)
    usual, shape = average_picture(model), model.dataset.schema.image_shape or ()
    way = np.r_[0, (np.arange(PATH_POINTS) + 0.5) / PATH_POINTS, 1]
    leads, slopes = evidence.of(usual + way[:, None] * (row - usual), index)
    votes = as_map(model.dataset, slopes[1:-1].mean(axis=0) * (row - usual))
    label = model.dataset.schema.classes[index]
    return Explanation(label, votes, slopes[-1].reshape(shape), float(leads[-1]), float(leads[0]))


def reliance(model: Model, rows: Array, network: Network | None = None) -> Array:
    """(height, width): how far each pixel sways the evidence for the right class, on average over
    some of these rows of the data. It is the slope times the difference from the usual value."""
    dataset, rows = model.dataset, spread_out(rows, affordable_rows(model, 1e8))
    x = dataset.x[rows].astype(float)
    _, slopes = Evidence(model, network).of(x, dataset.y[rows])
    sway = np.abs(slopes * (x - average_picture(model))).mean(axis=0)
    return as_map(dataset, sway)


def answer_for(model: Model, row: Array, network: Network | None) -> int:
    return int(model.decision.choose(model.answers(row[None], network))[0])


def class_index(model: Model, label: Label) -> int:
    names = model.dataset.class_names
    if str(label) not in names:
        raise StudioError(f"There is no class {label!r}. The first are {', '.join(names[:10])}.")
    return names.index(str(label))


def pixels_of(model: Model, picture: Any) -> Array:
    """One row like those of `dataset.x`, from an array that is flat or shaped like a picture."""
    row, schema = as_numbers(picture, "picture").astype(float), model.dataset.schema
    if row.size != len(schema.inputs) or not np.isfinite(row).all():
        raise StudioError(
            f"A picture for this network is an array of shape {schema.image_shape}, without gaps."
        )
    return row.ravel()
