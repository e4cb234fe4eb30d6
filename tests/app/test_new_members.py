"""A student's own activation, loss and optimizer, each one small class, work everywhere."""

import runpy

import numpy as np
import onnxruntime
import pytest

from mlpstudio import Model, StudioError, check_gradients, compare, diagnose, export, load, save
from mlpstudio.files.exports import FORMATS
from mlpstudio.nn.activations import ACTIVATIONS, Activation
from mlpstudio.nn.losses import LOSSES, Loss
from mlpstudio.training.optimizers import OPTIMIZERS, Optimizer


class Softsign(Activation):
    """f(z) = z / (1 + |z|)"""

    key, title = "softsign", "Softsign"
    formula = "z / (1 + abs(z))"

    def forward(self, z, out):
        np.divide(z, 1 + np.abs(z), out)

    def derivative(self, z, a, out):
        np.square(1 - np.abs(a), out)


class LogCosh(Loss):
    """log cosh(a − y)"""

    key, title = "log_cosh", "Log cosh"

    def each(self, a, y):
        return np.log(np.cosh(a - y))

    def gradient(self, a, y):
        return np.tanh(a - y)


class Adagrad(Optimizer):
    """Divides by the root of all the squared gradients so far."""

    key, title, usual_rate, remembers = "adagrad", "Adagrad", 0.1, ("s",)

    def update(self, w, g, rate):
        self.memory[0] += g**2
        w -= rate * g / np.sqrt(self.memory[0] + 1e-10)


@pytest.fixture
def model(monkeypatch):
    for registry, member in (ACTIVATIONS, Softsign), (LOSSES, LogCosh), (OPTIMIZERS, Adagrad):
        monkeypatch.setitem(registry, member.key, member)
    names = {"activation": "softsign", "loss": "log_cosh", "optimizer": "adagrad"}
    model = Model("plane", rows=60, epochs=15, **names)
    model.train()
    return model


def test_they_learn_and_are_saved_compared_and_exported(model, tmp_path):
    assert model.results().validation.score > 0.8
    assert diagnose(model) == []
    x, y = model.prepared(model.split.train)
    assert all(each.passed for each in check_gradients(model.network, x, y, loss="log_cosh"))
    save(model, tmp_path / "own.mlp")
    assert load(tmp_path / "own.mlp").train(2).train_loss[-1] == model.train(2).train_loss[-1]
    comparison = compare(model, {"optimizer": ["adagrad", "sgd"]}, seeds=3)
    assert "adagrad" in comparison.verdict().lower()
    assert comparison.winner().score > 0.8
    for kind in FORMATS.keys() - {"torch"}:
        export(model, kind, tmp_path / kind)
    rows, expected = model.dataset.x[:5], model.predict(model.dataset.x[:5]).ravel()
    answers = onnxruntime.InferenceSession(tmp_path / "onnx").run(None, {"numbers": rows})[0]
    assert answers.ravel() == pytest.approx(expected, abs=1e-4)
    predict = runpy.run_path(tmp_path / "python")["predict"]
    assert predict(dict(zip(("x1", "x2"), rows[0]))) == pytest.approx(expected[0], abs=1e-4)


def working(tab, stage):
    tab.set_up({"stage": stage, "part": "w2.1.1" if stage == "loss" else "w1.1.1"})
    return [str(each) for each in tab.board.formulas]


def test_every_tab_shows_them_and_backprop_names_what_they_do_not_state(model, open_window):
    app = open_window(model)
    for title in app.window.tabs.titles:
        tab = app.turn_to(title)
        for _, chips in tab.selectors():
            for chip in getattr(chips, "buttons", {}).values():
                if chip.isVisible():
                    app.click(chip)
                    tab.settle(tab.frame)
    tab = app.turn_to("Landscape")
    tab.set_up({"view": "race", "rates": {"adagrad": None}, "steps": 10})
    app.qtbot.waitUntil(lambda: tab.race.race is not None, timeout=20_000)
    assert tab.race.race.lanes[0].optimizer == "adagrad"
    tab = app.turn_to("Backprop")
    assert "z(1)[1] / (1 + |z(1)[1]|)" in working(tab, "forward")[1]
    assert "Log cosh(a(2)[1], y[1])" in working(tab, "loss")[0]
    assert "Softsign′(z(1)[1])" in working(tab, "backward")[1]
    assert working(tab, "update")[0].startswith("w′(1)[1,1] = w(1)[1,1] + Δ = ")


def state_formulas(monkeypatch):
    monkeypatch.setattr(LogCosh, "formula", "log(cosh(a - y))")
    lines = {"Sum of g²": "s = s + g**2", "Update": "w = w - rate * g / sqrt(s + 1e-10)"}
    monkeypatch.setattr(Adagrad, "working", lines)


def test_the_pytorch_script_trains_by_the_formulas_that_they_state(model, tmp_path, monkeypatch):
    with pytest.raises(StudioError, match="Give its class a `formula`"):
        export(model, "torch", tmp_path / "own.py")
    state_formulas(monkeypatch)
    changes = {"training.batch_size": None, "data.validation_share": 0, "network.dtype": "float64"}
    fresh = Model(model.project.edit(changes))
    export(fresh, "torch", tmp_path / "own.py")
    pytest.importorskip("torch")
    script, data = runpy.run_path(tmp_path / "own.py"), fresh.dataset
    rows = [dict(zip(("x1", "x2", "y"), row)) for row in np.hstack([data.x, data.y]).tolist()]
    script["train"](script["NETWORK"], rows, 5)
    fresh.train(5)
    assert script["predict"](rows[0]) == pytest.approx(fresh.predict(data.x[:1]).item(), abs=1e-8)


def test_backprop_shows_the_working_that_they_state(model, open_window, monkeypatch):
    state_formulas(monkeypatch)
    tab = open_window(model).turn_to("Backprop")
    assert working(tab, "loss")[0].startswith("L = ln(cosh(a(2)[1] − y[1])) = ")
    total, update = working(tab, "update")
    assert total.startswith("s′ = s + ḡ² = ")
    assert update.startswith("w′(1)[1,1] = w(1)[1,1] − η · ḡ / √(s′ + 1e-10) = ")
