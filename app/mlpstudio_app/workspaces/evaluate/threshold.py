"""The slider for the probability above which the positive class is the answer."""

import math

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mlpstudio.model import Model
from mlpstudio.project import SETTINGS
from mlpstudio_app.widgets.boxes import column, row
from mlpstudio_app.widgets.controls import Button, Slider
from mlpstudio_app.widgets.text import ElidedLabel, describe, shortened

# Each step is the same factor in the odds, which leaves room for a rare class's small thresholds.
STEPS, STEPS_PER_LOG_ODDS = 140, 10


def threshold_at(step: int) -> float:
    share = 1 / (1 + math.exp((STEPS / 2 - step) / STEPS_PER_LOG_ODDS))
    nearer_end = float(f"{min(share, 1 - share):.2g}")
    return nearer_end if share < 0.5 else round(1 - nearer_end, 6)


class ThresholdSlider(QWidget):
    dragged = Signal(float)
    chosen = Signal(object)  # a threshold, or None for the automatic one

    def __init__(self) -> None:
        super().__init__()
        self.slider, self.reading = Slider(STEPS), ElidedLabel("muted")
        self.automatic = Button("Reset", "Go back to the automatic threshold.", "link")
        setting = SETTINGS["decision.threshold"]
        describe(self.slider, setting.title, setting.help)
        self.setLayout(column(row((self.reading, 1), self.automatic), self.slider, spacing=0))
        self._name, self._moved = "", False
        self.slider.valueChanged.connect(self._move)
        self.slider.sliderReleased.connect(self._release)
        self.automatic.clicked.connect(lambda: self.chosen.emit(None))

    def show_model(self, model: Model) -> None:
        self.setVisible(len(model.dataset.schema.classes) == 2)
        if not self.slider.isSliderDown():
            self._name = shortened(model.dataset.class_names[model.positive], 14)
            threshold = float(model.decision.cutoffs[model.positive])
            log_odds = math.log(threshold / (1 - threshold))
            self.slider.show_value(STEPS / 2 + STEPS_PER_LOG_ODDS * log_odds)
            self.automatic.setEnabled(model.project.decision.threshold is not None)
            self._read_out(threshold)

    def _read_out(self, threshold: float) -> None:
        self.reading.setText(f"Threshold: “{self._name}” above {100 * threshold:.3g}%")

    def _move(self, step: int) -> None:
        threshold, self._moved = threshold_at(step), self.slider.isSliderDown()
        self._read_out(threshold)
        (self.dragged if self._moved else self.chosen).emit(threshold)

    def _release(self) -> None:
        if self._moved:
            self._move(self.slider.value())
