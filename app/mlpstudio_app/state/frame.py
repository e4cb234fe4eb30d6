"""One moment of a run. Views draw from this, so they never read what the worker is writing."""

from dataclasses import dataclass

from mlpstudio.arrays import Array
from mlpstudio.model import Model, Results
from mlpstudio.nn.network import Network
from mlpstudio.training.evaluator import Result
from mlpstudio.training.history import Mark, Stop

# Up to this many multiplications, a paused run is measured afresh instead of at its last epoch.
QUICK_TO_MEASURE = 3e8


@dataclass(frozen=True)
class Frame:
    model: Model  # for what training leaves alone: data, preparation and project
    network: Network
    playing: bool
    epoch: float
    epoch_limit: int
    curves: Array  # History.table
    best_epoch: int
    shows_best: bool
    marks: tuple[Mark, ...]
    stop: Stop | None
    results: Results

    @classmethod
    def of(cls, model: Model, playing: bool) -> "Frame":
        model.trainer.measure_start()
        history, cost = model.history, model.network.cost_per_sample
        if playing or len(model.dataset) * cost > QUICK_TO_MEASURE:
            row = history.table[history.best_epoch if model.use_best else -1].tolist()
            results = Results(Result(*row[:2]), Result(*row[2:]) if history.validated else None)
        else:
            results = model.results()
        finished = history.stop_reason == "epoch_limit" and not playing
        return cls(
            model=model,
            network=model.active_network(),
            playing=playing,
            epoch=model.trainer.epoch,
            epoch_limit=history.epochs if finished else model.epoch_limit,
            curves=history.table,
            best_epoch=history.best_epoch,
            shows_best=model.use_best,
            marks=tuple(history.marks),
            stop=None if playing else history.stop,
            results=results,
        )
