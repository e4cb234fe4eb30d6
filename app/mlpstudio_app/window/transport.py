"""The bar under the tabs: play, step and speed, and how the run stands."""

import math

from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.state.player import SPEEDS
from mlpstudio_app.widgets.boxes import column, row
from mlpstudio_app.widgets.controls import Button, Chips, Choice, Option
from mlpstudio_app.widgets.text import (
    ElidedLabel,
    describe,
    label,
    metric_title,
    number,
    score,
    tip,
)


class Figure(QWidget):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.caption, self.value = ElidedLabel("small"), ElidedLabel("figure")
        self.setLayout(column(1, self.caption, self.value, 1, spacing=0))
        self.setFixedWidth(width)

    def show_figure(self, caption: str, value: str) -> None:
        self.caption.setText(caption)
        self.value.setText(value)


class Transport(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("transport")
        self._document, player = document, document.player
        self.reset = Button(
            "Reset", "Go back to the starting weights (Ctrl+R).", "quiet", "reset", 24
        )
        self.play = Button("Play or pause", "Train, or pause (Space).", "play", "play", 28)
        self.play.setFixedSize(52, 52)
        self.step = Button("Step", "Train for one epoch (Ctrl+Right).", "quiet", "step", 24)
        about = "Train on one batch (Ctrl+Shift+Right)."
        self.step_batch = Button("Step one batch", about, "quiet", "step-batch", 24)
        self.speed = Choice(
            Option(speed, "Top speed" if speed == math.inf else f"{speed:g}× speed")
            for speed in SPEEDS
        )
        describe(
            self.speed, "Speed", "At 1× a whole run takes five seconds; top speed never waits."
        )
        self.speed.setFixedWidth(112)
        self.status = ElidedLabel("muted")
        self.alarm = label(look="warning", wrap=True)
        self.weights = Chips(
            [
                Option(False, "Latest", "Show and use the weights of the last epoch."),
                Option(True, "Best", "Show and use the weights that had the lowest loss."),
            ]
        )
        self.progress = QProgressBar(maximum=1000, textVisible=False)
        self.epoch, self.loss, self.score = Figure(76), Figure(92), Figure(118)
        words = row((self.status, 1), self.weights)
        middle = column(1, words, self.progress, 1, spacing=3)
        buttons = row(self.reset, self.play, self.step, self.step_batch, self.speed)
        figures = row(self.epoch, self.loss, self.score)
        self.setLayout(column(self.alarm, row(buttons, (middle, 1), figures, spacing=16)))
        self.setContentsMargins(14, 7, 6, 7)

        self.reset.clicked.connect(document.reset)
        self.play.clicked.connect(player.toggle)
        self.step.clicked.connect(player.step_epoch)
        self.step_batch.clicked.connect(player.step_batch)
        self.speed.activated.connect(lambda: player.set_speed(self.speed.value))
        self.weights.chosen.connect(lambda: document.use_best(self.weights.value))
        player.state_changed.connect(self._show_state)
        player.frame_ready.connect(self._show_frame)
        self._show_state()
        self._show_frame()

    def _show_state(self) -> None:
        player = self._document.player
        self.play.set_picture("pause" if player.playing else "play")
        self.speed.show_value(player.speed)

    def _show_frame(self) -> None:
        frame = self._document.player.frame
        epoch = frame.best_epoch if frame.shows_best else frame.epoch
        whole = frame.playing or epoch == int(epoch)
        self.epoch.show_figure("Epoch", f"{int(epoch):,}" if whole else f"{epoch:,.2f}")
        self.progress.setValue(round(1000 * min(frame.epoch / max(frame.epoch_limit, 1), 1)))
        train, validation = frame.results
        part, result = ("Validation", validation) if validation else ("Training", train)
        metric = frame.model.history.metric
        self.loss.show_figure(f"{part} loss", number(result.loss, 3))
        self.score.show_figure(f"{part} {metric_title(metric, False)}", score(result.score, metric))

        diverged = frame.stop is not None and frame.stop.reason == "diverged"
        self.alarm.setText(frame.stop.message if frame.stop and diverged else "")
        self.alarm.setVisible(diverged)
        self.status.setText("Diverged." if diverged else _status(frame))
        self.status.setToolTip(tip(self.status.text()))
        self.weights.setVisible(
            not frame.playing and (frame.shows_best or frame.best_epoch < int(frame.epoch))
        )
        self.weights.show_value(frame.shows_best)


def _status(frame: Frame) -> str:
    if frame.playing:
        return f"Training to epoch {frame.epoch_limit:,}…"
    if frame.stop:
        return frame.stop.message
    return "Paused." if frame.epoch else "Press Space to train."
