import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio import Layer, Network
from mlpstudio.analysis.probe import Probe


@pytest.mark.parametrize("norm", [None, "batch", "layer"])
def test_a_probe_gives_the_slopes_by_the_inputs_and_leaves_the_network_alone(norm):
    layers = [Layer(3, "tanh", norm=norm, residual=True), Layer(4, "sigmoid"), Layer(1)]
    network = Network(3, layers, dtype="float64")
    x, state = np.random.default_rng(0).normal(size=(3, 5)), network.state.copy()
    probe = Probe(network)
    slopes = probe.input_gradient(probe.forward(x, training=True), np.ones((1, 5)))
    assert_array_equal(network.state, state)
    assert not network.gradient.any()

    def total(x):
        return network.copy().forward(x, training=True)[-1].sums.sum()

    nudges = 1e-6 * np.eye(x.size).reshape(-1, *x.shape)
    expected = [(total(x + nudge) - total(x - nudge)) / 2e-6 for nudge in nudges]
    assert_allclose(slopes.ravel(), expected, atol=1e-7)
