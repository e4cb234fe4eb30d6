"""What each registered class states for Backprop, against what its code does."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio.analysis.backprop.expressions import evaluate
from mlpstudio.nn.activations import ACTIVATIONS
from mlpstudio.nn.losses import LOSSES
from mlpstudio.training.optimizers import OPTIMIZERS

Z = np.array([-3.1, -1.2, -0.3, 0, 0.4, 1.7, 4.2])[:, None]


def stated(expression, **arrays):
    columns = np.broadcast_arrays(*arrays.values())
    rows = zip(*(each.ravel() for each in columns))
    return np.reshape([evaluate(expression, dict(zip(arrays, row))) for row in rows], Z.shape)


@pytest.mark.parametrize("key", ACTIVATIONS)
def test_an_activation_states_its_function_and_its_slope(key):
    activation = ACTIVATIONS[key]()
    a = activation(Z)
    for formula in filter(None, [getattr(activation, "formula", ""), activation.textbook_formula]):
        assert_allclose(stated(formula, z=Z, total=np.exp(Z).sum()), a, atol=1e-12)
    assert_allclose(stated(activation.slope_formula, z=Z, a=a), activation.slopes(Z, a), atol=1e-12)


@pytest.mark.parametrize("key", LOSSES)
def test_a_loss_states_its_value_and_its_gradient(key):
    y = np.array([0, 0, 1, 0, 0, 0, 0.0])[:, None]
    for output in LOSSES[key].needs or ["identity"]:
        loss = LOSSES[key](output)
        known = {"z": Z, "a": (a := loss.activation(Z)), "y": y}
        assert_allclose(stated(loss.formula, **known), loss.measure(Z, a, y), atol=1e-12)
        if loss.fused:
            assert_allclose(stated(loss.fused_formula, **known), loss.delta(Z, a, y))
        else:
            assert_allclose(stated(loss.slope_formula, **known), loss.gradient(a, y))


@pytest.mark.parametrize("key", OPTIMIZERS)
def test_an_optimizers_lines_alone_follow_it_for_many_steps(key):
    member, w = OPTIMIZERS[key], np.array([0.7])
    optimizer = member(w)
    values = member.constants() | dict.fromkeys(member.remembers, 0.0) | {"w": 0.7, "rate": 0.05}
    for t, g in enumerate(np.random.default_rng(0).normal(size=30), 1):
        optimizer.step(w, np.array([g]), 0.05)
        for line in member.working.values():
            name, expression = line.split(" = ")
            values[name] = evaluate(expression, values | {"g": g, "t": t})
        real = [w[0], *optimizer.memory[:, 0]]
        assert_allclose([values[name] for name in ("w", *member.remembers)], real)
