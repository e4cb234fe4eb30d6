"""The training loop that the window, the command line and Python all share."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.arrays import Array, random_stream
from mlpstudio.errors import SettingError
from mlpstudio.nn.losses import LOSSES
from mlpstudio.nn.network import Network
from mlpstudio.spec import Seed, Spec
from mlpstudio.training.backpropagation import Backpropagation, Room
from mlpstudio.training.evaluator import Evaluator, Result
from mlpstudio.training.examples import Examples, Metric
from mlpstudio.training.history import History, Mark, Stop
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio.training.penalty import Penalty
from mlpstudio.training.progress import NextBatch, Progress
from mlpstudio.training.settings import TrainingSettings
from mlpstudio.training.stopping import (
    ADRIFT,
    Stopping,
    divergence,
    epoch_limit,
    has_run_away,
    paused,
)
from mlpstudio.training.summary import Summary
from mlpstudio.training.threads import threads_for
from mlpstudio.training.timeline import Timeline


class _Arguments(Spec):
    seed: Seed
    metric: Metric | None


class _Setting:
    """Makes `trainer.learning_rate = 0.1` mean `trainer.change(learning_rate=0.1)`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, trainer: "Trainer | None", owner: type) -> Any:
        return self if trainer is None else getattr(trainer.settings, self.name)

    def __set__(self, trainer: "Trainer", value: object) -> None:
        trainer.change(**{self.name: value})


class Trainer:
    """Trains `network` in place on `x` and `y` as they are: nothing is scaled.

    `y` is shaped like the network's outputs, or holds class indices. Further keywords are the
    fields of TrainingSettings, such as `batch_size`, `l2` and `schedule`.
    """

    loss, optimizer, learning_rate, batch_size = _Setting(), _Setting(), _Setting(), _Setting()
    shuffle, l1, l2 = _Setting(), _Setting(), _Setting()
    schedule, schedule_epochs, schedule_factor = _Setting(), _Setting(), _Setting()

    def __init__(
        self,
        network: Network,
        x: ArrayLike,
        y: ArrayLike,
        *,
        loss: str | None = None,
        optimizer: str = "sgd",
        learning_rate: float = 0.01,
        validation: tuple[ArrayLike, ArrayLike] | None = None,
        metric: Metric | None = None,
        seed: int = 0,
        **settings: object,
    ) -> None:
        output = network.layers[-1].activation.key
        arguments = _Arguments.checked({"seed": seed, "metric": metric})
        loss = loss or ("categorical_cross_entropy" if output == "softmax" else "squared_error")
        self.settings = TrainingSettings.checked(
            {"loss": loss, "optimizer": optimizer, "learning_rate": learning_rate, **settings}
        )
        self.network = network
        self.loss_function = LOSSES[loss](output)
        self.examples = Examples(network, self.loss_function, x, y)
        self.held_out = (
            None if validation is None else Examples(network, self.loss_function, *validation)
        )
        classifies = self.examples.from_indices or self.loss_function.needs or output == "softmax"
        self.progress = Progress(
            History(metric or ("accuracy" if classifies else "r2"), validation is not None),
            self.settings,
            OPTIMIZERS[optimizer](network.parameters),
            shuffle_random=random_stream(arguments.seed, "shuffle"),
            dropout_random=random_stream(arguments.seed, "dropout"),
            order=np.arange(self.examples.count),
        )
        self.progress.begin(network.parameters)
        self.allocate()

    @property
    def history(self) -> History:
        return self.progress.history

    @property
    def timeline(self) -> Timeline:
        """The recorded epochs, frozen. Any thread may ask for it, even during training."""
        return self.progress.recorder.timeline()

    @property
    def epoch(self) -> float:
        """Epochs done, with the finished share of the present one."""
        return self.history.epochs + self.progress.position / self.examples.count

    def fit(
        self,
        epochs: int,
        *,
        min_change: float | None = None,
        patience: int | None = None,
        until: Callable[[], object] | None = None,
    ) -> History:
        """Train for `epochs` more epochs. An unfinished epoch counts as the first of them.

        It stops sooner if the training loss changes by less than `min_change` in an epoch, if
        the best loss is `patience` epochs old, if it diverges, or if `until`, which is asked
        after every batch, returns true. `history.stop` says which.
        """
        rules = Stopping.checked({"epochs": epochs, "min_change": min_change, "patience": patience})
        self._apply_settings()
        multiplications = self.network.parameters.size * min(self.examples.count, self._size())
        with np.errstate(all="ignore"), threads_for(multiplications):
            self.measure_start()
            self.history.stop = self._run(rules, until)
        return self.history

    def step_epoch(self) -> History:
        return self.fit(1)

    def step_batch(self) -> History:
        return self.fit(1, until=lambda: True)

    def _run(self, rules: Stopping, until: Callable[[], object] | None) -> Stop:
        progress, history, count = self.progress, self.history, self.examples.count
        parameters, gradient = self.network.parameters, self._backpropagate.gradient
        settings, size = progress.settings, self._size()
        shuffles = settings.shuffle and size < count
        drops = any(layer.dropout for layer in self.network.layers)
        first_epoch = history.epochs
        measured: Room | None = None

        for epoch in range(first_epoch, first_epoch + rules.epochs):
            rate = settings.rate_at(epoch)
            if shuffles and progress.position == 0:
                progress.order = progress.shuffle_random.permutation(count)

            while progress.position < count:
                batch = progress.order[progress.position : progress.position + size]
                if measured is None:
                    self._backpropagate(batch)
                else:  # recording the last epoch has already made this forward pass
                    self.network.backward(
                        measured.signals, self.loss_function, self.examples.y, measured.share
                    )
                self._penalty.add_gradient(gradient)
                progress.optimizer.step(parameters, gradient, rate)
                progress.position += len(batch)
                if until is not None and progress.position < count and until():
                    return self._pause()

            progress.position = 0
            if not shuffles and epoch == first_epoch:
                progress.order = np.arange(count)
            # The first epoch may have been begun, and shuffled, under other settings.
            stop = self._finish_epoch(rules, shuffles or epoch == first_epoch, drops)
            if stop is not None:
                return stop
            if until is not None and until() and epoch + 1 < first_epoch + rules.epochs:
                return self._pause()
            measured = self._shared_room
        return epoch_limit(history.epochs)

    def _finish_epoch(self, rules: Stopping, shuffled: bool, dropped: bool) -> Stop | None:
        figures = self._figures()
        if not (math.isfinite(figures[0]) and self._parameters_are_finite()):
            return self.fall_back()
        return self.record_epoch(figures, self.network.parameters, rules, shuffled, dropped)

    def record_epoch(
        self,
        figures: tuple[float, ...],
        parameters: Array,
        rules: Stopping,
        shuffled: bool,
        dropped: bool,
    ) -> Stop | None:
        """Enter a finished epoch in the history and the timeline, and say if the run must stop."""
        progress, history, loss = self.progress, self.progress.history, figures[0]
        self._record(figures)
        stop: Stop | None
        if loss > ADRIFT * self._ignorant_loss and has_run_away(history, self._ignorant_loss):
            stop = divergence(history.epochs, self.settings, self.examples)
        elif stop := rules.early_stop(history, progress.waiting_since):
            progress.waiting_since = history.epochs
        progress.record(parameters, loss, shuffled, dropped)
        return stop

    def _figures(self) -> tuple[float, ...]:
        return self._train() if self._validation is None else self._train() + self._validation()

    def _record(self, figures: tuple[float, ...]) -> None:
        progress = self.progress
        progress.history.append(figures)
        deciding_loss = figures[-2]  # on the validation rows, if there are any
        if deciding_loss < progress.best_loss:
            progress.best_loss = deciding_loss
            progress.history.best_epoch = progress.history.epochs

    def _parameters_are_finite(self) -> bool:
        return math.isfinite(self.network.parameters.dot(self.network.parameters))

    def _pause(self) -> Stop:
        if not self._parameters_are_finite():
            return self.fall_back()
        return paused(self.history.epochs)

    def fall_back(self) -> Stop:
        """The numbers overflowed: return to the end of the last good epoch."""
        self.network.parameters[:] = self.progress.epoch_parameters
        self.progress.optimizer = type(self.progress.optimizer)(self.network.parameters)
        self.progress.order, self.progress.position = np.arange(self.examples.count), 0
        return divergence(self.history.epochs + 1, self.settings, self.examples)

    def measure_start(self) -> None:
        """Record epoch 0. Until the first step, weights set by hand count as the start."""
        progress, parameters = self.progress, self.network.parameters
        unchanged = len(self.history) and np.array_equal(parameters, progress.first_parameters)
        if self.epoch == 0 and not (
            unchanged and progress.recorder.first.settings == progress.settings
        ):
            self.history.table = self.history.table[:0]
            progress.best_loss = math.inf
            with np.errstate(all="ignore"):
                self._record(self._figures())
            progress.begin(parameters, float(self.history.train_loss[0]))
        self._ignorant_loss = max(float(self.history.train_loss[0]), self.examples.variance.sum())

    def change(self, **settings: object) -> None:
        """Change settings for the steps to come. The history marks where."""
        changed = self.settings.edit(settings)
        if changed.loss != self.settings.loss:
            raise SettingError("loss", "it cannot change during a run; make a new Trainer")
        self.settings = changed

    def _apply_settings(self) -> None:
        progress, old, new = self.progress, self.progress.settings, self.settings
        if old == new:
            return
        if new.optimizer != old.optimizer:
            progress.optimizer = OPTIMIZERS[new.optimizer](self.network.parameters)
        if self.epoch > 0:
            self.history.marks.append(Mark(epoch=self.history.epochs, text=new.changes_from(old)))
        if progress.position == 0:
            progress.order = np.arange(self.examples.count)
        progress.settings = new
        self.allocate()

    def next_batch(self) -> NextBatch:
        """Foresee the next step, with any settings changed since the last one."""
        return self.progress.next_batch(self.settings, self.network.parameters)

    def return_to(self, timeline: Timeline, table: Array) -> None:
        """Become the run whose latest moment ends `timeline`, and whose figures are in `table`."""
        self.progress.return_to(timeline, table)
        self.network.parameters[:] = timeline.latest.parameters
        self.allocate()

    def _size(self) -> int:
        return self.progress.settings.batch_size or self.examples.count

    def allocate(self) -> None:
        """Make the work arrays that suit `progress.settings`."""
        network, loss, count = self.network, self.loss_function, self.examples.count
        metric, held_out = self.history.metric, self.held_out
        self._penalty = Penalty(network, self.progress.settings.l1, self.progress.settings.l2)
        self._backpropagate = Backpropagation(
            network, loss, self.examples, self.progress.dropout_random
        )
        self._train = Evaluator(network, loss, self.examples, metric)
        self._validation = None if held_out is None else Evaluator(network, loss, held_out, metric)
        self._shared_room = None
        full_batch = count <= min(self._size(), network.chunk_size)
        if full_batch and not any(layer.dropout for layer in network.layers):
            self._shared_room = self._backpropagate.room(count, count)
            self._train.share_signals(self._shared_room.signals)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The work arrays are views of one another, which copying and pickling would sever.
        self.__dict__.update(state)
        self.allocate()

    def evaluate(self, network: Network | None = None) -> tuple[Result, Result | None]:
        """Results on the training and validation rows, now or for a twin of the network."""
        network = network or self.network

        def result(examples: Examples) -> Result:
            with np.errstate(all="ignore"):
                return Result(*Evaluator(network, self.loss_function, examples, metric)())

        metric = self.history.metric
        return result(self.examples), None if self.held_out is None else result(self.held_out)

    def penalty(self) -> float:
        """What the L1 and L2 penalties add to the loss at present."""
        return Penalty(self.network, self.settings.l1, self.settings.l2).value()

    def best_network(self) -> Network:
        """A copy with the weights that had the lowest validation loss, or else training loss."""
        self.measure_start()
        return self.network.copy(self.progress.best_parameters)

    def summary(self) -> Summary:
        self.measure_start()
        return Summary(
            epochs=self.history.epochs,
            stop_reason=self.history.stop_reason,
            first_loss=float(self.history.train_loss[0]),
            last_loss=float(self.history.train_loss[-1]),
            first=self.network.copy(self.progress.first_parameters),
            last=self.network.copy(),
        )
