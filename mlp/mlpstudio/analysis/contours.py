"""Lines of equal height, by marching squares over all cells at once."""

import numpy as np

from mlpstudio.arrays import Array

MAX_BORDERS = 12
UNDECIDED = 1e-4  # chances that vary less over a whole plane would give a border of rounding errors


def contour_segments(across: Array, up: Array, heights: Array, levels: Array) -> Array:
    """Points (x, y), of which each successive two are one segment. `heights` is (up, across)."""
    found = [np.zeros((0, 2))]
    for level in levels:
        above = heights > level
        first, others = above[:-1, :-1], (above[:-1, 1:], above[1:, 1:], above[1:, :-1])
        row, column = np.nonzero(np.any(first != others, axis=0))
        # Each crossed cell's corners in turn, so that each with the next one makes a side.
        rows, columns = np.add.outer(row, [0, 0, 1, 1]), np.add.outer(column, [0, 1, 1, 0])
        starts = np.stack([across[columns], up[rows], heights[rows, columns]], axis=-1)
        ends = np.roll(starts, -1, axis=1)
        # A cell has an even number of crossed sides, so its crossings pair up by themselves.
        crossed = (starts[..., 2] > level) != (ends[..., 2] > level)
        start, end = starts[crossed], ends[crossed]
        share = (level - start[:, 2:]) / (end[:, 2:] - start[:, 2:])
        found.append(start[:, :2] + share * (end[:, :2] - start[:, :2]))
    return np.concatenate(found)


def class_borders(chances: Array, across: tuple[float, float], up: tuple[float, float]) -> Array:
    """Where the likeliest class changes, as segments. `chances` is (up, across, classes), at the
    centres of equal cells that fill those ranges."""
    y, x = (
        low + (high - low) * (np.arange(count) + 0.5) / count
        for (low, high), count in zip((up, across), chances.shape)
    )
    found = [np.zeros((0, 2))]
    # The last winner's border is made of the others' borders.
    for winner in np.unique(chances.argmax(axis=2))[:-1][:MAX_BORDERS].tolist():
        lead = chances[:, :, winner] - np.delete(chances, winner, axis=2).max(axis=2)
        if np.ptp(lead) > UNDECIDED:
            found.append(contour_segments(x, y, lead, np.zeros(1)))
    return np.concatenate(found)
