"""How the network learns, and when it stops."""

from mlpstudio.model import Model
from mlpstudio.nn.losses import LOSSES
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio.training.stopping import MAX_EPOCHS
from mlpstudio_app.designer.form import Section, options_of
from mlpstudio_app.state.document import Document
from mlpstudio_app.widgets.controls import NumberBox, Option, one_three_ten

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
        self.choice(
            "training.loss",
            "Loss",
            "How the network's error is measured; cross-entropies are for classes only.",
            lambda model: options_of(
                LOSSES, lambda loss: model.dataset.classifies or not loss.needs
            ),
        )
        self.choice(
            "training.optimizer",
            "Optimizer",
            "The rule that turns gradients into steps.",
            lambda _: options_of(OPTIMIZERS, bool),
        )
        self.number(
            "training.learning_rate",
            "Learning rate",
            "The size of each step: too low crawls, too high overshoots.",
            NumberBox(0, 1e9, ladder=one_three_ten(-5, 1)),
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
