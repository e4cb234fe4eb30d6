"""Finds copies of a row, and tells them from rows that are equal by chance."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset

CHUNK_VALUES = 2**16
BY_CHANCE = 0.05  # a row that chance would repeat this often is no copy
COMMON = 0.05  # a row that makes up this much of a table is a usual state, such as all zeros
MOST_DISAGREEING = 0.2  # of the repeats. With other targets, they are separate observations.


def originals(x: Array) -> Array:
    """For each row, the first row with the same inputs."""
    factors = np.random.default_rng(0).integers(2**64, size=x.shape[1], dtype=np.uint64) | 1
    hashes, step = np.empty(len(x), np.uint64), CHUNK_VALUES // x.shape[1] + 1
    for start in range(0, len(x), step):
        values = np.asarray(x[start : start + step], float) + 0.0  # −0 becomes 0
        values[np.isnan(values)] = np.inf
        bits = values.view(np.uint64)
        bits ^= bits >> 33  # round numbers differ only in their highest bits
        hashes[start : start + step] = (bits * factors).sum(axis=1)
    _, first, codes = np.unique(hashes, return_index=True, return_inverse=True)
    found: Array = first[codes]
    return found


def suspect_originals(dataset: Dataset) -> Array:
    """As `originals`, but a row is its own if the inputs take so few values that it may well
    repeat another by chance."""
    rows, original = np.arange(len(dataset)), originals(dataset.x)
    repeats = np.flatnonzero(original != rows)
    # How many rows would equal each of these, if the columns had nothing to do with one another.
    expected = np.full(len(repeats), float(len(rows)))
    counts = np.bincount(original)[original[repeats]]
    limit = np.where(counts > max(len(rows) * COMMON, 20), 0, BY_CHANCE * counts / 2)
    combinations = 1.0
    for column in np.asarray(dataset.x).T:
        many = combinations > len(rows) ** 2
        if not len(repeats) or (many and (expected < limit)[limit > 0].all()):
            break
        _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
        expected *= counts[codes[repeats]] / len(rows)
        combinations = min(combinations * len(counts), 1e300)
    suspects = repeats[expected < limit]
    y = dataset.y.reshape(len(rows), -1)
    disagree = (y[suspects] != y[original[suspects]]).any(axis=1)
    if combinations > len(rows) ** 2 / 100 and disagree.sum() <= MOST_DISAGREEING * len(suspects):
        rows[suspects] = original[suspects]
    return rows
