"""The settings that a comparison can vary, and how each one changes a project."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, get_args

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from mlpstudio.errors import SettingError
from mlpstudio.nn.initializers import Kind
from mlpstudio.nn.losses import LOSSES
from mlpstudio.nn.network import MAX_LAYERS
from mlpstudio.presets import USUAL_START, revise
from mlpstudio.project import Project
from mlpstudio.training.optimizers import OPTIMIZERS

Value = int | float | str
Variant = dict[str, Value]  # such as {"activation": "relu", "learning_rate": 0.01}
Layers = list[dict[str, Any]]
FULL_BATCH = "full"
_WHOLE: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=0, le=10**9)])
_NUMBER: TypeAdapter[float] = TypeAdapter(Annotated[float, Field(allow_inf_nan=False)])


def _word(value: object) -> str:
    return str(value).strip().lower()


def _sizes(value: object) -> str:
    """Such as "8x8" for two layers of eight, and "0" for no hidden layer."""
    parts = value if isinstance(value, list | tuple) else _word(value).split("x")
    return "x".join(str(_WHOLE.validate_python(part)) for part in parts) or "0"


def _batch(value: object) -> Value:
    return FULL_BATCH if _word(value) in ("full", "all", "none") else _WHOLE.validate_python(value)


def _stretched(layers: Layers, depth: int) -> Layers:
    """Added layers copy the last one."""
    like = layers or [{"units": 8, "activation": USUAL_START["activation"]}]
    return [like[min(at, len(like) - 1)] for at in range(min(depth, MAX_LAYERS))]


def _sized(layers: Layers, sizes: str) -> Layers:
    units = [] if sizes == "0" else sizes.split("x")
    return [like | {"units": size} for like, size in zip(_stretched(layers, len(units)), units)]


def _in_every_layer(field: str) -> Callable[[Layers, Any], Layers]:
    return lambda layers, value: [layer | {field: value} for layer in layers]


@dataclass(frozen=True)
class Variable:
    key: str
    title: str
    read: Callable[[Any], Value]
    # A path in the project, or else what it does to the hidden layers.
    effect: str | Callable[[Layers, Any], Layers]
    suggested: tuple[Value, ...]
    span: tuple[float, float] | None = None  # a sensible range for random search, if it has one
    log: bool = False  # whether random search, and an axis, should use a log scale

    def value(self, given: object) -> Value:
        """A value as typed, or from Python, in its one stored form."""
        try:
            return self.read(given.item() if isinstance(given, np.generic) else given)
        except ValidationError:
            examples = ", ".join(map(str, self.suggested[:3]))
            raise SettingError(self.key, f"{str(given)[:40]!r} is not like {examples}") from None


_whole, _number = _WHOLE.validate_python, _NUMBER.validate_python
_PENALTIES = (0.0, 1e-4, 1e-3, 1e-2)
# In the order of application: layers are added before they are given a width or an activation.
_ALL = [
    Variable("hidden", "Hidden layers", _sizes, _sized, ("0", "4", "16", "16x16")),
    Variable("depth", "Depth", _whole, _stretched, (1, 2, 3), (1, 4)),
    Variable("width", "Width", _whole, _in_every_layer("units"), (2, 4, 8, 16), (2, 64), True),
    Variable(
        "activation",
        "Activation",
        _word,
        _in_every_layer("activation"),
        ("relu", "tanh", "sigmoid"),
    ),
    Variable("dropout", "Dropout", _number, _in_every_layer("dropout"), (0.0, 0.1, 0.3), (0, 0.5)),
    Variable("initializer", "Initializer", _word, "network.initializer.kind", get_args(Kind)[1:5]),
    Variable("loss", "Loss", _word, "training.loss", tuple(LOSSES)),
    Variable("optimizer", "Optimizer", _word, "training.optimizer", tuple(OPTIMIZERS)),
    Variable(
        "learning_rate",
        "Learning rate",
        _number,
        "training.learning_rate",
        (0.001, 0.01, 0.1),
        (1e-4, 1),
        True,
    ),
    Variable(
        "batch_size", "Batch size", _batch, "training.batch_size", (8, 32, 128), (4, 256), True
    ),
    Variable("l1", "L1 penalty", _number, "training.l1", _PENALTIES, (1e-6, 0.1), True),
    Variable("l2", "L2 penalty", _number, "training.l2", _PENALTIES, (1e-6, 0.1), True),
    Variable("schedule", "Schedule", _word, "training.schedule", ("constant", "step", "cosine")),
    Variable("epochs", "Epochs", _whole, "stopping.epochs", (30, 100, 300), (10, 1000), True),
]
VARIABLES = {one.key: one for one in _ALL}


def variable(name: str) -> Variable:
    key = _word(name).replace("-", "_")
    key = "learning_rate" if key == "rate" else key
    if key not in VARIABLES:
        raise SettingError("vary", f"{name[:40]!r} is not one of {', '.join(VARIABLES)}")
    return VARIABLES[key]


def varied(project: Project, variant: Mapping[str, Value]) -> Project:
    """A loss brings the output it needs, and an optimizer its usual rate unless one is given."""
    layers = [layer.model_dump() for layer in project.network.hidden]
    changes: dict[str, Any] = {}
    for key, one in VARIABLES.items():
        if key not in variant:
            continue
        if isinstance(one.effect, str):
            changes[one.effect] = None if variant[key] == FULL_BATCH else variant[key]
        else:
            layers = one.effect(layers, variant[key])
    old = OPTIMIZERS[project.training.optimizer]
    new = OPTIMIZERS[changes.get("training.optimizer", old.key)]
    if new.usual_rate != old.usual_rate:
        changes.setdefault("training.learning_rate", new.usual_rate)
    return revise(project, changes | {"network.hidden": layers})


def value_text(value: Value) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def label(variant: Mapping[str, Value]) -> str:
    """Such as "activation relu, learning rate 0.01"."""
    words = (f"{key.replace('_', ' ')} {value_text(value)}" for key, value in variant.items())
    return ", ".join(words) or "as designed"
