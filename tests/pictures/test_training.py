import os
import runpy
from pathlib import Path

import numpy as np
import pytest

from mlpstudio import Model, StudioError, load, save, score
from mlpstudio.analysis.baselines import Baselines
from mlpstudio.analysis.trace import NextStep
from mlpstudio.cli.main import run
from mlpstudio.cli.reproduce import reproduction
from mlpstudio.files.exports import export
from picture_files import IMAGES, LABELS
from support import assert_same_run

# MNIST's 10,000 test pictures are not part of the project.
TEST_PICTURES = os.environ.get("MNIST_TEST_IMAGES", "")


@pytest.mark.skipif(not Path(TEST_PICTURES).is_file(), reason="MNIST_TEST_IMAGES names no file")
def test_mnist_reaches_its_mark_with_nothing_touched():
    model = Model("mnist")
    model.train()
    assert score(model, TEST_PICTURES).measures["accuracy"] > 0.965


def test_pixels_share_one_scale_on_which_paper_is_zero():
    for images in IMAGES, 255 - IMAGES:
        x, _ = Model(images, LABELS).prepared(np.arange(200))
        assert np.allclose(np.abs(x), IMAGES.reshape(200, -1) / 255)


def test_runs_on_the_same_pictures_share_their_memory():
    model = Model(IMAGES, LABELS)
    again = model.restarted(model.project.edit({"network.seed": 1}))
    unscaled = model.restarted(model.project.edit({"data.scale": False}))
    assert np.shares_memory(model.trainer.examples.x, again.trainer.examples.x)
    assert unscaled.trainer.examples.x.max() == 255


def test_a_shift_moves_a_picture_whole_and_no_further_than_it_says():
    colour = np.stack([IMAGES, IMAGES // 2, IMAGES // 4], axis=3)[:, 2:-2]
    framed = np.pad(colour, ((0, 0), (3, 3), (3, 3), (0, 0)))
    trainer, found = Model(framed, LABELS, shift=2, warp=0).trainer, set()
    rows = np.arange(100)
    for moved, still in zip(trainer.batch(rows)[0].T, trainer.examples.x):
        [move] = [
            (down - 3, right - 3)
            for down, right in np.ndindex(7, 7)
            if np.array_equal(
                moved, np.roll(still.reshape(30, 34, 3), (down - 3, right - 3), (0, 1)).ravel()
            )
        ]
        found.add(move)
    assert np.abs(list(found)).max() == 2
    assert len(found) > 18
    before = trainer.batch(rows)[0]
    trainer.step_epoch()
    assert not np.array_equal(before, trainer.batch(rows)[0])


@pytest.mark.parametrize("design", [{"dropout": 0.1}, {"autoencoder": True, "shift": 1}])
def test_a_shifted_run_continues_exactly(tmp_path, design):
    whole, halves = (Model(IMAGES, LABELS, hidden=(8,), **design) for _ in "ab")
    whole.train(4)
    halves.train(2)
    halves.trainer.step_batch()
    save(halves, tmp_path / "half.mlp")
    (halves := load(tmp_path / "half.mlp")).train(2)
    assert_same_run(whole.trainer, halves.trainer)


def test_backprop_shows_the_step_that_is_really_taken():
    trainer = Model(IMAGES, LABELS, hidden=(8,)).trainer
    for _ in range(12):  # into the second epoch
        step = NextStep(trainer)
        assert not np.array_equal(
            step.inputs_and_deltas(0)[0], trainer.examples.batch(step.rows)[0]
        )
        trainer.step_batch()
        assert np.array_equal(step.new, trainer.network.parameters)


def test_an_autoencoder_can_be_cross_validated_and_repeated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(["cv", "digits", "--autoencoder", "--epochs", "1"], None) == 0
    model = Model("digits", autoencoder=True)
    model.train(1)
    words = reproduction(model).command.split()
    assert run([*words[1:-1], "again.mlp"], None) == 0
    assert_same_run(model.trainer, load("again.mlp").trainer)


def test_what_cannot_be_shifted_or_reproduced_is_refused():
    with pytest.raises(StudioError, match="for pictures"):
        Model("iris", shift=1)
    with pytest.raises(StudioError, match="for pictures"):
        Model("iris", autoencoder=True)
    with pytest.raises(StudioError, match="one scale"):
        Model("digits", shared_scale=False)


@pytest.mark.parametrize("units", [2, 16])
def test_an_autoencoder_does_as_well_as_principal_components(units):
    model = Model("digits", autoencoder=True, hidden=(64, units, 64))
    model.train()
    train, rows = (model.dataset.x[part] for part in model.split[:2])
    mean = train.mean(axis=0)
    axes = np.linalg.svd(train - mean, full_matrices=False)[2][:units]
    linear = np.square((rows - mean) @ axes.T @ axes + mean - rows).mean()
    error = np.square(model.predict(rows) - rows).mean()
    assert error < linear
    assert model.results().validation.score == pytest.approx(1 - error / rows.var(axis=0).mean())


def test_more_components_than_pictures_project_onto_the_pictures():
    model = Model(IMAGES[:20], LABELS[:20], autoencoder=True, hidden=0)
    train, rows = (model.dataset.x[part].astype(float) for part in model.split[:2])
    mean = train.mean(axis=0)
    projected = (rows - mean) @ np.linalg.pinv(train - mean, 1e-8) @ (train - mean) + mean
    assert Baselines(model).linear_answers(rows) == pytest.approx(projected, abs=0.05)


@pytest.mark.parametrize("autoencoder", [False, True])
def test_exports_give_the_programs_answers(tmp_path, autoencoder):
    onnxruntime = pytest.importorskip("onnxruntime")
    colour = np.stack([IMAGES, 255 - IMAGES, IMAGES // 3], axis=3)
    model = Model(colour, LABELS, picture_size=6, hidden=(8,), autoencoder=autoencoder)
    model.train(5)
    rows = model.dataset.x[:20]
    expected = model.predict(rows) if autoencoder else model.probabilities(rows)
    export(model, "python", tmp_path / "net.py")
    script = runpy.run_path(str(tmp_path / "net.py"))
    answers = map(script["predict" if autoencoder else "probabilities"], rows.tolist())
    assert np.allclose([list(each.values()) for each in answers], expected)
    export(model, "onnx", tmp_path / "net.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    answers = session.run(None, {session.get_inputs()[0].name: rows.astype(float)})[-1]
    assert np.allclose(answers, expected, rtol=1e-3, atol=1e-5)
