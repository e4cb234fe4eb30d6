"""What a column's name says about time, whatever its spelling."""

import re
import unicodedata

from mlpstudio.tables.table import name_key

_CALENDAR = "year|yr|date|datetime|jahr|datum|ano|annee|anno|fecha"
_CLOCK = (
    f"{_CALENDAR}|time|timestamp|t|month|week|day|hour|minute|second|period|quarter|step|timestep"
    "|tick|frame|zeit|monat|woche|tag|temps|mois|semaine|jour|tiempo|tempo|mes|semana|dia"
)
_BIRTH = r"birth|\bdob\b|\bborn\b|geburt|naissance|nacim|nascim"
_DETAIL = "s|sec|seconds|ms|min|minutes|h|hours|d|days|no|nr|num|number|index|stamp|utc|step|time"


def words_of(text: str) -> str:
    """What CustomerID and customer_id share: customer id."""
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:100])
    bare = unicodedata.normalize("NFD", name_key(parted))
    return " ".join(re.findall(r"[^\W_]+|#", re.sub("[\u0300-\u036f]", "", bare)))


def names_a_time(heading: str) -> bool:
    """Such as Year or "time (s)", but not "lead time" or "hours", which are amounts."""
    pattern = rf"((unix|epoch|elapsed) )?({_CLOCK})( ({_DETAIL}))?"
    return bool(re.fullmatch(pattern, words_of(heading)))


def names_a_calendar(heading: str) -> bool:
    return bool(re.fullmatch(_CALENDAR, words_of(heading)))


def names_a_birth(heading: str) -> bool:
    return bool(re.search(_BIRTH, words_of(heading)))


def names_an_hour(heading: str) -> bool:
    return bool(
        re.search(r"\b(time|hour|hr|hora|heure|zeit|uhrzeit|stunde|ora)\b", words_of(heading))
    )
