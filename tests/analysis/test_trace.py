"""Traces and their formulas, against hand-worked numbers and the trainer's real steps."""

import copy
import math
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio import Layer, Model, Network, StudioError, Trainer
from mlpstudio.analysis.backprop.matrices import layer_matrices, step_matrices
from mlpstudio.analysis.row_formulas import neuron_formulas, parameter_formula
from mlpstudio.analysis.trace import NextStep, trace_data_row, trace_row
from mlpstudio.analysis.update_formulas import update_of
from mlpstudio.nn.activations import ACTIVATIONS
from mlpstudio.nn.losses import LOSSES
from mlpstudio.training.optimizers import OPTIMIZERS
from support import (
    TEXTBOOK_ACTIVATIONS,
    model_of,
    network_from,
    regression_trainer,
    textbook_gradient,
    textbook_loss,
)

PAIRINGS = [(key, loss.key) for key in ACTIVATIONS for loss in LOSSES.values() if loss.accepts(key)]
FUNCTIONS = vars(math) | {
    "sigmoid": TEXTBOOK_ACTIVATIONS["sigmoid"],
    "sign": np.sign,
    "ln": math.log,
    "clip": np.clip,
}


def worked_out(formula, digits=17):
    """The right-hand side, as a reader would work it out from so many digits."""
    text = formula.right_side(lambda quantity: f"({quantity.value:.{digits}g})")
    for printed, python in ("−", "-"), ("·", "*"), ("²", "**2"), ("^", "**"), ("√", "sqrt"):
        text = text.replace(printed, python)
    text = re.sub(r"\|(.*?)\|", r"abs(\1)", text.replace(", else", " else"))
    return eval(text, FUNCTIONS)


def assert_adds_up(formula):
    assert worked_out(formula) == pytest.approx(formula.result.value, abs=1e-8), str(formula)


def two_two_one():
    hidden = {"activation": "relu", "weights": [[0.5, -1], [0.25, 0.25]], "biases": [0.5, 0.25]}
    return network_from([hidden, {"activation": "identity", "weights": [[2], [3]], "biases": [-1]}])


def test_a_hand_worked_2_2_1_network():
    # z = (0.5 + 0.5 + 0.5, −1 + 0.5 + 0.25), a = (1.5, 0), out = 3 − 1 = 2, L = (2 − 0.5)² / 2
    trace = trace_row(two_two_one(), [1, 2], 0.5, loss="half_squared_error")
    hidden, output = trace.layers
    assert (hidden.sums.tolist(), hidden.outputs.tolist()) == ([1.5, -0.25], [1.5, 0])
    assert (output.outputs.tolist(), trace.loss, output.sum_gradient.item()) == ([2], 1.125, 1.5)
    assert (hidden.output_gradient.tolist(), hidden.slopes.tolist()) == ([3, 4.5], [1, 0])
    assert trace.gradient.tolist() == [3, 0, 6, 0, 3, 0, 2.25, 0, 1.5]
    assert [parameter_formula(trace, i).result.value for i in range(9)] == trace.gradient.tolist()
    assert str(parameter_formula(trace, 2)) == "∂L/∂w(1)[2,1] = x[2] · δ(1)[1] = 2 · 3 = 6"
    assert str(neuron_formulas(trace, 0, 1)[0]).endswith("= (-1) · 1 + 0.25 · 2 + 0.25 = -0.25")


def test_a_hand_worked_update():
    # The row (0, 0) gives a = (0.5, 0.25) and out = 0.75, so δ = −1 and w₁ is asked for −0.5.
    settings = {"loss": "half_squared_error", "learning_rate": 0.1, "l1": 0.25, "l2": 0.5}
    step = NextStep(Trainer(two_two_one(), [[1, 2], [0, 0]], [0.5, 1.75], **settings))
    update = update_of(step, 6)
    assert (update.row_gradients.tolist(), update.mean_gradient) == ([2.25, -0.5], 0.875)
    assert (update.from_l1, update.from_l2, update.gradient) == (0.25, 1, 2.125)
    assert (update.old, update.new) == (2, pytest.approx(1.7875))
    assert update_of(step, 8).from_l2 == 0


@pytest.mark.parametrize(("activation", "loss"), PAIRINGS)
def test_every_formula_adds_up_and_the_gradient_is_the_textbook_one(activation, loss):
    layers = [Layer(units, activation, bias_initializer="uniform") for units in (11, 10, 3)]
    network, x, y = Network(2, layers, dtype="float64"), [[0.3, -1.2]], np.array([[0.2, 0.7, 0.1]])
    y = y.round() if loss == "perceptron" else y
    trace = trace_row(network, x, y, loss=loss)
    assert trace.loss == pytest.approx(textbook_loss(network, x, y, loss))
    assert_allclose(trace.gradient, textbook_gradient(network, x, y, loss), atol=1e-7)
    formulas = [one for at in np.ndindex(3, 3) for one in neuron_formulas(trace, *at)]
    for formula in formulas:
        assert_adds_up(formula)
    assert sum(f.result.value for f in formulas if f.key == "loss") == pytest.approx(trace.loss)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("batch_size", "dropout"), [(16, 0.3), (None, 0.3), (None, 0)])
def test_the_step_shown_is_the_step_then_made(optimizer, dtype, batch_size, dropout):
    settings = {"l1": 0.01, "l2": 0.1, "schedule": "cosine", "batch_size": batch_size}
    trainer = regression_trainer(dropout=dropout, dtype=dtype, optimizer=optimizer, **settings)
    changes = {4: {"optimizer": "rmsprop"}, 6: {"shuffle": False}, 8: {"batch_size": 7}}
    for number in range(12):
        trainer.change(**changes.get(number, {}))
        step = NextStep(trainer)
        trainer.step_batch()
        assert_array_equal(step.new, trainer.network.parameters)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_working_of_an_update_adds_up(optimizer):
    trainer = regression_trainer(dropout=0.4, optimizer=optimizer, batch_size=16, l1=0.1, l2=0.2)
    trainer.fit(2)
    step = NextStep(trainer)
    rows = [step.row(place) for place in range(16)]
    masks = {0: np.array([row.layers[0].kept for row in rows])}
    x, y = trainer.examples.x[step.rows], trainer.examples.y.T[step.rows]
    expected = textbook_gradient(trainer.network, x, y, "squared_error", masks=masks)
    assert_allclose(step.mean_gradient, expected, atol=1e-7)
    for index in range(26):
        update = update_of(step, index)
        assert_allclose(update.row_gradients, [row.gradient[index] for row in rows])
        pull = update.row_gradients.mean() + update.from_l1 + update.from_l2
        assert update.new == pytest.approx(update.old - update.rate * pull + update.from_optimizer)
        for formula in update.formulas:
            assert_adds_up(formula)
    for place, layer in np.ndindex(16, 2):
        for formula in neuron_formulas(rows[place], layer, 0):
            assert_adds_up(formula)


def test_a_batch_of_several_chunks_opens_its_first_and_still_steps_exactly():
    trainer = regression_trainer(count=60_000, dropout=0.2)
    step, first_chunk = NextStep(trainer), copy.deepcopy(trainer)
    first_chunk.change(batch_size=step.traced, shuffle=False)
    assert step.traced < len(step.rows) == 60_000
    assert step.row_gradients(3).mean() == pytest.approx(NextStep(first_chunk).mean_gradient[3])
    assert_adds_up(update_of(step, 3).formulas[0])
    trainer.step_batch()
    assert_array_equal(step.new, trainer.network.parameters)


@pytest.mark.parametrize("data", ["iris", "moons", "three_inputs"])
def test_the_rows_of_the_data_average_to_the_recorded_loss(data):
    model = model_of(data)
    losses = [trace_data_row(model, row).loss for row in model.split.train]
    assert np.mean(losses) == pytest.approx(model.train(0).train_loss[0], rel=1e-5)
    with pytest.raises(StudioError, match="no row -1"):
        trace_data_row(model, -1)


@pytest.mark.parametrize("data", ["spiral", "iris", "sine"])
def test_the_digits_on_show_give_the_result_even_when_the_network_is_sure(data):
    model = Model(data)
    model.train(150)
    for row in range(0, 150, 7):
        trace = trace_data_row(model, row)
        for layer, each in enumerate(model.network.layers):
            for formula in neuron_formulas(trace, layer, row % each.units):
                # Below this, single precision itself has fewer than three digits of 1 − a.
                wanted = pytest.approx(formula.result.value, rel=0.05, abs=3e-7)
                assert worked_out(formula, formula.digits) == wanted, str(formula)


def test_momentum_adds_nothing_to_its_first_step_not_even_rounding():
    network = Network(2, [Layer(4, "tanh"), Layer(1, "identity")], seed=0, dtype="float32")
    step = NextStep(Trainer(network, [[1, 2]], [0.5], loss="squared_error", optimizer="momentum"))
    assert {update_of(step, at).from_optimizer for at in range(network.parameters.size)} == {0}


def deep_trainer(norm, dropout=0.0, **settings):
    """Twelve rows and ten units, so that the long sums leave terms out."""
    random = np.random.default_rng(0)
    layers = [Layer(10, "tanh", norm=norm, residual=True, dropout=dropout) for _ in range(3)]
    network = Network(2, [*layers, Layer(2, "softmax")], dtype="float64")
    network.parameters += random.normal(0, 0.3, network.parameters.size)
    x, y = random.normal(size=(12, 2)), np.arange(12) % 2
    return Trainer(network, x, y, learning_rate=0.1, **settings)


def multiplied_out(formula):
    """A matrix formula's right-hand side, or None where it calls a function by name."""
    if "f(" in formula.rule or "text" in formula.rule:
        return None
    text = formula.rule.format(*(f"m[{at}]" for at in range(len(formula.arguments))))
    product = "*" if formula.key == "update" else "@"
    for printed, python in ("−", "-"), ("·", product), ("⊙", "*"), ("÷", "/"):
        text = text.replace(printed, python)
    return eval(text, {"m": [each.values for each in formula.arguments]})


@pytest.mark.parametrize("norm", [None, "batch", "layer"])
@pytest.mark.parametrize("dropout", [0, 0.3])
def test_the_working_through_norms_and_skips_adds_up_to_the_real_step(norm, dropout):
    trainer = deep_trainer(norm, dropout)
    step = NextStep(trainer)
    rows = [step.row(place) for place in range(12)]
    for layer in range(4):
        formulas = neuron_formulas(rows[5], layer, 1)
        for formula in formulas:
            assert_adds_up(formula)
        assert ("skip" in [each.key for each in formulas]) == (layer in (1, 2))
        for formula in *layer_matrices(rows[5], layer), *step_matrices(step, layer):
            if (values := multiplied_out(formula)) is not None:
                assert_allclose(values, formula.result.values, atol=1e-12, err_msg=str(formula))
    some = range(0, trainer.network.parameters.size, 7)
    shown = [np.mean([parameter_formula(row, at).result.value for row in rows]) for at in some]
    trainer.step_batch()
    assert_allclose(trainer.network.parameters[some], step.old[some] - 0.1 * np.array(shown))


def test_a_batch_norm_row_is_traced_in_its_batch_or_else_as_a_prediction():
    model = Model("iris", hidden=(3,), norm="batch", batch_size=8, dropout=0, dtype="float64")
    model.train(2)
    step = NextStep(model.trainer)
    batch = model.split.train[step.rows]
    together = trace_data_row(model, batch[3], batch=batch)
    assert_allclose(together.gradient, step.row(3).gradient, atol=1e-12)
    alone = trace_data_row(model, batch[3])
    assert_allclose(alone.layers[-1].outputs, model.network.predict(alone.layers[0].inputs)[0])
    for formula in neuron_formulas(alone, 0, 1):
        if not formula.title.startswith("Running"):
            assert_adds_up(formula)


def test_matrices_state_their_shapes():
    forward, *_, gradient = layer_matrices(trace_row(two_two_one(), [1, 2], 0.5, loss="huber"), 1)
    assert str(forward) == "z(2) [1×1] = W(2)ᵀ [1×2] · a(1) [2×1] + b(2) [1×1]"
    assert gradient.result.values.tolist() == [[1.5], [0]]
