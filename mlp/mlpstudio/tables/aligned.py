"""Columns lined up with spaces, where a cell may be blank or hold a space itself."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import islice, pairwise, takewhile

from mlpstudio.tables.grid import MOST_TITLES, Row, usual_width

_WIDEST = 2000  # characters; nobody lines up longer rows
_NUMBER = re.compile(r"[-+]?[.\d]")
_PLAIN_NUMBER = re.compile(r"-?(\d+\.?\d*|\.\d+)([eED][-+]\d+)?")
_WORD = re.compile(r"[^ \t]+")
_CELL = re.compile(r"[^ \t]+(?: [^ \t]+)*")
_WIDE_GAP = re.compile(r"[ \t]{2,}|\t")
_GAP_BEFORE_NAME = re.compile(r"[ \t]++(?![(\[])")  # not before a unit, as in Time (s)


class Alignment:
    def __init__(self, block: str) -> None:
        top = [line for line in block.split("\n", MOST_TITLES)[:-1] if line.strip()]
        self._sections = _SectionTitles(top)
        self._names = _names_above_cells(top)
        top = [line for line in top if line not in self._sections]
        titles = [line for line in top[:100] if not _has_values(line)]
        lines = [line for line in top if _has_values(line)] or top
        lines = lines[len(lines) // 4 :][-200:]
        words = [_WORD.findall(line) for line in lines]
        self.width = usual_width(words)
        self.cuts: list[int] = []
        self._packed = _packed_cuts(lines)
        # A remark far shorter than the rows would close the gaps between their columns.
        lines = [line for line, row in zip(lines, words) if len(row) > self.width / 3] or lines
        if sum(map(_is_spaced, lines)) > len(lines) / 2:  # So would prose with figures in it.
            lines = [line for line in lines if _is_spaced(line) or len(line.split()) <= self.width]
        words = [_WORD.findall(line) for line in lines]
        counts, wide_counts = {*map(len, words)}, {len(_by_wide_gaps(line)) for line in lines}
        wide = wide_counts.pop() if len(wide_counts) == 1 < len(counts) else 0
        if self._names:
            self.width = len(self._names)
        elif self._packed:
            self.width = len(self._packed) + 1
        elif wide > 1 and (wide >= min(counts) or any(len(t.split()) == wide for t in titles)):
            self.width = wide
        elif len(lines) > 2 and (cuts := _gutters(lines, counts)):
            has_row_names = len({row[0] for row in words}) == len(words)
            named = (
                _named_cuts(line, cuts, has_row_names) or _cuts_before_names(line, lines)
                for line in titles
            )
            self.cuts = next(filter(None, named), cuts)
            self.width = len(self.cuts) + 1

    def resplit(self, block: str, rows: list[Row]) -> None:
        """Mend the `rows` of a block that do not have one word for each column."""
        lines = block[:-1].split("\n")
        for i, line in enumerate(lines if len(lines) == len(rows) else ()):
            if '"' in line:
                continue
            cells = _placed(line, self._names) if self._names and line[:1] != "#" else []
            if any(cells[1:]):
                rows[i] = cells
            elif line in self._sections:
                rows[i] = [line.strip()]
            elif any(cells):
                rows[i] = cells[:1]
            elif len(rows[i]) not in (0, self.width) and line[0] != "#":
                rows[i] = self._split(line, rows[i])

    def _split(self, line: str, words: Row) -> Row:
        if words[0].endswith(":") and len(words) == self.width + 1 and not _has_values(line):
            return words[1:]  # Data: x y
        if self._packed and _are_packed(cells := _cut(line, self._packed), words):
            return cells
        if len(cells := _by_wide_gaps(line)) == self.width:
            return cells
        if self.cuts and not any(line[cut : cut + 1].strip() for cut in self.cuts):
            cells = _cut(line, self.cuts)
            return words if cells[: len(words)] == words else cells
        cells = _GAP_BEFORE_NAME.split(line.strip())
        return cells if len(cells) == self.width else words


class _SectionTitles:
    """Among rows with wide gaps and numbers, a line of running text that lines up with nothing."""

    def __init__(self, top: list[str]) -> None:
        lines = [line for line in top if _has_values(line) and len(line) <= _WIDEST][-200:]
        spaced = [line for line in lines if _is_spaced(line)]
        counts = sorted(len(_numbers(line)) for line in spaced)
        self._usual_count = counts[len(counts) // 2] if len(spaced) > max(len(lines) / 2, 2) else 0
        words = [word for line in spaced for word in _WORD.finditer(line)]
        self._starts, self._ends = (
            {place for place, count in Counter(places).items() if count > len(spaced) / 2}
            for places in ([word.start() for word in words], [word.end() for word in words])
        )
        # The names of the columns may be written that way too, unless another line holds them or
        # later titles open with the same word.
        above = list(takewhile(lambda line: line not in spaced, top))
        width = usual_width([_by_wide_gaps(line) for line in spaced])
        has_names = any(len(_by_wide_gaps(line)) == width for line in above)
        self._kept: set[str] = set()
        openings = {line.split()[0] for line in {*top} - {*above} if line in self}
        for line in above if not has_names else ():
            if len(names := line.split()) >= width - 1 and names[0] not in openings:
                self._kept.add(line)

    def __contains__(self, line: str) -> bool:
        if self._usual_count < 2 or _is_spaced(line) or line in self._kept:
            return False
        if not (first := _WORD.search(line)) or line[0] == "#":
            return False
        numbers = _numbers(line)
        # Any line may start at the margin.
        margin = min(self._starts | self._ends, default=0)
        placed = [word for word in (first, *numbers) if word.start() > margin]
        lines_up = any(word.start() in self._starts or word.end() in self._ends for word in placed)
        return len(numbers) <= self._usual_count / 2 and not lines_up


def _is_spaced(line: str) -> bool:
    return "  " in line.strip() or "\t" in line


def _numbers(line: str) -> list[re.Match[str]]:
    return [word for word in _WORD.finditer(line) if _NUMBER.match(word[0])]


def _names_above_cells(top: list[str]) -> list[tuple[int, int]]:
    """Where a header's names stand, if words cannot be counted off but cells line up with them."""
    top = [line for line in top if _is_spaced(line) and line[0] != "#" and len(line) <= _WIDEST]
    for at, line in enumerate(top[:100]):
        if _has_values(line) or len({len(other.split()) for other in top[at:][:200]}) == 1:
            continue
        names, below = [name.span() for name in _CELL.finditer(line)], top[at + 1 :][:200]
        misfits = (other for other in below if not _placed(other, names))
        if len(below) > 2 and not any(islice(misfits, len(below) // 10, None)):
            return names
    return []


def _placed(line: str, names: list[tuple[int, int]]) -> Row:
    """The cells, if each lies under one name only and starts or ends where that does."""
    cells = [""] * len(names)
    for cell in _CELL.finditer(line):
        start, end = cell.span()
        i = bisect_left(names, (end,)) - 1
        if i < 0 or cells[i] or (i and start < names[i - 1][1]):
            return []
        if start != names[i][0] and end != names[i][1]:
            return []
        cells[i] = cell[0]
    return cells


def _cut(line: str, cuts: list[int]) -> Row:
    return [line[start:stop].strip() for start, stop in pairwise([0, *cuts, None])]


def _packed_cuts(lines: list[str]) -> list[int]:
    """Where fields of fixed width end, if numbers that fill theirs run together: 12.5-999.9."""
    if len(lines) < 3 or len(lines[0]) > _WIDEST:
        return []
    lines = [line for line in lines if len(line) == len(lines[len(lines) // 2])]
    cuts = sorted({word.end() for line in lines for word in _WORD.finditer(line)})[:-1]
    touch = any(len(line.split()) <= len(cuts) for line in lines)
    fits = len(lines) > 2 and all(_are_packed(_cut(line, cuts), line.split()) for line in lines)
    return cuts if touch and fits else []


def _are_packed(cells: Row, words: Row) -> bool:
    return all(cell in words or _PLAIN_NUMBER.fullmatch(cell) for cell in cells)


def _gutters(lines: list[str], word_counts: set[int]) -> list[int]:
    """The places after a column where every line has a space."""
    if len(lines[0]) > _WIDEST or any("\t" in line for line in lines):
        return []
    spans = {word.span() for line in lines for word in _WORD.finditer(line)}
    used = {place for span in spans for place in range(*span)}
    cuts = sorted(place + 1 for place in used if place + 1 not in used)[:-1]
    # Words that line up only by chance give fewer columns than the lines have words.
    if sum("  " in line for line in lines) <= len(lines) / 2:
        return cuts if len(cuts) + 1 >= max(word_counts) else []
    return cuts if len({*map(len, lines)}) == 1 or len(cuts) + 1 >= min(word_counts) else []


def _named_cuts(line: str, cuts: list[int], has_row_names: bool) -> list[int]:
    """If the line is a header whose names end where columns do, only those ends part them."""
    ends = [word.end() for word in _WORD.finditer(line)][:-1]
    if not {*ends} <= {*cuts} or len(ends) < len(cuts) / 3:
        return []
    return cuts if has_row_names and ends == cuts[1:] else ends


def _cuts_before_names(line: str, lines: list[str]) -> list[int]:
    """If the line is a header whose names start where columns do, only those starts part them."""
    cuts = [word.start() - 1 for word in _WORD.finditer(line)][1:]
    edges = (other[cut : cut + 2] for other in lines for cut in cuts)
    return cuts if "  " in line and all(re.fullmatch(r" \S", edge) for edge in edges) else []


def _by_wide_gaps(line: str) -> Row:
    return _WIDE_GAP.split(line.strip())


def _has_values(line: str) -> bool:
    words = line.split(None, 30)[:30]
    return sum(bool(_NUMBER.match(word)) for word in words) > len(words) / 5 and line[0] != "#"
