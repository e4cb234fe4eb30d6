import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio import Dataset
from mlpstudio.analysis.metrics import MAX_ROC_POINTS, ClassScores, NumberScores, evaluate
from support import model_of, noisy_rows


def two_classes(actual, second):
    second = np.array(second)
    return ClassScores(np.arange(len(second)), np.array(actual), np.c_[1 - second, second])


def test_confusion_precision_recall_and_f1_worked_by_hand():
    actual, predicted = np.array([0, 0, 0, 1, 1, 2]), [0, 0, 1, 1, 0, 1]
    scores = ClassScores(np.arange(10, 16), actual, np.eye(4)[predicted])
    assert scores.confusion.tolist() == [[2, 1, 0, 0], [1, 1, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]]
    assert scores.accuracy == scores.score == 0.5
    assert_array_equal(scores.support, [3, 2, 1, 0])
    assert_allclose(scores.precision, [2 / 3, 1 / 3, np.nan, np.nan])
    assert_allclose(scores.recall, [2 / 3, 1 / 2, 0, np.nan])
    assert_allclose(scores.f1, [2 / 3, 2 / 5, 0, np.nan])
    assert scores.rows_in(0, 0).tolist() == [10, 11]
    assert scores.rows_in(2, 1).tolist() == [15]


def test_roc_worked_by_hand_with_a_tie():
    roc = two_classes([1, 0, 1, 0], [0.9, 0.6, 0.6, 0.1]).roc(1)
    assert_allclose(roc.false_positive_rate, [0, 0, 0.5, 1])
    assert_allclose(roc.true_positive_rate, [0, 0.5, 1, 1])
    assert roc.area == 3.5 / 4


def test_a_long_roc_is_thinned_but_its_area_is_the_share_of_rightly_ordered_pairs():
    random = np.random.default_rng(0)
    actual = random.integers(2, size=3000)
    second = (random.random(3000) + 0.3 * actual) / 1.3
    roc = two_classes(actual, second).roc(1)
    assert roc.area == pytest.approx((second[actual == 1, None] > second[actual == 0]).mean())
    assert len(roc.true_positive_rate) <= MAX_ROC_POINTS
    assert roc.false_positive_rate[[0, -1]].tolist() == [0, 1]


def test_a_class_with_no_rows_has_no_roc():
    assert np.isnan(two_classes([0, 0], [0.2, 0.7]).roc(1).area)


def test_regression_figures_worked_by_hand_for_each_target():
    actual = np.array([[1.0, 0.1], [2, 0.1], [6, 0.1]])
    scores = NumberScores(np.arange(3), actual, np.array([[2.0, 0.1], [2, 0.1], [4, 0.4]]))
    assert_allclose(scores.residuals[:, 0], [-1, 0, 2])
    assert_allclose(scores.mae, [1, 0.1])
    assert_allclose(scores.rmse, np.sqrt([5 / 3, 0.03]))
    assert_allclose(scores.r2, [1 - 5 / 14, np.nan])


@pytest.mark.parametrize("data", ["iris", "moons", "peaks"])
def test_the_score_agrees_with_the_trainers_and_no_rows_have_none(data):
    model = model_of(data)
    untrained = model.network.copy()
    model.train(5)
    rows, curve = model.split.validation, model.history.table[:, -1]
    assert evaluate(model, rows).score == pytest.approx(curve[-1], abs=1e-5)
    assert evaluate(model, rows, untrained).score == pytest.approx(curve[0], abs=1e-5)
    assert np.isnan(evaluate(model, model.split.test).score)


def test_errors_are_in_the_targets_own_units():
    x, y = noisy_rows()
    models = [model_of(Dataset.from_arrays(x, y * unit, classify=False)) for unit in (1, 1000)]
    small, large = (evaluate(model, model.split.train).rmse for model in models)
    assert_allclose(large, 1000 * small)


def test_class_means_count_a_class_never_predicted_and_skip_one_that_never_occurs():
    scores = ClassScores(np.arange(4), np.array([0, 0, 0, 1]), np.eye(3)[[0, 0, 0, 0]])
    assert scores.class_mean(scores.precision) == (3 / 4 + 0) / 2
    assert scores.class_mean(scores.recall) == (1 + 0) / 2
