"""The training loop that the window, the command line and Python all share."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.arrays import Array
from mlpstudio.errors import SettingError
from mlpstudio.nn.losses import LOSSES
from mlpstudio.nn.network import Network
from mlpstudio.spec import Seed, Spec
from mlpstudio.training.checkpoints.progress import Progress
from mlpstudio.training.checkpoints.timeline import Timeline
from mlpstudio.training.examples import Examples
from mlpstudio.training.extras.freezing import Frozen
from mlpstudio.training.extras.shifts import Shifts
from mlpstudio.training.gradient import accumulated_gradient, largest_pass
from mlpstudio.training.history import History, Stop
from mlpstudio.training.measuring.decision import Decision
from mlpstudio.training.measuring.evaluator import Evaluator, Result
from mlpstudio.training.measuring.monitor import Monitor
from mlpstudio.training.measuring.scoring import Scoring
from mlpstudio.training.measuring.summary import Summary
from mlpstudio.training.memory import reuse_freed_memory
from mlpstudio.training.penalty import Penalty
from mlpstudio.training.settings import TrainingSettings
from mlpstudio.training.stopping import Stopping, epoch_limit
from mlpstudio.training.threads import threads_for


class _Arguments(Spec):
    seed: Seed


class Trainer:
    """Trains `network` in place on `x` and `y` as they are: nothing is scaled.

    `y` is shaped like the network's outputs, or holds class indices. Further keywords are the
    fields of TrainingSettings, such as `batch_size`, `l2` and `schedule`. The last three named
    ones are for `Model`: see measuring/scoring.py, `Loss.weighted` and extras/shifts.py.
    """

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
        seed: int = 0,
        scoring: Scoring | None = None,
        class_weights: Array | None = None,
        picture_shape: tuple[int, ...] | None = None,
        **settings: object,
    ) -> None:
        output = network.layers[-1].activation.key
        seed = _Arguments.checked({"seed": seed}).seed
        loss = loss or ("categorical_cross_entropy" if output == "softmax" else "squared_error")
        self.settings = TrainingSettings.checked(
            {"loss": loss, "optimizer": optimizer, "learning_rate": learning_rate, **settings}
        )
        self.network = network
        self.loss_function = LOSSES[loss](output, class_weights)
        self.examples = Examples(network, self.loss_function, x, y)
        self.held_out = (
            None if validation is None else Examples(network, self.loss_function, *validation)
        )
        self.shifts = picture_shape and Shifts(picture_shape, self.examples.count, seed)

        classifies = self.examples.from_indices or self.loss_function.needs or output == "softmax"
        self.scoring = scoring or Scoring("accuracy" if classifies else "r2")
        history = History(self.scoring.metric, validation is not None)
        self.progress = Progress(network, self.examples.count, history, self.settings, seed)
        self.monitor = Monitor(
            self.progress, self.loss_function, self.examples, self.held_out, self.scoring
        )
        self._forward = self.monitor.forward  # `network.forward`, with a cache
        self._largest_pass = largest_pass(network)

    def _step(self, rows: Array, rate: float) -> None:
        """One step of gradient descent on a batch of rows."""
        network, loss, random = self.network, self.loss_function, self.progress.dropout_random
        if len(rows) <= self._largest_pass:
            x, y = self.batch(rows)
            signals = self._forward(x, training=True, random=random)  # 1. forward, to the outputs a
            z, a = signals[-1].sums, signals[-1].outputs
            delta = loss.delta(z, a, y) / len(rows)  # 2. the slope of the mean loss, ∂L/∂z
            gradient = network.backward(signals, delta)  # 3. backward, to every weight and bias
        else:  # the same three, a chunk of rows at a time
            gradient = accumulated_gradient(network, loss, self.batch, rows, random)
        self._penalty.add_gradient(gradient)
        self.progress.optimizer.step(network.parameters, gradient, rate)  # 4. update
        if self._frozen:
            self._frozen.restore()

    def _train(self, rules: Stopping, until: Callable[[], object] | None) -> Stop:
        """An epoch is one step for each batch of the training rows."""
        progress, monitor = self.progress, self.monitor
        epochs = range(self.history.epochs, self.history.epochs + rules.epochs)
        for epoch in epochs:
            rate = progress.settings.rate_at(epoch)
            self._penalty.on_inputs = progress.settings.input_penalty_at(epoch)
            for rows in progress.batches():
                self._step(rows, rate)
                if until and progress.position < progress.rows and until():
                    return monitor.pause()
            if stop := monitor.finish_epoch(monitor.figures(), rules):
                return stop
            if until and until() and epoch != epochs[-1]:
                return monitor.pause()
        return epoch_limit(self.history.epochs)

    def fit(
        self,
        epochs: int,
        *,
        min_change: float | None = None,
        patience: int | None = None,
        finish: bool = False,
        until: Callable[[], object] | None = None,
    ) -> History:
        """Train for `epochs` more epochs. An unfinished epoch counts as the first of them.

        It stops sooner if the training loss changes by less than `min_change` in an epoch, if
        the best loss is `patience` epochs old, with `finish` once the loss has levelled off, if it
        diverges, or if `until`, which is asked after every batch, returns true. `history.stop`
        says which. An exception, such as Ctrl+C, undoes the epoch that it interrupts.
        """
        rules = Stopping.checked(
            {"epochs": epochs, "min_change": min_change, "patience": patience, "finish": finish}
        )
        batch_size = min(self.settings.batch_size or self.examples.count, self.examples.count)
        self._penalty = Penalty(self.network, self.settings.l1, self.settings.l2)
        self._frozen = Frozen(self.network, self.settings.freeze) if self.settings.freeze else None
        reuse_freed_memory()
        start = self.progress.snapshot()
        try:
            with np.errstate(all="ignore"), threads_for(self.network.parameters.size * batch_size):
                self.progress.adopt(self.settings)
                self.measure_start()
                self.history.stop = self._train(rules, until)
        except BaseException:
            self.progress.roll_back(start)
            raise
        return self.history

    def step_epoch(self) -> History:
        return self.fit(1)

    def step_batch(self) -> History:
        return self.fit(1, until=lambda: True)

    def change(self, **settings: object) -> None:
        """Change settings for the steps to come. The history marks where."""
        changed = self.settings.edit(settings)
        if changed.loss != self.settings.loss:
            raise SettingError("loss", "it cannot change during a run; make a new Trainer")
        self.settings = changed

    @property
    def history(self) -> History:
        return self.progress.history

    @property
    def timeline(self) -> Timeline:
        """The recorded epochs, frozen. Any thread may ask for it, even during training."""
        return self.progress.recorder.timeline()

    @property
    def epoch(self) -> float:
        """Epochs done, with the finished fraction of the present one."""
        return self.history.epochs + self.progress.position / self.examples.count

    def batch(self, rows: Array) -> tuple[Array, Array]:
        """These rows' inputs and targets as this epoch learns from them, one column per sample."""
        x, y = self.examples.batch(rows)
        if self.shifts and self.settings.moves_pictures:
            x = self.shifts.apply(x.T, rows, self.history.epochs, self.settings).T
        return x, x if self.examples.reproduces else y

    def measure_start(self) -> None:
        """Make sure that the history has its entry from before training."""
        self.monitor.measure_start()

    def evaluate(
        self, network: Network | None = None, decision: Decision | None = None
    ) -> tuple[Result, Result | None]:
        """Results on all training and validation rows, now or for a copy of the network."""
        scoring = self.scoring._replace(decision=decision or self.scoring.decision)

        def result(examples: Examples) -> Result:
            rules = self.loss_function, examples, scoring
            with np.errstate(all="ignore"):
                return Result(*Evaluator(network or self.network, *rules)())

        return result(self.examples), result(self.held_out) if self.held_out else None

    def train_result(self, epoch: int) -> Result:
        """The result on all training rows at a recorded epoch, even if the curve uses a sample."""
        if self.monitor.sampled:
            return self.evaluate(self.network.copy(self.timeline.at(epoch).state))[0]
        return Result(*self.history.table[epoch, :2].tolist())

    def best_network(self) -> Network:
        """A copy with the weights that had the lowest validation loss, or else training loss."""
        self.measure_start()
        return self.network.copy(self.progress.recorder.latest.best.state)

    def summary(self) -> Summary:
        self.measure_start()
        return Summary(
            epochs=self.history.epochs,
            stop_reason=self.history.stop_reason,
            first_loss=self.train_result(0).loss,
            last_loss=self.train_result(self.history.epochs).loss,
            first=self.network.copy(self.progress.recorder.first.state),
            last=self.network.copy(),
        )


def _setting_attribute(name: str) -> property:
    """Makes `trainer.learning_rate = 0.1` mean `trainer.change(learning_rate=0.1)`."""
    return property(
        lambda trainer: getattr(trainer.settings, name),
        lambda trainer, value: trainer.change(**{name: value}),
    )


for _name in TrainingSettings.model_fields:
    setattr(Trainer, _name, _setting_attribute(_name))
