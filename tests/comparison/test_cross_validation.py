from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio import Dataset, StudioError
from mlpstudio.comparison import compare, cross_validate, plan_comparison
from support import coloured_sizes, labelled, model_of, network_from, noisy_rows, reference

BRIEF = {"stopping.epochs": 8, "stopping.patience": None}


def test_the_chapters_five_fold_curves():
    run = reference("regression_relu")
    changes = {
        "data.scale": False,
        "data.ramps": 0,
        "data.bound_inputs": False,
        "data.target_scale": "plain",
        "data.never_negative": False,
        "network.dtype": "float64",
        "network.hidden": [{"units": 3, "activation": "relu"}],
        "training": {"loss": run["loss"], "optimizer": "sgd", "learning_rate": 0.001},
        "stopping": {"epochs": 100},
    }
    model = model_of(Dataset.from_arrays(run["x"], run["y"], classify=False), changes)
    result = cross_validate(model, 5, consecutive=True, start=network_from(run["layers"]))
    expected = run["expected"]["five_fold"]
    for fold, sums in enumerate(expected):
        curves = result.results[fold].curves
        assert_allclose(curves[1:, 1] * 2 * 800, sums["train_sse"], rtol=1e-9)
        assert_allclose(curves[1:, 3] * 2 * 200, sums["validation_sse"], rtol=1e-9)
    mean = np.mean([sums["validation_sse"] for sums in expected], axis=0) / 400
    assert_allclose(result.curves().validation_loss.mean[1:], mean, rtol=1e-9)


@pytest.mark.parametrize("labels", [(0, 1), (2, 4), ("no", "yes"), ("émeu", "cat", "dog")])
def test_any_labels_are_classes_through_folds_and_early_stopping(labels):
    dataset = labelled(labels)
    changes = {"stopping.epochs": 40, "stopping.patience": 3, "training.learning_rate": 0.05}
    pooled = cross_validate(model_of(dataset, changes)).pooled()
    assert_array_equal(pooled.rows, np.arange(len(dataset)))
    assert_array_equal(pooled.confusion, 20 * np.eye(len(labels)))
    assert_array_equal(np.array(dataset.schema.classes)[pooled.predicted], np.repeat(labels, 20))


def test_a_class_with_fewer_rows_than_folds_is_named():
    labels = ["a"] * 50 + ["b"] * 50 + ["rare"] * 2
    dataset = Dataset.from_arrays(noisy_rows(102)[0], labels, classify=True)
    result = cross_validate(
        model_of(dataset, BRIEF | {"stopping.keep_best": False, "stopping.finish": False})
    )
    [note] = result.notes()
    assert "'rare' has only 2 rows" in note
    assert result.standing().failures == 0


def test_a_single_class_is_refused():
    with pytest.raises(StudioError, match="Every row has the class 'a'"):
        cross_validate(Dataset.from_arrays(noisy_rows(20)[0], ["a"] * 20, classify=True))


def test_consecutive_blocks_of_sorted_rows_get_a_warning():
    notes = plan_comparison("iris", folds=3, consecutive=True).notes()
    assert "'setosa' lies in one block" in notes[0]


def test_folds_are_stratified_shuffled_and_leave_the_test_rows_out():
    model = model_of("wine", {"data.test_share": 0.2})
    rows = plan_comparison(model, folds=5).rows
    folds = [rows.judging(fold) for fold in range(5)]
    assert_array_equal(np.sort(np.concatenate([*folds, model.split.test])), np.arange(178))
    counts = np.array([np.bincount(model.dataset.y[fold]) for fold in folds])
    assert np.ptp(counts, axis=0).max() == np.ptp(counts.sum(axis=1)) == 1
    other = plan_comparison(model_of("wine", {"data.seed": 1}), folds=5).rows
    assert len(np.intersect1d(other.judging(0), folds[0])) < 18
    for fold in range(5):
        split = rows.split_for(fold, model.project.edit({"stopping.patience": 2}))
        seen = np.concatenate([split.train, split.validation])
        assert len(split.validation) and len(seen) == len(set(seen))
        assert not np.isin(seen, [*folds[fold], *model.split.test]).any()


def test_held_out_rows_choose_no_epoch_scale_or_category():
    fruit = coloured_sizes()
    colours = fruit.schema.edit({"inputs.1.categories": ["blue", "green", "red", "violet"]})
    fruit = replace(fruit, schema=colours)
    changes = {"stopping.patience": 2, "stopping.epochs": 60, "training.learning_rate": 1.0}
    clean = cross_validate(model_of(fruit, changes))
    assert clean.results[0].outcome == "patience"
    x = fruit.x.copy()
    x[clean.rows.judging(0)] = 1e6, 3
    spoiled = cross_validate(model_of(replace(fruit, x=x), changes))
    assert spoiled.model(0).preparation == clean.model(0).preparation
    assert_allclose(spoiled.results[0].curves, clean.results[0].curves, rtol=1e-3, atol=1e-6)
    assert spoiled.results[0].message == clean.results[0].message
    assert spoiled.results[0].score < clean.results[0].score


@pytest.mark.parametrize("patience", [None, 5])
def test_random_labels_score_at_chance(patience):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(400, 30)), np.arange(400) % 2
    changes = {"stopping.epochs": 30, "stopping.patience": patience, "training.learning_rate": 0.02}
    # Nothing holds the network back, so that it learns its training rows by heart.
    changes |= {"stopping.keep_best": False, "training.input_penalty": 0}
    standing = cross_validate(
        model_of(Dataset.from_arrays(x, y, classify=True), changes)
    ).standing()
    assert abs(standing.score.mean - 0.5) < 0.06
    assert patience or standing.estimate("train_score").mean > 0.99


def test_the_winner_on_random_labels_is_scored_on_rows_that_did_not_choose_it():
    random = np.random.default_rng(1)
    dataset = Dataset.from_arrays(random.normal(size=(800, 5)), np.arange(800) % 2, classify=True)
    shares = {"data.test_share": 0.5, "data.validation_share": 0.03}
    model = model_of(dataset, BRIEF | shares | {"stopping.epochs": 1})
    # Each width starts from other weights, so the variants are forty different guesses.
    result = compare(model, {"width": range(10, 50)}, seeds=1)
    winner = result.winner()
    assert result.standing(winner.variant).score.mean > 0.6
    assert abs(winner.score - 0.5) < 0.06
    assert not winner.optimistic


def test_pooled_residuals_are_in_the_targets_units():
    x, y = noisy_rows(60)
    result = cross_validate(
        model_of(Dataset.from_arrays(x, 1000 * y + 5000, classify=False), BRIEF)
    )
    model = result.model(2)
    model.train()
    rows = result.rows.judging(2)
    assert_allclose(result.pooled().predicted[rows, 0], model.predict(x[rows]), rtol=1e-4)


@pytest.mark.parametrize(("name", "peer"), [("iris", 0.947), ("wine", 0.978), ("digits", 0.977)])
def test_defaults_match_scikit_learn(name, peer):
    assert cross_validate(name).standing().score.mean >= peer - 0.01


@pytest.mark.parametrize("folds", [0, 1, 151])
def test_impossible_fold_counts_are_refused(folds):
    with pytest.raises(StudioError, match="Invalid folds"):
        cross_validate("iris", folds)
