"""A model as one Python file that a student can read, and that needs no package."""

from typing import BinaryIO

from mlpstudio.files.exports.norms import norm_numbers
from mlpstudio.files.exports.script import NetworkCode, block, checked_recipe, script, template
from mlpstudio.model import Model
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.network import Network

NUMBERS_PER_LINE = 4
HEAD = '''"""{}, exported from MLP Studio.

It needs nothing but Python. Call predict({{"column": value, ...}}) with every column in COLUMNS;
the end of this file has an example. A value that is not known is None.

The code comes first, in the order in which a row passes through it. The numbers follow.
"""
'''
WEIGHTS = """# "weights" has one list for each unit, with one weight for each of the layer's inputs.
"""


def write(model: Model, file: BinaryIO) -> None:
    recipe = checked_recipe(model)
    layers = recipe.network.layers
    formulas = {
        layer.activation.key: layer.activation.formula
        for layer in layers
        if layer.activation.key != "softmax"
    }
    parts = {"softmax"} & {layer.activation.key for layer in layers}
    parts |= {"norm" for layer in layers if layer.norm}
    parts |= {"skip" for layer in layers if layer.has_skip}
    parts |= {"committee" if recipe.is_committee else "alone"}
    forward = template("python_template.txt", parts).substitute(
        layers="layers" if recipe.is_committee else "LAYERS"
    )
    forward += "".join(_activation(key, formula) for key, formula in formulas.items())
    code = NetworkCode(
        head=HEAD.format(recipe.summary),
        network="",
        forward=forward,
        weights=WEIGHTS + _weights(recipe.networks),
    )
    file.write(script(recipe, code))


def _weights(networks: list[Network]) -> str:
    members = [block(map(_layer, network.layers)) for network in networks]
    if len(members) == 1:
        return f"LAYERS = {members[0]}"
    return "MEMBERS = " + block(member.replace("\n", "\n    ") for member in members)


def _activation(key: str, formula: str) -> str:
    return f"def {key}_layer(sums):\n    return [{formula} for z in sums]\n\n\n"


def _layer(layer: Layer) -> str:
    weights = (_numbers(unit, 3) for unit in layer.weights.T.tolist())
    entries = [
        f'"activation": {layer.activation.key}_layer',
        f'"weights": {block(weights, 2)}',
        f'"biases": {_numbers(layer.biases.tolist(), 2)}',
    ]
    if layer.norm:
        norm = (
            f'"{name}": {_numbers(each.tolist(), 3)}' for name, each in norm_numbers(layer).items()
        )
        epsilon = f'"epsilon": {layer.norm.epsilon}'
        entries.append(f'"norm": {block([*norm, epsilon], 2, "{}")}')
    return block(entries + ['"skip": True'] * layer.has_skip, 1, "{}")


def _numbers(values: list[float], depth: int) -> str:
    if len(values) <= NUMBERS_PER_LINE:
        return repr(values)
    starts = range(0, len(values), NUMBERS_PER_LINE)
    return block((repr(values[i : i + NUMBERS_PER_LINE])[1:-1] for i in starts), depth)
