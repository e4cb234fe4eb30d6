import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio import Dataset, Model
from mlpstudio.analysis.importance import MAX_ROWS, permutation_importance
from support import coloured_sizes, model_of


def test_shuffling_a_term_of_an_exact_line_costs_twice_its_share_of_the_variance():
    x = np.random.default_rng(0).normal(size=(20_000, 3))
    dataset = Dataset.from_arrays(x, x @ [2, 1, 0], classify=False)
    model = model_of(dataset, {"network.hidden": [], "data.scale": False})
    model.network.parameters[:] = [2, 1, 0, 0]
    shares = []
    importance = permutation_importance(model, model.split.train, progress=shares.append)
    assert_allclose(importance.drop, [2 * 4 / 5, 2 * 1 / 5, 0], atol=0.03)
    assert 0 == importance.spread[2] < importance.spread[0] < 0.05
    assert importance.score == pytest.approx(1)
    assert importance.rows == MAX_ROWS
    assert_allclose(shares, [1 / 3, 2 / 3, 1])
    assert_array_equal(model.dataset.x, x)


def test_a_category_counts_as_one_column():
    model = Model(coloured_sizes())
    model.train(100)
    size, colour = permutation_importance(model, model.split.train).drop
    assert size == 0
    assert colour == pytest.approx(4 / 9, abs=0.1)  # how often a shuffle swaps ripe and unripe
