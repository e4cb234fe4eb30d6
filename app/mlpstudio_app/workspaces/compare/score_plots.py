"""The variants' scores: every run as a dot, or two settings as a heat map."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Signal

from mlpstudio.comparison import Comparison
from mlpstudio.comparison.standings import Standing
from mlpstudio.comparison.tables import heat_map
from mlpstudio.comparison.variables import VARIABLES, value_text
from mlpstudio.plurals import counted
from mlpstudio.scores import bounds, is_error, is_share, metric_title, score_text
from mlpstudio_app.plots.captions import Caption, Captions
from mlpstudio_app.plots.items import SYMBOLS, Curve, Dots, Marker, Picture
from mlpstudio_app.plots.legend import Entry
from mlpstudio_app.plots.plot import Plot, padded
from mlpstudio_app.plots.shading import fading
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.text import number, shortened
from mlpstudio_app.workspaces.compare.curves import ink

MAX_DOTS = 2000
SHAPES = [symbol for symbol in SYMBOLS if symbol != "d"]  # a diamond is the mean


def short_name(standing: Standing) -> str:
    return ", ".join(map(value_text, standing.settings.values())) or standing.label


def margin_text(margin: float, metric: str) -> str:
    if not np.isfinite(margin):
        return "–"
    return f"± {100 * margin:.1f}" if is_share(metric) else f"± {number(margin, 2)}"


def run_name(comparison: Comparison, run: int) -> str:
    plan = comparison.plan
    _, seed, fold = plan.place(run)
    if fold is None:
        return f"seed {seed}"
    return f"fold {fold + 1}" + f", seed {seed}" * (plan.seeds > 1)


def standing_facts(standing: Standing, metric: str) -> list[str]:
    mean, margin = standing.score
    facts = [standing.label]
    if np.isfinite(mean):
        interval = f" {margin_text(margin, metric)}" * bool(np.isfinite(margin))
        facts.append(f"mean {metric_title(metric, False)} {score_text(mean, metric)}{interval}")
    return [*facts, f"{counted(len(standing.runs), 'run')}, {standing.failures or 'none'} failed"]


class DotPlot(Plot):
    picked = Signal(int, object)  # a variant, and perhaps one of its runs
    comparison: Comparison

    def __init__(self) -> None:
        super().__init__("Scores")
        self.shown: Sequence[Standing] = ()
        self.runs: list[int] = []
        self._stripe: Picture = self.add(Picture(smooth=False))
        self.dots: Dots = self.add(Dots())
        self.intervals: Curve = self.add(Curve())
        self.means: Dots = self.add(Dots())
        self._ring: Dots = self.add(Dots())
        self.captions: Captions = self.add(Captions())
        self.across.setGrid(60)
        self.clicked.connect(self._pick)

    def show_standings(
        self, comparison: Comparison, shown: Sequence[Standing], variant: int, run: int | None
    ) -> None:
        """The first is at the top. `variant` and `run` are the selection."""
        self.comparison, self.shown, metric = comparison, shown, comparison.metric
        colours, repeats = theme.colours, comparison.plan.repeats
        self.across.describe(metric_title(metric, False), percent=is_share(metric))
        self.up.describe(", ".join(VARIABLES[key].title for key in shown[0].settings).lower())
        self.up.setTicks([[(-at, shortened(short_name(one), 26)) for at, one in enumerate(shown)]])
        scored = [(at, each) for at, one in enumerate(shown) for each in one.runs]
        scored = [(at, each) for at, each in scored if np.isfinite(each.score)]
        scored = scored[:: len(scored) // MAX_DOTS + 1]
        self.runs = [each.run for _, each in scored]
        line = np.array([at for at, _ in scored], int)
        x = np.array([each.score for _, each in scored])
        # Paired runs lie at the same height in every row, and equal scores stay apart.
        y = 0.32 - line - 0.4 * (np.array(self.runs) % repeats + 0.5) / repeats
        means, margins = np.array([one.score for one in shown]).T
        ends = np.clip([means - margins, means + margins], *bounds(metric))
        low, high = padded(np.r_[x, ends.ravel()] if len(x) and np.ptp(x) else np.r_[x, x - 0.02])
        low -= 0.2 * (high - low) * any(one.failures for one in shown)  # room to say so
        self.show_range((low, high), (0.5 - len(shown), 0.5))

        markers = [Marker.of(ink(at), SHAPES[at % len(SHAPES)]) for at in range(len(shown))]
        self.dots.place(x, y, markers, line, 10 if len(shown) <= 6 and repeats <= 25 else 7)
        level = -0.25 - np.arange(len(shown))
        gaps = np.full(len(shown), np.nan)
        self.intervals.show_line(
            np.c_[ends.T, gaps].ravel(), level.repeat(3), pen(colours.text, 1.6)
        )
        known = np.isfinite(means)
        self.means.place(means[known], level[known], [self._mean_marker()], None, 12)
        chosen = np.array([each == run for each in self.runs], bool)
        self._ring.place(x[chosen], y[chosen], [Marker.ring()], None, 17)
        stripes = np.array([[one.variant == variant] for one in reversed(shown)], float)
        pixels = fading(stripes, colours.card, colours.accent, 0.07)
        self._stripe.show_pixels(pixels, (low, high), (0.5 - len(shown), 0.5))
        self.captions.show_captions(
            [
                Caption(0.91 * low + 0.09 * high, -at, f"{one.failures} failed", colours.wrong)
                for at, one in enumerate(shown)
                if one.failures
            ]
        )
        self.refresh_hover()

    def _mean_marker(self) -> Marker:
        return Marker.of(theme.colours.text, "d")

    def key(self) -> list[Entry]:
        return [
            Entry("one run", Marker.of(theme.colours.training)),
            Entry("mean", self._mean_marker()),
            Entry("95% interval of the mean", pen(theme.colours.text, 1.6)),
        ]

    def _at(self, x: float, y: float) -> tuple[Standing, int | None]:
        dot = self.nearest(self.dots.data["x"], self.dots.data["y"], x, y)
        standing = self.shown[min(max(round(-y), 0), len(self.shown) - 1)]
        run = None if dot is None else self.runs[dot]
        return standing, run if run in self.comparison.plan.runs_of(standing.variant) else None

    def _pick(self, x: float, y: float) -> None:
        standing, run = self._at(x, y)
        self.picked.emit(standing.variant, run)

    def facts_at(self, x: float, y: float) -> list[str]:
        (standing, run), metric = self._at(x, y), self.comparison.metric
        if run is None:
            return standing_facts(standing, metric)
        result = self.comparison.results[run]
        return [
            f"{standing.label}, {run_name(self.comparison, run)}",
            f"{metric_title(metric, False)} {score_text(result.score, metric)}",
            f"loss {number(result.loss)} after {counted(result.epochs, 'epoch')}",
        ]


def _tick(name: str) -> str:
    """A bin, "0.00123 to 0.02", is named by roughly where it begins."""
    start, binned, _ = name.partition(" to ")
    return f"{number(float(start), 2)}+" if binned else name


class HeatPlot(Plot):
    picked = Signal(int, object)

    def __init__(self) -> None:
        super().__init__("Heat map")
        self._picture: Picture = self.add(Picture(smooth=False))
        self._gaps: Curve = self.add(Curve())
        self._outline: Curve = self.add(Curve())
        self.captions: Captions = self.add(Captions(in_cells=True))
        self.clicked.connect(self._pick)

    def show_map(self, comparison: Comparison, across: str, down: str, variant: int) -> None:
        self._comparison, colours = comparison, theme.colours
        self.map = cells = heat_map(comparison, across, down)
        for axis, key, names in (self.across, across, cells.across), (self.up, down, cells.down):
            axis.describe(VARIABLES[key].title.lower())
            texts = [_tick(name) for name in names]
            needed = len(texts) * (max(map(len, texts)) + 1) * 6.5 * theme.zoom
            every = 1 + int(needed / (0.85 * self.window().width() / 3)) * (axis is self.across)
            axis.setTicks([list(enumerate(texts))[::every]])
        ranges = (-0.5, len(cells.across) - 0.5), (-0.5, len(cells.down) - 0.5)
        self.show_range(*ranges)
        known = cells.scores[np.isfinite(cells.scores)]
        # An R² far below 0 would wash out every other difference.
        low, high = (known.min(), known.max()) if known.size else (0, 1)
        self._ends = low, high = max(low, 0) if high > 0 else low, high
        if is_error(comparison.metric):  # the best is the darkest
            self._ends = low, high = high, low
        shares = 0.1 + 0.9 * ((cells.scores - low) / (high - low or 1)).clip(0, 1)
        self._picture.show_pixels(fading(shares, colours.card, colours.accent), *ranges)
        (left, right), (bottom, top) = ranges
        gaps = [(x, bottom, x, top, np.nan, np.nan) for x in np.arange(left, right)]
        gaps += [(left, y, right, y, np.nan, np.nan) for y in np.arange(bottom, top)]
        across_gaps, up_gaps = np.reshape(gaps, (-1, 2)).T  # or equal neighbours would merge
        self._gaps.show_line(across_gaps, up_gaps, pen(colours.card))
        captions = []
        for (row, column), value in np.ndenumerate(cells.scores):
            if np.isfinite(value):
                colour = colours.on_accent if shares[row, column] > 0.7 else colours.text
                captions.append(Caption(column, row, score_text(value, comparison.metric), colour))
            elif comparison.finished and len(comparison.plan.variants) >= cells.scores.size:
                captions.append(Caption(column, row, "–", colours.muted))
        self.captions.show_captions(captions)
        corners = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1], [-1, -1]]) * 0.48
        y, x = (np.argwhere(cells.variants == variant)[:1, None] + corners).reshape(-1, 2).T
        self._outline.show_line(x, y, pen(colours.text, 2))
        self.refresh_hover()

    def key(self) -> list[Entry]:
        metric, colours = self._comparison.metric, theme.colours
        span = " to ".join(score_text(end, metric) for end in self._ends)
        shared = len(self._comparison.ranking()) > np.isfinite(self.map.scores).sum()
        return [
            Entry(f"mean {metric_title(metric, False)}:"),
            Entry(span, [colours.accent_soft, colours.accent]),
            *[Entry("each cell shows its best variant")] * int(shared),
        ]

    def _variant_at(self, x: float, y: float) -> int:
        row, column = np.clip([round(y), round(x)], 0, np.array(self.map.variants.shape) - 1)
        return int(self.map.variants[row, column])

    def _pick(self, x: float, y: float) -> None:
        if (variant := self._variant_at(x, y)) >= 0:
            self.picked.emit(variant, None)

    def facts_at(self, x: float, y: float) -> list[str]:
        if (variant := self._variant_at(x, y)) < 0:
            return ["No run here has a score"]
        return standing_facts(self._comparison.standing(variant), self._comparison.metric)
