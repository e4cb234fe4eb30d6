"""Whether a table is a smooth curve with little noise, such as a calibration."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.scaling import Scaling

MAX_INPUTS = 6
TRIAL_ROWS = 250
WIDTHS, RIDGES = (0.15, 0.6, 2.5), (1e-4, 1e-2, 0.3)
NOISE = 0.03  # the most of the variance that such a curve leaves unexplained


def is_smooth(dataset: Dataset, rows: Array) -> bool:
    """A trial on some of these rows: kernel ridge regression answers each from the others."""
    inputs = dataset.schema.inputs
    if dataset.classifies or len(inputs) > MAX_INPUTS or any(c.kind != "number" for c in inputs):
        return False
    some = rows[:: len(rows) // TRIAL_ROWS + 1]
    x, y = np.asarray(dataset.x[some], float), dataset.y[some]
    if np.isnan(x).any():
        return False
    x, y = (Scaling.fit(values, True).apply(values) for values in (x, y))
    distances = np.square(x[:, None] - x).mean(axis=2)
    return any(_unexplained(np.exp(-distances / width**2), y) < NOISE for width in WIDTHS)


def _unexplained(kernel: Array, y: Array) -> float:
    """A row's error when it is left out is its coefficient over its entry on the diagonal."""
    inverses = (np.linalg.inv(kernel + ridge * np.eye(len(y))) for ridge in RIDGES)
    return min(float(np.square(each @ y / each.diagonal()[:, None]).mean()) for each in inverses)
