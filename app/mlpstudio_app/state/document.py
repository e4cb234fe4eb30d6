"""The open work: a model, the file it belongs to, and every edit as an undoable step."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from mlpstudio.analysis.rewind import rewind
from mlpstudio.files.contents import Attachment, Contents, SideRun
from mlpstudio.files.network_file import read, write
from mlpstudio.model import Model
from mlpstudio.presets import revise
from mlpstudio.project import Project
from mlpstudio_app.state.background import Background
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


@dataclass(frozen=True)
class Belongings:
    """What goes with a piece of work. New work starts with none, so that it can neither be saved
    over the old file nor carry the old data into a new one."""

    path: Path | None = None
    side_runs: tuple[SideRun, ...] = ()
    attachments: Mapping[str, Attachment] = field(default_factory=dict)


class Document(QObject):
    project_changed = Signal()
    file_changed = Signal()  # its path, or whether there is unsaved work
    companions_changed = Signal()  # side runs or attachments
    closed = Signal()

    def __init__(self, model: Model, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.belongings = Belongings()
        self.player = Player(model, self)
        self.undo_stack = QUndoStack(self, undoLimit=200)
        self._changed_beyond_undo = False
        self._rewound: Model | None = None
        self.player.trained.connect(self._note_change)
        self.undo_stack.cleanChanged.connect(self.file_changed)

    @property
    def model(self) -> Model:
        return self.player.model

    @property
    def project(self) -> Project:
        return self.model.project

    @property
    def path(self) -> Path | None:
        return self.belongings.path

    @property
    def name(self) -> str:
        data = self.model.dataset.schema.name
        return self.path.stem if self.path else data.rpartition(".")[0] or data

    @property
    def modified(self) -> bool:
        return self._changed_beyond_undo or not self.undo_stack.isClean()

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
        """Put another model in place, paused."""
        self._record(text, self._swap_model(build, Belongings() if new_work else None), gesture)

    def keep_side_runs(self, runs: tuple[SideRun, ...]) -> None:
        self._set_companions(replace(self.belongings, side_runs=runs))

    def attach(self, name: str, attachment: Attachment | None) -> None:
        """Keep something in the network file under a name. None removes it."""
        wanted = {**self.belongings.attachments, name: attachment}
        kept = {key: each for key, each in wanted.items() if each is not None}
        self._set_companions(replace(self.belongings, attachments=kept))

    def _set_companions(self, belongings: Belongings) -> None:
        self.belongings = belongings
        self._note_change()
        self.companions_changed.emit()

    def background(self) -> Background:
        runner = Background(self)
        self.closed.connect(runner.close)
        return runner

    def reset(self) -> None:
        if self.model.trainer.epoch > 0 or self.player.busy or self.modified:
            self.replace("Reset", self.model.restarted)

    def set_parameter(self, index: int, value: float, gesture: object = None) -> None:
        self.player.pause()
        if self.model.use_best:  # edit the weights that are on show
            self.replace("Take the best weights", self._with_best_weights(self.snapshot()))
        self._record("Edit weight", self._swap_parameter(index, value), gesture)

    def use_best(self, best: bool) -> None:
        self.player.seek(self.player.frame.best_epoch if best else None)

    @contextmanager
    def model_at_cursor(self) -> Iterator[Model]:
        """A model that stands exactly at the cursor, with the settings that a step from there
        would use. Only read it: at the end of the run it is the live model, parked."""
        with self.player.parked() as model:
            cursor, earlier = self.player.cursor, self._rewound
            if cursor is None:
                self._rewound = None
                yield model
                return
            if earlier is None or earlier.trainer.timeline.latest is not model.trainer.timeline.at(
                cursor
            ):
                earlier = self._rewound = rewind(model, cursor)
            yield earlier.under(model.project)

    def snapshot(self) -> Contents:
        with self.player.parked() as model:
            return Contents.of(model)

    def everything(self) -> Contents:
        """What a saved file holds."""
        kept = self.belongings
        return replace(self.snapshot(), side_runs=kept.side_runs, attachments=kept.attachments)

    def open(self, path: Path, confirm: Callable[[], bool] = lambda: True) -> None:
        """A file that cannot be read raises, and leaves everything as it was."""

        def opened(_: object) -> tuple[Contents, Model, int]:
            contents = read(path)
            return contents, contents.model(), path.stat().st_mtime_ns

        contents, model, stamp = run_job(f"Opening {path.name}…", opened)
        if not confirm():
            raise Cancelled
        if path.stat().st_mtime_ns != stamp:  # confirming saved the open work over this very file
            contents, model, _ = run_job(f"Opening {path.name}…", opened)
        self._swap_model(lambda: model, Belongings(path, contents.side_runs, contents.attachments))
        self.undo_stack.clear()
        self._mark_saved(path)

    def save(self, path: Path) -> None:
        contents = self.everything()
        run_job(f"Saving {path.name}…", lambda _: write(contents, path))
        self._mark_saved(path)
        if self.model.trainer.epoch != contents.epoch:
            self._note_change()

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

    def _swap_model(self, build: Callable[[], Model], belongings: Belongings | None) -> Swap:
        def prepare(_: object) -> Model:
            model = build()
            model.trainer.measure_start()
            return model

        with self.player.parked():
            model = run_job("Preparing the network…", prepare)
            displaced, displaced_belongings = self.snapshot(), belongings and self.belongings
        self.belongings = belongings or self.belongings
        self.player.show(model)
        self.project_changed.emit()
        self.file_changed.emit()
        if belongings:
            self.companions_changed.emit()
        return lambda: self._swap_model(displaced.model, displaced_belongings)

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

    def _note_change(self) -> None:
        if not self._changed_beyond_undo:
            self._changed_beyond_undo = True
            self.file_changed.emit()

    def _mark_saved(self, path: Path) -> None:
        self.belongings, self._changed_beyond_undo = replace(self.belongings, path=path), False
        self.undo_stack.setClean()
        self.file_changed.emit()
