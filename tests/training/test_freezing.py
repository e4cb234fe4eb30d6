import numpy as np
import pytest

from mlpstudio import Model, StudioError, load, save
from mlpstudio.analysis.trace import NextStep
from mlpstudio.training.optimizers import OPTIMIZERS


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_frozen_parameters_stay_under_momentum_decay_and_penalties(optimizer, tmp_path):
    model = Model("iris", hidden=(4, 3), optimizer=optimizer, l2=0.01)
    model.train(2)
    model.trainer.freeze = ("biases", 2)
    save(model, tmp_path / "frozen.mlp")
    model = load(tmp_path / "frozen.mlp")
    before, foreseen = model.network.copy(), NextStep(model.trainer).new
    model.trainer.step_batch()
    assert np.array_equal(model.network.parameters, foreseen)
    model.train(2)
    pairs = list(zip(before.layers, model.network.layers))
    assert all(np.array_equal(old.biases, new.biases) for old, new in pairs)
    assert [np.array_equal(old.weights, new.weights) for old, new in pairs] == [False, True, False]


@pytest.mark.parametrize("freeze", ["weights", "0", "3"])
def test_what_the_network_lacks_cannot_be_frozen(freeze):
    with pytest.raises(StudioError, match="freeze"):
        Model("iris", hidden=(4,), freeze=freeze)
