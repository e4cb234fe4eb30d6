"""Generated tables with a rare class, where each row's true probability is known."""

import csv
import json
import runpy

import numpy as np
import pytest

from mlpstudio import (
    Dataset,
    Model,
    StudioError,
    compare,
    cross_validate,
    diagnose,
    export,
    load,
    save,
)
from mlpstudio.analysis.backprop.backward import backward
from mlpstudio.analysis.backprop.expressions import evaluate as work_out
from mlpstudio.analysis.backprop.quantities import Neuron
from mlpstudio.analysis.baselines import Baselines
from mlpstudio.analysis.importance import permutation_importance
from mlpstudio.analysis.measures import measures
from mlpstudio.analysis.metrics import ClassScores, evaluate
from mlpstudio.analysis.trace import trace_data_row
from mlpstudio.cli.main import run
from mlpstudio.comparison.storage import pack, unpack
from mlpstudio.comparison.tables import run_record
from mlpstudio.training.gradient import backpropagate

QUICK = {"hidden": (8,), "learning_rate": 0.01, "batch_size": 128, "epochs": 20}


def strokes(rows, seed, labels=("no", "yes")):
    """About 5% of the rows have the second label. Only the first two inputs matter."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 4))
    chance = 1 / (1 + np.exp(3.7 - x[:, 0] - 0.9 * x[:, 1]))
    return x, np.array(labels)[(random.random(rows) < chance) * 1], chance


def three_classes(rows, seed):
    random = np.random.default_rng(seed)
    y = random.choice(3, rows, p=[0.6, 0.36, 0.04])
    return random.normal(size=(rows, 2)) + np.array([[0, 0], [2, 0], [1, 1.2]])[y], y


def trained(x, y, **keywords):
    model = Model(Dataset.from_arrays(x, y, classify=True), **QUICK | keywords)
    model.train()
    return model


@pytest.fixture(scope="module")
def model():
    return trained(*strokes(2000, 0)[:2])


def recalls(model, x, y):
    answers = model.predict(x)
    return [np.mean(answers[y == label] == label) for label in np.unique(y)]


def test_the_default_finds_the_rare_class_and_its_score_holds_on_fresh_rows():
    gaps, found, errors = [], [], []
    fresh, truth, chance = strokes(20_000, 99)
    for seed in range(3):
        model = Model(*strokes(1500, seed)[:2], seed=seed)
        model.train()
        common, rare = recalls(model, fresh, truth)
        gaps.append(model.results().validation.score - (common + rare) / 2)
        found.append(min(common, rare))
        errors.append(model.probabilities(fresh)[:, 1].mean() - chance.mean())
    assert np.mean(gaps) < 0.1 and np.mean(found) > 0.6
    assert abs(np.mean(errors)) < 0.015  # it expects as many rare rows as there are


def test_finding_the_rare_class_leaves_the_probabilities_alone(model):
    x, y, _ = strokes(2000, 0)
    assert np.array_equal(trained(x, y, balanced=False).probabilities(x), model.probabilities(x))


def test_a_rare_class_among_many_is_found_too():
    x, y = three_classes(2000, 0)
    fresh = three_classes(5000, 1)
    assert recalls(trained(x, y, balanced=False), *fresh)[2] < 0.2
    model = trained(x, y)
    assert min(recalls(model, *fresh)) > 0.55
    rows = model.split.validation
    expected = np.mean(recalls(model, x[rows], y[rows]))
    assert model.history.validation_score[-1] == pytest.approx(expected)


def test_even_classes_and_a_stray_label_keep_plain_accuracy():
    x = np.arange(200.0)
    assert Model(Dataset.from_arrays(x, x % 3 == 0, classify=True)).metric == "accuracy"
    stray = np.where(x == 7, 2, x % 2)
    assert Model(Dataset.from_arrays(x, stray, classify=True)).metric == "accuracy"


def test_a_score_that_rests_on_a_handful_of_rare_rows_says_so(model):
    assert any("too few" in note for note in Model(*strokes(300, 0)[:2]).notes)
    assert not any("too few" in note for note in model.notes)


def test_the_baselines_get_the_same_treatment(model):
    rows, baselines = model.split.validation, Baselines(model)
    assert baselines.trivial(rows).score == 0.5 and baselines.trivial(rows).accuracy > 0.9
    assert baselines.linear(rows).recall.min() > 0.6


def test_importance_moves_for_the_inputs_that_matter():
    model = trained(*strokes(3000, 1)[:2], balanced=False)
    drops = permutation_importance(model, model.split.validation).drop
    assert drops[:2].min() > 0.05 > np.abs(drops[2:]).max()


@pytest.mark.parametrize("labels", [("no", "yes"), ("ok", "fraud")])
def test_a_threshold_is_the_rare_classs_and_is_saved_and_keeps_the_run(labels, tmp_path):
    x, y, _ = strokes(1000, 2, labels)
    model = trained(x, y)
    assert model.under(model.project.edit({"decision.threshold": 0.2})) is model
    save(model, tmp_path / "a.mlp")
    model = load(tmp_path / "a.mlp")
    chances = model.probabilities(x)[:, model.dataset.schema.classes.index(labels[1])]
    assert 0 < np.count_nonzero(chances > 0.2) < np.count_nonzero(chances > 0.06)
    assert np.array_equal(model.predict(x) == labels[1], chances > 0.2)
    rows = model.split.validation
    assert model.results().validation.score == pytest.approx(
        np.mean(recalls(model, x[rows], y[rows]))
    )


@pytest.mark.parametrize("data", ["iris", "sine"])
def test_a_threshold_needs_two_classes(data):
    with pytest.raises(StudioError, match=r"it is for (two )?classes"):
        Model(data, threshold=0.3)


@pytest.mark.parametrize("many", [False, True])
def test_the_exports_decide_as_the_model_does(many, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    x, y = three_classes(1000, 3) if many else strokes(1000, 3)[:2]
    model = trained(x, y) if many else trained(x, y, threshold=0.1)
    x, names = x[:200], model.dataset.schema.input_names
    expected = model.predict(x).tolist()
    likeliest = np.array(model.dataset.schema.classes)[model.probabilities(x).argmax(axis=1)]
    assert expected != likeliest.tolist()
    for kind, name in ("python", "a.py"), ("onnx", "a.onnx"), ("weights", "a.csv"):
        export(model, kind, tmp_path / name)
    predict = runpy.run_path(tmp_path / "a.py")["predict"]
    assert [predict(dict(zip(names, row))) for row in x.tolist()] == expected
    session = onnxruntime.InferenceSession(tmp_path / "a.onnx")
    assert session.run(["prediction"], {session.get_inputs()[0].name: x})[0].tolist() == expected
    lines = csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    cutoffs = [float(line[4]) for line in lines if line[1] == "cutoff"]
    assert cutoffs == model.decision.cutoffs.tolist()


def test_class_weights_count_a_row_as_several_and_say_what_that_does():
    x, y = np.arange(24.0).reshape(12, 2) % 7, np.arange(12) < 3
    data = Dataset.from_arrays(x, y, classify=True)
    model = Model(data, class_weights=True, dtype="float64", hidden=(3,))
    plain, examples = Model(data).trainer.loss_function, model.trainer.examples
    backpropagate(model.network, model.trainer.loss_function, examples.columns, examples.y)
    weighted, copies = model.network.gradient.copy(), np.r_[0:12, 0:3, 0:3]
    backpropagate(model.network, plain, *examples.batch(copies))
    assert np.allclose(weighted, model.network.gradient)
    assert any("higher than their true chances" in note for note in model.predictions(x).notes)
    neuron = Neuron(trace_data_row(model, 0), 1, 0)
    expression, known = neuron.of_loss("a - y")
    shown = work_out(expression, {name: each.value for name, each in known.items()})
    assert known["c"].value == 2 and backward(neuron)[0].result.value == pytest.approx(shown)


def test_the_offered_fix_finds_the_missed_class():
    x, y, _ = strokes(2000, 4)
    fresh = strokes(10_000, 5)[:2]
    model = trained(x, y, balanced=False)
    (finding,) = diagnose(model)
    assert finding.key == "rare_class_missed" and recalls(model, *fresh)[1] < 0.2
    mended = finding.applied_to(model)
    mended.train()
    assert min(recalls(mended, *fresh)) > 0.6 and not diagnose(mended)


def test_stacked_folds_score_as_lone_runs_do(model):
    comparison = cross_validate(model, 4)
    alone = comparison.model(2)
    alone.train()
    result = comparison.results[2]
    assert np.allclose(result.curves[:, 1:], alone.history.table, atol=1e-3)
    assert result.score == pytest.approx(alone.results().validation.score, abs=1e-3)
    recalled = comparison.pooled().confusion.diagonal().sum() / len(model.dataset)
    assert recalled == pytest.approx(comparison.standing().estimate("plain").mean)
    assert "balanced accuracy" in comparison.verdict()


@pytest.mark.parametrize("key", ["loss", "f1", "roc_area"])
def test_a_comparison_ranks_by_the_chosen_measure(model, key):
    comparison = compare(model, {"learning_rate": [1e-6, 0.01]}, seeds=2, rank_by=key)
    assert [each.variant for each in comparison.ranking()] == [1, 0]
    alone = comparison.model(2)
    alone.train()
    expected = measures(evaluate(alone, alone.split.validation))
    record = run_record(comparison, unpack(*pack(comparison), model.dataset).results[2])
    assert record[key] == pytest.approx(expected["log_loss" if key == "loss" else key], abs=1e-3)
    assert record["accuracy"] == pytest.approx(expected["accuracy"], abs=1e-3)
    assert comparison.verdict().startswith("“learning rate 0.01” beats")


def test_accuracy_on_the_command_line_stays_plain(model, tmp_path, capsys):
    save(model, tmp_path / "a.mlp")
    assert run(["train", str(tmp_path / "a.mlp"), "--epochs", "0", "--json"], None) == 0
    shown, rows = json.loads(capsys.readouterr().out)["validation"], model.split.validation
    labels = np.array(model.dataset.schema.classes)[model.dataset.y[rows]]
    assert shown["accuracy"] == np.mean(model.predict(model.dataset.x[rows]) == labels)
    assert shown["balanced_accuracy"] == pytest.approx(evaluate(model, rows).recall.mean())


def test_the_measures_worked_by_hand():
    second = np.array([0.9, 0.8, 0.6, 0.3, 0.2, 0.1])
    scores = ClassScores(np.arange(6), np.array([1, 0, 0, 1, 0, 0]), np.c_[1 - second, second])
    assert measures(scores) == pytest.approx(
        {
            "accuracy": 1 / 2,
            "balanced_accuracy": 1 / 2,
            "precision": 1 / 3,
            "recall": 1 / 2,
            "f1": 2 / 5,
            "roc_area": 6 / 8,
            "average_precision": (1 + 2 / 4) / 2,
            "log_loss": -np.log(0.9 * 0.2 * 0.4 * 0.3 * 0.8 * 0.9) / 6,
        }
    )
