"""Checkpoints of a run, to look back at and to continue from."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.errors import StudioError
from mlpstudio.training.settings import TrainingSettings

OVERHEAD_BYTES = 1500  # the Python objects around one checkpoint's arrays
RandomState = Mapping[str, Any]


@dataclass(slots=True, eq=False)
class Checkpoint:
    """A run's whole state at the end of an epoch. Nothing may change it, as many share it.

    The trainer makes one every epoch, which `frozen=True` would slow down.
    """

    epoch: int
    loss: float  # on the training rows
    state: Array  # the network's
    parameter_count: int
    settings: TrainingSettings
    optimizer_steps: int
    optimizer_memory: Array
    shuffle_state: RandomState
    dropout_state: RandomState
    waiting_since: int
    better: "Checkpoint | None" = None  # the best one before this, or None if this one beat it

    @property
    def parameters(self) -> Array:
        return self.state[: self.parameter_count]

    @property
    def best(self) -> "Checkpoint":
        return self.better or self

    @property
    def nbytes(self) -> int:
        return self.state.nbytes + self.optimizer_memory.nbytes + OVERHEAD_BYTES


def with_their_best(checkpoints: Iterable[Checkpoint]) -> list[Checkpoint]:
    """Everything that these checkpoints hold in memory, in order of epoch."""
    held = {one.epoch: one for checkpoint in checkpoints for one in (checkpoint, checkpoint.best)}
    return [held[epoch] for epoch in sorted(held)]


@dataclass(frozen=True, eq=False)
class Timeline:
    """The recorded epochs of a run. It stays as it is while the run goes on."""

    kept: tuple[Checkpoint, ...]
    latest: Checkpoint

    @cached_property
    def checkpoints(self) -> list[Checkpoint]:
        """In order, and always with epoch 0, the best and the latest."""
        held = {
            checkpoint.epoch: checkpoint
            for checkpoint in (*self.kept, self.latest.best, self.latest)
        }
        return [held[epoch] for epoch in sorted(held)]

    @cached_property
    def epochs(self) -> list[int]:
        return [checkpoint.epoch for checkpoint in self.checkpoints]

    @property
    def nbytes(self) -> int:
        return sum(checkpoint.nbytes for checkpoint in with_their_best(self.checkpoints))

    def nearest(self, epoch: float) -> int:
        """The recorded epoch closest to any point of the run."""
        place = bisect_left(self.epochs, epoch)
        return min(self.epochs[max(place - 1, 0) : place + 1], key=lambda e: abs(e - epoch))

    def at(self, epoch: int) -> Checkpoint:
        if self.nearest(epoch) != epoch:
            raise StudioError(
                f"Epoch {epoch} is not recorded; the nearest recorded one is {self.nearest(epoch)}."
            )
        return self.checkpoints[bisect_left(self.epochs, epoch)]

    def parameters_at(self, epoch: int) -> Array:
        return self.at(epoch).parameters.copy()

    def curves(self, indices: Sequence[int]) -> Array:
        """Shape (recorded epochs, indices): the values of these entries of `parameters`."""
        chosen = np.asarray(indices, np.intp)
        return np.array([checkpoint.parameters[chosen] for checkpoint in self.checkpoints])

    def until(self, epoch: int) -> "Timeline":
        return Timeline(tuple(one for one in self.kept if one.epoch <= epoch), self.at(epoch))
