import ast
import csv
import runpy
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from files.exports.export_cases import AWKWARD, BUILDERS, case_named, layers, trained
from mlpstudio import Dataset
from mlpstudio.files.exports import export

SIGMOID = {"network.output_activation": "sigmoid"}
DEEP = [{"units": 2, "activation": "tanh", "norm": "batch", "residual": True}] * 3
DEEP += [{"units": 4, "activation": "tanh", "norm": "layer"}]
RUNS = {
    "frozen": (3, {"training.freeze": ["biases", 1]}),
    "norms and skips": (3, {"network.hidden": DEEP, "training.optimizer": "sgd"}),
    "squared error, penalties": (0, {"training.l1": 0.01, "training.l2": 0.1}),
    "huber, momentum": (0, {"training.loss": "huber", "training.optimizer": "momentum"}),
    "absolute, rmsprop": (0, {"training.loss": "absolute_error", "training.optimizer": "rmsprop"}),
    "half, all rows": (0, {"training.loss": "half_squared_error", "training.batch_size": None}),
    "two classes, steps": (2, {**SIGMOID, "training.schedule": "step"}),
    "three classes, cosine": (3, {"training.schedule": "cosine", "training.optimizer": "adamw"}),
    "like layers, sgd": (3, {"network.hidden": layers(*["sine"] * 4), "training.optimizer": "sgd"}),
}


def exported(model, folder, **options):
    pytest.importorskip("torch")
    export(model, "torch", folder / "network.py")
    return runpy.run_path(folder / "network.py", **options)


def untrained(classes, changes):
    x = np.random.default_rng(0).normal(5, 2, size=(33, 2))
    y = np.array(["b", "a", "c"])[np.arange(33) % classes] if classes else x.prod(axis=1)
    dataset = Dataset.from_arrays(x, y, classify=bool(classes), inputs=["p", "q"])
    same_steps = {
        "data.validation_share": 0,
        "network.dtype": "float64",
        "training.shuffle": False,
        "training.batch_size": 8,
        "training.schedule_epochs": 2,
    }
    target = dataset.schema.targets[0]
    rows = [{"p": p, "q": q, target: answer} for (p, q), answer in zip(x.tolist(), y.tolist())]
    return trained(dataset, same_steps | changes, 0), rows


@pytest.mark.parametrize("name", BUILDERS)
def test_pytorch_answers_as_the_model_does(name, tmp_path):
    case = case_named(name)
    script, rows = exported(case.model, tmp_path), case.raw_rows()
    answers = list(map(script["predict"], rows))
    if case.model.dataset.classifies:
        case.check(answers, [list(script["probabilities"](row).values()) for row in rows])
    else:
        case.check([list(each.values()) if isinstance(each, dict) else each for each in answers])


@pytest.mark.parametrize("name", RUNS)
def test_pytorch_takes_the_steps_that_the_trainer_takes(name, tmp_path):
    model, rows = untrained(*RUNS[name])
    script = exported(model, tmp_path)
    script["train"](script["NETWORK"], rows, 4)
    model.train(4)
    outputs = [script["forward"](script["prepare"](row)) for row in rows]
    assert_allclose(outputs, model.network.predict(model.prepared(np.arange(33))[0]), atol=1e-6)


def test_running_it_on_a_table_trains_and_then_predicts(tmp_path, monkeypatch, capsys):
    model, rows = untrained(3, {"stopping.epochs": 3})
    with (tmp_path / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    monkeypatch.setattr(sys, "argv", ["network.py", str(tmp_path / "rows.csv")])
    exported(model, tmp_path, run_name="__main__")
    *epochs, answer = capsys.readouterr().out.splitlines()
    losses = [float(line.split()[-1]) for line in epochs]
    assert len(losses) == 3
    assert losses[2] < losses[0]
    assert answer in ("a", "b", "c")


def test_awkward_text_stays_text(tmp_path):
    export(case_named("awkward").model, "torch", tmp_path / "network.py")
    nodes = list(ast.walk(ast.parse((tmp_path / "network.py").read_bytes())))
    assert "os" not in [node.names[0].name for node in nodes if isinstance(node, ast.Import)]
    assert set(AWKWARD) <= {node.value for node in nodes if isinstance(node, ast.Constant)}
