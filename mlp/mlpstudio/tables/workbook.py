"""One sheet of an xlsx, xls or ods workbook, as a grid."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from typing import IO, Any

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from mlpstudio.errors import StudioError
from mlpstudio.tables import limits
from mlpstudio.tables.grid import Grid, Row, is_blank, join_blocks
from mlpstudio.tables.header import longest_block
from mlpstudio.tables.layout import JUDGED_COLUMNS, Layout
from mlpstudio.tables.table import Progress, name_key
from mlpstudio.tables.wording import quoted

_LONG_TABLE = 45  # rows
_XLSX_CELL = re.compile(rb'\sr="([A-Z]+)(\d{1,10})"[^<>]*+(?<!/)>')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(?=[\s/>])([^<>]*)>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,18})"')


def read_workbook(data: bytes, wanted: str | None, progress: Progress) -> Grid:
    if data.startswith(b"PK"):
        for _ in _guarded(_check_archive(data)):
            progress(0)
    grid = Grid([], "\t")
    for share in _guarded(_fill(grid, data, wanted)):
        progress(share)
    return grid


def _guarded(steps: Iterator[float]) -> Iterator[float]:
    """Names a damaged file's errors, and leaves alone what the caller raises between steps."""
    try:
        yield from steps
    except (StudioError, GeneratorExit, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine is no Exception.
        raise StudioError(
            "The file cannot be read as a workbook: it is damaged, protected by a password, "
            "or another kind of document."
        ) from error


def _fill(grid: Grid, data: bytes, wanted: str | None) -> Iterator[float]:
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        grid.sheets = tuple(sheet.name for sheet in listed)
        visible = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        names = visible or list(grid.sheets)
        if wanted is not None:
            names = [name for name in grid.sheets if name_key(name) == name_key(wanted)]
            if not names:
                known = quoted(grid.sheets, 10)
                raise StudioError(f'The workbook has no sheet "{wanted}", only {known}.')
        sheet = _first_table(book, names)
    grid.sheet = sheet.name
    if others := [name for name in grid.sheets if name != sheet.name]:
        grid.notes.append(f'Read the sheet "{sheet.name}", and not {quoted(others)}.')
    if not sheet.height:
        return
    limits.check_shape(sheet.height, sheet.width)
    lines = 0
    for block in join_blocks((_texts(row, grid) for row in _unmerged(sheet)), sheet.width):
        grid.blocks.append(block)
        lines += block.count("\n")
        yield min(1, lines / sheet.height)
    # The rows above the first cell are margin, not empty rows of the table.
    while grid.blocks and not grid.blocks[0].strip():
        del grid.blocks[0]
    if grid.blocks:
        grid.blocks[0] = re.sub(r"\A(?:\t*\n)++", "", grid.blocks[0])
    grid.first_row += lines - sum(block.count("\n") for block in grid.blocks)


def _first_table(book: CalamineWorkbook, names: list[str]) -> CalamineSheet:
    """The first sheet whose table is not far shorter than the longest, as a cover sheet's is."""
    lengths: dict[str, float] = {}
    for name in names:
        sheet = _load(book, name)
        lengths[name] = min(_table_length(sheet), _LONG_TABLE)
        if lengths[name] == _LONG_TABLE or lengths[names[0]] >= _LONG_TABLE / 3:
            break
    if not lengths:
        raise StudioError("The workbook has no sheet of cells.")
    chosen = next(name for name in lengths if lengths[name] >= max(lengths.values()) / 3)
    return sheet if chosen == sheet.name else _load(book, chosen)


def _load(book: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # ods
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _unmerged(sheet: CalamineSheet) -> Iterator[Sequence[object]]:
    """The rows, with a cell that is merged down a column repeated in each of them."""
    starts, margin = defaultdict(list), sheet.start[1] if sheet.start else 0
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            if left == right and 0 <= left - margin < sheet.width:
                starts[top].append((left - margin, bottom))
    repeated: dict[int, tuple[Any, int]] = {}
    for number, row in enumerate(sheet.iter_rows()):
        repeated |= {place: (row[place], bottom) for place, bottom in starts.get(number, ())}
        for place, (value, bottom) in repeated.items():
            if number <= bottom:
                row[place] = value
        yield row


def _table_length(sheet: CalamineSheet) -> float:
    """The rows in its longest block. Mere texts count for little, as a legend is such a block."""
    cells = islice(sheet.iter_rows(), 500) if sheet.height else ()
    rows = [row for each in cells if not is_blank(row := list(map(str, each[:JUDGED_COLUMNS])))]
    if not rows:
        return 0
    layout = Layout(rows, set(), "\t")
    return max(longest_block(layout)[1], len(rows) * (0.2 if layout.usual_filled > 1 else 0.01))


def _texts(row: Sequence[object], grid: Grid) -> Row:
    grid.typed = grid.typed or any(type(cell) is float and cell % 1 for cell in row)
    return [
        repr(cell).removesuffix(".0")
        if type(cell) is float
        else str(cell).upper()
        if type(cell) is bool
        else _duration(cell)
        if type(cell) is timedelta
        else str(cell)
        for cell in row
    ]


def _duration(span: timedelta) -> str:
    minutes, seconds = divmod(round(abs(span).total_seconds(), 3), 60)
    sign = "-" if span < timedelta() else ""
    return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")


def _check_archive(data: bytes) -> Iterator[float]:
    """calamine allocates the whole rectangle around a sheet's cells, and aborts if it cannot."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if "content.xml" not in names and "xl/workbook.xml" not in names:
            raise StudioError(
                "The file is a zip archive or a document other than an xlsx or ods workbook; "
                "unpack it, or save the table as xlsx or CSV."
            )
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check(unpacked / 1e6, limits.MAX_UNPACKED_MB, "MB for an unpacked workbook")
        for name in names:
            if name == "content.xml" or re.fullmatch(r"xl/worksheets/[^/]+", name):
                with archive.open(name) as member:
                    spans = _ods_spans if name == "content.xml" else _xlsx_spans
                    for cells in spans(member):
                        what = "cells from a sheet's corner to its farthest value"
                        limits.check(cells, limits.MAX_SHEET_CELLS, what)
                        yield 0


def _whole_tags(member: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while piece := member.read(1 << 18):
        text, mark, rest = (rest + piece).rpartition(b">")
        rest = rest[-4096:]
        yield text + mark


def _xlsx_spans(member: IO[bytes]) -> Iterator[int]:
    rows = columns = 0
    for text in _whole_tags(member):
        if found := _XLSX_CELL.findall(text):
            letters, numbers = zip(*found)
            rows = max(rows, *map(int, set(numbers)))
            last = max(set(letters), key=lambda name: (len(name), name))[:8]
            columns = max(columns, sum((c - 64) * 26**i for i, c in enumerate(last[::-1])))
        yield rows * columns


def _ods_spans(member: IO[bytes]) -> Iterator[int]:
    """An ods file is loaded whole, so its sheets add up."""
    earlier = rows = columns = row = column = 0
    for text in _whole_tags(member):
        for tag, attributes in _ODS_TAG.findall(text):
            repeats = int(match[1]) if (match := _ODS_REPEATS.search(attributes)) else 1
            if tag == b"-cell":
                column += repeats
                if b"value" in attributes:
                    rows, columns = row, max(columns, column)
            elif tag == b"-row":
                row, column = row + repeats, 0
            else:
                earlier, rows, columns, row = earlier + rows * columns, 0, 0, 0
        yield earlier + rows * columns
