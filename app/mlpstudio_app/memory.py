"""Frees what the window has dropped, on the window's thread, and hands it back to the system."""

import ctypes
import gc
import sys

from PySide6.QtCore import QObject, QTimer

_M_ARENA_MAX = -8


def collect_regularly(owner: QObject) -> None:
    """Linux's allocator keeps a heap for each thread, as large as that thread's largest job ever
    was. With one heap for all, a job reuses what the last one freed, and the rest can go back."""
    allocator = ctypes.CDLL(None) if sys.platform == "linux" else None
    trim = getattr(allocator, "malloc_trim", None)
    if allocator and trim:
        allocator.mallopt(_M_ARENA_MAX, 1)

    def collect() -> None:
        _, young_collections, middle_collections = gc.get_count()
        generation = 2 if middle_collections >= 4 else 1 if young_collections >= 2 else 0
        gc.collect(generation)
        if generation == 2 and trim:
            trim(0)

    timer = QTimer(owner, interval=1000)
    timer.timeout.connect(collect)
    timer.start()
