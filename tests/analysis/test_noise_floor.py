import numpy as np
import pytest

from mlpstudio import Model
from mlpstudio.analysis.noise_floor import noise_floor
from support import model_of


def test_the_floor_of_a_regression_is_the_noises_variance():
    model = model_of("sine", {"data.rows": 8000, "data.noise": 0.5, "data.scale": False})
    assert noise_floor(model) == pytest.approx(0.25, rel=0.1)


@pytest.mark.parametrize("source", ["blobs", "moons", "quadrants", "plane"])
def test_a_trained_network_comes_close_to_the_floor(source):
    model = model_of(source, {"data.rows": 2000, "data.noise": 1.0})
    assert model.train(40).table[:, -2].min() == pytest.approx(noise_floor(model), rel=0.15)


def test_measured_data_has_no_known_floor():
    assert noise_floor(Model("iris")) is None


@pytest.mark.parametrize("classes", [2, 3])
def test_with_class_weights_each_row_counts_by_its_class(classes):
    model = Model("blobs", classes=classes, noise=0.3, rows=100, class_weights=True)
    x, y = (each[model.split.validation] for each in (model.dataset.x, model.dataset.y))
    chances = model.project.data.maker().ideal(x)[np.arange(len(y)), y]
    weights = model.trainer.loss_function.class_weights[y]
    assert noise_floor(model) == pytest.approx(np.mean(-np.log(chances) * weights), rel=1e-4)
