"""The open work: a model, the file it belongs to, and every edit as an undoable step."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from mlpstudio.analysis.rewind import rewind
from mlpstudio.files.contents import Attachment, Contents, SideRun
from mlpstudio.files.network_file import read, write
from mlpstudio.model import Model
from mlpstudio.presets import revise
from mlpstudio.project import Project
from mlpstudio_app.state import branches
from mlpstudio_app.state.background import Background
from mlpstudio_app.state.jobs import Cancelled
from mlpstudio_app.state.player import Player
from mlpstudio_app.state.turns import Turns, in_turn
from mlpstudio_app.state.undo import Steps, Swap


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
        self.player.branch = self.branch
        self.undo_stack, self.turns = Steps(self), Turns(self)
        self._changes = self._saved_changes = 0  # those that no undo step records
        self.may_discard: Callable[[], bool] = lambda: True  # the window asks the user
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
        return self._changes != self._saved_changes or not self.undo_stack.isClean()

    @property
    def abandoned(self) -> tuple[SideRun, ...]:
        return branches.abandoned(self.belongings.side_runs)

    @in_turn
    def edit(self, text: str, changes: Mapping[str, Any], gesture: object = None) -> None:
        """Change settings. Edits that share a `gesture`, such as a drag, are one undo step."""
        project = revise(self.project, changes)
        if project == self.project:
            return
        if not project.continues(self.project):
            self.replace(text, partial(self.model.restarted, project), gesture=gesture)
        elif self.player.cursor is not None and project.training != self.project.training:
            self.undo_stack.record(text, self._swap_in_branch(project), gesture)
        else:
            self.undo_stack.record(text, self._swap_settings(project), gesture)

    @in_turn
    def replace(
        self, text: str, build: Callable[[], Model], new_work: bool = False, gesture: object = None
    ) -> None:
        """Put another model in place, paused."""
        back = self._swap_model(build, Belongings() if new_work else None)
        self.undo_stack.record(text, back, gesture)

    def start_new_work(self, text: str, build: Callable[[], Model]) -> bool:
        """Undo brings the old work back, but not after closing. So unless it is only a trial on
        built-in data, the user is asked to save it first."""
        own_run = self.project.data.source is None and self.model.trainer.epoch > 0
        pinned = len(self.belongings.side_runs) > len(self.abandoned)
        if (self.path or own_run or pinned) and not self.may_discard():
            return False
        self.replace(text, build, new_work=True)
        return True

    @in_turn
    def branch(self) -> None:
        """Make the cursor the end of the run, and keep what came after as an abandoned run."""
        if (cursor := self.player.cursor) is not None:
            text = f"Train from epoch {cursor:,}"
            self.undo_stack.record(text, self._swap_in_branch(self.project), None)

    @in_turn
    def return_to(self, run: SideRun) -> None:
        """An abandoned run changes places with the present one."""
        others = tuple(each for each in self.abandoned if each is not run)
        left = branches.leaving(self._whole_run(), others)
        back = self._swap_model(run.contents.model, None, left)
        self.undo_stack.record("Return to another run", back, None)

    @in_turn
    def forget_abandoned(self) -> None:
        self.undo_stack.record("Forget the other runs", self._swap_abandoned(()), None)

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
        network = self.model.network
        if (
            self.player.busy
            or self.model.trainer.epoch > 0
            or self.model.history.stop
            or not np.array_equal(
                network.parameters,
                self.project.network.build(network.shape[0], network.outputs).parameters,
            )
        ):
            self.replace("Reset", self.model.restarted)

    @in_turn
    def set_parameter(self, index: int, value: float, gesture: object = None) -> None:
        """Undo brings back the whole run as it was: one old weight among others that have
        trained on would be a network that never existed."""
        self.player.pause()
        rewound = self.player.cursor is not None
        back = self._swap_in_branch(self.project) if rewound else self._way_back(None)
        with self.player.parked() as model:
            model.set_parameter(index, value)
        self.undo_stack.record("Edit weight", back, gesture)
        self.player.redraw()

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
        kept, shown = self.belongings, self.snapshot()
        companions: dict[str, Any] = {"side_runs": kept.side_runs, "attachments": kept.attachments}
        if self.player.cursor is None or shown.manifest.use_best:
            return replace(shown, **companions)
        return branches.saved_at_cursor(shown, replace(self._whole_run(), **companions))

    def open(self, path: Path, confirm: Callable[[], bool] = lambda: True) -> None:
        """A file that cannot be read raises, and leaves everything as it was."""

        def opened() -> tuple[Contents, int | None, Model, int]:
            contents, cursor = branches.opened_at_cursor(read(path))
            return contents, cursor, contents.model(), path.stat().st_mtime_ns

        contents, cursor, model, stamp = self.turns.run(f"Opening {path.name}…", opened)
        if not confirm():
            raise Cancelled
        if path.stat().st_mtime_ns != stamp:  # confirming saved the open work over this very file
            contents, cursor, model, _ = self.turns.run(f"Opening {path.name}…", opened)
        belongings = Belongings(path, contents.side_runs, contents.attachments)
        self._swap_model(lambda: model, belongings, cursor=cursor)
        self.undo_stack.clear()
        self._mark_saved(path, self._changes)

    def save(self, path: Path) -> None:
        """Whatever is trained or attached while the file is written still counts as unsaved."""
        if (cursor := self.player.cursor) is not None and not self.model.use_best:
            self.player.pause()  # on large data, going back takes too long for this thread
            self._rewound = self.turns.run("Going back…", partial(rewind, self.model, cursor))
        contents, changes = self.everything(), self._changes
        self.turns.run(f"Saving {path.name}…", partial(write, contents, path))
        self._mark_saved(path, changes)

    def forget_path(self) -> None:
        """From now on this is work that has never been saved."""
        self._set_companions(replace(self.belongings, path=None))

    def close(self) -> None:
        self.player.close()
        self.closed.emit()

    def _whole_run(self) -> Contents:
        with self.player.parked() as model:
            return Contents.of(model)

    def _swap_settings(self, project: Project) -> Swap:
        displaced = self.project
        self.model.under(project)
        self.project_changed.emit()
        self.player.redraw()
        return Swap(partial(self._swap_settings, displaced))

    def _swap_abandoned(self, runs: branches.Runs) -> Swap:
        displaced, others = self.abandoned, self.belongings.side_runs
        self.belongings = replace(self.belongings, side_runs=branches.with_abandoned(others, runs))
        self.companions_changed.emit()
        holds = tuple(run.contents for run in displaced)
        return Swap(partial(self._swap_abandoned, displaced), holds)

    def _swap_in_branch(self, project: Project) -> Swap:
        model, cursor = self.model, self.player.cursor
        assert cursor is not None
        left = branches.leaving(self._whole_run(), self.abandoned)
        return self._swap_model(lambda: rewind(model, cursor).under(project), None, left)

    def _swap_model(
        self,
        build: Callable[[], Model],
        belongings: Belongings | None,
        abandoned: branches.Runs | None = None,
        cursor: int | None = None,
    ) -> Swap:
        """Unless told otherwise, abandoned runs stay as long as they could be continued."""

        def prepare() -> Model:
            model = build()
            model.trainer.measure_start()
            _ = model.dataset.ranges, model.training_ranges  # the views would wait for these
            return model

        with self.player.parked() as old:
            model = self.turns.run("Preparing the network…", prepare)
            back, before = self._way_back(belongings and self.belongings), self.belongings
        if belongings is None:
            if abandoned is None:
                akin = model.dataset is old.dataset and model.project.continues(old.project)
                abandoned = self.abandoned if akin else ()
            belongings = before
            if abandoned or self.abandoned:
                runs = branches.with_abandoned(before.side_runs, abandoned)
                belongings = replace(before, side_runs=runs)
        self.belongings, self._rewound = belongings, None
        self.player.show(model, cursor)
        self.project_changed.emit()
        self.file_changed.emit()
        if belongings is not before:
            self.companions_changed.emit()
        return back

    def _way_back(self, belongings: Belongings | None) -> Swap:
        run, others = self._whole_run(), belongings.side_runs if belongings else self.abandoned
        back = partial(self._swap_model, run.model, belongings, self.abandoned, self.player.cursor)
        return Swap(back, (run, *(other.contents for other in others)))

    def _note_change(self) -> None:
        self._changes += 1
        if self._changes == self._saved_changes + 1:
            self.file_changed.emit()

    def _mark_saved(self, path: Path, changes: int) -> None:
        self.belongings, self._saved_changes = replace(self.belongings, path=path), changes
        self.undo_stack.setClean()
        self.file_changed.emit()
