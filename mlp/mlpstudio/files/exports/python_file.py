"""A model as one Python file that a student can read, and that needs no package.

The user's text enters the file only through `repr`, and never in a comment or an identifier.
"""

import math
import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from importlib.resources import files
from string import Template
from typing import BinaryIO

from mlpstudio.arrays import Array
from mlpstudio.data.novelty import largest_fraction
from mlpstudio.files.exports.formulas import RULES, functions_in, in_python
from mlpstudio.files.exports.recipe import MISSING_MARKS, SMALLEST_SHARE, Column, Recipe
from mlpstudio.model import Model
from mlpstudio.nn.layer import Layer

# Python needs about 1 GB of memory to compile a file with this many numbers.
MAX_PARAMETERS = 1_000_000
NUMBERS_PER_LINE = 4
_OPTIONAL_PART = re.compile(r"^#if (\w+)\n(.*?)^#end\n", re.MULTILINE | re.DOTALL)


def write(model: Model, file: BinaryIO) -> None:
    recipe = Recipe(model)
    recipe.check_size(MAX_PARAMETERS, "a Python file")
    recipe.check_names_differ()
    layers, scaling, targets = recipe.network.layers, recipe.input_scaling, recipe.target_scaling
    formulas = {
        layer.activation.key: layer.activation.formula
        for layer in layers
        if layer.activation.key != "softmax"
    }
    extras = [
        in_python(RULES[rule], **{letter: f"inputs[{i}]" for letter, i in zip("ab", columns)})
        for _, rule, columns, _ in recipe.features
        if rule not in ("value", "is")
    ]
    parts = {recipe.reading, *(column.kind for column in recipe.columns)}
    parts |= {"classes"} if recipe.schema.classes else set()
    parts |= {"units"} if any(column.unit for column in recipe.columns) else set()
    parts |= {"extras"} if extras else set()
    parts |= {"softmax"} & {layer.activation.key for layer in layers}
    functions = {"isfinite"}.union(*map(functions_in, [*formulas.values(), *extras]))
    functions |= {"exp"} if "softmax" in parts else set()
    unscaling = zip(recipe.schema.targets, targets.center, targets.spread) if targets else ()
    example = (f"{column.name!r}: {_example(column)!r}" for column in recipe.columns)
    source = _template(parts).substitute(
        summary=recipe.summary,
        math=", ".join(sorted(name for name in functions if hasattr(math, name))),
        smallest_share=SMALLEST_SHARE,
        extras="\n".join(f"    inputs.append({extra})" for extra in extras),
        activations="".join(_activation(key, formula) for key, formula in formulas.items()),
        missing_marks=[mark.lower() for mark in MISSING_MARKS],
        columns=_block(map(_column, recipe.columns, model.training_ranges)),
        classes=_block(map(repr, recipe.labels.tolist())),
        targets=_block(map(repr, unscaling)),
        scaling=_block(map(repr, zip(scaling.center, scaling.spread))),
        layers=_block(map(_layer, layers)),
        example=_block(example, 1, "{}"),
    )
    file.write(source.encode())


def _template(parts: set[str]) -> Template:
    """The file's text, without the code that this model has no use for."""
    text = files(__package__).joinpath("python_template.txt").read_text("utf-8")
    return Template(_OPTIONAL_PART.sub(lambda part: part[2] if part[1] in parts else "", text))


def _activation(key: str, formula: str) -> str:
    return f"def {key}_layer(sums):\n    return [{formula} for z in sums]\n\n\n"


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


def _layer(layer: Layer) -> str:
    weights = (_numbers(unit, 3) for unit in layer.weights.T.tolist())
    entries = [
        f'"activation": {layer.activation.key}_layer',
        f'"weights": {_block(weights, 2)}',
        f'"biases": {_numbers(layer.biases.tolist(), 2)}',
    ]
    return _block(entries, 1, "{}")


def _numbers(values: list[float], depth: int) -> str:
    if len(values) <= NUMBERS_PER_LINE:
        return repr(values)
    starts = range(0, len(values), NUMBERS_PER_LINE)
    return _block((repr(values[i : i + NUMBERS_PER_LINE])[1:-1] for i in starts), depth)


def _block(items: Iterable[str], depth: int = 0, brackets: str = "[]") -> str:
    margin = "    " * depth
    lines = "".join(f"{margin}    {item},\n" for item in items)
    return f"{brackets[0]}\n{lines}{margin}{brackets[1]}"
