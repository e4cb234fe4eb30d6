"""One change at a time. Timers keep firing while a long job waits, and an edit that one of them
made then would be overwritten by the job's outcome, or land inside an undo step."""

from collections import deque
from collections.abc import Callable
from functools import partial, wraps
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from PySide6.QtCore import QObject, QTimer

from mlpstudio_app.state.jobs import run_job

Outcome = TypeVar("Outcome")
Arguments = ParamSpec("Arguments")


class Turns(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = 0
        self._waiting: deque[Callable[[], None]] = deque()

    def run(self, title: str, job: Callable[[], Outcome]) -> Outcome:
        self._jobs += 1
        try:
            return run_job(title, lambda _: job())
        finally:
            self._jobs -= 1
            if self._waiting:
                QTimer.singleShot(0, self, self._catch_up)

    def take(self, change: Callable[[], None]) -> None:
        """Now, or as soon as the job in hand is done."""
        if self._jobs:
            self._waiting.append(change)
        else:
            change()

    def _catch_up(self) -> None:
        while self._waiting and not self._jobs:
            self._waiting.popleft()()


class _TakesTurns(Protocol):
    turns: Turns


Owner = TypeVar("Owner", bound=_TakesTurns)


def in_turn(
    method: Callable[Concatenate[Owner, Arguments], None],
) -> Callable[Concatenate[Owner, Arguments], None]:
    @wraps(method)
    def waiting(owner: Owner, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        owner.turns.take(partial(method, owner, *arguments, **named))

    return waiting
