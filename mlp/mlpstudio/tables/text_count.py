"""Refuses a table of too many different texts early."""

from collections.abc import Callable

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.tables import limits
from mlpstudio.tables.body import Body
from mlpstudio.tables.grid import split_rows
from mlpstudio.tables.scans import LabelScan, Scan


def check_text_count(
    body: Body, scans: list[Scan], pending: list[int], pause: Callable[[], object]
) -> None:
    """Once the first block is read. Counting hashes is far quicker than storing the texts."""
    varied = [
        i
        for i in pending
        if isinstance(scan := scans[i], LabelScan) and len(scan.codes) > body.starts[1] / 2
    ]
    if len(varied) * body.most_rows <= limits.MAX_TEXTS:
        return
    hashes: list[Array] = []
    room = limits.MAX_TEXTS
    for index, block in enumerate(body.blocks):
        pause()
        if cells := body.tidy_cells(index):
            columns = [cells.texts(i) for i in varied]
        else:
            rows = split_rows(block, body.separator) if isinstance(block, str) else block
            columns = [[row[i] for row in rows if len(row) == body.width] for i in varied]
        for i, texts in zip(varied, columns):
            hashes.append(np.fromiter(map(hash, map(str.strip, texts)), np.int64) ^ i)
            room -= len(texts)
        if room < 0 or index == len(body.blocks) - 1:
            ordered = np.sort(np.concatenate(hashes))
            hashes = [ordered[np.diff(ordered, prepend=0) != 0]]
            limits.check_texts(len(hashes[0]))
            room = max(limits.MAX_TEXTS - len(hashes[0]), limits.MAX_TEXTS // 10)
