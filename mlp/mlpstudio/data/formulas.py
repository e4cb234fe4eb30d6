"""Formulas such as `max(z, 0)`, written once in Python and translated for NumPy and each export."""

import ast
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

import numpy as np

from mlpstudio.arrays import Array

Term = TypeVar("Term")

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.Pow: "pow",
    ast.USub: "neg",
    ast.Eq: "equal",  # 1 or 0
}
_NUMPY_NAMES = {
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "neg": "negative",
    "min": "minimum",
    "max": "maximum",
}


@cache
def _tree(formula: str) -> ast.expr:
    return ast.parse(formula, mode="eval").body


def translate(
    formula: str,
    variables: Mapping[str, Term],
    number: Callable[[float], Term],
    operation: Callable[[str, list[Term]], Term],
) -> Term:
    """Build the formula from the inside out. Operators arrive by name, just as functions do."""

    def visit(node: ast.expr) -> Term:
        match node:
            case ast.Constant(int() | float() as value):
                return number(value)
            case ast.Name(name):
                return variables[name]
            case ast.UnaryOp(operator, operand):
                return operation(OPERATORS[type(operator)], [visit(operand)])
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return operation(OPERATORS[type(operator)], [visit(left), visit(right)])
            case ast.Call(ast.Name(name), arguments):
                return operation(name, [visit(argument) for argument in arguments])
        raise NotImplementedError(f"The exports cannot translate {ast.unparse(node)}.")

    return visit(_tree(formula))


def evaluate(formula: str, **variables: Any) -> Array:
    def operation(name: str, terms: list[Any]) -> Any:
        return getattr(np, _NUMPY_NAMES.get(name, name))(*terms)

    return np.asarray(translate(formula, variables, float, operation))
