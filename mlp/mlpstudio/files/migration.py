"""Files of format 1, brought up to date as they are read. Nothing else knows of that format.

A setting that format 1 lacks needs no line here if its default is what format 1 did.
"""

from typing import Any

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset

_DIGITS: dict[str, Any] = {
    "data.shared_scale": False,
    "training.shift": 0.0,
    "training.warp": 0.0,
    "training.learning_rate": 0.003,
    "training.schedule": "constant",
    "training.schedule_epochs": 100,
    "training.schedule_factor": 0.1,
}


def upgrade_run(manifest: dict[str, Any], arrays: dict[str, Array]) -> None:
    """One run of a network file, before it is checked. Side runs may share its arrays, so
    replace an array and never write into it."""
    manifest["version"] = 2
    _average_adam_sums(manifest, arrays)
    arrays["validated"] = np.zeros(len(arrays["x"]), bool)  # the run itself tells of its own rows
    # Format 1 does not say whether words stood among a column's numbers, only that it had gaps.
    if manifest["columns"]["origin"]["columns"]:
        for column, values in zip(manifest["columns"]["inputs"], arrays["x"].T):
            column["spelling"] = {"has_text": bool(np.isnan(values).any())}


def _average_adam_sums(manifest: dict[str, Any], arrays: dict[str, Array]) -> None:
    """Format 1 held fading sums for Adam. The moving averages are 1 − β times those."""
    adam = (1 - 0.9, 1 - 0.999)
    factors = {"momentum": (1,), "rmsprop": (1,), "adam": adam, "adamw": adam}
    of_checkpoints = [manifest["timeline_settings"][at] for at in arrays["timeline/counts"][:, 4]]
    parts = {"optimizer": [manifest["run"]["settings"]], "timeline/optimizer": of_checkpoints}
    for name, settings in parts.items():
        rows = [factor for each in settings for factor in factors.get(each["optimizer"], ())]
        arrays[name] = arrays[name] * np.array(rows, arrays[name].dtype)[:, None]


def implied_settings(data: str | Dataset) -> dict[str, Any]:
    """A lesson's set-up lists only changes to the starting project of its data. These edits
    make today's starting project the one that format 1 meant."""
    if isinstance(data, str):
        own = {"xor": {"data.scale": True}, "digits": _DIGITS}
        return {"data.reserve_test": False} | own.get(data, {})
    rows = len(data) - data.validation_rows
    large = rows >= 20_000
    epochs = min(max(300_000 // rows, 10 if rows > 200_000 else 20), 400)
    hidden = [
        {"units": units, "activation": "relu", "dropout": 0.0 if large else 0.2}
        for units in ((128,) if rows < 1000 else (128, 64))
    ]
    output, loss = {
        0: ("identity", "squared_error"),
        2: ("sigmoid", "binary_cross_entropy"),
    }.get(len(data.schema.classes), ("softmax", "categorical_cross_entropy"))
    return {
        "data": {"validation_share": 0.25},
        "network": {"hidden": hidden, "output_activation": output},
        "training": {
            "loss": loss,
            "optimizer": "adam",
            "learning_rate": 0.002 if large else 0.003,
            "batch_size": min(max(32, rows // 100), 512),
            "l2": 0.0 if large else float(f"{min(0.5 / rows, 0.005):.1g}"),
        },
        "decision": {"balanced": False},
        "stopping": {
            "epochs": epochs,
            "patience": None if rows < 60 else min(max(epochs // 4, 5), 50),
        },
    }
