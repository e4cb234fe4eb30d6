"""Classes laid out on a plane. Noise moves each point after its class is fixed."""

import math
from typing import ClassVar

import numpy as np

from mlpstudio.arrays import Array, random_stream
from mlpstudio.data.dataset import Dataset, Input, Schema
from mlpstudio.data.source import SOURCES, Source

# The ideal answers divide by the noise, so a noise of zero is taken as this.
SHARPEST = 1e-3


class Pattern(Source):
    @property
    def classes(self) -> int:
        return self.settings.classes if "classes" in self.adjustable else 2

    def _dataset(self, x: Array, y: Array) -> Dataset:
        inputs, classes = (Input(name="x1"), Input(name="x2")), tuple(range(self.classes))
        schema = Schema(name=self.title, inputs=inputs, targets=("class",), classes=classes)
        return Dataset(schema, x, y)


class Gate(Pattern):
    """The four rows of a truth table, unscaled as in a textbook."""

    truth: ClassVar[tuple[int, ...]]
    start: ClassVar = {
        "hidden": (),
        "optimizer": "sgd",
        "learning_rate": 0.5,
        "batch_size": 1,
        "epochs": 40,
        "validation_share": 0,
        "scale": False,
    }

    def make(self) -> Dataset:
        return self._dataset(np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]]), np.array(self.truth))


@SOURCES.register
class And(Gate):
    """The four points of logical and, which one neuron can separate."""

    key, title, truth = "and", "AND", (0, 0, 0, 1)


@SOURCES.register
class Or(Gate):
    """The four points of logical or, which one neuron can separate."""

    key, title, truth = "or", "OR", (0, 1, 1, 1)


@SOURCES.register
class Xor(Gate):
    """The four points of exclusive or, which no straight line can separate."""

    key, title, truth = "xor", "XOR", (0, 1, 1, 0)
    start: ClassVar = Gate.start | {
        "hidden": (6,),
        "optimizer": "adam",
        "learning_rate": 0.02,
        "batch_size": None,
        "epochs": 300,
    }


class Board(Pattern):
    """Points spread evenly over a square of alternating cells."""

    cells: ClassVar[int]
    half_side = 4.0

    def make(self) -> Dataset:
        random = random_stream(self.settings.seed, "data")
        position = random.random((self.settings.rows, 2))
        y = (position * self.cells).astype(np.int64).sum(axis=1) % 2
        x = (2 * position - 1) * self.half_side
        return self._dataset(x + random.normal(0, self.settings.noise, x.shape), y)

    def ideal(self, x: Array) -> Array:
        edges = np.linspace(-self.half_side, self.half_side, self.cells + 1)
        reach = (edges - x[:, :, None]) / (max(self.settings.noise, SHARPEST) * math.sqrt(2))
        came_from = np.diff(np.vectorize(math.erf)(reach)) + 1e-300  # (rows, axis, stripe)
        evenness = came_from @ (-1.0) ** np.arange(self.cells) / came_from.sum(axis=2)
        even = (1 + evenness.prod(axis=1)) / 2
        return np.column_stack([even, 1 - even])


@SOURCES.register
class Quadrants(Board):
    """XOR as a cloud of points: opposite quadrants share a class."""

    key, title, cells = "quadrants", "Quadrants", 2
    adjustable: ClassVar = {"rows": 400, "noise": 0.15}
    start: ClassVar = {"hidden": (8, 4), "epochs": 100}


class Curves(Pattern):
    """Each class is scattered along its own curve."""

    spread: ClassVar[float] = 0.0  # the scatter that remains without noise

    def curve(self, along: Array, label: Array) -> Array:
        """The points x1 + i·x2 at positions `along`, from 0 to 1, of these classes' curves."""
        raise NotImplementedError

    @property
    def _scatter(self) -> float:
        return math.hypot(self.spread, self.settings.noise)

    def make(self) -> Dataset:
        random = random_stream(self.settings.seed, "data")
        y = np.arange(self.settings.rows, dtype=np.int64) % self.classes
        points = self.curve(random.random(len(y)), y)
        x = np.column_stack([points.real, points.imag])
        return self._dataset(x + random.normal(0, self._scatter, x.shape), y)

    def ideal(self, x: Array) -> Array:
        along = (np.arange(200) + 0.5) / 200
        points = self.curve(along, np.arange(self.classes)[:, None])
        distance = np.abs((x[:, 0] + 1j * x[:, 1])[:, None, None] - points)  # (rows, class, along)
        log_density = -0.5 * (distance / max(self._scatter, SHARPEST)) ** 2
        density = np.exp(log_density - log_density.max(axis=(1, 2), keepdims=True)).sum(axis=2)
        probabilities: Array = density / density.sum(axis=1, keepdims=True)
        return probabilities

    def _turn(self, turns: Array) -> Array:
        direction: Array = np.exp(2j * np.pi * turns)
        return direction


@SOURCES.register
class Blobs(Curves):
    """Round clouds that straight lines can separate."""

    key, title, spread = "blobs", "Blobs", 0.5
    adjustable: ClassVar = {"rows": 300, "noise": 0.7, "classes": 3}
    start: ClassVar = {"hidden": (4,), "epochs": 60}

    def curve(self, along: Array, label: Array) -> Array:
        return 2.8 * self._turn(label / self.classes + 1 / 8) * np.ones_like(along)


@SOURCES.register
class Circles(Curves):
    """Rings, one inside the other."""

    key, title, spread = "circles", "Circles", 0.1
    adjustable: ClassVar = {"rows": 400, "noise": 0.4, "classes": 2}
    start: ClassVar = {"hidden": (6, 4), "epochs": 100}

    def curve(self, along: Array, label: Array) -> Array:
        points: Array = 4.2 * (label + 0.5) / (self.classes - 0.5) * self._turn(along)
        return points


@SOURCES.register
class Moons(Curves):
    """Two crescents that reach into each other."""

    key, title = "moons", "Moons"
    adjustable: ClassVar = {"rows": 400, "noise": 0.45}
    start: ClassVar = {"hidden": (6, 4), "epochs": 150}

    def curve(self, along: Array, label: Array) -> Array:
        points: Array = (1 - 2 * label) * (3 * self._turn(along / 2) - 1.5 - 0.75j)
        return points


@SOURCES.register
class Spiral(Curves):
    """Arms that wind around each other: hard for a small network."""

    key, title = "spiral", "Spiral"
    adjustable: ClassVar = {"rows": 600, "noise": 0.15, "classes": 2}
    start: ClassVar = {"hidden": (12, 12), "epochs": 300}

    def curve(self, along: Array, label: Array) -> Array:
        outward = np.sqrt(0.01 + 0.99 * along)  # evens out the spacing of points along an arm
        points: Array = 5 * outward * self._turn((3 * outward + label) / self.classes)
        return points


@SOURCES.register
class Checkerboard(Board):
    """Sixteen alternating squares."""

    key, title, cells = "checkerboard", "Checkerboard", 4
    adjustable: ClassVar = {"rows": 1000, "noise": 0.05}
    start: ClassVar = {"hidden": (16, 12), "epochs": 300}
