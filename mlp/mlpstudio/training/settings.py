"""What a trainer is told. All but the loss may change in the middle of a run."""

import math
from typing import Literal

from pydantic import Field

from mlpstudio.nn.losses import LossKey
from mlpstudio.spec import Spec
from mlpstudio.training.optimizers import OptimizerKey

Schedule = Literal["constant", "step", "cosine"]


class TrainingSettings(Spec):
    loss: LossKey
    optimizer: OptimizerKey
    learning_rate: float = Field(ge=0)
    batch_size: int | None = Field(default=None, ge=1)  # None: all rows in every step
    shuffle: bool = True
    l1: float = Field(default=0.0, ge=0)
    l2: float = Field(default=0.0, ge=0)
    schedule: Schedule = "constant"
    # A schedule has its own length, so that continuing a run cannot change its earlier rates.
    schedule_epochs: int = Field(default=100, ge=1)
    schedule_factor: float = Field(default=0.1, ge=0, le=1)

    def rate_at(self, epoch: int) -> float:
        """The learning rate after `epoch` finished epochs."""
        if self.schedule == "constant":
            return self.learning_rate
        if self.schedule == "step":
            return self.learning_rate * self.schedule_factor ** (epoch // self.schedule_epochs)
        remaining = (1 + math.cos(math.pi * min(epoch / self.schedule_epochs, 1))) / 2
        return self.learning_rate * (self.schedule_factor + (1 - self.schedule_factor) * remaining)

    def changes_from(self, old: "TrainingSettings") -> str:
        """Such as "learning rate 0.1, optimizer adam"."""
        return ", ".join(
            f"{name.replace('_', ' ')} {'all rows' if value is None else value}"
            for name, value in self
            if value != getattr(old, name)
        )
