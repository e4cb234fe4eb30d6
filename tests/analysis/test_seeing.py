"""What a network sees in pictures, against finite differences and plain algebra."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlpstudio import Model, StudioError, decode, encode, explain, fool
from mlpstudio.analysis.baselines import Baselines
from mlpstudio.analysis.metrics import evaluate
from mlpstudio.analysis.pictures.averages import average_picture, class_averages
from mlpstudio.analysis.pictures.codes import copy_errors
from mlpstudio.analysis.pictures.evidence import reliance
from mlpstudio.data.pictures.pixels import picture_dataset


def coloured(classes=3):
    """4 × 5 pictures of noise, in which the class brightens one channel of the top left pixel."""
    x, y = np.random.default_rng(0).integers(0, 120, (120, 4, 5, 3)), np.arange(120) % classes
    x[np.arange(120), 0, 0, y] = 255
    return picture_dataset(x.astype(np.uint8), np.array(["red", "green", "blue"])[y], "spots")


def trained(data, epochs=3, **options):
    model = Model(data, **options)
    model.train(epochs)
    return model


def log_odds(model, rows, label):
    chances = model.answers(rows, model.active_network("float64"))
    own = np.array(model.dataset.class_names) == str(label)
    return np.log(chances[:, own].sum(axis=1) / chances[:, ~own].sum(axis=1))


SMOOTH = {"activation": "tanh", "shift": 0, "warp": 0}
MODELS = {
    "grey": lambda: trained("digits", hidden=(12,), **SMOOTH),
    "each pixel scaled alone": lambda: trained("digits", hidden=(), shared_scale=False, **SMOOTH),
    "ramps": lambda: trained(coloured(), hidden=(6,), shared_scale=False, ramps=4, **SMOOTH),
    "two classes": lambda: trained(coloured(2), hidden=(6,), **SMOOTH),
    "batch norm, skips": lambda: trained(
        coloured(), hidden=(60, 60), norm="batch", residual=True, **SMOOTH
    ),
    "layer norm": lambda: trained(coloured(), hidden=(8,), norm="layer", **SMOOTH),
}


@pytest.mark.parametrize("name", MODELS)
def test_attributions_agree_with_finite_differences_and_add_up(name):
    model = MODELS[name]()
    picture = model.dataset.x[5] + 0.123  # off the corners of any ramps
    nudges = 1e-4 * np.eye(len(picture))
    for label in model.dataset.schema.classes[:2]:
        why = explain(model, picture, label)
        above, below = (log_odds(model, picture + side * nudges, label) for side in (1, -1))
        slopes = (above - below) / 2e-4
        assert_allclose(why.slopes.ravel(), slopes, atol=1e-4 * np.abs(slopes).max())
        ends = log_odds(model, np.array([picture, average_picture(model)]), label)
        assert_allclose([why.evidence, why.usual_evidence], ends, atol=1e-3)
        assert why.votes.sum() == pytest.approx(ends[0] - ends[1], abs=0.02 * abs(why.votes).sum())
    assert explain(model, picture).label == model.predict([picture])[0]


def test_the_one_telling_pixel_gets_the_votes():
    model = trained(coloured(), 30, shift=0, warp=0)
    votes = explain(model, model.dataset.x[0].reshape(4, 5, 3)).votes
    sway = reliance(model, model.split.validation)
    assert votes.shape == sway.shape == (4, 5)
    assert votes.argmax() == sway.argmax() == 0
    assert class_averages(model.dataset)[:, :3].argmax(axis=1).tolist() == [2, 1, 0]


def test_fooling_takes_the_weakest_change_and_keeps_within_it():
    model = trained("digits", 10, hidden=(32,))
    picture = model.dataset.x[3]
    assert model.predict([picture])[0] == 3
    for into in 8, 5:
        made = fool(model, picture, into)
        assert made.fooled and model.predict([made.picture.ravel()])[0] == made.answer == into
        assert 0 < np.abs(made.change).max() <= made.strength * 16 + 1e-9
        assert made.picture.min() >= 0 and made.picture.max() <= 16
        assert_allclose((made.picture - made.change).ravel(), picture, atol=1e-9)
        assert not fool(model, picture, into, made.strength - 0.005).fooled
    assert fool(model, picture, 3).strength == 0


def test_an_autoencoder_is_its_two_halves_and_is_judged_over_all_pixels():
    model = trained("digits", autoencoder=True, hidden=(16, 2, 16))
    rows = model.split.validation
    x = model.dataset.x[rows].astype(float)
    codes = encode(model, x.reshape(-1, 8, 8))
    assert codes.shape == (len(rows), 2)
    assert_allclose(decode(model, codes).reshape(x.shape), model.predict(x), atol=1e-3)
    assert decode(model, [0, 0]).shape == (1, 8, 8)

    scores = evaluate(model, rows)
    squares = np.square(x - model.predict(x))
    assert scores.score == pytest.approx(1 - squares.mean() / x.var(axis=0).mean(), abs=1e-4)
    assert scores.score == pytest.approx(model.results().validation.score, abs=1e-3)
    errors, sevens = (
        copy_errors(scores, model.dataset.labelled),
        model.dataset.labelled.y[rows] == 7,
    )
    assert errors.by_class[7] == pytest.approx(squares[sevens].mean() ** 0.5, abs=1e-3)

    train = model.dataset.x[model.split.train].astype(float)
    mean = train.mean(axis=0)
    axes = np.linalg.svd(train - mean, full_matrices=False)[2][:2]
    assert_allclose(
        Baselines(model).linear_answers(x), (x - mean) @ axes.T @ axes + mean, atol=0.05
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: explain(Model("iris"), [1, 2, 3, 4]), "sorts pictures"),
        (lambda: explain(Model("digits"), np.zeros((9, 9))), r"shape \(8, 8\)"),
        (lambda: fool(Model("digits"), np.zeros(64), "cat"), "no class 'cat'"),
        (lambda: fool(Model("digits"), np.zeros(64), 1, strength=7), "from 0 to 1"),
        (lambda: decode(Model("digits"), [0, 0]), "needs an autoencoder"),
        (lambda: decode(Model("digits", autoencoder=True), [0, 0]), "needs 16 values"),
    ],
)
def test_what_cannot_be_done_is_refused(call, message):
    with pytest.raises(StudioError, match=message):
        call()
