"""Several optimizers descending one landscape from one start.

They move on the landscape's plane, by the gradient of all its rows. So each path answers to the
very contours that it is drawn on.
"""

from collections.abc import Callable
from functools import cache
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from mlpstudio.analysis.landscape import Extent, Landscape, Probe
from mlpstudio.arrays import Array
from mlpstudio.spec import Spec
from mlpstudio.training.optimizers import OPTIMIZERS, OptimizerKey

MAX_STEPS = 2000
RATES = [float(f"{digit}e{power}") for power in range(-8, 2) for digit in (1, 2, 5)]


class RaceRules(Spec):
    # Each optimizer's learning rate, or None to seek the one that suits it best.
    rates: dict[OptimizerKey, Annotated[float, Field(gt=0, le=RATES[-1])] | None] = Field(
        default={"sgd": None, "momentum": None, "adam": None}, min_length=1
    )
    steps: int = Field(default=100, ge=1, le=MAX_STEPS)
    start: tuple[float, float] | None = None  # None is where the run started


class Lane(NamedTuple):
    """One optimizer's part in a race. Once the numbers overflow, the rest are NaN."""

    optimizer: str
    rate: float
    path: Array  # (steps + 1, 2): the start, then the point after each step
    losses: Array  # at each of those points

    @property
    def diverged(self) -> bool:
        return not self.losses[-1] <= 10 * self.losses[0]

    @property
    def late_loss(self) -> float:
        """The mean over the second half, which one lucky swing cannot win."""
        return float(np.fmin(self.losses[len(self.losses) // 2 :].mean(), np.inf))


class Race(NamedTuple):
    lanes: tuple[Lane, ...]
    lowest: Array  # the best point that any of them reached
    extent: Extent  # holds the paths, apart from wild swings, with a margin


def race(
    landscape: Landscape, report: Callable[[float], object] = lambda share: None, **rules: object
) -> Race:
    """The keywords are the fields of RaceRules. `report` is told the share that is done."""
    checked = RaceRules.checked(rules)
    rates, steps = checked.rates, checked.steps
    point = landscape.path[0] if checked.start is None else np.array(checked.start)
    probe, lanes = landscape.probe(), list[Lane]()

    def reporting(point: Array) -> tuple[float, Array]:
        report(len(lanes) / len(rates))
        return probe(point)

    with np.errstate(all="ignore"):
        for key, rate in rates.items():
            if rate is None:
                lanes.append(_at_best_rate(reporting, key, point, steps))
            else:
                lanes.append(_descend(reporting, key, rate, point, steps))
    points = np.concatenate([lane.path for lane in lanes])
    losses = np.fmin(np.concatenate([lane.losses for lane in lanes]), np.inf)
    calm = points[losses <= 2 * losses[0]]
    low, high = np.fmin.reduce(calm), np.fmax.reduce(calm)
    margin = 0.2 * (high - low).max() or 1
    (left, bottom), (right, top) = (low - margin).tolist(), (high + margin).tolist()
    return Race(tuple(lanes), points[losses.argmin()], ((left, right), (bottom, top)))


def _descend(probe: Probe, key: str, rate: float, start: Array, steps: int) -> Lane:
    point = start.copy()
    optimizer = OPTIMIZERS[key](point)
    path, losses = np.full((steps + 1, 2), np.nan), np.full(steps + 1, np.nan)
    for step in range(steps + 1):
        path[step] = point
        loss, gradient = probe(point)
        if not np.isfinite(loss):
            break
        losses[step] = loss
        optimizer.step(point, gradient, rate)
    return Lane(key, rate, path, losses)


def _at_best_rate(probe: Probe, key: str, start: Array, steps: int) -> Lane:
    """From the optimizer's usual rate, go up or down the ladder while that lowers the loss."""

    @cache
    def lane(rung: int) -> Lane:
        return _descend(probe, key, RATES[rung], start, steps)

    rung = int(np.abs(np.log(RATES) - np.log(OPTIMIZERS[key].usual_rate)).argmin())
    while rung > 0 and lane(rung).diverged:
        rung -= 1
    for way in 1, -1:
        # A gain within rounding is none, or a flat landscape would lead to the ladder's end.
        while rung + way in range(len(RATES)) and (
            lane(rung + way).late_loss < lane(rung).late_loss * (1 - 1e-5)
        ):
            rung += way
    return lane(rung)
