"""A line of working, with symbols and their numbers, in a form that a window can typeset."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array

MAX_TERMS = 8


class Quantity(NamedTuple):
    """Typeset as `letter`, with `layer` above and `units` below. Both count from 1."""

    letter: str
    value: float
    layer: int | None = None
    units: tuple[int, ...] = ()  # for a weight: its source, then its unit
    gradient: bool = False  # stands for ∂L/∂(this)

    @property
    def symbol(self) -> str:
        above = "" if self.layer is None else f"({self.layer})"
        below = f"[{','.join(map(str, self.units))}]" if self.units else ""
        return "∂L/∂" * self.gradient + self.letter + above + below


class Term(NamedTuple):
    factors: tuple[Quantity, ...]
    sign: int = 1

    @property
    def value(self) -> float:
        product = float(self.sign)
        for factor in self.factors:
            product *= factor.value
        return product


def term(*factors: Quantity, sign: int = 1) -> Term:
    return Term(factors, sign)


@dataclass(frozen=True)
class Formula:
    """With a `rule`, the result is that text, in which {0}, {1}, ... stand for the `arguments`.
    Otherwise it is the sum of `terms` and of `rest`, the total of `left_out` smaller terms."""

    key: str
    title: str
    result: Quantity
    terms: tuple[Term, ...] = ()
    left_out: int = 0
    rest: float = 0.0
    rule: str = ""
    arguments: tuple[Quantity, ...] = ()

    def right_side(self, spell: Callable[[Quantity], str]) -> str:
        """The right-hand side, with each quantity written by `spell`."""
        if self.rule:
            return self.rule.format(*map(spell, self.arguments))
        parts = [
            ("+ " if one.sign > 0 else "− ") + " · ".join(map(spell, one.factors))
            for one in self.terms
        ]
        if self.left_out:
            parts.append("+ " + spell(Quantity(f"{self.left_out:,} more", self.rest)))
        return " ".join(parts).removeprefix("+ ")

    def __str__(self) -> str:
        symbols = self.right_side(lambda quantity: quantity.symbol)
        numbers = self.right_side(lambda q: f"({q.value:.4g})" if q.value < 0 else f"{q.value:.4g}")
        return f"{self.result.symbol} = {symbols} = {numbers} = {self.result.value:.4g}"


def long_sum(
    key: str, title: str, result: Quantity, values: Array, make: Callable[[int], Term], *last: Term
) -> Formula:
    """The sum of `values`, of which only the largest are written out, by `make`; then `last`."""
    by_size = np.argsort(-np.abs(values), kind="stable")
    shown, hidden = sorted(by_size[:MAX_TERMS].tolist()), by_size[MAX_TERMS:]
    with np.errstate(all="ignore"):
        rest = float(values[hidden].sum(dtype=float))
    return Formula(key, title, result, (*map(make, shown), *last), len(hidden), rest)
