"""A network's layers as nodes of an ONNX graph."""

from mlpstudio.arrays import Array
from mlpstudio.files.exports.norms import NORMALISED, norm_numbers
from mlpstudio.files.exports.onnx_graph import Graph
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.network import Network


def mean_forward(graph: Graph, networks: list[Network], inputs: str) -> str:
    """The mean of a committee's outputs. ONNX Runtime's own Mean has no double precision."""
    outputs = [_forward(graph, network, inputs) for network in networks]
    if len(outputs) == 1:
        return outputs[0]
    return graph.formula(f"total / {len(outputs)}", total=graph.node("Sum", *outputs))


def _forward(graph: Graph, network: Network, signal: str) -> str:
    for layer in network.layers:
        weights = _stored(graph, layer.weights, "weights")
        biases = _stored(graph, layer.biases, "biases")
        # Not Gemm: older runtimes fuse it with a Tanh, into a node that has no double precision.
        z = _normalise(
            graph, layer, graph.node("Add", graph.node("MatMul", signal, weights), biases)
        )
        if layer.activation.key == "softmax":
            outputs = graph.node("Softmax", z, axis=1)
        else:
            outputs = graph.formula(layer.activation.formula, z=z)
        signal = graph.node("Add", outputs, signal) if layer.has_skip else outputs
    return signal


def _stored(graph: Graph, values: Array, title: str) -> str:
    """In the precision that it was trained in, which halves the file."""
    return graph.doubles(graph.constant(values, values.dtype, title))


def _normalise(graph: Graph, layer: Layer, sums: str) -> str:
    """In plain arithmetic, since ONNX's own operators hold epsilon in single precision."""
    if not layer.norm:
        return sums
    terms = {name: _stored(graph, values, name) for name, values in norm_numbers(layer).items()}
    if not layer.statistics:
        terms["mean"] = graph.across("ReduceMean", sums)
        squares = graph.formula("(sum - mean) * (sum - mean)", sum=sums, mean=terms["mean"])
        terms["variance"] = graph.across("ReduceMean", squares)
    return graph.formula(NORMALISED, sum=sums, epsilon=graph.constant(layer.norm.epsilon), **terms)
