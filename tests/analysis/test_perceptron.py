import numpy as np
import pytest

from mlpstudio import Model, diagnose
from mlpstudio.analysis.perceptron import line_of, next_correction
from mlpstudio.cli.main import run


def perceptron(data, **settings):
    return Model(data, hidden=(), output_activation="step", loss="perceptron", **settings)


@pytest.mark.parametrize("data", ["and", "or", "xor"])
def test_each_step_is_rosenblatts_rule(data):
    model = perceptron(data, optimizer="sgd", learning_rate=1, batch_size=1, shuffle=False)
    model.network.parameters[:] = w = np.zeros(3)
    for step in range(40):
        x, y = np.append(model.dataset.x[step % 4], 1), model.dataset.y[step % 4]
        error, correction = y - int(w @ x > 0), next_correction(model)
        w = w + error * x
        assert correction.misjudged.tolist() == [error != 0]
        assert correction.after.tolist() == w.tolist()
        model.trainer.step_batch()
        assert model.network.parameters.tolist() == w.tolist()
    assert (model.results().train.score == 1) == (data != "xor")


def test_the_line_is_in_the_datas_units_when_they_are_scaled():
    model = perceptron("moons")
    model.train(3)
    sides = model.dataset.x @ (line := line_of(model, model.network.parameters))[:2] + line[2] > 0
    assert sides.tolist() == (model.predict(model.dataset.x) == 1).tolist()


@pytest.mark.parametrize("seed", range(10))
def test_xor_is_diagnosed_as_beyond_a_line_and_the_fix_learns_it(seed):
    model = perceptron("xor", optimizer="sgd", learning_rate=0.5, batch_size=1, seed=seed)
    model.train()
    [finding] = diagnose(model)
    assert finding.key == "too_linear"
    fixed = finding.applied_to(model)
    fixed.train()
    assert fixed.results().train.score == 1
    for gate in "and", "or":
        learned = perceptron(gate, seed=seed)
        learned.train()
        assert (learned.results().train.score, diagnose(learned)) == (1, [])


def test_the_command_line_trains_one(capsys):
    assert run(["train", "or", "--output-activation", "step", "--loss", "perceptron"], None) == 0
    assert "100.0%" in capsys.readouterr().out
