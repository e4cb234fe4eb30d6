"""Numbers with something attached: a unit, a multiplier, a bound, a footnote mark or colons."""

import re
from decimal import Decimal
from typing import NamedTuple

from mlpstudio.tables.values import LONGEST_VALUE, Number, as_number

FOOTNOTE = "footnote"
DOTTED_TIME = "0.00.00"
# The unit of a column in which 45% stands beside a bare 50, so that it is 45 and not 0.45.
PERCENT = "percent"
MIXED_UNITS = "mixed units"
_POWERS = {"k": 3, "K": 3, "M": 6, "B": 9, "bn": 9}
# Without a space these letters make codes, such as 2A, 90s and 5K.
_SPACED_UNITS = "[AVWNJKLCF]|s|t"
_UNITS = (
    r"(?i:[kmµμ]?g|kgs|lbs?|oz|[kcmnµμ]?m|mi|miles?|ft|in|inch(?:es)?|[mcd]?l|ha|sq\.? ?ft"
    r"|ms|secs?|seconds?|mins?|minutes?|h|hrs?|hours?|days?|weeks?|months?|yrs?|years?(?: old)?"
    r"|k?cal|kj|mph|kph|mpg|kmpl|bpm|rpm|b?hp|cc|kwh?|[kmg]?hz|[kmgt]b|[kh]?pa|bar|psi|mmhg|ppm|db)"
    r"(?<![0-9 ][MGLH])[²³]?(?:/(?:[hsLl]|s²|km|kg|[md][Ll]|c?m[²³]?))?|[°º] ?[CF]?"
)
_UNIT = re.compile(f"{_UNITS}|{_SPACED_UNITS}")
# The letters are the flags of statistical offices, such as p for provisional.
_ATTACHED = re.compile(
    rf"(?P<number>.*[0-9%])(?:\s?(?P<unit>{_UNITS})\.?|\s(?P<spaced>{_SPACED_UNITS})"
    r"|(?P<multiplier>[kKMB]|bn)|\s?(?:[*†‡#]+|(?:\[[^\W\d]?[\w ]{0,8}\])+)"
    r"|\s[bcdefnpruz][bcdefnprsuz]{0,2}|\s?\([pPrReE]\))"
)
_BOUND = re.compile(r"(?:[<>]=?|[≤≥]) ?([^<>≤≥]+)|([0-9]+(?:,[0-9]{3})*)\+")
_DOTTED_TIME = re.compile(r"[0-9]{2}\.[0-9]{2}\.[0-9]{2}")
_TIME = re.compile(
    r"([0-9]{1,4}):([0-9]{2})(?::([0-9]{2}))?([.,][0-9]+)?\s?(?:([ap])\.?m\.?)?", re.IGNORECASE
)
_SAME_UNITS = {"hr": "h", "hour": "h", "minute": "min", "sec": "s", "second": "s", "yr": "year"}
_SAME_UNITS |= {"mile": "mi", "inch": "in", "inche": "in", PERCENT: "%"}
_BRACKETED = re.compile(r"[(\[]([^()\[\]]{1,12})[)\]]$")
CURRENCIES = set("$€£¥₹")


class Measure(NamedTuple):
    number: Number
    unit: str = ""
    power: int = 0  # of ten, where the unit is a multiplier
    is_bound: bool = False
    is_percent: bool = False

    def value(self, thousands: str, column_unit: str = "") -> float:
        """1.2K is 1200, unless K is the unit of the whole column."""
        value, power = self.number.value(thousands), self.power * (self.unit != column_unit)
        power += 2 * (self.is_percent and column_unit == PERCENT)
        return float(Decimal(repr(value)).scaleb(power)) if power else value


def as_measure(text: str) -> Measure | None:
    if number := as_number(text):
        return Measure(number, is_percent="%" in text)
    text = text.strip()
    if len(text) > LONGEST_VALUE:
        return None
    if _DOTTED_TIME.fullmatch(text) and (time := _as_time(text.replace(".", ":"))):
        return time._replace(unit=DOTTED_TIME)
    if time := _as_time(text):
        return time
    if (match := _BOUND.fullmatch(text)) and (inner := as_measure(match[1] or match[2])):
        return inner._replace(is_bound=True)
    if (match := _ATTACHED.fullmatch(text)) and (number := as_number(match["number"])):
        if multiplier := match["multiplier"]:
            return Measure(number, multiplier, _POWERS[multiplier])
        return Measure(number, match["unit"] or match["spaced"] or FOOTNOTE, is_percent="%" in text)
    return None


def _as_time(text: str) -> Measure | None:
    """In the unit of its first part, so 1:30 is 1.5 whether that is hours or minutes."""
    if not (match := _TIME.fullmatch(text)):
        return None
    first, second, third, fraction, half = match.groups("")
    hours = int(first) % 12 + 12 * (half.lower() == "p") if half else int(first)
    last = float((third or second) + fraction.replace(",", "."))
    spelled = repr(hours + (int(second) + last / 60 if third else last) / 60)
    unit = "0:00pm" if half else "0:00:00" if third else "0:00"
    return Measure(Number(spelled, spelled), unit)


def is_time(unit: str) -> bool:
    return unit.startswith("0")


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text.strip(" ()[]")))


def unit_key(unit: str) -> str:
    """What the spellings of one unit share: kg, Kg and kgs."""
    key = unit.lower().replace(" ", "").replace("º", "°").removesuffix("old")
    key = key.removesuffix("s") if len(key) > 2 and "/" not in key else key
    return _SAME_UNITS.get(key, key)


def unit_of(text: str) -> str:
    """The unit, currency or percent sign that a number is written with, if any."""
    unit = measure.unit if (measure := as_measure(text)) and not measure.power else ""
    if unit and unit != FOOTNOTE:
        return "" if is_time(unit) else unit
    return next((sign for sign in text if sign == "%" or sign in CURRENCIES), "")


def unit_in_name(name: str) -> str:
    """kg, in "Weight (kg)"."""
    found = _BRACKETED.search(name)
    return found[1].strip() if found and (is_unit(found[1]) or found[1] in CURRENCIES) else ""
