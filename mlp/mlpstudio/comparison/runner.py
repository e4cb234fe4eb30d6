"""Jobs in progress. Results are collected on the caller's thread, whenever it asks."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue

from mlpstudio.comparison.runs import Job, News, RunResult, run_job
from mlpstudio.workers.pool import WorkerPool, pool_for

Finished = Future[list[RunResult]]


class Runner:
    """Poll it from a timer, or iterate over it to wait for each result."""

    def __init__(
        self, jobs: Sequence[Job], keep: Callable[[RunResult], object], executor: Executor | None
    ) -> None:
        self._keep = keep
        self._inbox: SimpleQueue[tuple[Job, News | Finished]] = SimpleQueue()
        self._cancelled = threading.Event()
        self._began = time.monotonic()
        self._unfinished = {run.number for job in jobs for run in job.runs}
        self._futures: dict[Job, Finished] = {}
        self._shares: dict[Job, float] = {}  # of the jobs under way
        self._work, self._work_done = sum(job.seconds for job in jobs), 0.0
        chosen = executor or (pool_for(self._work) if len(jobs) > 1 else None)
        self._own_thread = chosen is None
        self._executor = chosen or ThreadPoolExecutor(1, "comparison")
        for job in jobs:
            self._submit(job)

    @property
    def done(self) -> bool:
        return self.cancelled or not self._futures

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    @property
    def progress(self) -> float:
        """The share of the work done, from 0 to 1, as of the last poll."""
        under_way = sum(job.seconds * share for job, share in list(self._shares.items()))
        return min((self._work_done + under_way) / self._work, 1.0) if self._unfinished else 1.0

    @property
    def seconds_left(self) -> float | None:
        """None until there is enough to go on."""
        progress, spent = self.progress, time.monotonic() - self._began
        if self.done:
            return 0.0
        return spent * (1 - progress) / progress if progress and spent > 0.5 else None

    def poll(self, timeout: float = 0) -> list[RunResult]:
        """Keep and return the results that have arrived, waiting at most `timeout` for news."""
        arrived: list[RunResult] = []
        try:
            while True:
                job, message = self._inbox.get(timeout=timeout)
                timeout = 0
                for result in self._read(job, message):
                    self._keep(result)
                    self._unfinished.discard(result.run)
                    arrived.append(result)
        except Empty:
            if self.done and self._own_thread:
                self._executor.shutdown()
            return arrived

    def __iter__(self) -> Iterator[RunResult]:
        """Leaving the loop early, or Ctrl+C, cancels the rest."""
        try:
            while not self.done:
                yield from self.poll(0.1)
        finally:
            self.cancel()

    def cancel(self) -> list[RunResult]:
        """Stop at once. Return the results that had arrived since the last poll; they are kept."""
        if not self.done:
            self._cancelled.set()
            futures = list(self._futures.values())
            if isinstance(self._executor, WorkerPool):
                self._executor.stop(futures)
            for future in futures:
                future.cancel()
        if self._own_thread:
            self._executor.shutdown()
        return self.poll()

    def _submit(self, job: Job) -> None:
        tell = partial(self._tell, job)
        try:
            if isinstance(self._executor, WorkerPool):
                future = self._executor.stream(run_job, job, tell)
            elif isinstance(self._executor, ThreadPoolExecutor):
                future = self._executor.submit(run_job, job, tell, self._cancelled.is_set)
            else:
                future = self._executor.submit(run_job, job)
        except RuntimeError as error:  # the executor is broken or shut down
            future = Future()
            future.set_exception(error)
        self._futures[job] = future
        future.add_done_callback(tell)

    def _tell(self, job: Job, message: News | Finished) -> None:
        self._inbox.put((job, message))

    def _read(self, job: Job, message: News | Finished) -> list[RunResult]:
        if isinstance(message, News):
            self._shares[job] = message.share
            return message.results
        del self._futures[job]
        self._shares.pop(job, None)
        if message.cancelled() or (self.cancelled and message.exception()):
            return []
        error = message.exception()
        left = [run for run in job.runs if run.number in self._unfinished]
        if error is None:
            self._work_done += job.seconds
            return message.result()
        if len(job.runs) > 1 and left:
            # Only running them apart can show which run, if any, was the cause.
            for run in left:
                self._submit(replace(job, runs=(run,), seconds=job.seconds / len(left)))
            return []
        self._work_done += job.seconds
        cause = "there is not enough memory" if isinstance(error, MemoryError) else str(error)
        sentence = f"The run failed: {cause.rstrip('.') or type(error).__name__}."
        return [RunResult(run.number, "failed", sentence) for run in left]
