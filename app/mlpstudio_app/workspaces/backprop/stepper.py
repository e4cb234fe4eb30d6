"""The bar that walks through the stages."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from mlpstudio.nn.network import Network
from mlpstudio_app.widgets.boxes import row
from mlpstudio_app.widgets.controls import Button, Chips, Option
from mlpstudio_app.widgets.text import ElidedLabel
from mlpstudio_app.workspaces.backprop.stages import Stage, all_stages

TOUR_MS = 1900  # for each stage
PHASES = (
    Option("forward", "Forward", "Each layer turns its inputs into outputs."),
    Option("loss", "Loss", "The outputs are compared with the targets."),
    Option("backward", "Backward", "The chain rule carries the gradient back, layer by layer."),
    Option("batch", "Batch", "The gradients of the next batch's rows are averaged."),
    Option("update", "Update", "The optimizer turns the gradient into new weights."),
    Option("check", "Gradient check", "Compare backpropagation with finite differences."),
)


class Stepper(QWidget):
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.stages, self.stage = all_stages([False]), Stage("forward")
        self.chips, self._count = Chips(PHASES), ElidedLabel("muted")
        self._count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.back = Button("Back", "Go to the stage before this one (Alt+B).")
        self.next = Button("Next", "Go to the next stage (Alt+N).", "primary")
        self.tour = Button("Animate", "Go through the stages one after another.")
        self._timer = QTimer(self, interval=TOUR_MS)
        self.setLayout(row(self.chips, (self._count, 1), self.tour, self.back, self.next))
        self.chips.chosen.connect(self._choose_phase)
        for button, keys, by in (self.back, "Alt+B", -1), (self.next, "Alt+N", 1):
            button.clicked.connect(lambda *_, by=by: self.go_to(self._neighbour(by)))
            QShortcut(QKeySequence(keys), self).activated.connect(button.click)
        self.tour.clicked.connect(self._toggle_tour)
        self._timer.timeout.connect(self._tour_on)

    @property
    def checking(self) -> bool:
        return bool(self.chips.value == "check")

    def prepare(self, network: Network) -> None:
        self.stages = all_stages([layer.norm is not None for layer in network.layers])
        self._show(self.stage if self.stage in self.stages else self.stages[0], self.checking)

    def go_to(self, stage: Stage, checking: bool = False) -> None:
        self._set_touring(False)
        self._show(stage, checking)
        self.moved.emit()

    def first_of(self, phase: str, layer: int | None = None) -> Stage:
        """The present stage, if there is no such one."""
        stages = (each for each in self.stages if layer in (None, each.layer))
        return next((each for each in stages if each.phase == phase), self.stage)

    def _show(self, stage: Stage, checking: bool = False) -> None:
        self.stage = stage
        self.chips.show_value("check" if checking else stage.phase)
        place = f"stage {self.stages.index(stage) + 1} of {len(self.stages)}"
        self._count.setText("" if checking else place)

    def _neighbour(self, by: int) -> Stage:
        """After the update, learning starts over."""
        at = self.stages.index(self.stage) + by * (not self.checking)
        return self.stages[at % len(self.stages)]

    def _choose_phase(self) -> None:
        self.go_to(self.first_of(self.chips.value), self.checking)

    def _toggle_tour(self) -> None:
        touring = not self._timer.isActive()
        if touring:
            self.go_to(self.stages[0] if self.stage == self.stages[-1] else self.stage)
        self._set_touring(touring)

    def _tour_on(self) -> None:
        self._show(self._neighbour(1))
        self.moved.emit()
        if self.stage == self.stages[-1]:
            self._set_touring(False)

    def _set_touring(self, touring: bool) -> None:
        self._timer.start() if touring else self._timer.stop()
        self.tour.setMinimumWidth(self.tour.sizeHint().width() * touring)
        self.tour.setText("Stop" if touring else "Animate")

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_touring(False)
