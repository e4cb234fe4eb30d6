"""What the exports as Python code share: from a raw row to the network's inputs, and from its
outputs to an answer. Each export supplies its own network.

The user's text enters the code only through `repr`, and never in a comment or an identifier.
"""

import math
import re
from collections.abc import Iterable
from dataclasses import MISSING, fields, is_dataclass
from datetime import timedelta
from importlib.resources import files
from string import Template
from typing import NamedTuple

from mlpstudio.data.cells import EPOCH
from mlpstudio.data.readers import Reader, positions_of
from mlpstudio.files.exports.carried_source import carried_source
from mlpstudio.files.exports.carried_text import carried_text
from mlpstudio.files.exports.formulas import in_python
from mlpstudio.files.exports.recipe import SMALLEST_SHARE, ExportedColumn, Recipe
from mlpstudio.model import Model

# Python needs about 1 GB of memory to compile a file with this many numbers.
MAX_PARAMETERS = 1_000_000
_CALL = re.compile(r"(?<![\w.])(\w+)\(")
_SCALING_NAMES = {"center": "center", "spread": "spread"}
_OPTIONAL_PART = re.compile(r"^#if (\w+)\n(.*?)^#end\n", re.MULTILINE | re.DOTALL)


class NetworkCode(NamedTuple):
    """Pieces of the file, in order. Together they define `forward(inputs)` for one row."""

    head: str  # the docstring, and imports that sort before the template's
    network: str  # straight after the imports
    forward: str  # after the code that prepares a row
    weights: str  # after the other numbers
    before_example: str = ""  # the first lines that run when the file is run


def script(recipe: Recipe, code: NetworkCode) -> bytes:
    scaling, targets = recipe.input_scaling, recipe.target_scaling
    count = len(recipe.columns)
    values, gaps = ([f"{name}[{at}]" for at in range(count)] for name in ("x", "gaps"))
    features = [in_python(each.formula, **each.variables(values, gaps)) for each in recipe.features]
    answer = in_python(targets.undo_formula, a="output", **_SCALING_NAMES) if targets else ""
    calls = _CALL.findall(" ".join([code.network, code.forward, answer, "isnan(", *features]))
    # Data that came from no table has no spellings, so the short reader of plain numbers will do.
    plain = not recipe.schema.origin.columns
    readers = [Reader(c.name) if plain and c.kind == "number" else c.reader for c in recipe.columns]
    carried = carried_source(
        [positions_of, *dict.fromkeys(map(type, readers))],
        {f"math.{name}" for name in calls if hasattr(math, name)},
    )
    parts = {recipe.reading, *(column.kind for column in recipe.columns)}
    if recipe.schema.image_shape:
        parts.add("picture")
    cutoffs = [] if recipe.cutoffs is None else recipe.cutoffs.tolist()
    if recipe.schema.classes:
        parts |= {"classes", "cutoffs" if cutoffs else "likeliest"}
    text = (f"{title!r}: {texts!r}" for title, texts in carried_text(recipe, "python").items())
    unscaling = zip(recipe.schema.targets, targets.center, targets.spread) if targets else ()
    example = (f"{column.name!r}: {_example(column)!r}" for column in recipe.columns)
    source = template("script_template.txt", parts).substitute(
        code._asdict(),
        imports=carried.imports,
        answer=answer,
        smallest_share=SMALLEST_SHARE,
        features=block(features, 1),
        readers=carried.definitions,
        text=block(text, 0, "{}"),
        columns=block(map(_constructor, readers)),
        fill=block(repr(column.fill) for column in recipe.columns),
        classes=block(map(repr, recipe.labels.tolist())),
        cutoffs=block(map(repr, cutoffs)),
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


def _constructor(value: object) -> str:
    """As `repr`, without the arguments that have their default."""
    if not is_dataclass(value):
        return repr(value)
    defaults = {
        each.name: each.default if each.default_factory is MISSING else each.default_factory()
        for each in fields(value)
    }
    given = {name: getattr(value, name) for name in defaults}
    arguments = (f"{name}={_constructor(v)}" for name, v in given.items() if v != defaults[name])
    return f"{type(value).__name__}({', '.join(arguments)})"


def _example(column: ExportedColumn) -> object:
    if column.kind == "date":
        return (EPOCH + timedelta(days=column.fill)).date().isoformat()
    return column.usual


def block(items: Iterable[str], depth: int = 0, brackets: str = "[]") -> str:
    margin = "    " * depth
    lines = "".join(f"{margin}    {item},\n" for item in items)
    return f"{brackets[0]}\n{lines}{margin}{brackets[1]}"
