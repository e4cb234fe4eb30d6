"""Normalisation and skip connections, against hand-worked values, differences and PyTorch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio import Layer, Network, StudioError, Trainer, check_gradients
from mlpstudio.analysis.switch_off import switched_off
from mlpstudio.nn.losses import LOSSES
from mlpstudio.training.gradient import backpropagate
from support import reference

KINDS = [("batch", False), ("batch", True), ("layer", False), ("layer", True), (None, True)]
X = np.sin(np.arange(24.0) ** 2).reshape(8, 3)
Y = np.arange(8) % 2


def deep(norm, residual, **extras):
    """Skips join the first and the last hidden layer to their inputs, but not the second."""
    hidden = [Layer(units, "tanh", norm=norm, residual=residual, **extras) for units in (3, 4, 4)]
    network = Network(3, [*hidden, Layer(2, "softmax")], dtype="float64")
    network.parameters[:] = np.cos(np.arange(network.parameters.size) ** 2)
    return network


def after_three_steps(norm, residual):
    network = deep(norm, residual)
    Trainer(network, X, Y, learning_rate=0.5, l2=0.1).fit(3)
    return network


def pytorch_after_three_steps(norm, residual):
    """The whole state, and the predictions. `pytorch-deep.json` records the latter."""
    torch = pytest.importorskip("torch")
    functional, start = torch.nn.functional, deep(norm, residual)
    layers = [
        {name: torch.tensor(values, requires_grad=True) for name, values in one.parameters.items()}
        for one in start.layers
    ]
    running = [[torch.zeros(n).double(), torch.ones(n).double()] for n in (3, 4, 4)]

    def logits(x, training):
        for own, statistics in zip(layers, running):
            z = x @ own["weights"] + own["biases"]
            if norm == "batch":
                z = functional.batch_norm(z, *statistics, own["gains"], own["shifts"], training)
            elif norm == "layer":
                z = functional.layer_norm(z, z.shape[1:], own["gains"], own["shifts"])
            x = z.tanh() + x if residual and z.shape == x.shape else z.tanh()
        return x @ layers[-1]["weights"] + layers[-1]["biases"]

    arrays, x = [array for own in layers for array in own.values()], torch.tensor(X)
    for _ in range(3):
        loss = functional.cross_entropy(logits(x, True), torch.tensor(Y))
        loss = loss + 0.1 / 2 * sum(own["weights"].square().sum() for own in layers)
        for array, gradient in zip(arrays, torch.autograd.grad(loss, arrays)):
            array.data -= 0.5 * gradient
    arrays += [array for pair in running for array in pair] if norm == "batch" else []
    state = torch.cat([array.detach().ravel() for array in arrays])
    return state.numpy(), logits(x, False).softmax(1).detach().numpy()


@pytest.mark.parametrize(("norm", "residual"), KINDS)
def test_training_agrees_with_pytorch(norm, residual):
    state, predictions = pytorch_after_three_steps(norm, residual)
    network = after_three_steps(norm, residual)
    assert_allclose(network.state, state, atol=1e-10)
    assert_allclose(network.predict(X), predictions, atol=1e-10)


@pytest.mark.parametrize(("norm", "residual"), KINDS)
def test_training_agrees_with_what_pytorch_gave(norm, residual):
    recorded = reference("pytorch-deep")[f"{norm}, {residual}"]
    assert_allclose(after_three_steps(norm, residual).predict(X)[:, 0], recorded, atol=1e-10)


@pytest.mark.parametrize("rows", [1, 8])
@pytest.mark.parametrize(("norm", "residual"), KINDS)
def test_gradients_agree_with_differences_under_dropout(norm, residual, rows):
    network, loss = deep(norm, residual, dropout=0.2), LOSSES["squared_error"]("softmax")
    x, y = X[:rows].T, np.eye(2)[Y[:rows]].T

    def mean_loss(index, step):
        moved = network.copy()
        moved.parameters[index] += step
        last = moved.forward(x, training=True, random=np.random.default_rng(0))[-1]
        return np.square(last.outputs - y).sum() / rows

    indices = range(network.parameters.size)
    expected = [(mean_loss(index, 1e-6) - mean_loss(index, -1e-6)) / 2e-6 for index in indices]
    backpropagate(network, loss, x, y, np.random.default_rng(0))
    assert_allclose(network.gradient, expected, atol=1e-7)


@pytest.mark.parametrize(("norm", "residual"), KINDS)
def test_the_gradient_check_covers_every_array_and_leaves_the_network_alone(norm, residual):
    network = deep(norm, residual)
    before = network.state.copy()
    checks = check_gradients(network, X, Y, loss="categorical_cross_entropy", l2=0.1)
    assert all(check.passed for check in checks)
    assert sum(check.size for check in checks) == network.parameters.size
    assert_array_equal(network.state, before)


def test_batch_normalisation_by_hand():
    network = Network(1, [Layer(1, norm="batch"), Layer(1)], dtype="float64")
    layer = network.layers[0]
    layer.weights, layer.parameters["gains"][:], layer.parameters["shifts"][:] = 2, 3, 1
    signals = network.forward(np.array([[1.0, 3.0]]), training=True)[0]  # sums 2 and 6
    assert_allclose(signals.outputs, [[-2, 4]], atol=1e-5)
    assert_allclose([*layer.statistics.values()], [[0.1 * 4], [0.9 + 0.1 * 8]])
    assert_allclose(network.trace([1.0])[0].outputs, 3 * (2 - 0.4) / 1.7**0.5 + 1, atol=1e-4)


def test_one_row_alone_gets_the_same_answer_as_among_others():
    network = after_three_steps("batch", True)
    assert_allclose([network.predict(row)[0] for row in X], network.predict(X), rtol=1e-12)


def test_a_skip_joins_only_equal_widths():
    assert [layer.has_skip for layer in deep(None, True).layers] == [True, False, True, False]


def test_a_unit_that_is_switched_off_does_not_slip_through_a_skip():
    twin = switched_off(deep(None, True), [(-1, 0)]).copy(dtype="float32")
    assert_array_equal(twin.predict(X), twin.predict(X + np.array([5, 0, 0])))


@pytest.mark.parametrize(
    ("layers", "words"),
    [
        (lambda: [Layer(2, norm="batch")], "norm: the output layer"),
        (lambda: [Layer(2, residual=True)], "residual: the output layer"),
        (lambda: [Layer(1, norm="layer"), Layer(1)], "at least two units"),
        (lambda: [Layer(2, norm="group"), Layer(1)], "'batch' or 'layer'"),
    ],
)
def test_what_cannot_work_is_refused(layers, words):
    with pytest.raises(StudioError, match=words):
        Network(2, layers())
