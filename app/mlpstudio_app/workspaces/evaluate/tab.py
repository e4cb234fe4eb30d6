"""How good the network is beside its baselines, and where it goes wrong."""

import time
from functools import partial

from PySide6.QtGui import QHideEvent

from mlpstudio.analysis.baselines import Baselines
from mlpstudio.analysis.importance import Importance, permutation_importance
from mlpstudio.analysis.measures import Rivals
from mlpstudio.analysis.metrics import Scores, evaluate
from mlpstudio.analysis.pictures.evidence import reliance
from mlpstudio.arrays import Array
from mlpstudio.model import Model
from mlpstudio.plurals import counted
from mlpstudio.training.measuring.decision import Decision
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.widgets.boxes import column, row
from mlpstudio_app.widgets.controls import Button, Chips, Option
from mlpstudio_app.widgets.messages import attempt, confirm
from mlpstudio_app.widgets.pages import Pages
from mlpstudio_app.widgets.text import ElidedLabel, label
from mlpstudio_app.workspace import Selectors, Workspace
from mlpstudio_app.workspaces.evaluate.classes import ClassesPage
from mlpstudio_app.workspaces.evaluate.numbers import NumbersPage
from mlpstudio_app.workspaces.evaluate.page import Page
from mlpstudio_app.workspaces.evaluate.reconstructions import ReconstructionsPage

PARTS = [
    Option("validation", "Validation", "Rows that the network did not learn from."),
    Option("train", "Training", "The rows that it learned from, so the scores flatter it."),
    Option("test", "Test", "Rows that no training decision has seen."),
]
RIVALS = [
    Option(0, "Network", "Show the network's answers.", key="network"),
    Option(
        1, "Linear", "Show those of a linear model fitted to the same training rows.", key="linear"
    ),
    Option(
        2,
        "Trivial",
        "Show those of always answering the commonest class, or the mean.",
        key="trivial",
    ),
]
UNSEEN = ", each judged only by members that never saw it"
LIVE_SECONDS = 0.4
USUAL_TEST_SHARE = 0.15
ABOUT_RELIANCE = "How far each pixel sways the answers"


class EvaluateTab(Workspace):
    page: Page

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.part, self.rival, self.count = Chips(), Chips(RIVALS), ElidedLabel("muted")
        about = "Keep 15% of the rows from every training decision. The run starts again."
        self.set_aside = Button("Set test rows aside", about, "link")
        self._stack = Pages(self._build)
        bar = row(label("Rows", "title"), self.part, (self.count, 1), self.set_aside, spacing=8)
        bar.addSpacing(14)
        bar.addWidget(label("Answers of", "title"))
        bar.addWidget(self.rival)
        bar.setContentsMargins(10, 0, 0, 0)
        self.setLayout(column(bar, (self._stack, 1), margin=8))
        self._scoring, self._shuffling = document.background(self), document.background(self)
        self._baselines: tuple[Baselines, dict[str, tuple[Scores, Scores]]] | None = None
        self._rivals: Rivals | None = None
        self._scored_at = 0.0
        self._tried: float | None = None  # the threshold under the pointer
        self.part.chosen.connect(self._forget)
        self.rival.chosen.connect(self._show)
        self.set_aside.clicked.connect(lambda: attempt(self, self._set_test_rows_aside))

    @property
    def busy(self) -> bool:
        return self._rivals is None or self._scoring.busy or self._shuffling.busy

    def selectors(self) -> Selectors:
        yield "rows", self.part
        yield "answers", self.rival
        for page in self._stack.built.values():
            yield from page.selectors()

    def prepare(self, model: Model) -> None:
        kind: type[Page] = ClassesPage if model.dataset.classifies else NumbersPage
        kind = ReconstructionsPage if model.dataset.reproduces else kind
        self.page = self._stack.turn_to(kind)
        self.page.prepare(model)
        self.part.offer(each for each in PARTS if len(getattr(model.split, each.value)))
        self.rival.buttons[0].setText("Committee" if model.committee.others else "Network")
        self.set_aside.setVisible(not len(model.split.test) and len(model.dataset) >= 20)
        self._scoring.cancel()
        self._rivals, self._scored_at = None, 0

    def _build(self, kind: type[Page]) -> Page:
        page = kind()
        page.changed.connect(self._show)
        if isinstance(page, ClassesPage):
            page.threshold.dragged.connect(self._try_threshold)
            page.threshold.chosen.connect(self._set_threshold)
        return page

    def _set_test_rows_aside(self) -> None:
        was_trained = self.frame.end > 0
        self.document.edit("Set test rows aside", {"data.test_share": USUAL_TEST_SHARE})
        if was_trained:
            confirm(self, "Press Space to train without those rows, or undo.")

    def _try_threshold(self, threshold: float | None) -> None:
        """The probabilities are at hand, so the figures follow the pointer at once."""
        self._tried = threshold
        self._show()

    def _set_threshold(self, threshold: float | None) -> None:
        changes = {"decision.threshold": threshold}
        attempt(self, partial(self.document.edit, "Change threshold", changes))
        self._try_threshold(None)

    def _forget(self) -> None:
        self._scoring.cancel()
        self._scored_at = 0
        self.redraw()

    def _rows(self, frame: Frame) -> Array:
        rows: Array = getattr(frame.model.split, self.part.value)
        return rows

    def draw(self, frame: Frame) -> None:
        self._shuffling.cancel()
        if not frame.model.dataset.reproduces:
            self.page.importance.wait(frame.playing)
        if not self._scoring.busy and time.monotonic() > self._scored_at + LIVE_SECONDS:
            self._score(frame)

    def settle(self, frame: Frame) -> None:
        self._score(frame)
        model, rows = frame.model, self._rows(frame)
        if not model.dataset.schema.image_shape:
            job = partial(permutation_importance, model, rows, frame.network)
            self._shuffling.start(job, self._show_importance)
        elif model.dataset.classifies:
            show = partial(self.page.importance.show_map, caption=ABOUT_RELIANCE)
            self._shuffling.start(lambda _: reliance(model, rows, frame.network), show)

    def _score(self, frame: Frame) -> None:
        model, rows, part = frame.model, self._rows(frame), self.part.value

        def score(_: object) -> Rivals:
            if self._baselines is None or not self._baselines[0].suit(model):
                self._baselines = Baselines(model), {}
            baselines, known = self._baselines
            if part not in known:
                known[part] = baselines.linear(rows), baselines.trivial(rows)
            return Rivals(evaluate(model, rows, frame.network), *known[part]).measured()

        untrained = ", before any training" * (frame.epoch == 0)
        unseen = UNSEEN * (part == "validation" and bool(model.committee.others))
        self.count.setText(counted(len(rows), "row") + (unseen or untrained))
        self._scoring.start(score, self._take)

    def _take(self, rivals: Rivals) -> None:
        self._rivals, self._scored_at = rivals, time.monotonic()
        self._show()

    def _show(self) -> None:
        if (rivals := self._rivals) is not None:
            model, tried = self.page.model, self._tried
            if model.dataset.classifies:
                rivals = rivals.under(
                    Decision.at(tried, model.positive) if tried else model.decision
                )
            self.page.show_scores(rivals, self.rival.value)

    def _show_importance(self, importance: Importance) -> None:
        self.page.importance.show_importance(importance, self.page.dataset)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._shuffling.busy:
            self._shuffling.cancel()
            self.redraw()
