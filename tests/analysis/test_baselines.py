from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

from mlpstudio import Dataset, Model
from mlpstudio.analysis.baselines import Baselines
from support import coloured_sizes, model_of, noisy_rows


@pytest.mark.parametrize("scale", [True, False])
def test_regression_baselines_are_the_training_mean_and_the_least_squares_line(scale):
    x, y = noisy_rows()
    x = np.c_[x * [1, 1e4, 1e-3], x[:, 0], np.ones(len(x))]  # with a twin and a constant
    model = model_of(Dataset.from_arrays(x, y + 50, classify=False), {"data.scale": scale})
    train, held_out, _ = model.split
    design = np.c_[x[:, :3], np.ones(len(x))]
    line = np.linalg.lstsq(design[train], y[train] + 50)[0]
    baselines = Baselines(model)
    assert_allclose(baselines.linear(held_out).predicted, design[held_out] @ line)
    assert_allclose(baselines.trivial(held_out).predicted, y[train].mean() + 50)


def test_class_baselines_are_the_commonest_class_and_the_odds_within_each_group():
    x = np.repeat([0.0, 1.0], 1000)
    y = np.concatenate([np.arange(1000) < 100, np.arange(1000) < 700])
    model = model_of(Dataset.from_arrays(x, y, classify=True), {"data.validation_share": 0})
    baselines, rows = Baselines(model), model.split.train
    assert baselines.trivial(rows).accuracy == 0.6
    assert baselines.trivial(rows).roc(1).area == 0.5
    assert_allclose(baselines.linear(rows).probabilities[[0, -1], 1], [0.1, 0.7], atol=0.002)


def test_a_line_separates_categories_but_not_circles():
    for data, low, high in (coloured_sizes(), 1, 1), ("circles", 0.3, 0.7):
        model = Model(data)
        assert low <= Baselines(model).linear(model.split.validation).accuracy <= high


def test_held_out_rows_do_not_shape_the_baselines():
    model = Model("iris")
    x = model.dataset.x.copy()
    x[model.split.validation] = 1e9
    spoiled = Model(model.project, replace(model.dataset, x=x))
    answers = [Baselines(one).linear(one.split.train).probabilities for one in (model, spoiled)]
    assert_array_equal(*answers)


def test_the_linear_model_is_fitted_to_the_end_where_a_line_parts_the_classes():
    random, y = np.random.default_rng(0), np.arange(90) % 3
    x = random.normal(size=(90, 1500)) + random.normal(size=(3, 1500))[y] * 0.2
    model = Model(x, y)
    train, held_out, _ = model.split
    scaled = (x - x[train].mean(axis=0)) / x[train].std(axis=0)
    peer = LogisticRegression(tol=1e-8).fit(scaled[train], y[train])
    ours = Baselines(model).linear(held_out).probabilities
    assert_allclose(ours, peer.predict_proba(scaled[held_out]), atol=0.005)
