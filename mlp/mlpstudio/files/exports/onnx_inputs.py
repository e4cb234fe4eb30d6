"""The first part of an ONNX graph: from raw numbers and texts to the network's scaled inputs."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
from onnx import TensorProto

from mlpstudio.data.features import lettered
from mlpstudio.data.readers import LAST_DAY, UNSEEN, CategoryReader, DateReader, NumberReader
from mlpstudio.files.exports.onnx_graph import Graph
from mlpstudio.files.exports.recipe import Recipe
from mlpstudio.tables.values import MISSING

SPACE = r"[\s\pZ]"
LONGEST_PATTERN = 80  # longer categories match only exactly, as a runtime's patterns are limited


def prepare(graph: Graph, recipe: Recipe) -> str:
    readers = dict(enumerate(column.reader for column in recipe.columns))
    numbers = {at: each for at, each in readers.items() if not isinstance(each, CategoryReader)}
    categories = {at: each for at, each in readers.items() if isinstance(each, CategoryReader)}
    parts = [_numbers(graph, list(numbers.values()))] if numbers else []
    if categories:
        texts = graph.input("categories", TensorProto.STRING, len(categories))
        for place, reader in enumerate(categories.values()):
            parts.append(_category(graph, graph.columns(texts, [place]), reader))
    places = {at: place for place, at in enumerate([*numbers, *categories])}
    given = graph.side_by_side(*parts)
    missing = graph.node("IsNaN", given)
    fill = graph.constant([recipe.columns[at].fill for at in places], title="fill")
    filled = graph.node("Where", missing, fill, given)

    features = []
    for block in recipe.blocks:
        columns = [[places[at] for at in each] for each in block.columns]
        operands = (graph.columns(filled, each) for each in columns)
        variables = lettered(operands, map(graph.constant, block.constants))
        if block.reads_gap:
            variables["gap"] = graph.doubles(graph.columns(missing, columns[0]))
        features.append(graph.formula(block.formula, **variables))
    scaling = recipe.input_scaling
    return graph.formula(
        "(x - center) / spread",
        x=graph.side_by_side(*features),
        center=graph.constant(scaling.center, title="center"),
        spread=graph.constant([spread or np.inf for spread in scaling.spread], title="spread"),
    )


def _numbers(graph: Graph, readers: list[NumberReader | DateReader]) -> str:
    numbers = graph.input("numbers", TensorProto.DOUBLE, len(readers))
    codes = [reader.spelling.missing_codes for reader in readers]
    for turn in range(max(map(len, codes))):
        code = graph.constant([each[turn] if turn < len(each) else np.nan for each in codes])
        is_code = graph.node("Equal", numbers, code)
        numbers = graph.node("Where", is_code, graph.constant(np.nan), numbers)
    largest = [LAST_DAY if isinstance(each, DateReader) else each.largest for each in readers]
    limits = graph.constant(np.nan_to_num(largest), title="largest")
    refused = graph.node("Greater", graph.node("Abs", numbers), limits)
    # ONNX cannot raise an error, but an index out of range does, and names its node.
    zeros = graph.node(
        "Gather",
        graph.constant([0]),
        graph.node("Cast", refused, to=TensorProto.INT64),
        name="a number is infinite, or too large for a date in days or a percentage as a fraction",
    )
    return graph.node("Add", numbers, zeros)


def _category(graph: Graph, texts: str, reader: CategoryReader) -> str:
    """As `CategoryReader.read_text`. ONNX cannot trim or fold text, but it can match patterns."""

    def matches(patterns: Iterable[str], flags: str = "(?i)") -> str:
        padded = f"{flags}{SPACE}*(?:{'|'.join(patterns)}){SPACE}*"
        return graph.node("RegexFullMatch", texts, pattern=padded)

    short = {name: code for name, code in reader.codes.items() if len(name) <= LONGEST_PATTERN}
    loose = {n: code for n, code in short.items() if reader.alike.get(reader.loosely(n)) == code}
    # One pattern for each binary digit of the code takes far less time than one for each category.
    code = graph.constant(UNSEEN)
    for bit in (2**power for power in range((max(loose.values(), default=-1) + 1).bit_length())):
        if names := [name for name in loose if (loose[name] - UNSEEN) & bit]:
            found = graph.doubles(matches(_spellings(name, reader) for name in names))
            code = graph.formula(f"code + {bit} * found", code=code, found=found)
    code = graph.node("Where", matches([MISSING.pattern]), graph.constant(np.nan), code)
    for name in sorted(short.keys() - loose.keys()):
        code = graph.node(
            "Where", matches([re.escape(name)], ""), graph.constant(short[name]), code
        )
    for name in sorted(reader.codes.keys() - short.keys()):
        same = graph.node("Equal", texts, graph.constant([name], object))
        code = graph.node("Where", same, graph.constant(reader.codes[name]), code)
    return code


def _spellings(name: str, reader: CategoryReader) -> str:
    """A pattern for the texts that `reader.loosely` takes for this one."""
    key = reader.loosely(name)
    if isinstance(key, str):
        forms = {key, unicodedata.normalize("NFD", key), name.lower().rstrip(".") or key}
        words = (f"{SPACE}+".join(map(re.escape, re.split(r"\s+", form))) for form in sorted(forms))
        return rf"(?:{'|'.join(words)})\.*"
    whole, _, fraction = np.format_float_positional(abs(key), trim="-").partition(".")
    mark, sign = "[.,]" if reader.decimal == "," else r"\.", "-" if key < 0 else r"\+?"
    ending = f"{mark}{fraction}0*" if fraction else f"(?:{mark}0*)?"
    return f"{re.escape(name)}|{sign}0*{whole}{ending}"
