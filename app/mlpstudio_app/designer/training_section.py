"""How the network learns, and when it stops."""

from mlpstudio.model import Model
from mlpstudio.nn.losses import LOSSES
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio.training.stopping import MAX_EPOCHS
from mlpstudio_app.designer.form import Section, options_of
from mlpstudio_app.state.document import Document
from mlpstudio_app.widgets.controls import NumberBox, Option, one_three_ten

OPTIMIZER, RATE = "training.optimizer", "training.learning_rate"
SCHEDULES = [
    Option("constant", "Constant", "The rate stays as it is."),
    Option("step", "Step", "The rate is multiplied by the factor after each period."),
    Option("cosine", "Cosine", "The rate glides down to factor × rate over one period."),
]


def _scheduled(model: Model) -> bool:
    return model.project.training.schedule != "constant"


class TrainingSection(Section):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Training")
        self._rate = NumberBox(0, 1e9, ladder=one_three_ten(-5, 1))
        self._rates_left: dict[tuple[str, float], float] = {}
        self.choice(
            "training.loss",
            "Loss",
            "How the network's error is measured; cross-entropies are for classes only.",
            lambda model: options_of(
                LOSSES, lambda loss: model.dataset.classifies or not loss.needs
            ),
        )
        self.choice(
            OPTIMIZER,
            "Optimizer",
            "The rule that turns gradients into steps.",
            lambda _: options_of(OPTIMIZERS, bool),
        )
        self.number(
            RATE,
            "Learning rate",
            "The size of each step: too low crawls, too high overshoots.",
            self._rate,
        )
        self.number(
            "training.batch_size",
            "Batch size",
            "How many rows each step learns from; 0 means all of them.",
            NumberBox(
                0, 1e9, whole=True, ladder=[0, *(2**n for n in range(13))], lowest_means="all rows"
            ),
            optional=True,
        )
        self.number(
            "stopping.epochs",
            "Epochs",
            "How many passes through the training rows one press of Play allows.",
            NumberBox(1, MAX_EPOCHS, whole=True, ladder=one_three_ten(1, 6)),
        )
        self.fold_the_rest()
        self._add_penalties()
        self._add_schedule()
        self._add_early_stopping()
        self.check(
            "training.shuffle", "Shuffle every epoch", "Take the rows in a new order each time."
        )

    def change(self, path: str, text: str, value: object, gesture: object = None) -> None:
        if path == OPTIMIZER and self._rate.isEnabled():  # a lesson may have locked the rate
            self.attempt(path, lambda: self._change_optimizer(text, str(value)))
        else:
            super().change(path, text, value, gesture)

    def _change_optimizer(self, text: str, key: str) -> None:
        """A rate that suits Adam makes SGD crawl, so each takes the one that it last had on this
        data, or else its usual one."""
        training, data = self.document.project.training, self.document.model.dataset.schema.name
        old, new = OPTIMIZERS[training.optimizer], OPTIMIZERS[key]
        before = self._rates_left[data, old.usual_rate] = training.learning_rate
        rate = self._rates_left.get((data, new.usual_rate), new.usual_rate)
        self.document.edit(text, {OPTIMIZER: key, RATE: rate})
        if rate != before:
            self.remark(RATE, f"Changed from {before:g} to suit {new.title}.")

    def _add_penalties(self) -> None:
        for path, name, about in (
            ("training.l1", "L1 penalty", "Charges for each weight's size, pushing many to zero."),
            ("training.l2", "L2 penalty", "Charges for each weight's square, keeping all small."),
        ):
            box = NumberBox(0, 1e9, ladder=[0, *one_three_ten(-5, 1)], lowest_means="none")
            self.number(path, name, about, box)

    def _add_schedule(self) -> None:
        about = "How the learning rate falls as the epochs pass."
        self.choice("training.schedule", "Schedule", about, lambda _: SCHEDULES)
        self.number(
            "training.schedule_epochs",
            "   period",
            "The epochs between steps, or the length of the cosine.",
            NumberBox(1, MAX_EPOCHS, whole=True, step=10),
            _scheduled,
        )
        self.number(
            "training.schedule_factor",
            "   factor",
            "The share of the rate that is left after one period.",
            NumberBox(0, 1, step=0.1),
            _scheduled,
        )

    def _add_early_stopping(self) -> None:
        self.number(
            "stopping.patience",
            "Patience",
            "Stop when the validation loss has not improved for this many epochs.",
            NumberBox(0, MAX_EPOCHS, whole=True, step=5, lowest_means="off"),
            optional=True,
        )
        self.number(
            "stopping.min_change",
            "Min. change",
            "Stop when the training loss changes by less than this in one epoch.",
            NumberBox(0, 1e12, ladder=[0, *one_three_ten(-7, 0)], lowest_means="off"),
            optional=True,
        )
