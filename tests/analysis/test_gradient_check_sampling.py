"""The gradient check on corners, large networks and a faulty derivative."""

import numpy as np
import pytest

from mlpstudio import Layer, Network, check_gradients
from mlpstudio.nn.activations import Tanh
from support import XOR_X, XOR_Y, line, noisy_rows


def test_a_relu_kink_is_explained_and_is_no_fault():
    # With biases of 0, the row (0, 0) puts every sum on the corner.
    network = Network(2, [Layer(4, "relu"), Layer(1)])
    checks = check_gradients(network, XOR_X, XOR_Y + 1, loss="squared_error")
    biases = checks[1]
    assert biases.kinked.all()
    assert np.abs(biases.numeric - biases.analytic).max() > 0.01
    assert "4 of 4 sit on a kink of ReLU" in biases.note
    assert all(check.passed for check in checks)
    assert not checks[0].kinked.any()


@pytest.mark.parametrize(
    ("options", "corner"),
    [({"loss": "absolute_error"}, "absolute error"), ({"loss": "huber", "l1": 1}, "L1 penalty")],
)
def test_other_kinks_are_named(options, corner):
    weights, _ = check_gradients(line(weight=3e-6), [1], [0], **options)
    assert weights.passed
    assert corner in weights.note


def test_a_wrong_derivative_fails(monkeypatch):
    monkeypatch.setattr(Tanh, "derivative", lambda self, z, a, out: np.subtract(1, a, out))
    network = Network(3, [Layer(4, "tanh"), Layer(4, "relu"), Layer(1)])
    checks = check_gradients(network, *noisy_rows(), loss="squared_error")
    assert [check.passed for check in checks] == [False, False, True, True, True, True]


@pytest.mark.parametrize(("scale", "depth"), [(1e4, 1), (1, 20)], ids=["unscaled", "vanishing"])
def test_extreme_gradients_raise_no_false_alarm(scale, depth):
    network = Network(3, [*(Layer(3, "sigmoid") for _ in range(depth)), Layer(1)])
    network.layers[0].weights /= scale
    x, y = noisy_rows()
    assert all(check.passed for check in check_gradients(network, x * scale, y, loss="huber"))


def test_a_large_network_and_many_rows_are_sampled_with_progress(monkeypatch):
    monkeypatch.setattr("mlpstudio.analysis.gradient_check.WORK", 5e8)
    network, shares = Network(3, [Layer(200, "relu"), Layer(200, "tanh"), Layer(1)]), []
    checks = check_gradients(network, *noisy_rows(5000), loss="huber", l2=0.1, report=shares.append)
    assert all(check.passed and check.rows < 5000 for check in checks)
    assert "of 40,000" in checks[2].note
    assert shares == sorted(shares)
    assert (len(shares), shares[-1]) == (sum(check.indices.size for check in checks), 1)
