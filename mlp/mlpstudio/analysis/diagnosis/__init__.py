"""What is going wrong in a run, the evidence for it, and one fix."""

import numpy as np

from mlpstudio.analysis.diagnosis.design import (
    bounded_output,
    explosive_start,
    few_units,
    large_weights,
    strong_dropout,
    unscaled_data,
)
from mlpstudio.analysis.diagnosis.finding import Finding
from mlpstudio.analysis.diagnosis.fit import (
    linear_model,
    one_class,
    overfitting,
    restless_perceptron,
)
from mlpstudio.analysis.diagnosis.learning import (
    dead_units,
    identical_units,
    strong_penalty,
    vanishing_gradients,
)
from mlpstudio.analysis.diagnosis.rare import missed_class
from mlpstudio.analysis.diagnosis.rates import divergence, high_rate, low_rate, overconfidence
from mlpstudio.analysis.diagnosis.symptoms import Symptoms
from mlpstudio.model import Model

__all__ = ["Finding", "diagnose"]
# Root causes come before the faults that they bring on.
CAUSES = (
    bounded_output,
    large_weights,
    identical_units,
    strong_penalty,
    strong_dropout,
    dead_units,
    low_rate,
    high_rate,
    unscaled_data,
    vanishing_gradients,
    linear_model,
    few_units,
    missed_class,
    one_class,
)


def diagnose(model: Model) -> list[Finding]:
    """Nothing for a healthy run. One fault often brings on others, so only the likeliest root
    cause of poor learning is named; overfitting may follow it. Safe to call during training."""
    if not len(model.history) or model.trainer.settings != model.trainer.progress.settings:
        return []  # these settings have not been tried yet
    run = Symptoms(model)
    with np.errstate(all="ignore"):
        if run.settings.loss == "perceptron" and not run.project.network.hidden:
            # Its loss only follows the size of its weights, so the other checks would misread it.
            return list(filter(None, [restless_perceptron(run)]))
        if diverged := explosive_start(run) or divergence(run) or overconfidence(run):
            return [diverged]
        if run.age == 0:
            return []
        cause = next(filter(None, (check(run) for check in CAUSES)), None)
        return list(filter(None, (cause, overfitting(run))))
