"""Which epochs a timeline keeps, so that a run of any length fits in a fixed amount of memory."""

import numpy as np

from mlpstudio.training.checkpoints.timeline import Checkpoint, Timeline, with_their_best

# Epoch 0, the best and the latest are held even by a network so large that they exceed this.
BUDGET_BYTES = 64 * 1024**2
MAX_KEPT = 1000
# An epoch is kept once the run has grown, or the loss has moved, by this share since the last one.
GROWTH, LOSS_MOVE = 0.005, 0.05
# Fresh memory is slow, so larger checkpoints wait longer: 1% of growth per 10 kB, up to this.
MOST_GROWTH = 0.05


class Recorder:
    """Chooses the checkpoints to keep. Only they decide, never how the run was paused."""

    def __init__(self, timeline: Timeline, budget: int = BUDGET_BYTES) -> None:
        self.budget = budget
        self.latest = timeline.latest
        self._adopt(list(timeline.kept))
        self._wait_after(self._kept[-1])

    @property
    def first(self) -> Checkpoint:
        return self._kept[0]

    def timeline(self) -> Timeline:
        """Safe on any thread: `latest` is read first, and whatever came since is left out."""
        latest, kept = self.latest, tuple(self._kept)
        while kept[-1].epoch > latest.epoch:
            kept = kept[:-1]
        return Timeline(kept, latest)

    def add(self, checkpoint: Checkpoint) -> None:
        if checkpoint.epoch >= self._due or not self._low <= checkpoint.loss <= self._high:
            self._keep(checkpoint)
        self.latest = checkpoint

    def _keep(self, checkpoint: Checkpoint) -> None:
        size, better = checkpoint.nbytes, checkpoint.better
        self._bytes += size
        if better is not None and better is not self._kept[-1].best:
            self._bytes += better.nbytes
        self._kept.append(checkpoint)
        self._wait_after(checkpoint)
        room = self.budget - 2 * size  # the next epochs bring a new latest, and perhaps a new best
        while len(self._kept) > 1 and (self._bytes > room or len(self._kept) > MAX_KEPT):
            self._adopt(_thinned(self._kept))
            self._wait_after(self._kept[-1])

    def _adopt(self, kept: list[Checkpoint]) -> None:
        self._kept = kept
        self._bytes = sum(checkpoint.nbytes for checkpoint in with_their_best(kept))

    def _wait_after(self, checkpoint: Checkpoint) -> None:
        growth = min(max(checkpoint.nbytes / 1e6, GROWTH), MOST_GROWTH)
        move = max(LOSS_MOVE, 3 * growth)
        self._due = checkpoint.epoch * (1 + growth)
        self._low, self._high = checkpoint.loss * (1 - move), checkpoint.loss * (1 + move)


def _thinned(kept: list[Checkpoint]) -> list[Checkpoint]:
    """Without the quarter whose neighbours are most alike in time and in loss."""
    if len(kept) == 2:
        return kept[:1]
    epochs = np.array([checkpoint.epoch for checkpoint in kept], float)
    losses = np.nan_to_num([checkpoint.loss for checkpoint in kept]).clip(1e-12, 1e30)
    moves = np.abs(np.diff([epochs, np.log1p(epochs), losses, np.log(losses)]))
    gaps = (moves / (moves.sum(axis=1, keepdims=True) + 1e-300)).sum(axis=0)
    widened = gaps[:-1] + gaps[1:]  # the gap that dropping each inner checkpoint would leave
    dropped: set[int] = set()
    for place in (np.argsort(widened, kind="stable") + 1).tolist():
        if place - 1 not in dropped and place + 1 not in dropped:
            dropped.add(place)
            if len(dropped) >= len(kept) // 4:
                break
    return [checkpoint for place, checkpoint in enumerate(kept) if place not in dropped]
