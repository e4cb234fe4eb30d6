"""A formula of the core, set in type: once in symbols and once in numbers."""

import math
import unicodedata
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from mlpstudio.analysis.backprop.formula import MOST_DIGITS, USUAL_DIGITS, Formula, Quantity, Term
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.typesetting import boxes
from mlpstudio_app.widgets.typesetting.boxes import Box, line, scripted, space, word
from mlpstudio_app.widgets.typesetting.figures import digits_apart
from mlpstudio_app.widgets.typesetting.reader import Reader, numeral
from mlpstudio_app.workspaces.backprop.inks import ink_of

ACCENTS = {"\u0302": "ˆ", "\u0303": "˜", "\u0304": "¯"}
SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉"
MOST_SPELT_OUT = 5  # terms; a longer sum gets a summation sign
FEWEST = 3


class Equation(NamedTuple):
    title: str
    left: Box
    sides: list[list[Box]]  # each follows an equals sign, and may be broken between its boxes


def typeset(formula: Formula) -> Equation:
    rule, arguments = _rule_of(formula)

    def digits_of(quantity: Quantity) -> int:
        if formula.key == "update" and quantity.units:
            return digits_apart(arguments[0].value, formula.result.value)
        extra = 0 if quantity is formula.result else formula.digits - USUAL_DIGITS
        return min(theme.digits + extra, MOST_DIGITS)

    def numbers(quantity: Quantity, enclosed: bool) -> Box:
        if quantity.letter.endswith(" more"):
            muted = theme.colours.muted
            rest = numeral(quantity.value, muted, digits_of(quantity))
            box = boxes.bracketed(line([word(f"{quantity.letter}: ", muted), rest]), ink)
        else:
            box = numeral(quantity.value, ink_of(quantity), digits_of(quantity))
            box = boxes.bracketed(box, ink) if enclosed and quantity.value < 0 else box
        return box._replace(quantity=quantity)

    ink, source = theme.colours.text, rule.format(*(f"@{at}" for at in range(len(arguments))))
    if formula.left_out or len(formula.terms) > MOST_SPELT_OUT:
        sides = [_summation(formula)]
    else:
        sides = [Reader(source, ink, lambda at, _: symbol(arguments[at])).pieces()]
    if arguments and rule != "{0}":
        sides.append(Reader(source, ink, lambda at, sign: numbers(arguments[at], sign)).pieces())
    if arguments or not formula.rule.isdigit():
        sides.append([numbers(formula.result, False)])
    return Equation(formula.title, symbol(formula.result), sides)


def folded(formula: Formula, marked: Quantity | None) -> Formula:
    """A long sum with only its largest terms, its bias and the marked one written out."""
    terms = formula.terms
    if len(terms) <= MOST_SPELT_OUT:
        return formula
    largest = sorted(range(len(terms)), key=lambda at: -abs(terms[at].value))[:FEWEST]
    wanted = [
        at in largest or marked in each.factors or _stands_apart(each, formula)
        for at, each in enumerate(terms)
    ]
    dropped = [each.value for each, kept in zip(terms, wanted) if not kept]
    return replace(
        formula,
        terms=tuple(compress(terms, wanted)),
        left_out=formula.left_out + len(dropped),
        rest=formula.rest + sum(dropped),
    )


def _rule_of(formula: Formula) -> tuple[str, list[Quantity]]:
    """Sums are written as rules too, so that one reader sets both."""
    if formula.rule:
        return formula.rule, list(formula.arguments) * ("{" in formula.rule)
    arguments: list[Quantity] = []

    def noted(quantity: Quantity) -> str:
        arguments.append(quantity)
        return f"{{{len(arguments) - 1}}}"

    return formula.right_side(noted), arguments


def _summation(formula: Formula) -> list[Box]:
    """The index that differs from term to term becomes i, which is written as unit 0."""
    ink, (first, second, *_, last) = theme.colours.text, formula.terms
    dot = line([space(0.12), word("·", ink), space(0.12)])
    factors: list[Box] = []
    for one, other in zip(first.factors, second.factors):
        units = tuple(a * (a == b) for a, b in zip(one.units, other.units))
        factors += dot, symbol(one._replace(units=units, value=math.nan))._replace(quantity=None)
    total = line([scripted(word("Σ", ink, 1.25), ink, below="i"), space(0.2), *factors[1:]])
    if formula.count:
        share = boxes.fraction(word("1", ink), word("n", ink, italic=True), ink)
        return [line([share, space(0.15), total])]
    if _stands_apart(last, formula):
        return [total, line([space(0.24), word("+", ink), space(0.24), symbol(last.factors[0])])]
    return [total]


def _stands_apart(term: Term, formula: Formula) -> bool:
    """Whether it is the bias or the skip that follows a sum of products."""
    return len(term.factors) < len(formula.terms[0].factors)


def symbol(quantity: Quantity, ink: str = "") -> Box:
    ink, letter = ink or ink_of(quantity), unicodedata.normalize("NFD", quantity.letter)
    plain = "".join(each for each in letter if each not in (*ACCENTS, *SUBSCRIPTS))
    base = word(plain.replace("f′", "f ′"), ink, italic=len(plain.rstrip("′")) <= 2)
    for mark in ACCENTS.keys() & letter:
        base = boxes.accented(base, ACCENTS[mark], ink)
    above = "" if quantity.layer is None else f"({quantity.layer})"
    below = "".join(str(SUBSCRIPTS.index(each)) for each in letter if each in SUBSCRIPTS)
    box = scripted(base, ink, above, below + ",".join(str(unit or "i") for unit in quantity.units))
    if quantity.gradient:
        box = boxes.fraction(word("∂L", ink, italic=True), line([word("∂", ink), box]), ink)
    return box._replace(quantity=quantity)
