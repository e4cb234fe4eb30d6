"""From pen strokes to a picture like the bundled digits: full height, centred and thickly inked."""

from collections.abc import Sequence

import numpy as np

from mlpstudio.arrays import Array

FINE = 4  # a pixel counts the inked dots in a block of this side, as the digits' own pixels do
PEN = 0.085  # its radius, as a share of the picture's height
NARROWEST, WIDEST = 0.42, 0.52  # of a stroke's middle line, for all but a thin "1"


def picture_from(strokes: Sequence[Sequence[tuple[float, float]]], shape: tuple[int, int]) -> Array:
    """Each pixel's ink from 0 to 1, row by row. Points are (rightward, downward), in any unit."""
    lines = [np.array(stroke) @ [1, 1j] for stroke in strokes if stroke]
    if not lines:
        return np.zeros(shape).ravel()
    starts = np.concatenate([line[: max(len(line) - 1, 1)] for line in lines])
    ends = np.concatenate([line[min(len(line) - 1, 1) :] for line in lines])
    starts, ends = np.split(_fitted(np.concatenate([starts, ends])), 2)
    down, across = ((np.arange(FINE * side) + 0.5) / (FINE * side) for side in shape)
    offsets = (across + 1j * down[:, None])[:, :, None] - starts
    steps = ends - starts
    along = ((offsets * steps.conj()).real / (np.abs(steps) ** 2 + 1e-12)).clip(0, 1)
    inked = np.abs(offsets - along * steps).min(axis=2) <= PEN
    ink: Array = inked.reshape(shape[0], FINE, shape[1], FINE).mean(axis=(1, 3)).ravel()
    return ink


def _fitted(points: Array) -> Array:
    width, height = np.ptp(points.real), np.ptp(points.imag)
    scale = (1 - 2 * PEN + 0.04) / (max(height, 0.6 * width) or 1)
    wanted = width * scale if width * scale < 0.25 else np.clip(width * scale, NARROWEST, WIDEST)
    across = (points.real - points.real.min() - width / 2) * wanted / (width or 1)
    down = (points.imag - points.imag.min() - height / 2) * scale
    fitted: Array = 0.5 + across + 1j * (0.5 + down)
    return fitted
