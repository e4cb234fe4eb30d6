"""A formula as text, in Python or for a spreadsheet's cell."""

import ast
from collections.abc import Callable, Mapping

from mlpstudio.data.formulas import OPERATORS, translate


def in_python(formula: str, **variables: str) -> str:
    return _as_text(formula, variables, str)


def in_cells(formula: str, **variables: str) -> str:
    """As a spreadsheet spells it. Powers become calls, because there -2^2 is 4."""
    names = {"log": "LN", "pow": "POWER", "floor": "INT"}
    text = _as_text(formula, variables, lambda name: names.get(name, name.upper()))
    return text.replace(" ", "").replace("==", "=")


def _as_text(formula: str, variables: Mapping[str, str], rename: Callable[[str], str]) -> str:
    operators = {name: kind for kind, name in OPERATORS.items() if name != "pow"}

    # Going through a tree again leaves it to `unparse` to place the brackets.
    def operation(name: str, terms: list[ast.expr]) -> ast.expr:
        operator = operators[name]() if name in operators else None
        if isinstance(operator, ast.unaryop):
            return ast.UnaryOp(operator, terms[0])
        if isinstance(operator, ast.cmpop):
            return ast.Compare(terms[0], [operator], terms[1:])
        if isinstance(operator, ast.operator):
            return ast.BinOp(terms[0], operator, terms[1])
        return ast.Call(ast.Name(rename(name)), terms, [])

    names: dict[str, ast.expr] = {name: ast.Name(text) for name, text in variables.items()}
    return ast.unparse(translate(formula, names, ast.Constant, operation))
