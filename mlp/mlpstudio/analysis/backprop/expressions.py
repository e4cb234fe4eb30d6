"""The formulas that activations, losses and optimizers state in Python, as lines of working.

Expressions come from the source of those classes, and never from a file.
"""

import math
import re
from collections.abc import Iterable, Mapping
from functools import cache
from types import CodeType

import numpy as np

from mlpstudio.analysis.backprop.formula import MOST_DIGITS, USUAL_DIGITS, Formula, Quantity

FUNCTIONS = {
    **vars(np),
    "max": np.maximum,
    "min": np.minimum,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
}
NAME = re.compile(r"\b[A-Za-z_]\w*\b(?!\()")
# From Python's spelling to print's, in this order.
IN_PRINT = (
    (r" ?\*\* ?2(?![\d.])", "²"),
    (r" ?\*\* ?", "^"),
    (r"\*", "·"),
    (r"(?<!\de)-", "−"),
    (r"\babs\(([^()]*)\)", r"|\1|"),
    (r"\bsqrt\((\{\d+\})\)", r"√\1"),
    (r"\bsqrt\b", "√"),
    (r"\blog\b", "ln"),
    (" else ", ", else "),
)
TOLERANCE = 0.01  # between the result and what a reader gets from the digits on show


@cache
def _compiled(expression: str) -> CodeType:
    return compile(expression, "<formula>", "eval")


def evaluate(expression: str, values: Mapping[str, float]) -> float:
    numbers = {name: np.float64(value) for name, value in values.items()}  # these never raise
    with np.errstate(all="ignore"):
        return float(eval(_compiled(expression), FUNCTIONS, numbers))


def worked(
    key: str, title: str, result: Quantity, expression: str, known: Mapping[str, Quantity]
) -> Formula:
    """`result = expression`, in which the names stand for the `known` quantities."""
    names = [name for name in dict.fromkeys(NAME.findall(expression)) if name in known]
    rule = NAME.sub(lambda it: f"{{{names.index(it[0])}}}" if it[0] in names else it[0], expression)
    for python, printed in IN_PRINT:
        rule = re.sub(python, printed, rule)
    arguments = tuple(known[name] for name in names)
    digits = _digits(expression, {name: known[name].value for name in names})
    return Formula(key, title, result, rule=rule, arguments=arguments, rule_digits=digits)


def stated(
    key: str,
    title: str,
    result: Quantity,
    expression: str,
    known: Mapping[str, Quantity],
    name: str,
    of: Iterable[str] = (),
) -> Formula:
    """Like `worked`. A class that states no expression gets just `name(of)`."""
    if expression:
        return worked(key, title, result, expression, known)
    arguments = tuple(known[each] for each in of or known)
    places = ", ".join(f"{{{place}}}" for place in range(len(arguments)))
    rule = r"\text{{" + re.sub("[{}]", "", name) + "}}" + f"({places})"
    return Formula(key, title, result, rule=rule, arguments=arguments)


def _digits(expression: str, values: Mapping[str, float]) -> int:
    """The fewest that give the result: 1 − 0.9999 needs four."""
    exact = evaluate(expression, values)
    for digits in range(USUAL_DIGITS, MOST_DIGITS):
        rounded = {name: float(f"{value:.{digits}g}") for name, value in values.items()}
        if math.isnan(exact) or math.isclose(
            evaluate(expression, rounded), exact, rel_tol=TOLERANCE
        ):
            return digits
    return MOST_DIGITS
