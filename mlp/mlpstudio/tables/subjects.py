"""Finds the columns that say which person, animal or thing was measured in several rows."""

import re

import numpy as np

from mlpstudio.tables.headings import words_of
from mlpstudio.tables.identifiers import identifies
from mlpstudio.tables.table import Column

FEWEST = 5  # fewer values than this are kinds
LEAST_REPEATED = 0.05  # of the rows

_MEASURED = (
    "subject|subj|participant|patient|person|individual|volunteer|respondent|speaker|writer|user"
    "|student|animal|mouse|rat|chick|cow|pig|dog|bird|tree|plant|specimen|device|machine|engine"
    "|proband|sujet|sujeto|paciente"
)
_NUMBER = "id|no|nr|num|number|code|#"
_SUBJECT = re.compile(rf"({_MEASURED})( ?({_NUMBER}))?|(unit|case|family) ?({_NUMBER})|[ps]?id")
_ANY_ID = re.compile(r"(.* )?(id|uuid|guid)|id .*")
# Strangers share these.
_PART_OF_A_NAME = re.compile(r".*(first|last|given|family|middle|sur|fore|vor|nach|\b[fl]) ?names?")


def holds_subjects(column: Column) -> bool:
    """Whether it is an identifier that repeats. Rows that share one are not independent."""
    heading = words_of(column.name)
    named, any_id = _SUBJECT.fullmatch(heading), _ANY_ID.fullmatch(heading)
    if column.kind not in ("number", "category") or _PART_OF_A_NAME.fullmatch(heading):
        return False
    personal = identifies(column)
    if not (named or any_id or personal):
        return False
    present = column.values[~np.isnan(column.values)]
    values = np.unique(present)
    if not (3 if personal else FEWEST) <= len(values) <= (1 - LEAST_REPEATED) * len(present):
        return False
    # Mathematics is a subject too, and an oak a tree. Region 3 of 8 is a kind of row.
    coded = all(any(map(str.isdigit, text)) for text in column.categories[:50])
    return bool(personal or (not (values % 1).any() and (coded if named else len(values) > 20)))
