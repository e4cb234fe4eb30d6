"""The program that a pool's process runs: take a call from the pipe, make it, send the answer."""

import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import Any, BinaryIO

from mlpstudio.model import Model


def _listen(calls: BinaryIO, inbox: SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it ends. This process then ends too."""
    try:
        while True:
            inbox.put(pickle.load(calls))
    finally:
        os._exit(0)


def main() -> None:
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

    Model("xor").train(1)  # builds the validators ahead of time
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
    main()
