"""Every number of a model as CSV, one to a line, in the order in which they are used."""

from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from mlpstudio.data.scaling import Scaling
from mlpstudio.files.exports.norms import norm_numbers
from mlpstudio.files.exports.recipe import Recipe
from mlpstudio.files.exports.spreadsheet_text import as_text_cell, write_csv
from mlpstudio.model import Model
from mlpstudio.nn.network import Network

Lines = Iterator[tuple[object, ...]]


def write(model: Model, file: BinaryIO) -> None:
    write_csv(file, _lines(Recipe(model)))


def _lines(recipe: Recipe) -> Lines:
    yield "layer", "kind", "from", "to", "value"
    for column in recipe.columns:
        yield 0, "fill", "", as_text_cell(column.name), as_text_cell(str(column.usual))
    for each in recipe.schema.inputs:
        for code in each.spelling.missing_codes:
            yield 0, "missing", "", as_text_cell(each.name), code
    names = [as_text_cell(name) for name in recipe.unit_names(0)]
    for name, feature in zip(names, recipe.features):
        source = recipe.columns[feature.columns[0]]
        if feature.constants and source.kind != "category":
            yield 0, "formula", as_text_cell(source.name), name, feature.formula
            yield from ((0, kind, "", name, value) for kind, value in zip("km", feature.constants))
    if any("gap" in feature.formula for feature in recipe.features):
        yield 0, "gaps", "", "", "marked"
    yield from _scaling(0, names, recipe.input_scaling)
    last = len(recipe.network.layers)
    for member, network in enumerate(recipe.networks, 1):
        if recipe.is_committee:  # its layers follow, and its outputs count by this share
            yield 0, "member", "", member, 1 / len(recipe.networks)
        yield from _layers(recipe, network, names)
    names = [as_text_cell(name) for name in recipe.unit_names(last)]
    if recipe.target_scaling:
        yield from _scaling(last, names, recipe.target_scaling)
        if recipe.target_scaling.log_shift is not None or recipe.target_scaling.never_negative:
            yield last, "formula", "", "", recipe.target_scaling.undo_formula
    if recipe.cutoffs is not None:
        for label, cutoff in zip(recipe.schema.classes, recipe.cutoffs.tolist()):
            yield last, "cutoff", "", as_text_cell(str(label)), cutoff


def _layers(recipe: Recipe, network: Network, names: list[str]) -> Lines:
    for number, layer in enumerate(network.layers, 1):
        sources, names = names, [as_text_cell(name) for name in recipe.unit_names(number)]
        for name, parameters in zip(names, np.vstack([layer.weights, layer.biases]).T):
            *weights, bias = parameters.tolist()
            for source, weight in zip(sources, weights):
                yield number, "weight", source, name, weight
            yield number, "bias", "", name, bias
        if layer.norm:
            yield number, "norm", "", "", layer.norm.key
            yield number, "epsilon", "", "", layer.norm.epsilon
        for kind, values in norm_numbers(layer).items():
            yield from ((number, kind, "", *each) for each in zip(names, values.tolist()))
        yield number, "activation", "", "", layer.activation.key
        if layer.has_skip:
            yield from ((number, "skip", *ends, 1) for ends in zip(sources, names))


def _scaling(layer: int, names: list[str], scaling: Scaling) -> Lines:
    for name, center, spread in zip(names, scaling.center, scaling.spread):
        yield layer, "center", "", name, center
        yield layer, "spread", "", name, spread
