"""A model as plain values: what a network file holds. docs/file-format.md describes each part."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from mlpstudio import __version__
from mlpstudio.arrays import Array
from mlpstudio.data.dataset import Dataset, Schema
from mlpstudio.data.preparation import Preparation
from mlpstudio.data.split import Split
from mlpstudio.errors import StudioError
from mlpstudio.files import committee_parts
from mlpstudio.model import Model
from mlpstudio.project import Project
from mlpstudio.spec import Spec
from mlpstudio.training.checkpoints.timeline import Timeline
from mlpstudio.training.history import Mark, Stop
from mlpstudio.training.optimizers import OPTIMIZERS
from mlpstudio.training.settings import TrainingSettings

VERSION = 2


class Run(Spec):
    settings: TrainingSettings
    optimizer_steps: int = Field(ge=0, le=2**63)
    position: int = Field(ge=0)
    waiting_since: int = Field(ge=0)
    marks: tuple[Mark, ...]
    stop: Stop | None
    shuffle_random: dict[str, Any]
    dropout_random: dict[str, Any]


class Manifest(Spec):
    format: Literal["mlp-studio-network"] = "mlp-studio-network"
    version: int = VERSION
    written_by: str = __version__
    project: Project
    columns: Schema
    validation_rows: int
    test_rows: int = 0
    preparation: Preparation
    use_best: bool
    run: Run
    committee: committee_parts.Seats = committee_parts.Seats()


class SideRun(NamedTuple):
    """Another run that travels with this one. Its own companions are not saved."""

    kind: Literal["abandoned", "pinned"]
    name: str
    contents: "Contents"


@dataclass(frozen=True)
class Attachment:
    values: Any = None  # anything that JSON can hold
    arrays: Mapping[str, Array] = field(default_factory=dict)


@dataclass(frozen=True)
class Contents:
    manifest: Manifest
    arrays: dict[str, Array]
    timeline: Timeline
    side_runs: tuple[SideRun, ...] = ()
    attachments: Mapping[str, Attachment] = field(default_factory=dict)

    @classmethod
    def of(cls, model: Model) -> "Contents":
        """A snapshot that stays as it is while the model trains on. Between epochs it takes no
        memory of its own."""
        model.trainer.measure_start()
        progress, history = model.trainer.progress, model.history
        run = Run(
            settings=progress.settings,
            optimizer_steps=progress.optimizer.steps,
            position=progress.position,
            waiting_since=progress.waiting_since,
            marks=tuple(history.marks),
            stop=history.stop,
            shuffle_random=dict(progress.shuffle_random.bit_generator.state),
            dropout_random=dict(progress.dropout_random.bit_generator.state),
        )
        dataset = model.dataset.labelled or model.dataset
        seats, members = committee_parts.pack(model.committee)
        manifest = Manifest(
            project=model.project,
            columns=dataset.schema,
            validation_rows=model.dataset.validation_rows,
            test_rows=model.dataset.test_rows,
            preparation=model.preparation,
            use_best=model.use_best,
            run=run,
            committee=seats,
        )
        now = progress.snapshot()
        arrays = _run_arrays(now.checkpoint.state, now.checkpoint.optimizer_memory, now.order)
        # Training only adds to the history and the timeline, so these need no copy.
        data = {"x": dataset.x, "y": dataset.y, "split": model.split.parts()}
        model.note_validated()
        data["validated"] = model.dataset.has_validated
        if model.dataset.key_codes is not None:
            data["split_keys"] = model.dataset.key_codes
        arrays |= members | data | {"history": history.table}
        return cls(manifest, arrays, model.trainer.timeline)

    def with_companions_of(self, other: "Contents") -> "Contents":
        return replace(self, side_runs=other.side_runs, attachments=other.attachments)

    def with_permissions(self, permissions: int) -> "Contents":
        """Whatever is made from a network file is no more open than that file."""
        schema = self.manifest.columns
        files = schema.origin.files.model_copy(update={"permissions": permissions})
        origin = schema.origin.model_copy(update={"files": files})
        schema = schema.model_copy(update={"origin": origin})
        sides = (
            side._replace(contents=side.contents.with_permissions(permissions))
            for side in self.side_runs
        )
        manifest = self.manifest.model_copy(update={"columns": schema})
        return replace(self, manifest=manifest, side_runs=tuple(sides))

    @property
    def schemas(self) -> list[Schema]:
        return [self.manifest.columns, *(side.contents.manifest.columns for side in self.side_runs)]

    @property
    def epoch(self) -> float:
        finished = len(self.arrays["history"]) - 1
        return finished + self.manifest.run.position / len(self.arrays["order"])

    def check(self) -> None:
        """Refuse parts that contradict each other, both on opening and before writing."""
        manifest, arrays, run = self.manifest, self.arrays, self.manifest.run
        checkpoints, order, parts = self.timeline.checkpoints, arrays["order"], arrays["split"]
        split = Split.from_parts(parts)
        require(sum(map(len, split)) == parts.size == len(arrays["x"]), "split")
        schema = manifest.columns.for_task(manifest.project.data.autoencoder)
        require(manifest.preparation.suits(schema), "preparation")
        require(len(arrays["history"]) == self.timeline.latest.epoch + 1, "history")
        require(checkpoints[0].epoch == 0 and checkpoints[-1] is self.timeline.latest, "timeline")
        require({one.settings.loss for one in checkpoints} == {run.settings.loss}, "timeline")
        require(np.array_equal(np.sort(order), np.arange(len(split.train))), "order")
        require(run.position < len(order), "run")
        require(run.settings.loss == manifest.project.training.loss, "run")

    def model(self) -> Model:
        self.check()
        manifest, arrays, run = self.manifest, self.arrays, self.manifest.run
        seconds, codes = (manifest.validation_rows, manifest.test_rows), arrays.get("split_keys")
        dataset = Dataset(manifest.columns, arrays["x"], arrays["y"], *seconds, codes)
        require(arrays["validated"].shape == (len(dataset),), "validated")
        dataset.has_validated[:] = arrays["validated"]
        split = Split.from_parts(arrays["split"])
        model = Model(manifest.project, dataset, split, manifest.preparation)
        model.use_best = manifest.use_best
        model.committee = committee_parts.unpack(manifest.committee, arrays, model)

        progress, history = model.trainer.progress, model.history
        table, latest = arrays["history"], self.timeline.latest
        require(table.shape[1:] == history.table.shape[1:], "history")
        require(latest.parameters.shape == model.network.parameters.shape, "timeline")
        require(latest.state.shape == model.network.state.shape, "timeline")
        require(latest.state.dtype == model.network.dtype, "timeline")
        progress.return_to(self.timeline, table)
        progress.optimizer = OPTIMIZERS[run.settings.optimizer](model.network.parameters)
        progress.order = progress.order.copy()
        own = _run_arrays(model.network.state, progress.optimizer.memory, progress.order)
        for name, array in own.items():
            require(arrays[name].shape == array.shape, name)
            array[...] = arrays[name]

        history.marks, history.stop = list(run.marks), run.stop
        progress.settings, progress.optimizer.steps = run.settings, run.optimizer_steps
        progress.position, progress.waiting_since = run.position, run.waiting_since
        progress.shuffle_random.bit_generator.state = run.shuffle_random
        progress.dropout_random.bit_generator.state = run.dropout_random
        return model


def _run_arrays(state: Array, memory: Array, order: Array) -> dict[str, Array]:
    return {"parameters": state, "optimizer": memory, "order": order}


def require(holds: object, part: str) -> None:
    if not holds:
        raise StudioError(f"The part {part!r} does not fit the rest.")
