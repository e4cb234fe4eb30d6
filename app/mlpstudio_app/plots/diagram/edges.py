"""Which weights are drawn, and how thickly."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen

from mlpstudio.analysis.parts import Part
from mlpstudio.arrays import Array
from mlpstudio.nn.network import Network
from mlpstudio_app.plots.diagram.layout import MAX_TILES, Layout
from mlpstudio_app.theme import Colours, theme, translucent

ALL_UP_TO = 320  # more weights than this would be a solid wall
STRONGEST = 96
MOST_OF_A_COLUMN = 12
SHADES = 100
FAINTEST = 0.5  # opacity: a weight of 0 is still an edge to see and to click
FULL_WIDTH_AT = 2.5  # so that weights are seen to grow; a larger one resets the scale


class Edges(NamedTuple):
    parts: list[Part]  # the weakest first, so that the strongest end up on top
    strengths: list[float]  # from −1 to 1
    total: int

    @classmethod
    def of(
        cls,
        network: Network,
        first: Array | None = None,
        uses: Array | None = None,
        limits: Sequence[int] = (),
        signals: Sequence[Array] = (),
        ends_only: bool = False,
    ) -> "Edges":
        """`first` stands in for the first layer's weights. If only some edges are drawn, its
        rows count in proportion to their `uses`, and each keeps at least one. `limits` says how
        many units each column shows. Given each column's `signals`, an edge is as strong as what
        it carries to an active unit. `ends_only` leaves out those between hidden layers."""
        total = sum(layer.weights.size for layer in network.layers)
        sides = pairwise(limits or [MAX_TILES] * len(network.shape))
        matrices = [layer.weights[:a, :b] for layer, (a, b) in zip(network.layers, sides)]
        with np.errstate(all="ignore"):
            for at, (sent, made) in enumerate(pairwise(signals)):
                a, b = matrices[at].shape
                matrices[at] = matrices[at] * np.abs(made[:b])
                matrices[at] *= sent[:a, None].astype(made.dtype)
        matrices[0] = matrices[0] if first is None else first
        if total > ALL_UP_TO and first is not None and uses is not None:
            matrices[0] = first * (uses / (np.abs(first).max(axis=1) + 1e-30))[:, None]
        largest = [float(max(matrix.max(), -matrix.min())) for matrix in matrices]
        parts: list[Part] = []
        shares = []
        for layer, matrix in enumerate(matrices):
            if ends_only and 0 < layer < len(matrices) - 1:
                continue
            chosen = np.arange(min(matrix.size, ALL_UP_TO))
            scale = max(*largest, FULL_WIDTH_AT)
            if total > ALL_UP_TO:
                count = min(max(STRONGEST // len(matrices), 4), matrix.size)
                chosen = _strongest(matrix, count)
                scale = 1.5 * largest[layer] or 1
                if layer == 0 and uses is not None:
                    chosen, scale = _strongest_of_each(matrix, uses * count), largest[0] or 1
            parts += [_edge(layer, at, matrix.shape[1]) for at in chosen.tolist()]
            shares.append(matrix.flat[chosen] / scale)
        strengths = np.nan_to_num(np.concatenate(shares))
        order = np.abs(strengths).argsort()
        order = order[strengths[order] != 0] if signals else order
        return cls([parts[at] for at in order.tolist()], strengths[order].tolist(), total)

    def only(self, wanted: Callable[[Part], bool]) -> "Edges":
        kept = [at for at, part in enumerate(self.parts) if wanted(part)]
        strengths = [self.strengths[at] for at in kept]
        return Edges([self.parts[at] for at in kept], strengths, self.total)

    def paint(self, painter: QPainter, layout: Layout, opacity: float = 1.0) -> None:
        widest = round(float(np.interp(len(self.parts), [10, 60, 200], [8, 5.5, 4])), 1)
        widest = 1.5 if layout.slim else 2.5 if self.total > ALL_UP_TO else widest
        pens = _pens(theme.colours, widest * theme.zoom, opacity)
        for part, share in zip(self.parts, self.strengths):
            shade = math.copysign(math.ceil(min(abs(share), 1) * SHADES), share)
            painter.strokePath(layout.path(part), pens[int(shade)])


def _strongest(matrix: Array, count: int) -> Array:
    """Flat indices of the largest. They lie in the rows with the highest peaks, which spares a
    vast layer most of the work."""
    rows, width = np.arange(len(matrix)), matrix.shape[1]
    if len(rows) > count:
        peaks = np.maximum(matrix.max(axis=1), -matrix.min(axis=1))
        rows = np.argpartition(peaks, -count)[-count:]
    places = np.argpartition(np.abs(matrix[rows]), -count, axis=None)[-count:]
    indices: Array = rows[places // width] * width + places % width
    return indices


def _strongest_of_each(matrix: Array, counts: Array) -> Array:
    """Flat indices of about that many of each row's largest entries."""
    ranks = np.argsort(np.argsort(-np.abs(matrix), axis=1), axis=1)
    return np.flatnonzero(ranks < counts.round().clip(1, MOST_OF_A_COLUMN)[:, None])


@lru_cache(maxsize=4096)
def _edge(layer: int, index: int, units: int) -> Part:
    return Part("weight", layer, index % units, index // units)


@lru_cache(maxsize=16)
def _pens(colours: Colours, widest: float, opacity: float) -> dict[int, QPen]:
    pens = {}
    for shade in range(-SHADES, SHADES + 1):
        size = abs(shade) / SHADES
        ink = colours.positive if shade > 0 else colours.negative if shade else colours.muted
        colour = translucent(ink, opacity * min(FAINTEST + 1.2 * size, 0.85))
        # Qt draws lines of one pixel several times faster than any wider ones.
        width = widest * size if widest * size > 1.25 else 1
        pens[shade] = QPen(colour, width, c=Qt.PenCapStyle.FlatCap)
    return pens
