"""A long table's training curve comes from a sample, and its reported results do not."""

import numpy as np
import pytest

from mlpstudio.training.measuring.monitor import CURVE_ROWS, LONG_TABLE
from support import assert_same_run, noisy_rows, regression_trainer


def exact_loss(network, count):
    x, y = noisy_rows(count)
    return np.square(network.predict(x) - y).mean()


def test_the_curve_is_exact_up_to_the_limit():
    trainer = regression_trainer(LONG_TABLE)
    assert trainer.fit(1).train_loss[1] == pytest.approx(exact_loss(trainer.network, LONG_TABLE))


def test_beyond_it_only_the_curve_is_sampled():
    count = LONG_TABLE + 1
    trainer, paused = (regression_trainer(count, batch_size=2000) for _ in range(2))
    curve, summary = trainer.fit(2).train_loss, trainer.summary()
    exact = exact_loss(trainer.network, count)
    assert trainer.monitor.curve_examples.count == CURVE_ROWS
    assert curve[-1] != pytest.approx(exact) and curve[-1] == pytest.approx(exact, rel=0.15)
    assert [summary.last_loss, trainer.evaluate()[0].loss] == pytest.approx([exact] * 2)
    assert summary.first_loss == pytest.approx(exact_loss(summary.first, count))
    while paused.epoch < 2:
        paused.step_batch()
    assert_same_run(paused, trainer)
