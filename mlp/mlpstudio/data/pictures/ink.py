"""Ink on paper, from 0 to 1: lifting it off a photograph or a scan, and measuring it."""

from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array

FAINT = 0.15  # of the strongest ink; less is a smudge, a shadow or the grain of the paper
BLANK = 0.08  # of the range from black to white; a picture with less contrast shows nothing


class Marks(NamedTuple):
    """What is drawn on each of some pictures, in pixels."""

    height: Array
    width: Array
    down: Array  # the centre of the ink
    across: Array
    pen: Array  # the width of a stroke

    @classmethod
    def of(cls, ink: Array) -> "Marks":
        """`ink` is (pictures, height, width), and reaches 1 in each."""
        amount = ink.sum(axis=(1, 2))
        down, across = (
            ink.sum(axis=axis) @ (np.arange(ink.shape[3 - axis]) + 0.5) / amount for axis in (2, 1)
        )
        framed = np.pad(ink, ((0, 0), (1, 1), (1, 1)))
        steps = np.diff(framed, axis=1)[:, :, :-1], np.diff(framed, axis=2)[:, :-1]
        pen = 2 * amount / np.hypot(*steps).sum(axis=(1, 2))  # a stroke has two edges
        return cls(_extent(ink.max(axis=2)), _extent(ink.max(axis=1)), down, across, pen)


def _extent(strongest: Array) -> Array:
    """From the first inked line to the last. A faint one counts in part."""
    inked, each = strongest > FAINT, np.arange(len(strongest))
    first, last = inked.argmax(axis=1), inked.shape[1] - 1 - inked[:, ::-1].argmax(axis=1)
    extent: Array = last - first - 1 + strongest[each, first] + strongest[each, last]
    return extent


def lifted(shades: Array) -> Array:
    """The ink of one picture, (height, width, channels) from 0 to 1, whether it is darker or
    lighter than its paper, and however unevenly that was lit. All 0 if it is blank."""
    difference = shades - _paper(shades)
    ink = (difference * np.sign(np.power(difference, 3).sum())).clip(0)
    strength = ink.max(axis=2, keepdims=True)
    if strength.max() < BLANK:
        return np.zeros(ink.shape)
    usual = np.quantile(strength[strength > strength.max() / 3], 0.7)
    clean: Array = ink / (strength + 1e-9) * ((strength / usual - FAINT) / (1 - FAINT)).clip(0, 1)
    return clean


def _paper(shades: Array) -> Array:
    """A smooth surface through the pixels that are not ink."""
    height, width, channels = shades.shape
    y, x = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
    terms = np.stack([np.ones_like(x), x, y, x * x, y * y, x * y], axis=2)
    step = max(min(height, width) // 32, 1)
    known, values = terms[::step, ::step], shades[::step, ::step]
    edge = np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
    paper = np.broadcast_to(np.median(edge, axis=0), values.shape)
    weights = np.zeros((terms.shape[2], channels))
    for _ in range(3):
        distance = np.abs(values - paper).max(axis=2)
        clear = distance <= np.quantile(distance, 0.4) * 2 + 0.02
        weights = np.linalg.lstsq(known[clear], values[clear], rcond=None)[0]
        paper = known @ weights
    surface: Array = terms @ weights
    return surface


def cropped(ink: Array) -> Array:
    """To what is drawn. Specks that stand apart, with a fiftieth of the ink, are not part of it."""

    def span(amounts: Array) -> slice:
        shares = np.cumsum(amounts) / amounts.sum()
        first, last = np.searchsorted(shares, (0.02, 0.98))
        gaps = np.flatnonzero(np.concatenate([[True], amounts == 0, [True]])) - 1
        return slice(gaps[gaps < first].max() + 1, gaps[gaps > last].min())

    strength = ink.max(axis=2) * (ink.max(axis=2) > FAINT)
    return ink[span(strength.sum(axis=1)), span(strength.sum(axis=0))]
