"""A line of working, with symbols and their numbers, in a form that a window can typeset."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array

MAX_TERMS = 8
USUAL_DIGITS, MOST_DIGITS = 3, 9  # nine tell any two single-precision numbers apart


class Quantity(NamedTuple):
    """Typeset as `letter`, with `layer` above and `units` below. Both count from 1."""

    letter: str
    value: float
    layer: int | None = None
    units: tuple[int, ...] = ()  # for a weight: its source, then its unit
    gradient: bool = False  # stands for ∂L/∂(this)
    meaning: str = ""  # in words, where the letter does not tell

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


def without_markup(text: str) -> str:
    """A rule marks words for the typesetter, as LaTeX does."""
    return re.sub(r"\\text\{(.*?)\}", r"\1", text)


def digits_for(size: float, difference: float) -> int:
    """The digits of a number of this size that leave about three in its difference from another."""
    ratio = abs(size / difference) if difference else 0
    if not 1 < ratio < math.inf:
        return USUAL_DIGITS
    return min(USUAL_DIGITS + round(math.log10(ratio)), MOST_DIGITS)


@dataclass(frozen=True)
class Formula:
    """With a `rule`, the result is that text, in which {0}, {1}, ... stand for the `arguments`.
    Otherwise it is the sum of `terms` and of `rest`, the total of `left_out` smaller terms,
    divided by `count` if it is a mean."""

    key: str
    title: str
    result: Quantity
    terms: tuple[Term, ...] = ()
    left_out: int = 0
    rest: float = 0.0
    count: int = 0
    rule: str = ""
    arguments: tuple[Quantity, ...] = ()
    rule_digits: int = USUAL_DIGITS

    @property
    def digits(self) -> int:
        """Enough for the right-hand side, worked by hand, to give the result.

        With too few, a confident network's loss would read −ln(1) = 0.0000012.
        """
        if self.rule:
            return self.rule_digits
        largest = max((abs(one.value) for one in self.terms), default=0.0) / (self.count or 1)
        # A long sum is short of room, so it gets more digits only where it cancels badly.
        return digits_for(largest / (3 if len(self.terms) > 2 else 1), self.result.value)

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
        total = " ".join(parts).removeprefix("+ ")
        return f"({total}) / {spell(Quantity('n', self.count))}" if self.count else total

    def __str__(self) -> str:
        symbols = self.right_side(lambda quantity: quantity.symbol)
        style = f".{self.digits + 1}g"
        numbers = self.right_side(
            lambda q: f"({q.value:{style}})" if q.value < 0 else f"{q.value:{style}}"
        )
        line = f"{self.result.symbol} = {symbols} = {numbers} = {self.result.value:.4g}"
        return without_markup(line)


def long_sum(
    key: str, title: str, result: Quantity, values: Array, make: Callable[[int], Term], *last: Term
) -> Formula:
    """The sum of `values`, of which only the largest are written out, by `make`; then `last`."""
    by_size = np.argsort(-np.abs(values), kind="stable")
    shown, hidden = sorted(by_size[:MAX_TERMS].tolist()), by_size[MAX_TERMS:]
    with np.errstate(all="ignore"):
        rest = float(values[hidden].sum(dtype=float))
    return Formula(key, title, result, (*map(make, shown), *last), len(hidden), rest)


def long_mean(
    key: str, title: str, result: Quantity, values: Array, make: Callable[[int], Term]
) -> Formula:
    return replace(long_sum(key, title, result, values, make), count=len(values))
