"""For long commands: a progress bar on a terminal, and a gentle Ctrl+C."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(title: str, total: float, done: Callable[[], float]) -> Iterator[None]:
    """`done` is polled from the bar's own thread, so the work itself pays nothing for it."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.live import Live
    from rich.progress import Progress

    console = Console(stderr=True)
    bar = Progress(console=console)
    task = bar.add_task(title, total=total)

    def current() -> Progress:
        bar.update(task, completed=done())
        return bar

    with Live(get_renderable=current, console=console, transient=True, refresh_per_second=8):
        yield


@contextmanager
def catching_interrupt() -> Iterator[threading.Event]:
    """Ctrl+C sets the event instead of raising, so that the work can stop in good order."""
    interrupted = threading.Event()
    usual_handler = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, usual_handler)
