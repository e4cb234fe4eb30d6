"""The bar under the tabs: play, step and speed, the timeline, and how the run stands."""

import math
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu

from mlpstudio.plurals import counted
from mlpstudio.presets import EXAMPLES
from mlpstudio.scores import metric_title, score_text
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.state.player import SPEEDS
from mlpstudio_app.theme import theme, zoomed
from mlpstudio_app.widgets.boxes import column, holding, row, zoom_fixed_sizes
from mlpstudio_app.widgets.commands import Command, add_commands, literal
from mlpstudio_app.widgets.controls import Button, Choice, Option
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.text import ElidedLabel, describe, explain, number, shortened, tip
from mlpstudio_app.window.committee_line import CommitteeLine
from mlpstudio_app.window.diagnosis_line import DiagnosisLine
from mlpstudio_app.window.timeline import TimelineBar

REWOUND = "Every tab, Save and Export use this epoch."
LEAST_WIDTH, ROOMY_WIDTH = 640, 800
IN_BRIEF = {  # the line above has room for the whole sentence
    "diverged": "Diverged.",
    "converged": "Stopped: the loss has settled.",
    "patience": "Stopped: patience ran out.",
}
PLAY_TIPS = {
    "play": "Train (Space).",
    "replay": "Replay the recorded run from here to its end (Space).",
    "pause": "Pause (Space).",
}


class Figure(QFrame):
    """Tab stops here, so that a screen reader speaks it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.setObjectName("figure")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.caption, self.value = ElidedLabel("small"), ElidedLabel("figure")
        self.setLayout(column(1, self.caption, self.value, 1, spacing=0))
        self.setFixedWidth(width)

    def show_figure(self, caption: str, value: str) -> None:
        self.caption.setText(caption)
        self.value.setText(value)
        self.setAccessibleName(f"{caption}: {value}")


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
        self.speed.setFixedWidth(108)
        self.status = ElidedLabel("muted")
        self.timeline, self.diagnosis = TimelineBar(player), DiagnosisLine(document)
        self.committee = CommitteeLine(document)
        self.best = Button("Best", "Go to the epoch with the lowest loss (Ctrl+B).", "chip")
        self.end = Button("End", "Go to the end of the run, where Play trains on.", "link")
        about = "Train on from this epoch; the rest of the run stays as a faint curve."
        self.train_here = Button("Train from here", about, "link")
        self.others = Button("Other runs", "Return to a run that was left behind.", "link")
        self.summary = Button("Summary", "See the first and present weights side by side.", "link")
        self.epoch, self.loss, self.score = Figure(76), Figure(92), Figure(118)
        # This line is always there, and grows only for a diagnosis that needs a second.
        links = self.train_here, self.others, self.committee.button, self.summary
        self._links = row((self.diagnosis, 1), *links)
        self._line = holding(self._links)
        self._words = holding(row((self.status, 1), self.best, self.end, spacing=0))
        middle = column(1, self._words, self.timeline, 1, spacing=0)
        self._buttons = row(self.reset, self.play, self.step, self.step_batch, self.speed)
        figures = row(self.epoch, self.loss, self.score)
        controls = row(self._buttons, (middle, 1), figures, spacing=12)
        self.setLayout(column(self.committee, self._line, controls, spacing=0))
        self.setContentsMargins(14, 3, 6, 3)
        self.menu, self.others_menu = self._timeline_menu(), QMenu(self)
        self.addActions(self.menu.actions())
        self.training_actions = self.menu.actions()  # greyed out while training is locked

        for button, action in (
            (self.reset, document.reset),
            (self.play, player.toggle),
            (self.step, player.step_epoch),
            (self.step_batch, player.step_batch),
            (self.train_here, player.train_from_cursor),
            (self.best, self._go_to_best),
            (self.end, partial(player.seek, None)),
            (self.others, self._list_others),
            (self.summary, self._summarise),
        ):
            button.clicked.connect(lambda _=False, action=action: attempt(self, action))
        self.speed.activated.connect(lambda: player.set_speed(self.speed.value))
        player.state_changed.connect(self._show_state)
        player.frame_ready.connect(self._show_frame)
        document.companions_changed.connect(self._count_others)
        theme.changed.connect(self._fit_to_zoom)
        document.project_changed.connect(self._recognise_example)
        self._picture, self._example = "", ""
        self._fit_to_zoom()
        self.committee.offer(True)
        self._count_others()
        self._recognise_example()

    def lock_training(self, locked: bool) -> None:
        """Grey out whatever here would train, and say why."""
        self._document.player.lock(locked)
        for button in self.play, self.step, self.step_batch, self.train_here:
            button.setEnabled(not locked)
        for action in self.training_actions:
            action.setEnabled(not locked)
        self._show_frame()

    def offer_fixes(self, offered: bool) -> None:
        self.diagnosis.offer_fixes(offered)
        self.committee.offer(offered)

    def _timeline_menu(self) -> QMenu:
        menu, player = QMenu("&Timeline", self), self._document.player
        add_commands(
            menu,
            Command("&Earlier epoch", partial(self.timeline.shift, -1), "Alt+Left"),
            Command("&Later epoch", partial(self.timeline.shift, 1), "Alt+Right"),
            Command("&Best epoch", self._go_to_best, "Ctrl+B"),
            Command("En&d of the run", partial(player.seek, None), "Alt+End"),
            Command("&Train from here", player.train_from_cursor, "Shift+Space"),
            Command("&Summary of the run", self._summarise),
        )
        return menu

    def _fit_to_zoom(self) -> None:
        zoom_fixed_sizes(self)
        self.setMinimumWidth(zoomed(LEAST_WIDTH))
        self._words.setFixedHeight(zoomed(23))
        self.summary.setVisible(not theme.presenting)  # a diagnosis needs the room
        self._place_the_speed()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_the_speed()

    def _place_the_speed(self) -> None:
        """In a narrow bar it moves up a line, which leaves the timeline long enough to drag."""
        roomy = self.width() >= zoomed(ROOMY_WIDTH)
        home, other = (self._buttons, self._links) if roomy else (self._links, self._buttons)
        self._line.setMinimumHeight(zoomed(23 if roomy else 27))
        if home.indexOf(self.speed) < 0:
            other.removeWidget(self.speed)
            home.addWidget(self.speed)

    def _recognise_example(self) -> None:
        project = self._document.project
        alike = (each for each in EXAMPLES if each.source == project.data.source)
        self._example = next((each.about for each in alike if each.project() == project), "")
        self._show_frame()

    def _go_to_best(self) -> None:
        player = self._document.player
        with player.parked() as model:
            best = model.history.best_epoch
        player.seek(best)
        self._show_frame()

    def _summarise(self) -> None:
        from mlpstudio_app.window.summary import SummaryDialog

        SummaryDialog(self, self._document).open()

    def _count_others(self) -> None:
        count = len(self._document.abandoned)
        self.others.setText(counted(count, "other run"))
        self.others.setVisible(count > 0)

    def _list_others(self) -> None:
        document, menu = self._document, self.others_menu
        menu.clear()
        for run in document.abandoned[::-1]:
            loss = number(run.contents.arrays["history"][-1, -2], 3)
            text = literal(f"Return to {shortened(run.name, 60)} (loss {loss})")
            add_commands(menu, Command(text, partial(document.return_to, run)))
        add_commands(menu, None, Command("Forget the other runs", document.forget_abandoned))
        size = menu.sizeHint()
        menu.popup(
            self.others.mapToGlobal(QPoint(self.others.width() - size.width(), -size.height()))
        )

    def _show_state(self) -> None:
        player = self._document.player
        replays = player.frame.rewound and not player.frame.is_done
        picture = "pause" if player.playing else "replay" if replays else "play"
        if picture != self._picture:
            self._picture = picture
            self.play.set_picture(picture)
            describe(self.play, "Play or pause", PLAY_TIPS[picture])
        self.speed.show_value(player.speed)

    def _show_frame(self) -> None:
        frame = self._document.player.frame
        epoch, whole = frame.epoch, frame.playing or frame.epoch == int(frame.epoch)
        self.epoch.show_figure(
            "Best epoch" if frame.shows_best else "Earlier epoch" if frame.rewound else "Epoch",
            f"{int(epoch):,}" if whole else f"{epoch:,.2f}",
        )
        train, validation = frame.results
        part, result = ("Validation", validation) if validation else ("Training", train)
        if frame.sampled and not validation:
            part = "Sampled"
        if frame.model.committee.others:
            part = "Member 1"
        metric = frame.model.history.metric
        self.loss.show_figure(f"{part} loss", number(result.loss, 3))
        caption = f"{part} {metric_title(metric, False)}"
        explain(self.score, caption, *frame.model.decision_notes)
        if metric == "balanced_accuracy":  # too long; the loss beside it names the rows
            caption = metric_title(metric)
        self.score.show_figure(caption, score_text(result.score, metric))

        self._show_state()
        locked = self._document.player.locked
        self.status.setText("Training is locked in this step." if locked else _status(frame))
        self.status.setToolTip(tip(frame.stop.message if frame.stop else self.status.text()))
        self.diagnosis.show_hint(_hint(frame, self._example))
        self.train_here.setVisible(frame.rewound)
        self.end.setVisible(frame.rewound)
        at_rest = frame.rewound or not frame.playing
        self.best.setVisible(at_rest and frame.best_epoch < int(frame.end))
        self.best.setChecked(frame.shows_best)


def _status(frame: Frame) -> str:
    if frame.is_done:
        return "Done. Space trains on."
    if frame.rewound:
        if frame.playing:
            return "Replaying…"
        diverged = frame.stop and frame.stop.reason == "diverged"
        return "Diverged. " * bool(diverged) + "Space replays."
    if frame.playing:
        return f"Training to epoch {frame.epoch_limit:,}…"
    if frame.stop and frame.stop.reason == "epoch_limit":
        return f"Finished {counted(int(frame.epoch), 'epoch')}."
    if frame.stop and frame.stop.reason != "paused":
        return IN_BRIEF.get(frame.stop.reason, frame.stop.message)
    return "Press Space to train on." if frame.epoch else "Press Space to train."


def _hint(frame: Frame, example: str) -> str:
    if frame.stop and frame.is_done:
        return f"{frame.stop.message} The best epoch, {frame.best_epoch:,}, is in use."
    if frame.stop and frame.stop.reason == "patience" and frame.shows_best:
        return f"{frame.stop.message} That epoch is in use."
    if frame.rewound:
        return f"Looking back from epoch {int(frame.end):,}. {REWOUND}"
    if frame.stop and not frame.playing and frame.stop.reason in IN_BRIEF:
        return frame.stop.message
    finished = frame.end >= 1 and not frame.playing
    return example or "Drag the timeline to look back." * finished
