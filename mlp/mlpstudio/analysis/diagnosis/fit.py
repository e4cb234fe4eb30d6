"""Networks that learn, but fit the data too little or too well."""

import numpy as np

from mlpstudio.analysis.diagnosis import remedies
from mlpstudio.analysis.diagnosis.finding import Finding, finding
from mlpstudio.analysis.diagnosis.remedies import Remedy
from mlpstudio.analysis.diagnosis.symptoms import FEW_ROWS, Symptoms
from mlpstudio.training.measuring.decision import LIKELIEST

PATIENCE = 20


def linear_model(run: Symptoms) -> Finding | None:
    linear = all(layer.activation == "identity" for layer in run.project.network.hidden)
    if not (linear and run.mature and run.level and run.unlearned(0.1)):
        return None
    return _beyond_a_line(run, "The loss has levelled off", run.error_of(run.outputs))


def restless_perceptron(run: Symptoms) -> Finding | None:
    """Where no line parts the classes, its line never settles, so judge it by its best epoch."""
    if not run.mature:
        return None
    return _beyond_a_line(run, "The perceptron's best epoch ended", 1 - run.table[:, 1].max())


def _beyond_a_line(run: Symptoms, lead: str, error: float) -> Finding | None:
    examples = run.passes.examples
    evidence = f"{lead} with {error:.0%} {run.error_words}"
    if examples.count > FEW_ROWS:
        possible = run.error_of(run.neighbours_answers())
        evidence += f", while copying each row's nearest neighbours leaves only {possible:.0%}."
    else:
        possible = 1 - len(np.unique(examples.x, axis=0)) / examples.count
        evidence += f", and a network that bends can fit {examples.count} rows."
    if not error > max(1.5 * possible, possible + 0.08):
        return None
    title = "A linear model cannot fit this data"
    return finding("too_linear", title, evidence, remedies.usual_layers(run))


def one_class(run: Symptoms, cause: str = "", fix: list[Remedy] | None = None) -> Finding | None:
    if not (run.model.dataset.classifies and run.mature and (run.level or run.finished)):
        return None
    decision = (
        run.model.trainer.scoring.decision or LIKELIEST
    )  # a threshold is the user's own choice
    chosen = decision.choose(run.model.interpret(run.outputs.T))
    actual = run.classes_of(run.passes.examples.y)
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
    return finding("one_class", "One class is always predicted", evidence.strip(), fix)


def overfitting(run: Symptoms) -> Finding | None:
    finished = run.stop is not None and run.stop.reason == "epoch_limit"
    patience = run.project.stopping.patience
    if not run.model.history.validated or (patience and (patience <= PATIENCE or not finished)):
        return None
    best = run.timeline.latest.best.epoch
    if run.project.stopping.keep_best:  # it answers with that epoch's weights
        return None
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
    return finding("overfitting", "The network is overfitting", evidence, fix, restart=False)
