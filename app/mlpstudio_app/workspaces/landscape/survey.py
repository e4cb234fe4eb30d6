"""Computing landscapes in the background, coarse first."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from mlpstudio.analysis.landscape import (
    USUAL_SIDE,
    WORK,
    Extent,
    Landscape,
    Relief,
    over_parameters,
    over_run,
)
from mlpstudio.analysis.race import Race, race
from mlpstudio.arrays import Array
from mlpstudio.errors import SettingError
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.state.jobs import Background, Report
from mlpstudio_app.workspaces.landscape.race_card import Entries

LIVE_SIDE = 20  # points each way while the run moves


class Request(NamedTuple):
    frame: Frame
    parameters: tuple[int, int] | None  # None asks for the run's principal directions
    zoom: float
    aspect: float  # the plot's width over its height
    fine: bool
    entries: Entries | None = None  # asks for a race

    def matches(self, other: "Request") -> bool:
        """Whether both ask for the same picture, however finely."""
        alike = (self.parameters, self.zoom, self.entries) == (
            other.parameters,
            other.zoom,
            other.entries,
        )
        return self.frame is other.frame and alike and abs(self.aspect / other.aspect - 1) < 0.04


class View(NamedTuple):
    request: Request
    landscape: Landscape
    extent: Extent
    relief: Relief
    race: Race | None

    @property
    def epoch(self) -> float:
        return self.request.frame.epoch

    @property
    def rewound(self) -> bool:
        return self.request.frame.rewound


def framed(extent: Extent, focus: Array, zoom: float, aspect: float) -> Extent:
    """Equal steps along both axes look equal, so that the gradient meets the contours squarely.
    Zooming in closes on `focus`."""
    spans, shape = np.array(extent), np.array([aspect, 1])
    focus = np.nan_to_num(focus)
    reach = (np.ptp(spans, axis=1) / shape).max() * shape / (2 * zoom)
    middle = focus + (spans.mean(axis=1) - focus) / max(zoom, 1)
    reach = np.maximum(reach, 1e-6 * np.abs(middle).max())  # any closer, and all points are one
    (left, bottom), (right, top) = (middle - reach).tolist(), (middle + reach).tolist()
    return (left, right), (bottom, top)


def _views(request: Request, until: Callable[[], object]) -> Iterator[View]:
    trainer, network = request.frame.model.trainer, request.frame.network
    if request.parameters is None:
        landscape = over_run(trainer, network)
    else:
        work = WORK / 5 if request.entries else WORK  # the map waits for the race
        landscape = over_parameters(trainer, *request.parameters, network, work)
    outcome, extent, focus = None, landscape.extent, landscape.present
    if entries := request.entries:
        outcome = race(landscape, report=lambda _: until(), **dict(entries.rules))
        extent, focus = entries.extent or outcome.extent, outcome.lowest
    extent = framed(extent, focus, request.zoom, request.aspect)
    for relief in landscape.refine(USUAL_SIDE if request.fine else LIVE_SIDE, extent, until):
        if request.fine or relief.done == 1:
            yield View(request, landscape, extent, relief, outcome)


class Survey(QObject):
    found = Signal(object)  # a View
    overflowed = Signal()

    def __init__(self, background: Background, parent: QObject) -> None:
        super().__init__(parent)
        self._background = background

    @property
    def busy(self) -> bool:
        return self._background.busy

    def cancel(self) -> None:
        self._background.cancel()

    def start(self, request: Request) -> None:
        """Each finer view is a job of its own, so the window shows one while the next is made."""
        reports: list[Report] = []
        views = _views(request, until=lambda: reports[-1](0))

        def job(report: Report) -> View | None:
            reports.append(report)
            try:
                with np.errstate(all="ignore"):
                    return next(views)
            except SettingError:  # the extent is not finite
                return None

        def then(outcome: View | None) -> None:
            if outcome is None:
                self.overflowed.emit()
                return
            if outcome.relief.done < 1:
                self._background.start(job, then)
            self.found.emit(outcome)

        self._background.start(job, then)
