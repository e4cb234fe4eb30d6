import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.utils.estimator_checks import estimator_checks_generator

from mlpstudio import Dataset, Model
from mlpstudio.estimators import Classifier, Regressor

QUICK = {"hidden": (8,), "epochs": 20, "learning_rate": 0.05}


@pytest.mark.parametrize("kind", [Classifier, Regressor])
def test_scikit_learns_own_checks_pass(kind, subtests):
    for estimator, check in estimator_checks_generator(kind(**QUICK)):
        with subtests.test(check.func.__name__):
            check(estimator)


def test_it_trains_as_a_model_with_the_same_keywords():
    x, y = load_iris(return_X_y=True)
    model = Model(Dataset.from_arrays(x, y, classify=True), seed=4, validation_share=0, **QUICK)
    model.train()
    for seed in {"seed": 4}, {"random_state": 4}:
        fitted = Classifier(**QUICK, **seed).fit(x, y)
        assert_array_equal(fitted.predict_proba(x), model.probabilities(x))


def test_without_early_stopping_every_row_trains():
    x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    assert Classifier().fit(x, y).predict(x).tolist() == y


def test_a_grid_search_in_two_processes_finds_that_a_hidden_layer_is_needed():
    x = np.random.default_rng(0).uniform(-2, 2, (120, 2))
    pipeline = make_pipeline(PolynomialFeatures(1), Regressor(**QUICK))
    search = GridSearchCV(pipeline, {"regressor__hidden": [(), (16,)]}, cv=2, n_jobs=2)
    search.fit(x, np.abs(x[:, 0]))
    assert search.best_params_ == {"regressor__hidden": (16,)}
    assert search.best_score_ > 0.8


@pytest.mark.parametrize(
    "labels", [(False, True), ("7", "10"), (np.int8(3), np.int8(-1)), (2.0, 1.0)]
)
def test_a_frame_with_words_and_gaps_keeps_its_labels_through_pickle(labels):
    colours = ["red", "blue"] * 30
    frame = pd.DataFrame({"size": [1.0, None, 2.5] * 20, "colour": colours})
    y = np.array(labels * 30)
    fitted = Classifier(**QUICK).fit(frame, y)
    again = pickle.loads(pickle.dumps(fitted))
    assert_array_equal(again.predict(frame), y, strict=True)
    assert_allclose(again.predict_proba(frame), fitted.predict_proba(frame))
    assert again.feature_names_in_.tolist() == ["size", "colour"]
