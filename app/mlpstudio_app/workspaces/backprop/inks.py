"""The colours that the formulas and the diagram share."""

import math

from PySide6.QtGui import QColor

from mlpstudio.analysis.backprop.formula import Quantity
from mlpstudio_app.theme import theme


def _legible(colour: str) -> str:
    """Thin type needs more contrast than a line does."""
    return colour if theme.dark else QColor(colour).darker(124).name()


def signal_ink() -> str:
    return _legible(theme.colours.classes[2])


def gradient_ink() -> str:
    return theme.colours.classes[3] if theme.dark else "#b82e7d"


def ink_of(quantity: Quantity) -> str:
    colours, letter = theme.colours, quantity.letter
    if quantity.gradient or letter in ("δ", "g", "ḡ"):
        return gradient_ink()
    if letter in ("w", "b", "w′", "b′") and not math.isnan(quantity.value):  # like its edge
        return _legible(colours.negative if quantity.value < 0 else colours.positive)
    return signal_ink() if letter in ("x", "z", "a", "ã") else colours.text
