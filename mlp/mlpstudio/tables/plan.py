"""Proposes what to predict from a table, and which columns to leave out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.tables.headings import names_a_time
from mlpstudio.tables.identifiers import identifies
from mlpstudio.tables.limits import MAX_CATEGORIES
from mlpstudio.tables.measures import MIXED_UNITS
from mlpstudio.tables.names import ROW_NAME
from mlpstudio.tables.subjects import holds_subjects
from mlpstudio.tables.table import Column, Role, Table, name_key
from mlpstudio.tables.target import holds_remarks, likely_targets

MAX_NUMBERED_CLASSES = 10
FEWEST_COUNTED = 20  # in a shorter table, 1, 2, 3 may well be doses or ages
FEWEST_BLANKS, LEAST_BLANK_SHARE = 3, 0.02  # among ticks; fewer are slips in a constant column

_NUMBERS_ROWS = "It numbers the rows."
_ID_NAME = re.compile(
    r"(^|[\W_])(id|uuid|guid)\.?$|^id[\W_]|^(index|idx|row|rownames|row ?(number|no\.?)|#"
    r"|(no|nr|obs)\.?|unnamed: 0(\.\d)?|sample code number|s[lr]?\.? ?no\.?|(student|roll|serial"
    r"|sequence|participant|patient|subject|customer|order)[ _]?(number|no\.?|#))$"
)
_FORM_TIMES = {"timestamp", "start time", "completion time", "last modified time", "submitted at"}


@dataclass(frozen=True)
class Plan:
    """A role for each column, and the reason for it where it is not a plain input."""

    roles: tuple[Role, ...]
    classify: bool
    reasons: tuple[str, ...]
    split_by: str | None = None  # a column that the user splits by, be it an input or not


def find_columns(table: Table, spec: str | int | Iterable[str | int]) -> list[int]:
    """The positions of columns given by name or by number from 1, several parted by commas."""
    if not isinstance(spec, str | int):
        return list(dict.fromkeys(i for part in spec for i in find_columns(table, part)))
    names = [column.name for column in table.columns]
    if isinstance(spec, str):
        keys = [name_key(name) for name in names]
        if name_key(spec) in keys:
            return [keys.index(name_key(spec))]
        if "," in spec:
            return find_columns(table, spec.split(","))
    number = str(spec).strip()
    if number.isdecimal() and len(number) < 10 and 1 <= int(number) <= len(names):
        return [int(number) - 1]
    listed = ", ".join(names[:20]) + (", ..." if len(names) > 20 else "")
    raise StudioError(f'{table.name} has no column "{spec}"; its {len(names)} are: {listed}.')


def propose(table: Table, targets: str | int | Iterable[str | int] | None = None) -> Plan:
    """A plan for the `targets`, spelled as for `find_columns`, or for the likeliest target.

    A table with nothing to predict gets a plan without a target.
    """
    has_header = table.options.header is not False
    reasons = [_why_useless(column, i, has_header) for i, column in enumerate(table.columns)]
    if reasons[0] == _NUMBERS_ROWS and len(reasons) == 2 and not has_header:
        reasons[0] = ""  # With nothing else to learn from, the count is the x of a curve.
    for i in form_times(table):
        reasons[i] = "It says when a form was filled in."
    chosen = [] if targets is None else find_columns(table, targets)
    why = "Chosen as the target."
    if not chosen:
        useful = [i for i, text in enumerate(reasons) if not (text or _is_alike(table.columns[i]))]
        chosen, why = likely_targets(table, useful)
    others = [i for i, reason in enumerate(reasons) if not reason and i not in chosen]
    counters = [i for i in others if _counts_rows(table.columns[i])]
    for i in counters if len(counters) < len(others) else ():
        reasons[i] = _NUMBERS_ROWS
    roles: list[Role] = ["ignored" if reason else "input" for reason in reasons]
    for i in chosen:
        roles[i], reasons[i] = "target", why
    classify = len(chosen) == 1 and _holds_classes(table.columns[chosen[0]])
    return Plan(tuple(roles), classify, tuple(reasons))


def form_times(table: Table) -> list[int]:
    """Every later answer comes after the training range, so these columns could only mislead."""
    if not any("?" in column.name for column in table.columns):
        return []
    dates = (i for i, column in enumerate(table.columns) if column.kind == "date")
    return [i for i in dates if name_key(table.columns[i].name) in _FORM_TIMES]


def _is_alike(column: Column) -> bool:
    """Whether all its filled cells are. Between blanks, they may be the ticks of a box."""
    values = _present(column)
    return len(values) > 1 and values.min() == values.max()


def _present(column: Column) -> Array:
    return column.values[~np.isnan(column.values)] if column.missing else column.values


def _is_whole(values: Array) -> bool:
    return bool((values == np.floor(values)).all())


def _counts_rows(column: Column) -> bool:
    """A count of days or weeks is a time, in which a trend can be learned."""
    values = column.values
    if column.kind != "number" or len(values) < FEWEST_COUNTED or values[0] not in (0, 1):
        return False
    is_time = names_a_time(column.name)
    return not is_time and column.name != "x" and bool((np.diff(values) == 1).all())


def _holds_classes(column: Column) -> bool:
    if column.kind != "number":
        return column.kind == "category"
    values = _present(column)
    if not _is_whole(values) or len(np.unique(values[:1000])) > MAX_NUMBERED_CLASSES:
        return False
    labels = np.unique(values)
    # Labels repeat; five prices in five rows are amounts, and so is one in a single row.
    most = max(2, len(values) // 2) if len(values) > 1 else 0
    return len(labels) <= min(MAX_NUMBERED_CLASSES, most)


def _why_useless(column: Column, position: int, has_header: bool) -> str:
    values = _present(column)
    if column.declared_role == "ignored":
        return "The file marks it as not for learning."
    if column.unit == MIXED_UNITS:
        return "It mixes units, which are not converted."
    if not len(values):
        return "It is empty."
    has_blanks = column.missing >= max(FEWEST_BLANKS, LEAST_BLANK_SHARE * len(column.values))
    if not has_blanks and _is_alike(column):
        return "It has the same value in every row."
    if column.missing > len(values) and _is_aside(column, position, has_header):
        return "It is mostly empty, as remarks beside a table are."
    return _why_unique(column, values, position) or _why_personal(column)


def _why_personal(column: Column) -> str:
    what = identifies(column)
    if not what and holds_subjects(column):
        return "It names the subject of each row, and new rows will have new subjects."
    return what and f"It holds {what}, which say who a row is about and should stay private."


def _why_unique(column: Column, values: Array, position: int) -> str:
    name = re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", column.name)  # PassengerId
    named_id = bool(_ID_NAME.search(name_key(name)))
    if column.kind == "category":
        return _why_not_categories(len(column.categories), len(values), named_id)
    if column.kind == "number" and (named_id or position == 0) and _is_whole(values):
        return _why_identifier(column, values, named_id)
    return ""


def _is_aside(column: Column, position: int, has_header: bool) -> bool:
    return holds_remarks(column) or (has_header and column.name == f"column {position + 1}")


def _why_not_categories(distinct: int, rows: int, named_id: bool) -> str:
    if distinct == rows and (rows > 5 or named_id):
        return "Every row has its own text, as identifiers and free text do."
    if distinct > max(20, rows / 2) or (named_id and distinct > 20):
        return f"It has {distinct:,} different texts, as identifiers and free text do."
    if distinct > MAX_CATEGORIES:
        return f"It has {distinct:,} categories, and the limit is {MAX_CATEGORIES:,}."
    return ""


def _why_identifier(column: Column, values: Array, named_id: bool) -> str:
    unnamed = column.name in ("column 1", ROW_NAME)
    counts = len(values) > 2 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    # A named count, such as `x` or `week`, may be the very thing that the target depends on.
    if counts and (named_id or unnamed):
        return _NUMBERS_ROWS
    sample = values[:10_000]
    distinct = len(np.unique(sample))
    if (named_id or column.name == ROW_NAME) and distinct > min(20, len(sample) / 2):
        return "Its name and values suggest an identifier."
    # Codes have one length, where amounts as large as these spread widely.
    if unnamed and distinct > 0.9 * len(sample) > 20:
        low, high = np.quantile(sample, [0.25, 0.75])
        if low >= 100_000 and high < 2 * low and (sample % 10 == 0).mean() < 0.5:
            return "Nearly every row has its own long code, as identifiers do."
    return ""
