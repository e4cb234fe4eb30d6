"""Tests of dependence that no scale, skew or wild value can sway."""

import numpy as np

from mlpstudio.arrays import Array

NEIGHBOURS = 3
MOST_NEIGHBOUR_ROWS = 500


def codes_of(values: Array) -> Array:
    """The distinct values, numbered in order. Missing ones share the last number."""
    return np.unique(values, return_inverse=True)[1]


def ranks_of(values: Array) -> Array:
    """Between 0 and 1, with ties averaged."""
    codes = codes_of(values)
    counts = np.bincount(codes)
    ranks: Array = (counts.cumsum() - counts / 2)[codes] / len(values)
    return ranks


def correlation(a: Array, b: Array) -> float:
    a, b = a - a.mean(), b - b.mean()
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) or 1))


def cross_counts(a: Array, b: Array) -> Array:
    """How often each code of `a` meets each code of `b`."""
    rows, columns = a.max() + 1, b.max() + 1
    return np.bincount(a * columns + b, minlength=rows * columns).reshape(rows, columns)


def tell_something(inputs: list[tuple[Array, bool]], target: Array, classify: bool) -> bool:
    """Whether the target depends on these inputs more than chance would have it. Each comes with
    whether it is a category."""
    if not inputs:
        return False
    bar = 3 + np.log(len(inputs)) / 4  # in standard errors; the best of many reaches further
    order, groups = ranks_of(target), _binned(target, classify, 4)
    for values, is_category in inputs:
        trend = abs(correlation(ranks_of(values), order)) * np.sqrt(len(target))
        if max(trend, _association(_binned(values, is_category, 6), groups)) > bar:
            return True
    # Inputs can also tell only together, as those of XOR do.
    rows = min(len(target), MOST_NEIGHBOUR_ROWS)
    x = np.column_stack([ranks_of(values[:rows]) for values, _ in inputs[:20]])
    distances = np.square(x).sum(axis=1) - 2 * (x @ x.T)
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argpartition(NEIGHBOURS)[:, :NEIGHBOURS]
    # Neighbours are often mutual, which makes for half as many independent rows.
    return bool(correlation(order[nearest].mean(axis=1), order[:rows]) * np.sqrt(rows / 2) > bar)


def _binned(values: Array, is_category: bool, bins: int) -> Array:
    """Codes of groups that are large enough to count on."""
    if not is_category:
        return codes_of(np.floor(ranks_of(values) * bins))
    codes = codes_of(values)
    return codes_of(np.where(np.bincount(codes)[codes] < 5, -1, codes))


def _association(a: Array, b: Array) -> float:
    """Pearson's chi-square in standard errors, by the cube root of Wilson and Hilferty."""
    counts = cross_counts(a, b)
    degrees = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    if not degrees:
        return 0.0
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(a)
    chi_square = (np.square(counts - expected) / np.maximum(expected, 1)).sum()
    variance = 2 / (9 * degrees)
    return float((np.cbrt(chi_square / degrees) - 1 + variance) / np.sqrt(variance))
