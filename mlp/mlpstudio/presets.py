"""Projects that work as they are, and edits that keep them working."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from mlpstudio.data.dataset import Dataset
from mlpstudio.data.source import SOURCES, DataSettings
from mlpstudio.data.split_choice import proposed_split
from mlpstudio.nn.losses import LOSSES
from mlpstudio.picture_start import picture_project
from mlpstudio.project import Project
from mlpstudio.table_start import table_start
from mlpstudio.training.measuring.decision import rare_classes

USUAL_START: dict[str, Any] = {
    "activation": "tanh",
    "optimizer": "adam",
    "learning_rate": 0.01,
    "batch_size": 32,
    "validation_share": 0.25,
    "scale": True,
    "l2": 0.0,
    "dropout": 0.0,
    "patience": None,
}


def starting_project(data: str | Dataset, autoencoder: bool = False) -> Project:
    """A project that learns a built-in data set, given by name, or your own Dataset."""
    if isinstance(data, str) and SOURCES[data].image_shape:
        return picture_project(SOURCES[data](DataSettings()).make(), data, autoencoder)
    if isinstance(data, Dataset) and data.schema.image_shape:
        return picture_project(data, None, autoencoder)
    if isinstance(data, str):
        source = SOURCES[data]
        settings = {"source": data, **source.adjustable}
        start = USUAL_START | source.start
        classes = source.class_count()
    else:
        settings = {"pool_rare": data.schema.has_categories, "calendar": data.schema.has_dates}
        start, classes = USUAL_START | {"hidden": (), "epochs": 0}, len(data.schema.classes)
        settings["split"], settings["split_by"], _ = proposed_split(data)
    settings["reserve_test"] = True
    output = usual_output(classes)
    like = {key: start[key] for key in ("activation", "dropout")}
    layers = [{"units": units, **like} for units in start["hidden"]]
    training = {key: start[key] for key in ("optimizer", "learning_rate", "batch_size", "l2")}
    project = Project.checked(
        {
            "data": settings | {key: start[key] for key in ("validation_share", "scale")},
            "network": {"hidden": layers, "output_activation": output},
            "training": {"loss": usual_loss(output), **training},
            "stopping": {"epochs": start["epochs"], "patience": start["patience"]},
            "decision": {"balanced": not isinstance(data, str) and has_rare_class(data)},
        }
    )
    return project if isinstance(data, str) else project.edit(table_start(data, project.data))


def has_rare_class(dataset: Dataset) -> bool:
    return dataset.classifies and bool(rare_classes(dataset.y))


def usual_output(classes: int) -> str:
    return {0: "identity", 2: "sigmoid"}.get(classes, "softmax")


def usual_loss(output_activation: str) -> str:
    fused = (loss.key for loss in LOSSES.values() if loss.needs[:1] == (output_activation,))
    return next(fused, "squared_error")


def revise(project: Project, changes: Mapping[str, Any]) -> Project:
    """Like `Project.edit`, but the output layer and the loss follow each other and the classes."""
    changes = dict(changes)
    output_path, loss_path = "network.output_activation", "training.loss"
    output, loss = project.network.output_activation, project.training.loss
    had_usual_loss = loss == usual_loss(output)
    if "data.classes" in changes and output == usual_output(project.data.classes):
        changes.setdefault(output_path, usual_output(changes["data.classes"]))
    if loss_path in changes:
        chosen = LOSSES[changes[loss_path]]
        if not chosen.accepts(output):
            changes.setdefault(output_path, chosen.needs[0])
    elif output_path in changes and LOSSES[loss].needs:
        still_fits = not had_usual_loss and LOSSES[loss].accepts(changes[output_path])
        changes[loss_path] = loss if still_fits else usual_loss(changes[output_path])
    return project.edit(changes)


class Example(NamedTuple):
    title: str
    about: str
    source: str
    changes: dict[str, Any]

    def project(self) -> Project:
        return revise(starting_project(self.source), self.changes)


def _layers(activation: str, *units: int) -> list[dict[str, Any]]:
    return [{"units": count, "activation": activation} for count in units]


_TEXTBOOK = {
    "data.scale": False,
    "network.dtype": "float64",
    "training.optimizer": "sgd",
    "training.batch_size": None,
    "stopping.epochs": 1000,
}
_TEXTBOOK_CLASSES = _TEXTBOOK | {
    "network.output_activation": "softmax",
    "network.initializer": {"kind": "normal", "deviation": 0.01},
}
_FROM_0_TO_1 = {"kind": "uniform", "low": 0, "high": 1}

EXAMPLES = [
    Example(
        "Softmax regression fails on XOR",
        "With no hidden layer the loss never leaves 0.693, which is a coin toss.",
        "xor",
        _TEXTBOOK_CLASSES
        | {"network.hidden": [], "training.learning_rate": 0.01, "training.l2": 0.01},
    ),
    Example(
        "A hidden ReLU layer solves XOR",
        "Six ReLU units learn XOR from these starting weights. Other seeds often get stuck.",
        "xor",
        _TEXTBOOK_CLASSES
        | {"network.hidden": _layers("relu", 6), "training.learning_rate": 1, "training.l2": 0.01},
    ),
    Example(
        "Textbook regression, 3-3-1",
        "Plain gradient descent on unscaled data, until the loss changes by less than 0.05.",
        "three_inputs",
        _TEXTBOOK
        | {
            "network.hidden": _layers("relu", 3),
            "network.initializer": _FROM_0_TO_1,
            "network.bias_initializer": _FROM_0_TO_1,
            "training.loss": "half_squared_error",
            "training.learning_rate": 0.001,
            "stopping.min_change": 0.05,
        },
    ),
    Example(
        "IRIS with two wide layers, 4-100-100-3",
        "Tiny starting weights make for a long plateau before the loss falls.",
        "iris",
        _TEXTBOOK_CLASSES
        | {
            "network.hidden": _layers("relu", 100, 100),
            "training.learning_rate": 0.01,
            "training.batch_size": 10,
            "training.l2": 0.001,
        },
    ),
    Example(
        "A spiral with five arms",
        "More classes need a softmax output and a wider network.",
        "spiral",
        {"data.classes": 5, "data.rows": 1000, "network.hidden": _layers("gelu", 16, 16)},
    ),
    Example(
        "Digits with two layers, 64-128-64-10",
        "Each neuron shows the strokes that excite it.",
        "digits",
        {"network.hidden": _layers("relu", 128, 64), "training.learning_rate": 0.001},
    ),
]
