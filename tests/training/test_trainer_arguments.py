import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlpstudio import Layer, Network, StudioError, Trainer
from support import XOR_X, XOR_Y, assert_one_sentence, assert_same_run, regression_trainer


def classifier(x=XOR_X, y=XOR_Y, **settings):
    return Trainer(Network(2, [Layer(3, "tanh"), Layer(2, "softmax")]), x, y, **settings)


@pytest.mark.parametrize("y", [np.eye(2)[XOR_Y], XOR_Y[:, None], XOR_Y == 1, [0.0, 1.0, 1.0, 0.0]])
def test_every_spelling_of_the_classes_trains_alike(y):
    spelled, plain = classifier(y=y), classifier()
    spelled.fit(3)
    plain.fit(3)
    assert_same_run(spelled, plain)


def test_training_leaves_the_callers_arrays_alone():
    x, y = XOR_X.astype(np.float32), np.eye(2, dtype=np.float32)[XOR_Y]
    classifier(x, y, batch_size=1).fit(3)
    assert_array_equal(x, XOR_X)
    assert_array_equal(y.argmax(axis=1), XOR_Y)


def test_settings_may_be_numpy_numbers():
    trainer = classifier(learning_rate=np.float32(0.5), batch_size=np.int64(2), seed=np.int64(1))
    assert trainer.fit(np.int64(3)).epochs == 3


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"loss": "mse"}, "loss.*mse"),
        ({"optimizer": "lbfgs"}, "optimizer.*lbfgs"),
        ({"learning_rate": -0.1}, "learning_rate"),
        ({"learning_rate": float("nan")}, "learning_rate"),
        ({"batch_size": 0}, "batch_size"),
        ({"l1": -1}, "l1"),
        ({"l2": float("inf")}, "l2"),
        ({"schedule": "linear"}, "schedule"),
        ({"seed": -1}, "seed"),
        ({"metric": "f1"}, "metric"),
        ({"lr": 0.1}, "lr"),
        ({"x": np.empty((0, 2)), "y": []}, "no rows"),
        ({"x": np.ones((4, 3))}, "2 inputs"),
        ({"x": [[0, 0], [0, 1], [np.nan, 0], [1, 1]]}, r"x\[2\]"),
        ({"x": XOR_X * 1e300}, r"x\[1\].*too large"),
        ({"y": [0, 1, 1]}, "4 rows"),
        ({"y": [0, 1, 2, 0]}, "0 to 1, not 2"),
        ({"y": ["a", "b", "b", "a"]}, "y must be numbers"),
        ({"y": np.ones((4, 3))}, "2 outputs"),
        ({"y": np.ones((4, 2))}, "add up to 1"),
        ({"y": np.full((4, 2), 3), "loss": "binary_cross_entropy"}, "from 0 to 1"),
        ({"validation": (np.ones((2, 5)), [0, 1])}, "2 inputs"),
    ],
)
def test_a_bad_argument_gets_one_sentence_that_names_it(arguments, named):
    with pytest.raises(StudioError, match=named) as refusal:
        classifier(**arguments)
    assert_one_sentence(str(refusal.value))


@pytest.mark.parametrize(
    "rule", [{"epochs": -1}, {"epochs": 1.5}, {"patience": 0}, {"min_change": -1}]
)
def test_a_bad_stopping_rule_is_named(rule):
    with pytest.raises(StudioError, match=f"Invalid {next(iter(rule))}"):
        regression_trainer().fit(**({"epochs": 1} | rule))
