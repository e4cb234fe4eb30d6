import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio.data.source import SOURCES, DataSettings

GENERATED = [key for key in SOURCES if SOURCES[key].adjustable]


def made(source, **settings):
    return (
        DataSettings.checked({"source": source, **SOURCES[source].adjustable, **settings})
        .maker()
        .make()
    )


@pytest.mark.parametrize("source", GENERATED)
def test_rows_noise_and_seed_decide_generated_data(source):
    one = made(source, rows=50)
    assert len(one) == 50
    assert_array_equal(one.x, made(source, rows=50).x)
    assert not np.array_equal(one.x, made(source, rows=50, seed=1).x)
    noisier = made(source, rows=50, noise=3)
    assert not np.array_equal(np.c_[one.x, one.y], np.c_[noisier.x, noisier.y])


@pytest.mark.parametrize("source", ["blobs", "circles", "spiral"])
def test_classes_are_adjustable_and_even(source):
    assert np.bincount(made(source, rows=100, classes=5).y).tolist() == [20] * 5


def test_xor_is_its_four_points_and_quadrants_follow_the_same_rule():
    xor, quadrants = made("xor"), made("quadrants", noise=0)
    assert sorted(np.c_[xor.x, xor.y].tolist()) == [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
    assert_array_equal(quadrants.y, quadrants.x.prod(axis=1) < 0)


def test_three_inputs_follow_the_textbook_recipe():
    data = made("three_inputs", rows=50_000)
    x1, x2, x3 = data.x.T
    noise = data.y[:, 0] - (x1 + 10 * np.sin(x2) ** 2 + 10 * x3)
    figures = [x1.min(), x1.max(), x2.std(), x3.mean(), noise.mean(), noise.std()]
    assert_allclose(figures, [-10, 10, 10, 1, 0, 1], rtol=0.02, atol=0.02)


@pytest.mark.parametrize(
    ("source", "shape", "classes", "first"),
    [("iris", (150, 4), 3, 5.1), ("wine", (178, 13), 3, 14.23), ("digits", (1797, 64), 10, 0)],
)
def test_bundled_data_is_whole_and_credited(source, shape, classes, first):
    data = made(source)
    assert (data.x.shape, len(data.schema.classes), data.x[0, 0]) == (shape, classes, first)
    assert data.schema.credit
