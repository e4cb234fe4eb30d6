"""The changes that a diagnosis can offer, each with its words."""

from typing import Any, NamedTuple

from mlpstudio.analysis.diagnosis.symptoms import Symptoms
from mlpstudio.presets import USUAL_START, usual_output


class Remedy(NamedTuple):
    words: str  # an order, such as "scale the data"
    changes: dict[str, Any]  # for `presets.revise`


def rounded(value: float) -> float:
    return float(f"{value:.1g}")


def rate_of(run: Symptoms, rate: float) -> Remedy:
    verb = "raise" if rate > run.settings.learning_rate else "lower"
    return Remedy(f"{verb} the learning rate to {rate:g}", {"training.learning_rate": rate})


def weaker_penalty(run: Symptoms) -> list[Remedy]:
    weaker = {
        name: rounded(min(strength / 100, 0.001))
        for name in ("l1", "l2")
        if (strength := getattr(run.settings, name))
    }
    return [
        Remedy(f"lower the {name.upper()} penalty to {value:g}", {f"training.{name}": value})
        for name, value in weaker.items()
    ]


def activation_of(run: Symptoms, old: tuple[str, ...], new: str, title: str) -> list[Remedy]:
    changes = {
        f"network.hidden.{number}.activation": new
        for number, layer in enumerate(run.project.network.hidden)
        if layer.activation in old
    }
    return [Remedy(f"use {title} in the hidden layers", changes)] if changes else []


def usual_layers(run: Symptoms) -> list[Remedy]:
    """A network and optimizer that learn most data."""
    hidden = [{"units": 16, "activation": "tanh"}] * 2
    remedies = [Remedy("use two hidden layers of 16 tanh units", {"network.hidden": hidden})]
    if run.project.network.output_activation == "step":
        output = usual_output(len(run.model.dataset.schema.classes))
        remedies.append(Remedy(f"give it a {output} output", {"network.output_activation": output}))
    rate = USUAL_START["learning_rate"]
    if (run.settings.optimizer, run.settings.learning_rate) != ("adam", rate):
        changes = {"training.optimizer": "adam", "training.learning_rate": rate}
        remedies.append(Remedy(f"train with Adam at a rate of {rate:g}", changes))
    return [*remedies, *scaled_data(run), *usual_weights(run)]


def scaled_data(run: Symptoms) -> list[Remedy]:
    needed = not run.project.data.scale and run.largest_value > 30
    return [Remedy("scale the data", {"data.scale": True})] if needed else []


def usual_weights(run: Symptoms) -> list[Remedy]:
    design = run.project.network
    usual = design.initializer.kind == "auto" and design.bias_initializer.kind in ("auto", "zeros")
    if usual and run.model.typed_start is None:
        return []
    changes = {"network.initializer.kind": "auto", "network.bias_initializer.kind": "zeros"}
    return [Remedy("start from the usual random weights", changes)]


def calmer_rate(run: Symptoms) -> list[Remedy]:
    return (
        [rate_of(run, run.usual_rate)] if run.settings.learning_rate > 10 * run.usual_rate else []
    )


def sound_start(run: Symptoms) -> list[Remedy]:
    """Undo whatever drives units to where they have no slope."""
    return [*scaled_data(run), *usual_weights(run), *calmer_rate(run)]
