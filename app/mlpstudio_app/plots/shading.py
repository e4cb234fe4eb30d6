"""Numbers to colours. A pixel is one uint32, 0xAARRGGBB."""

from functools import cache

import numpy as np
from PySide6.QtGui import QColor, QImage

from mlpstudio.arrays import Array
from mlpstudio_app.theme import theme

LEVELS = 128


@cache
def _ramp(background: str, colour: str, strength: float) -> Array:
    start, end = (np.array(QColor(each).getRgb()) for each in (background, colour))
    mixed = start + np.linspace(0, strength, LEVELS)[:, None] * (end - start)
    pixels: Array = mixed.round().astype(np.uint32) @ np.array([1 << 16, 1 << 8, 1, 1 << 24])
    return pixels.astype(np.uint32)


def _level(shares: Array, levels: int) -> Array:
    # fmax and fmin also turn the NaN of a diverged network into a number.
    level: Array = np.fmin(np.fmax(shares * (levels - 1) + 0.5, 0), levels - 1).astype(np.intp)
    return level


def fading(shares: Array, background: str, colour: str, strength: float = 1.0) -> Array:
    """The background at 0, and the colour at 1."""
    pixels: Array = _ramp(background, colour, strength)[_level(shares, LEVELS)]
    return pixels


def diverging(values: Array, background: str, strength: float = 1.0) -> Array:
    """The negative colour at −1, the background at 0 and the positive colour at 1."""
    below = _ramp(background, theme.colours.negative, strength)
    above = _ramp(background, theme.colours.positive, strength)
    ramp = np.concatenate([below[:0:-1], above])
    pixels: Array = ramp[_level(values * 0.5 + 0.5, len(ramp))]
    return pixels


def in_colour(shades: Array) -> Array:
    """The last axis is red, green and blue, each from 0 to 1."""
    pixels: Array = _level(shades, 256) @ np.array([1 << 16, 1 << 8, 1]) + (255 << 24)
    return pixels.astype(np.uint32)


def by_class(probabilities: Array, background: str, strength: float) -> Array:
    """The likeliest class's colour, as strong as its lead over the next. Classes are the last
    axis."""
    columns = np.moveaxis(probabilities, -1, 0)
    first, second = columns[0], np.zeros_like(columns[0])
    winner = np.zeros(first.shape, np.intp)
    for index, values in enumerate(columns[1:], 1):
        winner[values > first] = index
        second = np.maximum(second, np.minimum(first, values))
        first = np.maximum(first, values)
    ramps = np.array([_ramp(background, colour, strength) for colour in theme.colours.classes])
    pixels: Array = ramps[winner % len(ramps), _level(first - second, LEVELS)]
    return pixels


def to_image(pixels: Array) -> QImage:
    """Row 0 of `pixels` is the bottom of the image, as on a plot's axis."""
    rows = np.ascontiguousarray(pixels[::-1])
    height, width = rows.shape
    return QImage(rows.data, width, height, 4 * width, QImage.Format.Format_RGB32).copy()
