"""Text for CSV cells that a spreadsheet will not run."""

import csv
import io
import re
from collections.abc import Iterable
from typing import BinaryIO

FORMULA_START = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
# Signed numbers in any usual spelling: -3.5, -3,5, -1 200, +2e-3, -4%. A lone sign is harmless too.
PLAIN_NUMBER = re.compile(r"\s*[+-]([.,]?\d[\d., ]*([eE][+-]?\d+)?%?)?")


def as_text_cell(text: str) -> str:
    """Put an apostrophe before text that would be taken for a formula. Numbers stay as they are."""
    if FORMULA_START.match(text) and not PLAIN_NUMBER.fullmatch(text):
        return "'" + text
    return text


def write_csv(file: BinaryIO, rows: Iterable[Iterable[object]]) -> None:
    """With a byte-order mark, so that Excel reads accents. Pass text through `as_text_cell`."""
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    try:
        csv.writer(text).writerows(rows)
    finally:
        text.detach()  # flushes, and leaves the file open for its owner
