import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio import Layer, Network, Trainer
from mlpstudio.analysis.layer_histograms import LayerValues, histograms


def chain(weight, depth):
    network = Network(1, [Layer(1) for _ in range(depth)])
    for layer in network.layers:
        layer.weights = weight
    trainer = Trainer(network, [[1.0], [2.0]], [[1.0], [1.0]], loss="half_squared_error")
    return LayerValues(trainer).of(network)


def test_a_chain_of_weights_multiplies_signals_one_way_and_gradients_the_other():
    activations, gradients = chain(2, 3)
    assert_allclose(np.concatenate(activations), [[2, 4], [4, 8], [8, 16]])
    assert_allclose(np.concatenate(gradients), [[28, 60], [14, 30], [7, 15]])


def test_a_gradient_too_small_for_single_precision_is_still_placed():
    shown = histograms(chain(0.125, 80)[1], log=True)
    assert shown.sizes[0] == pytest.approx(0.125**79)
    bar = shown.shares[0].argmax()
    assert shown.edges[bar] <= np.log10(0.125**79) <= shown.edges[bar + 1]


@pytest.mark.parametrize("log", [False, True])
def test_the_bars_are_numpys(log):
    layers = [np.random.default_rng(0).uniform(0.1, 1, (5, 40)) * size for size in (0.3, -4)]
    layers[0][0] = 0
    shown = histograms(layers, log)
    assert shown.zeros.tolist() == [0.2, 0]
    for values, shares in zip(layers, shown.shares):
        places = np.log10(np.abs(values[values != 0])) if log else values
        assert_allclose(shares, np.histogram(places, shown.edges)[0] / 200)


@pytest.mark.parametrize("value", [0, np.nan, np.inf, 1e308, 5e-324])
@pytest.mark.parametrize("log", [False, True])
def test_a_dead_or_diverged_layer_leaves_a_usable_scale(value, log):
    edges = histograms([np.full((2, 2), value, float)], log).edges
    assert np.isfinite(edges).all()
    assert (np.diff(edges) > 0).all()


def test_saturated_rows_do_not_stretch_a_log_scale():
    layers = [np.array([[10.0, 10, 1e-200, 1e-250]]), np.array([[1.0, 1, 1e-100, 1e-300]])]
    shown = histograms(layers, log=True)
    assert (shown.edges[0], shown.edges[-1]) == (-10, 1)
    assert shown.shares[:, 0].tolist() == [0.5, 0.5]
