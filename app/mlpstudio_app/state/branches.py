"""The runs that were left behind by training on from an earlier epoch."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from mlpstudio.files.contents import Contents, SideRun
from mlpstudio.training.optimizers import OPTIMIZERS

MAX_ABANDONED = 5
BUDGET_BYTES = 192 * 1024**2  # of recorded epochs; the newest run is kept whatever its size
WHOLE_RUN = "The whole run"

Runs = tuple[SideRun, ...]


def abandoned(runs: Iterable[SideRun]) -> Runs:
    return tuple(run for run in runs if run.kind == "abandoned")


def with_abandoned(runs: Iterable[SideRun], wanted: Runs) -> Runs:
    return (*(run for run in runs if run.kind != "abandoned"), *wanted)


def leaving(contents: Contents, earlier: Runs) -> Runs:
    """`earlier` and one more, without the oldest if they are too many or too large."""
    if contents.epoch == 0:
        return earlier
    settings = contents.timeline.latest.settings
    optimizer = OPTIMIZERS[settings.optimizer].title
    name = f"{optimizer} at rate {settings.learning_rate:g}, to epoch {int(contents.epoch):,}"
    runs = (*earlier, SideRun("abandoned", name, contents))[-MAX_ABANDONED:]
    while len(runs) > 1 and sum(run.contents.timeline.nbytes for run in runs) > BUDGET_BYTES:
        runs = runs[1:]
    return runs


def saved_at_cursor(shown: Contents, whole: Contents) -> Contents:
    """The file's own network is the one on show, so that every program that reads the file
    predicts as the window does. The later epochs travel beside it."""
    rest = SideRun("abandoned", WHOLE_RUN, replace(whole, side_runs=(), attachments={}))
    return replace(shown, side_runs=(*whole.side_runs, rest), attachments=whole.attachments)


def opened_at_cursor(contents: Contents) -> tuple[Contents, int | None]:
    """The reverse of `saved_at_cursor`, unless the network has been changed since."""
    if contents.side_runs and contents.side_runs[-1][:2] == ("abandoned", WHOLE_RUN):
        whole, epoch = contents.side_runs[-1].contents, int(contents.epoch)
        if (
            whole.manifest.project == contents.manifest.project
            and contents.epoch in whole.timeline.epochs
            and contents.epoch < whole.epoch
            and np.array_equal(whole.timeline.at(epoch).state, contents.arrays["parameters"])
        ):
            others = contents.side_runs[:-1]
            return replace(whole, side_runs=others, attachments=contents.attachments), epoch
    return contents, None
