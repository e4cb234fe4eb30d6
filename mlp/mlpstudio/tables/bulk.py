"""Finds the cells of a tidy block, and reads its bare numbers, without a Python step for each.

A bare number is digits with at most a minus and one decimal mark. Nothing is decided here: the
scans say which mark a column uses, and read every other cell by their own rules.
"""

from dataclasses import dataclass

import numpy as np

from mlpstudio.arrays import Array

_NEWLINE, _QUOTE, _MINUS, _ZERO, _SPACE = b'\n"-0 '
_NOT_DIGITS = bytes(code for code in range(256) if code not in b"0123456789")
_MOST_DIGITS = 22  # A float holds no higher power of ten exactly.
_POWERS = np.array([float(10**n) for n in range(_MOST_DIGITS + 1)])
# For each count, the bits that hold the values of the last so many of eight digits.
_LAST = np.array([0x0F0F0F0F0F0F0F0F >> 8 * (8 - n) << 8 * (8 - n) for n in range(9)], np.uint64)


@dataclass(frozen=True)
class Cells:
    """`starts`, `ends`, `first` and `last` have the shape (rows, columns), without quotes."""

    block: str
    data: bytes
    # Where `data` holds anything but a digit.
    places: Array
    starts: Array
    ends: Array
    # Each cell's range within `places`.
    first: Array
    last: Array

    def texts(self, column: int, rows: Array | slice = slice(None)) -> list[str]:
        block = self.block
        spans = zip(self.starts[rows, column].tolist(), self.ends[rows, column].tolist())
        return [block[start:end] for start, end in spans]

    def has_three_after(self, column: int, mark: str) -> Array:
        codes = np.frombuffer(self.data, np.uint8)
        found: Array = codes.take(self.ends[:, column] - 4, mode="clip") == ord(mark)
        return found

    def bare_numbers(self, decimals: list[str]) -> Array:
        """NaN for any other cell. A column whose decimal mark is "" has only whole numbers."""
        codes = np.frombuffer(self.data, np.uint8)
        marks = np.array([ord(mark or "0") for mark in decimals], np.uint8)
        others = self.last - self.first
        mark_at = self.places.take(self.last - 1)
        marked = (codes.take(mark_at) == marks) & (others > 0)
        negative = codes.take(self.starts) == _MINUS
        count = self.ends - self.starts - others
        bare = (others - marked == negative) & (count > 0) & (count <= _MOST_DIGITS)
        digits = self.data.translate(None, _NOT_DIGITS)
        whole = _whole_numbers(digits, self.ends - self.last, count * bare)
        values = _divided(whole, _POWERS.take((self.ends - mark_at - 1) * (marked & bare)))
        np.copysign(values, 0.5 - negative, out=values)
        values[~bare | (whole < 0)] = np.nan
        return values


def find_cells(block: str, separator: str, width: int) -> Cells | None:
    """None unless each line has `width` cells, and quotes stand only around whole cells."""
    if separator in " ?-" or separator.isdigit() or not separator.isascii():
        return None
    data = block.encode("ascii", "replace")  # One byte for each character, so places agree.
    codes = np.frombuffer(data, np.uint8)
    places = np.flatnonzero(codes - _ZERO > 9)
    found = codes.take(places)
    is_end = found == _NEWLINE
    rows = int(np.count_nonzero(is_end))
    is_end |= found == ord(separator)
    if has_quotes := '"' in block:
        is_end &= ~np.logical_xor.accumulate(found == _QUOTE)
    last = np.flatnonzero(is_end)
    if len(last) != rows * width or (found.take(last[width - 1 :: width]) != _NEWLINE).any():
        return None
    ends = places.take(last)
    starts, first = (np.concatenate(([0], before[:-1] + 1)) for before in (ends, last))
    if has_quotes:
        quoted = codes.take(starts) == _QUOTE
        closed = codes.take(ends - 1) == _QUOTE
        if (quoted != closed).any() or np.count_nonzero(found == _QUOTE) != 2 * quoted.sum():
            return None
        starts, ends, first, last = starts + quoted, ends - quoted, first + quoted, last - quoted
    padded = codes.take(starts) == _SPACE  # As in 1, 2, 3.
    starts, first = starts + padded, first + padded
    spans = (flat.reshape(rows, width) for flat in (starts, ends, first, last))
    return Cells(block, data, places, *spans)


def _whole_numbers(digits: bytes, ends: Array, counts: Array) -> Array:
    """The number in the `counts` digits before each of `ends`, or -1 where it is too large."""
    padded = bytes(24) + digits
    eights = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    whole = np.zeros(ends.shape, np.int64)
    for done in range(0, counts.max(), 8):
        # Eight digits in one integer: join neighbours into twos, then fours, then all eight.
        part = eights[ends + (16 - done)] & _LAST.take(counts - done, mode="clip")
        part = (part * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF
        part = (part * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF
        part = (part * (10_000 << 32 | 1) >> 32).view(np.int64)
        whole += part * 10**done
        if done == 16:
            whole[part >= 900] = -1
    return whole


def _divided(whole: Array, power: Array) -> Array:
    """Rounded as `float` rounds, also where `whole` has more digits than a float holds."""
    rounded = whole.astype(float)
    quotient: Array = rounded / power
    if whole.max() > 2**53:
        # Dekker's product finds exactly what the division left over.
        (a, b), (c, d), product = _halves(quotient), _halves(power), quotient * power
        rest = (rounded - product) - (a * c - product + a * d + b * c + b * d)
        quotient += (rest + (whole - rounded.astype(np.int64))) / power
    return quotient


def _halves(values: Array) -> tuple[Array, Array]:
    spread = values * (2**27 + 1)
    high = spread - (spread - values)
    return high, values - high
