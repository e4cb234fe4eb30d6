"""Layer statistics, hidden space and switching units off; and that no view disturbs a run."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio import StudioError, Trainer
from mlpstudio.analysis.hidden_space import HiddenSpace, output_border, shows_border
from mlpstudio.analysis.landscape import over_parameters, over_run
from mlpstudio.analysis.layer_statistics import LayerStatistics
from mlpstudio.analysis.row_formulas import neuron_formulas
from mlpstudio.analysis.switch_off import switched_off
from mlpstudio.analysis.trace import NextStep, trace_data_row
from mlpstudio.analysis.update_formulas import update_of
from mlpstudio.rewinding import rewind
from support import (
    RESTLESS,
    assert_same_run,
    coloured_sizes,
    model_of,
    network_from,
    noisy_rows,
    regression_trainer,
    textbook_gradient,
    textbook_outputs,
)


def test_figures_of_a_network_built_by_hand():
    network = network_from(
        [
            {"activation": "relu", "weights": [[1, 1, -1, 1]], "biases": [0, -9, 0, -1.5]},
            {"activation": "tanh", "weights": [[9, 0.1]] * 4, "biases": [0, 0]},
            {"activation": "identity", "weights": [[1], [3]], "biases": [0]},
        ]
    )
    x, y = np.array([[1.0], [2]]), np.array([[0.0], [1]])
    figures = LayerStatistics(Trainer(network, x, y)).now(network.parameters)
    assert (figures.dead.tolist(), figures.saturated.tolist()) == ([0.5, 0, 0], [0, 0.5, 0])
    assert figures.weight_spread[2] == 1
    assert figures.activation_spread[0] == pytest.approx((0.5 + 0 + 0 + 0.25) / 4)
    gradients = network.by_layer(textbook_gradient(network, x, y, "squared_error"))
    assert_allclose(
        figures.gradient, [np.sqrt(np.mean(g["weights"] ** 2)) for g in gradients], 1e-6
    )


def test_curves_filled_in_a_little_at_a_time_equal_those_made_at_once():
    trainer = regression_trainer()
    live = LayerStatistics(trainer)
    trainer.fit(16)
    assert live.over(trainer.timeline, seconds=0).epochs.tolist() == [0, 16]
    assert live.over(trainer.timeline, seconds=0).epochs.tolist() == [0, 4, 8, 16]
    trainer.fit(4)
    while not (curves := live.over(trainer.timeline, seconds=0)).complete:
        assert curves.epochs[-1] == 20
    assert_array_equal(curves.figures, LayerStatistics(trainer).over(trainer.timeline).figures)
    assert curves.figures.weight_spread[7, 1] == trainer.timeline.at(7).parameters[20:25].std()


def test_two_units_are_shown_as_they_are_with_the_grid_carried_through():
    model = model_of("moons", {"network.hidden": [{"units": 2, "activation": "tanh"}]})
    space, layer = HiddenSpace(model), model.network.layers[0]
    inputs, hidden, output = space.through(model.network)
    assert_array_equal(inputs.points, space.sample.features)
    for before, after in (inputs.points, hidden.points), (inputs.lines, hidden.lines):
        assert_allclose(after, np.tanh(before @ layer.weights + layer.biases), atol=1e-6)
    assert np.ptp(inputs.lines[0, :, 1]) == np.ptp(inputs.lines[-1, :, 0]) == 0
    assert not hidden.projected
    assert not output.points[:, 1].any()


@pytest.mark.parametrize("data", ["iris", "circles"])
def test_a_projection_is_near_the_best_one_and_moves_no_faster_than_the_layer(data):
    model = model_of(data, {"network.hidden": [{"units": 8, "activation": "tanh"}] * 2})
    space = HiddenSpace(model)
    before = space.through(model.network)[2]
    for _ in range(150):
        model.trainer.step_batch()
        after = space.through(model.network)[2]
        assert np.linalg.norm(after.points - before.points) < 0.25 * np.linalg.norm(after.points)
        before = after
    outputs = model.network.trace(space.sample.features)[1].outputs
    sizes = np.linalg.eigvalsh(np.cov(outputs))
    assert after.explained == pytest.approx(sizes[-2:].sum() / sizes.sum(), abs=0.02)
    assert_array_equal(space.through(model.network)[2].points, after.points)


def test_a_switched_off_unit_passes_nothing_on():
    network, (x, _) = regression_trainer().network, noisy_rows()
    expected = textbook_outputs(network, x * [1, 1, 0], masks={0: np.array([1, 0, 1, 0, 1])})
    assert_allclose(switched_off(network, [(0, 1), (0, 3), (-1, 2)]).predict(x), expected)
    with pytest.raises(StudioError, match="no hidden unit"):
        switched_off(network, [(1, 0)])


def look_at_everything(model):
    trainer = model.trainer
    str(update_of(NextStep(trainer), 0).formulas[-1])
    str(neuron_formulas(trace_data_row(model, 0), 0, 0)[-1])
    over_run(trainer).relief(3)
    over_parameters(trainer, 0, 1).relief(3)
    LayerStatistics(trainer).over(trainer.timeline)
    trainer.evaluate(switched_off(model.network, [(0, 0)]))
    rewind(model, 0).train(1)
    return HiddenSpace(model).through(model.network)


@pytest.mark.parametrize("data", ["iris", "sine", coloured_sizes()], ids=["iris", "sine", "mixed"])
def test_no_view_disturbs_the_run(data):
    watched, alone = model_of(data, RESTLESS), model_of(data, RESTLESS)
    alone.train(2)
    while watched.trainer.epoch < 2:
        look_at_everything(watched)
        watched.trainer.step_batch()
    assert_same_run(watched.trainer, alone.trainer)


@pytest.mark.parametrize(
    "changes",
    [
        {"training.optimizer": "sgd", "training.learning_rate": 1000},
        {"network.initializer": "zeros"},
    ],
    ids=["diverged", "all zero"],
)
def test_every_view_copes_with_a_broken_run(changes):
    model = model_of("three_inputs", changes)
    model.train(20)
    assert all(np.isfinite(space.points).all() for space in look_at_everything(model))


def test_the_outputs_border_crosses_the_plane_of_two_hidden_units():
    model = model_of("xor", {"network.hidden": [{"units": 2, "activation": "tanh"}]})
    output, square = model.network.layers[-1], ((-1, 1), (-1, 1))
    output.weights, output.biases = [[2], [-1]], 0.5
    assert [shows_border(model, place) for place in range(3)] == [False, True, False]
    points = output_border(model, model.network, square)
    assert np.ptp(points[:, 1]) > 1.9
    assert_allclose(points @ [2, -1] + 0.5, 0, atol=1e-3)
    output.weights, output.biases = [[2e-7], [-1e-7]], 0  # 50% everywhere, but for rounding
    assert not len(output_border(model, model.network, square))
