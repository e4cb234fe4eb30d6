"""Who takes part in a race and at what rate, and their losses step by step."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, QVariantAnimation, Signal
from PySide6.QtWidgets import QGridLayout

from mlpstudio.analysis.landscape import Extent
from mlpstudio.analysis.race import MAX_STEPS, RATES, Lane, Race, RaceRules
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio_app.plots.items import Curve
from mlpstudio_app.plots.plot import Plot, padded
from mlpstudio_app.theme import pen, theme
from mlpstudio_app.widgets.boxes import Card, row
from mlpstudio_app.widgets.controls import Button, Check, NumberBox
from mlpstudio_app.widgets.text import describe, label, number
from mlpstudio_app.workspaces.landscape.colour_key import SMALLEST_LOSS

INKS = (4, 1, 6, 2, 3, 5, 9, 10)  # class colours that stand out from the map
REPLAY_MS = 5000


def ink_of(optimizer: str) -> str:
    return theme.colours.of_class(INKS[list(OPTIMIZERS).index(optimizer) % len(INKS)])


class Entries(NamedTuple):
    """What the user has asked of a race."""

    rules: RaceRules
    extent: Extent | None  # kept when the start is clicked, so that the map stays where it is


class RaceLosses(Plot):
    def __init__(self) -> None:
        super().__init__("Losses in the race", grid=True)
        self.across.describe("step", whole=True)
        self.up.describe("loss", log=True)
        self.curves: dict[str, Curve] = {key: self.add(Curve()) for key in OPTIMIZERS}
        self.lanes: tuple[Lane, ...] = ()

    def draw(self, lanes: tuple[Lane, ...], step: int) -> None:
        self.lanes = lanes
        heights = np.log10(np.array([lane.losses for lane in lanes]).clip(SMALLEST_LOSS))
        ceiling = heights[0, 0] + 1  # a run that diverges leaves by the top
        self.show_range((0, heights.shape[1] - 1), padded(heights.clip(max=ceiling)))
        for curve in self.curves.values():
            curve.hide()
        for lane, own in zip(lanes, heights.clip(max=ceiling + 100)[:, : step + 1]):
            curve = self.curves[lane.optimizer]
            curve.show_line(np.arange(len(own)), own, pen(ink_of(lane.optimizer), 2))
            curve.show()

    def facts_at(self, x: float, y: float) -> list[str]:
        step = round(x)
        losses = (
            f"{OPTIMIZERS[lane.optimizer].title}: {number(lane.losses[step])}"
            for lane in self.lanes
            if 0 <= step < len(lane.losses)
        )
        return [f"Step {step:,}", *losses, "Click to go to this step"]


class Entrant:
    """One line of the list."""

    def __init__(self, key: str) -> None:
        optimizer = OPTIMIZERS[key]
        self.check = Check(optimizer.title)
        self.rate = NumberBox(0, RATES[-1], ladder=RATES, lowest_means="*")
        self.loss = label()
        describe(self.check, optimizer.title, optimizer.description())
        about = "Its learning rate. A star marks the best one found; type 0 to have that sought."
        describe(self.rate, f"{optimizer.title}'s rate", about)

    def show_lane(self, lane: Lane | None, step: int) -> None:
        self.rate.setVisible(lane is not None)
        self.rate.setSpecialValueText(f"{lane.rate:g}*" if lane else "*")
        loss = lane.losses[step] if lane else np.nan
        self.loss.setText("" if lane is None else "overflows" if np.isnan(loss) else number(loss))


class RaceCard(Card):
    changed = Signal()  # the entries
    moved = Signal(int)  # the step on show
    valley_wanted = Signal()

    def __init__(self) -> None:
        super().__init__("Race")
        self.entrants = {key: Entrant(key) for key in OPTIMIZERS}
        self.steps = NumberBox(1, MAX_STEPS, whole=True, ladder=(10, 20, 50, 100, 200, 500, 1000))
        describe(self.steps, "Steps", "How many steps each optimizer makes.")
        self.valley = Button("Try a narrow valley", "Open a fit where momentum matters.", "link")
        self.replay = Button("Replay", "Watch the race from its start.", "primary")
        self.plot, self._count = RaceLosses(), label(look="muted")
        self.race: Race | None = None
        self.start: tuple[float, float] | None = None
        self._extent: Extent | None = None
        self.step, self._fresh = 0, True
        self.clock = QVariantAnimation(self)
        self.clock.setDuration(REPLAY_MS)
        self.clock.setStartValue(0.0)
        self.clock.setEndValue(1.0)
        self._lay_out()
        self.enter(RaceRules())
        for each in self.entrants.values():
            each.check.clicked.connect(self._edit)
            each.rate.valueChanged.connect(self._edit)
        self.steps.valueChanged.connect(self._edit)
        self.valley.clicked.connect(self.valley_wanted)
        self.replay.clicked.connect(self._run)
        # The first steps are the long ones, so they get most of the time.
        self.clock.valueChanged.connect(lambda time: self._go_to(time**2 * self.steps.value()))
        self.plot.clicked.connect(self._stop_at)

    def _lay_out(self) -> None:
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        grid.setHorizontalSpacing(10)
        for place, title in enumerate(("optimizer", "rate (*best)", "loss")):
            grid.addWidget(label(title, "small"), 0, place)
            grid.setColumnStretch(place, 1)
        for line, each in enumerate(self.entrants.values(), 1):
            grid.addWidget(each.check, line, 0, Qt.AlignmentFlag.AlignLeft)
            grid.addWidget(each.rate, line, 1)
            grid.addWidget(each.loss, line, 2)
        self.header.addWidget(self.valley)
        self.body.addLayout(grid)
        self.body.addWidget(self.plot, 1)
        self.body.addLayout(row(self._count, self.steps, 1, self.replay))

    def enter(self, rules: RaceRules) -> None:
        for key, each in self.entrants.items():
            each.check.setChecked(key in rules.rates)
            each.rate.show_value(rules.rates.get(key) or 0)
        self.steps.show_value(rules.steps)
        self.start_from(rules.start)

    def start_from(self, start: tuple[float, float] | None, same_map: bool = False) -> None:
        """None is where the run started."""
        held = self._extent or (self.race.extent if self.race else None)
        self.start, self._extent, self._fresh = start, held if same_map else None, True

    def entries(self) -> Entries:
        entrants = self.entrants.items()
        rates = {key: each.rate.value() or None for key, each in entrants if each.check.isChecked()}
        rules = RaceRules(rates=rates, steps=round(self.steps.value()), start=self.start)
        return Entries(rules, self._extent)

    def show_race(self, race: Race) -> None:
        """It runs before the user's eyes if they asked for it, and not if training led to it."""
        known, self.race = self.race is race, race
        for key, each in self.entrants.items():
            each.check.setStyleSheet(f"color: {ink_of(key)}; font-weight: 600")
        if self._fresh:
            self._fresh = False
            self._run()
        else:
            running = self.clock.state() == self.clock.State.Running
            self._go_to(self.step if known or running else MAX_STEPS)

    def _edit(self) -> None:
        if not any(each.check.isChecked() for each in self.entrants.values()):
            self.entrants["sgd"].check.setChecked(True)
        self._fresh = True
        self.changed.emit()

    def _run(self) -> None:
        self._stop_at(0)
        self.clock.start()

    def _stop_at(self, step: float, _: float = 0) -> None:
        self.clock.stop()
        self._go_to(step)

    def _go_to(self, step: float) -> None:
        if self.race is None:
            return
        lanes = self.race.lanes
        self.step = min(max(round(step), 0), len(lanes[0].losses) - 1)
        by_key = {lane.optimizer: lane for lane in lanes}
        for key, each in self.entrants.items():
            each.show_lane(by_key.get(key), self.step)
        self._count.setText(f"Step {self.step:,} of")
        self.plot.draw(lanes, self.step)
        self.moved.emit(self.step)
