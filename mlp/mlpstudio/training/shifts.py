"""Small random moves of the training pictures, which teach a network that place is not shape."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mlpstudio.arrays import Array, random_stream


class Shifts:
    """A picture's move follows from the seed, the epoch and its row alone. So there is no state to
    save, a continued run is exact, and Backprop can foresee the next batch."""

    def __init__(self, shape: tuple[int, ...], count: int, seed: int) -> None:
        self._shape, self._count, self._seed = shape, count, seed
        self._drawn: tuple[int, Array] | None = None

    def moves(self, rows: Array, epoch: int, most: float) -> Array:
        """Shape (rows, 2): whole pixels down and to the right."""
        drawn = self._drawn
        if drawn is None or drawn[0] != epoch:
            random = random_stream(self._seed, "shifts", epoch)
            drawn = self._drawn = epoch, random.uniform(-1, 1, (self._count, 2))
        moves: Array = np.rint(drawn[1][rows] * most).astype(int)
        return moves

    def apply(self, x: Array, rows: Array, epoch: int, most: float) -> Array:
        """`x` has one picture in each row. What comes in from outside repeats its edge."""
        (height, width), margin = self._shape[:2], round(most + 0.5)
        padded = _padded(x.reshape(len(x), height, width, -1), margin)
        windows = sliding_window_view(padded, (height, width, padded.shape[3]), axis=(1, 2, 3))
        top, left = (margin - self.moves(rows, epoch, most)).T
        shifted: Array = windows[np.arange(len(x)), top, left, 0].reshape(len(x), -1)
        return shifted


def _padded(pictures: Array, margin: int) -> Array:
    """As `np.pad(mode="edge")`, whose bookkeeping takes longer than a batch's copy."""
    count, height, width, channels = pictures.shape
    padded = np.empty((count, height + 2 * margin, width + 2 * margin, channels), pictures.dtype)
    middle = padded[:, margin:-margin]
    middle[:, :, margin:-margin] = pictures
    middle[:, :, :margin], middle[:, :, -margin:] = pictures[:, :, :1], pictures[:, :, -1:]
    padded[:, :margin], padded[:, -margin:] = middle[:, :1], middle[:, -1:]
    return padded
