"""A project brought to life: its data, split and prepared, with a network and its trainer."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlpstudio.arrays import Array, as_numbers
from mlpstudio.data.dataset import Dataset
from mlpstudio.data.preparation import Preparation
from mlpstudio.data.split import Split, stratified_split
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.nn.losses import LOSSES
from mlpstudio.nn.network import Network
from mlpstudio.presets import starting_project
from mlpstudio.project import Project
from mlpstudio.training.evaluator import Result
from mlpstudio.training.history import History, Mark
from mlpstudio.training.trainer import Trainer


class Results(NamedTuple):
    train: Result
    validation: Result | None


class Model:
    """`Model("iris")`, `Model(project)`, `Model(dataset)` or `Model(project, dataset)`."""

    def __init__(
        self,
        project: Project | Dataset | str,
        dataset: Dataset | None = None,
        split: Split | None = None,
        preparation: Preparation | None = None,
    ) -> None:
        if isinstance(project, Dataset):
            dataset = project
        if not isinstance(project, Project):
            project = starting_project(project)
        if dataset is None:
            maker = project.data.maker()
            if maker is None:
                raise StudioError("This project names no built-in data, so it needs a Dataset.")
            dataset = maker.make()
        if LOSSES[project.training.loss].needs and not dataset.classifies:
            raise SettingError(
                "loss", f"{project.training.loss} is for classes, and this target is a number"
            )
        data = project.data
        self.project = project
        self.dataset = dataset
        self.split = split or stratified_split(dataset, data)
        self.preparation = preparation or Preparation.fit(dataset, self.split.train, data)
        self.network = project.network.build(self.preparation.width, self._output_count())
        self.trainer = Trainer(
            self.network,
            *self.prepared(self.split.train),
            validation=self.prepared(self.split.validation) if len(self.split.validation) else None,
            metric="accuracy" if dataset.classifies else "r2",
            seed=project.network.seed,
            **project.training.model_dump(),
        )
        # Whether predictions come from the best epoch's weights instead of the latest.
        self.use_best = False

    def _output_count(self) -> int:
        classes = len(self.dataset.schema.classes)
        if classes == 2 and self.project.network.output_activation != "softmax":
            return 1
        return classes or len(self.dataset.schema.targets)

    def prepared(self, rows: Array) -> tuple[Array, Array]:
        """The network's inputs and targets for these row indices."""
        y, scaling = self.dataset.y[rows], self.preparation.targets
        x = np.empty((len(rows), self.preparation.width), self.network.dtype)
        with np.errstate(over="ignore"):
            for chunk in self.preparation.chunks(len(rows)):
                x[chunk] = self.preparation.features(self.dataset.x[rows[chunk]])
        return x, scaling.apply(y) if scaling else y

    @property
    def history(self) -> History:
        return self.trainer.history

    @property
    def epoch_limit(self) -> int:
        """Where `train` will stop. Each call past the limit allows as many epochs again."""
        allowance = max(self.project.stopping.epochs, 1)
        return (self.history.epochs // allowance + 1) * allowance

    def train(
        self, epochs: int | None = None, until: Callable[[], object] | None = None
    ) -> History:
        """Train by the project's stopping rules or, given `epochs`, for exactly that many more."""
        rules = self.project.stopping
        if epochs is None:
            self.trainer.fit(
                min(self.epoch_limit - self.history.epochs, rules.epochs),
                min_change=rules.min_change,
                patience=rules.patience,
                until=until,
            )
        else:
            self.trainer.fit(epochs, until=until)
        self.use_best = self.history.stop_reason in ("patience", "diverged")
        return self.history

    def under(self, project: Project) -> "Model":
        """This model with the new settings if its run can continue, and else a fresh one."""
        if project.continues(self.project):
            self.project = project
            self.trainer.settings = project.training
            return self
        return self.restarted(project)

    def restarted(self, project: Project | None = None) -> "Model":
        """An untrained model, which shares whatever of the data is unchanged."""
        project = project or self.project
        if project.data == self.project.data:
            return Model(project, self.dataset, self.split, self.preparation)
        same_rows = project.data.recipe() == self.project.data.recipe()
        return Model(project, self.dataset if same_rows else None)

    def set_parameter(self, index: int, value: float) -> None:
        """Set one entry of `network.parameters` by hand. The history marks where."""
        self.network.parameters[index] = value
        self.history.stop, self.use_best = None, False
        mark = Mark(epoch=self.history.epochs, text="weights edited")
        if self.trainer.epoch > 0 and mark not in self.history.marks[-1:]:
            self.history.marks.append(mark)

    def active_network(self, dtype: str | None = None) -> Network:
        """A copy of the network that predictions come from."""
        best = self.trainer.progress.best_parameters
        return self.network.copy(best if self.use_best else None, dtype)

    def results(self) -> Results:
        """Loss and score of the active network."""
        return Results(*self.trainer.evaluate(self.active_network()))

    def predict(self, rows: ArrayLike) -> Array:
        """Labels, or numbers in the target's own units, for raw rows."""
        answers = self.interpret(self._outputs(rows))
        if self.dataset.classifies:
            labels: Array = np.array(self.dataset.schema.classes)[answers.argmax(axis=1)]
            return labels
        return answers[:, 0] if answers.shape[1] == 1 else answers

    def probabilities(self, rows: ArrayLike) -> Array:
        """One column per class, in the order of `dataset.schema.classes`."""
        if not self.dataset.classifies:
            raise StudioError("This model predicts a number, so it has no class probabilities.")
        return self.interpret(self._outputs(rows))

    def _outputs(self, rows: ArrayLike) -> Array:
        x, inputs = as_numbers(rows, "The rows"), self.dataset.schema.input_names
        if x.ndim < 2:
            x = x.reshape((-1, 1) if len(inputs) == 1 or not x.size else (1, -1))
        if len(x) and x.shape[1:] != (len(inputs),):
            raise StudioError(
                f"Each row needs {len(inputs)} values ({', '.join(inputs[:8])}"
                f"{', ...' * (len(inputs) > 8)}), not {x.shape[-1]}."
            )
        if np.isinf(x).any():
            raise StudioError("The rows hold an infinite value.")
        # In double precision, a row's answer does not depend on which rows come with it.
        features = self.preparation.features(x.reshape(-1, len(inputs)).astype(float))
        return self.active_network("float64").predict(features)

    def answers(self, x: Array, network: Network | None = None) -> Array:
        """Shape (rows, classes or targets): probabilities, or numbers in their own units, for
        rows coded as in `dataset.x`. They come from the active network unless one is given."""
        network = network or self.active_network()
        outputs = np.empty((len(x), network.outputs))
        with np.errstate(all="ignore"):
            for chunk in self.preparation.chunks(len(x)):
                outputs[chunk] = network.predict(self.preparation.features(x[chunk]))
            return self.interpret(outputs)

    def interpret(self, outputs: Array) -> Array:
        """The network's outputs as class probabilities, or as numbers in the target's units."""
        if self.preparation.targets:
            return self.preparation.targets.undo(outputs)
        if outputs.shape[1] == 1:
            second = outputs.clip(0, 1)
            return np.hstack([1 - second, second])
        if self.project.network.output_activation == "softmax":
            return outputs
        # Other outputs need not be positive or add up to 1. This keeps their order.
        shares = outputs - np.minimum(outputs.min(axis=1, keepdims=True), 0) + 1e-30
        probabilities: Array = shares / shares.sum(axis=1, keepdims=True)
        return probabilities
