import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mlpstudio import Layer, Network, Trainer
from support import assert_one_sentence, line, noisy_rows, regression_trainer


def walker(**options):
    """Its bias is 1, 2, 3, ... after each epoch, so its validation loss is lowest at epoch 5."""
    settings = {"loss": "absolute_error", "learning_rate": 1, "validation": ([0], [5])}
    return Trainer(line(), [0], [100], **(settings | options))


def test_the_epoch_limit_counts_on_from_the_last_call():
    trainer = walker()
    trainer.fit(3)
    history = trainer.fit(4)
    assert (history.epochs, history.stop_reason) == (7, "epoch_limit")
    assert "7 epochs" in history.stop.message


def test_it_converges_at_the_first_change_under_the_threshold():
    # The error halves in each epoch, so the losses are 64, 16, 4, 1, 0.25.
    history = Trainer(line(), [0], [8], learning_rate=0.25).fit(100, min_change=1)
    assert (history.epochs, history.stop_reason) == (4, "converged")


def test_a_large_rise_in_the_loss_is_not_convergence():
    history = Trainer(line(), [0], [8], learning_rate=1.1).fit(3, min_change=1)
    assert history.stop_reason == "epoch_limit"


def test_patience_runs_out_that_many_epochs_after_the_best_and_keeps_its_weights():
    trainer = walker()
    history = trainer.fit(100, patience=3)
    assert (history.epochs, history.best_epoch, history.stop_reason) == (8, 5, "patience")
    assert "validation loss has not improved since epoch 5" in history.stop.message
    assert trainer.best_network().layers[0].biases.item() == 5
    assert trainer.network.layers[0].biases.item() == 8


def test_patience_starts_afresh_after_running_out():
    trainer = walker()
    trainer.fit(100, patience=3)
    assert trainer.fit(100, patience=3).epochs == 11


def test_a_pause_does_not_renew_patience():
    trainer = walker()
    history = trainer.fit(100, patience=3, until=lambda: trainer.epoch == 7)
    assert (history.epochs, history.stop_reason) == (7, "paused")
    assert trainer.fit(100, patience=3).epochs == 8


def test_without_validation_rows_patience_watches_the_training_loss():
    history = walker(validation=None, learning_rate=0).fit(100, patience=2)
    assert (history.epochs, history.best_epoch) == (2, 0)
    assert "training loss" in history.stop.message


def test_the_best_weights_are_kept_with_no_stopping_rule():
    trainer = walker()
    assert trainer.fit(20).best_epoch == 5
    assert trainer.evaluate(trainer.best_network())[1].loss == 0


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("batch_size", [1, None])
def test_a_rate_of_10_stops_names_the_epoch_and_cause_and_keeps_good_weights(batch_size, dtype):
    trainer = regression_trainer(dtype=dtype, batch_size=batch_size)
    trainer.fit(5)
    good = trainer.network.parameters.copy()
    trainer.learning_rate = 10
    history = trainer.fit(100)
    assert history.stop_reason == "diverged"
    assert history.epochs < 10
    assert any(f"epoch {history.epochs + ahead}:" in history.stop.message for ahead in (0, 1))
    assert "learning rate 10 " in history.stop.message
    assert_one_sentence(history.stop.message)
    assert np.isfinite(history.table).all()
    assert trainer.evaluate()[0].loss == pytest.approx(history.train_loss[-1])
    assert_array_equal(trainer.best_network().parameters, good)


def test_overflow_while_stepping_by_batch_falls_back_to_the_last_epoch():
    trainer = regression_trainer(dtype="float32", batch_size=1, learning_rate=1e6)
    start = trainer.network.parameters.copy()
    reasons = [trainer.step_batch().stop_reason]
    while reasons[-1] == "paused":
        reasons.append(trainer.step_batch().stop_reason)
    assert (reasons[-1], trainer.epoch) == ("diverged", 0)
    assert_array_equal(trainer.network.parameters, start)


def test_a_lower_rate_revives_a_run_that_overflowed():
    trainer = regression_trainer(dtype="float32", optimizer="momentum", batch_size=1, l2=0.01)
    trainer.learning_rate = 1e4
    assert trainer.fit(5).stop_reason == "diverged"
    trainer.learning_rate = 0.003
    history = trainer.fit(20)
    assert history.stop_reason == "epoch_limit"
    assert history.train_loss[-1] < history.train_loss[0]


def test_a_loss_that_grows_slowly_but_without_end_is_divergence():
    history = Trainer(line(), [0], [8], learning_rate=1.02).fit(150)
    assert history.stop_reason == "diverged"


def divergence_message(x, y, **settings):
    history = Trainer(Network(3, [Layer(5, "relu"), Layer(1)]), x, y, **settings).fit(200)
    assert history.stop_reason == "diverged"
    return history.stop.message


def test_a_rate_of_0_3_with_l2_of_10_points_at_the_penalty_too():
    message = divergence_message(*noisy_rows(), learning_rate=0.3, l2=10)
    assert "L2 penalty 10" in message
    assert "learning rate 0.3" in message


def test_a_huge_rate_on_clean_data_does_not_blame_the_data():
    message = divergence_message(*noisy_rows(), learning_rate=1e6)
    assert "learning rate" in message
    assert not any(word in message for word in ("file", "data", "values", "missing", "penalty"))


def test_a_usual_rate_on_large_values_suggests_scaling():
    x, y = noisy_rows()
    assert "scale them" in divergence_message(1000 * x, y, learning_rate=0.01)
