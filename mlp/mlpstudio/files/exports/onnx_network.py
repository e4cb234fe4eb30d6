"""A network's layers as nodes of an ONNX graph."""

from mlpstudio.files.exports.onnx_graph import Graph
from mlpstudio.nn.network import Network


def forward(graph: Graph, network: Network, signal: str) -> str:
    dtype = network.dtype  # stored as trained, which halves the file
    for layer in network.layers:
        weights = graph.doubles(graph.constant(layer.weights, dtype, "weights"))
        biases = graph.doubles(graph.constant(layer.biases, dtype, "biases"))
        # Not Gemm: older runtimes fuse it with a Tanh, into a node that has no double precision.
        sums = graph.node("Add", graph.node("MatMul", signal, weights), biases)
        if layer.activation.key == "softmax":
            signal = graph.node("Softmax", sums, axis=1)
        else:
            signal = graph.formula(layer.activation.formula, z=sums)
    return signal
