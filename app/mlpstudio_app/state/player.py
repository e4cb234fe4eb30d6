"""Play, pause, step and seek. A timer takes turns at letting the worker train and drawing a frame.

Playing moves the cursor forward: over what is recorded it replays, and at the end it trains.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal

from mlpstudio.model import Model
from mlpstudio_app.state.frame import Frame
from mlpstudio_app.state.jobs import Background, Report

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
        self._cursor: int | None = None
        # Makes the cursor the end of a run, so that training can go on from there.
        self.branch: Callable[[], object] = lambda: self.seek(None)
        self.frame = Frame.of(model, False, self.cursor)
        self.playing = False
        self.speed = 1.0
        self.locked = False  # a lesson allows no training, so views offer none
        self._goal = 0.0  # the epoch that the pace allows so far
        self._to_the_limit = True  # false for a single step
        self._running = False  # training is wanted
        self._parked = 0  # how many callers have the model to themselves
        self._last_frame_time = 0.0
        self._late = 0.0  # seconds that this frame has waited for the worker
        self._worker = Background(self, "training")
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    def lock(self, locked: bool) -> None:
        if locked != self.locked:
            self.locked = locked
            self.redraw()

    @property
    def busy(self) -> bool:
        return self.playing or self._timer.isActive()

    @property
    def cursor(self) -> int | None:
        """The earlier epoch on show, or None at the end. A run that stopped itself for getting
        worse stands at its best epoch."""
        model = self.model
        if self._cursor is None and model.use_best:
            best = model.history.best_epoch
            return best if best < model.trainer.epoch else None
        return self._cursor

    def seek(self, epoch: float | None) -> None:
        """Pause at the recorded epoch nearest to this one. None is the end of the run."""
        was_busy, before = self.busy, self.cursor
        self._halt()
        self._place_cursor(epoch)
        if was_busy or self.cursor != before:
            self.redraw()

    def toggle(self) -> None:
        self.pause() if self.playing else self.play()

    def play(self) -> None:
        self._worker.park()
        if self.cursor is None or self.frame.is_done:
            self._begin(self.model.trainer.epoch, to_the_limit=True)
        else:
            self._goal, self._last_frame_time = self.cursor, time.perf_counter()
            self._running = False
            self._set_playing(True)
            self._timer.start(0)

    def train_from_cursor(self) -> None:
        self._reach_the_end()
        self.play()

    def pause(self) -> None:
        self._running = False
        self._set_playing(False)

    def step_epoch(self) -> None:
        self._reach_the_end()
        unfinished = self._goal if self._running and not self._to_the_limit else 0
        self._begin(math.floor(max(self.model.trainer.epoch, unfinished)) + 1, to_the_limit=False)

    def step_batch(self) -> None:
        self._reach_the_end()
        self._begin(math.nextafter(self.model.trainer.epoch, math.inf), to_the_limit=False)

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.state_changed.emit()

    def show(self, model: Model, cursor: int | None = None) -> None:
        """Turn to another model, paused."""
        self._halt()
        self.model, self._cursor = model, cursor
        self.redraw()

    @contextmanager
    def parked(self) -> Iterator[Model]:
        """The model, for the window's thread alone. A run carries on afterwards."""
        was_ticking = self._timer.isActive()
        self._timer.stop()
        self._worker.park()
        self._parked += 1
        try:
            yield self.model
        finally:
            self._parked -= 1
            if was_ticking:
                self._timer.start(0)

    def redraw(self) -> None:
        if not self._timer.isActive():  # otherwise a frame is on its way
            self.frame = Frame.of(self.model, self.playing, self.cursor)
            self.frame_ready.emit()

    def close(self) -> None:
        self._timer.stop()
        self._worker.close()

    def _halt(self) -> None:
        self.pause()
        self._timer.stop()
        self._worker.park()

    def _place_cursor(self, epoch: float | None) -> None:
        model, end = self.model, self.model.trainer.epoch
        self._cursor = None
        if epoch is not None and epoch < end:
            nearest = model.trainer.timeline.nearest(epoch)
            self._cursor = nearest if nearest < end else None
        model.use_best = self._cursor == model.history.best_epoch

    def _reach_the_end(self) -> None:
        self._worker.park()
        if self.cursor is not None:
            self.branch()

    def _begin(self, goal: float, to_the_limit: bool) -> None:
        self._worker.park()
        self._goal, self._to_the_limit, self._running = goal, to_the_limit, True
        self.model.history.stop, self.model.use_best, self._cursor = None, False, None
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
            self._late += time.perf_counter() - started
            self._timer.start(0)
            return
        if self.playing and not self._running:
            self._replay(started)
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

    def _replay(self, frame_started: float) -> None:
        """At the pace at which it would train. Top speed shows the whole run in a second."""
        seconds = min(self.speed, RUN_SECONDS) * min(frame_started - self._last_frame_time, 0.25)
        self._goal = paced(self._goal, seconds, math.ceil(self.model.trainer.epoch))
        self._last_frame_time, before = frame_started, self.cursor
        self._place_cursor(self._goal)
        if self.cursor is None:
            self.pause()
        if self.cursor != before or not self.frame.playing:
            self.redraw()
        if self.playing:
            self._timer.start(
                round(1000 * max(frame_started + FRAME_SECONDS - time.perf_counter(), 0))
            )

    def _train_until_next_frame(self, frame_started: float) -> None:
        model, trainer = self.model, self.model.trainer
        if self._to_the_limit:
            seconds = self.speed * min(frame_started - self._last_frame_time, 0.25)
            limit = max(model.project.stopping.epochs, 1)
            self._goal = paced(min(self._goal, trainer.epoch), max(seconds, 1e-9), limit)
        self._last_frame_time = frame_started
        goal, epochs = self._goal, None if self._to_the_limit else 1

        def train(report: Report) -> None:
            interrupted = report.cancelled.is_set
            if goal == math.inf:
                model.train_network(epochs, interrupted)
            else:
                model.train_network(epochs, lambda: interrupted() or trainer.epoch >= goal)
            if epochs and model.history.stop_reason == "epoch_limit":
                model.history.stop = None  # a step ends at no limit of the user's

        if trainer.epoch < goal and not self._parked:
            self.trained.emit()
            self._worker.start(train)
        # However slow drawing is, training keeps at least a third of the time.
        cost = time.perf_counter() - frame_started
        self._timer.start(round(1000 * max(FRAME_SECONDS - cost - self._late, cost / 2)))
        self._late = 0
