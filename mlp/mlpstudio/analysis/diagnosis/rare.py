"""A rare class that the answers pass over."""

import numpy as np

from mlpstudio.analysis.diagnosis.finding import Finding, finding
from mlpstudio.analysis.diagnosis.remedies import Remedy
from mlpstudio.analysis.diagnosis.symptoms import MAX_ROWS, Symptoms
from mlpstudio.analysis.sample import spread_out
from mlpstudio.presets import has_rare_class
from mlpstudio.training.measuring.decision import STRAY_ROWS


def missed_class(run: Symptoms) -> Finding | None:
    """A rare class is seldom the likeliest, even where its probability is right. So the cure is
    another decision, and no other network would help."""
    model, settings = run.model, run.project.decision
    if settings.balanced or settings.threshold or not has_rare_class(model.dataset):
        return None
    if not (run.mature and (run.level or run.finished)):
        return None
    labels, split, rare = model.dataset.y, model.split, model.positive
    part, rows = "validation", split.validation[labels[split.validation] == rare]
    if len(rows) <= STRAY_ROWS:
        part, rows = "training", split.train[labels[split.train] == rare]
    rows, latest = spread_out(rows, MAX_ROWS), run.timeline.latest
    network = model.network.copy((latest.best if model.use_best else latest).state)
    answers = model.answers(model.dataset.x[rows], network, rows)
    found = np.count_nonzero(model.decision.choose(answers) == rare)
    if 2 * found >= len(rows):
        return None
    share = model.class_counts[rare] / len(split.train)
    evidence = (
        f"{found or 'None'} of {len(rows):,} {part} rows of the class "
        f"{model.dataset.class_names[rare]!r} are found. It is only {100 * share:.2g}% of the "
        "rows, so accuracy hardly suffers."
    )
    fix = [Remedy("balance the classes", {"decision.balanced": True})]
    return finding("rare_class_missed", "A rare class is missed", evidence, fix)
