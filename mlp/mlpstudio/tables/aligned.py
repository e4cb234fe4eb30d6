"""Columns lined up with spaces, where a cell may be blank or hold a space itself."""

import re
from itertools import pairwise

from mlpstudio.tables.grid import MOST_TITLES, Row, usual_width

_NUMBER = re.compile(r"[-+]?[.\d]")
_WORD = re.compile(r"[^ \t]+")
_WIDE_GAP = re.compile(r"[ \t]{2,}|\t")
_GAP_BEFORE_NAME = re.compile(r"[ \t]++(?![(\[])")  # not before a unit, as in Time (s)


class Alignment:
    def __init__(self, block: str) -> None:
        lines = [line for line in block.split("\n", MOST_TITLES)[:-1] if _has_values(line)]
        lines = lines[len(lines) // 4 :][-200:]
        words = [_WORD.findall(line) for line in lines]
        self.width = usual_width(words)
        self.cuts: list[int] = []
        counts, wide_counts = {*map(len, words)}, {len(_by_wide_gaps(line)) for line in lines}
        if len(counts) > 1 and len(wide_counts) == 1 and min(wide_counts) > min(counts) / 2:
            self.width = min(wide_counts)
        elif len(lines) > 2:
            spans = {word.span() for line in lines for word in _WORD.finditer(line)}
            used = {place for span in spans for place in range(*span)}
            cuts = sorted(place + 1 for place in used if place + 1 not in used)[:-1]
            # Words that line up only by chance give fewer columns than any line has words.
            if len(cuts) + 1 >= (min(counts) if "  " in lines[-1] else max(counts)):
                self.width, self.cuts = len(cuts) + 1, cuts

    def split(self, line: str, words: Row) -> Row:
        """The cells of a line whose `words` are not one for each column."""
        if words[0].endswith(":") and len(words) == self.width + 1 and not _has_values(line):
            return words[1:]  # Data: x y
        if len(cells := _by_wide_gaps(line)) == self.width:
            return cells
        if self.cuts and not any(line[cut : cut + 1].strip() for cut in self.cuts):
            cells = [line[start:stop].strip() for start, stop in pairwise([0, *self.cuts, None])]
            return words if cells[: len(words)] == words else cells
        cells = _GAP_BEFORE_NAME.split(line.strip())
        return cells if len(cells) == self.width else words


def _by_wide_gaps(line: str) -> Row:
    return _WIDE_GAP.split(line.strip())


def _has_values(line: str) -> bool:
    words = line.split(None, 30)[:30]
    return sum(bool(_NUMBER.match(word)) for word in words) > len(words) / 5 and line[0] != "#"
