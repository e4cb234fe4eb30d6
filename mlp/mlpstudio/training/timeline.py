"""Snapshots of a run, to look back at and to continue from."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.training.settings import TrainingSettings

# Epoch 0, the best and the latest are held even by a network so large that they exceed this.
BUDGET_BYTES = 64 * 1024**2
MAX_KEPT = 1000
OVERHEAD_BYTES = 1500  # the Python objects around one moment's arrays
# An epoch is kept once the run has grown, or the loss has moved, by this share since the last one.
GROWTH, LOSS_MOVE = 0.005, 0.05
# Fresh memory is slow, so larger moments wait longer: 1% of growth per 10 kB, up to this.
MOST_GROWTH = 0.05

RandomState = Mapping[str, Any]


@dataclass(slots=True, eq=False)
class Moment:
    """A run's whole state at the end of an epoch. Nothing may change it, as many share it.

    The trainer makes one every epoch, which `frozen=True` would slow down.
    """

    epoch: int
    loss: float  # on the training rows
    parameters: Array
    settings: TrainingSettings
    optimizer_steps: int
    optimizer_memory: Array
    shuffle_state: RandomState
    dropout_state: RandomState
    waiting_since: int
    better: "Moment | None"  # the best moment before this one, or None if this one beat it

    @property
    def best(self) -> "Moment":
        return self.better or self

    @property
    def nbytes(self) -> int:
        return self.parameters.nbytes + self.optimizer_memory.nbytes + OVERHEAD_BYTES


def with_their_best(moments: Iterable[Moment]) -> list[Moment]:
    """Everything that these moments hold in memory, in order of epoch."""
    held = {one.epoch: one for moment in moments for one in (moment, moment.best)}
    return [held[epoch] for epoch in sorted(held)]


@dataclass(frozen=True, eq=False)
class Timeline:
    """The recorded epochs of a run. It stays as it is while the run goes on."""

    kept: tuple[Moment, ...]
    latest: Moment

    @cached_property
    def moments(self) -> list[Moment]:
        """In order, and always with epoch 0, the best and the latest."""
        held = {moment.epoch: moment for moment in (*self.kept, self.latest.best, self.latest)}
        return [held[epoch] for epoch in sorted(held)]

    @cached_property
    def epochs(self) -> list[int]:
        return [moment.epoch for moment in self.moments]

    @property
    def nbytes(self) -> int:
        return sum(moment.nbytes for moment in with_their_best(self.moments))

    def nearest(self, epoch: float) -> int:
        """The recorded epoch closest to any point of the run."""
        place = bisect_left(self.epochs, epoch)
        return min(self.epochs[max(place - 1, 0) : place + 1], key=lambda e: abs(e - epoch))

    def at(self, epoch: int) -> Moment:
        if self.nearest(epoch) != epoch:
            raise StudioError(
                f"Epoch {epoch} is not recorded; the nearest recorded one is {self.nearest(epoch)}."
            )
        return self.moments[bisect_left(self.epochs, epoch)]

    def parameters_at(self, epoch: int) -> Array:
        return self.at(epoch).parameters.copy()

    def curves(self, indices: Sequence[int]) -> Array:
        """Shape (recorded epochs, indices): the values of these entries of `parameters`."""
        chosen = np.asarray(indices, np.intp)
        return np.array([moment.parameters[chosen] for moment in self.moments])

    def until(self, epoch: int) -> "Timeline":
        return Timeline(tuple(one for one in self.kept if one.epoch <= epoch), self.at(epoch))


class Recorder:
    """Chooses the moments to keep. Only the moments decide, never how the run was paused."""

    def __init__(self, timeline: Timeline, budget: int = BUDGET_BYTES) -> None:
        self.budget = budget
        self.latest = timeline.latest
        self._adopt(list(timeline.kept))
        self._wait_after(self._kept[-1])

    @property
    def first(self) -> Moment:
        return self._kept[0]

    def timeline(self) -> Timeline:
        """Safe on any thread: `latest` is read first, and whatever came since is left out."""
        latest, kept = self.latest, tuple(self._kept)
        while kept[-1].epoch > latest.epoch:
            kept = kept[:-1]
        return Timeline(kept, latest)

    def add(self, moment: Moment) -> None:
        if moment.epoch >= self._due or not self._low <= moment.loss <= self._high:
            self._keep(moment)
        self.latest = moment

    def _keep(self, moment: Moment) -> None:
        size, better = moment.nbytes, moment.better
        self._bytes += size
        if better is not None and better is not self._kept[-1].best:
            self._bytes += better.nbytes
        self._kept.append(moment)
        self._wait_after(moment)
        room = self.budget - 2 * size  # the next epochs bring a new latest, and perhaps a new best
        while len(self._kept) > 1 and (self._bytes > room or len(self._kept) > MAX_KEPT):
            self._adopt(_thinned(self._kept))
            self._wait_after(self._kept[-1])

    def _adopt(self, kept: list[Moment]) -> None:
        self._kept = kept
        self._bytes = sum(moment.nbytes for moment in with_their_best(kept))

    def _wait_after(self, moment: Moment) -> None:
        growth = min(max(moment.nbytes / 1e6, GROWTH), MOST_GROWTH)
        move = max(LOSS_MOVE, 3 * growth)
        self._due = moment.epoch * (1 + growth)
        self._low, self._high = moment.loss * (1 - move), moment.loss * (1 + move)


def _thinned(kept: list[Moment]) -> list[Moment]:
    """Without the quarter of the moments whose neighbours are most alike in time and in loss."""
    if len(kept) == 2:
        return kept[:1]
    epochs = np.array([moment.epoch for moment in kept], float)
    losses = np.nan_to_num([moment.loss for moment in kept]).clip(1e-12, 1e30)
    moves = np.abs(np.diff([epochs, np.log1p(epochs), losses, np.log(losses)]))
    gaps = (moves / (moves.sum(axis=1, keepdims=True) + 1e-300)).sum(axis=0)
    widened = gaps[:-1] + gaps[1:]  # the gap that dropping each inner moment would leave
    dropped: set[int] = set()
    for place in (np.argsort(widened, kind="stable") + 1).tolist():
        if place - 1 not in dropped and place + 1 not in dropped:
            dropped.add(place)
            if len(dropped) >= len(kept) // 4:
                break
    return [moment for place, moment in enumerate(kept) if place not in dropped]
