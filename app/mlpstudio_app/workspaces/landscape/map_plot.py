"""The loss as a heat map with contours, under the path of descent."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QPen

from mlpstudio.analysis.contours import contour_segments
from mlpstudio.analysis.landscape import Landscape, Relief
from mlpstudio.arrays import Array
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio_app.plots.items import CURVE_POINTS, Curve, Dots, Marker, Picture
from mlpstudio_app.plots.legend import Entry
from mlpstudio_app.plots.plot import Plot
from mlpstudio_app.theme import pen, theme, translucent
from mlpstudio_app.widgets.text import number
from mlpstudio_app.workspaces.landscape.colour_key import BANDS, Scale, shades
from mlpstudio_app.workspaces.landscape.race_card import ink_of
from mlpstudio_app.workspaces.landscape.survey import View

ARROW, BARB, SHORTEST_ARROW = 80, 12, 9  # pixels
DOTTED_EPOCHS = 100


class MapPlot(Plot):
    landscape: Landscape
    relief: Relief

    def __init__(self) -> None:
        super().__init__("Loss landscape")
        self.picture: Picture = self.add(Picture())
        self.contours = self.add(pg.PlotCurveItem())
        self.ahead, self.path, self.arrow = (self.add(Curve()) for _ in range(3))
        self.steps: Dots = self.add(Dots())
        self.ends: Dots = self.add(Dots())
        self.lanes: dict[str, Curve] = {key: self.add(Curve()) for key in OPTIMIZERS}
        self.runners: Dots = self.add(Dots())
        self.losses = Scale(1, 1)
        self.view: View | None = None

    def clear_map(self) -> None:
        self.view = None
        self.up.setWidth(round(58 * theme.zoom))  # or longer ticks would reshape the map
        for item in self.box.childGroup.childItems():
            item.hide()

    def draw(self, view: View) -> None:
        self.view, self.landscape, self.relief = view, view.landscape, view.relief
        for item in self.box.childGroup.childItems():
            item.setVisible(item in (self.picture, self.contours))
        across, up, loss, _ = view.relief
        self.losses = Scale.of(loss)
        shares = self.losses.shares(loss)
        self.picture.show_pixels(shades(shares), _edges(across), _edges(up))
        self.picture.setOpacity(0.5 if view.race else 1)  # so that coloured paths stand out
        # Points that only repeat their neighbours would make the contours into stairs.
        levels = np.arange(1, BANDS) / BANDS if view.relief.done == 1 else np.zeros(0)
        x, y = contour_segments(across, up, shares, levels).T
        stroke = pen(translucent(theme.colours.text, 0.25), 1 / theme.zoom)
        self.contours.setData(x, y, pen=stroke, connect="pairs", antialias=True)
        self.show_range(*view.extent)
        if view.race is None:
            self._draw_path(view)
            self._draw_arrow(view)
        self.refresh_hover()

    def draw_race(self, step: int) -> None:
        """The paths up to this step."""
        if self.view is None or self.view.race is None:
            return
        lanes = self.view.race.lanes
        for lane in lanes:
            curve, points = self.lanes[lane.optimizer], self._within_reach(lane.path[: step + 1])
            # Every step is drawn, since thinning would hide a zigzag.
            stroke = pen(ink_of(lane.optimizer), 2)
            curve.setData(*points[np.isfinite(lane.path[: step + 1, 0])].T, pen=stroke)
            curve.setSegmentedLineMode("on")
            curve.show()
        going = [lane for lane in lanes if np.isfinite(lane.losses[step])]
        x, y = self._within_reach(
            np.array([lanes[0].path[0], *(one.path[step] for one in going)])
        ).T
        markers = [_markers()[0], *(Marker.of(ink_of(lane.optimizer)) for lane in going)]
        self.runners.place(x, y, markers, np.arange(len(markers)), 13)
        # Each is smaller than the one before, so all can be seen at the same place.
        self.runners.setSize(theme.zoom * np.r_[13, np.linspace(19, 10, len(going))])
        self.runners.show()

    def _draw_path(self, view: View) -> None:
        landscape, (past, future, _), (start, now) = view.landscape, _pens(), _markers()
        epochs, present = np.array(landscape.path_epochs), landscape.present[None]
        parts = (
            (self.path, np.vstack([landscape.path[epochs < view.epoch], present]), past),
            (self.ahead, np.vstack([present, landscape.path[epochs > view.epoch]]), future),
        )
        for curve, points, stroke in parts:
            dotted = min(len(points) - 1, DOTTED_EPOCHS)  # the line must pass through their dots
            rest = np.linspace(dotted, len(points) - 1, min(len(points), CURVE_POINTS) - dotted)
            kept = np.r_[:dotted, rest.astype(int)]
            curve.show_line(*self._within_reach(points[kept]).T, stroke)
        for item in self.path, self.steps, self.ends:
            item.show()
        self.ahead.setVisible(view.rewound)
        # A dot for each epoch shows how long the steps are, while no epoch has been thinned away.
        unbroken = (epochs == np.arange(len(epochs))) & (epochs < min(view.epoch, DOTTED_EPOCHS))
        x, y = self._within_reach(landscape.path[unbroken]).T
        self.steps.place(x, y, [Marker.of(theme.colours.text)], None, 6)
        x, y = self._within_reach(np.vstack([landscape.path[0], present])).T
        self.ends.place(x, y, [start, now], np.arange(2), 13)

    def _within_reach(self, points: Array) -> Array:
        """Qt cannot draw to a point that a diverged run has thrown astronomically far."""
        low, high = np.transpose(self.bounds or ())
        reach = 100 * (high - low)
        nearer: Array = np.nan_to_num(points).clip(low - reach, high + reach)
        return nearer

    def _draw_arrow(self, view: View) -> None:
        """Gradients shrink a thousandfold in a run, so the length follows their square root."""
        (left, right), (bottom, top) = view.extent
        pixel = np.divide((right - left, top - bottom), np.fmax(self.box.size().toTuple(), 1))
        downhill = complex(*(-view.landscape.gradient / pixel))
        steepness = view.relief.steepness(view.landscape.gradient)
        length = ARROW * min(steepness, 1) ** 0.5
        self.arrow.setVisible(bool(length >= SHORTEST_ARROW and 0 < abs(downhill) < np.inf))
        if self.arrow.isVisible():
            tip, barb = length + 0j, min(BARB, length / 3)
            shape = np.array([0, tip, tip - barb * (1 + 0.55j), tip, tip - barb * (1 - 0.55j)])
            shape *= theme.zoom * downhill / abs(downhill)
            points = view.landscape.present + np.column_stack([shape.real, shape.imag]) * pixel
            self.arrow.show_line(*points.T, _pens()[2])

    def epoch_at(self, x: float, y: float) -> int | None:
        if self.view is None:
            return None
        xs, ys = self.landscape.path.T
        at = self.nearest(xs, ys, x, y)
        return None if at is None else self.landscape.path_epochs[at]

    def facts_at(self, x: float, y: float) -> list[str]:
        if self.view is None:
            return []
        landscape, (across, up, loss, _) = self.landscape, self.relief
        names = self.across.column.name, self.up.column.name
        racing = self.view.race is not None
        if (
            not racing
            and self.nearest(landscape.present[:1], landscape.present[1:], x, y) is not None
        ):
            lines = [f"Now: loss {number(landscape.present_loss)}"]
            for name, value, slope in zip(names, landscape.present, landscape.gradient):
                lines.append(f"{name}: {number(value)}, gradient {number(slope, 3)}")
            return lines
        column, row = np.abs(across - x).argmin(), np.abs(up - y).argmin()
        height = float(loss[row, column])
        lines = [f"Loss {number(height)}" if np.isfinite(height) else "The loss overflows"]
        lines += [f"{name}: {number(at)}" for name, at in zip(names, (across[column], up[row]))]
        if racing:
            return [*lines, "Click to start the race here"]
        epoch = self.epoch_at(x, y)
        return lines + ([] if epoch is None else [f"Click to go to epoch {epoch:,}"])

    def key(self) -> list[Entry]:
        (past, future, arrow), (start, now) = _pens(), _markers()
        if self.view and self.view.race:
            keys = [lane.optimizer for lane in self.view.race.lanes]
            lanes = (Entry(OPTIMIZERS[key].title, pen(ink_of(key), 2)) for key in keys)
            return [Entry("start", start), *lanes]
        entries = [Entry("start", start), Entry("path", past), Entry("now", now)]
        entries += [Entry("later", future)] * self.ahead.isVisible()
        if self.arrow.isVisible():
            return [*entries, Entry("downhill: minus the gradient", arrow)]
        return [*entries, Entry("the gradient is almost 0 here")]


def _edges(centres: Array) -> tuple[float, float]:
    half = float(centres[1] - centres[0]) / 2
    return float(centres[0]) - half, float(centres[-1]) + half


def _pens() -> tuple[QPen, QPen, QPen]:
    """For the path so far, the path after the cursor, and the arrow."""
    colours = theme.colours
    return pen(colours.text, 2), pen(colours.muted, 1.3, dashed=True), pen(colours.wrong, 3)


def _markers() -> tuple[Marker, Marker]:
    return Marker.of(theme.colours.text, hollow=True), Marker.of(theme.colours.wrong)
