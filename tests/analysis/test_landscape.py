"""Loss landscapes against the textbook loss."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio import StudioError, Trainer
from mlpstudio.analysis.landscape import over_parameters, over_run
from support import line, noisy_rows, regression_trainer, textbook_gradient, textbook_loss

both_kinds = pytest.mark.parametrize("make", [lambda one: over_parameters(one, 2, 21), over_run])


def trained(epochs=30):
    trainer = regression_trainer(optimizer="adam", batch_size=10, dropout=0.1, l2=0.01)
    trainer.fit(epochs)
    return trainer


def test_the_bowl_of_a_straight_line():
    trainer = Trainer(line(), [1, -1], [5, 1], learning_rate=0.25)  # (w − 2)² + (b − 3)²
    trainer.fit(2)
    landscape = over_parameters(trainer, 0, 1)
    across, up, loss, _ = landscape.relief(12)
    assert_allclose(loss, (across - 2) ** 2 + (up[:, None] - 3) ** 2)
    assert landscape.path.tolist() == [[0, 0], [1, 1.5], [1.5, 2.25]]
    assert landscape.gradient.tolist() == [-1, -1.5]
    assert over_run(trainer).explained == pytest.approx((1, 0))


@both_kinds
@pytest.mark.parametrize("epochs", [0, 1, 30])
def test_the_present_point_has_the_present_loss_and_the_path_is_in_view(make, epochs):
    trainer = trained(epochs)
    landscape = make(trainer)
    for relief in landscape.refine(20):
        at = relief.up == landscape.present[1], relief.across == landscape.present[0]
        assert relief.loss[at].item() == landscape.present_loss == trainer.history.train_loss[-1]
    for axis, path in zip(relief[:2], landscape.path.T):
        assert axis[0] < path.min() <= path.max() < axis[-1]
    assert landscape.note == ""


@both_kinds
def test_far_points_and_the_gradient_match_the_textbook(make):
    trainer = trained()
    landscape, rows = make(trainer), (*noisy_rows(), "squared_error")
    relief = landscape.relief(5)
    offset = ([relief.across[0], relief.up[3]] - landscape.present) @ landscape.directions
    moved = trainer.network.copy(trainer.network.parameters + offset)
    assert relief.loss[3, 0] == pytest.approx(textbook_loss(moved, *rows))
    expected = landscape.directions @ textbook_gradient(trainer.network, *rows)
    assert_allclose(landscape.gradient, expected, atol=1e-7)


def test_the_principal_directions_are_those_of_a_singular_value_decomposition():
    trainer = trained()
    offsets = trainer.timeline.curves(range(26)) - trainer.network.parameters
    _, sizes, directions = np.linalg.svd(offsets)
    landscape = over_run(trainer)
    assert_allclose(np.abs(landscape.directions @ directions[:2].T), np.eye(2), atol=1e-8)
    assert_allclose(landscape.explained, sizes[:2] ** 2 / (sizes**2).sum())


def test_it_comes_coarse_first_and_can_be_cancelled():
    landscape, seen = over_run(trained()), []
    for relief in landscape.refine(32, until=lambda: len(seen) == 2):
        seen.append(relief)
    assert [relief.done for relief in seen] == [1 / 64, 1 / 16]
    assert [len(np.unique(relief.loss)) for relief in seen] == [16, 64]


def test_an_extent_away_from_the_present_point():
    relief = over_parameters(trained(), 0, 1).relief(3, ((10, 12), (-9, -7)))
    assert_allclose([relief.across, relief.up], [[10, 11, 12], [-9, -8, -7]], atol=0.5)
    assert_array_equal(np.isfinite(relief.loss), True)


def test_sampled_rows_are_owned_up_to():
    trainer = regression_trainer(count=50_000)
    landscape = over_run(trainer)
    assert "20,000 of the 50,000" in landscape.note
    assert landscape.present_loss == pytest.approx(trainer.evaluate()[0].loss, rel=0.05)


@pytest.mark.parametrize(("pair", "words"), [((3, 3), "two different"), ((0, 26), "no parameter")])
def test_a_bad_pair_is_refused(pair, words):
    with pytest.raises(StudioError, match=words):
        over_parameters(trained(0), *pair)
