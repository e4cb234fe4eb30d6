"""A workbook's sheet for one layer: a column for each unit, read upwards from its weights."""

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.files.exports.formulas import in_cells
from mlpstudio.files.exports.norms import NORMALISED, norm_numbers
from mlpstudio.files.exports.recipe import Recipe
from mlpstudio.files.exports.sheets import Book, Sheet, cell, span
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.signals import Signals

HEADER, OUTPUTS = 3, 4  # rows, counted from 0
UNITS = 2  # the first unit's column


def network_sheets(
    book: Book, recipe: Recipe, inputs: list[str], features: Array
) -> tuple[Sheet, Array]:
    """From the cells of the `inputs`, whose values are `features`, to the sheet whose OUTPUTS row
    answers, and that row's values."""
    lasts, values = [], []
    for member, network in enumerate(recipe.networks):
        sources = inputs
        for number, signals in enumerate(network.copy(dtype=float).trace(features), 1):
            sheet = _layer_sheet(book, recipe, member, number, sources, signals)
            sources = [sheet.at(OUTPUTS, UNITS + unit) for unit in range(len(signals.outputs))]
        lasts.append(sheet)
        values.append(signals.outputs[:, 0])
    if recipe.is_committee:
        sheet = _mean_sheet(book, recipe, lasts, np.array(values))
    return sheet, np.mean(values, axis=0)


def _mean_sheet(book: Book, recipe: Recipe, lasts: list[Sheet], values: Array) -> Sheet:
    sheet = Sheet(book, "Committee", "Committee", "The answer comes from the members' mean.")
    sheet.headers(HEADER, 0, ["", "", *recipe.unit_names(len(recipe.network.layers))])
    sheet.put(OUTPUTS, 0, "Mean", "label")
    for member in range(1, len(lasts) + 1):
        sheet.put(OUTPUTS + member, 0, f"Member {member}")
    for at, outputs in enumerate(values.T, UNITS):
        sheet.formula(OUTPUTS, at, f"AVERAGE({span(OUTPUTS + 1, at, len(lasts))})", outputs.mean())
        for row, (last, output) in enumerate(zip(lasts, outputs), OUTPUTS + 1):
            sheet.formula(row, at, last.at(OUTPUTS, at), output)
    sheet.cells.set_column(0, UNITS + values.shape[1], 12)
    return sheet


def _layer_sheet(
    book: Book, recipe: Recipe, member: int, number: int, sources: list[str], signals: Signals
) -> Sheet:
    """`sources` are the cells that feed the layer, and `signals` its values for the first row."""
    layer = recipe.networks[member].layers[number - 1]
    note = "Each column is a unit: its sum is the bias plus every input times its weight."
    note += " Normalised is (sum − mean) / √variance × gain + shift." * bool(layer.norm)
    note += " A skip connection adds the unit's own input to its activation." * layer.has_skip
    norm = f", {layer.norm.title.lower()}" if layer.norm else ""
    name = f"Member {member + 1}, layer {number}" if recipe.is_committee else f"Layer {number}"
    tab = "".join(filter(str.isalnum, name.title()))
    sheet = Sheet(book, tab, f"{name}: {layer.activation.title}{norm}", note)
    sheet.headers(HEADER, 0, ["", "Input", *recipe.unit_names(number)])

    computed, stored = _computed(layer, signals), norm_numbers(layer)
    labels = [*computed, *stored, "sum", "bias"]
    rows = {label: row for row, label in enumerate([*labels, "weights"], OUTPUTS)}
    for label in labels:
        sheet.put(rows[label], 0, label.capitalize(), "label")
    for label, values in (stored | {"bias": layer.biases}).items():
        for unit, value in enumerate(values.tolist()):
            sheet.put(rows[label], UNITS + unit, value, "weight")
    for index, name in enumerate(recipe.unit_names(number - 1)):
        row = rows["weights"] + index
        sheet.put(row, 0, name)
        sheet.formula(row, 1, sources[index], signals.inputs[index, 0])
        sheet.cells.write_row(row, UNITS, layer.weights[index].tolist(), sheet.styles["weight"])
    for unit in range(layer.units):
        formulas = _formulas(layer, rows, unit)
        for label, values in (computed | {"sum": signals.sums}).items():
            value = values[min(unit, len(values) - 1), 0]
            sheet.formula(rows[label], UNITS + unit, formulas[label], value)
    sheet.cells.set_column(0, 0, 20)
    sheet.cells.set_column(1, 1 + layer.units, 11)
    sheet.cells.freeze_panes(rows["weights"], UNITS)
    return sheet


def _computed(layer: Layer, signals: Signals) -> dict[str, Array]:
    """The rows of formulas above the sums, with their results."""
    rows = {"output": signals.passed_on}
    if layer.has_skip:
        rows["activation"] = signals.outputs
    if layer.norm:
        rows["normalised"] = signals.preactivations
    if layer.norm and not layer.statistics:
        rows["mean"], rows["variance"] = signals.mean, signals.deviation**2 - layer.norm.epsilon
    return rows


def _formulas(layer: Layer, rows: dict[str, int], unit: int) -> dict[str, str]:
    own = {label: cell(row, UNITS + unit) for label, row in rows.items()}
    given, weights = (span(rows["weights"], at, layer.inputs) for at in (1, UNITS + unit))
    formulas = {"sum": f"{own['bias']}+SUMPRODUCT({given},{weights})"}
    if layer.norm:
        sums = span(rows["sum"], UNITS, columns=layer.units)
        formulas["normalised"] = in_cells(NORMALISED, **own, epsilon=f"{layer.norm.epsilon:G}")
        # Every unit shares these, so the first works them out for the rest.
        for label, function in ("mean", "AVERAGE"), ("variance", "VARP"):
            formulas[label] = cell(rows[label], UNITS) if unit else f"{function}({sums})"
    bent = "normalised" if layer.norm else "sum"
    z, every = own[bent], span(rows[bent], UNITS, columns=layer.units)
    if layer.activation.key == "softmax":
        activation = f"EXP({z}-MAX({every}))/SUMPRODUCT(EXP({every}-MAX({every})))"
    else:
        activation = in_cells(layer.activation.formula, z=z)
    if not layer.has_skip:
        return formulas | {"output": activation}
    skipped = cell(rows["weights"] + unit, 1)
    return formulas | {"activation": activation, "output": f"{own['activation']}+{skipped}"}
