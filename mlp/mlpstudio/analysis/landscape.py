"""The training loss over a plane through the present parameters."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from mlpstudio.analysis.fewer_rows import Passes, rows_within
from mlpstudio.analysis.trace import locate
from mlpstudio.arrays import Array, random_stream
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.nn.network import Network
from mlpstudio.training.checkpoints.timeline import Timeline
from mlpstudio.training.trainer import Trainer

WORK = 1.5e11  # multiplications for one landscape: a few seconds
USUAL_SIDE, MAX_SIDE = 60, 400
MAX_ROWS = 20_000
MAX_PATH_FOR_DIRECTIONS = 200

Span = tuple[float, float]
Extent = tuple[Span, Span]  # across, then up
Probe = Callable[[Array], tuple[float, Array]]  # from a point to the loss and gradient there


class Relief(NamedTuple):
    across: Array  # evenly spaced, and one of them is the present point's
    up: Array
    loss: Array  # (up, across), without the penalty; infinite or NaN where it overflows
    done: float  # the share of points computed; the others repeat their nearest

    def steepness(self, gradient: Array) -> float:
        """The size of a gradient as a share of the usual slope on this map."""
        with np.errstate(all="ignore"):
            slopes = np.hypot(*np.gradient(self.loss, self.up, self.across))
            usual = slopes[np.isfinite(slopes)]
            return float(np.hypot(*gradient) / (usual.mean() if usual.size else np.nan))


@dataclass(frozen=True)
class Landscape:
    """Make one with `over_parameters` or `over_run`. It works on copies, so any thread may."""

    directions: Array  # (2, parameters), orthonormal
    present: Array  # the present point's two coordinates
    present_loss: float
    gradient: Array  # at the present point, along both directions; descent goes against it
    path: Array  # (recorded epochs, 2): the run's shadow on this plane
    path_epochs: list[int]
    explained: tuple[float, float]  # each direction's share of the path's squared distance
    extent: Extent  # holds the path, with a margin
    rows: int  # fewer than `total_rows` if they were sampled
    total_rows: int
    _passes: Passes

    @property
    def note(self) -> str:
        if self.rows == self.total_rows:
            return ""
        return f"The loss is taken over {self.rows:,} of the {self.total_rows:,} training rows."

    def refine(
        self,
        side: int = USUAL_SIDE,
        extent: Extent | None = None,
        until: Callable[[], object] = lambda: False,
    ) -> Iterator[Relief]:
        """Ever finer reliefs, computing no point twice. It ends early once `until` is true.

        A network too large for `side` points each way, even on a few rows, gets fewer.
        """
        if not 2 <= side <= MAX_SIDE:
            raise SettingError("side", f"it should be from 2 to {MAX_SIDE}, not {side}")
        network = self._passes.network
        most = 2 * WORK / (self.rows * network.cost_per_sample)
        side = min(side, max(int(most**0.5), 9))
        (across, column), (up, row) = (
            _axis(span, at, side) for span, at in zip(extent or self.extent, self.present)
        )
        passes = Passes(network, self._passes.loss_function, self._passes.examples, self.rows)
        # Along two parameters only two entries move, however large the network.
        moving = np.flatnonzero(self.directions.any(axis=0))
        entries = moving if len(moving) == 2 else slice(None)
        centre, (first, second) = network.parameters[entries], self.directions[:, entries]
        steps_across, steps_up = across - self.present[0], up - self.present[1]

        loss, known = np.zeros((side, side)), np.zeros((side, side), bool)
        for stride in 8, 4, 2, 1:
            rows, columns = _nearest(row, stride, side), _nearest(column, stride, side)
            with np.errstate(all="ignore"):
                for i, j in product(np.unique(rows).tolist(), np.unique(columns).tolist()):
                    if until():
                        return
                    if not known[i, j]:
                        moved = centre + steps_across[j] * first + steps_up[i] * second
                        passes.network.parameters[entries] = moved
                        loss[i, j], known[i, j] = passes.loss(), True
            yield Relief(across, up, loss[np.ix_(rows, columns)], float(known.mean()))

    def probe(self) -> Probe:
        """A function that measures any point of the plane, on its own copy of the network."""
        own = self._passes
        passes = Passes(own.network, own.loss_function, own.examples, self.rows)

        def measure(point: Array) -> tuple[float, Array]:
            moved = (point - self.present) @ self.directions
            passes.network.parameters[:] = own.network.parameters + moved
            gradient = self.directions @ passes.gradient()
            return passes.latest_loss(), gradient

        return measure

    def relief(self, side: int = USUAL_SIDE, extent: Extent | None = None) -> Relief:
        *_, finest = self.refine(side, extent)
        return finest


def over_parameters(
    trainer: Trainer, across: int, up: int, network: Network | None = None, work: float = WORK
) -> Landscape:
    """Over two entries of `parameters`, with all others held. Coordinates are their values.

    `network` is the present point. Give a twin, such as a frame's, if the trainer is at work.
    Rows are sampled so that a map costs about `work` multiplications.
    """
    network = (network or trainer.network).copy()
    if locate(network, across) == locate(network, up):
        raise StudioError("A landscape needs two different parameters.")
    directions = np.zeros((2, network.parameters.size))
    directions[0, across] = directions[1, up] = 1
    present = network.parameters[[across, up]].astype(float)
    landscape = _landscape(trainer, trainer.timeline, network, directions, present, 1.0, work)
    return _with_its_bottom(landscape) if len(network.layers) == 1 else landscape


def _with_its_bottom(landscape: Landscape) -> Landscape:
    """If the landscape is a bowl, widen it to hold the bottom, where one Newton step lands."""
    probe, slope = landscape.probe(), landscape.gradient
    with np.errstate(all="ignore"):
        curvature = np.array([probe(landscape.present + step)[1] - slope for step in np.eye(2)])
        if not np.linalg.det(curvature) > 0:
            return landscape
        bottom = landscape.present - np.linalg.solve(curvature, slope)
        if not np.hypot(*probe(bottom)[1]) < 0.01 * np.hypot(*slope):
            return landscape
    margin = 0.25 * np.abs(bottom - landscape.present).max()
    across, up = (
        (min(low, at - margin), max(high, at + margin))
        for (low, high), at in zip(landscape.extent, bottom.tolist())
    )
    return replace(landscape, extent=(across, up))


def over_run(trainer: Trainer, network: Network | None = None) -> Landscape:
    """Over the plane through the present point, at (0, 0), that lies closest to the whole path."""
    network, timeline = (network or trainer.network).copy(), trainer.timeline
    checkpoints = timeline.checkpoints[:: len(timeline.checkpoints) // MAX_PATH_FOR_DIRECTIONS + 1]
    offsets = np.array([one.parameters for one in checkpoints], float) - network.parameters
    offsets = np.nan_to_num(offsets, posinf=0, neginf=0)
    offsets /= np.abs(offsets).max() or 1
    # The small matrix of epochs has the same leading directions as the large one of parameters.
    sizes, mixes = np.linalg.eigh(offsets @ offsets.T)
    leading = [
        mixes[:, -k] @ offsets for k in (1, 2)[: len(sizes)] if sizes[-k] > 1e-12 * sizes[-1]
    ]
    # A run too short to span a plane is given random directions to make one.
    spare = random_stream(0, "weights").normal(size=(2 - len(leading), network.parameters.size))
    directions = np.linalg.qr(np.array([*leading, *spare]).T)[0].T
    # The run starts at the lower left, so the picture does not flip as it grows.
    directions *= np.where(directions @ offsets[0] > 0, -1, 1)[:, None]
    return _landscape(trainer, timeline, network, directions, np.zeros(2), least_reach=None)


def _landscape(
    trainer: Trainer,
    timeline: Timeline,
    network: Network,
    directions: Array,
    present: Array,
    least_reach: float | None,
    work: float = WORK,
) -> Landscape:
    rows = rows_within(network, work / USUAL_SIDE**2, MAX_ROWS)
    passes = Passes(network, trainer.loss_function, trainer.examples, rows)
    path, distance = np.empty((len(timeline.checkpoints), 2)), 0.0
    with np.errstate(all="ignore"):
        for place, checkpoint in enumerate(timeline.checkpoints):
            offset = np.subtract(checkpoint.parameters, network.parameters, dtype=float)
            path[place] = directions @ offset
            distance += offset @ offset
        shares = np.nan_to_num(np.square(path).sum(axis=0) / distance).tolist()
        loss, gradient = passes.loss(), directions @ passes.gradient()
    low, high = np.fmin(np.fmin.reduce(path), 0), np.fmax(np.fmax.reduce(path), 0)
    longest = float((high - low).max())
    reach = np.maximum(0.8 * (high - low), least_reach or 0.3 * longest or 1.0)
    middle = present + (low + high) / 2
    (left, bottom), (right, top) = (middle - reach).tolist(), (middle + reach).tolist()
    return Landscape(
        directions=directions,
        present=present,
        present_loss=loss,
        gradient=gradient,
        path=path + present,
        path_epochs=timeline.epochs,
        explained=(shares[0], shares[1]),
        extent=((left, right), (bottom, top)),
        rows=passes.examples.count,
        total_rows=trainer.examples.count,
        _passes=passes,
    )


def _axis(span: Span, present: float, side: int) -> tuple[Array, int]:
    """Points over `span`, shifted by under half a cell to meet `present`; and which one does."""
    cell = (span[1] - span[0]) / (side - 1)
    if not 0 < cell < np.inf:
        raise SettingError("extent", "each span should run from a number to a larger one")
    place = round((present - span[0]) / cell)
    return present + (np.arange(side) - float(place)) * cell, place


def _nearest(anchor: int, stride: int, side: int) -> Array:
    """For each point of an axis, the nearest of every `stride`th one counted from `anchor`."""
    points = np.arange(side)
    chosen = points[anchor % min(stride, side) :: stride]
    nearest: Array = chosen[np.abs(points[:, None] - chosen).argmin(axis=1)]
    return nearest
