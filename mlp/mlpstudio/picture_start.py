"""The project that pictures start with: to tell them apart, or to reproduce them."""

from typing import Any

from mlpstudio.data.dataset import Dataset
from mlpstudio.data.source import SOURCES
from mlpstudio.errors import SettingError
from mlpstudio.project import Project
from mlpstudio.training.measuring.decision import rare_classes

PICTURES_TO_SEE = 135_000  # over all the epochs of a first run: two or three seconds' work
SMALL_PICTURE = 100  # inputs
CODE_UNITS = 16


def picture_project(dataset: Dataset, source: str | None, autoencoder: bool) -> Project:
    """The rate glides down to the last epoch, so that the run ends on settled weights."""
    assert dataset.schema.image_shape
    dataset = dataset.labelled or dataset
    rows, inputs = dataset.own_rows, len(dataset.schema.inputs)
    share = 0 if dataset.validation_rows else 0.25 if rows < 2000 else 0.1
    start: dict[str, Any] = {
        "hidden": (128, 64),
        "epochs": min(max(round(PICTURES_TO_SEE / (rows * (1 - share))), 10), 200),
        # Each of many inputs takes a full step of Adam's, and their sum must stay small.
        "learning_rate": float(f"{min(0.1 / inputs**0.5, 3.2 / inputs, 0.01):.1g}"),
    } | (SOURCES[source].start if source else {})
    epochs = start["epochs"]
    design = _reproducing(inputs) if autoencoder else _classifying(dataset, start["hidden"])
    schedule = {"schedule": "cosine", "schedule_epochs": epochs, "schedule_factor": 0.05}
    return Project.checked(
        {
            "data": {
                "source": source,
                "validation_share": share or 0.1,
                "reserve_test": True,
                "shared_scale": True,
                "autoencoder": autoencoder,
            },
            "network": design["network"],
            "training": {
                "optimizer": "adam",
                "learning_rate": start["learning_rate"],
                "batch_size": 16 if rows < 200 else 32 if rows < 2000 else 128,
                **schedule,
                **design["training"],
            },
            "stopping": {"epochs": epochs},
            "decision": {"balanced": not autoencoder and bool(rare_classes(dataset.y))},
        }
    )


def _classifying(dataset: Dataset, sizes: tuple[int, ...]) -> dict[str, Any]:
    output, loss = "softmax", "categorical_cross_entropy"
    if len(dataset.schema.classes) == 2:
        output, loss = "sigmoid", "binary_cross_entropy"
    side = min((dataset.schema.image_shape or (0, 0))[:2])
    hidden = [{"units": units, "activation": "relu"} for units in sizes]
    return {
        "network": {"hidden": hidden, "output_activation": output},
        "training": {"loss": loss, "shift": round(max(side / 19, 0.6), 1), "warp": 0.2},
    }


def _reproducing(inputs: int) -> dict[str, Any]:
    wide = 64 if inputs <= SMALL_PICTURE else 128
    hidden = hourglass([{"units": units} for units in (wide, CODE_UNITS, wide)])
    return {
        "network": {"hidden": hidden, "output_activation": "sigmoid"},
        "training": {"loss": "binary_cross_entropy"},
    }


def check_shifts(project: Project, dataset: Dataset) -> None:
    if not project.training.moves_pictures:
        return
    name = "shift" if project.training.shift else "warp"
    if not dataset.schema.image_shape:
        raise SettingError(name, "it is for pictures, and this data is a table")
    if project.data.scale and not project.data.shared_scale:
        raise SettingError(name, "pictures can be shifted or warped only if pixels share one scale")


def hourglass(layers: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """An autoencoder's activations. The narrowest layer has none: a ReLU there would fold the
    codes into one corner, and with two units often dies."""
    units = [int(layer["units"]) for layer in layers]
    return [
        layer | {"activation": "identity" if at == units.index(min(units)) else "relu"}
        for at, layer in enumerate(layers)
    ]
