"""The colours and the digits that the formulas and the diagram share."""

import math

from PySide6.QtGui import QColor

from mlpstudio.analysis.formula import Quantity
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


def figure(value: float, digits: int = 3) -> str:
    """With a true minus sign. Very large and very small values read like 1.5e−7."""
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "∞" if value > 0 else "−∞"
    text = f"{value:.0f}" if 10**digits - 1 <= abs(value) < 1e6 else f"{value + 0.0:.{digits}g}"
    mantissa, _, power = text.partition("e")
    return (f"{mantissa}e{int(power)}" if power else text).replace("-", "−")


def digits_apart(old: float, new: float) -> int:
    """Enough digits to see two of the change from one value to the other."""
    change = abs(new - old)
    if not (0 < change < math.inf and old):
        return 3
    return min(max(math.floor(math.log10(abs(old))) - math.floor(math.log10(change)) + 2, 3), 8)
