import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio.nn.activations import ACTIVATIONS
from support import TEXTBOOK_ACTIVATIONS


def test_the_registry_holds_the_documented_activations():
    assert set(ACTIVATIONS) == set(TEXTBOOK_ACTIVATIONS)


@pytest.mark.parametrize("key", ACTIVATIONS)
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 2e-6), ("float64", 1e-13)])
def test_values_follow_the_formula_in_the_given_precision(key, dtype, tolerance):
    z = np.linspace(-6, 6, 49)
    values = ACTIVATIONS[key]()(z.astype(dtype))
    assert values.dtype == dtype
    assert_allclose(values, TEXTBOOK_ACTIVATIONS[key](z), atol=tolerance, rtol=0)


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("sigmoid", [0.268941, 0.880797]),
        ("leaky_relu", [-0.01, 2]),
        ("elu", [-0.632121, 2]),
        ("gelu", [-0.158808, 1.954598]),
        ("silu", [-0.268941, 1.761594]),
        ("softplus", [0.313262, 2.126928]),
        ("softmax", [0.047426, 0.952574]),
    ],
)
def test_known_values_at_minus_one_and_two(key, expected):
    assert_allclose(ACTIVATIONS[key]()([-1, 2]), expected, atol=1e-6)


@pytest.mark.parametrize("key", ACTIVATIONS)
def test_huge_sums_give_finite_values_and_gradients(key):
    activation, z = ACTIVATIONS[key](), np.array([[-1e4], [0], [1e4]], np.float32)
    values = activation(z)
    with np.errstate(over="ignore"):
        gradient = activation.backward(z, values, np.ones_like(z))
    assert np.isfinite(values).all()
    assert np.isfinite(gradient).all()
