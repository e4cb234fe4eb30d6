"""Looks a table over before training, for inputs that give the target away and for wild values."""

from collections.abc import Collection, Iterable, Sized
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.plurals import counted
from mlpstudio.tables.plan import Plan, find_columns
from mlpstudio.tables.table import Column, Table, name_key
from mlpstudio.tables.trouble.giveaways import FEWEST_ROWS
from mlpstudio.tables.trouble.leaks import Leak, leaks_of
from mlpstudio.tables.trouble.wild import (
    TARGET_LEAP,
    wild_inputs,
    wild_rows,
    wild_targets,
    without_giants,
)
from mlpstudio.tables.wording import quoted

__all__ = ["Examined", "Kind", "Trouble", "examine", "examined_keeping", "tame_second"]
Kind = Literal["giveaway", "wild"]
SAMPLE_ROWS = 2000
MOST_TARGETS = 5
ROWS_NAMED = 3
MOST_LOCATED = 5  # columns; finding a row in the file takes a pass over its text
MOST_COMPARED = 100
GIVES_AWAY = "It gives the target away."


@dataclass(frozen=True)
class Trouble:
    kind: Kind
    columns: tuple[str, ...]
    text: str
    left_out: bool


class Examined(NamedTuple):
    table: Table  # with wild values read as missing
    plan: Plan  # without the inputs that give the target away
    troubles: list[Trouble]
    as_typed: Collection[str]

    def notes(self) -> list[str]:
        """For those who see no preview."""
        notes = [trouble.text for trouble in self.troubles]
        if any(trouble.left_out for trouble in self.troubles):
            notes[-1] += " To use a column as it is, name it after --keep, or keep= in Python."
        return notes


def examine(
    table: Table, plan: Plan, chosen: Collection[str] = (), as_typed: Collection[str] = ()
) -> Examined:
    """Inputs that were `chosen` stay whatever they give away, and the columns `as_typed` keep
    their wild values. Their trouble is named all the same."""
    inputs, targets = (
        [each for each, own in zip(table.columns, plan.roles) if own == role]
        for role in ("input", "target")
    )
    sample = _sample(targets, plan.classify)
    if not inputs or not len(sample):
        return Examined(table, plan, [], as_typed)
    amounts = [] if plan.classify else _numbers(targets)
    with np.errstate(all="ignore"):
        wild = {each: wild_targets(each.values, inputs, sample) for each in amounts}
        wild |= {each: wild_inputs(each.values) for each in _numbers(inputs)}
        # Wild values would hide a formula.
        sample = np.setdiff1d(sample, np.concatenate([sample[:0], *wild.values()]), True)
        few = [_rows_of(each, sample) for each in inputs]
        troubles = [
            _giveaway(leak, chosen)
            for target in targets[: MOST_TARGETS * (len(sample) >= FEWEST_ROWS)]
            for leak in leaks_of(_rows_of(target, sample), plan.classify, few)
        ]
        unwanted = {name for trouble in troubles if trouble.left_out for name in trouble.columns}
        wild = {each: rows for each, rows in wild.items() if each.name not in unwanted}
        tamed, found = _tamed(table, wild, as_typed)
    roles, reasons = list(plan.roles), list(plan.reasons)
    for at, column in enumerate(table.columns):
        if column.name in unwanted:
            roles[at], reasons[at] = "ignored", GIVES_AWAY
    plan = replace(plan, roles=tuple(roles), reasons=tuple(reasons))
    return Examined(tamed, plan, troubles + found, as_typed)


def examined_keeping(
    table: Table, plan: Plan, keep: str | int | Iterable[str | int] | None, inputs_chosen: bool
) -> Examined:
    """`keep` is spelled as for `find_columns`, or is "*" for every column."""
    names = [column.name for column in table.columns]
    if not (isinstance(keep, str) and keep == "*"):
        kept = [names[at] for at in find_columns(table, () if keep is None else keep)]
    else:
        kept = names
    return examine(table, plan, {*(names if inputs_chosen else kept)}, {*kept})


def tame_second(target: Column, second: Table, values: Array) -> list[str]:
    """Makes those of a second table's `values` missing that are wild beside the first's too."""
    known = len(target.values)
    rows = wild_rows(np.append(target.values, values), TARGET_LEAP) - known
    names = [name_key(column.name) for column in second.columns]
    if not (rows := rows[rows >= 0]).size or name_key(target.name) not in names:
        return []
    values[rows] = np.nan
    trouble = _wild(second, names.index(name_key(target.name)), rows.tolist(), True, ROWS_NAMED)
    return [f"{second.name}: {trouble.text}"]


def _numbers(columns: list[Column]) -> list[Column]:
    return [each for each in columns if each.kind == "number" and not np.isinf(each.values).any()]


def _tamed(
    table: Table, wild: dict[Column, Array], as_typed: Collection[str]
) -> tuple[Table, list[Trouble]]:
    columns, troubles = list(table.columns), list[Trouble]()
    for column, suspects in wild.items():
        if not len(suspects):
            continue
        others = [other.values for other in wild if other is not column]
        if rows := without_giants(column.values, suspects, others[:MOST_COMPARED]):
            at, left_out = columns.index(column), column.name not in as_typed
            named = ROWS_NAMED if len(troubles) < MOST_LOCATED else 0
            troubles.append(_wild(table, at, rows, left_out, named))
            if left_out:
                columns[at] = replace(column, values=column.values.copy())
                columns[at].values[rows] = np.nan
    return replace(table, columns=tuple(columns)), troubles


def _sample(targets: list[Column], classify: bool) -> Array:
    """Rows with every target, in random order. Rare classes get more than their share."""
    if not targets:
        return np.empty(0, np.intp)
    rows = np.flatnonzero(np.logical_and.reduce([np.isfinite(each.values) for each in targets]))
    keys = np.random.default_rng(0).random(len(rows))
    if classify and len(rows) > SAMPLE_ROWS:
        _, codes, counts = np.unique(targets[0].values[rows], False, True, True)
        rows = rows[(keys * np.sqrt(counts)[codes]).argsort()[:SAMPLE_ROWS]]
        return np.random.default_rng(0).permutation(rows)
    return rows[keys.argsort()[:SAMPLE_ROWS]]


def _rows_of(column: Column, rows: Array) -> Column:
    values = column.values[rows]
    return replace(column, values=np.where(np.isinf(values), np.nan, values))


def _giveaway(leak: Leak, chosen: Collection[str]) -> Trouble:
    verb = "together give" if len(leak.columns) > 1 else "gives"
    text = f"{quoted(leak.columns, 6)} {verb} the target away: {leak.how}."
    unwanted = tuple(name for name in leak.columns if leak.leave_out and name not in chosen)
    if not unwanted:
        text += f" The score holds only if {_it_is(leak.columns).lower()} known in advance."
    elif unwanted == leak.columns:
        text += f" {_it_is(unwanted)} left out."
    else:
        text += f" Left out {quoted(unwanted, 6)}."
    return Trouble("giveaway", unwanted or leak.columns, text, bool(unwanted))


def _wild(table: Table, at: int, rows: list[int], left_out: bool, named: int) -> Trouble:
    column = table.columns[at]
    places = [table.locate(row, at) for row in rows[:named]]
    where = [f"{text[:30]} in row {number:,}" for number, text in places]
    if more := len(rows) - len(places):
        where.append(f"wild in {counted(more, 'further row' if places else 'row')}")
    rest = np.append(np.delete(column.values, rows), np.nan)
    ends = np.fmin.reduce(rest), np.fmax.reduce(rest)
    low, high = (f"{end:.{12 if abs(end) >= 1e5 else 6}g}" for end in ends)
    outcome = "read as missing" if left_out else "kept as typed, which can spoil the fit"
    text = (
        f"{quoted([column.name])} is {' and '.join(where)}, while the other rows run from {low} "
        f"to {high}. {_it_is(rows)} {outcome}."
    )
    return Trouble("wild", (column.name,), text, left_out)


def _it_is(things: Sized) -> str:
    return "They are" if len(things) > 1 else "It is"
