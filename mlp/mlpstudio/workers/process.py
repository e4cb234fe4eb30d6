"""The program that a pool's process runs: take a call from the pipe, make it, send the answer."""

import os
import pickle
import sys
import threading
from importlib import import_module
from queue import SimpleQueue
from typing import Any, BinaryIO

_FLAG = "--serve-as-worker"
_is_frozen: bool = getattr(sys, "frozen", False)
_serves = False  # whether this program's entry point calls `serve_if_asked`


def command() -> list[str]:
    """A frozen program has no Python to start, so it starts itself."""
    return [sys.executable, *([_FLAG] if _is_frozen else ["-P", "-m", __name__])]


def can_start() -> bool:
    """Someone else's frozen program would only run again from its beginning."""
    return _serves if _is_frozen else bool(sys.executable)


def serve_if_asked() -> None:
    """The first thing that a frozen program does. In a worker it never returns."""
    global _serves
    _serves = True
    if sys.argv[1:] == [_FLAG]:
        _serve()


def _listen(calls: BinaryIO, inbox: SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it ends. This process then ends too."""
    try:
        while True:
            inbox.put(pickle.load(calls))
    finally:
        os._exit(0)


def _serve() -> None:
    # Move the pipes aside, so that a stray print cannot garble them.
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls, inbox), daemon=True).start()

    def send(kind: str, value: Any) -> None:
        answers.write(pickle.dumps((kind, value), pickle.HIGHEST_PROTOCOL))
        answers.flush()

    import_module("mlpstudio.model").Model("xor").train(1)  # load what the calls will need
    while True:
        try:
            function, arguments, keywords, tells = pickle.loads(inbox.get())
            if tells:
                keywords["tell"] = lambda news: send("news", news)
            send("result", function(*arguments, **keywords))
        except BrokenPipeError:
            sys.exit()
        except Exception as error:
            send("error", error)


if __name__ == "__main__":
    _serve()
