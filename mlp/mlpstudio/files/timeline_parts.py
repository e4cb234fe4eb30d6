"""A timeline as a few arrays with one row for each checkpoint, and back."""

from collections.abc import Mapping, Sequence

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.files.contents import require
from mlpstudio.files.stacked import Arrays, Stacked
from mlpstudio.training.checkpoints.recorder import MAX_KEPT
from mlpstudio.training.checkpoints.timeline import (
    Checkpoint,
    RandomState,
    Timeline,
    with_their_best,
)
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio.training.settings import TrainingSettings

WORD = 2**64


def pack(timeline: Timeline) -> tuple[tuple[TrainingSettings, ...], Arrays]:
    """The settings that the checkpoints refer to, and the arrays."""
    checkpoints, kept = with_their_best(timeline.checkpoints), {one.epoch for one in timeline.kept}
    places: dict[TrainingSettings, int] = {}
    counts = [
        (
            checkpoint.epoch,
            checkpoint.best.epoch,
            checkpoint.optimizer_steps,
            checkpoint.waiting_since,
            places.setdefault(checkpoint.settings, len(places)),
            checkpoint.epoch in kept,
        )
        for checkpoint in checkpoints
    ]
    states = [(_words(one.shuffle_state), _words(one.dropout_state)) for one in checkpoints]
    return tuple(places), {
        "timeline/counts": np.array(counts, np.int64),
        "timeline/parameters": Stacked([checkpoint.state[None] for checkpoint in checkpoints]),
        "timeline/optimizer": Stacked([checkpoint.optimizer_memory for checkpoint in checkpoints]),
        "timeline/random": np.array(states, np.uint64),
    }


def unpack(settings: Sequence[TrainingSettings], arrays: Mapping[str, Array]) -> Timeline:
    counts, parameters, memory, random = (
        arrays[f"timeline/{name}"] for name in ("counts", "parameters", "optimizer", "random")
    )
    count = len(counts)
    require(0 < count <= 2 * MAX_KEPT + 2 and counts.shape == (count, 6), "timeline")
    require(counts.dtype.kind == "i" and counts.min() >= 0, "timeline")
    require(counts[0, 0] == 0 and counts[0, 5] and (np.diff(counts[:, 0]) > 0).all(), "timeline")
    require(parameters.ndim == 2 and len(parameters) == count, "timeline")
    require(memory.ndim == 2 and memory.shape[1] <= parameters.shape[1], "timeline")
    require(random.shape == (count, 2, 6) and random.dtype.kind == "u", "timeline")
    require(random[..., 4].max() <= 1 and random[..., 5].max() < 2**32, "timeline")

    checkpoints: dict[int, Checkpoint] = {}
    kept, used = [], 0
    for row, values, states in zip(counts.tolist(), parameters, random.tolist()):
        epoch, best_epoch, steps, waiting_since, place, is_kept = row
        start, used = used, used + len(OPTIMIZERS[settings[place].optimizer].remembers)
        # Copies, so that thinning the timeline later frees their memory.
        checkpoints[epoch] = Checkpoint(
            epoch,
            float(arrays["history"][epoch, 0]),
            values.copy(),
            memory.shape[1],
            settings[place],
            steps,
            memory[start:used].copy(),
            _state(states[0]),
            _state(states[1]),
            waiting_since,
            None if best_epoch == epoch else checkpoints[best_epoch].best,
        )
        if is_kept:
            kept.append(checkpoints[epoch])
    require(used == len(memory), "timeline")
    return Timeline(tuple(kept), checkpoints[max(checkpoints)])


def _words(state: RandomState) -> tuple[int, ...]:
    wide = state["state"]
    halves = (*divmod(wide["state"], WORD), *divmod(wide["inc"], WORD))
    return (*halves, state["has_uint32"], state["uinteger"])


def _state(words: list[int]) -> RandomState:
    return {
        "bit_generator": "PCG64",
        "state": {"state": words[0] * WORD + words[1], "inc": words[2] * WORD + words[3]},
        "has_uint32": words[4],
        "uinteger": words[5],
    }
