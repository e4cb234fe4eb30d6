"""The faint change to a picture that turns the network's answer into a chosen class."""

from bisect import bisect_left
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mlpstudio.analysis.pictures.evidence import Evidence, class_index, pixels_of
from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Label
from mlpstudio.errors import SettingError
from mlpstudio.model import Model
from mlpstudio.nn.network import Network

STRENGTHS = np.linspace(0, 0.4, 81).round(3).tolist()  # those that are tried, in order
STEPS = 10


class Fooling(NamedTuple):
    picture: Array  # the original plus the change, shaped as the data set's pictures are
    change: Array
    strength: float  # no value has changed by more than this share of the way from black to white
    answer: Label  # for the changed picture
    probabilities: Array
    fooled: bool  # whether that is the class asked for


def fool(
    model: Model,
    picture: Any,
    into: Label,
    strength: float | None = None,
    network: Network | None = None,
) -> Fooling:
    """Gradient ascent on the pixels instead of descent on the weights. Without a `strength`, it
    takes the weakest that works, or else the strongest that was tried."""
    if strength is not None and not 0 <= strength <= 1:
        raise SettingError("strength", "it runs from 0 to 1")
    network, dataset = network or model.active_network(), model.dataset
    evidence, wanted = Evidence(model, network), class_index(model, into)
    row, (low, high) = pixels_of(model, picture)[None], dataset.pixel_range

    @cache
    def attempt(strength: float) -> Fooling:
        reach, changed = strength * (high - low), row
        least = np.minimum(np.maximum(row - reach, low), row)
        most = np.maximum(np.minimum(row + reach, high), row)
        for step in np.linspace(0.6, 0.1, STEPS) * reach:
            slopes = np.nan_to_num(evidence.of(changed, wanted)[1])
            changed = np.clip(changed + step * np.sign(slopes), least, most)
        answers, shape = model.answers(changed, network), dataset.schema.image_shape or ()
        chosen = int(model.decision.choose(answers)[0])
        pictures = changed.reshape(shape), (changed - row).reshape(shape)
        return Fooling(
            *pictures, strength, dataset.schema.classes[chosen], answers[0], chosen == wanted
        )

    if strength is None:
        weakest = bisect_left(STRENGTHS[:-1], True, key=lambda each: attempt(each).fooled)
        strength = STRENGTHS[weakest]
    return attempt(strength)
