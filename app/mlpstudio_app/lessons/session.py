"""A lesson in progress: it sets up each step, holds the locks and watches for the goal."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from mlpstudio.files.contents import Attachment, Contents
from mlpstudio.lessons import ATTACHMENT
from mlpstudio.lessons.controls import WEIGHTS
from mlpstudio.lessons.goal import Verdict
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.progress import Attempt, Progress
from mlpstudio.lessons.step import Step
from mlpstudio.model import Model
from mlpstudio_app.state.document import Document


class Session(QObject):
    stepped = Signal()
    updated = Signal()  # the goal's standing or the question's
    refused = Signal(str)

    def __init__(self, document: Document, lesson: Lesson, progress: Progress) -> None:
        """The document must already hold the model of the step that `progress` stands at."""
        super().__init__(document)
        self.document, self.lesson, self._file = document, lesson, progress.lesson
        self.index = progress.step or 0
        self.stage = lesson.stage(self.index)
        self.attempts = dict(progress.attempts)
        self.answers: dict[int, int] = {}
        self.revealed: set[int] = set()
        self.verdict: Verdict | None = None
        self._record: Attachment | None = document.belongings.attachments.get(ATTACHMENT)
        self._left_behind: dict[range, Contents] = {}
        self._model, self._project = document.model, document.project
        self._untrained = document.player.frame.network.parameters
        self._switching = False  # meanwhile the stage and the model may not match
        # Edits come from menus, tabs and the designer alike, so each is judged once it is made.
        self._review = QTimer(self, singleShot=True, interval=0)
        self._review.timeout.connect(self._review_edits)
        self._connections = [
            document.undo_stack.indexChanged.connect(self._review_soon),
            document.project_changed.connect(self._restore_starting_weights),
            document.player.trained.connect(self._stop_locked_training),
            document.player.frame_ready.connect(self._watch),
        ]
        if self._record is None:
            self._keep_record(self.index)
        self._watch()

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def holds_work(self) -> bool:
        return bool(self.attempts or self._left_behind or self._touched)

    @property
    def replaced_by_a_file(self) -> bool:
        """Opening a file empties the undo stack, and any other change of work adds to it."""
        return not self._is_recorded and not self.document.undo_stack.count()

    @property
    def _is_recorded(self) -> bool:
        return self.document.belongings.attachments.get(ATTACHMENT) is self._record

    @property
    def _touched(self) -> bool:
        document = self.document
        if document.belongings.side_runs or document.belongings.attachments.keys() - {ATTACHMENT}:
            return True
        started = self.stage.starting_weights(document.model)
        same = np.array_equal(document.model.network.parameters, started)
        return not same or document.project != self.stage.project or bool(document.player.frame.end)

    def go(self, index: int) -> None:
        """The work of a step that is left waits there for the student's return."""
        if index == self.index or not 0 <= index < len(self.lesson.steps):
            return
        self._review_edits()
        document = self.document
        if index not in self.stage.steps:
            stage, left = self.lesson.stage(index), self.stage.steps
            work = document.everything() if self._touched else None
            earlier = self._left_behind.get(stage.steps)
            # As new work, so that Save cannot quietly replace the file of an earlier step.
            self._put_in_place("Go to step", earlier.model if earlier else stage.start, True)
            if work:
                self._left_behind[left] = work
            if earlier:
                del self._left_behind[stage.steps]
                document.keep_side_runs(earlier.side_runs)
                for name, attachment in earlier.attachments.items():
                    document.attach(name, attachment)
            document.undo_stack.clear()
            self.stage = stage
        self.index = index
        self._keep_record(index)
        self._watch()
        self.stepped.emit()

    def reset(self) -> None:
        self.answers.pop(self.index, None)
        self.revealed.discard(self.index)
        self._put_in_place("Reset the step", self.stage.start)
        self._watch()
        self.stepped.emit()

    def answer(self, choice: int) -> None:
        self.answers[self.index] = choice
        self._watch()

    def end(self) -> None:
        for connection in self._connections:
            QObject.disconnect(connection)
        self._review.stop()
        if self._is_recorded:
            self._keep_record(None)  # the goals that were met can still be handed in
        self.deleteLater()

    def _put_in_place(self, text: str, build: Callable[[], Model], new_work: bool = False) -> None:
        self._switching = True
        try:
            self.document.replace(text, build, new_work)
        finally:
            self._switching = False
        self._model, self._project = self.document.model, self.document.project

    def _keep_record(self, step: int | None) -> None:
        self._record = Progress(self._file, step, self.attempts).attachment()
        self.document.attach(ATTACHMENT, self._record)

    def _review_soon(self) -> None:
        self._review.start()

    def _broken_lock(self) -> str | None:
        with self.document.player.parked() as model:
            return self.stage.lock_broken_by(model)

    def _review_edits(self) -> None:
        self._review.stop()
        document, stack = self.document, self.document.undo_stack
        if self._switching or self.replaced_by_a_file:
            return
        if lock := self._broken_lock():
            while stack.canUndo() and self._broken_lock():
                stack.undo()
            self.refused.emit(f"Locked in this step: {lock}. Leaving the lesson unlocks it.")
        if not self._is_recorded:  # other data counts as new work, which starts with no record
            self._keep_record(self.index)
        changed, self._project = document.project != self._project, document.project
        if changed and self.stage.afresh and document.player.frame.end and not stack.canRedo():
            document.reset()
        self._watch()

    def _restore_starting_weights(self) -> None:
        """The step decides where a new run starts, unless the student may type weights."""
        model, earlier = self.document.model, self._model
        self._model = model
        if self._switching or model is earlier or self.stage.setup.weights is None:
            return
        if not model.trainer.epoch and (model.is_untrained or WEIGHTS not in self.stage.unlocked):
            model.network.parameters[:] = self.stage.starting_weights(model)
            self.document.player.redraw()

    def _stop_locked_training(self) -> None:
        if self.stage.setup.by_hand:
            self.document.player.pause()
            QTimer.singleShot(0, self, self._take_back_training)

    def _take_back_training(self) -> None:
        model, weights = self.document.model.restarted(), self._untrained
        model.network.parameters[:] = weights
        self._put_in_place("Take back training", lambda: model)
        self.document.undo_stack.clear()
        self._watch()
        self.refused.emit("Training is locked in this step.")

    def _watch(self) -> None:
        if self._switching:
            return
        frame, step = self.document.player.frame, self.step
        if not frame.end:
            self._untrained = frame.network.parameters
        finished = frame.stop is not None and frame.stop.reason != "paused"
        waits = step.question and step.question.after_run and not self.stage.setup.by_hand
        if self.index in self.answers and (finished or not waits):
            self.revealed.add(self.index)
        self.verdict = None
        if step.goal:
            project, classifies = frame.model.project, frame.model.dataset.classifies
            self.verdict = step.goal.verdict(project, frame.results, frame.epoch, classifies)
            if self.verdict.met and not frame.playing and self._is_fair():
                self.attempts[self.index] = Attempt(project, frame.network.parameters, frame.epoch)
                self._keep_record(self.index)
        self.updated.emit()

    def _is_fair(self) -> bool:
        """Whether the frame on show is news, and is one that marking will accept."""
        frame, goal = self.document.player.frame, self.step.goal
        if self.index in self.attempts or not self._is_recorded:
            return False
        if self.stage.setup.by_hand and frame.end:
            return False
        if goal and goal.counts_epochs and (frame.marks or frame.model.project != self._project):
            return False
        return not self._broken_lock()
