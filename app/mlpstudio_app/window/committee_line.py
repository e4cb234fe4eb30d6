"""The button that trains a committee, and the line that says who answers once there is one."""

import math

from mlpstudio.analysis.metrics import evaluate
from mlpstudio.committee.members import USUAL_SIZE, Committee
from mlpstudio.scores import metric_title, score_text
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.jobs import Report, run_job
from mlpstudio_app.theme import theme
from mlpstudio_app.widgets.controls import Button
from mlpstudio_app.widgets.messages import attempt
from mlpstudio_app.widgets.text import ElidedLabel, tip

ABOUT = (
    f"Train {USUAL_SIZE} networks of this design on different folds of the rows, to answer as one. "
    "That is usually more accurate, and shows how sure each answer is."
)
WHO_IS_SHOWN = "Evaluate, Predict and exports use all; the rest shows member 1."
DETAILS = (
    "Each validation row is answered only by members that neither trained on it nor stopped by it.",
    "So the score is cautious: the whole committee does a little better on new rows.",
    "Play, the timeline and edited weights change member 1 alone.",
    "Reset or a new design goes back to one network; Undo brings the committee back.",
)


def train_committee(document: Document) -> None:
    """From the start, as one undo step. Cancel leaves the work as it was."""
    document.player.pause()
    size = document.model.committee.size if document.model.committee.size > 1 else USUAL_SIZE

    def train(report: Report) -> None:
        model.committee = Committee(size)
        model.train(progress=report)

    with document.player.parked() as shown:
        model = run_job("Preparing the network…", lambda _: shown.restarted())
    run_job(f"Training a committee of {size} networks…", train, cancellable=True)
    document.replace("Train a committee", lambda: model)


class CommitteeLine(ElidedLabel):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._scoring = document, document.background()
        self._offered, self._shown = True, object()
        self.button = Button("Train a committee", ABOUT, "link")
        self.button.clicked.connect(self.train)
        self.setToolTip(tip(WHO_IS_SHOWN, *DETAILS))
        document.player.frame_ready.connect(self._follow)
        theme.changed.connect(self._restyle)
        self._restyle()

    def train(self) -> None:
        if self._offered:
            attempt(self.window(), lambda: train_committee(self._document))

    def offer(self, offered: bool) -> None:
        self._offered, self._shown = offered, None
        self._follow()

    def _restyle(self) -> None:
        colours = theme.colours
        self.setStyleSheet(
            f"QLabel {{ color: {colours.text}; background: {colours.accent_soft}; "
            "border-radius: 5px; padding: 2px 7px; }"
        )

    def _follow(self) -> None:
        model = self._document.model
        committee, rows = model.committee, model.split.validation
        stop = self._document.player.frame.stop
        diverged = stop is not None and stop.reason == "diverged"  # so would every member
        if (shown := (model, model.project, diverged)) == self._shown:
            return
        self._shown = shown
        self._scoring.cancel()
        is_table = model.project.data.source is None or not model.dataset.schema.is_plane
        is_whole = committee.others and committee.is_complete
        would_help = is_table and len(rows) > 0 and not (is_whole or diverged)
        self.button.setVisible(self._offered and would_help)
        self.setVisible(bool(committee.others))
        self._show(math.nan)
        if committee.others and len(rows):
            network = self._document.player.frame.network
            self._scoring.start(lambda _: evaluate(model, rows, network).score, self._show)

    def _show(self, score: float) -> None:
        model = self._document.model
        name, value = metric_title(model.metric, False), score_text(score, model.metric)
        figure = "" if math.isnan(score) else f", cautious validation {name} {value}"
        self.setText(f"Committee of {model.committee.count}{figure}. {WHO_IS_SHOWN}")
