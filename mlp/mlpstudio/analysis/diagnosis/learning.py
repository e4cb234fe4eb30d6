"""Networks whose weights cannot learn."""

import numpy as np

from mlpstudio.analysis.diagnosis import remedies
from mlpstudio.analysis.diagnosis.finding import Finding, finding, stuck
from mlpstudio.analysis.diagnosis.fit import one_class
from mlpstudio.analysis.diagnosis.remedies import Remedy
from mlpstudio.analysis.diagnosis.symptoms import Symptoms
from mlpstudio.presets import usual_output


def identical_units(run: Symptoms) -> Finding | None:
    network = run.model.network
    first, now = (network.by_layer(run.timeline.at(at).parameters) for at in (0, run.epoch))
    for number, both in enumerate(zip(first[:-1], now), 1):
        began, matrix = (np.vstack(list(own.values())) for own in both)  # a column per unit
        if matrix.shape[1] == 1 or (began != began[:, :1]).any():
            continue
        gap = np.abs(matrix - matrix[:, :1]).max()
        if gap <= 1e-3 * np.abs(matrix).max() and (fix := remedies.usual_weights(run)):
            apart = f"differ by {gap:.2g} at most" if gap else "are still equal"
            evidence = (
                f"All {matrix.shape[1]} units of layer {number} started equal, so they get equal "
                f"gradients. After {run.epoch:,} epochs their weights {apart}."
            )
            return finding("identical_units", "The units are copies of each other", evidence, fix)
    return None


def strong_penalty(run: Symptoms) -> Finding | None:
    """Named first, as weights near zero also look like dead units and vanishing gradients."""
    strong = run.settings.l1 >= 0.01 or run.settings.l2 >= 0.03
    if not (strong and run.mature and run.weight_shrinkage < 0.5 and run.fits_poorly):
        return None
    if not (fix := remedies.weaker_penalty(run)):
        return None
    left = f"{run.weight_shrinkage:.1%}" if run.weight_shrinkage >= 0.001 else "under 0.1%"
    evidence = f"The penalty has cut the weights to {left} of their first size."
    return one_class(run, evidence, fix) or finding(
        "penalty_too_strong", "The penalty is too strong", f"{evidence} {stuck(run)}", fix
    )


def dead_units(run: Symptoms) -> Finding | None:
    layers = run.model.network.layers
    if not (any(layer.activation.initializer == "he" for layer in layers) and run.unlearned(0.3)):
        return None
    worst = int(run.layers.dead.argmax())
    share, layer = run.layers.dead[worst], layers[worst]
    if share < (0.6 if run.mature and run.level else 1):
        return None
    if not run.fits_poorly:  # enough units are left
        return None
    evidence = (
        f"{round(share * layer.units)} of the {layer.units} units of layer {worst + 1} are off for "
        f"all {run.passes.examples.count} rows tried, so no gradient reaches them. {stuck(run)}"
    )
    fix = remedies.activation_of(run, (layer.activation.key,), "leaky_relu", "Leaky ReLU")
    if remedies.calmer_rate(run):
        evidence += f" Steps at a learning rate of {run.settings.learning_rate:g} throw them there."
    if layer is layers[-1]:
        output = usual_output(len(run.model.dataset.schema.classes))
        fix = [Remedy(f"use the {output} output", {"network.output_activation": output})]
    return finding("dead_relus", "ReLU units have died", evidence, fix + remedies.sound_start(run))


def vanishing_gradients(run: Symptoms) -> Finding | None:
    deep = len(run.project.network.hidden) > 0
    if not (deep and run.mature and run.unlearned(0.9) and run.level and run.gradient_reach < 0.02):
        return None
    evidence = (
        f"The gradient that reaches layer 1 is {run.gradient_reach:.1e} times that at the output. "
        + stuck(run)
    )
    fix = remedies.activation_of(run, ("sigmoid", "softplus", "softmax"), "tanh", "Tanh")
    if fix and run.settings.optimizer == "sgd":  # which still crawls through many layers
        fix += remedies.usual_optimizer(run)
    fix = remedies.sound_start(run) + fix or remedies.usual_layers(run)
    return finding("vanishing_gradients", "The gradients vanish", evidence, fix)
