"""Frees what the window has dropped, on the window's thread, and hands it back to the system."""

import ctypes
import gc
import sys
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

_M_ARENA_MAX = -8


class Collector(QObject):
    """Linux's allocator keeps a heap for each thread, as large as that thread's largest job ever
    was. With one heap for all, a job reuses what the last one freed, and the rest can go back."""

    swept = Signal()  # whatever is still alive has an owner

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        allocator = ctypes.CDLL(None) if sys.platform == "linux" else None
        self._trim = getattr(allocator, "malloc_trim", None)
        if allocator and self._trim:
            allocator.mallopt(_M_ARENA_MAX, 1)
        timer = QTimer(self, interval=1000)
        timer.timeout.connect(self._collect)
        timer.start()

    def sweep(self) -> None:
        gc.collect()
        if self._trim:  # apart, since each can take 40 ms after large work
            QTimer.singleShot(50, self, partial(self._trim, 0))
        self.swept.emit()

    def _collect(self) -> None:
        _, young_collections, middle_collections = gc.get_count()
        if middle_collections >= 4:
            self.sweep()
        else:
            gc.collect(1 if young_collections >= 2 else 0)
