"""A perceptron on two inputs: its dividing line, and what its next step does to that line."""

from typing import NamedTuple

import numpy as np

from mlpstudio.analysis.trace import NextStep
from mlpstudio.arrays import Array
from mlpstudio.model import Model


class Correction(NamedTuple):
    """A line is (p, q, r), and holds the points with p·x1 + q·x2 + r = 0 in the data's units.
    The output is 1 on the side to which (p, q) points."""

    rows: Array  # of the data
    misjudged: Array  # for each of them
    before: Array  # the line
    after: Array
    step: NextStep


def is_perceptron(model: Model) -> bool:
    """One step neuron under the perceptron's rule, fed by the two axes of a plane."""
    plain = model.network.shape == (2, 1) and model.dataset.schema.is_plane
    return plain and model.project.training.loss == "perceptron"


def line_of(model: Model, parameters: Array) -> Array:
    corners = model.preparation.features(np.array([[1.0, 0], [0, 1], [0, 0]]))
    *along, offset = corners @ parameters[:2].astype(float) + float(parameters[2])
    return np.array([*np.subtract(along, offset), offset])


def next_correction(model: Model) -> Correction:
    step = NextStep(model.trainer)
    _, deltas = step.inputs_and_deltas(0)
    rows = model.split.train[step.rows[: step.traced]]
    return Correction(
        rows, deltas[0] != 0, line_of(model, step.old), line_of(model, step.new), step
    )
