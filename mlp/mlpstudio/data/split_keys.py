"""What a data set keeps of columns that are no inputs, so that its rows can be split by them.

Only a code is kept for each row: which rows are equal, and for times which came first.
"""

from collections.abc import Collection, Iterator

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import SplitKey
from mlpstudio.data.units import in_order_of_appearance
from mlpstudio.tables.headings import names_a_birth, names_a_time
from mlpstudio.tables.plan import Plan, form_times
from mlpstudio.tables.subjects import holds_subjects
from mlpstudio.tables.table import Column, Table, name_key


def split_keys(
    table: Table, plan: Plan, rows: Array, others: Collection[tuple[Table, Array]]
) -> tuple[tuple[SplitKey, ...], Array | None]:
    """The keys, and their codes for the `rows` of the table followed by those of the `others`."""
    found = list(_keys(table, plan))
    codes = [
        _coded(key, column, [column.values[rows], *(_like(column, t)[at] for t, at in others)])
        for key, column in found
    ]
    return tuple(key for key, _ in found), np.column_stack(codes) if codes else None


def _keys(table: Table, plan: Plan) -> Iterator[tuple[SplitKey, Column]]:
    filled_in = form_times(table)
    for index, (column, role) in enumerate(zip(table.columns, plan.roles)):
        name, is_date = column.name, column.kind == "date"
        is_clock = (is_date or names_a_time(name)) and not names_a_birth(name)
        if role == "target" or column.missing == len(column.values):
            continue
        if holds_subjects(column):
            yield SplitKey(name=name, holds="subjects"), column
        elif role == "ignored" and ((is_clock and index not in filled_in) or name == plan.split_by):
            yield SplitKey(name=name, holds="dates" if is_date else "other"), column


def _like(column: Column, other: Table) -> Array:
    """The values that a second table has in this column, coded as in the first."""
    same = (each for each in other.columns if name_key(each.name) == name_key(column.name))
    found = next((each for each in same if each.kind == column.kind), None)
    if found is None:
        return np.full(other.rows, np.nan)
    if found.kind != "category":
        return found.values
    known = {text: code for code, text in enumerate(column.categories)}
    codes = [known.setdefault(text, len(known)) for text in found.categories]
    values: Array = np.array([*codes, np.nan])[np.nan_to_num(found.values, nan=-1).astype(int)]
    return values


def _coded(key: SplitKey, column: Column, parts: list[Array]) -> Array:
    """Not even the alphabetical order of names is kept."""
    values = np.concatenate(parts)
    if key.holds == "subjects" or column.kind == "category":
        codes = in_order_of_appearance(values)
    else:
        codes = np.unique(values, return_inverse=True)[1]
    return np.where(np.isnan(values), np.nan, codes)
