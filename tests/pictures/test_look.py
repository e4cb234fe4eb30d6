from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw

from handwriting import UNSEEN_STYLES, written
from mlpstudio import Model
from mlpstudio.data.pictures.look import drawn_row, look_of
from picture_files import IMAGES, LABELS


@cache
def trained(name):
    model = Model(name)
    model.train()
    return model


def shares_read_right(names, answers):
    right = np.array([int(name[0]) for name in names]) == answers
    return {name: right[np.array(names) == name].mean() for name in UNSEEN_STYLES}, right.mean()


@pytest.mark.parametrize("data", ["mnist", "digits"])
def test_mouse_handwriting_is_read_right(data):
    model = trained(data)
    names, drawings = zip(*written(UNSEEN_STYLES, 8))
    rows = np.array([drawn_row(model.dataset, strokes) for strokes in drawings])
    by_digit, overall = shares_read_right(names, model.predict(rows))
    assert overall > 0.9
    assert min(by_digit["7"], by_digit["7 crossed"]) > 0.8


def photograph(strokes, random):
    """Thin blue ballpoint on unevenly lit, grainy paper, with a speck."""
    light = np.linspace(150, 235, 480)[None, :, None] + random.normal(0, 3, (440, 480, 1))
    image = Image.fromarray((light * (1, 0.98, 0.92)).astype(np.uint8))
    draw = ImageDraw.Draw(image)
    for stroke in strokes:
        draw.line([(x + 30, y + 20) for x, y in stroke], (30, 40, 120), 3)
    draw.point([(470, 9), (471, 9), (470, 10)], "black")
    return image


@pytest.mark.parametrize("data", ["mnist", "digits"])
def test_photographed_handwriting_is_read_right(data):
    random = np.random.default_rng(0)
    names, drawings = zip(*written(UNSEEN_STYLES, 1, seed=1))
    answers = trained(data).predict([photograph(strokes, random) for strokes in drawings])
    assert shares_read_right(names, answers)[1] > 0.85


def test_a_drawing_takes_the_paper_size_and_place_of_the_training_pictures():
    in_a_corner = np.pad(255 - IMAGES, ((0, 0), (0, 12), (0, 12)), constant_values=255)
    dataset = Model(in_a_corner, LABELS).dataset
    ink = 255 - drawn_row(dataset, [[(900, 0), (905, 700)]]).reshape(40, 40)
    down, across = np.nonzero(ink > 100)
    assert np.ptp(down) + 1 == pytest.approx(20, abs=1)
    assert (down.mean(), across.mean()) == pytest.approx((14, 14), abs=1)
    assert (drawn_row(dataset, []) == 255).all()
    for odd in [[(5, 5)]], [[(0, 3), (80, 3)]], [[], [(1, 1), (1, 1)]]:
        assert 0 <= drawn_row(dataset, odd).min() < 100


def test_photographs_are_only_resized():
    photos = np.random.default_rng(0).integers(256, size=(20, 8, 8, 3), dtype=np.uint8)
    look = look_of(Model(photos, LABELS[:20]).dataset)
    assert np.array_equal(look.fitted(Image.fromarray(photos[0])), photos[0].ravel())
