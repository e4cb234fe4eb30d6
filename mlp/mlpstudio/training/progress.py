"""Everything that a run has accumulated. With the weights, it is enough to continue exactly."""

import copy
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.training.history import History
from mlpstudio.training.optimizers import OPTIMIZERS, Optimizer
from mlpstudio.training.settings import TrainingSettings
from mlpstudio.training.timeline import Moment, Recorder, Timeline


class NextBatch(NamedTuple):
    """What the next step will use. These are copies, so using them up leaves the run alone."""

    rows: Array  # indices into the training examples
    settings: TrainingSettings
    rate: float
    optimizer: Optimizer
    dropout_random: np.random.Generator


@dataclass
class Progress:
    history: History
    settings: TrainingSettings  # those of the latest step
    optimizer: Optimizer
    shuffle_random: np.random.Generator
    dropout_random: np.random.Generator
    order: Array  # the row indices of the present epoch
    position: int = 0  # how many of them have been used
    best_loss: float = float("inf")
    waiting_since: int = 0  # patience starts afresh here, after it has run out once
    recorder: Recorder = field(init=False)  # made by `begin`

    @property
    def first_parameters(self) -> Array:
        return self.recorder.first.parameters

    @property
    def best_parameters(self) -> Array:
        return self.recorder.latest.best.parameters

    @property
    def epoch_parameters(self) -> Array:
        """As the last finished epoch left them, to fall back on."""
        return self.recorder.latest.parameters

    def begin(self, parameters: Array, loss: float = float("nan")) -> None:
        """Make the present state epoch 0."""
        start = Moment(
            0,
            loss,
            parameters.copy(),
            self.settings,
            self.optimizer.steps,
            self.optimizer.memory.copy(),
            self.shuffle_random.bit_generator.state,
            self.dropout_random.bit_generator.state,
            0,
            None,
        )
        self.recorder = Recorder(Timeline((start,), start))

    def record(self, parameters: Array, loss: float, shuffled: bool, dropped: bool) -> None:
        """Hand the recorder the epoch just finished. What it left alone is shared, not copied."""
        history, optimizer, before = self.history, self.optimizer, self.recorder.latest
        epoch = before.epoch + 1
        self.recorder.add(
            Moment(
                epoch,
                loss,
                parameters.copy(),
                self.settings,
                optimizer.steps,
                optimizer.memory.copy() if optimizer.memories else optimizer.memory,
                self.shuffle_random.bit_generator.state if shuffled else before.shuffle_state,
                self.dropout_random.bit_generator.state if dropped else before.dropout_state,
                self.waiting_since,
                None if history.best_epoch == epoch else before.better or before,
            )
        )

    def next_batch(self, settings: TrainingSettings, parameters: Array) -> NextBatch:
        order, count = self.order, len(self.order)
        size = settings.batch_size or count
        if self.position == 0 and settings.shuffle and size < count:
            order = copy.deepcopy(self.shuffle_random).permutation(count)
        elif self.position == 0 and settings != self.settings:
            order = np.arange(count)
        if settings.optimizer == self.settings.optimizer:
            optimizer = copy.deepcopy(self.optimizer)
        else:
            optimizer = OPTIMIZERS[settings.optimizer](parameters)
        return NextBatch(
            order[self.position : self.position + size].copy(),
            settings,
            settings.rate_at(self.history.epochs),
            optimizer,
            copy.deepcopy(self.dropout_random),
        )

    def return_to(self, timeline: Timeline, table: Array) -> None:
        """Take up the state of the timeline's latest moment, with the history that led there."""
        moment, history = timeline.latest, self.history
        self.recorder = Recorder(timeline)
        history.table, history.best_epoch = table[: moment.epoch + 1], moment.best.epoch
        self.best_loss = float(np.fmin(table[history.best_epoch, -2], np.inf))
        self.settings, self.waiting_since = moment.settings, moment.waiting_since
        self.optimizer = OPTIMIZERS[moment.settings.optimizer](moment.parameters)
        self.optimizer.steps = moment.optimizer_steps
        self.optimizer.memory[...] = moment.optimizer_memory
        self.shuffle_random.bit_generator.state = moment.shuffle_state
        self.dropout_random.bit_generator.state = moment.dropout_state
        self.order, self.position = np.arange(len(self.order)), 0
