"""One input of the network, as a formula that training and every export compute alike."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Schema
from mlpstudio.data.formulas import evaluate

Term = TypeVar("Term")
COLUMN_LETTERS, CONSTANT_LETTERS = "ab", "km"


class Feature(NamedTuple):
    """In `formula`, a and b are the values of its `columns` once gaps are filled, `gap` is 1
    where a was missing, and k and m are its `constants`. A category's value is its code."""

    name: str  # {a} and {b} stand for the columns' names, and {category} for the name of code k
    formula: str
    columns: tuple[int, ...]
    constants: tuple[float, ...] = ()
    scaled: bool = True
    centred: bool = False  # moved to mean 0, although not scaled

    @property
    def reads_gap(self) -> bool:
        return "gap" in self.formula

    def named(self, schema: Schema) -> "Feature":
        inputs = [schema.inputs[index] for index in self.columns]
        words = {letter: column.name for letter, column in zip(COLUMN_LETTERS, inputs)}
        if "{category}" in self.name:
            words["category"] = inputs[0].categories[int(self.constants[0])]
        return self._replace(name=self.name.format_map(words))

    def variables(self, values: Sequence[str], gaps: Sequence[str]) -> Mapping[str, str]:
        """The formula's variables as text, given the text for each column's value and gap."""
        operands = [values[index] for index in self.columns]
        constants = [f"({each!r})" if each < 0 else repr(each) for each in self.constants]
        return lettered(operands, constants) | {"gap": gaps[self.columns[0]]}


def lettered(operands: Iterable[Term], constants: Iterable[Term]) -> dict[str, Term]:
    return dict(zip(COLUMN_LETTERS, operands)) | dict(zip(CONSTANT_LETTERS, constants))


EXTRAS = {
    "squares": [Feature("{a}²", "a * a", (index,)) for index in (0, 1)],
    "product": [Feature("{a}·{b}", "a * b", (0, 1))],
    "sines": [Feature("sin {a}", "sin(a)", (index,)) for index in (0, 1)],
}


class FeatureBlock:
    """Neighbouring features with the same formula, which are computed together."""

    def __init__(self, features: Sequence[Feature]) -> None:
        first, self.width = features[0], len(features)
        self.formula, self.scaled, self.reads_gap = first.formula, first.scaled, first.reads_gap
        # One list for each letter of the formula, with an entry for each feature.
        self.columns = [list(each) for each in zip(*(feature.columns for feature in features))]
        self.constants = list(np.array([feature.constants for feature in features], float).T)
        self._places = list(map(as_slice, self.columns))

    def compute(self, filled: Array, missing: Array) -> Array:
        """The arguments are shaped (rows, columns), and the result (rows, features)."""
        variables = lettered((filled[:, place] for place in self._places), self.constants)
        if self.reads_gap:
            variables["gap"] = missing[:, self._places[0]].astype(float)
        return np.broadcast_to(evaluate(self.formula, **variables), (len(filled), self.width))


def in_blocks(features: Iterable[Feature]) -> list[FeatureBlock]:
    alike = groupby(features, lambda feature: (feature.formula, feature.scaled))
    return [FeatureBlock(list(neighbours)) for _, neighbours in alike]


def as_slice(indices: list[int]) -> slice | list[int]:
    """A slice copies nothing. One column that all the features share is broadcast."""
    first, count = indices[0], len(indices)
    if indices == [first] * count:
        return slice(first, first + 1)
    return slice(first, first + count) if indices == list(range(first, first + count)) else indices
