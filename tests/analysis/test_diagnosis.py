"""Each fault is found in runs built to have it, its fix mends them, and healthy runs are let be."""

import numpy as np
import pytest

from mlpstudio import Dataset, Model, starting_project
from mlpstudio.analysis.diagnosis import diagnose
from mlpstudio.data.source import SOURCES
from mlpstudio.presets import EXAMPLES
from support import RESTLESS, assert_same_run, model_of


def layers(activation, *units, **rest):
    return {"network.hidden": [{"units": n, "activation": activation, **rest} for n in units]}


def sgd(rate):
    return {"training.optimizer": "sgd", "training.learning_rate": rate}


def house_prices():
    x = np.random.default_rng(0).uniform([40, 1], [300, 6], (160, 2))
    return Dataset.from_arrays(x, x @ [2, 30], classify=False)


def rare_ring():
    """One row in eight lies far from the centre, so no straight line sets them apart."""
    x = np.random.default_rng(0).normal(size=(240, 2))
    return Dataset.from_arrays(x, np.hypot(*x.T) > 2, classify=True)


NEGATIVE_BIASES = {"network.bias_initializer": {"kind": "constant", "value": -3}}
A_LINE = {"network.hidden": [], "data.ramps": 0} | sgd(0.1)
FAULTS = [
    ("divergence_rate", "three_inputs", sgd(10)),
    ("divergence_rate", "moons", sgd(100)),
    ("divergence_penalty", "moons", sgd(0.3) | {"training.l2": 10}),
    (
        "divergence_unscaled",
        house_prices(),
        sgd(0.05) | {"data.scale": False, "network.hidden": []},
    ),
    ("rate_too_high", "spiral", {"training.learning_rate": 3}),
    ("rate_too_high", "circles", {"training.learning_rate": 5}),
    ("rate_too_low", "moons", sgd(1e-4)),
    ("rate_too_low", "iris", {"training.learning_rate": 1e-4}),
    ("rate_too_low", house_prices(), {"training.learning_rate": 1e-6}),
    ("vanishing_gradients", "moons", sgd(0.1) | layers("sigmoid", *[4] * 6)),
    ("dead_relus", "circles", layers("relu", 8, 8) | NEGATIVE_BIASES),
    ("dead_relus", "peaks", layers("relu", 8, 8, 8) | {"training.learning_rate": 1}),
    ("identical_units", "circles", {"network.initializer": "constant"}),
    ("identical_units", "circles", layers("relu", 8) | {"network.initializer": "zeros"}),
    ("too_linear", "circles", {"network.hidden": [], "stopping.epochs": 80}),
    ("too_linear", "sine", layers("identity", 4)),
    (
        "overfitting",
        "moons",
        layers("relu", 32, 32)
        | {
            "data.rows": 60,
            "data.noise": 1.5,
            "data.validation_share": 0.5,
            "stopping.epochs": 200,
        },
    ),
    ("one_class", "blobs", {"training.l2": 10}),
    ("too_linear", rare_ring(), A_LINE),
    ("too_linear", rare_ring(), A_LINE | {"decision.balanced": False}),
    ("penalty_too_strong", "plane", {"training.l1": 2}),
    ("bounded_output", "sine", {"network.output_activation": "relu"}),
    ("bounded_output", house_prices(), {"network.output_activation": "sigmoid"}),
    ("weights_too_large", "circles", {"network.initializer": {"kind": "normal", "deviation": 30}}),
    (
        "weights_too_large",
        "circles",
        layers("relu", *[16] * 10)
        | sgd(0.05)
        | {"network.initializer": {"kind": "normal", "deviation": 1}, "stopping.epochs": 30},
    ),
    ("unscaled", "wine", {"data.scale": False}),
    ("dropout_too_strong", "plane", layers("relu", 8, 8, dropout=0.9)),
    ("too_few_units", "circles", layers("tanh", 1)),
]


def keys(model):
    return [finding.key for finding in diagnose(model)]


def held_out_loss(model):
    """In the target's own units, whether or not it is scaled."""
    scaling = model.preparation.targets
    return model.results().validation.loss * (scaling.spread[0] ** 2 if scaling else 1)


@pytest.mark.parametrize(("key", "data", "changes"), FAULTS, ids=[fault[0] for fault in FAULTS])
def test_a_fault_is_found_on_nine_seeds_in_ten_and_its_fix_mends_the_score(key, data, changes):
    small = {"stopping.epochs": 40, "stopping.patience": None, "data.rows": 160}
    scores = []
    for seed in range(10):
        model = model_of(data, small | changes | {"network.seed": seed})
        model.train()
        if keys(model)[:1] == [key]:
            finding, before = diagnose(model)[0], held_out_loss(model)
            assert any(letter.isdigit() for letter in finding.evidence)
            fixed = finding.applied_to(model)
            assert diagnose(fixed) == []
            fixed.train()
            assert fixed.history.stop_reason != "diverged"
            assert held_out_loss(fixed) < 0.95 * before, seed
            scores.append(fixed.results().validation.score)
    assert len(scores) >= 9
    # As good as the same rows give without the fault.
    same_rows = {path: value for path, value in changes.items() if path.startswith("data.")}
    healthy = model_of(data, small | same_rows | {"data.scale": True})
    healthy.train()
    assert np.mean(scores) > healthy.results().validation.score - 0.1


MEANT_TO_FAIL = {"Softmax regression fails on XOR": "too_linear"}
PRESETS = {name: starting_project(name) for name in SOURCES}
PRESETS |= {example.title: example.project() for example in EXAMPLES}


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_raises_no_false_alarm_at_any_point(name):
    model, expected = Model(PRESETS[name]), [MEANT_TO_FAIL[name]] if name in MEANT_TO_FAIL else []
    assert diagnose(model) == []
    while model.history.stop_reason in (None, "paused"):
        goal = 1.3 * model.trainer.epoch + 0.5
        model.train(until=lambda goal=goal: model.trainer.epoch >= goal)
        assert keys(model) in ([], expected), model.history.epochs
    assert keys(model) == expected


@pytest.mark.parametrize("data", ["blobs", "plane", "iris", "wine"])
def test_a_linear_model_that_suits_its_data_is_left_alone(data):
    model = model_of(data, {"network.hidden": []})
    model.train()
    assert keys(model) == []


def test_a_low_rate_is_no_fault_once_the_run_has_learned_what_it_can():
    model = model_of("moons", {"data.noise": 1.5, "stopping.epochs": 50})
    model.train()
    model.under(model.project.edit({"training.learning_rate": 1e-5})).train()
    assert keys(model) == []


def test_diagnosing_leaves_the_run_alone():
    changes = RESTLESS | {"training.learning_rate": 1e-4, "stopping.epochs": 20}
    watched, alone = model_of("iris", changes), model_of("iris", changes)
    alone.train(20)
    for _ in range(20):
        watched.train(1)
        found = keys(watched)
    assert found == ["rate_too_low"]
    assert_same_run(watched.trainer, alone.trainer)


def test_a_huge_rate_that_still_fits_the_training_rows_is_not_called_overfitting():
    each_pixel_scaled = {"data.shared_scale": False, "training.shift": 0, "training.warp": 0}
    model = model_of("digits", each_pixel_scaled | {"training.learning_rate": 3})
    model.train()
    [finding] = diagnose(model)
    assert finding.title == "The learning rate is too high"
    mended = finding.applied_to(model)
    mended.train()
    assert mended.history.validation_loss[-1] < 0.2 < model.history.validation_loss.min()
