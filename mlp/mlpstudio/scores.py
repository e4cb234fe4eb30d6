"""Scores in words, the same in the window, on the command line, in reports and in lessons."""

import math


def metric_title(metric: str, capital: bool = True) -> str:
    return "R²" if metric == "r2" else "Accuracy" if capital else "accuracy"


def score_text(score: float, metric: str = "accuracy") -> str:
    """Such as "97.4%" for accuracy and other shares of rows, and "0.893" for R²."""
    if not math.isfinite(score):
        return "undefined"
    if metric != "r2":
        return f"{score:z.1%}"
    if abs(score) >= 100:
        return f"{score:.3g}"
    return f"{score:z.4f}" if 0.999 < score < 1 else f"{score:z.3f}"  # nearly 1 is not 1
