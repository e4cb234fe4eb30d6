"""Regression data: a known function of the inputs, plus noise on the target."""

from typing import ClassVar

import numpy as np

from mlpstudio.arrays import Array, random_stream
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.source import SOURCES, Source


class Function(Source):
    inputs: ClassVar[int]

    def value(self, *inputs: Array) -> Array:
        raise NotImplementedError

    def sample(self, random: np.random.Generator, rows: int) -> Array:
        return random.uniform(-5, 5, (rows, self.inputs))

    def ideal(self, x: Array) -> Array:
        return self.value(*x.T)[:, None]

    def make(self) -> Dataset:
        random = random_stream(self.settings.seed, "data")
        x = self.sample(random, self.settings.rows)
        y = self.ideal(x) + random.normal(0, self.settings.noise, (len(x), 1))
        return Dataset.from_arrays(x, y, classify=False, name=self.title)


@SOURCES.register
class Sine(Function):
    """Regression on one input: y = 2 sin x."""

    key, title, inputs = "sine", "Sine", 1
    adjustable: ClassVar = {"rows": 240, "noise": 0.25}
    start: ClassVar = {"hidden": (8, 6), "epochs": 200}

    def value(self, *inputs: Array) -> Array:
        return 2 * np.sin(inputs[0])


@SOURCES.register
class Step(Function):
    """Regression on one input: a sudden jump from −2 to 2."""

    key, title, inputs = "step", "Step", 1
    adjustable: ClassVar = {"rows": 240, "noise": 0.25}
    start: ClassVar = {"hidden": (4, 4), "epochs": 200}

    def value(self, *inputs: Array) -> Array:
        return np.where(inputs[0] > 0, 2.0, -2.0)


@SOURCES.register
class Valley(Function):
    """Regression on one input: y = 0.5 x + 3. All x are far from 0, so slope and bias can make up
    for each other, and the loss is a long, narrow valley."""

    key, title, inputs = "valley", "Narrow valley", 1
    adjustable: ClassVar = {"rows": 40, "noise": 0.1}
    start: ClassVar = {
        "hidden": (),
        "optimizer": "sgd",
        "learning_rate": 0.1,
        "batch_size": None,
        "epochs": 300,
        "validation_share": 0,
        "scale": False,
    }

    def sample(self, random: np.random.Generator, rows: int) -> Array:
        # One from each stretch, so that the valley is as steep under every seed.
        return (1 + 3.5 * (np.arange(rows) + random.random(rows)) / rows)[:, None]

    def value(self, *inputs: Array) -> Array:
        return 0.5 * inputs[0] + 3


@SOURCES.register
class Plane(Function):
    """Regression on two inputs: a flat slope, y = 0.5 x1 + 0.3 x2."""

    key, title, inputs = "plane", "Plane", 2
    adjustable: ClassVar = {"rows": 400, "noise": 0.25}
    start: ClassVar = {"hidden": (4,), "epochs": 60}

    def value(self, *inputs: Array) -> Array:
        return 0.5 * inputs[0] + 0.3 * inputs[1]


@SOURCES.register
class Peaks(Function):
    """Regression on two inputs: two hills and two hollows."""

    key, title, inputs = "peaks", "Peaks", 2
    adjustable: ClassVar = {"rows": 800, "noise": 0.2}
    start: ClassVar = {"hidden": (12, 8), "epochs": 200}
    bumps = ((2.2, 2.2, 4.0), (-2.5, -2.0, 3.0), (-2.0, 2.5, -3.5), (2.0, -2.5, -2.5))

    def value(self, *inputs: Array) -> Array:
        x1, x2 = inputs
        heights = [
            top * np.exp(-((x1 - at1) ** 2 + (x2 - at2) ** 2) / 4) for at1, at2, top in self.bumps
        ]
        total: Array = np.sum(heights, axis=0)
        return total


@SOURCES.register
class ThreeInputs(Function):
    """Regression on three inputs: y = x1 + 10 sin²(x2) + 10 x3, whose fast ripple is hard."""

    key, title, inputs = "three_inputs", "Three inputs", 3
    adjustable: ClassVar = {"rows": 1000, "noise": 1.0}
    start: ClassVar = {"hidden": (8,), "activation": "relu", "epochs": 60}

    def sample(self, random: np.random.Generator, rows: int) -> Array:
        return np.column_stack(
            [random.uniform(-10, 10, rows), random.normal(0, 10, rows), random.exponential(1, rows)]
        )

    def value(self, *inputs: Array) -> Array:
        x1, x2, x3 = inputs
        total: Array = x1 + 10 * np.sin(x2) ** 2 + 10 * x3
        return total
