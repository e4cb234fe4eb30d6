"""The colours that the formulas and the diagram share."""

import math

from PySide6.QtGui import QColor

from mlpstudio.analysis.backprop.formula import Quantity
from mlpstudio.analysis.backprop.quantities import PARAMETERS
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
    if quantity.gradient or letter in ("δ", "Δ", "g", "ḡ", "p", "q"):
        return gradient_ink()
    if quantity.layer and letter[0] in PARAMETERS.values() and not math.isnan(quantity.value):
        return _legible(
            colours.negative if quantity.value < 0 else colours.positive
        )  # like its edge
    return (
        signal_ink()
        if letter in ("x", "X", "s", "ŝ", "z", "a", "ã", "h")
        and (quantity.units or math.isnan(quantity.value))
        else colours.text
    )
