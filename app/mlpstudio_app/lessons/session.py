"""A lesson in progress: it sets up each step, holds the locks and keeps the record."""

import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from mlpstudio.data.dataset import same_rows
from mlpstudio.files.contents import Attachment, Contents
from mlpstudio.lessons import ATTACHMENT
from mlpstudio.lessons.controls import WEIGHTS
from mlpstudio.lessons.goal import Goal, Verdict
from mlpstudio.lessons.judging import attempt_of, in_time, resumed
from mlpstudio.lessons.lesson import Lesson
from mlpstudio.lessons.progress import Attempt, Progress
from mlpstudio.lessons.step import Step
from mlpstudio.model import Model
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.state.jobs import run_job


class EarlierRun(NamedTuple):
    whole: Contents
    unsaved_extras: bool


class Session(QObject):
    stepped = Signal()
    was_reset = Signal()
    updated = Signal()  # the run or the record
    refused = Signal(str)

    def __init__(
        self, document: Document, lesson: Lesson, progress: Progress, runs: dict[range, EarlierRun]
    ) -> None:
        """The document must already hold the model of the step that `progress` stands at.
        `runs` is where the set-ups that are left wait."""
        super().__init__(document)
        self.document, self.lesson, self.progress = document, lesson, progress
        self.index = progress.step or 0
        self.stage = lesson.stage(self.index, progress.student)
        self.verdict: Verdict | None = None
        self._record: Attachment | None = None
        self._runs = runs
        self._own_work = progress.holds_work or self._touched  # of what came before, assume so
        self._model, self._project = document.model, document.project
        self._untrained = document.player.frame.network.parameters
        self._searched: Frame | None = None  # for an earlier epoch that met the goal
        self._switching = False  # meanwhile the stage and the model may not match
        # Edits come from menus, tabs and the designer alike, so each is judged once it is made.
        self._review = QTimer(self, singleShot=True, interval=0)
        self._review.timeout.connect(self._review_edits)
        self._connections = [
            document.undo_stack.indexChanged.connect(self._review_soon),
            document.project_changed.connect(self._restore_starting_weights),
            document.player.trained.connect(self._stop_locked_training),
            document.player.frame_ready.connect(self._watch),
            document.weights_edited.connect(self._note_own_work),
        ]
        document.carried.add(ATTACHMENT)
        self.keep()
        self._watch()

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def on_show(self) -> Attempt:
        frame = self.document.player.frame
        return Attempt(frame.model.project, frame.network.state, frame.epoch)

    @property
    def replaced_by_a_file(self) -> bool:
        """Opening a file empties the undo stack, and any other change of work adds to it."""
        return not self._is_recorded and not self.document.undo_stack.count()

    @property
    def _is_recorded(self) -> bool:
        return self.document.file_state.attachments.get(ATTACHMENT) is self._record

    @property
    def holds_own_work(self) -> bool:
        """Whether anything would be missed. Training as the step has set it up is soon repeated.
        Presenting makes no difference, since students use its large type too."""
        self._review_edits()
        progress = self.progress
        return self._own_work or bool(progress.attempts or progress.responses or self.document.path)

    def _note_own_work(self) -> None:
        self._own_work = True

    @property
    def _has_extras(self) -> bool:
        """What the record has no room for: pins, comparisons, and rows painted, typed or opened."""
        attached = self.document.file_state.attachments.keys() - {ATTACHMENT}
        return self.document.has_pins or bool(attached) or self.has_own_rows

    @property
    def has_own_rows(self) -> bool:
        given = self.lesson.tables.get(self.stage.setup.data)
        is_given = given and same_rows(given.dataset, self.document.model.dataset)
        return self.document.project.data.source is None and not is_given

    @property
    def _touched(self) -> bool:
        document = self.document
        if document.abandoned or self._has_extras:
            return True
        started = self.stage.starting_weights(document.model)
        same = np.array_equal(document.model.network.parameters, started)
        return not same or document.project != self.stage.project or bool(document.player.frame.end)

    def go(self, index: int) -> None:
        """The work of a step that is left waits there for the student's return."""
        if index == self.index or not 0 <= index < len(self.lesson.steps):
            return
        self._review_edits()
        unsaved_extras = self._has_extras and self.document.modified
        with self.document.looking_around():
            returned = self._move_to(index, unsaved_extras)
        if returned and returned.unsaved_extras:
            self.keep()  # which makes it unsaved work again
        self._watch()
        self.stepped.emit()

    def _move_to(self, index: int, unsaved_extras: bool) -> EarlierRun | None:
        document, earlier = self.document, None
        if index not in self.stage.steps:
            stage, left = self.lesson.stage(index, self.progress.student), self.stage.steps
            work = document.everything() if self._touched else None
            left_behind, earlier = self._leaving(), self._runs.get(stage.steps)
            afresh = partial(resumed, stage, left_behind.pop(stage.steps.start, None))
            # As new work, so that Save cannot quietly replace the file of an earlier step.
            self._put_in_place("Go to step", earlier.whole.model if earlier else afresh, True)
            self.progress = replace(self.progress, left_behind=left_behind)
            if work:
                self._runs[left] = EarlierRun(work, unsaved_extras)
            if earlier:
                del self._runs[stage.steps]
                document.keep_side_runs(earlier.whole.side_runs)
                for name, attachment in earlier.whole.attachments.items():
                    document.attach(name, attachment)
            document.undo_stack.clear()
            self.stage = stage
        self.index = index
        self.keep(step=index)
        return earlier

    def reset(self) -> None:
        self._put_in_place("Reset the step", self.stage.start)
        self._watch()
        self.was_reset.emit()
        self.stepped.emit()

    def end(self) -> None:
        for connection in self._connections:
            QObject.disconnect(connection)
        self._review.stop()
        self.document.carried.discard(ATTACHMENT)
        if self._is_recorded and self.progress.holds_work:  # to hand in, or to return to
            self.keep(step=None, left_at=self.index, left_behind=self._leaving())
        elif self._is_recorded:
            self.document.attach(ATTACHMENT, None)
        self.deleteLater()

    def keep(self, **changes: Any) -> None:
        """Change the record, which is saved with the network."""
        progress = replace(self.progress, **changes)
        if (progress.attempts or progress.responses) and not progress.origin:
            progress = replace(progress, origin=secrets.token_hex(8))
        self.progress, self._record = progress, progress.attachment()
        self.document.attach(ATTACHMENT, self._record)

    def _leaving(self) -> dict[int, Attempt]:
        here = {self.stage.steps.start: self.on_show} if self._touched else {}
        return {**self.progress.left_behind, **here}

    def _put_in_place(self, text: str, build: Callable[[], Model], new_work: bool = False) -> None:
        self._switching = True
        try:
            self.document.replace(text, build, new_work)
        finally:
            self._switching = False
        self._model, self._project = self.document.model, self.document.project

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
            self.keep()
        changed, self._project = document.project != self._project, document.project
        self._own_work |= changed or self._has_extras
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
        frame, goal = self.document.player.frame, self.step.goal
        if not frame.end:
            self._untrained = frame.network.parameters
        self.verdict = None
        if goal:
            project, metric = frame.model.project, frame.model.metric
            self.verdict = verdict = goal.verdict(project, frame.results, frame.epoch, metric)
            epoch = None if verdict.met else goal.met_in_time(frame.curves)
            if epoch is not None and goal.allows(project):
                self.verdict = Verdict(True, f"reached at epoch {epoch:,}")
            if self.verdict.met and not frame.playing and self._is_fair():
                attempt = self.on_show if verdict.met else self._earlier_attempt(goal, frame)
                if attempt:
                    self.keep(attempts={**self.progress.attempts, self.index: attempt})
        self.updated.emit()

    def _earlier_attempt(self, goal: Goal, frame: Frame) -> Attempt | None:
        """The curve of a long table is of a sample, so that epoch is measured again."""
        if frame is self._searched:
            return None
        self._searched = frame

        def search(_: object) -> Attempt | None:
            model = in_time(goal, frame.model)
            reached = model and goal.reached_by(goal.result_in(model.results()))
            return attempt_of(model) if model and reached else None

        with self.document.player.parked():
            return run_job("Checking the goal…", search)

    def _is_fair(self) -> bool:
        """Whether the frame on show is news, and is one that marking will accept."""
        frame, goal = self.document.player.frame, self.step.goal
        if self.index in self.progress.attempts or not self._is_recorded:
            return False
        if self.stage.setup.by_hand and frame.end:
            return False
        if goal and goal.counts_epochs and (frame.marks or frame.model.project != self._project):
            return False
        return not self._broken_lock()
