"""Remarks on settings that are allowed but cannot work well, keyed by the setting at fault."""

import numpy as np

from mlpstudio.model import Model
from mlpstudio.training.optimizers import OPTIMIZERS


def design_notes(model: Model) -> dict[str, str]:
    design, training = model.project.network, model.project.training
    notes = {}
    linear = (each.activation == "identity" and each.norm != "layer" for each in design.hidden)
    if design.hidden and all(linear):
        notes["network.hidden"] = "Linear layers add up to one linear layer: nothing here can bend."
    if any(layer.dropout and layer.units < 8 for layer in design.hidden):
        notes["network.hidden"] = "Dropout hampers a layer of so few units."
    if any(layer.activation == "step" for layer in design.hidden):
        notes["network.hidden"] = "A step has no slope, so no gradient gets back through it."
    if design.output_activation == "step" and training.loss != "perceptron":
        notes["training.loss"] = "A step has no slope. Only the Perceptron loss can train it."
    if model.network.has_batch_norm and training.batch_size == 1:
        notes["training.batch_size"] = "Batch normalisation needs several rows in a batch."
    if design.hidden and design.initializer.kind in ("zeros", "constant"):
        notes["network.initializer.kind"] = (
            "Units that start equal stay equal: each layer acts as one."
        )

    output = model.network.layers[-1].activation
    reach = output(np.concatenate([np.linspace(-8, 8, 1001), [-1e9, 1e9]]))
    targets = model.trainer.examples.y
    if not model.dataset.classifies and (
        targets.min() < reach.min() - 0.01 or targets.max() > reach.max() + 0.01
    ):
        notes["network.output_activation"] = (
            f"{output.title} cannot reach all of this target's values. Linear can."
        )

    optimizer = OPTIMIZERS[training.optimizer]
    if training.learning_rate == 0:
        notes["training.learning_rate"] = "At a rate of 0 the weights never move."
    elif training.learning_rate > 30 * optimizer.usual_rate:
        notes["training.learning_rate"] = (
            f"{optimizer.title} usually needs a rate nearer {optimizer.usual_rate:g}."
        )
    if model.project.stopping.patience and not len(model.split.validation):
        notes["stopping.patience"] = "With no validation rows, patience watches the training loss."
    return notes
