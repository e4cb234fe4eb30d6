"""For long commands: a progress bar on a terminal, and a gentle Ctrl+C."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Ctrl+C, Ctrl+Break, a closed terminal and `kill`, as far as the system has them.
STOP_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGBREAK", "SIGHUP", "SIGTERM")
    if hasattr(signal, name)
]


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
def on_stop_signal(handler: Callable[..., object]) -> Iterator[None]:
    """One that `nohup` has switched off stays so."""
    heeded = [
        number
        for number in STOP_SIGNALS
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN
    ]
    usual = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, earlier in usual.items():
            signal.signal(number, earlier)


@contextmanager
def catching_interrupt() -> Iterator[threading.Event]:
    """Every request to stop sets the event, so that the work can end and be saved in good order.
    Save before anything is printed: the terminal may be gone."""
    interrupted = threading.Event()
    with on_stop_signal(lambda *_: interrupted.set()):
        yield interrupted
