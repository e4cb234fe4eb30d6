"""Faults of the learning rate."""

import numpy as np

from mlpstudio.analysis.diagnosis import remedies
from mlpstudio.analysis.diagnosis.finding import Finding, finding, stuck
from mlpstudio.analysis.diagnosis.symptoms import Symptoms
from mlpstudio.training.stopping import divergence_cause


def divergence(run: Symptoms) -> Finding | None:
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
        return finding("divergence_penalty", "The penalty makes training diverge", evidence, fix)
    if cause == "unscaled" and (fix := remedies.scaled_data(run)):
        evidence += f", on unscaled values as large as {run.largest_value:.4g}."
        fix = remedies.steady_rate(run, rate, fix)
        return finding("divergence_unscaled", "Unscaled data makes training diverge", evidence, fix)
    evidence += f", at a learning rate of {rate:g}."
    lower = remedies.rounded(min(rate / 3, run.good_rate))
    fix = remedies.steady_rate(run, lower, remedies.scaled_data(run))
    return finding("divergence_rate", "The learning rate is too high", evidence, fix)


def overconfidence(run: Symptoms) -> Finding | None:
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
    fix = [remedies.rate_of(run, run.good_rate)]
    return finding("rate_too_high", "The learning rate is too high", evidence, fix)


def low_rate(run: Symptoms) -> Finding | None:
    rate = run.settings.learning_rate
    if not (rate < run.usual_rate / 10 and run.mature and run.unlearned(0.1)):
        return None
    if remedies.scaled_data(run):  # large values need a small rate
        return None
    fall = run.losses[run.since] - run.losses[-1]
    left = max(run.project.stopping.epochs - run.epoch, 0)
    hopeless = run.losses[-1] - fall * left / run.age > 0.9 * run.guessing_loss
    if not (hopeless or run.gain_ahead() > 0.15 or (run.finished and run.lag)):
        return None
    evidence = (
        f"In {run.age:,} epochs the loss went only from {run.losses[run.since]:.4g} to "
        f"{run.losses[-1]:.4g}. The rate is {rate:g}, and this optimizer usually needs about "
        f"{run.good_rate:g}."
    )
    fix = [remedies.rate_of(run, run.good_rate)]
    restart = run.settings.schedule != "constant"  # which has already cut the rate further
    return finding("rate_too_low", "The learning rate is too low", evidence, fix, restart)


def high_rate(run: Symptoms) -> Finding | None:
    """Steps that saturate the units leave the loss bounded, and look like vanishing gradients."""
    rate = run.settings.learning_rate
    if not (rate >= 50 * run.usual_rate and run.mature and run.unlearned(0.9)):
        return None
    evidence = f"The rate is {rate:g}, and this optimizer usually needs about {run.good_rate:g}. "
    fix = [remedies.rate_of(run, run.good_rate)]
    return finding("rate_too_high", "The learning rate is too high", evidence + stuck(run), fix)
