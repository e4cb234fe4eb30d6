import shlex

import numpy as np
import pytest

from mlpstudio import Model, load, starting_project
from mlpstudio.cli.main import run
from mlpstudio.cli.reproduce import reproduction
from mlpstudio.data.source import SOURCES
from mlpstudio.files.network_file import save
from mlpstudio.painting import repaint
from mlpstudio.presets import EXAMPLES, revise


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def weights_from(command):
    assert run(shlex.split(command)[1:], open_window=None) == 0
    return load("again.mlp").network.parameters


def check_exact(model, needs_file=False):
    save(model, "start.mlp")
    model.train(2)
    way = reproduction(model)
    assert way.exact
    assert needs_file is None or ("start.mlp" in way.command) == needs_file
    assert np.array_equal(weights_from(way.command), model.network.parameters)
    return way


@pytest.mark.parametrize("source", SOURCES)
def test_built_in_data(source):
    check_exact(Model(source))


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.title)
def test_examples(example):
    check_exact(Model(example.project()), needs_file=None)


def test_every_option_at_once():
    changes = {
        "data": {"source": "blobs", "rows": 90, "noise": 0.35, "classes": 4, "seed": 7},
        "data.scale": False,
        "data.extras": ["sines", "squares"],
        "data.test_share": 0.1,
        "network.hidden": [{"units": n, "activation": "gelu", "dropout": 0.1} for n in (5, 3)],
        "network.seed": 8,
        "network.bias_initializer": {"kind": "uniform", "low": -1e-5},
        "training.schedule_factor": 0.5,
        "network.dtype": "float64",
        "network.initializer": "xavier",
        "training.optimizer": "momentum",
        "training.learning_rate": 1 / 30,
        "training.l1": 1e-5,
        "training.schedule": "cosine",
        "training.shuffle": False,
    }
    check_exact(Model(revise(starting_project("blobs"), changes)))


def test_layers_that_differ_in_kind_go_through_a_saved_start():
    project = starting_project("moons").edit({"network.hidden.0.activation": "relu"})
    assert "layers" in check_exact(Model(project), needs_file=True).remarks[0]


def test_painted_points_go_through_a_saved_start():
    model = repaint(Model("moons"), np.arange(50), np.array([[0.0, 0.0]]), 1)
    assert "painted" in check_exact(model, needs_file=True).remarks[0]


@pytest.mark.parametrize(
    ("name", "header", "spelt"),
    [
        ("my data (1).csv", "größe,unused,the class", '"my data (1).csv" --target "the class"'),
        ("$(touch x).csv", "`id`,%PATH%,a&b", "table.csv --target 3"),
    ],
)
def test_a_table_is_named_safely(tmp_path, name, header, spelt):
    rows = [f"{at * 7 % 11}.5,{at % 5},{'ab'[at % 2]}" for at in range(30)]
    for copy in name, "table.csv":
        (tmp_path / copy).write_text("\n".join([header, *rows]), encoding="utf-8")
    way = check_exact(Model(tmp_path / name, target=3, inputs=[1]))
    assert spelt in way.command
    assert not set(way.command) & set("$`%&;|<>!'\\/")


def test_a_change_in_mid_run_is_repeated_only_up_to_there():
    model = Model("moons")
    model.train(3)
    before = model.network.parameters.copy()
    model.under(model.project.edit({"training.learning_rate": 0.5})).train(2)
    way = reproduction(model)
    assert not way.exact
    assert "after epoch 3 (learning rate 0.5)" in way.remarks[0]
    assert np.array_equal(weights_from(way.command), before)


def test_typed_starting_weights_come_from_a_saved_start():
    model = Model("moons")
    model.set_parameter(0, 2.0)
    model.train(1)
    way = reproduction(model)
    save(model.restarted(), "start.mlp")
    assert way.exact and "typed" in way.remarks[0]
    assert np.array_equal(weights_from(way.command), model.network.parameters)


def test_edited_weights_are_owned_up_to():
    model = Model("moons")
    model.train(2)
    model.set_parameter(0, 2.0)
    model.train(1)
    way = reproduction(model)
    assert not way.exact
    assert way.remarks[0].startswith("No command gives this run's weights")


def test_an_unmarked_change_is_caught_by_repeating_the_run():
    model = Model("moons")
    model.train(1)
    model.network.parameters[0] += 1
    model.train(1)
    assert not reproduction(model).exact


def test_painting_in_mid_run_is_not_said_to_be_repeated():
    model = Model("moons")
    model.train(2)
    way = reproduction(repaint(model, np.arange(50), np.array([[0.0, 0.0]]), 1))
    assert not way.exact
    assert "points were changed on the way" in way.remarks[0]


def test_a_painted_table_is_not_taken_for_its_file(tmp_path):
    rows = [f"{at * 7 % 11}.5,{at % 5}.5,{'ab'[at % 2]}" for at in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["u,v,kind", *rows]))
    check_exact(repaint(Model("t.csv"), np.arange(3, 40), np.zeros((2, 2)), 1), needs_file=True)
