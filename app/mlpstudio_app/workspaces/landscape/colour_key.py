"""How a loss becomes a colour, and the bar that says so."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mlpstudio.arrays import Array
from mlpstudio_app.plots.shading import fading, to_image
from mlpstudio_app.theme import font, theme
from mlpstudio_app.widgets.text import describe, number

BANDS = 16
SMALLEST_LOSS = 1e-12


class Scale(NamedTuple):
    """Logarithmic, or the valley floor would be one flat colour beside its walls."""

    low: float
    high: float

    @classmethod
    def of(cls, loss: Array) -> "Scale":
        finite = loss[np.isfinite(loss)].clip(SMALLEST_LOSS)
        return cls(float(finite.min()), float(finite.max())) if finite.size else cls(1, 1)

    @property
    def flat(self) -> bool:
        """Within the rounding of single precision."""
        return self.high < self.low * (1 + 2e-6)

    def shares(self, loss: Array) -> Array:
        """From 0 at the lowest loss to 1 at the highest, and wherever it overflows."""
        bounded = np.nan_to_num(loss, nan=self.high).clip(self.low, self.high)
        span = np.inf if self.flat else np.log(self.high / self.low)
        shares: Array = np.log(bounded / self.low) / span
        return shares

    def at(self, share: float) -> float:
        return float(self.low * (self.high / self.low) ** share)


def shades(shares: Array) -> Array:
    return fading(shares, theme.colours.card, theme.colours.accent, 0.8)


class ColourKey(QWidget):
    def __init__(self) -> None:
        super().__init__()
        describe(self, "Colour key", "The training loss, on a logarithmic scale.")
        self.scale: Scale | None = None

    def show_scale(self, scale: Scale | None, opacity: float = 1) -> None:
        self.scale, self._opacity = scale, opacity
        self.setFixedWidth(round(82 * theme.zoom))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.scale is None:
            return
        colours, zoom, scale = theme.colours, theme.zoom, self.scale
        bar = QRectF(0, 28 * zoom, 12 * zoom, self.height() - 66 * zoom)
        digits = 3 if scale.high > 1.1 * scale.low else 4 if scale.high > 1.01 * scale.low else 5
        with QPainter(self) as painter:
            painter.setOpacity(self._opacity)
            painter.drawImage(bar, to_image(shades(np.linspace(0, 1, 128)[:, None])))
            painter.setOpacity(1)
            painter.setPen(QColor(colours.line))
            painter.drawRect(bar)
            painter.setPen(QColor(colours.muted))
            painter.setFont(font(12))
            painter.drawText(QPointF(0, 17 * zoom), "loss")
            painter.setFont(font(11))
            for share in np.linspace(0, 1, 1 if scale.flat else 5).tolist():
                place = QRectF(bar.right() + 5, bar.bottom() - share * bar.height() - 20, 200, 40)
                painter.drawText(
                    place, Qt.AlignmentFlag.AlignVCenter, number(scale.at(share), digits)
                )
