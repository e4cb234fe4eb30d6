"""Whether the target is a sum, difference, product or ratio of some inputs, up to rounding."""

from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array

MOST_CANDIDATES = 64
MOST_TERMS = 12
ROWS_PER_TERM = 4
TYPOS = 0.03  # the share of rows that may break the formula
MOST_ERROR = 0.02  # however coarse the rounding, as a share of the target's spread


class Formula(NamedTuple):
    terms: list[int]  # positions among the inputs
    weights: Array  # powers, if it is a product
    is_product: bool
    is_plain: bool  # no constant is added, or multiplies a product

    def written(self, names: list[str]) -> str:
        """Such as `a + b` or `a × b / c`, and nothing if it has other numbers in it."""
        if not self.is_plain or not np.allclose(np.abs(self.weights), 1, atol=0.005):
            return ""
        if self.weights.max() < 0:
            return ""
        up, down = (" × ", " / ") if self.is_product else (" + ", " − ")
        rising = [name for name, weight in zip(names, self.weights) if weight > 0]
        falling = [name for name, weight in zip(names, self.weights) if weight < 0]
        return down.join([up.join(rising), *falling])


def formula_for(y: Array, x: Array) -> Formula | None:
    """`x` is (rows, inputs), with NaN for a missing value."""
    if not x.shape[1]:
        return None
    return _fit(y, x, False) or _fit(y, x, True)


def _fit(y: Array, x: Array, is_product: bool) -> Formula | None:
    """A product is a sum of logarithms."""
    written = np.column_stack([x, y])
    values = np.log(np.abs(written)) if is_product else written.copy()
    values[~np.isfinite(values)] = np.nan
    rows = ~np.isnan(values[:, -1])
    written, values = written[rows], values[rows]
    if len(np.unique(values[:, -1])) < 2 * ROWS_PER_TERM:
        return None
    terms = _likely_terms(values[:, :-1], values[:, -1])
    while terms:
        complete = ~np.isnan(values[:, terms]).any(axis=1)
        if np.count_nonzero(complete) < max(len(x) / 4, ROWS_PER_TERM * (len(terms) + 1)):
            terms.remove(max(terms, key=lambda term: np.isnan(values[:, term]).sum()))
            continue
        known = values[complete][:, [*terms, -1]]
        weights, errors, strengths = _trimmed_fit(known[:, :-1], known[:, -1])
        spread = np.subtract(*np.quantile(known[:, -1], [0.9, 0.1]))
        if not np.median(errors) < MOST_ERROR * spread:
            return None
        if strengths.min() < 5:
            del terms[strengths.argmin()]
            continue
        cells = written[complete][:, [*terms, -1]]
        rounding = np.array([_last_place(column) for column in cells.T]) / 2
        slack = rounding / np.abs(cells) if is_product else rounding
        allowed = 1.5 * slack @ np.abs([*weights[:-1], 1]) + 1e-5 * spread
        if not 1 < len(terms) <= MOST_TERMS or np.mean(errors > allowed) > TYPOS:
            return None
        # Errors as small as the rounding can be chance, unless they are far below the spread.
        if np.median(errors) > MOST_ERROR * spread / 4:
            return None
        order = np.argsort(terms)
        is_plain = abs(weights[-1]) < (0.01 if is_product else 0.005 * spread)
        return Formula(sorted(terms), weights[order], is_product, bool(is_plain))
    return None


def _likely_terms(x: Array, y: Array) -> list[int]:
    """Forward selection: each step takes the input that explains most of what is left."""
    known = ~np.isnan(x)
    x = np.where(known, x, 0)
    x = np.where(known, x - x.sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    x /= np.maximum(np.linalg.norm(x, axis=0), 1e-300)
    left, sizes = y - y.mean(), np.ones(x.shape[1])
    floor, terms, basis = 1e-20 * (left @ left), list[int](), np.empty((len(y), 0))
    gains = []
    for _ in range(min(MOST_CANDIDATES, x.shape[1], len(y) // ROWS_PER_TERM - 1)):
        scores = np.where(sizes > 1e-10, np.square(left @ x) / sizes, 0)
        if left @ left <= floor or not scores.max() > 0:
            break
        terms.append(int(scores.argmax()))
        new = x[:, terms[-1]] - basis @ (x[:, terms[-1]] @ basis)
        new /= np.linalg.norm(new)
        gains.append(scores.max() / (left @ left))
        left, sizes = left - new * (new @ left), sizes - np.square(new @ x)
        basis = np.column_stack([basis, new])
    # Whatever came after the last real gain only fits noise.
    real = np.flatnonzero(np.array(gains) > min(12 / len(y), 0.5))
    return terms[: real.max(initial=-1) + 1]


def _trimmed_fit(x: Array, y: Array) -> tuple[Array, Array, Array]:
    """Least squares without the worst rows. Gives the weights and then the constant, every row's
    error, and each weight in standard errors."""
    centre, scale = x.mean(axis=0), x.std(axis=0) + 1e-300
    design = np.column_stack([(x - centre) / scale, np.ones(len(x))])
    kept, errors = np.arange(len(y)), y
    for _ in range(3):
        inverse = np.linalg.pinv(design[kept].T @ design[kept], 1e-13, hermitian=True)
        weights = inverse @ (y[kept] @ design[kept])
        errors = np.abs(design @ weights - y)
        kept = errors.argsort()[: len(y) - int(np.ceil(TYPOS * len(y)))]
    noise = max(np.sqrt(np.mean(np.square(errors[kept]))), 1e-6 * y.std())
    strengths = np.nan_to_num(np.abs(weights) / (noise * np.sqrt(inverse.diagonal())))
    slopes = weights[:-1] / scale
    return np.append(slopes, weights[-1] - slopes @ centre), errors, strengths[:-1]


def _last_place(values: Array) -> float:
    """The unit of the last digit that the values were written with, such as 0.01."""
    for place in 10.0 ** np.arange(6, -9, -1):
        units = values / place
        if np.abs(units).max() >= 1 and np.abs(units - units.round()).max() < 1e-6:
            return float(place)
    return 0.0
