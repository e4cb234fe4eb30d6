import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio import Dataset, Model, StudioError
from mlpstudio.data import preparation
from mlpstudio.data.dataset import Input, Schema
from mlpstudio.data.preparation import Preparation
from mlpstudio.data.source import DataSettings


def fitted(x, rows, inputs=None, **settings):
    data = Dataset.from_arrays(x, 10 * np.arange(len(x)), classify=False)
    if inputs:
        data = Dataset(Schema(name="data", inputs=inputs, targets=("y",)), data.x, data.y)
    return Preparation.fit(data, np.arange(rows), DataSettings(**settings)), data


def category(name, count):
    return Input(name=name, kind="category", categories=tuple(f"c{n}" for n in range(count)))


def test_fill_one_hot_and_scale_worked_by_hand_from_the_training_rows():
    x = [[1, 2], [np.nan, 0], [3, 2], [2, np.nan], [100, 1]]
    steps, data = fitted(x, 4, (Input(name="size"), category("kind", 3)))
    root = np.sqrt(2)
    expected = [[-root, 0, 1], [0, 1, 0], [root, 0, 1], [0, 0, 1], [98 * root, 0, 0]]
    assert_allclose(steps.features(data.x), expected)
    assert [one.name for one in steps.describe(data.schema)] == ["size", "kind = c0", "kind = c2"]
    assert_allclose(steps.targets.undo(np.array([[0.0], [1]])), [[15], [15 + np.sqrt(125)]])


def test_extras_come_from_raw_values_and_scaling_can_be_off():
    extras = ("squares", "product", "sines")
    steps, data = fitted([[2, 3], [1, 0], [0, 5]], 3, extras=extras, scale=False)
    assert_allclose(steps.features(data.x)[0], [2, 3, 4, 9, 6, np.sin(2), np.sin(3)])
    scaled = fitted(data.x, 3, extras=extras)[0].features(data.x)
    assert_allclose([scaled.mean(axis=0), scaled.std(axis=0)], [[0] * 7, [1] * 7], atol=1e-12)


def test_extras_need_two_number_inputs():
    with pytest.raises(StudioError, match="two number inputs"):
        fitted([1, 2], 2, extras=("squares",))


def test_a_column_that_is_constant_or_empty_in_training_says_nothing_later():
    steps, data = fitted([[0.1, np.nan]] * 3 + [[5, 5]], 3)
    assert not steps.features(data.x).any()


def test_the_commonest_categories_share_the_room_that_small_columns_leave(monkeypatch):
    monkeypatch.setattr(preparation, "MAX_ONE_HOT_VALUES", 100 * 22)
    many = np.r_[np.arange(60), np.arange(40, 60), np.arange(40, 60)]
    steps, _ = fitted(np.c_[many, np.arange(100) % 2], 100, (category("a", 60), category("b", 2)))
    assert steps.levels == (tuple(range(40, 60)), (0, 1))


def test_very_many_categories_take_bounded_memory_and_get_a_note():
    x = np.arange(8000.0)[:, None]
    data = Dataset(Schema(name="codes", inputs=(category("code", 8000),), targets=("y",)), x, x)
    tracemalloc.start()
    model = Model(data, validation_share=0.25)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6  # an input for each would take 384 MB
    assert '"code" has 6,000 categories' in model.notes[0]


def test_fill_values_and_scaling_equal_numpys_for_any_mix_of_columns():
    random = np.random.default_rng(0)
    x = random.normal(size=(41, 7))
    x[:, [2, 3]] = random.integers(0, 2, (41, 2))
    x[random.random(x.shape) < 0.2] = np.nan
    x[:, [3, 6]] = np.nan
    inputs = [
        Input(name=f"c{at}", kind="category", categories=("a", "b"))
        if at in (2, 3)
        else Input(name=f"n{at}")
        for at in range(7)
    ]
    dataset = Dataset(Schema(name="mix", inputs=inputs, targets=("y",)), x, np.ones((41, 1)))
    preparation = Preparation.fit(dataset, np.arange(41), DataSettings())
    numbers = [0, 1, 4, 5]
    assert np.array(preparation.fill)[numbers].tolist() == np.nanmedian(x[:, numbers], 0).tolist()
    features = preparation.features(x)
    assert features.shape == (41, 8)
    assert features[:, [0, 1, 5, 6]].std(axis=0) == pytest.approx(1)
    assert features[:, 7].tolist() == [0] * 41
