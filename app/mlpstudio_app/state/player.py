"""Play, pause and step. A timer alternates between letting the worker train and drawing a frame."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal

from mlpstudio.model import Model
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.state.worker import Until, Worker

FRAME_SECONDS = 1 / 31
RUN_SECONDS = 5.0  # how long a run to the epoch limit lasts at speed 1
SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0, math.inf)


def paced(epoch: float, seconds: float, limit: int) -> float:
    """The epoch to reach `seconds` later. It starts slowly, where learning is fastest."""
    share = math.sqrt(min(epoch / limit, 1))
    return epoch + limit * ((share + seconds / RUN_SECONDS) ** 2 - share**2)


class Player(QObject):
    frame_ready = Signal()
    state_changed = Signal()  # playing or speed
    trained = Signal()

    def __init__(self, model: Model, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.model = model
        self.frame = Frame.of(model, playing=False)
        self.playing = False
        self.speed = 1.0
        self._goal = 0.0  # the epoch that the pace allows so far
        self._to_the_limit = True  # false for a single step
        self._running = False
        self._last_frame_time = 0.0
        self._worker = Worker()
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def busy(self) -> bool:
        return self.playing or self._timer.isActive()

    def toggle(self) -> None:
        self.pause() if self.playing else self.play()

    def play(self) -> None:
        self._begin(self.model.trainer.epoch, to_the_limit=True)

    def pause(self) -> None:
        self._running = False
        self._set_playing(False)

    def step_epoch(self) -> None:
        self._worker.park()
        unfinished = self._goal if self._running and not self._to_the_limit else 0
        self._begin(math.floor(max(self.model.trainer.epoch, unfinished)) + 1, to_the_limit=False)

    def step_batch(self) -> None:
        self._worker.park()
        self._begin(math.nextafter(self.model.trainer.epoch, math.inf), to_the_limit=False)

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.state_changed.emit()

    def show(self, model: Model) -> None:
        """Turn to another model, paused."""
        self.pause()
        self._timer.stop()
        self._worker.park()
        self.model = model
        self.redraw()

    @contextmanager
    def parked(self) -> Iterator[Model]:
        """The model, for the window's thread alone. A run carries on afterwards."""
        was_ticking = self._timer.isActive()
        self._timer.stop()
        self._worker.park()
        try:
            yield self.model
        finally:
            if was_ticking:
                self._timer.start(0)

    def redraw(self) -> None:
        if not self._timer.isActive():  # otherwise a frame is on its way
            self.frame = Frame.of(self.model, self.playing)
            self.frame_ready.emit()

    def close(self) -> None:
        self._timer.stop()
        self._worker.close()

    def _begin(self, goal: float, to_the_limit: bool) -> None:
        self._worker.park()
        self._goal, self._to_the_limit, self._running = goal, to_the_limit, True
        self.model.history.stop, self.model.use_best = None, False
        self._set_playing(to_the_limit)
        self._last_frame_time = time.perf_counter() - FRAME_SECONDS
        self._train_until_next_frame(time.perf_counter())

    def _set_playing(self, playing: bool) -> None:
        if playing != self.playing:
            self.playing = playing
            self.state_changed.emit()

    def _tick(self) -> None:
        started = time.perf_counter()
        try:
            idle = self._worker.park(timeout=0.01)
        except Exception:
            self.pause()
            raise
        if not idle:  # one long batch or measurement must not hold up the window
            self._timer.start(10)
            return
        stepped = not self._to_the_limit and self.model.trainer.epoch >= self._goal
        if stepped or self.model.history.stop_reason not in (None, "paused"):
            self.pause()
        self.redraw()
        # Paint now, while the worker rests: sharing the interpreter would slow both far more.
        for kind in QEvent.Type.MetaCall, QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest:
            QCoreApplication.sendPostedEvents(None, kind)
        if self._running:
            self._train_until_next_frame(started)

    def _train_until_next_frame(self, frame_started: float) -> None:
        model, trainer = self.model, self.model.trainer
        if self._to_the_limit:
            seconds = self.speed * min(frame_started - self._last_frame_time, 0.25)
            limit = max(model.project.stopping.epochs, 1)
            self._goal = paced(min(self._goal, trainer.epoch), max(seconds, 1e-9), limit)
        self._last_frame_time = frame_started
        goal, epochs = self._goal, None if self._to_the_limit else 1

        def train(interrupted: Until) -> None:
            if goal == math.inf:
                model.train(epochs, until=interrupted)
            else:
                model.train(epochs, until=lambda: interrupted() or trainer.epoch >= goal)
            if epochs and model.history.stop_reason == "epoch_limit":
                model.history.stop = None  # a step ends at no limit of the user's

        if trainer.epoch < goal:
            self.trained.emit()
            self._worker.start(train)
        # However slow drawing is, training keeps at least a third of the time.
        cost = time.perf_counter() - frame_started
        self._timer.start(round(1000 * max(FRAME_SECONDS - cost, cost / 2)))
