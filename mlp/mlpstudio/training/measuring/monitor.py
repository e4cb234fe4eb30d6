"""What happens between epochs: measure the network, record it, and decide whether to go on."""

import math

import numpy as np

from mlpstudio.nn.losses import Loss
from mlpstudio.training.checkpoints.progress import Progress
from mlpstudio.training.examples import Examples
from mlpstudio.training.history import Stop
from mlpstudio.training.measuring.evaluator import Evaluator
from mlpstudio.training.measuring.scoring import Scoring
from mlpstudio.training.stopping import ADRIFT, Stopping, divergence, has_run_away, paused
from mlpstudio.training.threads import single_thread

# Measuring every row of a long table after each epoch would take a quarter of the time.
LONG_TABLE, CURVE_ROWS = 10_000, 2048


class Monitor:
    def __init__(
        self,
        progress: Progress,
        loss: Loss,
        examples: Examples,
        held_out: Examples | None,
        scoring: Scoring,
    ) -> None:
        self._progress, self._examples = progress, examples
        self.sampled = examples.count > LONG_TABLE
        self.curve_examples = examples.sample(CURVE_ROWS) if self.sampled else examples
        network = progress.network
        self._train = Evaluator(network, loss, self.curve_examples, scoring)
        self.forward = self._train.forward
        self._validation = held_out and Evaluator(network, loss, held_out, scoring)
        self._ignorant_loss = math.inf  # that of a network that knows nothing

    def figures(self) -> tuple[float, ...]:
        """The network's present row of the history."""
        return self._train() + self._validation() if self._validation else self._train()

    def measure_start(self) -> None:
        """Record epoch 0. Until the first step, weights set by hand count as the start."""
        progress, history = self._progress, self._progress.history
        if not (history.epochs or progress.position or self._start_is_recorded()):
            # Threads change the rounding, and the start is measured inside `fit` or outside it.
            with np.errstate(all="ignore"), single_thread():
                figures = self.figures()
            # In this order, an interruption leaves a start that is simply measured again.
            history.restore(history.table[:0], best_epoch=0)
            progress.begin(figures[0])
            history.append(figures)
        self._ignorant_loss = max(float(history.train_loss[0]), self._examples.variance.sum())

    def _start_is_recorded(self) -> bool:
        progress, first = self._progress, self._progress.recorder.first
        same = first.settings == progress.settings
        return (
            same
            and len(progress.history) > 0
            and np.array_equal(first.state, progress.network.state)
        )

    def finish_epoch(self, figures: tuple[float, ...], rules: Stopping) -> Stop | None:
        """Enter an epoch in the history and the timeline, and say if the run must stop."""
        progress, history, loss = self._progress, self._progress.history, figures[0]
        if not math.isfinite(loss) or self._overflowed():
            return self._fall_back()
        progress.position = 0
        history.append(figures)
        stop: Stop | None
        if loss > ADRIFT * self._ignorant_loss and has_run_away(history, self._ignorant_loss):
            stop = divergence(history.epochs, progress.settings, self._examples)
        elif stop := rules.early_stop(history, progress.waiting_since, progress.settings):
            progress.waiting_since = history.epochs
        progress.record(loss)
        return stop

    def pause(self) -> Stop:
        return self._fall_back() if self._overflowed() else paused(self._progress.history.epochs)

    def _overflowed(self) -> bool:
        parameters = self._progress.network.parameters
        return not math.isfinite(parameters.dot(parameters))

    def _fall_back(self) -> Stop:
        progress = self._progress
        progress.fall_back()
        return divergence(progress.history.epochs + 1, progress.settings, self._examples)
