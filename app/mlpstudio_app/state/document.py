"""Every way of changing the open work, each as one step that can be undone."""

import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from mlpstudio.analysis.surface import Slice
from mlpstudio.data.pictures.look import look_of
from mlpstudio.files.contents import Attachment, Contents, SideRun
from mlpstudio.files.guard import Stamp
from mlpstudio.files.network_file import check_savable, read
from mlpstudio.model import Model
from mlpstudio.presets import revise
from mlpstudio.project import Project
from mlpstudio.rewinding import rewind
from mlpstudio_app.state import branches
from mlpstudio_app.state.jobs import Cancelled, in_turn, run_job
from mlpstudio_app.state.undo import Swap
from mlpstudio_app.state.work import FileState, Work


class Document(Work):
    weights_edited = Signal()
    columns_wanted = Signal()  # the window then shows the table's preview again

    def __init__(self, model: Model, parent: QObject | None = None) -> None:
        super().__init__(model, parent)
        self.player.branch = self.branch
        self.may_discard: Callable[[], bool] = lambda: True  # the window asks the user
        # The same for what no saved file would hold, before it goes beyond the reach of Undo.
        self.may_drop_the_rest: Callable[[], bool] = lambda: True
        self.shows_lesson_data: Callable[[], bool] = lambda: False
        self._data_as_given = weakref.ref(model.dataset)  # painting makes other data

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
        back = self._swap_model(build, FileState() if new_work else None)
        self.undo_stack.record(text, back, gesture)

    def start_new_work(self, text: str, build: Callable[[], Model]) -> bool:
        """Undo brings the old work back, but not after closing. So unless it is only a trial on
        built-in data, the user is asked to save it first."""
        dataset = self.model.dataset
        unchanged = dataset is self._data_as_given() and not self.model.trainer.epoch
        only_read = unchanged and dataset.schema.origin.files.tables
        own = (self.project.data.source is None and not only_read) or self.has_typed_start
        own &= not self.shows_lesson_data()
        attached = self.file_state.attachments.keys() - self.carried
        if (self.path or own or self.has_pins or attached) and not self.may_discard():
            return False
        self.replace(text, build, new_work=True)
        self._data_as_given = weakref.ref(self.model.dataset)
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

    @in_turn
    def remove_side_run(self, text: str, run: SideRun) -> None:
        self.undo_stack.record(text, self._swap_side_run(run, False), None)

    @in_turn
    def remove_attachment(self, text: str, name: str) -> None:
        self.undo_stack.record(text, self._swap_attachment(name, None), None)

    def reset(self) -> None:
        if self.player.busy or self.model.trainer.epoch > 0 or self.model.history.stop:
            self.replace("Reset", self.model.restarted)

    @property
    def has_typed_start(self) -> bool:
        with self.player.parked() as model:
            return model.typed_start is not None

    def start_at_random(self) -> None:
        self.replace("Use random weights", partial(self.model.restarted, random=True))

    @in_turn
    def set_parameter(
        self, index: int | list[int], value: float | list[float], gesture: object = None
    ) -> None:
        """Undo brings back the whole run as it was: one old weight among others that have
        trained on would be a network that never existed."""
        self.player.pause()
        rewound = self.player.cursor is not None
        back = self._swap_in_branch(self.project) if rewound else self._way_back(None)
        with self.player.parked() as model:
            model.set_parameter(index, value)
        self.undo_stack.record("Edit weight", back, gesture)
        self.weights_edited.emit()
        self.player.redraw()

    def open(self, path: Path, confirm: Callable[[], bool] = lambda: True) -> None:
        """A file that cannot be read raises, and leaves everything as it was."""

        def opened(_: object) -> tuple[Contents, int | None, Model, Stamp | None]:
            stamp = Stamp.of(path)
            contents, cursor = branches.opened_at_cursor(read(path))
            return contents, cursor, contents.model(), stamp

        contents, cursor, model, stamp = run_job(f"Opening {path.name}…", opened)
        if not confirm():
            raise Cancelled
        if Stamp.of(path) != stamp:  # confirming saved the open work over this very file
            contents, cursor, model, stamp = run_job(f"Opening {path.name}…", opened)
        file_state = FileState(path, contents.side_runs, contents.attachments)
        self._swap_model(lambda: model, file_state, cursor=cursor)
        self.undo_stack.clear()
        self._mark_saved(path, stamp, self._changes)

    def _swap_settings(self, project: Project) -> Swap:
        displaced = self.project
        self.model.under(project)
        self.project_changed.emit()
        self.player.redraw()
        return Swap(partial(self._swap_settings, displaced))

    def _swap_abandoned(self, runs: branches.Runs) -> Swap:
        displaced, others = self.abandoned, self.file_state.side_runs
        self.file_state = replace(self.file_state, side_runs=branches.with_abandoned(others, runs))
        self.companions_changed.emit()
        holds = tuple(run.contents for run in displaced)
        return Swap(partial(self._swap_abandoned, displaced), holds)

    def _swap_side_run(self, run: SideRun, wanted: bool) -> Swap:
        others = tuple(each for each in self.file_state.side_runs if each is not run)
        self.keep_side_runs((*others, run) if wanted else others)
        return Swap(partial(self._swap_side_run, run, not wanted), (run.contents,))

    def _swap_attachment(self, name: str, attachment: Attachment | None) -> Swap:
        displaced = self.file_state.attachments.get(name)
        self.attach(name, attachment)
        return Swap(partial(self._swap_attachment, name, displaced))

    def _swap_in_branch(self, project: Project) -> Swap:
        model, cursor = self.model, self.player.cursor
        assert cursor is not None
        left = branches.leaving(self._whole_run(), self.abandoned)
        return self._swap_model(lambda: rewind(model, cursor).under(project), None, left)

    def _swap_model(
        self,
        build: Callable[[], Model],
        file_state: FileState | None,
        abandoned: branches.Runs | None = None,
        cursor: int | None = None,
    ) -> Swap:
        """Unless told otherwise, abandoned runs stay as long as they could be continued."""

        def prepare(_: object) -> Model:
            model = build()
            model.trainer.measure_start()
            check_savable(model)
            # The views would wait for these.
            _ = model.dataset.ranges, model.training_ranges, model.split_reason, Slice.usual(model)
            _ = model.feature_names, model.positive
            if model.dataset.schema.image_shape:
                look_of(model.dataset)
            return model

        with self.player.parked() as old:
            model = run_job("Preparing the network…", prepare)
            back, before = self._way_back(file_state and self.file_state), self.file_state
        model.dataset.inherit_validated(old.dataset)  # undoing a run does not make its rows new
        if file_state is None:
            if abandoned is None:
                akin = model.dataset is old.dataset and model.project.continues(old.project)
                abandoned = self.abandoned if akin else ()
            file_state = before
            if abandoned or self.abandoned:
                runs = branches.with_abandoned(before.side_runs, abandoned)
                file_state = replace(before, side_runs=runs)
        self.file_state, self._rewound = file_state, None
        self.player.show(model, cursor)
        self.project_changed.emit()
        self.file_changed.emit()
        if file_state is not before:
            self.companions_changed.emit()
        return back

    def _way_back(self, file_state: FileState | None) -> Swap:
        run, others = self._whole_run(), file_state.side_runs if file_state else self.abandoned
        back = partial(self._swap_model, run.model, file_state, self.abandoned, self.player.cursor)
        return Swap(back, (run, *(other.contents for other in others)))
