import csv
import json
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import split_traps
from mlpstudio import Model, StudioError, load, rewind, save
from mlpstudio.analysis.metrics import evaluate
from mlpstudio.cli.main import run
from mlpstudio.committee.variety import network_of
from mlpstudio.data.split import TEST, VALIDATION
from mlpstudio.workers.pool import WorkerPool

QUICK = {"hidden": (16,), "optimizer": "adam", "learning_rate": 0.02, "batch_size": 64}


@pytest.fixture(autouse=True)
def no_shared_pool(monkeypatch):
    monkeypatch.setattr("mlpstudio.workers.pool.USUAL_WORKERS", 1)


def wave(count, noise=lambda x: 0.3, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(-2, 2, (count, 3))
    return x, np.sin(2 * x[:, 0]) + noise(x) * random.normal(size=count)


def committee(*data, epochs=4, size=5, **keywords):
    model = Model(*(data or wave(200)), committee=size, **QUICK | keywords)
    model.train(epochs)
    return model


def states(model):
    return [each.state for each in model.committee.networks(model.active_network())]


def test_the_answer_is_the_mean_of_members_that_differ():
    model, (new, _) = committee(), wave(20, seed=1)
    members, disagreement, agreeing, low, high = model.uncertainty(new)
    features = model.preparation.features(new)
    by_hand = [
        model.interpret(each.predict(features))[:, 0]
        for each in (model.network, *(member.network for member in model.committee.others))
    ]
    assert_allclose(members, by_hand, atol=1e-5)
    assert_allclose(model.predict(new), np.mean(by_hand, axis=0), atol=1e-5)
    assert_allclose(disagreement, np.std(by_hand, axis=0), atol=1e-5)
    assert agreeing is None and (disagreement > 0).all()
    assert (low < model.predict(new)).all() and (model.predict(new) < high).all()


def test_a_member_answers_from_the_last_epoch_that_is_nearly_as_good_as_its_best():
    x, y = wave(100)
    model = Model(np.tile(x, 7), y, keep="*", hidden=64, input_penalty=0)
    losses = model.train(80).validation_loss
    loss = model.trainer.evaluate(network_of(model.trainer))[1].loss
    epoch = np.abs(losses - loss).argmin()
    later = [each for each in model.trainer.timeline.epochs if each > epoch]
    assert losses.argmin() < epoch < 80
    assert loss <= 1.06 * losses.min() < losses[later].min()


def test_members_vote_on_classes():
    model = committee("iris", epochs=2)
    rows = model.dataset.x
    members, _, agreeing, low, _ = model.uncertainty(rows)
    assert_array_equal(agreeing, (members == model.predict(rows)).sum(axis=0))
    assert low is None and agreeing.min() < 5 == agreeing.max()
    assert_allclose(model.probabilities(rows).sum(axis=1), 1)


def test_a_rows_own_target_has_no_effect_on_its_scored_answer():
    """Neither by training, nor by stopping early, nor through the scaling."""
    x, y = wave(200)

    def trained(y):
        model = Model(x, y, keep="*", committee=5, **QUICK)
        model = model.under(model.project.edit({"stopping": {"epochs": 12, "patience": 2}}))
        model.train()
        return model

    model = trained(y)
    rows = model.split.validation
    spoiled = trained(np.where(np.arange(200) == rows[0], 50.0, y))
    before, after = (evaluate(each, rows).predicted[:, 0] for each in (model, spoiled))
    assert before[0] == after[0] and not np.allclose(before, after)
    assert model.predict(x[rows[0]]) != spoiled.predict(x[rows[0]])  # others did learn from it


def test_noise_that_members_have_memorised_earns_no_score():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(300, 30)), random.integers(0, 2, 300)
    model = committee(x, y, epochs=40, hidden=(64,))
    rows = model.split.validation
    assert (model.predict(x[rows]) == y[rows]).mean() > 0.7
    assert model.results().validation.score == evaluate(model, rows).score < 0.65


def test_members_keep_subjects_whole_and_test_rows_out():
    known, _ = split_traps.subjects(0)
    model = committee(known, epochs=1, target="level", test_share=0.1)
    assert model.project.data.split == "group"
    for member in model.committee.others:
        assert len(set(zip(known["subject#"], member.parts))) == 80
        assert (member.parts[model.split.test] == TEST).all()
    parts = np.array([member.parts for member in model.committee.others])
    assert ((parts[:, model.split.validation] == TEST).sum(axis=0) == 2).all()
    assert (parts == VALIDATION).sum(axis=0).max() == 1


def test_no_member_learns_from_the_future():
    known, _ = split_traps.shuffled_series(0)
    model = committee(known, epochs=1, target="level")
    first_scored = known["when"][model.split.validation].min()
    for member in model.committee.others:
        assert known["when"][member.parts != TEST].max() < first_scored


NOISES = {
    "even": lambda x: 0.3,
    "by an input that the answer ignores": lambda x: 0.1 + 0.25 * (x[:, 1] + 2),
}


@pytest.mark.parametrize("noise", NOISES.values(), ids=NOISES)
def test_the_range_holds_nine_new_rows_in_ten_where_it_is_quiet_and_where_it_is_noisy(noise):
    model = committee(*wave(2500, noise), epochs=25, schedule="cosine", schedule_epochs=25)
    x, y = wave(6000, noise, seed=1)
    *_, low, high = model.uncertainty(x)
    held = (low <= y) & (y <= high)
    assert 0.87 < held.mean() < 0.93
    # With uneven noise, a range of one width would hold 100% and 75% of these.
    for region in x[:, 1] < -1, x[:, 1] > 1:
        assert 0.85 < held[region].mean() < 0.97


def test_it_is_saved_rewound_and_restarted_as_one(tmp_path):
    model, (new, _) = committee(), wave(5, seed=1)
    save(model, tmp_path / "c.mlp")
    for again in load(tmp_path / "c.mlp"), rewind(model, 4):
        assert_array_equal(again.predict(new), model.predict(new))
        assert_array_equal(again.uncertainty(new).high, model.uncertainty(new).high)
        assert again.results() == model.results()
    with pytest.raises(StudioError, match="train a committee first"):
        model.restarted().uncertainty(new)


def test_an_interrupted_committee_keeps_its_members_and_finishes_the_same(tmp_path):
    def fresh():
        return Model(*wave(200), committee=4, epochs=3, **QUICK)

    def press_ctrl_c(_):
        if model.committee.count == 2:
            raise KeyboardInterrupt

    whole, model, shares = fresh(), fresh(), []
    whole.train(progress=shares.append)
    assert shares == sorted(shares) and shares[0] < 0.3 and shares[-1] == 1
    with pytest.raises(KeyboardInterrupt):
        model.train(progress=press_ctrl_c)
    save(model, tmp_path / "c.mlp")
    model = load(tmp_path / "c.mlp")
    assert model.committee.count == 2
    model.train()
    assert_array_equal(states(model), states(whole))


def test_more_epochs_reach_every_member():
    model = committee(epochs=2, size=2)
    model.train(2)
    assert_array_equal(states(model), states(committee(epochs=4, size=2)))


def test_workers_train_the_same_members_and_stop_when_told(monkeypatch):
    expected = states(committee())
    with WorkerPool(2) as pool:
        monkeypatch.setattr("mlpstudio.committee.training.pool_for", lambda _: pool)
        assert_array_equal(states(committee()), expected)
        endless = Model(*wave(200), committee=3, **QUICK)
        endless.train(10**7, until=lambda: endless.trainer.epoch > 20)
        assert endless.committee.count == 1 and pool.submit(abs, -1).result(30) == 1


def test_it_does_not_queue_behind_other_work(monkeypatch):
    expected = states(committee(size=3))
    with WorkerPool(2) as pool:
        monkeypatch.setattr("mlpstudio.workers.pool.USUAL_WORKERS", 2)
        monkeypatch.setattr("mlpstudio.workers.pool._shared", pool)
        monkeypatch.setattr("mlpstudio.workers.pool.WORTH_PROCESSES", 0)
        others = [pool.submit(time.sleep, 60) for _ in range(2)]
        assert_array_equal(states(committee(size=3)), expected)
        assert not any(each.done() for each in others)
        with pool._lock:  # the stopped calls cannot end meanwhile
            pool.stop(others)
            assert not pool.is_full


@pytest.mark.parametrize("rows", [2, 4, 12, 30])
def test_a_tiny_table_makes_a_committee_too(rows):
    model = committee(*wave(rows), epochs=1, size=7)
    assert model.committee.count == 7 and np.isfinite(model.predict(wave(3)[0])).all()


@pytest.mark.parametrize("size", [0, -1, 2.5, 51, "many"])
def test_a_bad_size_is_refused(size):
    with pytest.raises(StudioError, match="committee"):
        Model("xor", committee=size)


def test_the_command_line_trains_one_and_predicts_with_its_range(tmp_path, capsys):
    table, network = str(tmp_path / "wave.csv"), str(tmp_path / "c.mlp")
    np.savetxt(table, np.column_stack(wave(200)), delimiter=",", header="a,b,c,y", comments="")
    arguments = ["--committee", "3", "--epochs", "2", "--hidden", "8", "--json", "-o", network]
    assert run(["train", table, *arguments], None) == 0
    report, model = json.loads(capsys.readouterr().out), load(network)
    assert report["committee"] == 3
    assert report["validation"]["r2"] == pytest.approx(
        evaluate(model, model.split.validation).score, abs=1e-5
    )
    assert run(["predict", network, table], None) == 0
    first = next(csv.DictReader(capsys.readouterr().out.splitlines()))
    _, disagreement, _, low, high = model.uncertainty(table)
    written = [first[name] for name in ("90% range low", "90% range high", "disagreement")]
    assert list(map(float, written)) == [low[0], high[0], disagreement[0]]


def test_an_estimator_trains_one():
    estimators = pytest.importorskip("mlpstudio.estimators")
    fitted = estimators.Regressor(committee=3, epochs=2, hidden=(4,)).fit(*wave(60))
    assert fitted.model_.committee.count == 3


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_the_disagreement_is_in_the_targets_units_however_extreme(unit):
    x, noise = np.random.default_rng(0).normal(size=(2, 60))

    def disagreement(y):
        model = Model({"x": x, "y": y}, target="y", hidden=(4,), committee=2)
        model.train(1)
        return model.uncertainty({"x": [0.5]}).disagreement

    assert disagreement((x + noise) * unit) / unit == pytest.approx(disagreement(x + noise), 1e-3)
