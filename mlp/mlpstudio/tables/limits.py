"""The largest tables that are read, and the refusals for larger ones."""

from mlpstudio.errors import StudioError

MAX_FILE_MB = 500
MAX_UNPACKED_MB = 400
MAX_ROWS = 5_000_000
MAX_COLUMNS = 25_000
MAX_CELLS = 100_000_000
MAX_SHEET_CELLS = 20_000_000
MAX_TEXTS = 5_000_000
MAX_CATEGORIES = 1000
MAX_ROW_LENGTH = 2_000_000


def check(amount: float, limit: int, what: str) -> None:
    if amount > limit:
        raise StudioError(f"The table is too large: the limit is {limit:,} {what}.")


def check_texts(count: int) -> None:
    check(count, MAX_TEXTS, "different texts")


def check_shape(rows: int, columns: int) -> None:
    # A table of exactly the limit still has room for its header and titles.
    check(rows - 100, MAX_ROWS, "rows")
    check(columns, MAX_COLUMNS, "columns")
    check((rows - 1) * columns, MAX_CELLS, "cells")
