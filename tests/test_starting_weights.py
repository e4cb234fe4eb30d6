"""Typed starting weights stay while the shape does, and weights that nobody set are named."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlpstudio import Model, diagnose, load, save
from mlpstudio.errors import UntrainedWarning
from mlpstudio.painting import repaint
from support import XOR_X, XOR_Y, command, model_of, written

SIGMOIDS = {"network.hidden": [{"units": 2, "activation": "sigmoid"}]}
TEXTBOOK = [20, -20, 20, -20, -10, 30, 20, 20, -30]  # OR and NAND, then AND


def typed(model=None):
    model = model or model_of("xor", SIGMOIDS)
    for index, value in enumerate(TEXTBOOK):
        model.set_parameter(index, value)
    return model


@pytest.mark.filterwarnings("error")
def test_a_textbooks_weights_solve_xor_as_built_in_data_and_as_a_table(tmp_path):
    table = written(tmp_path / "xor.csv", ["a", "b", "y"], np.c_[XOR_X, XOR_Y].astype(int))
    for data in "xor", table:
        model = typed(Model(data, hidden=2, activation="sigmoid"))
        assert model.predict(XOR_X).tolist() == XOR_Y.tolist()
    assert Model("circles").project.data.scale


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"training.loss": "squared_error"},
        {"data.scale": True},
        {"network.dtype": "float64"},
        {"network.hidden.0.activation": "tanh"},
    ],
)
def test_they_outlast_training_saving_and_changes_that_keep_the_shape(changes, tmp_path):
    model = typed()
    model.train(3)
    model.set_parameter(0, 7)  # on the way, so not a starting weight
    save(model, tmp_path / "a.mlp")
    again = load(tmp_path / "a.mlp").restarted(model.project.edit(changes))
    assert again.network.parameters.tolist() == again.typed_start.tolist() == TEXTBOOK


def test_they_outlast_normalising_and_painting():
    model = typed()
    normalised = model.restarted(model.project.edit({"network.hidden.0.norm": "layer"}))
    assert_array_equal(normalised.network.layers[0].weights, model.network.layers[0].weights)
    assert repaint(model, np.arange(4), np.array([[2.0, 2]]), 0).typed_start.tolist() == TEXTBOOK


@pytest.mark.parametrize(
    "changes", [{"network.hidden.0.units": 3}, {"network.seed": 1}, {"network.initializer": "he"}]
)
def test_another_shape_seed_or_initializer_gives_random_weights(changes):
    project = typed().project.edit(changes)
    again = typed().restarted(project)
    assert again.typed_start is None
    assert_array_equal(again.network.parameters, Model(project).network.parameters)


def test_the_fix_for_typed_equal_weights_is_random_ones():
    model = model_of("circles", SIGMOIDS)
    model.network.parameters[:] = 0.5
    model.train(30)
    [finding] = diagnose(model)
    assert finding.key == "identical_units" and finding.applied_to(model).typed_start is None


def test_answers_of_an_untrained_network_are_named(tmp_path):
    model = Model("xor")
    for answer in model.predict, model.probabilities:
        with pytest.warns(UntrainedWarning, match="not been trained"):
            answer(XOR_X)
    save(model, tmp_path / "a.mlp")
    table = written(tmp_path / "rows.csv", ["x1", "x2"], XOR_X)
    assert "not been trained" in command("predict", tmp_path / "a.mlp", table).err
    model.train(1)
    assert not model.predictions(XOR_X).notes


def test_no_more_epochs_change_nothing(tmp_path):
    path = tmp_path / "a.mlp"
    line = "train", "moons", "--patience", 1, "--learning-rate", 1, "--json", "-o", path
    first, before = command(*line).json, path.read_bytes()
    again = command("train", path, "--epochs", 0, "--json", "-o", path).json
    assert first["weights"] == "best" and again == first and path.read_bytes() == before


def test_a_huge_rate_is_blamed_before_an_ordinary_penalty():
    def blamed(rate, l2):
        model = Model("three_inputs", optimizer="sgd", learning_rate=rate, l2=l2)
        return model.train().stop.message + str(*diagnose(model))

    assert "penalty" not in blamed(300, 0.004)
    assert "L2 penalty 10" in blamed(0.3, 10)
