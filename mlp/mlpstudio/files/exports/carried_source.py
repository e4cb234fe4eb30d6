"""The program's own source for some classes and functions, with all that they name, as one text.

An export that carries it reads raw values exactly as the program does, since it is the same code.
"""

import ast
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from inspect import getsource
from typing import NamedTuple

PACKAGE = "mlpstudio"


class CarriedSource(NamedTuple):
    imports: str
    definitions: str


class _Module:
    def __init__(self, name: str) -> None:
        source = getsource(import_module(name))
        self.lines = source.splitlines()
        self.statements = {
            bound: statement for statement in ast.parse(source).body for bound in _binds(statement)
        }

    def text_of(self, statement: ast.stmt) -> str:
        """With its decorators, and the comment above it."""
        first = statement.lineno - 1
        while self.lines[first - 1].startswith(("#", "@")):
            first -= 1
        return "\n".join(self.lines[first : statement.end_lineno])


_module = cache(_Module)


def carried_source(wanted: Iterable[Callable[..., object]], imports: set[str]) -> CarriedSource:
    """`imports` are further ones, such as "math.exp" for `from math import exp`."""
    carried: dict[tuple[str, str], str] = {}  # by module and name, the name that it has here
    texts: dict[ast.stmt, str] = {}
    imports = set(imports)

    def carry(module: str, name: str) -> str:
        match statement := _module(module).statements.get(name):
            case None:  # a local or a built-in
                pass
            case ast.ImportFrom(str(source)) if source.startswith(PACKAGE):
                return carry(source, name)
            case ast.ImportFrom(str(source)):
                imports.add(f"{source}.{name}")
            case ast.Import():
                imports.add(name)
            case _ if (module, name) not in carried:
                clashes = sum(other == name for _, other in carried)
                carried[module, name] = f"{name}_{clashes + 1}" if clashes else name
                text = _module(module).text_of(statement)
                used = [node.id for node in ast.walk(statement) if isinstance(node, ast.Name)]
                for each in dict.fromkeys([name, *used]):
                    text = re.sub(rf"(?<![\w.]){each}\b", carry(module, each), text)
                texts[statement] = text  # after what it needs
        return carried.get((module, name), name)

    for each in wanted:
        carry(each.__module__, each.__name__)
    return CarriedSource(_import_lines(imports), _joined(texts))


def _binds(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name)):
            return [name]
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name for alias in aliases]
        case ast.Assign([target]):
            return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
    return []


def _import_lines(imports: set[str]) -> str:
    whole = [f"import {name}" for name in sorted(imports) if "." not in name]
    parts: dict[str, list[str]] = {}
    for module, _, name in (each.rpartition(".") for each in sorted(imports) if "." in each):
        parts.setdefault(module, []).append(name)
    assert {name.split(".")[0] for name in imports} <= sys.stdlib_module_names, imports
    return "\n".join(whole + [f"from {m} import {', '.join(names)}" for m, names in parts.items()])


def _joined(texts: dict[ast.stmt, str]) -> str:
    """Constants follow one another, and functions and classes stand apart."""
    joined, after_constant = "", False
    for statement, text in texts.items():
        constant = isinstance(statement, ast.Assign | ast.AnnAssign)
        joined += ("\n" if constant and after_constant else "\n\n\n") + text
        after_constant = constant
    return joined.lstrip()
