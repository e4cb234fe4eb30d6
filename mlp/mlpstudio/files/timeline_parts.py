"""A timeline as a few arrays with one row for each moment, and back."""

from collections.abc import Mapping, Sequence

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.files.contents import require
from mlpstudio.files.stacked import Arrays, Stacked
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio.training.settings import TrainingSettings
from mlpstudio.training.timeline import MAX_KEPT, Moment, RandomState, Timeline, with_their_best

WORD = 2**64


def pack(timeline: Timeline) -> tuple[tuple[TrainingSettings, ...], Arrays]:
    """The settings that the moments refer to, and the arrays."""
    moments, kept = with_their_best(timeline.moments), {one.epoch for one in timeline.kept}
    places: dict[TrainingSettings, int] = {}
    counts = [
        (
            moment.epoch,
            moment.best.epoch,
            moment.optimizer_steps,
            moment.waiting_since,
            places.setdefault(moment.settings, len(places)),
            moment.epoch in kept,
        )
        for moment in moments
    ]
    states = [(_words(one.shuffle_state), _words(one.dropout_state)) for one in moments]
    return tuple(places), {
        "timeline/counts": np.array(counts, np.int64),
        "timeline/parameters": Stacked([moment.parameters[None] for moment in moments]),
        "timeline/optimizer": Stacked([moment.optimizer_memory for moment in moments]),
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
    require(memory.shape[1:] == parameters.shape[1:], "timeline")
    require(random.shape == (count, 2, 6) and random.dtype.kind == "u", "timeline")
    require(random[..., 4].max() <= 1 and random[..., 5].max() < 2**32, "timeline")

    moments: dict[int, Moment] = {}
    kept, used = [], 0
    for row, values, states in zip(counts.tolist(), parameters, random.tolist()):
        epoch, best_epoch, steps, waiting_since, place, is_kept = row
        start, used = used, used + OPTIMIZERS[settings[place].optimizer].memories
        # Copies, so that thinning the timeline later frees their memory.
        moments[epoch] = Moment(
            epoch,
            float(arrays["history"][epoch, 0]),
            values.copy(),
            settings[place],
            steps,
            memory[start:used].copy(),
            _state(states[0]),
            _state(states[1]),
            waiting_since,
            None if best_epoch == epoch else moments[best_epoch].best,
        )
        if is_kept:
            kept.append(moments[epoch])
    require(used == len(memory), "timeline")
    return Timeline(tuple(kept), moments[max(moments)])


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
