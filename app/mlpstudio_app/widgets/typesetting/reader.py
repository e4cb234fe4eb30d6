"""Reads a formula from left to right, and sets it in boxes.

The notation is a small part of LaTeX: `_`, `^`, braces, Greek letters, `\\frac`, `\\sqrt`, `\\hat`,
`\\bar` and `\\text`. A slash makes a fraction of its two neighbours. Whatever else it meets is
set as it stands, so no text is refused.
"""

import re
import unicodedata
from collections.abc import Callable

from mlpstudio_app.widgets.typesetting import boxes
from mlpstudio_app.widgets.typesetting.boxes import Box, line, scripted, space, word
from mlpstudio_app.widgets.typesetting.figures import figure

TOKEN = re.compile(
    r"@\d+|\\text\{[^{}]*\}|\\[A-Za-z]+|\\.|\d+(?:\.\d+)?(?:e[-+]\d+)?|[A-Za-z]+|[<>]=|\S"
)
# fmt: off
SPELLINGS = {
    "-": "−", "*": "·", "'": "′", "<=": "≤", ">=": "≥", r"\cdot": "·", r"\times": "×",
    r"\le": "≤", r"\leq": "≤", r"\ge": "≥", r"\geq": "≥", r"\ne": "≠", r"\neq": "≠",
    r"\approx": "≈", r"\to": "→", r"\rightarrow": "→", r"\leftarrow": "←", r"\gets": "←",
    r"\pm": "±", r"\odot": "⊙", r"\partial": "∂", r"\nabla": "∇", r"\sum": "Σ", r"\sqrt": "√",
    r"\infty": "∞", r"\dots": "…", r"\ldots": "…", r"\cdots": "…", r"\lambda": "λ",
    r"\left": "", r"\right": "",
}
# Each with the room on either side of it, in ems.
OPERATORS = {
    **dict.fromkeys("+−±", 0.24), **dict.fromkeys("=<>≤≥≠≈→←", 0.3), **dict.fromkeys("·×⊙÷", 0.12),
    "if": 0.5, "else": 0.3, ",": 0.06, "|": 0.06, r"\,": 0.08, r"\quad": 0.5,
}
FUNCTIONS = {
    "exp", "ln", "log", "sin", "cos", "tanh", "max", "min", "sign", "clip", "sigmoid", "softmax",
    "mean", "step", "ReLU", "Σ",
}
# fmt: on
ACCENTS = {r"\hat": "ˆ", r"\bar": "¯", r"\tilde": "˜"}
CLOSERS = {"(": ")", "[": "]", "{": "}"}

# Sets the argument that "@0", "@1", ... stands for. It is told whether a bare minus sign would be
# misread there.
Spell = Callable[[int, bool], Box]


def numeral(value: float, ink: str, digits: int | None = None) -> Box:
    mantissa, _, power = figure(value, digits).partition("e")
    if not power:
        return word(mantissa, ink)
    return scripted(word("10" if mantissa == "1" else f"{mantissa}×10", ink), ink, power)


def _spelt(token: str) -> str:
    if token in SPELLINGS:
        return SPELLINGS[token]
    if re.fullmatch(r"\\[A-Za-z]+", token):
        case = "CAPITAL" if token[1].isupper() else "SMALL"
        try:
            return unicodedata.lookup(f"GREEK {case} LETTER {token[1:].upper()}")
        except KeyError:
            return token[1:] if token[1:] in FUNCTIONS else token
    return token


class Reader:
    def __init__(self, source: str, ink: str, spell: Spell | None = None) -> None:
        self._tokens = list(filter(None, map(_spelt, TOKEN.findall(source))))
        self._ink, self._spell = ink, spell
        self._in_script = False  # where there is no room for fractions or wide spaces

    def pieces(self, closer: str = "") -> list[Box]:
        """Up to the closing bracket or the end, with a new piece at each plus or minus."""
        pieces: list[list[Box]] = [[]]
        first = True
        while (token := self._next()) not in ("", closer):
            if token in OPERATORS:
                self._take()
                sign = token in ("+", "−")
                room = 0 if (first and sign) or self._in_script else OPERATORS[token]
                if sign and not first:
                    pieces.append([])
                after = 0.25 if token == "," and room else room
                pieces[-1] += space(room), word(token * (token[0] != "\\"), self._ink), space(after)
                first = first if token == "|" else token not in "+−±·×⊙÷"
                continue
            bare, whole = self._operand(enclosed=not first)
            if self._next() == "/" and not self._in_script:
                self._take()
                whole = boxes.fraction(bare, self._operand()[0], self._ink)
            pieces[-1].append(whole)
            if self._next().lstrip("\\")[:1].isalpha() and self._next() not in OPERATORS:
                pieces[-1].append(space(0.14))
            first = False
        self._take()
        return [line(piece) for piece in pieces]

    def _next(self) -> str:
        return self._tokens[0] if self._tokens else ""

    def _take(self) -> str:
        return self._tokens.pop(0) if self._tokens else ""

    def _operand(self, enclosed: bool = False) -> tuple[Box, Box]:
        """As it looks above or below a fraction's bar, and as it looks in a line."""
        bare, whole = self._atom(enclosed)
        scripts: dict[str, Box] = {}
        while self._next() in ("^", "_", "²", "′"):
            mark = self._take()
            if mark == "′":
                bare = whole = line([whole, space(0.08), word(mark, self._ink)])
            else:
                scripts["below" if mark == "_" else "above"] = self._script(mark)
        if scripts:
            bare = whole = scripted(whole, self._ink, **scripts)
        return bare, whole

    def _script(self, mark: str) -> Box:
        if mark == "²":
            return word("2", self._ink)
        outer, self._in_script = self._in_script, True
        sign = [word(self._take(), self._ink)] if self._next() == "−" else []
        braced = self._next() == "{"
        box = line([*sign, self._atom(False)[0 if braced else 1]])
        self._in_script = outer
        return box

    def _atom(self, enclosed: bool) -> tuple[Box, Box]:
        token, ink = self._take(), self._ink
        if token in CLOSERS:
            bare = line(self.pieces(CLOSERS[token]))
            return bare, bare if token == "{" else boxes.bracketed(bare, ink, token, CLOSERS[token])
        if self._spell and token.startswith("@"):
            return self._argument(self._spell, int(token[1:]), enclosed)
        if token == "√":
            box = boxes.root(self._operand()[0], ink)
        elif token == r"\frac":
            box = boxes.fraction(self._atom(False)[0], self._atom(False)[0], ink)
        elif token in ACCENTS:
            box = boxes.accented(self._atom(False)[0], ACCENTS[token], ink)
        elif token == "∂":
            box = line([word(token, ink), self._operand()[1]])
        elif token.startswith(r"\text{"):
            box = word(token.removeprefix(r"\text{")[:-1], ink)
        elif re.fullmatch(r"\d.*(\d{7}|e.\d+)", token):  # a constant of the code, in all its digits
            box = numeral(float(token), ink, digits=6)
        else:
            box = word(token, ink, italic=token.isalpha() and token not in FUNCTIONS)
        if self._next() == "(" and (token.isalpha() or token.startswith(r"\text")):
            box = line([box, self._atom(False)[1]])
        return box, box

    def _argument(self, spell: Spell, place: int, enclosed: bool) -> tuple[Box, Box]:
        bare, powered = spell(place, False), self._next() in ("²", "^")
        whole = spell(place, True) if enclosed or powered else bare
        if powered and whole.width == bare.width and bare.above > word("", self._ink).above:
            # Or the power would run into a layer's number or a power of ten.
            whole = boxes.bracketed(whole, self._ink)
        return bare, whole
