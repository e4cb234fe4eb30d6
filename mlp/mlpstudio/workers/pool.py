"""Worker processes, each a freshly spawned Python with one BLAS thread.

`multiprocessing` would run a student's unguarded script again in every worker. loky does not, but
starts with `python -m` on Linux and macOS, which a frozen program lacks. Both lose every job when
one worker dies, and cannot stop one running job.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

from mlpstudio.errors import SettingError
from mlpstudio.nn.activations import ACTIVATIONS
from mlpstudio.nn.losses import LOSSES
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio.workers import process as program

MAX_WORKERS = 256
USUAL_WORKERS = min(os.cpu_count() or 1, 16)
WORTH_PROCESSES = 1.2  # seconds of work; starting them takes about half of that
_THREAD_COUNTS = "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"
_NO_WINDOW = 0x08000000 if sys.platform == "win32" else 0


class WorkerDied(RuntimeError):
    pass


class _Call(NamedTuple):
    future: Future[Any]
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    listener: Callable[[Any], object] | None


def _spawn() -> subprocess.Popen[bytes]:
    environment = os.environ | dict.fromkeys((*_THREAD_COUNTS, "VECLIB_MAXIMUM_THREADS"), "1")
    return subprocess.Popen(
        program.command(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment
        | {"PYTHONPATH": os.pathsep.join(str(part or Path.cwd()) for part in sys.path)},
        start_new_session=True,  # Ctrl+C is for the parent, which decides what to stop
        creationflags=_NO_WINDOW,
    )


def _pickled(request: object) -> bytes:
    """The caller goes on using the data, and pickling fails if it fills a cached property then."""
    for _ in range(10):
        with suppress(RuntimeError):
            return pickle.dumps(request, pickle.HIGHEST_PROTOCOL)
    return pickle.dumps(request, pickle.HIGHEST_PROTOCOL)


class _Worker:
    """One process, and the thread that feeds it. A process that has died is replaced."""

    def __init__(self, pool: "WorkerPool") -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self.running: Future[Any] | None = None
        self.stopped = False  # whether the running call was stopped on purpose
        self._pool, self._lock = pool, pool._lock
        self.thread = threading.Thread(target=self._serve, name="worker", daemon=True)
        self.thread.start()

    def _next_call(self) -> _Call | None:
        if not self._pool._closed:
            with suppress(OSError):  # the call will meet the same error, and report it
                self._living_process()
        return self._pool._calls.get()

    def _serve(self) -> None:
        while (call := self._next_call()) is not None:
            with self._lock:
                if not call.future.set_running_or_notify_cancel():
                    continue
                self.running, self.stopped = call.future, False
            try:
                kind, value = self._make(call)
            except Exception as error:
                kind, value = "error", error
                self._bury()  # its pipe may hold half a message
            with self._lock:
                self.running = None
            if self.stopped:
                self._bury()
            (call.future.set_result if kind == "result" else call.future.set_exception)(value)
        self._bury()

    def _make(self, call: _Call) -> tuple[str, Any]:
        request = _pickled((*call[1:4], call.listener is not None))
        process = self._living_process()
        assert process.stdin and process.stdout
        try:
            pickle.dump(request, process.stdin, pickle.HIGHEST_PROTOCOL)
            process.stdin.flush()
            while not self.stopped:
                kind, value = pickle.load(process.stdout)
                if kind != "news":
                    return kind, value
                assert call.listener
                call.listener(value)
        except (EOFError, OSError, pickle.UnpicklingError):
            self._bury()
        return "error", CancelledError() if self.stopped else WorkerDied("its worker process died")

    def _living_process(self) -> subprocess.Popen[bytes]:
        if self.process is None or self.process.poll() is not None:
            self._bury()
            self.process = _spawn()
        return self.process

    def _bury(self) -> None:
        process, self.process = self.process, None
        if process is not None:
            process.kill()
            with suppress(OSError), process:  # closes the pipes, and waits
                pass

    def stop_call(self) -> None:
        self.stopped = True
        if (process := self.process) is not None:
            process.kill()


class WorkerPool(Executor):
    """Processes start on first use or with `warm`, and serve until `close` or the program's end."""

    def __init__(self, workers: int = USUAL_WORKERS) -> None:
        if not 1 <= workers <= MAX_WORKERS:
            raise SettingError("workers", f"it should be from 1 to {MAX_WORKERS}, not {workers}")
        self.size = workers
        self._calls: SimpleQueue[_Call | None] = SimpleQueue()
        self._unfinished: set[Future[Any]] = set()
        self._workers: list[_Worker] = []
        self._lock = threading.RLock()
        self._closed = False
        atexit.register(self.close)

    @property
    def process_ids(self) -> list[int]:
        return [process.pid for worker in self._workers if (process := worker.process)]

    @property
    def is_full(self) -> bool:
        """Whether a new call would have to wait for others to end."""
        with self._lock:
            stopping = {worker.running for worker in self._workers if worker.stopped}
            return len(self._unfinished - stopping) >= self.size

    def warm(self, workers: int = MAX_WORKERS) -> None:
        """Start the processes in the background, and return at once."""
        with self._lock:
            if self._closed:
                raise RuntimeError("the pool has been shut down")
            while len(self._workers) < min(workers, self.size):
                self._workers.append(_Worker(self))

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._queue(_Call(Future(), fn, args, kwargs, None))

    def stream(
        self, function: Callable[..., Any], argument: object, listener: Callable[[Any], object]
    ) -> Future[Any]:
        """Call `function(argument, tell=...)`. What it tells reaches `listener`, on some thread."""
        return self._queue(_Call(Future(), function, (argument,), {}, listener))

    def _queue(self, call: _Call) -> Future[Any]:
        with self._lock:
            self.warm(len(self._unfinished) + 1)
            self._unfinished.add(call.future)
            call.future.add_done_callback(self._unfinished.discard)
            self._calls.put(call)
        return call.future

    def stop(self, futures: list[Future[Any]]) -> None:
        """Cancel these calls, even those that are running."""
        with self._lock:
            for future in futures:
                future.cancel()
            for worker in self._workers:
                if worker.running in futures:
                    worker.stop_call()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with self._lock:
            self._closed = True
            if cancel_futures:
                self.stop(list(self._unfinished))
            for _ in self._workers:
                self._calls.put(None)
        if wait:
            for worker in self._workers:
                worker.thread.join()
            atexit.unregister(self.close)

    def close(self) -> None:
        """Stop everything now."""
        self.shutdown(cancel_futures=True)


_shared: WorkerPool | None = None


def shared_pool() -> WorkerPool:
    """The program's one pool, or a new one after that has been closed."""
    global _shared
    if _shared is None or _shared._closed:
        _shared = WorkerPool()
    return _shared


def pool_for(seconds: float) -> WorkerPool | None:
    """The shared pool, unless work that takes this long on one core is better done here."""
    classes = (*ACTIVATIONS.values(), *LOSSES.values(), *OPTIMIZERS.values())
    # A class registered by the user's script exists in this process only.
    portable = all(one.__module__.startswith("mlpstudio.") for one in classes)
    if USUAL_WORKERS < 2 or not portable or not program.can_start():
        return None
    pool = shared_pool()
    if pool.is_full:  # perhaps with a search that takes hours
        return None
    return pool if pool.process_ids or seconds > WORTH_PROCESSES else None
