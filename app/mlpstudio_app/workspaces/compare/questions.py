"""Ready-made questions, and values worth trying around the present design."""

from collections.abc import Sequence
from typing import NamedTuple

from mlpstudio.comparison.variables import VARIABLES, Value, suggested, value_text
from mlpstudio.design import keywords_of
from mlpstudio.model import Model
from mlpstudio.nn.losses import LOSSES

RIGHT_FOR_ALL = 16  # rows; with so few, a batch size means nothing


class Question(NamedTuple):
    text: str
    vary: dict[str, Sequence[Value]]

    @property
    def about(self) -> str:
        parts = (f"{VARIABLES[key].title}: {listed(values)}" for key, values in self.vary.items())
        return "; ".join(parts) + "."


def listed(values: Sequence[Value]) -> str:
    return ", ".join(map(value_text, values))


def usual_values(key: str, model: Model) -> list[Value]:
    """The present value is among them, so that the answer says whether to change it."""
    project = model.project
    hidden, training = project.network.hidden, project.training
    setting, present = VARIABLES[key], keywords_of(project)

    def around(now: int, *factors: float) -> list[Value]:
        return [max(round(now * factor), 1) for factor in factors]

    values: list[Value]
    match key:
        case "depth":
            values = list(range(max(len(hidden) - 1, 0), len(hidden) + 3 - (len(hidden) > 1)))
        case "width" if hidden:
            values = around(hidden[0].units, 0.25, 0.5, 1, 2)
        case "learning_rate":
            rate = training.learning_rate
            values = [rate, *(float(f"{rate * factor:.2g}") for factor in (0.1, 0.3, 3, 10))]
        case "loss":
            values = [name for name, loss in LOSSES.items() if not loss.needs]
            values = [training.loss, *(name for name in values if name != "half_squared_error")]
        case "batch_size":
            sizes = (size for size in (8, 32, 128) if size < len(model.split.train))
            small = len(model.split.train) <= RIGHT_FOR_ALL
            values = [*((1, 2) if small else sizes), setting.written(training.batch_size)]
        case "epochs":
            values = around(project.stopping.epochs, 0.3, 1, 3)
        case _:
            values = [setting.written(present[key])] if key in present else []
            values += suggested(setting)
    values = list(dict.fromkeys(values))
    return values if any(isinstance(value, str) for value in values) else sorted(values)


def every_value(key: str, model: Model) -> list[Value]:
    """What the list beside a setting offers."""
    return list(dict.fromkeys([*usual_values(key, model), *VARIABLES[key].options()]))


def usual_seeds(model: Model, searching: bool) -> int:
    """Fewer for a design that takes long to train."""
    work = model.network.cost_per_sample * len(model.split.train) * model.project.stopping.epochs
    if searching:
        return 3 if work < 1e9 else 1
    return 10 if work < 5e8 else 5 if work < 5e9 else 3


def questions(model: Model, searching: bool) -> list[Question]:
    hidden = model.project.network.hidden

    def ask(text: str, *keys: str) -> Question:
        return Question(text, {key: usual_values(key, model) for key in keys})

    if searching:
        size = "width" if hidden else "depth"
        return [
            ask(f"Which rate suits which {size}?", "learning_rate", size),
            ask("Which rate suits which optimizer?", "learning_rate", "optimizer"),
            ask("Which rate and penalty are best?", "learning_rate", "l2"),
            *[ask("How wide, and how deep?", "width", "depth")] * bool(hidden),
        ]
    if hidden:
        rival = "tanh" if hidden[0].activation == "relu" else hidden[0].activation
        first = [
            Question("Is ReLU better here?", {"activation": ["relu", rival]}),
            ask("How wide should the layers be?", "width"),
            ask("Would more layers help?", "depth"),
        ]
    else:
        first = [ask("Would hidden layers help?", "depth")]
    return [
        *first,
        ask("Which learning rate is best?", "learning_rate"),
        ask("Which optimizer is best?", "optimizer"),
        ask("Does a penalty help?", "l2"),
    ]
