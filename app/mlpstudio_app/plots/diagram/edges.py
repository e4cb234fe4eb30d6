"""Which weights are drawn, and how thickly."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPen

from mlpstudio.nn.network import Network
from mlpstudio_app.plots.diagram.layout import MAX_TILES, Layout, Part
from mlpstudio_app.theme import theme, translucent

ALL_UP_TO = 320  # more weights than this would be a solid wall
STRONGEST = 130
FULL_WIDTH_AT = 2.5  # so that weights are seen to grow; a larger one resets the scale


class Edges(NamedTuple):
    parts: list[Part]  # the weakest first, so that the strongest end up on top
    strengths: list[float]  # from −1 to 1
    total: int

    @classmethod
    def of(cls, network: Network) -> "Edges":
        total = sum(layer.weights.size for layer in network.layers)
        matrices = [layer.weights[:MAX_TILES, :MAX_TILES] for layer in network.layers]
        largest = [float(np.abs(matrix).max()) for matrix in matrices]
        found: list[tuple[float, float, Part]] = []
        for layer, matrix in enumerate(matrices):
            weights, chosen = matrix.ravel(), np.arange(matrix.size)
            scale = max(*largest, FULL_WIDTH_AT)
            if total > ALL_UP_TO:
                count = min(max(STRONGEST // len(matrices), 4), matrix.size)
                chosen = np.argpartition(np.abs(weights), -count)[-count:]
                scale = 1.5 * largest[layer] or 1
            for at, share in zip(chosen.tolist(), np.nan_to_num(weights[chosen] / scale).tolist()):
                source, unit = divmod(at, matrix.shape[1])
                found.append((abs(share), share, Part("weight", layer, unit, source)))
        found.sort()
        return cls([each[2] for each in found], [each[1] for each in found], total)

    def paint(self, painter: QPainter, layout: Layout, opacity: float = 1.0) -> None:
        colours = theme.colours
        widest = float(np.interp(len(self.parts), [10, 60, 200], [8, 5.5, 4])) * theme.zoom
        stroke = QPen(Qt.PenStyle.SolidLine)
        stroke.setCapStyle(Qt.PenCapStyle.FlatCap)
        for part, share in zip(self.parts, self.strengths):
            size = min(abs(share), 1)
            ink = colours.positive if share > 0 else colours.negative if share else colours.faint
            stroke.setColor(translucent(ink, opacity * min(0.2 + 1.5 * size, 0.85)))
            # Qt draws lines of one pixel several times faster than any wider ones.
            stroke.setWidthF(max(widest * size, 1))
            painter.strokePath(layout.path(part), stroke)
