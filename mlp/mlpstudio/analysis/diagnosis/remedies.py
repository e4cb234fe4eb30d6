"""The changes that a diagnosis can offer, each with its words."""

from typing import Any, NamedTuple

import numpy as np

from mlpstudio.analysis.diagnosis.symptoms import Symptoms
from mlpstudio.analysis.sample import spread_out
from mlpstudio.data.split import Split
from mlpstudio.model import Model
from mlpstudio.nn.layer_design import LayerDesign
from mlpstudio.presets import revise, usual_output
from mlpstudio.training.optimizers import OPTIMIZERS

MOST_TRIALS, TRIAL_EPOCHS = 6, 5


class Remedy(NamedTuple):
    words: str  # an order, such as "scale the data"
    changes: dict[str, Any]  # for `presets.revise`


def rounded(value: float) -> float:
    return float(f"{value:.1g}")


def rate_of(run: Symptoms, rate: float) -> Remedy:
    verb = "raise" if rate > run.settings.learning_rate else "lower"
    return Remedy(f"{verb} the learning rate to {rate:g}", {"training.learning_rate": rate})


def weaker_penalty(run: Symptoms) -> list[Remedy]:
    """Even a hundredth of a penalty that is far too strong can flatten a fine pattern."""
    return [
        Remedy(
            f"lower the {name.upper()} penalty to {usual:g}",
            {f"training.{name}": usual},
        )
        for name in ("l1", "l2")
        if getattr(run.settings, name) > (usual := getattr(run.start.training, name))
    ]


def activation_of(run: Symptoms, old: tuple[str, ...], new: str, title: str) -> list[Remedy]:
    changes = {
        f"network.hidden.{number}.activation": new
        for number, layer in enumerate(run.project.network.hidden)
        if layer.activation in old
    }
    return [Remedy(f"use {title} in the hidden layers", changes)] if changes else []


def usual_layers(run: Symptoms) -> list[Remedy]:
    """The network and optimizer that this data starts with."""
    hidden = run.start.network.hidden
    if not hidden or hidden == run.project.network.hidden:
        hidden = (LayerDesign(units=16, activation="tanh"),) * 2
    sizes = " and ".join(str(layer.units) for layer in hidden)
    words = f"use {'hidden layers' if hidden[1:] else 'a hidden layer'} of {sizes} units"
    changes = {"network.hidden": [layer.model_dump() for layer in hidden]}
    remedies = [Remedy(words, changes), *usual_optimizer(run)]
    if run.project.network.output_activation == "step":
        output = usual_output(len(run.model.dataset.schema.classes))
        remedies.append(Remedy(f"give it a {output} output", {"network.output_activation": output}))
    return [*remedies, *scaled_data(run), *usual_weights(run)]


def usual_optimizer(run: Symptoms) -> list[Remedy]:
    optimizer, rate = run.start.training.optimizer, run.start.training.learning_rate
    if (run.settings.optimizer, run.settings.learning_rate) == (optimizer, rate):
        return []
    changes = {"training.optimizer": optimizer, "training.learning_rate": rate}
    return [Remedy(f"train with {OPTIMIZERS[optimizer].title} at a rate of {rate:g}", changes)]


def steady_rate(run: Symptoms, rate: float, beside: list[Remedy]) -> list[Remedy]:
    """The other remedies, and a rate of at most `rate` at which a short trial of them learns."""
    dataset, rows = run.model.dataset, spread_out(run.model.split.train, run.passes.examples.count)
    changes = {path: value for remedy in beside for path, value in remedy.changes.items()}
    project, none = revise(run.project, changes), rows[:0]
    few, split = dataset.take(rows), Split(np.arange(len(rows)), none, none)
    for _ in range(MOST_TRIALS):
        trial = Model(project.edit({"training.learning_rate": rate}), few, split)
        losses = trial.starting_as(run.model).train(TRIAL_EPOCHS).train_loss
        if trial.history.stop_reason != "diverged" and max(losses[1:]) <= 1.1 * losses[0]:
            break
        rate = rounded(rate / 3)
    return beside + [rate_of(run, rate)] * (rate != run.settings.learning_rate)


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
    return [rate_of(run, run.good_rate)] if run.settings.learning_rate > 10 * run.usual_rate else []


def sound_rate(run: Symptoms) -> list[Remedy]:
    """The tiny rate that unscaled data needs is too low for scaled data."""
    is_tiny = run.settings.learning_rate < run.usual_rate / 10
    return [rate_of(run, run.good_rate)] if is_tiny else calmer_rate(run)


def sound_start(run: Symptoms) -> list[Remedy]:
    """Undo whatever drives units to where they have no slope."""
    return [*scaled_data(run), *usual_weights(run), *calmer_rate(run)]
