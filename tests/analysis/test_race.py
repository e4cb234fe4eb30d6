import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio import Model, StudioError
from mlpstudio.analysis.landscape import over_parameters
from mlpstudio.analysis.race import race
from mlpstudio.training.optimizers import OPTIMIZERS


def valley(**settings):
    return Model("valley", dtype="float64", **settings)


def least_squares(model):
    return np.polyfit(model.dataset.x[:, 0], model.dataset.y[:, 0], 1)


def test_each_path_is_the_one_that_training_takes():
    rates = dict.fromkeys(OPTIMIZERS, 0.03)
    for lane in race(over_parameters(valley().trainer, 0, 1), rates=rates, steps=20).lanes:
        model = valley(optimizer=lane.optimizer, learning_rate=0.03)
        assert_allclose(lane.losses, model.train(20).train_loss, rtol=1e-9)
        assert_allclose(lane.path[-1], model.network.parameters, rtol=1e-9)


def test_in_the_valley_momentum_arrives_while_the_best_plain_descent_is_still_on_its_way():
    model = valley()
    landscape, bottom = over_parameters(model.trainer, 0, 1), least_squares(model)
    sgd, momentum, _ = race(landscape).lanes
    assert np.hypot(*(sgd.path[-1] - bottom)) > 10 * np.hypot(*(momentum.path[-1] - bottom))
    assert race(landscape, rates={"sgd": 2 * sgd.rate}).lanes[0].diverged
    assert all(low < at < high for (low, high), at in zip(landscape.extent, bottom))


def test_a_lane_that_overflows_neither_stops_the_others_nor_stretches_the_map():
    landscape = over_parameters(valley().trainer, 0, 1)
    outcome = race(landscape, rates={"sgd": 50, "momentum": 0.02}, start=(1, 0), steps=300)
    assert [np.isnan(lane.losses[-1]) for lane in outcome.lanes] == [True, False]
    assert np.abs(outcome.extent).max() < 10


@pytest.mark.parametrize("rules", [{"rates": {}}, {"rates": {"x": 1}}, {"steps": 0}, {"start": 1}])
def test_wrong_rules_are_refused(rules):
    with pytest.raises(StudioError, match=next(iter(rules)).replace("rates", "rates|optimizer")):
        race(over_parameters(valley().trainer, 0, 1), **rules)
