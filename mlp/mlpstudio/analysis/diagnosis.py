"""What is going wrong in a run, the evidence for it, and one fix."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlpstudio.analysis import remedies
from mlpstudio.analysis.remedies import Remedy
from mlpstudio.analysis.symptoms import Symptoms
from mlpstudio.model import Model
from mlpstudio.presets import revise, usual_output
from mlpstudio.training.stopping import divergence_cause

PATIENCE = 20
FEW_ROWS = 20  # too few to judge a row by its neighbours


@dataclass(frozen=True)
class Finding:
    key: str
    title: str
    evidence: str
    fix: str
    changes: dict[str, Any]  # for `presets.revise`
    restart: bool  # the weights are spoilt, so start afresh even if the run could continue

    def applied_to(self, model: Model) -> Model:
        """The model to train next: `model` itself under the new settings, or a fresh one."""
        project = revise(model.project, self.changes)
        return model.restarted(project) if self.restart else model.under(project)

    def __str__(self) -> str:
        return f"{self.title}. {self.evidence} {self.fix}"


def diagnose(model: Model) -> list[Finding]:
    """Nothing for a healthy run. One fault often brings on others, so only the likeliest root
    cause of poor learning is named; overfitting may follow it. Safe to call during training."""
    if not len(model.history) or model.trainer.settings != model.trainer.progress.settings:
        return []  # these settings have not been tried yet
    run = Symptoms(model)
    with np.errstate(all="ignore"):
        if diverged := _divergence(run) or _overconfident(run):
            return [diverged]
        if run.age == 0:
            return []
        checks = _identical, _crushed, _dead, _slow, _hasty, _vanishing, _too_linear, _one_class
        cause = next(filter(None, (check(run) for check in checks)), None)
        return list(filter(None, (cause, _overfitting(run))))


def _finding(
    key: str, title: str, evidence: str, fix: list[Remedy], restart: bool = True
) -> Finding:
    *others, last = (remedy.words for remedy in fix)
    words = f"{', '.join(others)} and {last}" if others else last
    changes = {path: value for remedy in fix for path, value in remedy.changes.items()}
    words = words[0].upper() + words[1:] + (", then start again." if restart else ".")
    return Finding(key, title, evidence, words, changes, restart)


def _stuck(run: Symptoms) -> str:
    return (
        f"After {run.epoch:,} epochs the loss is {run.losses[-1]:.3g}, and guessing gives "
        f"{run.guessing_loss:.3g}."
    )


def _divergence(run: Symptoms) -> Finding | None:
    stopped, start = run.stop is not None and run.stop.reason == "diverged", run.losses[run.since]
    # A bounded loss cannot overflow, but it can stay far above where it began.
    if not stopped and not (
        run.age >= 10 and np.median(run.losses[-10:]) > 2 * max(start, run.guessing_loss)
    ):
        return None
    rate, peak = run.settings.learning_rate, run.losses[run.since :].max()
    evidence = f"The loss overflowed in epoch {run.epoch + 1:,}"
    if peak > 2 * start:
        evidence = f"The loss rose from {start:.3g} to {peak:.3g}"
    cause, _ = divergence_cause(run.settings, run.model.trainer.examples)
    if cause in ("l1", "l2"):
        strength = getattr(run.settings, cause)
        evidence += (
            f". The {cause.upper()} penalty {strength:g} times the rate {rate:g} is "
            f"{strength * rate:.3g}, so each step throws the weights past zero."
        )
        fix = remedies.weaker_penalty(run) + remedies.calmer_rate(run)
        return _finding("divergence_penalty", "The penalty makes training diverge", evidence, fix)
    if cause == "unscaled" and (fix := remedies.scaled_data(run)):
        evidence += f", on unscaled values as large as {run.largest_value:.4g}."
        return _finding(
            "divergence_unscaled", "Unscaled data makes training diverge", evidence, fix
        )
    evidence += f", at a learning rate of {rate:g}."
    lower = remedies.rate_of(run, remedies.rounded(min(rate / 10, run.usual_rate)))
    fix = [lower, *remedies.scaled_data(run)]
    return _finding("divergence_rate", "The learning rate is too high", evidence, fix)


def _overconfident(run: Symptoms) -> Finding | None:
    """Huge steps can still fit the training rows, with weights so large that every mistake costs
    dearly. That looks like overfitting, but stopping early would keep an untrained network."""
    rate = run.settings.learning_rate
    if not (run.model.history.validated and run.age >= 10 and rate >= 10 * run.usual_rate):
        return None
    start, losses = run.table[run.since, 2], run.table[run.since + 1 :, 2]
    if not (losses.min() > start and run.recent(2) > 2 * max(start, run.guessing_loss)):
        return None
    evidence = (
        f"The validation loss rose at once, from {start:.3g} to {run.recent(2):.3g} by now, at a "
        f"learning rate of {rate:g}."
    )
    fix = [remedies.rate_of(run, run.usual_rate)]
    return _finding("rate_too_high", "The learning rate is too high", evidence, fix)


def _identical(run: Symptoms) -> Finding | None:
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
            return _finding("identical_units", "The units are copies of each other", evidence, fix)
    return None


def _crushed(run: Symptoms) -> Finding | None:
    """Named first, as weights near zero also look like dead units and vanishing gradients."""
    strong = run.settings.l1 >= 0.01 or run.settings.l2 >= 0.03
    if not (strong and run.mature and run.unlearned(0.9) and run.weight_shrinkage < 0.5):
        return None
    left = f"{run.weight_shrinkage:.1%}" if run.weight_shrinkage >= 0.001 else "under 0.1%"
    evidence = f"The penalty has cut the weights to {left} of their first size."
    fix = remedies.weaker_penalty(run)
    return _one_class(run, evidence, fix) or _finding(
        "penalty_too_strong", "The penalty is too strong", f"{evidence} {_stuck(run)}", fix
    )


def _dead(run: Symptoms) -> Finding | None:
    layers = run.model.network.layers
    if not (any(layer.activation.initializer == "he" for layer in layers) and run.unlearned(0.3)):
        return None
    worst = int(run.layers.dead.argmax())
    share, layer = run.layers.dead[worst], layers[worst]
    if share < (0.6 if run.mature and run.level else 1):
        return None
    evidence = (
        f"{round(share * layer.units)} of the {layer.units} units of layer {worst + 1} are off for "
        f"all {run.passes.examples.count} rows tried, so no gradient reaches them. {_stuck(run)}"
    )
    fix = remedies.activation_of(run, (layer.activation.key,), "leaky_relu", "Leaky ReLU")
    if layer is layers[-1]:
        output = usual_output(len(run.model.dataset.schema.classes))
        fix = [Remedy(f"use the {output} output", {"network.output_activation": output})]
    return _finding("dead_relus", "ReLU units have died", evidence, fix + remedies.sound_start(run))


def _slow(run: Symptoms) -> Finding | None:
    rate = run.settings.learning_rate
    if not (rate < run.usual_rate / 10 and run.mature and run.unlearned(0.1)):
        return None
    if remedies.scaled_data(run):  # large values need a small rate
        return None
    fall = run.losses[run.since] - run.losses[-1]
    left = max(run.project.stopping.epochs - run.epoch, 0)
    hopeless = run.losses[-1] - fall * left / run.age > 0.9 * run.guessing_loss
    if not (hopeless or run.gain_ahead() > 0.15):
        return None
    evidence = (
        f"In {run.age:,} epochs the loss went only from {run.losses[run.since]:.4g} to "
        f"{run.losses[-1]:.4g}. The rate is {rate:g}, and this optimizer usually needs about "
        f"{run.usual_rate:g}."
    )
    fix = [remedies.rate_of(run, run.usual_rate)]
    return _finding("rate_too_low", "The learning rate is too low", evidence, fix, restart=False)


def _hasty(run: Symptoms) -> Finding | None:
    """Steps that saturate the units leave the loss bounded, and look like vanishing gradients."""
    rate = run.settings.learning_rate
    if not (rate >= 50 * run.usual_rate and run.mature and run.unlearned(0.9)):
        return None
    evidence = f"The rate is {rate:g}, and this optimizer usually needs about {run.usual_rate:g}. "
    fix = [remedies.rate_of(run, run.usual_rate)]
    return _finding("rate_too_high", "The learning rate is too high", evidence + _stuck(run), fix)


def _vanishing(run: Symptoms) -> Finding | None:
    deep = len(run.project.network.hidden) > 0
    if not (deep and run.mature and run.unlearned(0.9) and run.level and run.gradient_reach < 0.02):
        return None
    evidence = (
        f"The gradient that reaches layer 1 is {run.gradient_reach:.1e} times that at the output. "
        + _stuck(run)
    )
    fix = remedies.activation_of(run, ("sigmoid", "softplus", "softmax"), "tanh", "Tanh")
    fix = fix + remedies.sound_start(run) or remedies.usual_layers(run)
    return _finding("vanishing_gradients", "The gradients vanish", evidence, fix)


def _too_linear(run: Symptoms) -> Finding | None:
    linear = all(layer.activation == "identity" for layer in run.project.network.hidden)
    if not (linear and run.mature and run.level and run.unlearned(0.1)):
        return None
    error, examples = run.error_of(run.outputs), run.passes.examples
    what = "of the rows wrong" if run.model.dataset.classifies else "of the variance unexplained"
    evidence = f"The loss has levelled off with {error:.0%} {what}"
    if examples.count > FEW_ROWS:
        possible = run.error_of(run.neighbours_answers())
        evidence += f", while copying each row's nearest neighbours leaves only {possible:.0%}."
    else:
        possible = 1 - len(np.unique(examples.x, axis=0)) / examples.count
        evidence += f", and a network that bends can fit {examples.count} rows."
    if not error > max(1.5 * possible, possible + 0.08):
        return None
    title = "A linear model cannot fit this data"
    return _finding("too_linear", title, evidence, remedies.usual_layers(run))


def _one_class(run: Symptoms, cause: str = "", fix: list[Remedy] | None = None) -> Finding | None:
    if not (run.model.dataset.classifies and run.mature and (run.level or run.finished)):
        return None
    chosen, actual = run.classes_of(run.outputs), run.classes_of(run.passes.examples.y)
    favourite = np.bincount(chosen).argmax()
    given, due = np.count_nonzero(chosen == favourite), np.count_nonzero(actual == favourite)
    # Where the other classes are rare, hardly ever naming them can be right.
    if len(chosen) - given >= 0.05 * (len(chosen) - due):
        return None
    evidence = (
        f"{given} of the {len(chosen)} rows tried are given the class "
        f"{run.model.dataset.class_names[favourite]!r}, and only {due} have it. {cause}"
    )
    fix = (
        fix
        or remedies.sound_start(run)
        or remedies.weaker_penalty(run) + remedies.usual_layers(run)
    )
    return _finding("one_class", "One class is always predicted", evidence.strip(), fix)


def _overfitting(run: Symptoms) -> Finding | None:
    finished = run.stop is not None and run.stop.reason == "epoch_limit"
    patience = run.project.stopping.patience
    if not run.model.history.validated or (patience and (patience <= PATIENCE or not finished)):
        return None
    best = run.timeline.latest.best.epoch
    if run.epoch - best < PATIENCE or run.age < 10:
        return None
    (train_then, _, then, _), train_now, now = run.table[best], run.recent(0), run.recent(2)
    if not (
        now > max(1.25 * then, then + 0.2 * run.guessing_loss) and train_now < 0.9 * train_then
    ):
        return None
    evidence = (
        f"Since epoch {best:,} the validation loss has risen from {then:.3g} to {now:.3g}, while "
        f"the training loss fell from {train_then:.3g} to {train_now:.3g}."
    )
    words = f"stop after {PATIENCE} epochs without a better validation loss, and keep the best"
    fix = [Remedy(words, {"stopping.patience": PATIENCE})]
    return _finding("overfitting", "The network is overfitting", evidence, fix, restart=False)
