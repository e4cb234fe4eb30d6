"""What a report is made from."""

from typing import NamedTuple

from mlpstudio.model import Model
from mlpstudio.rewinding import rewind


class Subject(NamedTuple):
    name: str
    run: Model  # the whole run, for its curves and findings
    shown: Model  # standing at the epoch whose weights are described

    @classmethod
    def of(cls, name: str, run: Model, epoch: int | None = None) -> "Subject":
        """By default the end of the run. Batches of an unfinished epoch are left out, since
        no command could stop among them, unless that would lose a change made since."""
        run.trainer.measure_start()
        last = run.history.epochs
        if epoch is None and run.trainer.epoch > last:
            changed = any(mark.epoch == last for mark in run.history.marks)
            epoch = None if changed else last
        if epoch is None:
            return cls(name, run, run)
        return cls(name, run, rewind(run, epoch))


class Figure(NamedTuple):
    kind: str  # "network", "answers" or "loss"
    title: str
    svg: bytes


class Reproduction(NamedTuple):
    command: str
    exact: bool  # whether it gives the very same weights
    remarks: list[str]
