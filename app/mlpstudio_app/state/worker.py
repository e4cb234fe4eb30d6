"""The training thread. It touches no Qt object and sends no signal: the window looks in on it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

Until = Callable[[], object]


class Worker:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="training")
        self._interrupted = threading.Event()
        self._job: Future[object] | None = None

    def start(self, job: Callable[[Until], object]) -> None:
        """`job` must return soon after the function that it is given turns true."""
        self.park()
        self._interrupted.clear()
        self._job = self._thread.submit(job, self._interrupted.is_set)

    def park(self, timeout: float | None = None) -> bool:
        """Interrupt the job and wait for it. True once idle; raises what the job raised."""
        self._interrupted.set()
        if self._job is not None:
            if not wait([self._job], timeout).done:
                return False
            job, self._job = self._job, None
            job.result()
        return True

    def close(self) -> None:
        self._interrupted.set()
        self._thread.shutdown()
