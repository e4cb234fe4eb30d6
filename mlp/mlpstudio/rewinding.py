"""Going back to a recorded epoch."""

from mlpstudio.model import Model


def rewind(model: Model, epoch: int) -> Model:
    """A new model that stands where `model` stood when it had just finished `epoch`, one of
    `model.trainer.timeline.epochs`. Settings and weights changed since are as they were before.

    `model` stays whole, and may be training meanwhile.
    """
    timeline = model.trainer.timeline.until(epoch)
    earlier = model.restarted(model.project.edit({"training": timeline.latest.settings}))
    earlier.committee = model.committee
    if len(model.history):
        earlier.trainer.progress.return_to(timeline, model.history.table)
        earlier.history.marks = [mark for mark in model.history.marks if mark.epoch < epoch]
    return earlier
