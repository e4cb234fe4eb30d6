"""Weights, sums and gradients as text, to the number of digits that the user has chosen."""

import math

from mlpstudio_app.theme import theme


def figure(value: float, digits: int | None = None) -> str:
    """With a true minus sign. Very large and very small values read like 1.5e−7."""
    digits = digits or theme.digits
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "∞" if value > 0 else "−∞"
    text = f"{value:.0f}" if 10**digits - 1 <= abs(value) < 1e6 else f"{value + 0.0:.{digits}g}"
    mantissa, _, power = text.partition("e")
    return (f"{mantissa}e{int(power)}" if power else text).replace("-", "−")


def digits_apart(old: float, new: float) -> int:
    """Enough digits to see two of the change from one value to the other."""
    change = abs(new - old)
    if not (0 < change < math.inf and old):
        return theme.digits
    needed = math.floor(math.log10(abs(old))) - math.floor(math.log10(change)) + 2
    return max(min(needed, 8), theme.digits)
