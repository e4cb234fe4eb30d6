"""Pictures as a small looping GIF. All frames share one palette, so that nothing flickers."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from mlpstudio.arrays import Array
from mlpstudio.files.guard import Guard

COLOURS = 255  # the last entry stands for "as in the frame before"
FLAT_COLOURS = 16  # the commonest are kept exactly: the background, the text, the classes
UNNOTICED = 6  # a pixel is left alone if no channel is further than this from its new colour
LAST_FRAME_SECONDS = 2.5


def write_gif(
    path: Path,
    guard: Guard,
    pictures: Sequence[Array],
    seconds_each: float,
    report: Callable[[float], object] = lambda share: None,
) -> None:
    """Each picture is uint8 of shape (height, width, 3). `report` may raise, to cancel."""
    frames = _frames(pictures, report)
    durations = [1000 * seconds_each] * (len(pictures) - 1) + [1000 * LAST_FRAME_SECONDS]
    with guard.writing(path) as file:
        next(frames).save(
            file, "GIF", save_all=True, append_images=frames, duration=durations, loop=0
        )


def _frames(pictures: Sequence[Array], report: Callable[[float], object]) -> Iterator[Image.Image]:
    palette = _palette([*pictures[:: max(len(pictures) // 6, 1)], pictures[-1]])
    nearest = np.full(1 << 24, COLOURS, np.uint8)  # by packed colour, filled in as they turn up
    shown = np.zeros(pictures[0].shape[:2], np.uint8)
    for done, picture in enumerate(pictures):
        report(done / len(pictures))
        error = np.abs(palette[shown] - picture)
        worst = np.maximum(np.maximum(error[..., 0], error[..., 1]), error[..., 2])
        colours = _packed(picture)
        new = np.unique(colours[nearest[colours] == COLOURS])
        for start in range(0, len(new), 4096):
            nearest[new[start : start + 4096]] = _closest(new[start : start + 4096], palette)
        wanted = nearest[colours]
        exact = done in (0, len(pictures) - 1)
        # Flat colours are always restored exactly, or whatever moves would leave a faint trail.
        shown = np.where(exact | (worst > UNNOTICED) | (wanted < FLAT_COLOURS), wanted, shown)
        frame = Image.fromarray(shown)
        frame.putpalette(palette.astype(np.uint8).tobytes())
        yield frame


def _packed(picture: Array) -> Array:
    red, green, blue = (picture[..., channel].astype(np.int32) for channel in range(3))
    packed: Array = red << 16 | green << 8 | blue
    return packed


def _unpacked(colours: Array) -> Array:
    return (colours[:, None] >> [16, 8, 0] & 255).astype(np.int16)


def _closest(colours: Array, palette: Array) -> Array:
    entries = palette.astype(np.float32)
    distances = np.square(entries).sum(axis=1) - 2 * np.dot(_unpacked(colours), entries.T)
    indices: Array = distances.argmin(axis=1)
    return indices


def _palette(pictures: Sequence[Array]) -> Array:
    """Colours count by the root of their area, so that small markers keep theirs."""
    sample = np.concatenate([_packed(picture[::2, ::2]).ravel() for picture in pictures])
    colours, counts = np.unique(sample, return_counts=True)
    flat = _unpacked(colours[np.argsort(-counts)[:FLAT_COLOURS]])
    weighted = np.repeat(colours, np.sqrt(counts).astype(int))
    strip = _unpacked(weighted[:: len(weighted) // 8000 + 1]).astype(np.uint8)[None]
    rest = (
        Image.fromarray(strip)
        .quantize(COLOURS - len(flat), Image.Quantize.MAXCOVERAGE, 1)
        .getpalette()
        or []
    )
    entries = np.vstack([flat, np.reshape(rest, (-1, 3))])
    _, first = np.unique(entries, axis=0, return_index=True)
    return entries[np.sort(first)].astype(np.int16)
