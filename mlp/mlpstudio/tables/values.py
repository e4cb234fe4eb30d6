"""What the text of one cell can mean: a missing mark, a number or a date."""

import datetime
import math
import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from mlpstudio.tables.table import Kind, Spelling

LONGEST_VALUE = 80
USUAL_SPELLING = Spelling()
OTHER_MARK = {".": ",", ",": "."}

_ALWAYS_MISSING = re.compile(r"|\?|[+-]?nan|<na>|\\n|#n/a|#nv|#[a-z/0]+[!?]|#{3,}|err:\d{3}")
# Among numbers these mean missing. Among texts they may be labels.
_SOMETIMES_MISSING = re.compile(
    r"n[./]?[ad]\.?|k\. ?a\.|nat|null|none|nil|missing|unknown|[-–—_*.?…:•·]+|: @?[a-z]{1,3}"
    r"|[+-]?(inf|infinity|∞)|/|\((x|na)\)|\[[xz]\]"
)

MISSING = re.compile(f"{_ALWAYS_MISSING.pattern}|{_SOMETIMES_MISSING.pattern}")

_CURRENCY = r"(?:(?:US|[RCA])?\$|[€£¥₹₩₽₺₪₫฿¢]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|BRL|kr\.?|zł|Kč)"
_FORMATTED = re.compile(
    rf"(?P<before>(?:[-+( ]|{_CURRENCY})*+)(?P<digits>[0-9.,](?:[0-9.,']| (?=[0-9]))*+)"
    rf"(?P<exponent>[eE][-+]?[0-9]+|[dD][-+][0-9][0-9])?(?P<after>(?:[-)% ]|{_CURRENCY})*+)"
)
_ACCOUNTING_ZERO = re.compile(rf"{_CURRENCY} *-|- *{_CURRENCY}")
_CURRENCY_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}
_CURRENCY_SIGNS |= {"CAD": "C$", "AUD": "A$", "BRL": "R$", "kr.": "kr"}
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_PLAIN_SIGNS = str.maketrans("−–’", "--'")
# Threes, or the twos and final three of India.
_DIGITS = {
    decimal: re.compile(
        rf"(?:[0-9]*|(?!0)[0-9]{{1,3}}([{group} '])(?:(?:[0-9]{{3}}\1)*|(?:[0-9]{{2}}\1)+)"
        rf"[0-9]{{3}})(?:[{decimal}][0-9]*)?"
    )
    for decimal, group in (".,", ",.")
}

_MONTH_NAMES = (
    "january januar janvier enero janeiro gennaio januari ocak stycznia января январь jänner",
    "february februar février febrero fevereiro febbraio februari şubat lutego февраля февраль",
    "march märz mrz mars marzo março maart mrt marts mart marca марта",
    "april avril abril aprile nisan kwietnia апреля апрель",
    "may mai mayo maio maggio mei maj mayıs maja мая май",
    "june juni juin junio junho giugno haziran czerwca июня июнь",
    "july juli juillet julio julho luglio temmuz lipca июля июль",
    "august août agosto augustus augusti ağustos sierpnia августа",
    "september septembre septiembre setembro settembre eylül września сентября сентябрь",
    "october oktober octobre octubre outubro ottobre ekim października октября октябрь",
    "november novembre noviembre novembro kasım listopada ноября ноябрь",
    "december dezember décembre diciembre dezembro dicembre desember aralık grudnia декабря"
    " декабрь",
)
# Each name, and its first three or four letters.
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
}
_TIME = (
    r"(?:(?:t|,? +(?:at )?)(?P<hour>\d\d?)[:.](?P<minute>[0-5]\d)"
    r"(?:[:.](?P<second>[0-6]\d(?:\.\d+)?))? ?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|[a-z]{2,4}t|utc)?"
    r"(?:(?P<zone>[-+]\d\d?):?(?P<zone_minutes>\d\d)?)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_NAME = r"(?P<month>[^\W\d]{3,12})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FULL_YEAR = r"(?P<year>(?:1[89]|20)\d\d)"
_DATES = [
    re.compile(pattern + _TIME, re.ASCII if "month>\\d" in pattern else 0)
    for pattern in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<year>\d{4})[.年년] ?(?P<month>\d\d?)[.月월] ?(?P<day>\d\d?)[.日일]?",
        # 1.2.10 is a version, and 01.02.10 a date.
        rf"(?!\d\.\d+\.\d\d$)(?P<either>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}",
        r"(?P<day>\d\d?)\. (?P<month>\d\d?)\. (?P<year>\d{4})",
        rf"{_WEEKDAY}{_DAY}(?:[- /]| de | of )?{_NAME},?(?:[- /]| de )?{_YEAR}",
        rf"{_WEEKDAY}{_NAME}[- ]{_DAY},?[- ]{_YEAR}",
        rf"{_FULL_YEAR}[-/m](?P<month>\d\d)",
        rf"(?P<month>\d\d?)/{_FULL_YEAR}",
        rf"{_FULL_YEAR}[- ]{_NAME}(?:[- ]{_DAY})?",
        rf"{_NAME}(?:-| (?=\d{{4}})){_YEAR}",
        rf"{_FULL_YEAR}[- ]?q(?P<quarter>[1-4])",
        rf"q(?P<quarter>[1-4])[- /]{_FULL_YEAR}",
    )
]
# The time may stand before the date, or before the year as in Tue Mar 4 09:15:00 2025.
_EARLY_TIME = re.compile(r"(\D+\d\d? |)(\d\d?:\d\d(?::[\d.]+)?(?: ?[ap]m)?),? (.*\d)")
THREE_PAIRS = re.compile(r"(\d\d)([-/.])(\d\d)\2(\d\d)\b")
_EPOCH = datetime.date(1970, 1, 1).toordinal()
_COMPACT_DATE = re.compile(rf"{_FULL_YEAR}(\d\d)(\d\d)(?:\.0)?", re.ASCII)
_COMPACT_TIME = re.compile(r"(\d{4})(\d\d)(\d\d)[t:_ ](\d\d):?(\d\d):?(\d\d)?z?", re.ASCII)
_SERIAL_DATE = re.compile(r"[1-6]\d{4}(?:[.,]\d+)?", re.ASCII)  # from 1927 to 2091
SERIAL_OF_1970 = 25_569


class Number(NamedTuple):
    """A text as `float` would spell it under each decimal mark, or "" where it makes no sense."""

    with_point: str
    with_comma: str

    def value(self, thousands: str) -> float:
        """`thousands` is the mark, if any, that groups digits in a text such as 1,234."""
        if not (self.with_point and self.with_comma):
            return float(self.with_point or self.with_comma)
        mark = self.ambiguous_mark
        return float(self.with_point if (mark == ".") != (mark == thousands) else self.with_comma)

    @property
    def proven_decimal(self) -> str:
        return "," if not self.with_point else "" if self.with_comma else "."

    @property
    def ambiguous_mark(self) -> str:
        if self.proven_decimal or self.with_point == self.with_comma:
            return ""
        return "." if "." in self.with_point else ","


class Date(NamedTuple):
    """Days since 1970 in each order of day and month, or None where there is no such date."""

    day_first: float | None
    month_first: float | None
    short_year: int | None = None  # if it was written with two digits

    def value(self, day_first: bool) -> float:
        orders = self[:2] if day_first else self[1::-1]
        return next(days for days in orders if days is not None)


def is_always_missing(text: str) -> bool:
    return bool(_ALWAYS_MISSING.fullmatch(text.strip().lower()))


def is_missing(text: str) -> bool:
    return bool(MISSING.fullmatch(text.strip().lower()))


def as_number(text: str) -> Number | None:
    text = text.strip()
    if len(text) > LONGEST_VALUE:
        return None
    if not text.isascii():
        if any(unicodedata.category(character) == "No" for character in text):
            return None  # Normalising would turn 10² into 102.
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS)
    # Spreadsheets keep a number as text by writing '12 or ="12".
    text = text[2:-1] if text.startswith('="') and text.endswith('"') else text.removeprefix("'")
    match = _FORMATTED.fullmatch(text)
    if not match:
        return Number("0", "0") if _ACCOUNTING_ZERO.fullmatch(text) else None
    before, digits, exponent, after = match.groups("")
    sign = _SIGNS.get("".join(mark for mark in before + after if mark in "+-()"))
    if sign is None or not digits.strip(".,' "):
        return None
    exponent = exponent and f"e{exponent[1:]}"  # Fortran writes 1.5D+03.
    if "%" in after:
        exponent = f"e{int(exponent[1:] or 0) - 2}"
    number = Number(*(_spell(sign, digits, exponent, decimal) for decimal in ".,"))
    if match["exponent"] and number.ambiguous_mark:  # Nobody groups the digits of 1.234e5.
        return Number(number.with_point, "") if "." in digits else Number("", number.with_comma)
    return number if any(number) else None


def typed_number(text: str) -> float:
    """NaN if it is none. Typed by hand, 1,234 has a decimal comma."""
    number = as_number(text)
    return number.value("") if number else math.nan


def currency_of(text: str) -> str:
    """The currency that a number is written with, by its sign where it has one of its own."""
    found = re.search(_CURRENCY, text)
    return _CURRENCY_SIGNS.get(found[0], found[0]) if found else ""


def _spell(sign: str, digits: str, exponent: str, decimal: str) -> str:
    if not _DIGITS[decimal].fullmatch(digits):
        return ""
    whole, mark, fraction = digits.partition(decimal)
    return f"{sign}{''.join(filter(str.isdigit, whole))}{mark and '.'}{fraction}{exponent}"


def as_date(text: str, spelling: Spelling = USUAL_SPELLING) -> Date | None:
    text = " ".join(text.lower().split())
    if len(text) > LONGEST_VALUE:
        return None
    if early := _EARLY_TIME.fullmatch(text):
        text = early.expand(r"\1\3 \2")
    if compact := _COMPACT_TIME.fullmatch(text):
        text = compact.expand(r"\1-\2-\3 \4:\5:") + (compact[6] or "00")
    short_year = None
    if (pairs := THREE_PAIRS.match(text)) and (spelling.year_first or int(pairs[1]) > 31):
        short_year = int(pairs[1])
        text = f"{_full_year(short_year, spelling)}{text[2:]}"
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)
    if not match:
        return None
    part = match.groupdict()
    year = int(part["year"])
    if len(part["year"]) == 2:
        short_year, year = year, _full_year(year, spelling)
    name = part.get("month") or str(3 * int(part["quarter"]) - 2)
    month = int(name) if name.isdecimal() else _MONTHS.get(name, 0)
    day = int(part.get("day") or part.get("either") or 1)
    time = _time_of_day(part) if part["hour"] else 0.0
    days = _days(year, month, day, time)
    swapped = _days(year, day, month, time) if "either" in part else days
    return None if days is None and swapped is None else Date(days, swapped, short_year)


def _full_year(short_year: int, spelling: Spelling) -> int:
    return spelling.earliest_year + (short_year - spelling.earliest_year) % 100


def as_compact_date(text: str) -> Date | None:
    """20240131, which is a date only where one is expected."""
    if not (match := _COMPACT_DATE.fullmatch(text.strip())):
        return None
    year, month, day = map(int, match.groups())
    days = _days(year, month, day, 0.0)
    return None if days is None else Date(days, days)


def as_serial_date(text: str) -> Date | None:
    """45322, as a spreadsheet shows a date that has lost its format."""
    if not _SERIAL_DATE.fullmatch(text.strip()):
        return None
    days = float(text.replace(",", ".")) - SERIAL_OF_1970
    return Date(days, days)


def _time_of_day(part: dict[str, str]) -> float:
    hour = int(part["hour"])
    if part["half"]:
        hour = hour % 12 + 12 * (part["half"] == "p")
    minutes = hour * 60 + int(part["minute"])
    if zone := part["zone"]:
        minutes -= int(zone) * 60 + int(zone[0] + (part["zone_minutes"] or "0"))
    return (minutes * 60 + float(part["second"] or 0)) / 86400


def _days(year: int, month: int, day: int, time: float) -> float | None:
    try:
        return datetime.date(year, month, day).toordinal() - _EPOCH + time
    except ValueError:
        return None


def kind_of(text: str) -> Kind:
    """What one cell looks like on its own."""
    return "category" if len(text) > 4 * LONGEST_VALUE else _kind_of(text)


@lru_cache(maxsize=4096)
def _kind_of(text: str) -> Kind:
    if is_missing(text):
        return "empty"
    return "number" if as_number(text) else "date" if as_date(text) else "category"
