"""Pieces of the sentences in notes and refusals."""

from collections.abc import Iterable
from itertools import islice


def quoted(texts: Iterable[str], most: int = 3) -> str:
    """The first few texts, each on one short line."""
    lines = [" ".join(text[:200].split()) for text in islice(texts, most + 1)]
    shown = [f'"{line[:50]}..."' if len(line) > 50 else f'"{line}"' for line in lines[:most]]
    return ", ".join(shown) + (" and more" if len(lines) > most else "")


def quoted_rows(rows: Iterable[list[str]]) -> str:
    return quoted(" ".join(row) for row in rows)
