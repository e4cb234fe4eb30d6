"""An array that is written piece by piece, since joining the pieces would double its memory."""

from dataclasses import dataclass
from itertools import chain
from typing import IO

import numpy as np

from mlpstudio.arrays import Array


@dataclass(frozen=True)
class Stacked:
    pieces: list[Array]  # of two dimensions, one above the other

    @property
    def nbytes(self) -> int:
        return sum(piece.nbytes for piece in self.pieces)

    def write(self, file: IO[bytes]) -> None:
        """As a .npy file."""
        first = self.pieces[0]
        shape = sum(map(len, self.pieces)), first.shape[1]
        header = {"descr": first.dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for row in chain.from_iterable(self.pieces):
            file.write(np.ascontiguousarray(row, first.dtype).data)


Arrays = dict[str, Array | Stacked]
