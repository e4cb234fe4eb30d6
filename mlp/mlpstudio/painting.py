"""Adding and erasing points of a two-input data set, without ending the run."""

from dataclasses import replace

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset, Label
from mlpstudio.data.split import TEST, TRAIN, VALIDATION, Split
from mlpstudio.errors import StudioError
from mlpstudio.model import Model
from mlpstudio.presets import revise, usual_output
from mlpstudio.training.history import Mark

PAINTED = "Painted points"


def repaint(model: Model, kept: Array, points: Array, label: int) -> Model:
    """A new model on the `kept` rows plus `points` of one class.

    The old rows stay in their parts of the split, and the run carries on with its scaling. The
    label after the last is a new class, which needs another output and so starts the run again.
    """
    dataset, data = model.dataset, model.project.data
    schema, classes = dataset.schema, dataset.schema.classes
    y = np.concatenate([dataset.y[kept], np.full(len(points), label)])
    parts = np.concatenate([model.split.parts()[kept], np.full(len(points), TRAIN)])
    for row in range(len(y) - len(points), len(y)):
        counts = np.bincount(parts[: row + 1][y[: row + 1] == label], minlength=3)
        for part, share in (TEST, data.test_share), (VALIDATION, data.validation_share):
            if counts[TRAIN] > 1 and counts[part] + 1 <= share * counts.sum():
                parts[row] = part
    if len(y) < 2 or not (parts == TRAIN).any():
        raise StudioError("Leave at least two points, with one to train on.")

    project = model.project.edit({"data.source": None, "data.split": "random"})
    new_class = label == len(classes) and len(points) > 0
    if new_class:
        if project.network.output_activation == usual_output(len(classes)):
            project = revise(project, {"network.output_activation": "softmax"})
        classes = (*classes, _unused_label(classes))
    name = PAINTED if data.source else schema.name
    schema = schema.edit({"name": name, "classes": classes, "split_keys": []})
    painted, split = (
        Dataset(schema, np.vstack([dataset.x[kept], points]), y),
        Split.from_parts(parts),
    )
    carries_on = model.history.validated == bool(len(split.validation)) and not new_class
    if not (carries_on and model.history.epochs):
        return Model(project, painted, split).starting_as(model)
    later = Model(project, painted, split, model.preparation)
    _carry_on(model, later)
    return later


def _unused_label(classes: tuple[Label, ...]) -> Label:
    numbers = [each for each in classes if isinstance(each, int | float)]
    if len(numbers) == len(classes):
        return int(max(numbers)) + 1
    names = (f"class {number}" for number in range(len(classes) + 1, 2 * len(classes) + 2))
    return next(name for name in names if name not in classes)


def _carry_on(earlier: Model, later: Model) -> None:
    """Losses on other rows do not compare, so the present epoch is measured again and counts as
    the best so far."""
    timeline, table = earlier.trainer.timeline, earlier.history.table.copy()
    later.network.state[:] = state = earlier.network.state.copy()
    with np.errstate(all="ignore"):
        table[-1] = later.trainer.monitor.figures()
    now = replace(timeline.latest, state=state, loss=table[-1, 0], better=None)
    kept = tuple(
        now if checkpoint.epoch == now.epoch else checkpoint for checkpoint in timeline.kept
    )
    later.trainer.progress.return_to(replace(timeline, kept=kept, latest=now), table)
    marks, mark = earlier.history.marks, Mark(epoch=now.epoch, text="points painted")
    recent = now.epoch - later.project.stopping.epochs / 5  # a stroke lasts many epochs
    marked = any(each.text == mark.text and each.epoch >= recent for each in marks[-1:])
    later.history.marks = marks + [mark] * (not marked)
