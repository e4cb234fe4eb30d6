"""Which inputs give the target away, and whether there is anything to learn without them."""

import re
from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.tables.table import Column, name_key
from mlpstudio.tables.target import is_calendar
from mlpstudio.tables.trouble.formulas import formula_for
from mlpstudio.tables.trouble.giveaways import clue_in, is_plain_curve, parts_classes
from mlpstudio.tables.trouble.ranks import tell_something
from mlpstudio.tables.wording import quoted

MOST_FORMULAS = 3
MOST_DERIVED = 6
_SYMBOL = re.compile(r"(\w|column|input|feature|var)?[ _]?\d*", re.IGNORECASE)


class Leak(NamedTuple):
    columns: tuple[str, ...]
    how: str
    leave_out: bool
    is_curve: bool


def leaks_of(target: Column, classify: bool, inputs: list[Column]) -> list[Leak]:
    """All the columns hold the same sample of rows, in random order.

    A typed formula or a calibration curve is exact too, but there the inputs are all that there
    is to learn from. So those stay unless the other inputs say something about the target.
    """
    alone = _alone(target, classify, inputs)
    exact = [leak for leak in alone if leak.leave_out]
    exact += _together(target, _beside(exact, inputs))
    named = {name for leak in exact for name in leak.columns}
    leaks = exact + [leak for leak in alone if named.isdisjoint(leak.columns)]
    others = _underived(_beside(leaks, inputs), [each for each in inputs if each.name in named])
    if not (leaks and others):
        return []
    if classify and any(parts_classes(each.values, target.values) for each in others):
        return [leak._replace(leave_out=False) for leak in leaks]  # the score needs no help
    clues = [(each.values, each.kind == "category") for each in others]
    if tell_something(clues, target.values, classify):
        return leaks
    is_survey = len(others) > 1 and not all(_SYMBOL.fullmatch(each.name) for each in inputs)
    return [
        leak._replace(leave_out=_is_named_after(leak, target) or (is_survey and not leak.is_curve))
        for leak in exact
    ]


def _alone(target: Column, classify: bool, inputs: list[Column]) -> list[Leak]:
    y = target.values
    clues = [(each, clue_in(each.values, each.kind == "category", y, classify)) for each in inputs]
    # What only grows over the years is a function of the year, and of all else that only grows.
    grows = any(clue and clue.is_curve and is_calendar(each) for each, clue in clues)
    return [
        Leak((each.name,), clue.how.replace("{}", quoted([target.name])), clue.exact, clue.is_curve)
        for each, clue in clues
        if clue and not is_calendar(each) and (not grows or is_plain_curve(each.values, y))
    ]


def _together(target: Column, inputs: list[Column]) -> list[Leak]:
    leaks: list[Leak] = []
    while target.kind == "number" and len(leaks) < MOST_FORMULAS:
        numbers = [each for each in _beside(leaks, inputs) if each.kind != "category"]
        if not (formula := formula_for(target.values, _matrix(numbers, len(target.values)))):
            break
        terms = [numbers[term].name for term in formula.terms]
        what = "a product of their powers" if formula.is_product else "a weighted sum of them"
        written = formula.written(terms)
        how = f"{target.name} = {written}" if written else f"{quoted([target.name])} is {what}"
        leaks.append(Leak(tuple(terms), how, leave_out=True, is_curve=True))
    return leaks


def _beside(leaks: list[Leak], inputs: list[Column]) -> list[Column]:
    named = {name for leak in leaks for name in leak.columns}
    return [column for column in inputs if column.name not in named]


def _matrix(columns: list[Column], rows: int) -> Array:
    return np.array([column.values for column in columns]).reshape(-1, rows).T


def _underived(others: list[Column], leaking: list[Column]) -> list[Column]:
    """A typed table of a, b, their sum and their product has nothing but a and b."""
    sources = [column for column in leaking if column.kind != "category"]
    if not sources or len(others) > MOST_DERIVED:
        return others
    x = _matrix(sources, len(sources[0].values))
    return [each for each in others if each.kind != "number" or not formula_for(each.values, x)]


def _is_named_after(leak: Leak, target: Column) -> bool:
    """As "price in euros" is after "price"."""
    words, own = ({*re.findall(r"[^\W_]+", name_key(n))} for n in (leak.columns[0], target.name))
    return len(leak.columns) == 1 and bool(own) and own <= words
