"""Choices of design that keep a network from fitting, however long it trains."""

import numpy as np

from mlpstudio.analysis.diagnosis import remedies
from mlpstudio.analysis.diagnosis.finding import Finding, finding
from mlpstudio.analysis.diagnosis.remedies import Remedy
from mlpstudio.analysis.diagnosis.symptoms import Symptoms

FEW_UNITS = 4
STRONG_DROPOUT = 0.6


def bounded_output(run: Symptoms) -> Finding | None:
    activation, y = run.model.network.layers[-1].activation, run.passes.examples.y
    if run.model.dataset.classifies or activation.key in ("identity", "softmax"):
        return None
    reach = activation(np.linspace(-1e3, 1e3, 2001))
    beyond = y - y.clip(reach.min(), reach.max())
    if not (run.age >= 3 and np.mean(beyond**2) > 0.05 * y.var(axis=1).mean()):
        return None
    end = f"below {reach.min():.2g}" if beyond.sum() < 0 else f"above {reach.max():.2g}"
    share = np.mean(beyond < 0 if beyond.sum() < 0 else beyond > 0)
    scaled = "scaled " * run.project.data.scale
    evidence = (
        f"{activation.title} gives nothing {end}, where {share:.0%} of the {scaled}targets are."
    )
    fix = [Remedy("use the identity output", {"network.output_activation": "identity"})]
    return finding("bounded_output", "The output cannot reach the targets", evidence, fix)


def large_weights(run: Symptoms) -> Finding | None:
    if not (run.mature and (fix := remedies.usual_weights(run))):
        return None
    began = run.model.network.by_layer(run.timeline.at(0).parameters)
    layers = zip(began, run.model.network.shape)
    excess = min(own["weights"].std() * np.sqrt(inputs) for own, inputs in layers)
    if not (excess > 8 and (lag := run.lag)):
        return None
    evidence = f"They began at least {excess:.0f} times as large as usual. {lag}"
    return finding("weights_too_large", "The starting weights are too large", evidence, fix)


def explosive_start(run: Symptoms) -> Finding | None:
    """Depth multiplies up weights that are each only a little too large. No rate mends that."""
    if not (run.stop and run.stop.reason == "diverged" and run.since == 0):
        return None
    if not run.losses[0] > 100 * run.guessing_loss or remedies.scaled_data(run):
        return None
    if not (fix := remedies.usual_weights(run)):
        return None
    evidence = (
        f"Before any step the loss was {run.losses[0]:.4g}, and guessing gives "
        f"{run.guessing_loss:.3g}."
    )
    fix += remedies.calmer_rate(run)
    return finding("weights_too_large", "The starting weights are too large", evidence, fix)


def unscaled_data(run: Symptoms) -> Finding | None:
    if not (run.mature and (fix := remedies.scaled_data(run)) and (run.level or run.finished)):
        return None
    if not (lag := run.lag):
        return None
    evidence = f"Values as large as {run.largest_value:.4g} reach the network. {lag}"
    return finding("unscaled", "The data is not scaled", evidence, fix + remedies.sound_rate(run))


def strong_dropout(run: Symptoms) -> Finding | None:
    hidden = run.project.network.hidden
    strongest = max((layer.dropout for layer in hidden), default=0)
    if not (strongest >= STRONG_DROPOUT and run.mature and run.slowed and (lag := run.lag)):
        return None
    changes = {f"network.hidden.{number}.dropout": 0.0 for number in range(len(hidden))}
    evidence = f"It silences {strongest:.0%} of a layer's units at every step. {lag}"
    fix = [Remedy("switch dropout off", changes)]
    return finding("dropout_too_strong", "Dropout is too strong", evidence, fix)


def few_units(run: Symptoms) -> Finding | None:
    """Told only of a very narrow layer: a wider one that lags may just need more time."""
    bending = [each.units for each in run.project.network.hidden if each.activation != "identity"]
    narrowest = min(bending, default=FEW_UNITS + 1)
    if narrowest > FEW_UNITS or run.model.dataset.reproduces:
        return None
    # Such networks often rest on a plateau and then move on, so the run must be over.
    if not (run.finished and run.mature and run.slowed and (lag := run.lag)):
        return None
    if narrowest >= min((layer.units for layer in run.start.network.hidden), default=0):
        return None
    evidence = f"Everything must pass through a layer of only {narrowest}. {lag}"
    return finding("too_few_units", "There are too few units", evidence, remedies.usual_layers(run))
