"""What a network has to beat: ignoring the inputs, and a linear model of them."""

from dataclasses import replace

import numpy as np

from mlpstudio.analysis.logistic import logistic_regression
from mlpstudio.analysis.metrics import ClassScores, Scores, judged
from mlpstudio.analysis.sample import spread_out
from mlpstudio.arrays import Array, random_stream
from mlpstudio.data.pictures.pixels import pixel_preparation
from mlpstudio.data.preparation import Preparation
from mlpstudio.model import Model
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.network import Network
from mlpstudio.training.measuring.decision import LIKELIEST

MAX_VALUES, MIN_ROWS = 600_000, 2000  # of the training rows that the linear model is fitted to


class Baselines:
    """Fitted to training rows only. They do not depend on the network's weights, and they follow
    the model's decision, so that a rare class is sought by both alike."""

    def __init__(self, model: Model) -> None:
        dataset, train = model.dataset, model.split.train
        classes = len(dataset.schema.classes)
        self._model = model
        self.trivial_title = "Commonest class" if classes else "Mean"
        self.linear_title = "Logistic regression" if classes else "Linear regression"
        y = dataset.y[spread_out(train, MIN_ROWS) if dataset.reproduces else train]
        self._usual = np.bincount(y, minlength=classes) / len(y) if classes else y.mean(axis=0)

        rows = spread_out(train, max(MAX_VALUES // (model.preparation.width + classes), MIN_ROWS))
        # Always scaled, so that a network's unscaled inputs do not handicap its rival, and always
        # linear in the columns themselves.
        plain = {"scale": True, "ramps": 0, "bound_inputs": False, "target_scale": "plain"}
        fit = pixel_preparation if dataset.reproduces else Preparation.fit
        self._preparation = fit(dataset, rows, model.project.data.edit(plain))
        x, y = self._preparation.features(dataset.x[rows]), dataset.y[rows]
        weights = model.trainer.loss_function.class_weights
        if dataset.reproduces:
            self.linear_title = "Principal components"
            self._linear = _principal_components(x, y, min(model.network.shape))
        elif classes:
            self._linear = logistic_regression(x, y, classes, weights)
        else:
            self._linear = _least_squares(x, y)

    def suit(self, model: Model) -> bool:
        """Whether they hold for this model too, up to its threshold."""
        mine, theirs = (
            each.project.decision.edit({"threshold": None}) for each in (self._model, model)
        )
        as_narrow = min(model.network.shape) == min(self._model.network.shape)
        alike = mine == theirs and (as_narrow or not model.dataset.reproduces)
        return model.split is self._model.split and alike

    def trivial(self, rows: Array, actual: Array | None = None) -> Scores:
        answers = np.broadcast_to(self._usual, (len(rows), len(self._usual)))
        scores = judged(self._model, rows, answers, actual)
        if isinstance(scores, ClassScores):  # against their own shares, all classes would tie
            return replace(scores, decision=LIKELIEST)
        return scores

    def linear(self, rows: Array) -> Scores:
        return judged(self._model, rows, self.linear_answers(self._model.dataset.x[rows]))

    def linear_answers(self, x: Array) -> Array:
        """For rows coded as in `dataset.x`."""
        answers = np.empty((len(x), len(self._usual)))
        for chunk in self._preparation.chunks(len(x)):
            answers[chunk] = self._linear.predict(self._preparation.features(x[chunk]))
        return answers


def _least_squares(x: Array, y: Array) -> Network:
    network = Network(x.shape[1], [Layer(y.shape[1], "identity")], dtype="float64")
    centred = x - x.mean(axis=0)
    # The cut-off drops directions in which columns only repeat one another, as one-hot ones do.
    weights = np.linalg.lstsq(centred.T @ centred, centred.T @ y, rcond=1e-10)[0]
    network.layers[0].weights[:] = weights
    network.layers[0].biases[:] = y.mean(axis=0) - x.mean(axis=0) @ weights
    return network


def _principal_components(x: Array, y: Array, count: int) -> Network:
    """The best linear autoencoder with so many codes. The axes come from subspace iteration,
    since a full decomposition of thousands of pixels would take minutes."""
    count = min(count, len(x))  # so many rows span no more directions
    centred = (x - x.mean(axis=0)).astype(np.float32)
    axes = random_stream(0, "weights").normal(size=(x.shape[1], count + 10)).astype(np.float32)
    for _ in range(6):
        axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
    axes = axes @ np.linalg.svd(centred @ axes, full_matrices=False)[2][:count].T
    network = Network(x.shape[1], [Layer(axes.shape[1]), Layer(y.shape[1])], dtype="float64")
    encoder, decoder = network.layers
    encoder.weights, encoder.biases = axes, 0
    [fitted] = _least_squares(x @ axes, y).layers
    decoder.weights, decoder.biases = fitted.weights, fitted.biases
    return network
