"""Everything that a run has accumulated. With the weights, it is enough to continue exactly."""

from dataclasses import dataclass

import numpy as np

from mlpstudio.arrays import Array
from mlpstudio.training.history import History
from mlpstudio.training.optimizers import Optimizer
from mlpstudio.training.settings import TrainingSettings


@dataclass
class Progress:
    history: History
    settings: TrainingSettings  # those of the latest step
    optimizer: Optimizer
    first_parameters: Array
    best_parameters: Array
    epoch_parameters: Array  # as the last finished epoch left them, to fall back on
    shuffle_random: np.random.Generator
    dropout_random: np.random.Generator
    order: Array  # the row indices of the present epoch
    position: int = 0  # how many of them have been used
    best_loss: float = float("inf")
    waiting_since: int = 0  # patience starts afresh here, after it has run out once
