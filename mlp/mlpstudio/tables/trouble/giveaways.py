"""Whether one input is the target in another form.

A strong honest predictor can part the classes perfectly too, but it leaves a gap between them.
A column that was cut into bands has rows right up to each cut.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.tables.trouble.ranks import codes_of, correlation, cross_counts, ranks_of

FEWEST_ROWS = 20
FEWEST_APART = 8  # rows outside the commonest value; fewer could line up by chance
MOST_BANDS = 20
TYPOS = 0.02  # the share of rows that may break an exact rule
NEARLY = 0.999  # a correlation
ROWS_TO_BE_SURE = 500


class Clue(NamedTuple):
    how: str  # said of the input, with {} for the target
    exact: bool = True
    is_curve: bool = False  # as a calibration's is


def clue_in(x: Array, is_category: bool, y: Array, classify: bool) -> Clue | None:
    """`x` may have gaps, and `y` has none. The rows must be in random order."""
    gaps = np.isnan(x)
    if gaps.any():
        if _marks_one_value(gaps, y) or _marks_one_value(~gaps, y):
            return Clue("whether it is missing follows exactly from {}")
        x, y = x[~gaps], y[~gaps]
    if len(y) < FEWEST_ROWS:
        return None
    a, b = codes_of(x), codes_of(y)
    if min(_apart(a), _apart(b)) < FEWEST_APART:
        return None
    if not is_category and np.count_nonzero(x != y) <= TYPOS * _apart(b):
        return Clue("it is a copy of {}")
    few_inputs, few_targets = is_category or a.max() < MOST_BANDS, classify or b.max() < MOST_BANDS
    if few_inputs and few_targets and (clue := _recoding(a, b, is_category)):
        return clue
    if classify and not is_category and b.max() == 1 and _marks_one_value(a == _mode(a), y):
        return Clue("it has one and the same value for exactly one class of {}")
    if not is_category and few_targets and _are_bands(b, x):
        return Clue("cutting it into bands gives {}")
    if not classify and few_inputs and _are_bands(a, y):
        return Clue("it is {} cut into bands")
    if is_category or (classify and b.max() > 1):
        return None
    agreement = correlation(ranks_of(x), ranks_of(y))
    if not (few_inputs or few_targets) and abs(agreement) > 0.9:
        onward = b * int(np.sign(agreement))
        steps_back = np.count_nonzero(np.diff(onward[np.lexsort((onward, a))]) < 0)
        if steps_back <= TYPOS * min(a.max(), b.max()):
            return Clue("it is {} on another scale", is_curve=True)
    if abs(correlation(x, y)) > NEARLY and (classify or abs(agreement) > NEARLY**2):
        return Clue("it is very nearly a copy of {}", exact=False)
    return None


def is_plain_curve(x: Array, y: Array) -> bool:
    """Whether it is a straight line, with or without logarithms."""
    known = ~np.isnan(x)
    scales = ((each[known], np.log(np.abs(each[known]))) for each in (x, y))
    return any(abs(correlation(a, b)) > 0.99999 for a, b in product(*scales))


def parts_classes(x: Array, y: Array) -> bool:
    """Whether each class has a stretch of `x` to itself."""
    changes = np.count_nonzero(np.diff(y[np.argsort(x, kind="stable")]))
    return bool(changes < len(np.unique(y)))


def _mode(codes: Array) -> int:
    return int(np.bincount(codes).argmax())


def _apart(codes: Array) -> int:
    """How many rows guessing the commonest value would get wrong."""
    return len(codes) - int(np.bincount(codes).max())


def _marks_one_value(marked: Array, y: Array) -> bool:
    """Whether the marked rows are just those with one value of the target."""
    fewer = min(np.count_nonzero(marked), np.count_nonzero(~marked))
    if fewer < FEWEST_APART:
        return False
    return bool(np.count_nonzero(marked != (y == np.median(y[marked]))) <= TYPOS * fewer)


def _recoding(a: Array, b: Array, is_category: bool) -> Clue | None:
    if 5 * max(a.max(), b.max()) > len(a):  # values that hardly repeat settle anything
        return None
    counts = cross_counts(a, b)
    if len(a) - counts.max(axis=1).sum() > TYPOS * _apart(b):
        return None
    if len(a) - counts.max(axis=0).sum() <= TYPOS * _apart(a):
        return Clue("it is {} under other labels")
    # A finer list of classes has not one exception, where an honest predictor has a few.
    if is_category and np.count_nonzero(counts) == len(counts) and len(a) >= ROWS_TO_BE_SURE:
        return Clue("each of its values goes with only one value of {}")
    return None


def _are_bands(coarse: Array, fine: Array) -> bool:
    """Whether `coarse` follows from cutting `fine` at a few places."""
    order = np.argsort(fine, kind="stable")
    cuts, fine = np.flatnonzero(np.diff(coarse[order])) + 1, fine[order]
    steps = np.diff(np.unique(fine))
    if len(cuts) > coarse.max() + TYPOS * _apart(coarse) or len(steps) < 2 * len(cuts) + 2:
        return False
    runs = np.diff(cuts, prepend=0, append=len(fine))
    crowded = []
    for cut, room in zip(cuts, np.minimum(runs[:-1], runs[1:])):
        if (reach := min(room // 3, 25)) > 1:
            before, across, after = np.diff(
                fine[cut + reach * np.array([-3, -1, 1, 3]) - [0, 0, 1, 1]]
            )
            crowded.append(across <= 2 * max(before, after) + steps.min())
    return 2 * sum(crowded) > len(crowded)
