"""The numbers of the two tutorials that the program grew from."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio import Initializer, Layer, Network, Trainer
from mlpstudio.training.penalty import Penalty
from support import network_from, reference

COURSE_FILES = Path(__file__).resolve().parents[2].parent / "shared" / "reference"


def trainer_for(run, x, y, **options):
    settings = {key: run[key] for key in ("loss", "learning_rate", "l2")}
    return Trainer(network_from(run["layers"]), x, y, optimizer="sgd", **settings, **options)


@pytest.mark.parametrize("name", ["xor_softmax", "xor_relu"])
def test_xor_gives_the_losses_that_the_post_prints(name):
    run = reference(name)
    trainer, expected = trainer_for(run, run["x"], run["y"]), run["expected"]
    losses = []
    for epoch in expected["after_epochs"]:
        history = trainer.fit(epoch - trainer.history.epochs)
        losses.append(
            history.train_loss[epoch]
            + Penalty(trainer.network, trainer.settings.l1, trainer.settings.l2).value()
        )
    assert_allclose(losses, expected["loss_plus_penalty"], atol=1e-6, rtol=0)
    assert trainer.fit(run["epochs"] - history.epochs).train_score[-1] == expected["accuracy"]


def test_regression_gives_the_chapters_errors_stopping_epoch_and_weights():
    run = reference("regression_relu")
    trainer, expected = trainer_for(run, run["x"], run["y"]), run["expected"]
    history = trainer.fit(1000, min_change=0.05)
    assert (history.epochs, history.stop_reason) == (147, "converged")
    errors = [expected["initial_sse"], *expected["sse_by_epoch"]]
    assert_allclose(history.train_loss * 2 * 1000, errors, rtol=1e-9)
    final = network_from(expected["final_layers"])
    assert_allclose(trainer.network.parameters, final.parameters, rtol=1e-9)


@pytest.mark.parametrize("fold", range(5))
def test_regression_gives_the_chapters_fold_curves(fold):
    run = reference("regression_relu")
    x, y, held = np.array(run["x"]), np.array(run["y"]), np.arange(1000) // 200 == fold
    history = trainer_for(run, x[~held], y[~held], validation=(x[held], y[held])).fit(100)
    expected = run["expected"]["five_fold"][fold]
    assert_allclose(history.train_loss[1:] * 2 * 800, expected["train_sse"], rtol=1e-9)
    assert_allclose(history.validation_loss[1:] * 2 * 200, expected["validation_sse"], rtol=1e-9)


@pytest.mark.skipif(not COURSE_FILES.is_dir(), reason="the course's IRIS files are not here")
@pytest.mark.parametrize("seed", range(3))
def test_iris_reaches_the_posts_accuracy(seed):
    train, test = (
        np.loadtxt(COURSE_FILES / f"iris_{part}.dat", delimiter=",") for part in ("train", "test")
    )
    tiny = Initializer(kind="normal", deviation=0.01)
    designs = (100, "relu"), (100, "relu"), (3, "softmax")
    history = Trainer(
        Network(4, [Layer(*design, initializer=tiny) for design in designs], seed),
        train[:, :4],
        train[:, 4],
        validation=(test[:, :4], test[:, 4]),
        learning_rate=0.01,
        l2=0.001,
        batch_size=10,
        seed=seed,
    ).fit(1000)
    assert history.train_score[-1] >= 0.97
    assert history.validation_score[-1] >= 0.975
