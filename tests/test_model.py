import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mlpstudio
from mlpstudio import Dataset, Model, StudioError, load, save
from mlpstudio.analysis.metrics import evaluate
from support import (
    coloured_sizes,
    command,
    fruit_file,
    labelled,
    model_of,
    noisy_rows,
    trained,
    written,
)


@pytest.fixture(scope="module")
def fruit(tmp_path_factory):
    return trained(fruit_file(tmp_path_factory.mktemp("fruit")))


def test_every_public_name_can_be_imported():
    assert all(callable(getattr(mlpstudio, name)) for name in mlpstudio.__all__)


@pytest.mark.parametrize("labels", [(1, 0), (4, 2), ("yes", "no"), ("émeu", "cat", "dog")])
def test_any_labels_stay_classes_through_stopping_folds_saving_and_predicting(labels, tmp_path):
    model = Model(fruit_file(tmp_path, labels), optimizer="adam", learning_rate=0.03)
    model.under(model.project.edit({"stopping.patience": 2})).train()
    assert model.history.stop_reason == "patience"
    save(model, tmp_path / "a.mlp")
    answers = load(tmp_path / "a.mlp").predict(tmp_path / "fruit.csv").tolist()
    assert answers == list(labels) * (90 // len(labels))
    assert type(answers[0]) is type(labels[0])
    folds = command("cv", tmp_path / "fruit.csv", "--folds", 3, "--epochs", 20, "--json").json
    assert (folds["mean"]["accuracy"], folds["pooled"]["classes"]) == (1, sorted(labels))


def test_names_agree_when_the_first_row_holds_the_last_class(fruit):
    assert fruit.dataset.class_names == ["apple", "lime", "plum"]
    plum = {"weight": 20, "colour": "blue", "picked": "2024-03-10"}
    assert fruit.predict(plum).tolist() == ["plum"]
    assert fruit.probabilities(plum).argmax() == 2
    assert evaluate(fruit, np.arange(90)).rows_in(2, 2).tolist() == list(range(0, 90, 3))


def test_a_row_gets_the_same_answer_alone_and_among_others(fruit):
    random = np.random.default_rng(0)
    rows = [[weight, "red", "2024-03-10"] for weight in random.uniform(0, 1e3, 100)]
    rows[40:40] = [[None, "green", None]]
    together = fruit.probabilities(rows)
    for at in 0, 40, 100:
        assert_allclose(fruit.probabilities(rows[at])[0], together[at], rtol=1e-12)


def test_five_of_55_columns_give_identical_outputs_in_a_new_process(tmp_path):
    values = np.random.default_rng(0).normal(size=(60, 56)).round(4)
    path = written(tmp_path / "wide.csv", [f"m{n}" for n in range(56)], values.tolist())
    model = trained(path, target="m0", inputs="m50,m3,m17,m4,m31", epochs=3)
    assert model.network.inputs == 5 * (1 + model.project.data.ramps)
    save(model, tmp_path / "a.mlp")
    code = "import sys, mlpstudio; print(mlpstudio.load(sys.argv[1]).predict(sys.argv[2]).tolist())"
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "a.mlp", path])
    assert json.loads(printed) == model.predict(values[:, [3, 4, 17, 31, 50]]).tolist()


def test_gaps_unseen_categories_and_far_values_are_each_named(fruit):
    usual = [120, "red", "2024-03-10"]
    assert fruit.predictions([usual, [240, "Red", "2024-04-02"]]).notes == []
    answers = fruit.predictions([usual, [9000, "pink", None], [-900, "red", "2031-01-01"]])
    weight, colour, gap, picked = answers.notes
    assert '"weight" reaches 9000' in weight and "row 2 and 1 more" in weight
    assert '"colour" holds "pink" in row 2' in colour
    assert '"picked" is missing in row 2' in gap
    assert '"picked" reaches 2031-01-01' in picked and "2024-03-01 to 2024-03-28" in picked
    assert answers.values[0] == "apple"
    assert_allclose(answers.probabilities.sum(axis=1), 1)


def test_number_targets_come_back_in_their_own_units():
    x = np.random.default_rng(0).normal(size=(200, 2))
    y = x * [1e4, 1e-3] + [5e5, -2]
    model = Model(Dataset.from_arrays(x, y, classify=False), hidden=0)
    model.train(300)
    assert_allclose((model.predict([1, -1]) - [5e5, -2]) / [1e4, 1e-3], [[1, -1]], atol=0.02)
    with pytest.raises(StudioError, match="no class probabilities"):
        model.probabilities([1, -1])


@pytest.mark.parametrize("part", ["validation", "test"])
def test_a_held_out_cell_of_1e9_changes_neither_preparation_nor_weights(part):
    model = model_of(coloured_sizes(), {"data.test_share": 0.2})
    x = model.dataset.x.copy()
    x[getattr(model.split, part)[0], 0] = 1e9
    spoiled = Model(model.project, replace(model.dataset, x=x))
    assert spoiled.preparation == model.preparation
    assert spoiled.train(10).epochs == model.train(10).epochs
    assert_array_equal(spoiled.network.parameters, model.network.parameters)


def test_test_rows_decide_nothing_and_get_their_own_result():
    data = Dataset.from_arrays(*noisy_rows(100), classify=False)
    model = model_of(data, {"data.test_share": 0.2, "stopping.patience": 3})
    y = data.y.copy()
    y[model.split.test] *= -1
    spoiled = Model(model.project, replace(data, y=y))
    assert_array_equal(spoiled.train().table, model.train().table)
    assert model.test_result().score == pytest.approx(evaluate(model, model.split.test).score, 1e-4)
    assert spoiled.test_result().score < model.test_result().score
    assert Model(data).test_result() is None


def test_constant_columns_keep_the_loss_finite():
    x, y = noisy_rows()
    x[:, :2] = 7
    first = Model(Dataset.from_arrays(x, y, classify=False))
    x[first.split.validation, 1] = 1e6
    assert np.isfinite(trained(Dataset.from_arrays(x, y, classify=False)).history.table).all()


def test_after_patience_or_divergence_the_best_weights_answer():
    data = Dataset.from_arrays(*noisy_rows(), classify=False)
    wild = {"training.optimizer": "sgd", "training.learning_rate": 10, "training.batch_size": 1}
    for changes, reason in ({"stopping.patience": 2}, "patience"), (wild, "diverged"):
        model = model_of(data, changes)
        assert model.train().stop_reason == reason
        assert model.results().validation.loss == pytest.approx(model.history.table[:, -2].min())


def test_a_change_continues_the_run_or_starts_one_on_the_same_rows():
    model = trained("moons", epochs=2)
    assert model.under(model.project.edit({"training.l2": 0.1})) is model
    assert model.trainer.settings.l2 == 0.1
    fresh = model.under(model.project.edit({"network.seed": 1}))
    assert (fresh.history.epochs, fresh.dataset) == (0, model.dataset)
    assert len(model.under(model.project.edit({"data.rows": 50})).dataset) == 50


def test_each_call_to_train_allows_as_many_epochs_again():
    model = model_of("xor", {"stopping.epochs": 10})
    assert [model.train(n).epochs for n in (3, None, None)] == [3, 10, 20]


def test_a_class_with_too_few_rows_is_named():
    data = labelled(["common", "rare"], 50)
    assert '"rare"' in Model(replace(data, x=data.x[:52], y=data.y[:52])).notes[0]
    assert Model(data).notes == Model("xor").notes == []


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        (lambda: Model("irsi"), "no file 'irsi'.*iris"),
        (lambda: Model("iris", target="x"), "only for a table"),
        (lambda: model_of("sine", {"training.loss": "binary_cross_entropy"}), "is for classes"),
    ],
)
def test_a_mistake_is_named(mistake, named):
    with pytest.raises(StudioError, match=named):
        mistake()


def test_runs_on_a_large_table_share_its_prepared_rows_and_learn_the_same():
    x = np.random.default_rng(0).normal(size=(4000, 40))
    first, apart = Model(x, x[:, 0] + x[:, 1]), Model(x, x[:, 0] + x[:, 1])
    again = first.restarted()
    assert np.shares_memory(again.trainer.examples.x, first.trainer.examples.x)
    assert np.array_equal(again.train(1).table, apart.train(1).table)
