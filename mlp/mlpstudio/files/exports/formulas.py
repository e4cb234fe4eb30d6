"""Formulas such as `max(z, 0)`, written once in Python and translated for each export."""

import ast
from collections.abc import Callable, Mapping
from functools import cache
from typing import TypeVar

Term = TypeVar("Term")

# The extra inputs, by `Feature.rule`. a and b are the values of the feature's columns.
RULES = {"value": "a", "square": "a * a", "product": "a * b", "sine": "sin(a)"}

_OPERATIONS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "div",
    ast.Pow: "pow",
    ast.USub: "neg",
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
                return operation(_OPERATIONS[type(operator)], [visit(operand)])
            case ast.BinOp(left, operator, right):
                return operation(_OPERATIONS[type(operator)], [visit(left), visit(right)])
            case ast.Call(ast.Name(name), arguments):
                return operation(name, [visit(argument) for argument in arguments])
        raise NotImplementedError(f"The exports cannot translate {ast.unparse(node)}.")

    return visit(_tree(formula))


def functions_in(formula: str) -> set[str]:
    calls = (node for node in ast.walk(_tree(formula)) if isinstance(node, ast.Call))
    return {ast.unparse(call.func) for call in calls}


def in_python(formula: str, **variables: str) -> str:
    return _as_text(formula, variables, str)


def in_cells(formula: str, **variables: str) -> str:
    """As a spreadsheet spells it. Powers become calls, because there -2^2 is 4."""
    names = {"log": "LN", "pow": "POWER"}
    text = _as_text(formula, variables, lambda name: names.get(name, name.upper()))
    return text.replace(" ", "")


def _as_text(formula: str, variables: Mapping[str, str], rename: Callable[[str], str]) -> str:
    operators = {name: kind for kind, name in _OPERATIONS.items() if name != "pow"}

    # Going through a tree again leaves it to `unparse` to place the brackets.
    def operation(name: str, terms: list[ast.expr]) -> ast.expr:
        operator = operators[name]() if name in operators else None
        if isinstance(operator, ast.unaryop):
            return ast.UnaryOp(operator, terms[0])
        if isinstance(operator, ast.operator):
            return ast.BinOp(terms[0], operator, terms[1])
        return ast.Call(ast.Name(rename(name)), terms, [])

    names: dict[str, ast.expr] = {name: ast.Name(text) for name, text in variables.items()}
    return ast.unparse(translate(formula, names, ast.Constant, operation))
