"""Keeps a copy of unsaved work, and offers it back after a crash.

Each window has its own copy and holds a lock beside it. A copy whose lock can be taken belongs to
a process that is gone.
"""

import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtCore import QDateTime, QLockFile, QObject, QStandardPaths, QTimer, SignalInstance
from PySide6.QtWidgets import QWidget

from mlpstudio.errors import StudioError
from mlpstudio.files.network_file import SUFFIX, write
from mlpstudio_app.state.document import Document
from mlpstudio_app.state.jobs import job_is_awaited
from mlpstudio_app.widgets.messages import Answer, attempt, message_box

SECONDS = 5
TIME_SHARE = 0.02  # large work is copied less often, so that copying takes no more than this


def folder() -> Path:
    place = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    return Path(place) / "recovery"


def _lock_for(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # however old, it holds while its process lives
    return lock


class Recoverable(Protocol):
    suffix: str  # of its copies
    in_words: str

    @property
    def changes(self) -> list[SignalInstance]:
        """Each says that it has been changed, or saved."""

    @property
    def modified(self) -> bool: ...

    def snapshot(self) -> Callable[[Path], object]:
        """What writes it as it is now, on any thread."""

    def recover(self, copy: Path) -> None: ...


class UnsavedWork:
    suffix, in_words = SUFFIX, "unsaved work"

    def __init__(self, document: Document) -> None:
        self._document = document
        self.changes = [
            document.player.trained,
            document.project_changed,
            document.companions_changed,
            document.undo_stack.indexChanged,
            document.file_changed,
        ]

    @property
    def modified(self) -> bool:
        return self._document.modified

    def snapshot(self) -> Callable[[Path], object]:
        return partial(write, self._document.everything())

    def recover(self, copy: Path) -> None:
        self._document.open(copy)
        self._document.forget_path()


class Recovery(QObject):
    def __init__(self, window: QWidget, document: Document, kept: Recoverable) -> None:
        super().__init__(window)
        self._window, self._kept = window, kept
        self.path = folder() / f"{uuid.uuid4().hex}{kept.suffix}"
        self._lock, self.writer = _lock_for(self.path), document.background()
        self._outdated = False
        self._timer = QTimer(self, interval=1000 * SECONDS)
        self._timer.timeout.connect(self.keep)
        self._timer.start()
        for changed in kept.changes:
            changed.connect(self._note_change)
        document.closed.connect(self._timer.stop)

    def _note_change(self) -> None:
        self._outdated = True
        if self._timer.isActive() and self._lock.isLocked() and not self._kept.modified:
            # Behind any copy that is being written, and a large file is slow to delete.
            self.writer.start(lambda _: self._remove_copy(), lambda _: None)

    def keep(self) -> None:
        """A turn that falls during a job is missed, or the copy would slow its outcome's paint."""
        if self._outdated and self._kept.modified and not (self.writer.busy or job_is_awaited()):
            self._outdated, write_to = False, self._kept.snapshot()
            self.writer.start(lambda _: self._copy(write_to), self._pace)

    def keep_last(self) -> None:
        """The process has been told to end, and there may be nobody to ask."""
        self.writer.close()
        if self._kept.modified:
            self._copy(self._kept.snapshot())

    def _copy(self, write_to: Callable[[Path], object]) -> float:
        """How many seconds it took."""
        started = time.perf_counter()
        # A full disk must not interrupt the work. Saving will say what is wrong.
        with suppress(OSError, StudioError):
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if self._lock.isLocked() or self._lock.tryLock(0):
                write_to(self.path)
        return time.perf_counter() - started

    def _pace(self, seconds: float) -> None:
        self._timer.setInterval(round(1000 * max(SECONDS, seconds / TIME_SHARE)))

    def _remove_copy(self) -> None:
        with suppress(OSError):
            self.path.unlink()

    def discard(self) -> None:
        """The window has closed in good order."""
        self._remove_copy()
        self._lock.unlock()

    def offer(self) -> None:
        """Ask about orphaned copies, the newest first, until one is taken."""
        orphans = []
        for copy in folder().glob(f"*{self._kept.suffix}"):
            lock = _lock_for(copy)
            if copy != self.path and lock.tryLock(0) and copy.exists():
                orphans.append((copy.stat().st_mtime, copy, lock))
        for moment, copy, _ in sorted(orphans, key=lambda orphan: -orphan[0]):
            when = QDateTime.fromSecsSinceEpoch(int(moment)).toString("d MMMM 'at' hh:mm")
            question = f"MLP Studio stopped on {when} with {self._kept.in_words}. Bring it back?"
            box = message_box(self._window, question, Answer.Open | Answer.Discard | Answer.Cancel)
            for button, text in (Answer.Open, "Recover"), (Answer.Cancel, "Ask next time"):
                box.button(button).setText(text)
            box.setDefaultButton(Answer.Open)
            answer = box.exec()
            if answer != Answer.Discard:
                if answer == Answer.Open:
                    attempt(self._window, partial(self._recover, copy))
                break
            copy.unlink()
        for _, _, lock in orphans:
            lock.unlock()

    def _recover(self, copy: Path) -> None:
        self._kept.recover(copy)
        self._lock.tryLock(0)
        copy.replace(self.path)
