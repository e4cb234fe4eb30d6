"""One instant of a run. Views draw from this, so they never read what the worker is writing."""

from dataclasses import dataclass

from mlpstudio.arrays import Array
from mlpstudio.model import Model, Results
from mlpstudio.nn.network import Network
from mlpstudio.training.checkpoints.timeline import Timeline
from mlpstudio.training.history import Mark, Stop
from mlpstudio.training.measuring.evaluator import Result

# Up to this many multiplications, a paused run is measured afresh instead of at its last epoch.
QUICK_TO_MEASURE = 3e8


@dataclass(frozen=True)
class Frame:
    """`network`, `epoch` and `results` are the cursor's. The rest describes the whole run."""

    model: Model  # for what training leaves alone: data, preparation and project
    network: Network
    playing: bool  # training, or replaying if also `rewound`
    epoch: float
    end: float  # the epoch that training has reached
    rewound: bool  # the cursor is before the end
    epoch_limit: int
    curves: Array  # History.table
    timeline: Timeline
    best_epoch: int
    marks: tuple[Mark, ...]
    stop: Stop | None
    results: Results

    @property
    def shows_best(self) -> bool:
        return self.rewound and self.epoch == self.best_epoch

    @property
    def is_done(self) -> bool:
        """Whether a run has ended, and gone back to its best epoch of its own accord."""
        ended = self.stop is not None and self.stop.reason in ("converged", "epoch_limit")
        at_best = self.epoch == self.best_epoch and not self.playing
        return ended and at_best and self.model.project.stopping.keep_best

    @property
    def sampled(self) -> bool:
        """Whether the training result is the curve's, which rests on a sample of a long table."""
        on_curve = self.results.train == tuple(self.curves[int(self.epoch), :2].tolist())
        return self.model.trainer.monitor.sampled and on_curve

    @classmethod
    def of(cls, model: Model, playing: bool, cursor: int | None = None) -> "Frame":
        """`cursor` is a recorded epoch before the end, or None for the end."""
        model.trainer.measure_start()
        history, timeline, end = model.history, model.trainer.timeline, model.trainer.epoch
        slow = len(model.dataset) * model.network.cost_per_sample > QUICK_TO_MEASURE
        network = model.network.copy(None if cursor is None else timeline.at(cursor).state)
        on_curve = model.project.decision.threshold is None  # the curves know only the usual one
        if playing or (on_curve and (slow or cursor is not None)):
            row = history.table[-1 if cursor is None else cursor].tolist()
            results = Results(Result(*row[:2]), Result(*row[2:]) if history.validated else None)
        else:  # this network's own, like the curves, even if it sits on a committee
            decision = model.decision if model.dataset.classifies else None
            results = Results(*model.trainer.evaluate(network, decision))
        stop = None if playing and cursor is None else history.stop
        reason = stop and stop.reason
        finished = reason == "epoch_limit" or (
            reason == "converged" and model.project.stopping.finish
        )
        return cls(
            model=model,
            network=network,
            playing=playing,
            epoch=end if cursor is None else cursor,
            end=end,
            rewound=cursor is not None,
            epoch_limit=history.epochs if finished else model.epoch_limit,
            curves=history.table,
            timeline=timeline,
            best_epoch=history.best_epoch,
            marks=tuple(history.marks),
            stop=stop,
            results=results,
        )
