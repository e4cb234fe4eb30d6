"""Work off the window's thread. A job touches no Qt object and sends no signal: the window looks
in on it. `Background` runs one while the window carries on, and `run_job` waits for one."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QLabel, QProgressDialog, QWidget

Outcome = TypeVar("Outcome")
Arguments = ParamSpec("Arguments")
UNNOTICED_SECONDS = 0.03
DIALOG_AFTER_MS = 300


class Cancelled(Exception):
    """The user pressed Cancel."""


class Report:
    """A job calls it often with the share that is done. That is also where it is cancelled."""

    def __init__(self) -> None:
        self.share, self.cancelled = 0.0, threading.Event()

    def __call__(self, share: float) -> None:
        self.share = share
        if self.cancelled.is_set():
            raise Cancelled


class Background(QObject):
    """One thread, on which only the newest job counts. `Document.background` gives one that is
    closed with the window."""

    def __init__(self, parent: QObject | None = None, name: str = "job") -> None:
        super().__init__(parent)
        self.report = Report()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix=name)
        self._job: Future[Any] | None = None
        self._then: Callable[[Any], object] | None = None
        self._timer = QTimer(self, interval=10)
        self._timer.timeout.connect(self._deliver)

    @property
    def busy(self) -> bool:
        """An outcome is on its way."""
        return self._then is not None

    def start(
        self, job: Callable[[Report], Outcome], then: Callable[[Outcome], object] | None = None
    ) -> Future[Outcome]:
        """`then` gets the outcome on the window's thread."""
        self.cancel()
        self.report, self._then = Report(), then
        self._job = future = self._thread.submit(job, self.report)
        if then:
            self._timer.start()
        return future

    def cancel(self) -> None:
        """Give the job up, without waiting for it."""
        self.report.cancelled.set()
        self._timer.stop()
        if self._job is not None:
            self._job.cancel()
        self._job = self._then = None

    def park(self, timeout: float | None = None) -> bool:
        """Interrupt the job and wait for it. True once idle; raises what the job raised."""
        self.report.cancelled.set()
        if self._job is not None:
            if not wait([self._job], timeout).done:
                return False
            job, self._job = self._job, None
            job.result()
        return True

    def close(self) -> None:
        self.cancel()
        self._thread.shutdown()

    def dismiss(self) -> None:
        """As `close`, without waiting for the job to end."""
        self.cancel()
        self._thread.shutdown(wait=False)
        self.deleteLater()

    def _deliver(self) -> None:
        job, then = self._job, self._then
        if job and then and job.done():
            self._timer.stop()
            self._job = self._then = None
            then(job.result())


_awaited: list[Background] = []
_postponed: deque[Callable[[], None]] = deque()


def run_job(title: str, job: Callable[[Report], Outcome], cancellable: bool = False) -> Outcome:
    """Return `job(report)`. The window stays alive meanwhile, behind a dialog if it takes long."""
    with closing(Background()) as background:
        future = background.start(job)
        if not wait([future], UNNOTICED_SECONDS).done:
            _awaited.append(background)
            try:
                _wait_visibly(title, future, background.report, cancellable)
            finally:
                _awaited.remove(background)
                QTimer.singleShot(0, _catch_up)
        if background.report.cancelled.is_set():
            raise Cancelled
        return future.result()


def job_is_awaited() -> bool:
    return bool(_awaited)


def in_turn(change: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Timers keep firing while `run_job` waits. A change that one of them made then would be
    overwritten by the job's outcome, or land inside an undo step, so it is made afterwards."""

    @wraps(change)
    def now_or_later(*arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        if _awaited:
            _postponed.append(partial(change, *arguments, **named))
        else:
            change(*arguments, **named)

    return now_or_later


def _catch_up() -> None:
    while _postponed and not _awaited:
        _postponed.popleft()()


def window_in_front() -> QWidget | None:
    """A dialog that has just closed still counts as active, and takes its children with it."""
    window = QApplication.activeWindow()
    while window and not window.isVisible():
        window = window.parentWidget()
    return window


def _wait_visibly(title: str, future: Future[Any], report: Report, cancellable: bool) -> None:
    dialog = QProgressDialog(window_in_front(), autoReset=False, autoClose=False)
    dialog.setLabel(QLabel(title, textFormat=Qt.TextFormat.PlainText))
    dialog.setWindowTitle("MLP Studio")
    dialog.setMinimumWidth(340)
    dialog.setRange(0, 0)
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    loop = QEventLoop()
    if cancellable:
        dialog.canceled.connect(report.cancelled.set)
    else:
        dialog.setCancelButtonText("")

    def look() -> None:
        if future.done():
            loop.quit()
        elif report.share > 0 and dialog.isVisible():
            dialog.setMaximum(100)
            dialog.setValue(min(round(100 * report.share), 99))

    timer = QTimer(interval=15)
    timer.timeout.connect(look)
    timer.start()
    # Clicks wait their turn through a short job; a longer one earns the dialog.
    QTimer.singleShot(DIALOG_AFTER_MS, loop, loop.quit)
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    while not future.done():
        dialog.show()
        loop.exec()
    timer.stop()
    dialog.reset()
    dialog.hide()
    dialog.deleteLater()
