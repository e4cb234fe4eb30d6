"""What a trainer is told. All but the loss may change in the middle of a run."""

import math
from typing import Literal

from mlpstudio.nn.losses import LOSSES, LossKey
from mlpstudio.setting import declared, setting
from mlpstudio.spec import Spec
from mlpstudio.training.extras.freezing import Freezable
from mlpstudio.training.optimizers import OPTIMIZERS, OptimizerKey

_PENALTY = {
    "ge": 0,
    "none": "none",
    "span": (1e-6, 0.1),
    "log": True,
    "compare": (0.0, 1e-4, 1e-3, 1e-2),
}


class TrainingSettings(Spec):
    loss: LossKey = setting(
        ...,
        "Loss",
        "How the network's error is measured; cross-entropies are for classes only.",
        choices=LOSSES,
    )
    optimizer: OptimizerKey = setting(
        ..., "Optimizer", "The rule that turns gradients into steps.", choices=OPTIMIZERS
    )
    learning_rate: float = setting(
        ...,
        "Learning rate",
        "The size of each step: too low crawls, too high overshoots.",
        ge=0,
        span=(1e-4, 1),
        log=True,
        compare=(0.001, 0.01, 0.1),
    )
    batch_size: int | None = setting(
        None,
        "Batch size",
        "How many rows each step learns from.",
        ge=1,
        none="all rows",
        typed_none="full",
        span=(4, 256),
        log=True,
        compare=(8, 32, 128),
    )
    shuffle: bool = setting(True, "Shuffling", "Take the rows in a new order in every epoch.")
    shift: float = setting(
        0.0,
        "Random shift",
        "Move each training picture anew in every epoch, by up to this many pixels each way.",
        ge=0,
        le=16,
        none="none",
        span=(0, 4),
        step=0.5,
        compare=(0.0, 1.0, 2.0, 3.0),
    )
    warp: float = setting(
        0.0,
        "Random warp",
        "Also turn, lean and stretch each training picture, by up to this share of its size.",
        ge=0,
        le=0.5,
        none="none",
        step=0.05,
        compare=(0.0, 0.1, 0.2, 0.3),
    )
    l1: float = setting(
        0.0, "L1 penalty", "Charges for each weight's size, pushing many to zero.", **_PENALTY
    )
    l2: float = setting(
        0.0, "L2 penalty", "Charges for each weight's square, keeping all small.", **_PENALTY
    )
    input_penalty: float = setting(
        0.0,
        "Input penalty",
        "Charges for each input that is used, so that useless ones fall silent. It fades with the "
        "schedule, which lets weaker inputs in later.",
        **_PENALTY,
    )
    freeze: tuple[Freezable, ...] = setting(
        (),
        "Freeze",
        "What training leaves as it is: biases, and whole layers by their number from 1.",
        compare=((), ("biases",)),
    )
    schedule: Literal["constant", "step", "cosine"] = setting(
        "constant",
        "Schedule",
        "How the learning rate falls as the epochs pass.",
        choices={
            "constant": ("Constant", "The rate stays as it is."),
            "step": ("Step", "The rate is multiplied by the factor after each period."),
            "cosine": ("Cosine", "The rate glides down to factor × rate over one period."),
        },
    )
    # A schedule has its own length, so that continuing a run cannot change its earlier rates.
    schedule_epochs: int = setting(
        100,
        "Schedule period",
        "The epochs between steps, or the length of the cosine.",
        ge=1,
        step=10,
        compare=(30, 100, 300),
        only_if=lambda training: training.schedule != "constant",
    )
    schedule_factor: float = setting(
        0.1,
        "Schedule factor",
        "The share of the rate that is left after one period.",
        ge=0,
        le=1,
        step=0.1,
        compare=(0.01, 0.1, 0.5),
        only_if=lambda training: training.schedule != "constant",
    )

    @property
    def moves_pictures(self) -> bool:
        return bool(self.shift or self.warp)

    def rate_at(self, epoch: int) -> float:
        """The learning rate after `epoch` finished epochs."""
        return self.learning_rate * self._share_at(epoch)

    def input_penalty_at(self, epoch: int) -> float:
        return self.input_penalty * self._share_at(epoch)

    def _share_at(self, epoch: int) -> float:
        if self.schedule == "constant":
            return 1.0
        if self.schedule == "step":
            return self.schedule_factor ** (epoch // self.schedule_epochs)
        remaining = (1 + math.cos(math.pi * min(epoch / self.schedule_epochs, 1))) / 2
        return self.schedule_factor + (1 - self.schedule_factor) * remaining

    def changes_from(self, old: "TrainingSettings") -> str:
        """Such as "learning rate 0.1, optimizer adam"."""
        return ", ".join(
            f"{each.name} {each.text(self.at(each.path))}"
            for each in declared(TrainingSettings)
            if self.at(each.path) != old.at(each.path)
        )
