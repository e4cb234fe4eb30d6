"""What the exports as Python code share: from a raw row to the network's inputs, and from its
outputs to an answer. Each export supplies its own network.

The user's text enters the code only through `repr`, and never in a comment or an identifier.
"""

import math
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from importlib.resources import files
from string import Template
from typing import NamedTuple

from mlpstudio.arrays import Array
from mlpstudio.data.novelty import largest_fraction
from mlpstudio.files.exports.formulas import RULES, functions_in, in_python
from mlpstudio.files.exports.recipe import MISSING_MARKS, SMALLEST_SHARE, Column, Recipe
from mlpstudio.model import Model

# Python needs about 1 GB of memory to compile a file with this many numbers.
MAX_PARAMETERS = 1_000_000
_CALL = re.compile(r"(?<![\w.])(\w+)\(")
_OPTIONAL_PART = re.compile(r"^#if (\w+)\n(.*?)^#end\n", re.MULTILINE | re.DOTALL)


class NetworkCode(NamedTuple):
    """Pieces of the file, in order. Together they define `forward(inputs)` for one row."""

    head: str  # the docstring, and imports that sort before the template's
    network: str  # straight after the imports
    forward: str  # after the code that prepares a row
    weights: str  # after the other numbers
    before_example: str = ""  # the first lines that run when the file is run


def script(model: Model, recipe: Recipe, code: NetworkCode) -> bytes:
    scaling, targets = recipe.input_scaling, recipe.target_scaling
    extras = [
        in_python(RULES[rule], **{letter: f"inputs[{i}]" for letter, i in zip("ab", columns)})
        for _, rule, columns, _ in recipe.features
        if rule not in ("value", "is")
    ]
    parts = {recipe.reading, *(column.kind for column in recipe.columns)}
    parts |= {"classes"} if recipe.schema.classes else set()
    parts |= {"units"} if any(column.unit for column in recipe.columns) else set()
    parts |= {"extras"} if extras else set()
    functions = {"isfinite"}.union(*map(functions_in, extras))
    functions.update(_CALL.findall(code.network + code.forward))
    unscaling = zip(recipe.schema.targets, targets.center, targets.spread) if targets else ()
    example = (f"{column.name!r}: {_example(column)!r}" for column in recipe.columns)
    source = template("script_template.txt", parts).substitute(
        code._asdict(),
        math=", ".join(sorted(name for name in functions if hasattr(math, name))),
        smallest_share=SMALLEST_SHARE,
        extras="\n".join(f"    inputs.append({extra})" for extra in extras),
        missing_marks=[mark.lower() for mark in MISSING_MARKS],
        columns=block(map(_column, recipe.columns, model.training_ranges)),
        classes=block(map(repr, recipe.labels.tolist())),
        targets=block(map(repr, unscaling)),
        scaling=block(map(repr, zip(scaling.center, scaling.spread))),
        example=block(example, 1, "{}"),
    )
    return source.encode()


def checked_recipe(model: Model) -> Recipe:
    recipe = Recipe(model)
    recipe.check_size(MAX_PARAMETERS, "a Python file")
    recipe.check_names_differ()
    return recipe


def template(name: str, parts: set[str]) -> Template:
    """A template's text, without the code that this model has no use for."""
    text = files(__package__).joinpath(name).read_text("utf-8")
    return Template(_OPTIONAL_PART.sub(lambda part: part[2] if part[1] in parts else "", text))


def _column(column: Column, ends: Array) -> str:
    entry: dict[str, object] = {"name": column.name, "kind": column.kind, "fill": column.usual}
    if column.unit:
        entry["unit"] = column.unit
    if column.unit == "%":
        entry["limit"] = largest_fraction(ends)
    if column.kind == "category":
        trained = set(column.levels)
        entry["categories"] = [column.categories[code] for code in column.levels]
        entry["untrained"] = [c for code, c in enumerate(column.categories) if code not in trained]
    return repr(entry)


def _example(column: Column) -> object:
    if column.kind == "date":
        return (datetime(1970, 1, 1) + timedelta(days=column.fill)).date().isoformat()
    return column.usual


def block(items: Iterable[str], depth: int = 0, brackets: str = "[]") -> str:
    margin = "    " * depth
    lines = "".join(f"{margin}    {item},\n" for item in items)
    return f"{brackets[0]}\n{lines}{margin}{brackets[1]}"
