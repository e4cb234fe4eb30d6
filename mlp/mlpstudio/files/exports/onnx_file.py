"""A model as an ONNX graph, from raw values to labels or original units.

It computes in double precision, as `Model.predict` does: single precision cannot tell
1,000,000,001 from 1,000,000,000, and so would lose such an input before it is scaled.
"""

import json
from itertools import groupby
from typing import BinaryIO

import numpy as np
from onnx import TensorProto, helper

from mlpstudio import __version__
from mlpstudio.files.exports.formulas import RULES
from mlpstudio.files.exports.onnx_graph import Graph
from mlpstudio.files.exports.onnx_network import forward
from mlpstudio.files.exports.recipe import MISSING_MARKS, SMALLEST_SHARE, Column, Recipe
from mlpstudio.model import Model

# Old enough for any runtime in use. Left alone, onnx writes its newest versions.
OPSETS = {"": 17, "ai.onnx.ml": 2}
IR_VERSION = 8
UNSEEN = -1
# ONNX matches text exactly.
_MARKS = [case(mark) for mark in MISSING_MARKS for case in (str, str.lower, str.upper, str.title)]


def write(model: Model, file: BinaryIO) -> None:
    recipe, graph = Recipe(model), Graph()
    _answer(graph, recipe, forward(graph, recipe.network, _prepare(graph, recipe)))
    proto = helper.make_model(
        helper.make_graph(graph.nodes, "mlp", graph.inputs, graph.outputs, graph.constants),
        opset_imports=[
            helper.make_opsetid(domain, OPSETS[domain])
            for domain in sorted({node.domain for node in graph.nodes})
        ],
        ir_version=IR_VERSION,
        producer_name="MLP Studio",
        producer_version=__version__,
        doc_string=f"{recipe.summary}. The metadata names each input's columns, in JSON. A date "
        "is in days since 1970-01-01. A missing number is NaN, and a missing category is empty.",
    )
    helper.set_model_props(proto, {k: json.dumps(v) for k, v in _metadata(recipe).items()})
    file.write(proto.SerializeToString())


def _metadata(recipe: Recipe) -> dict[str, object]:
    categories = [column for column in recipe.columns if column.kind == "category"]
    return {
        "data": recipe.schema.name,
        "numbers": [column.name for column in recipe.columns if column.kind != "category"],
        "dates": [column.name for column in recipe.columns if column.kind == "date"],
        "units": {column.name: column.unit for column in recipe.columns if column.unit},
        "categories": [column.name for column in categories],
        "levels": [[column.categories[i] for i in column.levels] for column in categories],
        "targets": recipe.schema.targets,
        "classes": recipe.labels.tolist(),
    }


def _read(graph: Graph, columns: list[Column]) -> tuple[str, dict[int, int]]:
    """One table of numbers with nothing missing, and where each raw column lies in it."""
    numbers = [i for i, column in enumerate(columns) if column.kind != "category"]
    categories = [i for i, column in enumerate(columns) if column.kind == "category"]
    blocks = []
    if numbers:
        given = graph.input("numbers", TensorProto.DOUBLE, len(numbers))
        fill = graph.constant([columns[i].fill for i in numbers], title="fill")
        blocks.append(graph.node("Where", graph.node("IsNaN", given), fill, given))
    if categories:
        given = graph.input("categories", TensorProto.STRING, len(categories))
        for place, column in enumerate(columns[i] for i in categories):
            codes = dict.fromkeys(_MARKS, int(column.fill))
            codes |= {text: code for code, text in enumerate(column.categories)}
            code = graph.node(
                "LabelEncoder",
                graph.columns(given, [place]),
                domain="ai.onnx.ml",
                keys_strings=list(codes),
                values_int64s=list(codes.values()),
                default_int64=UNSEEN,
            )
            blocks.append(graph.doubles(code))
    return graph.side_by_side(*blocks), {i: place for place, i in enumerate(numbers + categories)}


def _prepare(graph: Graph, recipe: Recipe) -> str:
    table, places = _read(graph, recipe.columns)
    blocks = []
    for rule, neighbours in groupby(recipe.features, lambda feature: feature.rule):
        features = list(neighbours)
        operands = [
            graph.columns(table, [places[i] for i in columns])
            for columns in zip(*(feature.columns for feature in features))
        ]
        if rule == "is":
            levels = graph.constant([feature.level for feature in features], np.int64, "levels")
            codes = graph.node("Cast", operands[0], to=TensorProto.INT64)
            blocks.append(graph.doubles(graph.node("Equal", codes, levels)))
        else:
            blocks.append(graph.formula(RULES[rule], **dict(zip("ab", operands))))
    scaling = recipe.input_scaling
    return graph.formula(
        "(x - center) / spread",
        x=graph.side_by_side(*blocks),
        center=graph.constant(scaling.center, title="center"),
        spread=graph.constant([spread or np.inf for spread in scaling.spread], title="spread"),
    )


def _answer(graph: Graph, recipe: Recipe, outputs: str) -> None:
    if scaling := recipe.target_scaling:
        spread = graph.constant(scaling.spread, title="spread")
        center = graph.constant(scaling.center, title="center")
        values = graph.formula("a * spread + center", a=outputs, spread=spread, center=center)
        if len(scaling.center) == 1:
            values = graph.node("Squeeze", values, graph.constant([1], np.int64))
            graph.output("prediction", values, TensorProto.DOUBLE)
        else:
            graph.output("prediction", values, TensorProto.DOUBLE, len(scaling.center))
        return
    probabilities = _probabilities(graph, recipe, outputs)
    labels = recipe.labels
    names = graph.constant(labels, object if labels.dtype.kind == "U" else None, "classes")
    kind = graph.constants[-1].data_type
    likeliest = graph.node("ArgMax", probabilities, axis=1, keepdims=0)
    graph.output("prediction", graph.node("Gather", names, likeliest), kind)
    graph.output("probabilities", probabilities, TensorProto.DOUBLE, len(labels))


def _probabilities(graph: Graph, recipe: Recipe, outputs: str) -> str:
    if recipe.reading == "second_class":
        second = graph.formula("min(max(a, 0), 1)", a=outputs)
        return graph.side_by_side(graph.formula("1 - p", p=second), second)
    if recipe.reading == "shares":
        lowest = graph.node("ReduceMin", outputs, axes=[1])
        shares = graph.formula(f"a - min(lowest, 0) + {SMALLEST_SHARE}", a=outputs, lowest=lowest)
        total = graph.node("ReduceSum", shares, graph.constant([1], np.int64))
        return graph.node("Div", shares, total)
    return outputs
