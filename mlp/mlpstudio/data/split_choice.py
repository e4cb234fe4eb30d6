"""The kind of split that suits a data set, the one that a user asks for, and both in words."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from mlpstudio.data.copies import originals, suspect_originals
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.source import DataSettings, SplitKind
from mlpstudio.data.time_order import clocks, time_order
from mlpstudio.errors import SettingError
from mlpstudio.tables.table import name_key

FEWEST_ROWS = 20
FEWEST_COPIES, LEAST_COPIED = 5, 0.05  # rows, and their share; fewer hardly move a score


class Proposal(NamedTuple):
    split: SplitKind = "random"
    split_by: str | None = None
    evidence: str = ""  # the first half of a sentence


_proposals: WeakKeyDictionary[Dataset, Proposal] = WeakKeyDictionary()


def proposed_split(dataset: Dataset) -> Proposal:
    """Subjects come first: their rows often have dates too, but new rows are about new subjects."""
    if dataset not in _proposals:
        judged = dataset.own_rows >= FEWEST_ROWS and not dataset.schema.image_shape
        found = judged and (_by_subject(dataset) or _by_time(dataset) or _by_copies(dataset))
        _proposals[dataset] = found or Proposal()
    return _proposals[dataset]


def _by_subject(dataset: Dataset) -> Proposal | None:
    """Of several, such as patients and their visits, the first column is the likeliest."""
    for key in dataset.schema.split_keys:
        if key.holds == "subjects":
            values = dataset.split_values(key.name)[: dataset.own_rows]
            count = len(np.unique(values[~np.isnan(values)]))
            evidence = f'The rows belong to {count:,} subjects, named in "{key.name}"'
            return Proposal("group", key.name, evidence)
    return None


def _by_time(dataset: Dataset) -> Proposal | None:
    order = time_order(dataset)
    return order and Proposal("time", *order)


def _by_copies(dataset: Dataset) -> Proposal | None:
    rows = np.arange(dataset.own_rows)
    copies = np.count_nonzero(suspect_originals(dataset)[rows] != rows)
    if copies < max(FEWEST_COPIES, LEAST_COPIED * len(rows)):
        return None
    return Proposal("group", None, f"{copies:,} rows are copies of others")


def likeliest_column(dataset: Dataset, kind: SplitKind) -> str | None:
    """None stands for the order of the rows, or for copies."""
    if kind == (proposal := proposed_split(dataset)).split:
        return proposal.split_by
    if kind == "time":
        return next((clock.name for clock in clocks(dataset) if clock.is_date), None)
    subjects = _by_subject(dataset) if kind == "group" else None
    return subjects and subjects.split_by


def with_split(keywords: Mapping[str, Any], dataset: Dataset) -> dict[str, Any]:
    """Keywords in which `split` and `split_by` come together: either one implies the other."""
    kind, by = str(keywords.get("split") or "").strip().lower(), keywords.get("split_by")
    if by is not None and str(by).lower() != "none":
        by = column_named(str(by), dataset)
        is_clock = by in (clock.name for clock in clocks(dataset))
        if kind == "random":
            raise SettingError("split_by", "a random split goes by no column, so leave one out")
        return {**keywords, "split": kind or ("time" if is_clock else "group"), "split_by": by}
    if "split_by" in keywords or kind not in ("time", "group"):
        return dict(keywords)
    by = likeliest_column(dataset, "time" if kind == "time" else "group")
    if kind == "group" and by is None and (originals(dataset.x) == np.arange(len(dataset))).all():
        raise SettingError("split_by", "no column of subjects was found, so name the one to use")
    return {**keywords, "split_by": by}


def column_named(spec: str, dataset: Dataset) -> str:
    """By name in any letter case, or by its number in the table."""
    schema = dataset.schema
    names = {str(number): name for number, name in enumerate(schema.origin.columns, 1)}
    names |= {name_key(name): name for name in schema.split_columns}
    dataset.split_values(name := names.get(name_key(spec), spec))
    return name


def split_reason(dataset: Dataset, settings: DataSettings) -> str:
    """How the rows are split and why. Empty for a random split that nothing speaks against."""
    proposal = Proposal() if settings.source else proposed_split(dataset)
    kind, by = settings.split, settings.split_by
    if kind == "random":
        return proposal.evidence and (
            f"{proposal.evidence}, so a random split will show a better score than new rows get."
        )
    is_proposed = (kind, by) == proposal[:2]
    if kind == "time":
        how = "the network is judged on the latest rows"
        how += f' by "{by}"' * bool(by and not is_proposed)
        lesson = "A random split would let it peek at the future."
    elif by:
        whose = "each subject's rows" if is_proposed else f'rows with the same "{by}"'
        how = f"{whose} stay on one side"
        lesson = "A random split would reward recognising a subject, which fails on new ones."
    else:
        how = "each row and its copies stay on one side"
        lesson = "A random split would judge the network on rows that it has trained on."
    if is_proposed:
        return f"{proposal.evidence}, so {how}. {lesson}"
    return f"As chosen, {how}."
