"""The report's tables, as plain text. They name columns and classes, but quote no row."""

from collections.abc import Sequence
from itertools import groupby

from mlpstudio.analysis.baselines import Baselines
from mlpstudio.analysis.measures import (
    Rows,
    confusion_table,
    detail_table,
    measure_table,
    measures,
    what_is_averaged,
)
from mlpstudio.analysis.metrics import ClassScores, evaluate
from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Schema
from mlpstudio.model import Model
from mlpstudio.nn.layer import Layer
from mlpstudio.project import SETTINGS, Project
from mlpstudio.setting import Setting

MAX_CONFUSED_CLASSES = 12
COMMITTEE = (
    "{} networks of this design. The scores are the committee's, with each validation row "
    "answered by members that never saw it; the pictures show member 1."
)
MAX_LISTED = 30


def _inputs(schema: Schema) -> str:
    if not (shape := schema.image_shape):
        return _listed(schema.input_names)
    return f"{'colour' if shape[2:] else 'grey'} pictures of {shape[1]} × {shape[0]} pixels"


def _listed(names: Sequence[object]) -> str:
    more = len(names) - MAX_LISTED
    return ", ".join(map(str, names[:MAX_LISTED])) + f" and {more:,} more" * (more > 0)


def _parts(model: Model) -> dict[str, Array]:
    split = model.split
    parts = {"Training": split.train, "Validation": split.validation, "Test": split.test}
    return {name: rows for name, rows in parts.items() if len(rows)}


def data_facts(model: Model) -> Rows:
    schema = model.dataset.schema
    shares = ", ".join(f"{len(rows):,} {name.lower()}" for name, rows in _parts(model).items())
    facts = {
        "Data": schema.name,
        "Rows": f"{len(model.dataset):,}: {shares}",
        "Inputs": _inputs(schema),
        "Target": "each picture itself" if model.dataset.reproduces else _listed(schema.targets),
        "Classes": _listed(schema.classes),
        **_settings(model.project, "data"),
        "Credit": schema.credit,
    }
    return [[name, value] for name, value in facts.items() if value]


def _value(setting: Setting, value: object) -> str:
    if isinstance(value, str) and value in setting.options():
        return setting.options()[value][0]
    return f"{value:.0%}" if setting.percent and value else setting.text(value)


def _settings(project: Project, *groups: str) -> dict[str, str]:
    """Those that have an effect, unless they are switched off by default and still are."""
    return {
        each.name[0].upper() + each.name[1:]: _value(each, value)
        for each in SETTINGS.values()
        if each.path.startswith(groups) and not each.repeated and each.path != "data.source"
        for value in each.values_in(project)
        if value or value != each.default or each.keyword.endswith("seed")
    }


def _layer(layer: Layer) -> str:
    extras = [layer.norm.title.lower()] if layer.norm else []
    extras += [f"dropout {layer.dropout:g}"] * bool(layer.dropout)
    extras += ["skip connection"] * layer.has_skip
    return f"{layer.units:,} {layer.activation.title}" + f" ({', '.join(extras)})" * bool(extras)


def design_facts(model: Model) -> Rows:
    """The training settings are those that the run began with, followed by its changes."""
    network = model.network
    project = model.project.edit({"training": model.trainer.timeline.at(0).settings})
    layers = [
        text if (count := len(list(run))) == 1 else f"{count} layers of {text}"
        for text, run in groupby(map(_layer, network.layers))
    ]
    members = model.committee.count
    facts = {
        "Committee": COMMITTEE.format(members) * (members > 1),
        "Layers": " → ".join([f"{network.shape[0]:,} in", *layers]),
        "Parameters": f"{network.parameters.size:,}",
        **_settings(project, *(group for group in Project.model_fields if group != "data")),
        "Changes": _listed([f"epoch {mark.epoch:,}: {mark.text}" for mark in model.history.marks]),
    }
    return [[name, value] for name, value in facts.items() if value]


def score_tables(model: Model) -> dict[str, Rows]:
    """By their headings. Each begins with its header."""
    baselines, schema, tables = Baselines(model), model.dataset.schema, {}
    parts = _parts(model)
    for name, rows in parts.items():
        scores = evaluate(model, rows, model.network)
        columns = {
            "Committee" if model.committee.others else "Network": measures(scores),
            baselines.linear_title: measures(baselines.linear(rows)),
            baselines.trivial_title: measures(baselines.trivial(rows)),
        }
        tables[f"{name} rows"] = measure_table(columns)
    part = "Validation" if "Validation" in parts else "Training"
    scores, part = evaluate(model, parts[part], model.network), part.lower()
    header, *details = detail_table(scores, schema)
    if (more := len(details) - MAX_LISTED) > 0:
        details[MAX_LISTED:] = [[f"and {more:,} more", *[""] * (len(header) - 1)]]
    tables[f"By {header[0].lower()}, on the {part} rows"] = [header, *details]
    if isinstance(scores, ClassScores) and len(schema.classes) <= MAX_CONFUSED_CLASSES:
        tables[f"Confusion matrix of the {part} rows"] = confusion_table(scores, schema)
    return tables


def score_notes(model: Model) -> str:
    return " ".join([*model.decision_notes, what_is_averaged(model.dataset.schema, model.positive)])
