"""From a table and a plan for its columns to a data set."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset, Input, Label, Origin, Schema
from mlpstudio.data.raw_rows import code_table, read_like
from mlpstudio.data.readers import listed
from mlpstudio.data.split_keys import split_keys
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.plurals import counted
from mlpstudio.provenance import Provenance
from mlpstudio.tables.measures import unit_in_name
from mlpstudio.tables.plan import Plan, find_columns, propose
from mlpstudio.tables.table import Column, Table
from mlpstudio.tables.trouble import tame_second

ColumnSpec = str | int | Iterable[str | int]  # names, or numbers from 1
Second = Table | str | PathLike[str] | None  # a table of validation or test rows
MAX_CLASSES = 1000
MOST_NEW_LABELS = 0.05  # as a share of validation rows; more than this, and the files disagree
MAX_CLASS_VALUES = 250_000_000  # rows × classes: training holds a value for each


def plan_for(
    table: Table,
    target: ColumnSpec | None = None,
    *,
    classify: bool | None = None,
    inputs: ColumnSpec | None = None,
    ignore: ColumnSpec | None = None,
    split_by: str | int | None = None,
) -> Plan:
    """The proposed plan, with whichever of its guesses are overruled."""
    plan = propose(table, target)
    roles, reasons = list(plan.roles), list(plan.reasons)
    chosen = None if inputs is None else set(find_columns(table, inputs))
    unwanted = set(find_columns(table, ignore or ()))
    for index, column in enumerate(table.columns):
        if roles[index] == "target":
            if index in unwanted | (chosen or set()):
                raise StudioError(f'"{column.name}" is the target, so name another target first.')
        elif index in unwanted or (chosen is not None and index not in chosen):
            roles[index], reasons[index] = "ignored", "It was not asked for."
        elif chosen is not None:
            roles[index], reasons[index] = "input", ""
    plan = replace(plan, roles=tuple(roles), reasons=tuple(reasons))
    if split_by is not None and str(split_by).lower() != "none":
        at = find_columns(table, split_by)
        if len(at) > 1 or roles[at[0]] == "target":
            raise SettingError("split_by", "it takes one column, other than the target")
        plan = replace(plan, split_by=table.columns[at[0]].name)
    return plan if classify is None else replace(plan, classify=classify)


def plan_notes(table: Table, plan: Plan) -> list[str]:
    """What is predicted and what is left out, for those who see no preview."""
    groups: dict[tuple[str, str], list[str]] = {}
    for column, role, reason in zip(table.columns, plan.roles, plan.reasons):
        if role != "input":
            groups.setdefault((role, reason), []).append(column.name)
    task = "classes" if plan.classify else "a number"
    return [
        f"Predicting {listed(names)} as {task}. {reason}"
        if role == "target"
        else f"Left out {listed(names)}. {reason}"
        for (role, reason), names in groups.items()
    ]


def dataset_from(
    table: Table,
    plan: Plan,
    validation: Second = None,
    test: Second = None,
    as_typed: Collection[str] = (),
) -> tuple[Dataset, list[str]]:
    """The data set, and notes on whatever it leaves out. The second tables' rows come last."""
    targets = [column for column, role in zip(table.columns, plan.roles) if role == "target"]
    inputs = [column for column, role in zip(table.columns, plan.roles) if role == "input"]
    _check_targets(table, targets, plan.classify)
    notes = [f'Left out "{column.name}". It is empty.' for column in inputs if _is_empty(column)]
    inputs = [column for column in inputs if not _is_empty(column)]
    kept = _with_target(table.name, [column.values for column in targets], notes)
    if plan.classify:
        _check_classes(targets[0], kept)
    if not inputs:
        problem = f'{table.name} has no column left to predict "{targets[0].name}" from.'
        left_out = (note for note in plan_notes(table, plan) if note.startswith("Left out"))
        raise StudioError(" ".join([problem, *left_out]))

    columns = tuple(_described(column) for column in (*inputs, *targets))
    origin = Origin(
        columns=tuple(column.name for column in table.columns),
        header=table.options.header is not False,
        decimal=table.options.decimal,
        day_first=table.options.day_first,
        files=Provenance.of(*map(_path_of, (table, validation, test))),
        as_typed=tuple(each.name for each in table.columns if each.name in as_typed),
    )
    names = tuple(column.name for column in targets)
    schema = Schema(name=table.name, inputs=columns[: len(inputs)], targets=names, origin=origin)
    extra = np.empty((0, len(columns)))
    seconds: dict[str, tuple[Table, Array]] = {}  # each with the rows that are used
    for part, given in ("test", test), ("validation", validation):
        if given is None:
            continue
        second = given if isinstance(given, Table) else read_like(schema, given)
        ends = [(np.nanmin(each.values), np.nanmax(each.values)) for each in (*inputs, *targets)]
        coded, columns, remarks = code_table(schema, second, columns, np.array(ends), trusted=True)
        notes += [f"{second.name}: {remark}" for remark in remarks]
        if part == "validation" and not plan.classify:  # these choose the best epoch
            for target, values in zip(targets, coded.T[len(inputs) :]):
                notes += [] if target.name in as_typed else tame_second(target, second, values)
        rows = _with_target(second.name, list(coded.T[len(inputs) :]), notes)
        if plan.classify:
            known = targets[0].values[kept]
            rows = rows[_with_known_class(second.name, coded[rows, -1], known, columns[-1], notes)]
        seconds[part], extra = (second, rows), np.vstack([extra, coded[rows]])

    x = _stacked(inputs, kept, extra[:, : len(inputs)])
    y = _stacked(targets, kept, extra[:, len(inputs) :])
    _check_variety(names, x[: len(kept)], y[: len(kept)])
    classes: tuple[Label, ...] = ()
    if plan.classify:
        found, y = np.unique(y[:, 0], return_inverse=True)
        classes = _labels(found, columns[-1])
    keys, key_codes = split_keys(table, plan, kept, seconds.values())
    found_out = {"inputs": columns[: len(inputs)], "classes": classes, "split_keys": keys}
    counts = {part: len(rows) for part, (_, rows) in seconds.items()}
    last = counts.get("validation", 0), counts.get("test", 0)
    return Dataset(schema.model_copy(update=found_out), x, y, *last, key_codes), notes


def _path_of(source: Second) -> Path | None:
    return Path(source) if isinstance(source, str | PathLike) else getattr(source, "path", None)


def _is_empty(column: Column) -> bool:
    return column.missing == len(column.values)


def _described(column: Column) -> Input:
    unit = column.unit or (unit_in_name(column.name) if column.kind == "number" else "")
    names = ("name", "kind", "categories", "spelling")
    return Input.checked({name: getattr(column, name) for name in names} | {"unit": unit})


def _check_targets(table: Table, targets: list[Column], classify: bool) -> None:
    if not targets:
        raise StudioError(f"{table.name} has no column to predict; choose a target.")
    if classify and len(targets) > 1:
        raise StudioError("Classes come from one target column; only numbers can be several.")
    for column in targets:
        if _is_empty(column):
            raise StudioError(f'The target "{column.name}" is missing in every row.')
        if column.kind == "date":
            raise StudioError(f'The target "{column.name}" holds dates, not numbers or classes.')
        if column.kind == "category" and not classify:
            raise StudioError(
                f'The target "{column.name}" holds text, such as "{column.categories[-1][:40]}", '
                "so it can only be predicted alone, as classes."
            )


def _with_target(name: str, targets: list[Array], notes: list[str]) -> Array:
    """The rows that have every target."""
    gaps = np.logical_or.reduce([np.isnan(values) for values in targets])
    if gaps.all():
        raise StudioError(f"The target is missing in every row of {name}.")
    if count := np.count_nonzero(gaps):
        rows = counted(int(count), "row")
        notes.append(f"Left out {rows} of {name} where the target is missing.")
    return np.flatnonzero(~gaps)


def _with_known_class(
    name: str, labels: Array, known: Array, target: Input, notes: list[str]
) -> Array:
    """The validation rows whose class occurs in training. Held-out rows add no output."""
    new = ~np.isin(labels, known)
    if new.any():
        strange, usual = (
            listed([str(label) for label in _labels(np.unique(each), target)])
            for each in (labels[new], known)
        )
        rows = counted(int(new.sum()), "row")
        if new.all() or new.sum() > max(1, MOST_NEW_LABELS * len(new)):
            raise StudioError(
                f'In {rows} of {name}, "{target.name}" is {strange}, which the training table '
                f"never has; its classes are {usual}."
            )
        notes.append(f"Left out {rows} of {name} with {strange}, which training never has.")
    return np.flatnonzero(~new)


def _check_classes(target: Column, rows: Array) -> None:
    found = np.unique(target.values[rows])
    limit = min(MAX_CLASSES, MAX_CLASS_VALUES // len(rows))
    if len(found) == 1:
        raise StudioError(
            f'The target "{target.name}" has only one class, '
            f'"{_labels(found, _described(target))[0]}", so there is nothing to tell apart.'
        )
    if len(found) > limit:
        raise StudioError(
            f'The target "{target.name}" has {len(found):,} different values, and the limit for '
            f"{len(rows):,} rows is {limit:,} classes."
        )


def _check_variety(names: tuple[str, ...], x: Array, y: Array) -> None:
    """One row, or copies of it, may still be trained on, as a worked example."""
    for name, values in zip(names, y.T):
        if values.min() == values.max() and (np.fmin.reduce(x) < np.fmax.reduce(x)).any():
            raise StudioError(
                f'The target "{name}" is {values[0]:.15g} in every row, '
                "so there is nothing to learn."
            )


def _stacked(columns: list[Column], rows: Array, below: Array) -> Array:
    values = np.empty((len(rows) + len(below), len(columns)))
    values[len(rows) :] = below
    for index, column in enumerate(columns):
        if np.isinf(column.values).any():
            raise StudioError(f'"{column.name}" holds an infinite value.')
        values[: len(rows), index] = column.values[rows]
    return values


def _labels(found: Array, target: Input) -> tuple[Label, ...]:
    if target.kind == "category":
        return tuple(target.categories[int(code)] for code in found)
    whole = (found == found.round()).all() and np.abs(found).max() < 2**53
    return tuple((found.astype(np.int64) if whole else found).tolist())
