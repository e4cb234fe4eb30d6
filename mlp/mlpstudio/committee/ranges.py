"""A range around each predicted number that holds about 90% of new rows.

The members' disagreement alone would be far too narrow, since they all miss the same noise. So a
small network learns how large the errors are in each region, and errors that it has not seen set
the multiple of that size which holds 90% (split conformal prediction, with normalised errors).
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from mlpstudio.arrays import Array, random_stream
from mlpstudio.nn.layer import Layer
from mlpstudio.nn.network import Network
from mlpstudio.training.trainer import Trainer

COVERAGE = 0.9
DEVIATIONS = 1.645  # hold that share of a normal distribution
FEWEST_ERRORS = 9  # the largest of nine errors is above a new one nine times in ten
ENOUGH_ERRORS = 200  # to find the multiple to within about two points of coverage
MOST_ERRORS = 4000
SPARSENESS = 0.03  # the L1 penalty, as few inputs bear on the noise
UNITS, STEPS, BATCH = 32, 600, 64


class Errors(NamedTuple):
    """Of answers for rows that were not trained on, in the network's own units."""

    features: Array
    outputs: Array
    sizes: Array  # |target − output|

    def at(self, rows: Array | slice) -> "Errors":
        return Errors(*(each[rows] for each in self))

    @classmethod
    def joined(cls, *several: "Errors") -> "Errors":
        return cls(*map(np.vstack, zip(*several)))


@dataclass(frozen=True, eq=False)
class Ranges:
    network: Network  # from features and outputs to the logarithm of half the range

    @classmethod
    def blank(cls, features: int, targets: int) -> Self:
        layers = [Layer(UNITS, "tanh"), Layer(targets, initializer="zeros")]
        return cls(Network(features + targets, layers))

    @classmethod
    def fit(cls, stopping: Errors, judging: Errors) -> Self | None:
        """`stopping` are the members' errors on their own folds, and `judging` the committee's on
        the validation rows. None if they are too few to tell."""
        stopping = stopping.at(random_stream(0, "split").permutation(len(stopping.sizes)))
        cut = len(stopping.sizes) // 4
        spare, known = stopping.at(slice(cut)), stopping.at(slice(cut, None))
        if len(judging.sizes) < ENOUGH_ERRORS:
            judging = Errors.joined(judging, spare)
        if len(judging.sizes) < FEWEST_ERRORS:
            return None
        ranges = cls.blank(judging.features.shape[1], judging.sizes.shape[1])
        if cut >= FEWEST_ERRORS:
            ranges._learn_sizes(known, spare)
        multiples = np.sort(judging.sizes / ranges._sizes(judging.features, judging.outputs), 0)
        multiple = multiples[math.ceil(COVERAGE * (len(multiples) + 1)) - 1]
        ranges.network.layers[-1].biases += np.log(np.maximum(multiple, 1e-30))
        return ranges

    def _learn_sizes(self, known: Errors, spare: Errors) -> None:
        """From one size everywhere, for as long as that improves on the `spare` errors."""
        usual = np.maximum(known.sizes.mean(axis=0), 1e-30)

        def examples(errors: Errors) -> tuple[Array, Array]:
            # Logarithms, so that quiet regions count as much as noisy ones.
            return _inputs(errors.features, errors.outputs), np.log(errors.sizes / usual + 0.02)

        x, y = examples(known)
        self.network.layers[-1].biases = y.mean(axis=0)
        trainer = Trainer(
            self.network,
            x,
            y,
            validation=examples(spare),
            optimizer="adam",
            learning_rate=0.01,
            batch_size=BATCH,
            l1=SPARSENESS / math.sqrt(len(x)),
        )
        epochs = min(STEPS // math.ceil(len(x) / BATCH), 100)
        trainer.change(schedule="cosine", schedule_epochs=epochs)
        trainer.fit(epochs)
        self.network.state[:] = trainer.best_network().state

    def _sizes(self, features: Array, outputs: Array) -> Array:
        sizes: Array = np.exp(self.network.copy(dtype=float).predict(_inputs(features, outputs)))
        return sizes

    def ends(self, features: Array, outputs: Array) -> tuple[Array, Array]:
        """`outputs` is (members, rows, targets). Far from the data the members part ways, and
        the range is then at least as wide as their disagreement."""
        mean = outputs.mean(axis=0)
        half = np.maximum(self._sizes(features, mean), DEVIATIONS * outputs.std(axis=0))
        return mean - half, mean + half


def _inputs(features: Array, outputs: Array) -> Array:
    return np.hstack([features, outputs])
