import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlpstudio import Model, StudioError, starting_project
from mlpstudio.comparison import Range, compare, cross_validate, plan_comparison, storage
from mlpstudio.comparison.differences import captions, differences
from mlpstudio.comparison.search import grid, random_search
from mlpstudio.comparison.tables import heat_map, run_rows
from mlpstudio.comparison.variables import VARIABLES, suggested
from mlpstudio.design import with_keywords
from support import RESTLESS, assert_one_sentence, model_of

BRIEF = {"stopping.epochs": 6}


@pytest.mark.parametrize("key", VARIABLES)
def test_every_setting_can_be_varied_and_any_run_repeated_alone(key):
    data = {"extras": "moons", "shift": "digits", "warp": "digits"}.get(key, "iris")
    scheduled = {"training.schedule": "cosine"} if key.startswith("schedule_") else {}
    model = model_of(
        data, RESTLESS | BRIEF | scheduled | {"network.dtype": "float64", "network.seed": 7}
    )
    result = compare(
        model, {key: suggested(VARIABLES[key])[: 1 if key == "epochs" else 9]}, seeds=3
    )
    variants = range(len(result.plan.variants))
    assert len({result.project(variant) for variant in variants}) == len(variants)
    for variant in variants:
        run = result.standing(variant).runs[2]
        assert result.plan.place(run.run) == (variant, 9, None)
        alone = Model(result.project(variant, 9))
        rounding = {"float32": 1e-6, "float64": 1e-8}[alone.project.network.dtype]
        assert_allclose(run.curves[:, 1:], alone.train().table, rtol=rounding)
        assert (run.loss, run.score) == pytest.approx(alone.results().validation)


def test_an_early_stopped_run_is_scored_with_the_weights_that_a_model_would_use():
    changes = {"stopping.patience": 2, "training.learning_rate": 0.2, "network.dtype": "float64"}
    result = compare(model_of("iris", changes), seeds=4)
    for run in result.standing().runs:
        alone = result.model(run.run)
        assert (alone.train().epochs, run.outcome) == (run.epochs, "patience")
        assert (run.loss, run.score) == pytest.approx(alone.results().validation)
        assert run.train_score == pytest.approx(alone.results().train.score)
    assert "optimistic" in result.notes()[0]


def test_layers_are_added_before_they_are_given_a_width():
    project = with_keywords(starting_project("iris"), {"activation": "elu", "width": 3, "depth": 2})
    assert [(one.units, one.activation) for one in project.network.hidden] == [(3, "elu")] * 2


def test_an_optimizer_brings_its_rate_unless_the_rate_is_with_keywords():
    project = starting_project("iris")
    assert with_keywords(project, {"optimizer": "sgd"}).training.learning_rate == 0.1
    assert (
        with_keywords(project, {"optimizer": "sgd", "learning_rate": 2.0}).training.learning_rate
        == 2
    )


def test_a_diverging_variant_is_marked_and_harms_no_other():
    model = model_of("three_inputs", BRIEF | {"training.optimizer": "sgd"})
    both = compare(model, {"rate": [0.01, 1e4]}, seeds=3)
    sound, wild = both.standings()
    assert (sound.failures, wild.failures) == (0, 3)
    assert np.isnan(wild.values("score")).all()
    alone = compare(model, {"rate": [0.01]}, seeds=3).standing()
    assert_allclose(sound.values("score"), alone.values("score"), rtol=1e-4)
    assert both.winner().variant == 0 and both.winner().optimistic
    assert "3 of 6 runs failed" in both.notes()[0]


def test_a_real_difference_is_called_one():
    verdict = compare(model_of("circles", {"stopping.epochs": 40}), {"hidden": "0,8"}).verdict()
    assert verdict.startswith("“hidden 8” beats “hidden 0”")
    assert "larger than the noise" in verdict


def test_grid_is_every_combination_of_different_values():
    assert grid({"hidden": [(4, 4), "4x4", 0], "batch-size": "8, full"}) == [
        {"hidden": hidden, "batch_size": size} for hidden in ("4x4", "0") for size in (8, "full")
    ]
    assert grid({"width": np.arange(2, 4)}) == [{"width": 2}, {"width": 3}]


def test_random_search_is_repeatable_and_even_on_a_log_scale():
    space = {"l2": Range(1e-6, 1e-2), "dropout": "0..0.5", "depth": "1..3", "loss": "huber"}
    variants = random_search(space, 2000, seed=3)
    assert variants == random_search(space, 2000, seed=3) != random_search(space, 2000, seed=4)
    decades = np.histogram(np.log10([one["l2"] for one in variants]), 4, (-6, -2))[0]
    assert decades.sum() == 2000 and decades.min() > 440
    assert np.mean([one["dropout"] for one in variants]) == pytest.approx(0.25, abs=0.02)
    assert np.bincount([one["depth"] for one in variants])[1:].min() > 600
    assert len(random_search({"depth": "1,2"}, 50)) == 2


@pytest.mark.parametrize(
    ("data", "vary", "options", "words"),
    [
        ("iris", {"colour": "red"}, {}, "'colour' is not one of"),
        ("iris", {"activation": "relu,bent"}, {}, "'bent' is not one of"),
        ("iris", {"hidden": "4,many"}, {}, "Invalid hidden: .*integer, not many"),
        ("iris", {"width": "2.5"}, {}, "Invalid width: .*integer, not 2.5"),
        ("iris", {"l2": "nan"}, {}, "Invalid l2: .*finite"),
        ("iris", {"schedule_epochs": "5,10"}, {}, "no effect"),
        ("iris", {"extras": "none,sines"}, {}, "two number inputs"),
        ("iris", {"l2": "-1"}, {}, "Invalid l2"),
        ("iris", {"l2": ""}, {}, "at least one value"),
        ("iris", {"l2": "0.1..1"}, {}, "needs random search"),
        ("iris", {"l2": "0..1"}, {"random": 3}, "above 0"),
        ("iris", {"l2": "1..0.1"}, {"random": 3}, "is empty"),
        ("iris", {"loss": "a..b"}, {"random": 3}, "not a range"),
        ("iris", {"rate": "1", "learning_rate": "2"}, {}, "varied twice"),
        ("iris", {"depth": "1000000"}, {}, "Invalid depth"),
        ("iris", {"depth": "0", "dropout": "0,0.5"}, {}, "needs a hidden layer"),
        ("iris", {"l1": range(999), "l2": range(999)}, {}, "at most 5,000"),
        ("iris", {"l2": "0.1..1"}, {"random": 10**9}, "at most 5,000"),
        ("iris", {}, {"seeds": 10**9}, "at most 5,000"),
        ("iris", {}, {"seeds": 0}, "Invalid seeds"),
        ("iris", {}, {"consecutive": True}, "number of folds"),
        ("three_inputs", {"loss": "huber,binary_cross_entropy"}, {}, "is for classes"),
    ],
)
def test_bad_plans_are_refused_before_anything_trains(data, vary, options, words):
    with pytest.raises(StudioError, match=words) as refusal:
        plan_comparison(data, vary, **options)
    assert_one_sentence(str(refusal.value))


@pytest.fixture
def searched():
    model = model_of("iris", BRIEF | {"data.test_share": 0.2})
    return compare(model, {"width": "8,2", "rate": "0.001,0.1,1e30"}, seeds=2)


def test_heat_map_and_rows(searched):
    heat = heat_map(searched, "learning_rate", "width")
    assert (heat.across, heat.down) == (["0.001", "0.1", "1e+30"], ["2", "8"])
    assert_array_equal(heat.variants, [[3, 4, -1], [0, 1, -1]])
    assert heat.scores[1, 1] == np.mean([run.score for run in searched.standing(1).runs])
    header, *rows = run_rows(searched)
    assert header[:5] == ["set_width", "set_learning_rate", "seed", "fold", "accuracy"]
    assert rows[3][:5] == [8, 0.1, 1, None, searched.results[3].score]
    assert (len(rows), rows[-1][4]) == (12, None)


def test_a_random_search_is_binned_for_its_heat_map():
    result = compare(model_of("xor", BRIEF), {"l1": "1e-6..1", "l2": "1e-6..1"}, random=40, seeds=1)
    heat = heat_map(result, "l1", "l2")
    assert heat.scores.shape == (6, 6) and " to " in heat.across[0]
    assert result.winner().variant in heat.variants


def through_json(comparison):
    values, arrays = storage.pack(comparison)
    return json.loads(json.dumps(values, allow_nan=False)), arrays, comparison.rows.dataset


def test_saved_results_come_back_and_the_missing_ones_continue(searched):
    rows, verdict, winner = run_rows(searched), searched.verdict(), searched.winner()
    del searched.results[0], searched.results[7]
    back = storage.unpack(*through_json(searched))
    assert "Only 10 of 12 runs" in back.notes()[-1]
    assert_array_equal(back.results[3].curves, searched.results[3].curves)
    arrived = []
    back.run(on_result=lambda result: arrived.append(result.run))
    assert sorted(arrived) == [0, 7]
    assert (back.verdict(), back.winner()) == (verdict, winner)
    assert [row[:5] for row in run_rows(back)] == [row[:5] for row in rows]


def test_saved_folds_keep_their_pooled_answers_and_refuse_damage():
    result = cross_validate(model_of("iris", BRIEF))
    values, arrays, dataset = through_json(result)
    back = storage.unpack(values, arrays, dataset)
    assert_array_equal(back.pooled().probabilities, result.pooled().probabilities)
    with pytest.raises(StudioError, match="other data"):
        storage.unpack(values, arrays, Model("wine").dataset)
    damaged = [(None, arrays), (values, {}), (values | {"runs": values["runs"] * 2}, arrays)]
    damaged += [(values, arrays | {name: np.append(arrays[name], 1)}) for name in arrays]
    damaged += [(values | {"plan": values["plan"] | {"seeds": 10**12}}, arrays)]
    damaged += [(values | {"runs": [values["runs"][0] | {"run": 5}]}, arrays)]
    for parts in damaged:
        with pytest.raises(StudioError, match="damaged"):
            storage.unpack(*parts, dataset)


def test_parameters_are_counted_as_each_variants_network_has_them():
    vary = {"norm": "none,batch", "extras": "none,squares"}
    result = compare(model_of("moons", {"stopping.epochs": 0}), vary, seeds=1)
    sizes = [result.model(run).network.parameters.size for run in range(4)]
    assert result.parameter_counts == sizes and len(set(sizes)) == 4


def test_long_curves_are_thinned_but_keep_their_ends():
    run = compare(model_of("xor", {"stopping.epochs": 2500}), seeds=1).results[0]
    assert (len(run.curves), run.curves[0, 0], run.curves[-1, 0]) == (2001, 0, 2500)


def test_only_the_settings_that_differ_are_listed():
    first = starting_project("iris")
    second = first.edit({"network.hidden.0.activation": "relu", "training.schedule_epochs": 5})
    third = first.edit({"training.batch_size": None, "network.initializer": "normal"})
    assert dict(differences([first, second, third])) == {
        "starting weights": ("auto", "auto", "normal"),
        "batch size": ("16", "16", "all rows"),
        "activation": ("tanh", "relu", "tanh"),
    }
    assert captions([first, second]) == ["activation tanh", "activation relu"]
    assert captions([first, first]) == ["same settings"] * 2
