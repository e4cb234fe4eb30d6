"""Tables of text for a terminal."""

from collections.abc import Sequence

MAX_PRINTED_CLASSES = 12  # of a confusion matrix


def aligned(rows: Sequence[Sequence[object]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return [
        "  ".join(["", first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip()
        for first, *rest in cells
    ]
