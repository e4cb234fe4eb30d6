"""Turns a file or pasted text into a grid, or says what else it is."""

import ctypes
import gzip
import io
import locale
import os
import re
import sys
import zlib
from pathlib import Path

from mlpstudio.errors import StudioError
from mlpstudio.tables import limits
from mlpstudio.tables.arff import is_arff, read_arff
from mlpstudio.tables.grid import Grid, cut_blocks
from mlpstudio.tables.separator import guess_separator
from mlpstudio.tables.table import Progress, ReadOptions

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16"]
# The code page in which a spreadsheet program saves text, and the languages that use it.
_CODE_PAGES = {
    "cp1250": "bs cs hr hu pl ro sk sl sq",
    "cp1251": "be bg kk mk ru sr uk",
    "cp1253": "el",
    "cp1254": "az tr",
    "cp1255": "he",
    "cp1256": "ar fa ur",
    "cp1257": "et lt lv",
    "cp1258": "vi",
    "cp874": "th",
    "cp932": "ja",
    "cp949": "ko",
    "big5hkscs": "zh_HK zh_TW",
    "gb18030": "zh",
}
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FILES = {
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0|....ftyphei": (
        "a picture"
    ),
    rb"%PDF-": "a PDF document",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a": "a compressed archive",
    rb"PAR1\x15": "a Parquet file",
    rb"SQLite format": "a database",
}
_OTHER_TEXTS = {
    r"(<\?xml[^>]*>\s*)?(<!doctype svg|<svg\b)": "a picture",
    r"(<\?xml[^>]*>\s*)?<(!doctype html|!--|(html|head|body|table|div|meta|script|title)[\s>])": (
        "a web page"
    ),
    r"<\?xml": "an XML document",
    r"\{\\rtf": "a rich text document",
    r'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\[': "JSON",
    r"version https://git-lfs": "a Git LFS pointer to a file that was not downloaded",
    r"[45]\d\d:? (not found|forbidden|bad gateway)\s*$": "a web server's error message",
}
_PIECE = 1 << 22


def open_file(path: Path, options: ReadOptions, progress: Progress) -> Grid:
    import chardet  # here, like the workbook's reader: it is some thirty libraries to load

    try:
        if path.is_dir():
            raise StudioError("This is a folder, not a table.")
        size = path.stat().st_size
        limits.check(size / 1e6, limits.MAX_FILE_MB, "MB in a file")
        with path.open("rb") as file:
            # A pipe has no size to check beforehand.
            data = file.read(size or limits.MAX_FILE_MB * 10**6 + 1)
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.MAX_FILE_MB * 10**6 + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise StudioError("This is a compressed archive that is damaged or cut short.") from error
    except OSError as error:
        raise StudioError(f"The file cannot be opened ({error.strerror}).") from error
    limits.check(len(data) / 1e6, limits.MAX_FILE_MB, "MB in a file")
    if not data:
        raise StudioError("The file is empty.")
    if data.startswith(_WORKBOOKS):
        from mlpstudio.tables.workbook import read_workbook

        return read_workbook(data, options.sheet, progress)
    for pattern, what in _OTHER_FILES.items():
        if re.match(pattern, data, re.DOTALL):
            raise StudioError(f"This is {what}, not a table.")
    _check_lines(data, progress)
    page = system_code_page()
    encoding = (  # Any limit on the bytes, even their own length, makes chardet copy them twice.
        options.encoding
        or chardet.detect(
            data, include_encodings=[*_UNICODE, page], no_match_encoding=page, max_bytes=sys.maxsize
        )["encoding"]
    )
    if encoding is None:
        raise StudioError("This is not text in a known encoding; save the table as UTF-8 CSV.")
    is_guess = not (options.encoding or encoding.lower().startswith("utf") or data.isascii())
    try:
        # The preview must open for another code page to be chosen there.
        text = io.TextIOWrapper(io.BytesIO(data), encoding, "replace" if is_guess else "strict")
        grid = open_text(text, len(data), options, progress)
    except (UnicodeError, LookupError) as error:
        raise StudioError(f"The file cannot be read in the encoding {encoding}.") from error
    grid.encoding = page if is_guess else "utf-8" if encoding == "ascii" else encoding
    if is_guess:
        grid.notes.append(
            f"The file is not Unicode, and is read in the code page {page}; if its letters look "
            "wrong, choose another encoding in the reading options."
        )
    grid.may_be_orange |= path.suffix.lower() == ".tab"
    return grid


def system_code_page() -> str:
    if sys.platform == "win32":
        language = locale.windows_locale.get(ctypes.windll.kernel32.GetSystemDefaultLCID(), "")
    else:
        language = next(filter(None, map(os.getenv, ("LC_ALL", "LANG"))), "")
    names = {language[:5], language.partition("_")[0]}
    return next(
        (page for page, users in _CODE_PAGES.items() if names & set(users.split())), "cp1252"
    )


def _check_lines(data: bytes, progress: Progress) -> None:
    """Refuse too many rows or cells before any slower work starts."""
    first = data[:_PIECE]
    end = b"\n" if b"\n" in first else b"\r"
    # Never more than the real width, which is checked once it is known.
    width = min(map(_fewest_cells, first.split(end, 40)[:-1][-10:]), default=1)
    lines = 0
    for start in range(0, len(data), _PIECE):
        progress(0)
        lines += data.count(end, start, start + _PIECE)
        limits.check_shape(lines, width)


def _fewest_cells(line: bytes) -> int:
    bare = re.sub(rb'"[^"]*"', b"", line[:200_000])
    return 1 + next(filter(None, map(bare.count, b"\t;|,")), 0)


def open_text(stream: io.TextIOBase, size: int, options: ReadOptions, progress: Progress) -> Grid:
    blocks: list[str] = []
    done = 0
    for block in cut_blocks(stream):
        if not blocks:
            _refuse_other_text(block)
        done += len(block)
        progress(min(1, done / size) / 2)
        blocks.append(block)
    first = next((block for block in blocks if not block.isspace()), None)
    if first is None:
        raise StudioError("The table is empty.")
    if is_arff(first):
        return read_arff(blocks, lambda share: progress(0.5 + share / 2))
    declared = None
    if match := re.match(r'"?sep=([^\n])"?[,;\t]*\n', first, re.IGNORECASE):
        declared, blocks[0] = match[1], first[match.end() :] or "\n"
    grid = Grid(blocks, options.separator or declared or guess_separator(first), is_delimited=True)
    if grid.separator in '"\n\r':
        raise StudioError("A quote or a line end cannot be the separator.")
    # In a file of one-letter labels, a row of c and d is data. Spelled out, they are Orange's.
    second_line = first.split("\n", 2)[1]
    grid.may_be_orange = bool(re.search(r"\b(continuous|discrete)\b", second_line))
    return grid


def _refuse_other_text(block: str) -> None:
    start = block.lstrip()[:2000]
    for pattern, what in _OTHER_TEXTS.items():
        if re.match(pattern, start, re.IGNORECASE):
            raise StudioError(f"This is {what}, not a table.")
