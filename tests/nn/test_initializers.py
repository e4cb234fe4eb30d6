import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlpstudio import Initializer, Layer, Network, StudioError

INPUTS, UNITS = 200, 100


def started(activation="tanh", **options):
    return Network(INPUTS, [Layer(UNITS, activation, **options)], dtype="float64").layers[0]


@pytest.mark.parametrize(
    ("initializer", "deviation"),
    [("he", math.sqrt(2 / INPUTS)), (Initializer(kind="normal", deviation=0.03), 0.03)],
)
def test_normal_kinds_have_their_deviation_and_a_bell_shape(initializer, deviation):
    weights = started(initializer=initializer).weights
    assert weights.mean() == pytest.approx(0, abs=deviation / 30)
    assert weights.std() == pytest.approx(deviation, rel=0.02)
    assert (abs(weights) < deviation).mean() == pytest.approx(0.683, abs=0.01)


@pytest.mark.parametrize(
    ("initializer", "low", "high"),
    [
        ("xavier", -math.sqrt(6 / (INPUTS + UNITS)), math.sqrt(6 / (INPUTS + UNITS))),
        (Initializer(kind="uniform", low=2, high=5), 2, 5),
    ],
)
def test_uniform_kinds_fill_their_range_evenly(initializer, low, high):
    weights = started(initializer=initializer).weights
    counts, _ = np.histogram(weights, bins=4, range=(low, high))
    assert counts.sum() == weights.size
    assert counts / weights.size == pytest.approx([0.25] * 4, abs=0.015)


@pytest.mark.parametrize(
    ("activation", "kind"),
    [
        ("relu", "he"),
        ("leaky_relu", "he"),
        ("gelu", "he"),
        ("tanh", "xavier"),
        ("softmax", "xavier"),
    ],
)
def test_the_default_fits_the_activation_and_has_zero_biases(activation, kind):
    layer = started(activation)
    assert_array_equal(layer.weights, started(activation, initializer=kind).weights)
    assert not layer.biases.any()


def test_weights_and_biases_are_set_apart():
    layer = started(initializer="zeros", bias_initializer=Initializer(kind="constant", value=1))
    assert not layer.weights.any()
    assert (layer.biases == 1).all()


@pytest.mark.parametrize(
    ("initializer", "named"),
    [
        ("glorot", "glorot"),
        ({"kind": "uniform", "low": 1, "high": 0}, "low"),
        ({"kind": "normal", "deviation": -1}, "deviation"),
    ],
)
def test_an_impossible_initializer_is_named(initializer, named):
    with pytest.raises(StudioError, match=named):
        started(initializer=initializer)
