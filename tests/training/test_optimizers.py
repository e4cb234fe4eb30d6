"""Each update rule against its statement in PyTorch's documentation, one number at a time."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio import Trainer
from mlpstudio.training.optimizers import OPTIMIZERS
from support import line

RATE = 0.05


def sgd(value, gradients):
    return value - RATE * sum(gradients)


def momentum(value, gradients):
    velocity = 0
    for gradient in gradients:
        velocity = 0.9 * velocity + gradient
        value -= RATE * velocity
    return value


def rmsprop(value, gradients):
    square = 0
    for gradient in gradients:
        square = 0.99 * square + 0.01 * gradient**2
        value -= RATE * gradient / (math.sqrt(square) + 1e-8)
    return value


def adam(value, gradients, decay=0.0):
    mean = square = 0
    for step, gradient in enumerate(gradients, 1):
        value -= RATE * decay * value
        mean = 0.9 * mean + 0.1 * gradient
        square = 0.999 * square + 0.001 * gradient**2
        value -= RATE * mean / (1 - 0.9**step) / (math.sqrt(square / (1 - 0.999**step)) + 1e-8)
    return value


def adamw(value, gradients):
    return adam(value, gradients, decay=0.01)


def averaging(value, gradients):
    """Algorithm 1 of Defazio and others, with its three points kept apart."""
    scout = average = value
    square = 0
    for step, gradient in enumerate(gradients, 1):
        square = 0.99 * square + 0.01 * gradient**2
        scout -= RATE * gradient * math.sqrt(1 - 0.99**step) / (math.sqrt(square) + 1e-8)
        average += (scout - average) * 5 / (step + 4)
    return 0.9 * average + 0.1 * scout


RULES = {rule.__name__: rule for rule in (sgd, momentum, rmsprop, adam, adamw, averaging)}


def test_the_registry_holds_the_documented_optimizers():
    assert set(OPTIMIZERS) == set(RULES)


@pytest.mark.parametrize("key", OPTIMIZERS)
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-4), ("float64", 1e-11)])
def test_300_steps_follow_the_rule(key, dtype, tolerance):
    # Gradients near epsilon show where it is added, and zeros that it is there at all.
    gradients = np.random.default_rng(0).normal(size=(300, 4)) * [1, 10, 1e-8, 0]
    start = [1.0, -2.0, 0.5, 3.0]
    parameters = np.array(start, dtype)
    optimizer = OPTIMIZERS[key](parameters)
    for gradient in gradients:
        optimizer.step(parameters, gradient.astype(dtype), RATE)
    expected = [RULES[key](*case) for case in zip(start, gradients.T.tolist())]
    assert_allclose(parameters, expected, atol=tolerance, rtol=tolerance)


@pytest.mark.parametrize(
    ("key", "bias"),
    [
        ("sgd", 0.1 + 0.1),
        ("momentum", 0.1 + 0.19),
        ("rmsprop", 0.1 / math.sqrt(0.01) + 0.1 / math.sqrt(0.0199)),
        ("adam", 0.1 + 0.1),
        ("adamw", 0.1 * 0.999 + 0.1),
    ],
)
def test_two_training_steps_on_a_constant_slope(key, bias):
    network = line()
    Trainer(network, [0], [100], loss="absolute_error", optimizer=key, learning_rate=0.1).fit(2)
    assert network.layers[0].biases.item() == pytest.approx(bias)
