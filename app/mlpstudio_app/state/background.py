"""Work that a view wants done while the window carries on. Only the newest request counts."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer

from mlpstudio_app.state.jobs import Cancelled, Report

Outcome = TypeVar("Outcome")


class Background(QObject):
    """Get one from `Document.background`, which closes it with the window."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="job")
        self._cancelled = threading.Event()
        self._waiting: tuple[Future[Any], Callable[[Any], object]] | None = None
        self._timer = QTimer(self, interval=10)
        self._timer.timeout.connect(self._look)

    @property
    def busy(self) -> bool:
        return self._waiting is not None

    def start(self, job: Callable[[Report], Outcome], then: Callable[[Outcome], object]) -> None:
        """`job` must touch no widget, and should call its `report` often: that is where it is
        cancelled. `then` gets the outcome on the window's thread."""
        self.cancel()
        cancelled = self._cancelled = threading.Event()

        def report(share: float) -> None:
            if cancelled.is_set():
                raise Cancelled

        self._waiting = self._thread.submit(job, report), then
        self._timer.start()

    def cancel(self) -> None:
        self._cancelled.set()
        self._timer.stop()
        if self._waiting is not None:
            self._waiting[0].cancel()
            self._waiting = None

    def close(self) -> None:
        self.cancel()
        self._thread.shutdown()

    def _look(self) -> None:
        if self._waiting is not None and self._waiting[0].done():
            (future, then), self._waiting = self._waiting, None
            self._timer.stop()
            then(future.result())
