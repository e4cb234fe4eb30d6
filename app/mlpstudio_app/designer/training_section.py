"""How the network learns, and when it stops."""

from mlpstudio.design import usual_rate
from mlpstudio.model import Model
from mlpstudio.nn.losses import LOSSES
from mlpstudio.project import SETTINGS
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio_app.designer.controls import options_of
from mlpstudio_app.designer.form import Section
from mlpstudio_app.state.document import Document
from mlpstudio_app.widgets.controls import Option

OPTIMIZER, RATE = "training.optimizer", "training.learning_rate"


def _losses(model: Model) -> list[Option]:
    dataset = model.dataset

    def suits(needs: tuple[str, ...]) -> bool:
        return dataset.classifies or not needs or (dataset.reproduces and "sigmoid" in needs)

    return [
        option._replace(enabled=suits(LOSSES[option.value].needs))
        for option in options_of(SETTINGS["training.loss"])
    ]


class TrainingSection(Section):
    def __init__(self, document: Document) -> None:
        super().__init__(document, "Training")
        self._rates_left: dict[tuple[str, float], float] = {}
        self.setting("training.loss", offer=_losses)
        self.setting(OPTIMIZER)
        self.setting(RATE)
        self.setting("training.batch_size")
        self.setting("stopping.epochs")
        self.fold_the_rest()
        for path in "training.shift", "training.warp":
            self.setting(path, lambda model: model.dataset.schema.image_shape, brief=True)
        self.setting("training.l1")
        self.setting("training.l2")
        self.setting("training.input_penalty", brief=True)
        self.setting("training.schedule", brief=True)
        self.setting("training.schedule_epochs", detail=True, brief=True)
        self.setting("training.schedule_factor", detail=True, brief=True)
        self.setting("stopping.finish", brief=True)
        self.setting("stopping.keep_best", brief=True)
        self.setting("stopping.patience")
        self.setting("stopping.min_change")
        self.setting("training.shuffle")
        for path in "decision.balanced", "decision.class_weights":
            self.setting(path, lambda model: model.dataset.classifies)
        self.setting("decision.threshold", lambda model: len(model.dataset.schema.classes) == 2)
        self.on_refresh(self._sum_up)

    def _sum_up(self, model: Model) -> None:
        """A lesson may hide the rows that say this."""
        training = model.project.training
        brief = f"{OPTIMIZERS[training.optimizer].title} · rate {training.learning_rate:g}"
        self.summary.setText(brief if self.restriction else "")

    def change(self, path: str, text: str, value: object, gesture: object = None) -> None:
        if path == OPTIMIZER and self.allows(RATE):
            self.attempt(path, lambda: self._change_optimizer(text, str(value)))
        else:
            super().change(path, text, value, gesture)

    def _change_optimizer(self, text: str, key: str) -> None:
        """A rate that suits Adam makes SGD crawl, so each takes the one that it last had on this
        data, or else its usual one."""
        training, data = self.document.project.training, self.document.model.dataset.schema.name
        old, new = OPTIMIZERS[training.optimizer], OPTIMIZERS[key]
        before = self._rates_left[data, old.usual_rate] = training.learning_rate
        usual = usual_rate(key, self.document.project.data.ramps)
        rate = self._rates_left.get((data, new.usual_rate), usual)
        self.document.edit(text, {OPTIMIZER: key, RATE: rate})
        if rate != before:
            self.remark(RATE, f"Changed from {before:g} to suit {new.title}.")
