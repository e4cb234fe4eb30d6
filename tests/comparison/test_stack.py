"""A member of a stack against the same trainer run alone."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio import Layer, Network, Trainer
from mlpstudio.comparison.stack import trainer as stack
from mlpstudio.nn.activations import ACTIVATIONS
from mlpstudio.nn.losses import LOSSES
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio.training.stopping import Stopping
from support import noisy_rows


def member(seed, rows=40, hidden="tanh", output="identity", units=1, dropout=0.0, **settings):
    dtype = settings.pop("dtype", "float64")
    layers = [Layer(5, hidden, dropout=dropout), Layer(4, hidden), Layer(units, output)]

    def examples(count, seed):
        x, y = noisy_rows(count, seed)
        return x, y if output == "identity" else (y > 0) * 1 + (y > 1) * (units > 2)

    settings = {"batch_size": 8, "learning_rate": 0.02, "seed": seed} | settings
    validation = examples(11 + seed % 2, 100 + seed)
    network = Network(3, layers, seed, dtype)
    return Trainer(network, *examples(rows, seed), validation=validation, **settings)


@pytest.fixture
def stack_sizes(monkeypatch):
    sizes = []

    class Counted(stack.Stack):
        def __init__(self, trainers):
            sizes.append(len(trainers))
            super().__init__(trainers)

    monkeypatch.setattr(stack, "Stack", Counted)
    return sizes


def assert_like(one, alone, tolerance=1e-9):
    assert (one.history.stop, one.epoch) == (alone.history.stop, alone.epoch)
    assert one.history.best_epoch == alone.history.best_epoch
    for part in (
        lambda trainer: trainer.history.table,
        lambda trainer: trainer.network.parameters,
        lambda trainer: trainer.timeline.latest.best.state,
        lambda trainer: trainer.progress.optimizer.memory,
    ):
        assert_allclose(part(one), part(alone), rtol=tolerance, atol=tolerance)


@pytest.fixture
def check(stack_sizes):
    def both_ways(make, count=4, tolerance=1e-9, **rules):
        rules = {"epochs": 6} | rules
        together = [make(index) for index in range(count)]
        finished = list(stack.fit_together(together, Stopping(**rules)))
        assert sorted(map(id, finished)) == sorted(map(id, together))
        assert stack_sizes
        for index, one in enumerate(together):
            alone = make(index)
            alone.fit(**rules)
            assert_like(one, alone, tolerance)
        return together

    return both_ways


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_every_activation(check, activation):
    check(lambda k: member(k, hidden=activation))


@pytest.mark.parametrize(
    ("loss", "output"),
    [
        (loss.key, output)
        for loss in LOSSES.values()
        for output in ("identity", "sigmoid", "softmax")
        if loss.accepts(output)
    ],
)
def test_every_loss(check, loss, output):
    check(lambda k: member(k, loss=loss, output=output, units=3 if output == "softmax" else 1))


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-9), ("float32", 2e-4)])
def test_members_differ_in_rate_penalty_and_schedule(check, optimizer, dtype, tolerance):
    def make(k):
        own = {"learning_rate": 0.004 * (k + 1), "l1": 0.01 * (k % 2), "l2": 0.02 * k}
        own |= {"schedule": ["constant", "step", "cosine"][k % 3], "shuffle": k != 1}
        return member(k, optimizer=optimizer, schedule_epochs=3, dtype=dtype, **own)

    check(make, tolerance=tolerance)


@pytest.mark.parametrize("batch_size", [None, 7, 8, 40, 100])
def test_members_differ_by_a_row_under_dropout(check, batch_size):
    check(lambda k: member(k, 40 + k % 2, dropout=0.3, batch_size=batch_size, optimizer="adam"), 6)


@pytest.mark.parametrize("rule", [{"patience": 3}, {"min_change": 0.002}])
def test_each_member_stops_by_itself(check, stack_sizes, rule):
    members = check(lambda k: member(k, optimizer="adam", dropout=0.1), 7, epochs=60, **rule)
    assert len({one.history.epochs for one in members}) > 3
    assert stack_sizes[0] == 7


def test_a_diverging_member_harms_no_other(check):
    rates = [0.02, 1e30, 0.01, 3.0, 0.02]
    members = check(lambda k: member(k, hidden="identity", learning_rate=rates[k]), 5)
    diverged = [one.history.stop_reason == "diverged" for one in members]
    assert diverged == [False, True, False, True, False]


def test_unlike_trainers_are_sorted_into_stacks(check, stack_sizes):
    check(lambda k: member(k, hidden=["tanh", "relu", "sine"][k // 3]), 7)
    assert stack_sizes == [3, 3]


@pytest.mark.parametrize("questions", range(8, 14))
def test_a_paused_member_continues_alone(questions):
    members = [member(k, optimizer="adam", dropout=0.2) for k in range(3)]
    asked = itertools.count()
    assert not list(stack.fit_together(members, Stopping(), lambda: next(asked) > questions))
    for k, one in enumerate(members):
        assert 0 < one.epoch < 4
        one.fit(5 - one.history.epochs)
        alone = member(k, optimizer="adam", dropout=0.2)
        alone.fit(5)
        assert_like(one, alone)


def test_no_epochs_leaves_the_starting_weights():
    members = list(stack.fit_together([member(k) for k in range(3)], Stopping(epochs=0)))
    assert [one.history.epochs for one in members] == [0, 0, 0]
    assert np.array_equal(members[2].network.parameters, member(2).network.parameters)
