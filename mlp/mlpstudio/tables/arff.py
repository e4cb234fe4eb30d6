"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Iterator
from itertools import chain

from mlpstudio.errors import StudioError
from mlpstudio.tables import limits
from mlpstudio.tables.grid import Grid, Row, join_blocks
from mlpstudio.tables.table import Progress
from mlpstudio.tables.wording import quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|%.*|[^,\s]+(?: +[^,\s%]+)*+")
_WEIGHT = re.compile(r"[,\s] ?\{ ?[\d.eE+-]+ ?\}$")
_SPARSE_VALUE = re.compile(rf"(?<!\d)(\d{{1,9}})\s+({_QUOTED}|[^,\s}}]+)")


def is_arff(block: str) -> bool:
    return "@" in block and bool(re.search(r"(?im)^[ \t]*+@(relation|attribute)\s", block))


def read_arff(blocks: list[str], progress: Progress) -> Grid:
    lines = _lines(blocks, progress)
    grid = Grid([], "\t", typed=True, header=True, first_row=0)
    names: Row = []
    zeros: Row = []
    for line in lines:
        if line.lower().startswith("@data"):
            break
        if match := _ATTRIBUTE.match(line):
            zeros.append(_declare(grid, len(names), match[2]))
            names.append(_unquote(match[1]))
            limits.check_shape(0, len(names))
    if not names:
        raise StudioError("The ARFF file declares no attributes.")
    limits.check_shape(sum(block.count("\n") for block in blocks) - len(names), len(names))
    bare = (_without_weight(line, grid) for line in lines)
    rows = (_sparse_row(line, zeros) if line[0] == "{" else _values(line) for line in bare)
    grid.blocks = list(join_blocks(chain([names], rows), len(names)))
    return grid


def _lines(blocks: list[str], progress: Progress) -> Iterator[str]:
    for i, block in enumerate(blocks):
        progress(i / len(blocks))
        yield from (text for line in block.split("\n") if (text := line.strip()) and text[0] != "%")


def _without_weight(line: str, grid: Grid) -> str:
    if line[-1] != "}" or not (weight := _WEIGHT.search(line)):
        return line
    grid.notes[:] = ["The weights of rows, such as {5}, are left out: each row counts once."]
    return line[: weight.start()] or line


def _declare(grid: Grid, place: int, declaration: str) -> str:
    """Record an attribute's kind, and return the value that a sparse row leaves out."""
    word = declaration.split()[0].lower()
    if word == "relational":
        raise StudioError("The ARFF file has a relational attribute, which is not one column.")
    if word.startswith("{"):
        labels = _values(declaration[1:].rpartition("}")[0])
        grid.kinds[place], grid.literal[place] = "category", tuple(labels)
        return labels[0] if labels else ""
    if word == "date" and (form := re.match(r"\W*(d|M+\W+d|yy\W)", declaration[4:])):
        grid.date_order = {"day_first": form[1] == "d", "year_first": form[1][0] == "y"}
    grid.kinds[place] = "category" if word == "string" else "date" if word == "date" else "number"
    return "0" if grid.kinds[place] == "number" else ""


def _values(line: str) -> Row:
    if not re.search(r"""['"%\t]""", line):
        return [value.strip() for value in line.split(",")] if "," in line else line.split()
    return [_unquote(value) for value in _VALUE.findall(line) if value[0] != "%"]


def _sparse_row(line: str, zeros: Row) -> Row:
    row = zeros.copy()
    for place, value in _SPARSE_VALUE.findall(line):
        if int(place) >= len(row):
            raise StudioError(f"A row of the ARFF file has no attribute {place}: {quoted([line])}.")
        row[int(place)] = _unquote(value)
    return row


def _unquote(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
        return re.sub(r"\\(.)", lambda m: " " if m[1] in "nrt" else m[1], text[1:-1])
    return text
