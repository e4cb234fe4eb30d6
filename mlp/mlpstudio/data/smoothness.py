"""Whether a table is a smooth curve with little noise, such as a calibration."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.scaling import Scaling

MAX_INPUTS = 6
TRIAL_ROWS = 250
WIDTHS, RIDGES = (0.15, 0.6, 2.5), (1e-4, 1e-2, 0.3)
MOST_NOISE = 0.5, 0.03  # over one input, and over several


def noise_about_a_curve(dataset: Dataset, rows: Array) -> float | None:
    """The share of the target's variance that a smooth curve leaves, or None if there is no such
    curve. It is a trial on some of these rows: kernel ridge regression answers each from the rest.
    """
    inputs = dataset.schema.inputs
    if dataset.classifies or len(inputs) > MAX_INPUTS or any(c.kind != "number" for c in inputs):
        return None
    some = rows[:: len(rows) // TRIAL_ROWS + 1]
    x, y = np.asarray(dataset.x[some], float), dataset.y[some]
    if np.isnan(x).any():
        return None
    x, y = (Scaling.fit(values, True).apply(values) for values in (x, y))
    distances = np.square(x[:, None] - x).mean(axis=2)
    noise = min(_unexplained(np.exp(-distances / width**2), y) for width in WIDTHS)
    return noise if noise < MOST_NOISE[len(inputs) > 1] else None


def _unexplained(kernel: Array, y: Array) -> float:
    """A row's error when it is left out is its coefficient over its entry on the diagonal."""
    inverses = (np.linalg.inv(kernel + ridge * np.eye(len(y))) for ridge in RIDGES)
    return min(float(np.square(each @ y / each.diagonal()[:, None]).mean()) for each in inverses)
