"""A comparison's results as rows and as a heat map."""

from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array, finite_or_none
from mlpstudio.comparison.judge import plain_metric
from mlpstudio.comparison.runs import RunResult
from mlpstudio.comparison.study import Comparison
from mlpstudio.comparison.variables import Value, value_text
from mlpstudio.errors import SettingError

Record = dict[str, Value | None]
MAX_CELLS, BINS = 12, 6  # an axis with more different numbers than that is cut into bins


def figure_names(comparison: Comparison) -> dict[str, str]:
    """From the names that users see to the fields of `RunResult`."""
    metric, plain = comparison.metric, plain_metric(comparison.rows.dataset.classifies)
    held_out = {plain: "plain", metric: "score", "loss": "loss"}
    return held_out | {f"train_{plain}": "train_plain", f"train_{metric}": "train_score"}


def run_record(comparison: Comparison, result: RunResult) -> Record:
    """The test score is left out, so that it cannot be used to choose."""
    place = comparison.plan.place(result.run)
    figures = figure_names(comparison).items()
    return {
        "seed": place.seed,
        "fold": None if place.fold is None else place.fold + 1,
        **{name: finite_or_none(getattr(result, figure)) for name, figure in figures},
        "epochs": result.epochs,
        "stop_reason": result.outcome,
        "message": result.message,
    }


def run_rows(comparison: Comparison) -> list[list[Value | None]]:
    """A header, then one row per finished run: ready for a CSV writer."""
    # The prefix keeps a varied loss, or limit of epochs, apart from the measured one.
    settings = [f"set_{key}" for key in comparison.plan.variants[0]]
    figures = run_record(comparison, RunResult(0, "failed", ""))
    rows: list[list[Value | None]] = [[*settings, *figures]]
    for standing in comparison.standings():
        for result in standing.runs:
            rows.append([*standing.settings.values(), *run_record(comparison, result).values()])
    return rows


class HeatMap(NamedTuple):
    across: list[str]  # the columns' labels
    down: list[str]
    scores: Array  # (down, across): the mean score of the cell's best variant, or NaN
    variants: Array  # which variant that is, or −1


def heat_map(comparison: Comparison, across: str, down: str) -> HeatMap:
    (columns, column_of), (rows, row_of) = _axis(comparison, across), _axis(comparison, down)
    scores = np.full((len(rows), len(columns)), np.nan)
    variants = np.full(scores.shape, -1)
    for standing in reversed(comparison.ranking()):
        cell = row_of[standing.variant], column_of[standing.variant]
        scores[cell], variants[cell] = standing.score.mean, standing.variant
    return HeatMap(columns, rows, scores, variants)


def _axis(comparison: Comparison, key: str) -> tuple[list[str], list[int]]:
    """The labels, and each variant's place among them."""
    if key not in comparison.plan.variants[0]:
        raise SettingError(key, "this comparison does not vary it")
    values = [variant[key] for variant in comparison.plan.variants]
    different = list(dict.fromkeys(values))
    groups = [[value] for value in different]
    if not any(isinstance(value, str) for value in different):
        different.sort()
        count = len(different)
        cells = count if count <= MAX_CELLS else BINS
        groups = [different[count * at // cells : count * (at + 1) // cells] for at in range(cells)]
    place = {value: at for at, group in enumerate(groups) for value in group}
    labels = [" to ".join(map(value_text, dict.fromkeys([one[0], one[-1]]))) for one in groups]
    return labels, [place[value] for value in values]
