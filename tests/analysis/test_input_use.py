import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio import Dataset, Model, starting_project
from mlpstudio.analysis.effects import Effects
from mlpstudio.analysis.input_use import InputUse, steady_ranking
from mlpstudio.analysis.sample import Sample
from mlpstudio.analysis.surface import Slice


def linear(*weights):
    """Unscaled, so that the answer is x · weights. The last column has two values."""
    x = np.random.default_rng(0).normal(size=(400, len(weights)))
    x[:, -1] = np.sign(x[:, -1])
    dataset = Dataset.from_arrays(x, x[:, 0], classify=False)
    project = starting_project("three_inputs").edit(
        {"data.source": None, "data.scale": False, "network.hidden": []}
    )
    model = Model(project, dataset)
    model.network.layers[0].weights = np.array(weights)[:, None]
    return model, Sample(model, 400)


def test_use_follows_the_weights_of_a_linear_network():
    model, sample = linear(1, 0, -3, 0)
    assert InputUse(sample).shares(model.network) == pytest.approx([0.25, 0, 0.75, 0], abs=0.03)


def test_the_slice_turns_to_the_most_used_columns_that_can_fill_an_axis():
    model, sample = linear(0.1, 1, 2, 9)
    view = InputUse(sample).leading_slice(model.network, Slice.usual(model))
    assert (view.across, view.up) == (1, 2)


def test_only_a_clear_lead_changes_the_order():
    assert steady_ranking(np.array([0.32, 0.33, 0.35]), [0, 1, 2]) == [0, 1, 2]
    assert steady_ranking(np.array([0.2, 0.21, 0.59]), [0, 1, 2]) == [2, 0, 1]


def test_an_effect_is_the_mean_answer_with_one_column_replaced():
    model, sample = linear(2, 1, 0)
    effects = Effects(sample)
    values, answers = effects.of(0, model.network, fine=True)
    assert_allclose(np.diff(answers[:, 0]) / np.diff(values), 2, rtol=1e-4)
    assert answers[0, 0] - 2 * values[0] == pytest.approx(sample.x[:, 1].mean(), abs=0.15)
    assert effects.of(2, model.network).values.tolist() == [-1, 1]
