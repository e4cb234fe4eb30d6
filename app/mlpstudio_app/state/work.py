"""The open work: a model, what belongs to it, and whether all of that is saved."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from mlpstudio.files.contents import Attachment, Contents, SideRun
from mlpstudio.files.guard import Stamp
from mlpstudio.files.network_file import write
from mlpstudio.model import Model
from mlpstudio.project import Project
from mlpstudio.rewinding import rewind
from mlpstudio.workers.pool import shared_pool
from mlpstudio_app.state import branches
from mlpstudio_app.state.jobs import Background, run_job
from mlpstudio_app.state.opened_table import OpenedTables
from mlpstudio_app.state.player import Player
from mlpstudio_app.state.undo import Steps


@dataclass(frozen=True)
class FileState:
    """What goes with a piece of work. New work starts with none, so that it can neither be saved
    over the old file nor carry the old data into a new one."""

    path: Path | None = None
    side_runs: tuple[SideRun, ...] = ()
    attachments: Mapping[str, Attachment] = field(default_factory=dict)
    stamp: Stamp | None = None  # of the file, when it was last opened or saved here


class Work(QObject):
    project_changed = Signal()
    file_changed = Signal()  # its path, or whether there is unsaved work
    companions_changed = Signal()  # side runs or attachments
    closed = Signal()

    def __init__(self, model: Model, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.file_state = FileState()
        self.carried: set[str] = set()  # attachments that their owner puts back into new work
        self.opened_tables = OpenedTables()
        self.player = Player(model, self)
        self.undo_stack = Steps(self)
        self._changes = self._saved_changes = 0  # those that no undo step records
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
        return self.file_state.path

    @property
    def name(self) -> str:
        data = self.model.dataset.schema.name
        return self.path.stem if self.path else data.rpartition(".")[0] or data

    @property
    def modified(self) -> bool:
        return self._changes != self._saved_changes or not self.undo_stack.isClean()

    @property
    def abandoned(self) -> tuple[SideRun, ...]:
        return branches.abandoned(self.file_state.side_runs)

    @property
    def has_pins(self) -> bool:
        return len(self.file_state.side_runs) > len(self.abandoned)

    def keep_side_runs(self, runs: tuple[SideRun, ...]) -> None:
        self._set_companions(replace(self.file_state, side_runs=runs))

    def attach(self, name: str, attachment: Attachment | None) -> None:
        """Keep something in the network file under a name. None removes it."""
        wanted = {**self.file_state.attachments, name: attachment}
        kept = {key: each for key, each in wanted.items() if each is not None}
        self._set_companions(replace(self.file_state, attachments=kept))

    def _set_companions(self, file_state: FileState) -> None:
        self.file_state = file_state
        self._note_change()
        self.companions_changed.emit()

    def background(self, view: QObject | None = None) -> Background:
        """It ends with the work, or with the view that it serves."""
        runner = Background(self)
        if view:
            view.destroyed.connect(runner.dismiss)
        self.closed.connect(runner.close)
        return runner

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
            if earlier is None or earlier.trainer.epoch != cursor:
                earlier = self._rewound = rewind(model, cursor)
            yield earlier.under(model.project)

    def snapshot(self) -> Contents:
        """A run whose predictions are those of the network on show."""
        with self.player.parked() as model:
            if model.use_best:
                return Contents.of(model)
            with self.model_at_cursor() as shown:
                return Contents.of(shown)

    def everything(self) -> Contents:
        """What a saved file holds."""
        kept, shown = self.file_state, self.snapshot()
        companions: dict[str, Any] = {"side_runs": kept.side_runs, "attachments": kept.attachments}
        if self.player.cursor is None or shown.manifest.use_best:
            return replace(shown, **companions)
        return branches.saved_at_cursor(shown, replace(self._whole_run(), **companions))

    def save(self, path: Path, overwrite_changes: bool = False) -> None:
        """Whatever is trained or attached while the file is written still counts as unsaved.
        It raises ChangedOnDisk if something else has written the work's own file."""
        if (cursor := self.player.cursor) is not None and not self.model.use_best:
            self.player.pause()  # on large data, going back takes too long for this thread
            self._rewound = run_job("Going back…", lambda _: rewind(self.model, cursor))
        contents, changes = self.everything(), self._changes
        seen = None if overwrite_changes else self.file_state.stamp
        stamp = run_job(f"Saving {path.name}…", lambda _: write(contents, path, seen=seen))
        self._mark_saved(path, stamp, changes)

    @contextmanager
    def looking_around(self) -> Iterator[None]:
        """Whatever is put in place meanwhile is nothing new, so saved work stays saved."""
        saved = not self.modified
        yield
        if saved:
            self.count_as_saved()

    def count_as_saved(self) -> None:
        self._mark_saved(self.path, self.file_state.stamp, self._changes)

    def forget_path(self) -> None:
        """From now on this is work that has never been saved."""
        self._set_companions(replace(self.file_state, path=None, stamp=None))

    def stop_jobs(self) -> None:
        self.player.close()
        self.closed.emit()

    def close(self) -> None:
        """At the program's end, since all work shares the worker processes."""
        self.stop_jobs()
        shared_pool().close()

    def _whole_run(self) -> Contents:
        with self.player.parked() as model:
            return Contents.of(model)

    def _note_change(self) -> None:
        self._changes += 1
        if self._changes == self._saved_changes + 1:
            self.file_changed.emit()

    def _mark_saved(self, path: Path | None, stamp: Stamp | None, changes: int) -> None:
        self.file_state = replace(self.file_state, path=path, stamp=stamp)
        self._saved_changes = changes
        self.undo_stack.setClean()
        self.file_changed.emit()
