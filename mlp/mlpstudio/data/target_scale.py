"""Whether a number is better learned as it is, or as its logarithm."""

from collections.abc import Callable

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.scaling import Scaling, TargetScaling
from mlpstudio.data.source import DataSettings
from mlpstudio.errors import SettingError

TRIAL_ROWS, MAX_TRIAL_INPUTS = 2000, 600
# How far the logarithm of an answer may pass the highest in training, with bounds and without.
HEADROOM = {True: 0.1, False: 5}
SKEWED = 1.0
RIDGES = 0.1, 1, 10, 100
CLEARLY_BETTER = 0.95  # a network can bend and the trial cannot, which flatters the logarithm


def fit_targets(
    y: Array, settings: DataSettings, inputs: Callable[[slice], Array]
) -> TargetScaling:
    """`y` holds the training rows' targets, and `inputs` gives the inputs of some of those rows."""
    lowest, shift = y.min(), None
    if settings.target_scale == "log" and lowest < 0:
        raise SettingError("target_scale", "a target with negative values has no logarithm")
    if settings.target_scale != "plain" and lowest >= 0 and y.any():
        shift = 0.0 if lowest > 0 else float(f"{np.quantile(y[y > 0], 0.1):.1g}")
        some = slice(None, None, len(y) // TRIAL_ROWS + 1)
        if settings.target_scale == "auto" and not (
            _is_skewed(y) and _log_validates_better(inputs(some), y[some], shift)
        ):
            shift = None
    never_negative = bool(settings.never_negative and lowest >= 0)
    if shift is None:
        return TargetScaling(**dict(Scaling.fit(y, settings.scale)), never_negative=never_negative)
    logs = np.log(y + shift)
    return TargetScaling(
        **dict(Scaling.fit(logs, settings.scale)),
        log_shift=shift,
        highest_log=round(logs.max() + HEADROOM[settings.bound_inputs], 1),
        never_negative=never_negative,
    )


def _is_skewed(y: Array) -> bool:
    return bool((Scaling.fit(y, True).apply(y) ** 3).mean(axis=0).min() > SKEWED)


def _log_validates_better(x: Array, y: Array, shift: float) -> bool:
    """A trial with ridge regression, each row judged by a fit to the others, in the target's own
    units. One decomposition gives all those fits."""
    x = x[:, :MAX_TRIAL_INPUTS] - x[:, :MAX_TRIAL_INPUTS].mean(axis=0)
    with np.errstate(all="ignore"):
        if not np.isfinite(products := x.T @ x).all():
            return False
        variances, directions = np.linalg.eigh(products)
        turned = x @ directions

        def left_out_answers(targets: Array, ridge: float) -> Array:
            centred, shrunk = targets - targets.mean(axis=0), turned / (variances + ridge)
            leverage = np.vecdot(shrunk, turned)[:, None] + 1 / len(x)
            answers: Array = targets - (centred - shrunk @ (turned.T @ centred)) / (1 - leverage)
            return answers

        def error(answers: Array) -> float:
            return float(np.square((answers.clip(0) - y) / y.max(axis=0)).mean())

        plain = min(error(left_out_answers(y, ridge)) for ridge in RIDGES)
        log = min(error(np.exp(left_out_answers(np.log(y + shift), r)) - shift) for r in RIDGES)
    return log < CLEARLY_BETTER * plain
