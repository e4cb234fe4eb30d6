"""A formula of the core, set in type: once in symbols and once in numbers."""

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

from mlpstudio.analysis.formula import USUAL_DIGITS, Formula, Quantity
from mlpstudio_app.theme import theme
from mlpstudio_app.workspaces.backprop import boxes
from mlpstudio_app.workspaces.backprop.boxes import Box, line, scripted, space, word
from mlpstudio_app.workspaces.backprop.inks import digits_apart, figure, ink_of

TOKEN = re.compile(r"\{\d+\}|\d[\d.]*(?:e[-+]\d+)?|[A-Za-z][A-Za-z ]*[A-Za-z]′?|\S")
ACCENTED = {"ḡ": ("g", "¯"), "ã": ("a", "˜"), "m\u0302": ("m", "ˆ"), "v\u0302": ("v", "ˆ")}
OPERATORS = {"+": 0.24, "−": 0.24, ">": 0.24, "·": 0.12, "if": 0.5, "else": 0.3}  # ems each side

MOST_SPELT_OUT = 5  # terms; a longer sum gets a summation sign
FEWEST = 3

# Writes a quantity. It is told whether a bare minus sign would be misread there.
Spell = Callable[[Quantity, bool], Box]


class Equation(NamedTuple):
    title: str
    left: Box
    sides: list[list[Box]]  # each follows an equals sign, and may be broken between its boxes


def typeset(formula: Formula) -> Equation:
    rule, arguments = _rule_of(formula)

    def digits_of(quantity: Quantity) -> int:
        if formula.key == "update" and quantity.letter[0] in "wb":
            return digits_apart(arguments[0].value, formula.result.value)
        return USUAL_DIGITS if quantity is formula.result else formula.digits

    def numbers(quantity: Quantity, enclosed: bool) -> Box:
        if quantity.letter.endswith(" more"):
            muted = theme.colours.muted
            rest = numeral(quantity.value, muted, digits_of(quantity))
            total = line([word(f"{quantity.letter}: ", muted), rest])
            return _bracketed(total)._replace(quantity=quantity)
        box = numeral(quantity.value, ink_of(quantity), digits_of(quantity), enclosed)
        return box._replace(quantity=quantity)

    spelt_out = _Reader(rule, arguments, lambda quantity, _: symbol(quantity))
    long = formula.left_out or len(formula.terms) > MOST_SPELT_OUT
    sides = [_summation(formula) if long else spelt_out.pieces()]
    if arguments and rule != "{0}":
        sides.append(_Reader(rule, arguments, numbers).pieces())
    if arguments:
        sides.append([numbers(formula.result, False)])
    return Equation(formula.title, symbol(formula.result), sides)


def folded(formula: Formula, marked: Quantity | None) -> Formula:
    """A long sum with only its largest terms, its bias and the marked one written out."""
    terms = formula.terms
    if len(terms) <= MOST_SPELT_OUT:
        return formula
    largest = sorted(range(len(terms)), key=lambda at: -abs(terms[at].value))[:FEWEST]
    wanted = [
        at in largest or marked in each.factors or each.factors[0].letter == "b"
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

    if formula.key != "mean":
        return formula.right_side(noted), arguments
    size = 1 / formula.terms[0].factors[0].value
    rows = " + ".join(noted(term.factors[1]) for term in formula.terms)
    if formula.left_out:
        rows += " + " + noted(Quantity(f"{formula.left_out:,} more", formula.rest * size))
    return f"({rows}) / {noted(Quantity('n', round(size)))}", arguments


def _summation(formula: Formula) -> list[Box]:
    """The index that differs from term to term becomes i, which is written as unit 0."""
    ink, (first, second, *_, last) = theme.colours.text, formula.terms
    dot = line([space(0.12), word("·", ink), space(0.12)])
    factors: list[Box] = []
    for one, other in zip(first.factors, second.factors):
        if one.units:
            units = tuple(a * (a == b) for a, b in zip(one.units, other.units))
            general = one._replace(units=units, value=math.nan)
            factors += dot, symbol(general)._replace(quantity=None)
    total = line([scripted(word("Σ", ink, 1.25), ink, below="i"), space(0.2), *factors[1:]])
    if formula.key == "mean":
        return [
            boxes.fraction(word("1", ink), word("n", ink, italic=True), ink),
            space(0.15),
            total,
        ]
    if formula.key == "sum":
        return [total, line([space(0.24), word("+", ink), space(0.24), symbol(*last.factors)])]
    return [total]


def symbol(quantity: Quantity) -> Box:
    ink, letter = ink_of(quantity), quantity.letter
    if letter[0] == "λ":
        base = scripted(word("λ", ink, italic=True), ink, below=str(unicodedata.digit(letter[1])))
    elif letter in ACCENTED:
        plain, accent = ACCENTED[letter]
        base = boxes.accented(word(plain, ink, italic=True), accent, ink)
    else:
        base = word(letter.replace("f′", "f ′"), ink, italic=len(letter) <= 2)
    above = "" if quantity.layer is None else f"({quantity.layer})"
    box = scripted(base, ink, above, ",".join(str(unit or "i") for unit in quantity.units))
    if quantity.gradient:
        box = boxes.fraction(word("∂L", ink, italic=True), line([word("∂", ink), box]), ink)
    return box._replace(quantity=quantity)


def numeral(value: float, ink: str, digits: int = 3, enclosed: bool = False) -> Box:
    mantissa, _, power = figure(value, digits).partition("e")
    box = word(mantissa, ink)
    if power:
        box = scripted(word("10" if mantissa == "1" else f"{mantissa}×10", ink), ink, power)
    return _bracketed(box) if enclosed and value < 0 else box


def _bracketed(box: Box) -> Box:
    ink = theme.colours.text
    return line([word("(", ink), box, word(")", ink)])


class _Reader:
    """Reads a rule from left to right. A slash makes a fraction of its two neighbours."""

    def __init__(self, rule: str, arguments: list[Quantity], spell: Spell) -> None:
        self._tokens = TOKEN.findall(rule.replace(" - ", " − "))
        self._arguments, self._spell, self._ink = arguments, spell, theme.colours.text

    def pieces(self) -> list[Box]:
        """Up to the closing bracket or the end, with a new piece at each plus or minus."""
        pieces: list[list[Box]] = [[]]
        first = True
        while self._next() not in ("", ")"):
            token = self._next()
            if token in OPERATORS or token in (",", "|"):
                self._tokens.pop(0)
                room = 0 if first and token == "−" else OPERATORS.get(token, 0.06)
                if token in "+−" and not first:
                    pieces.append([])
                after = 0.25 if token == "," else room
                pieces[-1] += space(room), word(token, self._ink), space(after)
                first = token in (",", "|", "if", "else")
                continue
            bare, whole = self._operand(enclosed=not first)
            if self._next() == "/":
                self._tokens.pop(0)
                whole = boxes.fraction(bare, self._operand(enclosed=False)[0], self._ink)
            pieces[-1].append(whole)
            first = False
        return [line(piece) for piece in pieces]

    def _next(self) -> str:
        return self._tokens[0] if self._tokens else ""

    def _operand(self, enclosed: bool) -> tuple[Box, Box]:
        """As it looks above or below a fraction's bar, and as it looks in a line."""
        token, ink = self._tokens.pop(0), self._ink
        powered = self._next() in ("²", "^")
        if token == "(":
            bare = line(self.pieces())
            self._tokens.pop(0)
            whole = _bracketed(bare)
        elif token == "√":
            bare = whole = boxes.root(self._operand(enclosed=False)[0], ink)
        elif token[0] == "{":
            quantity = self._arguments[int(token[1:-1])]
            bare = self._spell(quantity, False)
            whole = self._spell(quantity, True) if enclosed or powered else bare
            if powered and whole.width == bare.width and len(bare.inside) > 1:
                whole = _bracketed(whole)  # or the power would run into a layer or a power of ten
        elif token[0].isdigit():
            bare = whole = numeral(float(token), ink, digits=6)
        else:
            bare = whole = word(token, ink)
            if self._next() == "(":
                bare = whole = line([whole, self._operand(enclosed=False)[1]])
        if self._next() == "²":
            self._tokens.pop(0)
            bare = whole = scripted(whole, ink, "2")
        elif self._next() == "^":
            power = self._spell(self._arguments[int(self._tokens[1][1:-1])], False)
            del self._tokens[:2]
            bare = whole = scripted(whole, ink, power.text or power.inside[0][2].text)
        return bare, whole
