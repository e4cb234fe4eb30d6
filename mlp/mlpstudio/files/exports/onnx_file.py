"""A model as an ONNX graph, from raw values to labels or original units.

It computes in double precision, as `Model.predict` does: single precision cannot tell
1,000,000,001 from 1,000,000,000, and so would lose such an input before it is scaled.
"""

import json
from typing import BinaryIO

import numpy as np
from onnx import TensorProto, helper

from mlpstudio import __version__
from mlpstudio.files.exports.carried_text import carried_text
from mlpstudio.files.exports.onnx_graph import Graph
from mlpstudio.files.exports.onnx_inputs import prepare
from mlpstudio.files.exports.onnx_network import mean_forward
from mlpstudio.files.exports.recipe import SMALLEST_SHARE, Recipe
from mlpstudio.model import Model

# The oldest versions that will do. Left alone, onnx writes its newest.
OPSET, OPSET_WITH_PATTERNS = 17, 20


def write(model: Model, file: BinaryIO) -> None:
    recipe = Recipe(model)
    graph = Graph(OPSET_WITH_PATTERNS if recipe.schema.has_categories else OPSET)
    opsets = [helper.make_opsetid("", graph.opset)]
    _answer(graph, recipe, mean_forward(graph, recipe.networks, prepare(graph, recipe)))
    proto = helper.make_model(
        helper.make_graph(graph.nodes, "mlp", graph.inputs, graph.outputs, graph.constants),
        opset_imports=opsets,
        ir_version=helper.find_min_ir_version_for(opsets),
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
        "levels": [list(column.codes)[: column.inputs] for column in categories],
        "targets": recipe.schema.targets,
        "classes": recipe.labels.tolist(),
        "cutoffs": None if recipe.cutoffs is None else recipe.cutoffs.tolist(),
        "text": carried_text(recipe, "onnx"),
    }


def _answer(graph: Graph, recipe: Recipe, outputs: str) -> None:
    if scaling := recipe.target_scaling:
        spread = graph.constant(scaling.spread, title="spread")
        center = graph.constant(scaling.center, title="center")
        values = graph.formula(scaling.undo_formula, a=outputs, spread=spread, center=center)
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
    multiples = probabilities
    if recipe.cutoffs is not None:
        multiples = graph.node(
            "Div", probabilities, graph.constant(recipe.cutoffs, title="cutoffs")
        )
    chosen = graph.node("ArgMax", multiples, axis=1, keepdims=0)
    graph.output("prediction", graph.node("Gather", names, chosen), kind)
    graph.output("probabilities", probabilities, TensorProto.DOUBLE, len(labels))


def _probabilities(graph: Graph, recipe: Recipe, outputs: str) -> str:
    if recipe.reading == "second_class":
        second = graph.formula("min(max(a, 0), 1)", a=outputs)
        return graph.side_by_side(graph.formula("1 - p", p=second), second)
    if recipe.reading == "shares":
        lowest = graph.across("ReduceMin", outputs)
        shares = graph.formula(f"a - min(lowest, 0) + {SMALLEST_SHARE}", a=outputs, lowest=lowest)
        total = graph.node("ReduceSum", shares, graph.constant([1], np.int64))
        return graph.node("Div", shares, total)
    return outputs
