"""An ONNX graph, built node by node."""

from itertools import count
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from mlpstudio.data.formulas import translate


class Graph:
    """Collects nodes. Values go by made-up names, so the user's names cannot collide with them."""

    def __init__(self, opset: int) -> None:
        self.opset = opset
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.inputs: list[ValueInfoProto] = []
        self.outputs: list[ValueInfoProto] = []
        self._serial = count(1)

    def input(self, name: str, kind: int, columns: int) -> str:
        self.inputs.append(helper.make_tensor_value_info(name, kind, ["rows", columns]))
        return name

    def output(self, name: str, value: str, kind: int, *columns: int) -> None:
        self.nodes.append(helper.make_node("Identity", [value], [name]))
        self.outputs.append(helper.make_tensor_value_info(name, kind, ["rows", *columns]))

    def constant(self, values: ArrayLike, dtype: Any = np.float64, title: str = "constant") -> str:
        name = f"{title}_{next(self._serial)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator.lower()}_{next(self._serial)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def doubles(self, value: str) -> str:
        return self.node("Cast", value, to=TensorProto.DOUBLE)

    def columns(self, table: str, indices: list[int]) -> str:
        return self.node("Gather", table, self.constant(indices, np.int64), axis=1)

    def side_by_side(self, *tables: str) -> str:
        return self.node("Concat", *tables, axis=1) if len(tables) > 1 else tables[0]

    def formula(self, formula: str, **variables: str) -> str:
        def operation(name: str, terms: list[str]) -> str:
            result = self.node(name.title(), *terms)
            return self.doubles(result) if name == "equal" else result

        return translate(formula, variables, self.constant, operation)

    def across(self, reduction: str, table: str) -> str:
        """ReduceMin or ReduceMean along each row, whose axis became an input in opset 18."""
        if self.opset < 18:
            return self.node(reduction, table, axes=[1])
        return self.node(reduction, table, self.constant([1], np.int64))
