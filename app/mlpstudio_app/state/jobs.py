"""Long work off the window's thread, behind a progress dialog that shows only if needed."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QLabel, QProgressDialog

Outcome = TypeVar("Outcome")
Report = Callable[[float], None]
UNNOTICED_SECONDS = 0.03


class Cancelled(Exception):
    """The user pressed Cancel."""


def run_job(title: str, job: Callable[[Report], Outcome], cancellable: bool = False) -> Outcome:
    """Return `job(report)`, keeping the window alive meanwhile. `report` takes the share done."""
    cancelled, done = threading.Event(), [0.0]

    def report(share: float) -> None:
        done[0] = share
        if cancelled.is_set():
            raise Cancelled

    with ThreadPoolExecutor(1, thread_name_prefix="job") as thread:
        future = thread.submit(job, report)
        if not wait([future], UNNOTICED_SECONDS).done:
            _wait_visibly(title, future.done, done, cancelled if cancellable else None)
        if cancelled.is_set():
            raise Cancelled
        return future.result()


def _wait_visibly(
    title: str, finished: Callable[[], bool], done: list[float], cancelled: threading.Event | None
) -> None:
    dialog = QProgressDialog(QApplication.activeWindow(), autoReset=False, autoClose=False)
    dialog.setLabel(QLabel(title, textFormat=Qt.TextFormat.PlainText))
    dialog.setWindowTitle("MLP Studio")
    dialog.setMinimumWidth(340)
    dialog.setRange(0, 0)
    dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
    loop, flags = QEventLoop(), QEventLoop.ProcessEventsFlag
    if cancelled is None:
        dialog.setCancelButtonText("")
    else:
        dialog.canceled.connect(cancelled.set)

    def look() -> None:
        if finished():
            loop.quit()
        elif done[0] > 0 and dialog.isVisible():
            dialog.setMaximum(100)
            dialog.setValue(min(round(100 * done[0]), 99))

    timer = QTimer(interval=15)
    timer.timeout.connect(look)
    timer.start()
    # Clicks wait their turn through a short job; a longer one earns the dialog.
    QTimer.singleShot(300, loop, loop.quit)
    loop.exec(flags.ExcludeUserInputEvents)
    while not finished():
        dialog.show()
        loop.exec()
    timer.stop()
    dialog.reset()
    dialog.hide()
    dialog.deleteLater()
