"""Keeps the short-lived arrays of a training step cheap."""

from functools import cache

import numpy as np


@cache
def reuse_freed_memory() -> None:
    """Linux's allocator hands freed memory straight back to the system, and fetching it again at
    every step can double the time. Once it has seen a larger block freed, it keeps the smaller."""
    np.empty(16 * 1024**2, np.uint8)
