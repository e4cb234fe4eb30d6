import pytest
from pydantic import ValidationError

from mlpstudio import Project, starting_project
from mlpstudio.errors import SettingError

IRIS = starting_project("iris")


def test_a_project_is_frozen_and_an_edit_is_a_copy():
    edited = IRIS.edit({"network.hidden.0.units": 3})
    assert (IRIS.at("network.hidden.0.units"), edited.at("network.hidden.0.units")) == (8, 3)
    assert Project.model_validate_json(edited.model_dump_json()) == edited
    with pytest.raises(ValidationError):
        IRIS.training.learning_rate = 1


@pytest.mark.parametrize(
    ("path", "value", "named"),
    [
        ("training.learning_rate", -1, "learning_rate"),
        ("training.learning_rate", float("nan"), "learning_rate"),
        ("network.hidden.0.units", 0, "units"),
        ("network.hidden.0.activation", "bendy", "activation"),
        ("network.output_activation", "relu", "loss"),
        ("network.hidden.5.units", 1, "network.hidden.5.units"),
        ("data.test_share", 0.9, "test_share"),
        ("data.colour", 1, "colour"),
    ],
)
def test_an_invalid_edit_names_the_setting(path, value, named):
    with pytest.raises(SettingError) as refusal:
        IRIS.edit({path: value})
    assert refusal.value.setting == named


@pytest.mark.parametrize(
    ("change", "continues"),
    [
        ({"training.learning_rate": 1, "training.optimizer": "sgd", "stopping.epochs": 5}, True),
        ({"training.loss": "squared_error"}, False),
        ({"network.seed": 1}, False),
        ({"data.scale": False}, False),
    ],
)
def test_only_changes_to_the_steps_let_a_run_continue(change, continues):
    assert IRIS.edit(change).continues(IRIS) == continues
