"""The open work: a model, the file it belongs to, and every edit as an undoable step."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from mlpstudio.files.contents import Contents
from mlpstudio.files.network_file import load, write
from mlpstudio.model import Model
from mlpstudio.presets import revise
from mlpstudio.project import Project
from mlpstudio_app.state.jobs import Cancelled, run_job
from mlpstudio_app.state.player import Player

# Puts one state in place, and returns the way back to the state that it displaced.
Swap = Callable[[], "Swap"]


class _Step(QUndoCommand):
    """An edit that has been made. Undo and redo each trade the present state for the other one,
    so whatever was trained in between is kept on its own side."""

    def __init__(self, text: str, back: Swap, gesture: object) -> None:
        super().__init__(text)
        self._swap, self._gesture, self._fresh = back, gesture, True

    def undo(self) -> None:
        self._swap = self._swap()

    def redo(self) -> None:
        if not self._fresh:
            self._swap = self._swap()
        self._fresh = False

    def id(self) -> int:
        return -1 if self._gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        return isinstance(other, _Step) and other._gesture == self._gesture


class Document(QObject):
    project_changed = Signal()
    file_changed = Signal()  # its path, or whether there is unsaved work
    closed = Signal()

    def __init__(self, model: Model, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.path: Path | None = None
        self.player = Player(model, self)
        self.undo_stack = QUndoStack(self, undoLimit=200)
        self._trained_since_saving = False
        self.player.trained.connect(self._note_training)
        self.undo_stack.cleanChanged.connect(self.file_changed)

    @property
    def model(self) -> Model:
        return self.player.model

    @property
    def project(self) -> Project:
        return self.model.project

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self.model.dataset.schema.name

    @property
    def modified(self) -> bool:
        return self._trained_since_saving or not self.undo_stack.isClean()

    def edit(self, text: str, changes: Mapping[str, Any], gesture: object = None) -> None:
        """Change settings. Edits that share a `gesture`, such as a drag, are one undo step."""
        project = revise(self.project, changes)
        if project == self.project:
            return
        if project.continues(self.project):
            self._record(text, self._swap_settings(project), gesture)
        else:
            model = self.model
            self.replace(text, lambda: model.restarted(project), gesture=gesture)

    def replace(
        self, text: str, build: Callable[[], Model], new_work: bool = False, gesture: object = None
    ) -> None:
        """Put another model in place. New work leaves the file, so Save cannot overwrite it."""
        self._record(text, self._swap_model(build, None if new_work else self.path), gesture)

    def reset(self) -> None:
        if self.model.trainer.epoch > 0 or self.player.busy or self.modified:
            self.replace("Reset", self.model.restarted)

    def set_parameter(self, index: int, value: float, gesture: object = None) -> None:
        self.player.pause()
        if self.model.use_best:  # edit the weights that are on show
            self.replace("Take the best weights", self._with_best_weights(self.snapshot()))
        self._record("Edit weight", self._swap_parameter(index, value), gesture)

    def use_best(self, best: bool) -> None:
        with self.player.parked() as model:
            model.use_best = best
        self._note_training()
        self.player.redraw()

    def snapshot(self) -> Contents:
        with self.player.parked() as model:
            return Contents.of(model)

    def open(self, path: Path, confirm: Callable[[], bool] = lambda: True) -> None:
        """A file that cannot be read raises, and leaves everything as it was."""
        model = run_job(f"Opening {path.name}…", lambda _: load(path))
        stamp = path.stat().st_mtime_ns
        if not confirm():
            raise Cancelled
        # Confirming may have saved the open work over this very file.
        self._swap_model(lambda: model if path.stat().st_mtime_ns == stamp else load(path), path)
        self.undo_stack.clear()
        self._mark_saved(path)

    def save(self, path: Path) -> None:
        contents = self.snapshot()
        run_job(f"Saving {path.name}…", lambda _: write(contents, path))
        self._mark_saved(path)
        if self.model.trainer.epoch != contents.epoch:
            self._note_training()

    def close(self) -> None:
        self.player.close()
        self.closed.emit()

    def _record(self, text: str, back: Swap, gesture: object) -> None:
        self.undo_stack.push(_Step(text, back, gesture))

    def _swap_settings(self, project: Project) -> Swap:
        displaced = self.project
        self.model.under(project)
        self.project_changed.emit()
        self.player.redraw()
        return lambda: self._swap_settings(displaced)

    def _swap_model(self, build: Callable[[], Model], path: Path | None) -> Swap:
        def prepare(_: object) -> Model:
            model = build()
            model.trainer.measure_start()
            return model

        with self.player.parked():
            model = run_job("Preparing the network…", prepare)
            displaced, displaced_path = self.snapshot(), self.path
        self.path = path
        self.player.show(model)
        self.project_changed.emit()
        self.file_changed.emit()
        return lambda: self._swap_model(displaced.model, displaced_path)

    def _swap_parameter(self, index: int, value: float) -> Swap:
        with self.player.parked() as model:
            displaced = float(model.network.parameters[index])
            model.set_parameter(index, value)
        self.player.redraw()
        return lambda: self._swap_parameter(index, displaced)

    @staticmethod
    def _with_best_weights(contents: Contents) -> Callable[[], Model]:
        def build() -> Model:
            model = contents.model()
            model.network.parameters[:] = model.trainer.progress.best_parameters
            model.use_best = False
            return model

        return build

    def _note_training(self) -> None:
        if not self._trained_since_saving:
            self._trained_since_saving = True
            self.file_changed.emit()

    def _mark_saved(self, path: Path) -> None:
        self.path, self._trained_since_saving = path, False
        self.undo_stack.setClean()
        self.file_changed.emit()
