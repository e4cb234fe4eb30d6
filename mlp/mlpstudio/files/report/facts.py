"""The report's tables, as plain text. They name columns and classes, but quote no row."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

from mlpstudio.analysis.baselines import Baselines
from mlpstudio.analysis.metrics import ClassScores, Scores, evaluate
from mlpstudio.arrays import Array
from mlpstudio.model import Model
from mlpstudio.nn.initializers import Initializer
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.losses import LOSSES
from mlpstudio.scores import metric_title, score_text
from mlpstudio.training.optimizers import OPTIMIZERS

Rows = list[list[str]]
MAX_LISTED = 30


def _listed(names: Sequence[object]) -> str:
    more = len(names) - MAX_LISTED
    return ", ".join(map(str, names[:MAX_LISTED])) + f" and {more:,} more" * (more > 0)


def _figure(value: float) -> str:
    form = ",.0f" if 1e4 <= abs(value) < 1e12 else ".4g"
    return format(value, form) if math.isfinite(value) else "–"


def _parts(model: Model) -> dict[str, Array]:
    split = model.split
    parts = {"Training": split.train, "Validation": split.validation, "Test": split.test}
    return {name: rows for name, rows in parts.items() if len(rows)}


def data_facts(model: Model) -> Rows:
    schema, data = model.dataset.schema, model.project.data
    shares = ", ".join(f"{len(rows):,} {name.lower()}" for name, rows in _parts(model).items())
    facts = {
        "Data": schema.name,
        "Rows": f"{len(model.dataset):,}: {shares}",
        "Noise": f"{data.noise:g}" * ("noise" in data.adjustable),
        "Inputs": _listed(schema.input_names),
        "Added inputs": _listed(data.extras),
        "Target": _listed(schema.targets),
        "Classes": _listed(schema.classes),
        "Scaling": "to mean 0 and spread 1, from the training rows" if data.scale else "none",
        "Data seed": str(data.seed),
        "Credit": schema.credit,
    }
    return [[name, value] for name, value in facts.items() if value]


def _start(initializer: Initializer) -> str:
    return {
        "auto": "He for the ReLU family, otherwise Xavier",
        "uniform": f"uniform from {initializer.low:g} to {initializer.high:g}",
        "normal": f"normal with deviation {initializer.deviation:g}",
        "constant": f"all {initializer.value:g}",
    }.get(initializer.kind, initializer.kind.capitalize())


def _layer(layer: Layer) -> str:
    extras = [layer.norm.title.lower()] if layer.norm else []
    extras += [f"dropout {layer.dropout:g}"] * bool(layer.dropout)
    extras += ["skip connection"] * layer.has_skip
    return f"{layer.units:,} {layer.activation.title}" + f" ({', '.join(extras)})" * bool(extras)


def design_facts(model: Model) -> Rows:
    """The training settings are those that the run began with, followed by its changes."""
    network, design = model.network, model.project.network
    training = model.trainer.timeline.at(0).settings
    layers = [
        text if (count := len(list(run))) == 1 else f"{count} layers of {text}"
        for text, run in groupby(map(_layer, network.layers))
    ]
    penalties = {"L1": training.l1, "L2": training.l2}
    schedule = f"{training.schedule}, ×{training.schedule_factor:g} in {training.schedule_epochs:,}"
    facts = {
        "Layers": " → ".join([f"{network.shape[0]:,} in", *layers]),
        "Parameters": f"{network.parameters.size:,} ({design.dtype})",
        "Starting weights": f"{_start(design.initializer)}; seed {design.seed}",
        "Starting biases": _start(design.bias_initializer),
        "Loss": LOSSES[training.loss].title,
        "Optimizer": f"{OPTIMIZERS[training.optimizer].title}, rate {training.learning_rate:g}",
        "Schedule": f"{schedule} epochs" * (training.schedule != "constant"),
        "Batches": (f"{training.batch_size:,} rows" if training.batch_size else "all rows")
        + ", not shuffled" * (not training.shuffle),
        "Penalties": ", ".join(f"{name} {size:g}" for name, size in penalties.items() if size),
        "Changes": _listed([f"epoch {mark.epoch:,}: {mark.text}" for mark in model.history.marks]),
    }
    return [[name, value] for name, value in facts.items() if value]


def score_table(model: Model) -> Rows:
    """The first row is the header."""
    baselines, metric = Baselines(model), model.history.metric
    table = [
        [
            metric_title(metric),
            "Network",
            baselines.linear_title,
            baselines.trivial_title,
        ]
    ]
    for name, rows in _parts(model).items():
        rivals = (
            evaluate(model, rows, model.network),
            baselines.linear(rows),
            baselines.trivial(rows),
        )
        table.append([name, *(score_text(each.score, metric) for each in rivals)])
    return table


def detail_table(model: Model) -> tuple[str, Rows]:
    """By class or by target, with the name of the rows that it is measured on."""
    parts, schema = _parts(model), model.dataset.schema
    part = "Validation" if "Validation" in parts else "Training"
    scores: Scores = evaluate(model, parts[part], model.network)
    columns: tuple[tuple[Array, Callable[[float], str]], ...]
    if isinstance(scores, ClassScores):
        header, names = ["Class", "Rows", "Precision", "Recall"], model.dataset.class_names
        columns = (
            (scores.support, "{:,d}".format),
            (scores.precision, score_text),
            (scores.recall, score_text),
        )
    else:
        header, names = ["Target", "R²", "RMSE", "MAE"], list(schema.targets)
        columns = (
            (scores.r2, partial(score_text, metric="r2")),
            (scores.rmse, _figure),
            (scores.mae, _figure),
        )
    rows = [
        [name, *(form(values[at].item()) for values, form in columns)]
        for at, name in enumerate(names[:MAX_LISTED])
    ]
    more = [[f"and {len(names) - len(rows):,} more", "", "", ""]] * (len(names) > len(rows))
    return part, [header, *rows, *more]
