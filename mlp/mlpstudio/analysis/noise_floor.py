"""The best loss to expect on generated data."""

import numpy as np

from mlpstudio.model import Model

MAX_ROWS = 2000


def noise_floor(model: Model) -> float | None:
    """The loss of a model that knew the generator's recipe, on the validation rows (or else the
    training rows). None for data with no known recipe."""
    maker = model.project.data.maker()
    rows = (model.split.validation if len(model.split.validation) else model.split.train)[:MAX_ROWS]
    ideal = maker.ideal(model.dataset.x[rows]) if maker else None
    if ideal is None:
        return None
    # A loss takes one column for each sample.
    loss, y = model.trainer.loss_function, model.prepared(rows)[1]
    if model.preparation.targets:
        return loss.total(model.preparation.targets.apply(ideal).T, y.T) / len(rows)
    one_hot = np.eye(ideal.shape[1])
    used = slice(-model.network.outputs, None)  # a single output stands for the second class
    # Absolute error rewards backing the likeliest class outright; the others, honest odds.
    answers = one_hot[ideal.argmax(axis=1)] if loss.key == "absolute_error" else ideal
    return loss.total(answers[:, used].T, one_hot[y][:, used].T) / len(rows)
