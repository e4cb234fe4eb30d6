"""How a network does on labelled rows from elsewhere."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mlpstudio.analysis.baselines import Baselines
from mlpstudio.analysis.measures import Rivals, measures
from mlpstudio.analysis.metrics import Scores, judged
from mlpstudio.arrays import Array
from mlpstudio.data.labelled import labelled_rows
from mlpstudio.model import Model
from mlpstudio.nn.network import Network

NATURAL_REPEATS = 0.1  # of the training rows; with more, equal inputs need not be the same row


@dataclass(frozen=True, eq=False)
class Judgement:
    rivals: Rivals
    measures: dict[str, float]  # the network's, such as "accuracy" or "r2", the headline first
    notes: list[str]

    @property
    def scores(self) -> Scores:
        """The network's answers row by row, with the confusion matrix or the residuals."""
        return self.rivals.network


def score(model: Model, data: Any, y: Any = None, network: Network | None = None) -> Judgement:
    """`score(model, "test.csv").measures["accuracy"]`. `data` is a table or its path, a data
    frame, or arrays whose targets are `y`."""
    coded, rows, actual = labelled_rows(model.dataset, data, y, model.training_ranges)
    values, probabilities, notes = model.coded_predictions(coded, network)
    answers = values.reshape(len(values), -1) if probabilities is None else probabilities
    baselines, x = Baselines(model), coded.x[rows]
    with np.errstate(all="ignore"):
        rivals = Rivals(
            judged(model, rows, answers[rows], actual),
            judged(model, rows, baselines.linear_answers(x), actual),
            baselines.trivial(rows, actual),
        )
        return Judgement(rivals.measured(), measures(rivals.network), notes + _seen_notes(model, x))


def _seen_notes(model: Model, x: Array) -> list[str]:
    def fingerprints(rows: Array) -> Array:
        bits = (np.nan_to_num(np.asarray(rows, float), nan=np.inf) + 0.0).view(np.uint64)
        factors = np.random.default_rng(0).integers(2**63, size=x.shape[1], dtype=np.uint64)
        mixed: Array = (bits ^ (bits >> 32)) @ (2 * factors + 1)
        return mixed

    rows = model.committee.training_rows(model.split)
    trained = np.unique(fingerprints(model.dataset.x[rows]))
    seen = np.count_nonzero(np.isin(fingerprints(x), trained))
    if len(trained) < (1 - NATURAL_REPEATS) * len(rows) or seen < 0.25 * len(x):
        return []
    return [f"The network trained on {seen:,} of these {len(x):,} rows, so the scores flatter it."]
