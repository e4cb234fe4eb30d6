"""Many trainers at once. Each ends where its own `fit` would have left it, to rounding."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np

from mlpstudio.nn.stack import StackedNetwork
from mlpstudio.training.history import Stop
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio.training.penalty import Penalty
from mlpstudio.training.stack_batches import StackBatches
from mlpstudio.training.stack_evaluator import StackEvaluator
from mlpstudio.training.stopping import Stopping, epoch_limit, paused
from mlpstudio.training.threads import single_thread
from mlpstudio.training.trainer import Trainer

SMALLEST_STACK = 3  # fewer are quicker one by one


def fit_together(
    trainers: Sequence[Trainer], rules: Stopping, until: Callable[[], object] = lambda: False
) -> Iterator[Trainer]:
    """Train new trainers by `rules`, stacking those that can be, and yield each as it stops.

    Once `until` returns true, the rest are left paused and are not yielded.
    """
    alike = defaultdict(list)
    for trainer in trainers:
        trainer.fit(0)
        trainer.progress.recorder.budget //= len(trainers)  # together, as much as one alone
        alike[_kind(trainer)].append(trainer)
    for running in alike.values():
        while running and not until():
            first = running[0]
            if len(running) >= SMALLEST_STACK and _can_stack(first) and rules.epochs:
                with np.errstate(all="ignore"), single_thread():
                    Stack(running).fit(rules, until)
                stopped = [trainer for trainer in running if trainer.history.stop]
            else:
                left = rules.edit({"epochs": rules.epochs - first.history.epochs})
                first.fit(**left.model_dump(), until=until)
                stopped = [first]
            running = [trainer for trainer in running if trainer not in stopped]
            yield from (trainer for trainer in stopped if trainer.history.stop_reason != "paused")


def _batch_size(trainer: Trainer) -> int:
    return min(trainer.settings.batch_size or trainer.examples.count, trainer.examples.count)


def _can_stack(trainer: Trainer) -> bool:
    return _batch_size(trainer) <= trainer.network.chunk_size and not trainer.progress.position


def _kind(trainer: Trainer) -> Hashable:
    """What the members of a stack must share. Weights, rows, rates and penalties may differ."""
    network, settings, history = trainer.network, trainer.settings, trainer.history
    batches = math.ceil(trainer.examples.count / _batch_size(trainer))
    return (
        (repr(network), settings.loss, settings.optimizer, settings.batch_size, batches),
        (history.metric, history.validated, trainer.examples.one_class_per_row),
        (trainer.epoch, trainer.progress.optimizer.steps),
    )


class Stack:
    """The loop of `Trainer`, for trainers of one kind. It runs until any of them stops."""

    def __init__(self, trainers: Sequence[Trainer]) -> None:
        first = trainers[0]
        loss, metric = first.loss_function, first.history.metric
        self._trainers = trainers
        self._network = StackedNetwork([trainer.network for trainer in trainers])
        self._optimizer = OPTIMIZERS[first.settings.optimizer](self._network.parameters)
        self._optimizer.steps = first.progress.optimizer.steps
        for member, trainer in enumerate(trainers):
            self._optimizer.memory[:, member] = trainer.progress.optimizer.memory
            trainer.progress.optimizer.memory = self._optimizer.memory[:, member]
        self._drops = any(layer.dropout for layer in first.network.layers)
        self._penalty = Penalty(
            self._network,
            np.array([[trainer.settings.l1] for trainer in trainers]),
            np.array([[trainer.settings.l2] for trainer in trainers]),
        )
        examples = [trainer.examples for trainer in trainers]
        held_out = [trainer.held_out for trainer in trainers if trainer.held_out]
        self._size = max(map(_batch_size, trainers))
        streams = [trainer.progress.dropout_random for trainer in trainers]
        self._batches = StackBatches(self._network, loss, examples, self._size, streams)
        self._evaluators = [
            StackEvaluator(first.network, loss, rows, metric)
            for rows in (examples, held_out)
            if rows
        ]

    def fit(self, rules: Stopping, until: Callable[[], object]) -> None:
        """Those that have not stopped afterwards have no `history.stop`."""
        stops: list[Stop | None] = []
        while not any(stops):
            position = self._train_epoch(until)
            stops = self._pause(position) if position else self._finish_epoch(rules)
            if until():
                break
        for member, (trainer, stop) in enumerate(zip(self._trainers, stops)):
            trainer.history.stop = stop
            trainer.network.parameters[:] = self._network.parameters[member]
            trainer.progress.optimizer.memory = trainer.progress.optimizer.memory.copy()

    def _train_epoch(self, until: Callable[[], object]) -> int:
        """Return how many rows had been used if `until` cut the epoch short, and else 0."""
        batches, parameters = self._batches, self._network.parameters
        epoch = self._trainers[0].history.epochs
        rates = [trainer.settings.rate_at(epoch) for trainer in self._trainers]
        rate = rates[0] if len(set(rates)) == 1 else np.array(rates)[:, None]
        for trainer in self._trainers:
            if trainer.settings.shuffle and len(batches.starts) > 1:
                progress = trainer.progress
                progress.order = progress.shuffle_random.permutation(trainer.examples.count)
        batches.arrange([trainer.progress.order for trainer in self._trainers])
        for start in batches.starts:
            if start and until():
                return start
            batches.backpropagate(start)
            self._penalty.add_gradient(batches.gradient)
            self._optimizer.step(parameters, batches.gradient, rate)
        return 0

    def _pause(self, position: int) -> list[Stop | None]:
        for trainer in self._trainers:
            trainer.progress.position = position
            trainer.progress.optimizer.steps = self._optimizer.steps
        return [paused(self._trainers[0].history.epochs)] * len(self._trainers)

    def _finish_epoch(self, rules: Stopping) -> list[Stop | None]:
        parameters = self._network.parameters
        figures = np.hstack([evaluate(parameters) for evaluate in self._evaluators])
        finite = np.isfinite(figures[:, 0]) & np.isfinite(np.vecdot(parameters, parameters))
        return [
            self._record(member, tuple(row), rules) if sound else self._fall_back(member)
            for member, (row, sound) in enumerate(zip(figures.tolist(), finite.tolist()))
        ]

    def _record(self, member: int, figures: tuple[float, ...], rules: Stopping) -> Stop | None:
        trainer, parameters = self._trainers[member], self._network.parameters[member]
        trainer.progress.optimizer.steps = self._optimizer.steps
        stop = trainer.record_epoch(figures, parameters, rules, True, self._drops)
        finished = stop is None and trainer.history.epochs >= rules.epochs
        return epoch_limit(rules.epochs) if finished else stop

    def _fall_back(self, member: int) -> Stop:
        trainer = self._trainers[member]
        stop = trainer.fall_back()
        self._network.parameters[member] = trainer.network.parameters
        return stop
