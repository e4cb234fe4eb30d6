import pytest
from numpy.testing import assert_array_equal

from mlpstudio import load
from support import FRUIT_HEADER, command, fruit_file, fruit_rows, written


def test_built_in_data_is_reported_as_json_and_in_words():
    report = command("train", "iris", "--json").json
    assert (report["epochs"], report["stop_reason"], report["test"]) == (100, "epoch_limit", None)
    assert f"accuracy {report['validation']['accuracy']:.1%}" in command("train", "iris").out
    assert set(command("train", "sine", "--epochs", 1, "--json").json["train"]) == {"loss", "r2"}


def test_options_reach_the_saved_project(tmp_path):
    options = "--hidden 3,2 --activation elu --loss huber --optimizer momentum --learning-rate 0.2"
    options += " --batch-size full --seed 7 --epochs 4"
    assert command("train", "iris", *options.split(), "-o", tmp_path / "a.mlp").status == 0
    model = load(tmp_path / "a.mlp")
    training = model.project.training
    assert (model.network.shape, model.history.epochs) == ((4, 3, 2, 3), 4)
    assert (training.loss, training.optimizer, training.learning_rate) == ("huber", "momentum", 0.2)
    assert (training.batch_size, model.project.data.seed) == (None, 7)
    assert model.network.layers[1].activation.key == "elu"


def test_a_table_trains_with_no_option_and_the_guesses_are_told(tmp_path):
    outcome = command("train", fruit_file(tmp_path), "--json")
    assert outcome.json["validation"]["accuracy"] == 1
    assert 'Predicting "fruit" as classes' in outcome.err
    assert 'Left out "id"' in outcome.err
    assert outcome.json["notes"] == outcome.err.splitlines()


def test_guesses_about_a_table_can_be_overruled(tmp_path):
    options = [
        "--target",
        "5",
        "--task",
        "regression",
        "--ignore",
        "picked,colour",
        "--hidden",
        "4",
        "--epochs",
        "1",
    ]
    command("train", fruit_file(tmp_path, (2, 4)), *options, "-o", tmp_path / "a.mlp")
    model = load(tmp_path / "a.mlp")
    assert (model.network.shape, model.dataset.classifies) == ((1, 4, 1), False)
    assert model.network.layers[0].dropout == 0


def test_validation_and_test_rows_are_reported_apart(tmp_path):
    mislabelled = written(tmp_path / "b.csv", FRUIT_HEADER, fruit_rows(("apple", "lime", "plum")))
    options = fruit_file(tmp_path), "--validation", mislabelled, "--test-share", 0.2, "--epochs", 20
    report = command("train", *options, "--json").json
    assert [report[part]["accuracy"] for part in ("train", "validation", "test")] == [1, 0, 1]
    assert "\n  test " in command("train", *options).out


def test_a_saved_run_continues_without_its_table_as_if_never_stopped(tmp_path):
    table, whole, half = fruit_file(tmp_path), tmp_path / "whole.mlp", tmp_path / "half"
    command("train", table, "--epochs", 6, "-o", whole)
    command("train", table, "--epochs", 3, "-o", half)
    table.unlink()
    again = command("train", half, "--epochs", 3, "--target", 5, "-o", tmp_path / "b.mlp", "--json")
    assert again.json["epochs"] == 6
    assert_array_equal(load(tmp_path / "b.mlp").network.parameters, load(whole).network.parameters)
    assert "cannot change" in command("train", whole, "--hidden", 2).refusal


def test_a_diverged_run_is_valid_json_and_blames_the_rate_not_the_table(tmp_path):
    options = [
        "--target",
        "weight",
        "--optimizer",
        "sgd",
        "--learning-rate",
        "10",
        "--batch-size",
        "1",
        "--json",
    ]
    outcome = command("train", fruit_file(tmp_path), *options)
    assert outcome.json["stop_reason"] == "diverged"
    assert "learning rate 10 is probably too high" in outcome.json["message"]
    assert "NaN" not in outcome.out and "Infinity" not in outcome.out


def test_the_output_never_replaces_a_table(tmp_path):
    table = fruit_file(tmp_path)
    before = table.read_bytes()
    assert "overwrite" in command("train", table, "-o", table).refusal
    assert table.read_bytes() == before


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("nowhere.csv", "nowhere.csv"),
        ("iris --hidden 8,x", "--hidden"),
        ("iris --activation bendy", "--activation"),
        ("iris --learning-rate -1", "--learning-rate"),
        ("iris --batch-size 0", "--batch-size"),
        ("iris --epochs -1", "--epochs"),
        ("iris --epochs 5 --patience 2", "--patience"),
        ("iris --noise 1", "--noise"),
        ("iris --target 1", "--target"),
        ("iris --skip-rows 1", "--skip-rows"),
        ("iris -o nowhere/a.mlp", "folder"),
        ("fruit.csv --target price", "price"),
        ("fruit.csv --test-share 0.7", "--test-share"),
        ("fruit.csv --epochs -1", "--epochs"),
        ("fruit.csv --validation nowhere.csv", "nowhere.csv"),
        ("fruit.csv --validation fruit.csv --validation-share 0.1", "--validation-share"),
    ],
)
def test_a_mistake_gets_one_sentence_that_names_it(line, named, tmp_path, monkeypatch):
    monkeypatch.chdir(fruit_file(tmp_path).parent)
    assert named in command("train", *line.split()).refusal
