"""Scores in words, the same in the window, on the command line, in reports and in lessons."""

import math

TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "roc_area": "ROC area",
    "average_precision": "average precision",
    "log_loss": "log loss",
    "loss": "loss",
    "r2": "R²",
    "rmse": "RMSE",
    "mae": "MAE",
}


def metric_title(metric: str, capital: bool = True) -> str:
    title = TITLES[metric]
    return title[0].upper() + title[1:] if capital else title


def is_share(metric: str) -> bool:
    """Whether it is written as a percentage."""
    return metric in ("accuracy", "balanced_accuracy", "precision", "recall", "f1")


def is_error(metric: str) -> bool:
    """Whether less is better."""
    return metric in ("loss", "log_loss", "rmse", "mae")


def bounds(metric: str) -> tuple[float, float]:
    return -math.inf if metric == "r2" else 0, math.inf if is_error(metric) else 1


def score_text(score: float, metric: str = "accuracy") -> str:
    """Such as "97.4%" for accuracy and other shares of rows, and "0.893" for R²."""
    if not math.isfinite(score):
        return "undefined"
    if is_share(metric):
        return f"{score:z.1%}"
    if is_error(metric) and metric != "log_loss":
        return format(score, ",.0f" if 1e4 <= abs(score) < 1e12 else ".4g")
    if abs(score) >= 100:
        return f"{score:.3g}"
    return f"{score:z.4f}" if 0.999 < score < 1 else f"{score:z.3f}"  # nearly 1 is not 1
