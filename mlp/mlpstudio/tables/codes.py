"""Finds the numbers that stand for a missing value, such as -999, far from the real ones."""

import re

import numpy as np

from mlpstudio.arrays import Array

# 99, 999.9, 9998 and 777, the ends of a 16-bit integer, and the fill values of scientific formats.
_CODE = re.compile(
    r"9{2,}(\.9{1,2}|\.25)?|9\.9+|9+[6-8]|7{2,}|8{2,}|3276[78]|65535|[139]\S*e\+3[0-8]"
)
_NEGATIVE_CODE = re.compile(r"-(9|\d0{2,3}|\d99+0*)")
_MOST_CODES = 4
_FEWEST_VALUES = 5


def missing_codes(columns: dict[int, Array]) -> dict[int, tuple[float, ...]]:
    """A code that is plain in one column needs less to show for it in the others."""
    ends = {i: _ends(values) for i, values in columns.items() if len(values)}
    plain = {
        code
        for i, found in ends.items()
        for end in found
        for code in _far_codes(columns[i], end, set())
    }
    return {
        i: tuple(code for end in found for code in _far_codes(columns[i], end, plain))
        for i, found in ends.items()
        if plain
    }


def _ends(values: Array) -> list[float]:
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    ends = [high] if high > 0 and _looks_like_code(high) else []
    if low < 0 and (_looks_like_code(low) or (low < -99 and low.is_integer())):
        ends.append(low)
    return ends


def _looks_like_code(value: float) -> bool:
    text = f"{value:.12g}"
    return bool(_CODE.fullmatch(text.lstrip("-")) or _NEGATIVE_CODE.fullmatch(text))


def _far_codes(values: Array, end: float, known: set[float]) -> list[float]:
    """The codes at one end of a column: `end`, and any beside it such as 98 beside 99."""
    rest, codes = values[~np.isnan(values)], [end]
    found: list[float] = []
    total = len(rest)
    while len(codes) <= _MOST_CODES:
        rest = rest[rest != codes[-1]]
        if not len(rest):
            return codes if end < 0 and known.issuperset(codes) else found
        if _is_far(codes[-1], total - len(rest), rest, codes[-1] in known):
            found = codes.copy()
        codes.append(float(rest.min() if end < 0 else rest.max()))
        if not _looks_like_code(codes[-1]):
            break
    return found


def _is_far(code: float, count: int, rest: Array, is_known: bool) -> bool:
    low, high = float(rest.min()), float(rest.max())
    gap, span = max(low - code, code - high), high - low
    if is_known:
        return gap > span / (2 if code < 0 else 1) or code <= -9 < 0 <= low
    if code in (-999, -9999, -99999):
        return gap > span or low >= 0
    if len(rest) < _FEWEST_VALUES or not span:
        return False
    if not _looks_like_code(code):
        return count > 2 and gap > 5 * span
    if code < 0:
        is_round = code % 100 == 0  # once, it may well be an amount
        return (count > 1 or not is_round) and (gap > span or low >= 0)
    # In most rows it is a state of its own, such as 999 days for "never".
    if count > len(rest):
        return False
    # A long tail reaches far by itself, and often ends in a cap such as 99999.
    has_tail = span > 10 * (np.median(rest) - low)
    return gap > span * (10 if has_tail else 3 if count > 1 else 5)
