"""The settings in which projects differ, in words: the caption of pinned runs."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from mlpstudio.data.source import SOURCES
from mlpstudio.nn.initializers import Initializer
from mlpstudio.project import Project

_NAMES = {
    "data.source": "data",
    "data.seed": "data seed",
    "data.scale": "scaling",
    "data.extras": "extra inputs",
    "network.hidden": "hidden layers",
    "network.dtype": "precision",
    "training.l1": "L1 penalty",
    "training.l2": "L2 penalty",
    "stopping.epochs": "epoch limit",
    "stopping.min_change": "smallest change",
}
_INITIALIZER_DETAILS = {
    "uniform": "uniform from {0.low:g} to {0.high:g}",
    "normal": "normal with deviation {0.deviation:g}",
    "constant": "constant {0.value:g}",
}


class Difference(NamedTuple):
    setting: str
    values: tuple[str, ...]  # one per project; empty where the setting does not apply


def differences(projects: Sequence[Project]) -> list[Difference]:
    described = [_in_words(project) for project in projects]
    names = dict.fromkeys(name for words in described for name in words)
    rows = (Difference(name, tuple(words.get(name, "") for words in described)) for name in names)
    return [row for row in rows if len(set(row.values) - {""}) > 1]


def captions(projects: Sequence[Project]) -> list[str]:
    """For each project, such as "activation relu, learning rate 0.1"."""
    rows = differences(projects)
    return [
        ", ".join(f"{row.setting} {row.values[at]}" for row in rows if row.values[at])
        or "same settings"
        for at in range(len(projects))
    ]


def _in_words(project: Project) -> dict[str, str]:
    """Every setting that has an effect."""
    hidden, source = project.network.hidden, project.data.source
    values = {f"{group}.{name}": value for group, settings in project for name, value in settings}
    values["data.source"] = source or "your own"
    values["training.batch_size"] = project.training.batch_size or "all rows"
    values["network.hidden"] = "x".join(str(layer.units) for layer in hidden) or None
    if hidden:
        values["network.activation"] = _per_layer(layer.activation for layer in hidden)
        values["network.dropout"] = _per_layer(layer.dropout for layer in hidden)
    adjustable = SOURCES[source].adjustable if source else {}
    idle = [f"data.{name}" for name in ("rows", "noise", "classes") if name not in adjustable]
    if project.training.schedule == "constant":
        idle += ["training.schedule_epochs", "training.schedule_factor"]
    return {
        _NAMES.get(path, path.partition(".")[2].replace("_", " ")): _text(value)
        for path, value in values.items()
        if path not in idle
    }


def _per_layer(values: Iterable[object]) -> str:
    texts = [_text(value) for value in values]
    return texts[0] if len(set(texts)) == 1 else " then ".join(texts)


def _text(value: Any) -> str:
    if isinstance(value, Initializer):
        return _INITIALIZER_DETAILS.get(value.kind, value.kind).format(value)
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple):
        return " and ".join(map(_text, value)) or "none"
    return f"{value:.10g}" if isinstance(value, float) else "none" if value is None else str(value)
