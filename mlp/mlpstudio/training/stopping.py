"""When a run ends, and the sentence that says why."""

from typing import Literal

import numpy as np

from mlpstudio.plurals import counted
from mlpstudio.setting import setting
from mlpstudio.spec import Spec
from mlpstudio.training.examples import Examples
from mlpstudio.training.history import History, Stop
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio.training.settings import TrainingSettings

MAX_EPOCHS = 100_000_000
# A run has diverged when its loss is this many times that of a network that knows nothing:
EXPLODED = 1e6  # at once
ADRIFT, ADRIFT_EPOCHS = 100, 10  # for this many epochs in a row
USUAL_PENALTY = 0.001
# A run has levelled off when this last share of its epochs lowered the best loss by under this.
RECENT, WORTHWHILE = 0.1, 0.01
NEGLIGIBLE = 0.05  # of the starting loss


class Stopping(Spec):
    epochs: int = setting(
        200,
        "Epochs",
        "How many passes through the training rows a run makes.",
        ge=0,
        le=MAX_EPOCHS,
        span=(10, 1000),
        log=True,
        compare=(30, 100, 300),
    )
    min_change: float | None = setting(
        None,
        "Min. change",
        "Stop when the training loss changes by less than this in one epoch.",
        gt=0,
        none="off",
        span=(1e-6, 0.1),
        log=True,
        compare=(None, 1e-5, 1e-3),
    )
    patience: int | None = setting(
        None,
        "Patience",
        "Stop when the validation loss has not improved for this many epochs.",
        ge=1,
        none="off",
        step=5,
        compare=(None, 5, 20),
    )

    finish: bool = setting(
        False,  # and True in a table's starting project
        "Stop when done",
        "Stop once any cosine schedule has run down and the validation loss has levelled off.",
    )
    keep_best: bool = setting(
        False,  # likewise
        "Best weights",
        "When the run ends, answer with the weights that had the lowest validation loss.",
    )

    @property
    def picks_an_epoch(self) -> bool:
        """Whether the validation rows may choose the weights that answer."""
        return self.finish or self.keep_best or self.patience is not None

    def answers_with_best(self, stop: Stop | None) -> bool:
        reason = stop.reason if stop else "paused"
        return reason in ("patience", "diverged") or (self.keep_best and reason != "paused")

    def early_stop(
        self, history: History, waiting_since: int, settings: TrainingSettings
    ) -> Stop | None:
        """Apply the rules to the epoch just recorded."""
        epoch = history.epochs
        if self.min_change is not None:
            before, after = history.train_loss[-2:]
            if abs(after - before) < self.min_change:
                return Stop(
                    reason="converged",
                    message=f"Stopped at epoch {epoch}: the loss changed by less than "
                    f"{self.min_change:g}.",
                )
        if self.patience and epoch - max(history.best_epoch, waiting_since) >= self.patience:
            return Stop(
                reason="patience",
                message=f"Stopped at epoch {epoch}: the "
                f"{'validation' if history.validated else 'training'} loss has not improved "
                f"since epoch {history.best_epoch}.",
            )
        gliding = settings.schedule == "cosine" and epoch < settings.schedule_epochs
        if self.finish and not gliding and _has_levelled_off(history, waiting_since):
            return Stop(
                reason="converged",
                message=f"Finished learning at epoch {epoch}: the "
                f"{'validation' if history.validated else 'training'} loss has levelled off.",
            )
        return None


def _has_levelled_off(history: History, waiting_since: int) -> bool:
    recent = max(round(RECENT * history.epochs), min(history.epochs // 4 + 2, 10))
    if history.epochs - waiting_since < recent:
        return False
    losses = history.table[:, -2]
    before, now = losses[:-recent].min(), losses[-recent:].min()
    # On clean classes the loss falls for ever, long after that has ceased to matter.
    return bool(before - now <= WORTHWHILE * max(before, NEGLIGIBLE * losses[0]))


def epoch_limit(epochs: int) -> Stop:
    return Stop(reason="epoch_limit", message=f"Reached the limit of {counted(epochs, 'epoch')}.")


def paused(epochs: int) -> Stop:
    return Stop(reason="paused", message=f"Paused after {counted(epochs, 'epoch')}.")


def has_run_away(history: History, ignorant_loss: float) -> bool:
    recent = history.train_loss[-ADRIFT_EPOCHS:]
    # A loss that is falling fast is recovering from an earlier setting.
    adrift = recent.min() > ADRIFT * ignorant_loss and recent[-1] > recent[0] / 2
    exploding = recent[-1] > max(EXPLODED * ignorant_loss, recent[-2])
    return bool(adrift or exploding)


def divergence_cause(
    settings: TrainingSettings, examples: Examples
) -> tuple[Literal["l2", "l1", "unscaled", "rate"], str]:
    """The likeliest reason why these settings blow up on these rows, and its words."""
    rate = settings.learning_rate
    excess = rate / OPTIMIZERS[settings.optimizer].usual_rate

    def overshoots(penalty: float) -> bool:
        """Either factor can make their product too large: blame the more unusual one."""
        return rate * penalty >= 1 and penalty / USUAL_PENALTY >= excess

    if overshoots(settings.l2):
        return "l2", (
            f"the L2 penalty {settings.l2:g} is too strong for the learning rate {rate:g}, so "
            "each step overshoots zero; lower the penalty or the rate"
        )
    if overshoots(settings.l1):
        return "l1", f"the L1 penalty {settings.l1:g} is too strong for the learning rate {rate:g}"
    largest = max(examples.x.max(), -examples.x.min(), np.abs(examples.y).max())
    if largest > 30 and excess <= 3:
        return "unscaled", (
            f"the learning rate {rate:g} is too high for unscaled values as large as "
            f"{largest:.4g}; scale them or lower the rate"
        )
    return "rate", f"the learning rate {rate:g} is probably too high; try a tenth of it or less"


def divergence(epoch: int, settings: TrainingSettings, examples: Examples) -> Stop:
    _, cause = divergence_cause(settings, examples)
    return Stop(reason="diverged", message=f"Training diverged in epoch {epoch}: {cause}.")
