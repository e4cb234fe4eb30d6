"""A lesson being written. It may be faulty for a while; `lesson` says where."""

import json
import math
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import same_rows
from mlpstudio.errors import StudioError
from mlpstudio.files.guard import Guard
from mlpstudio.lessons.judging import attempt_of, check_solution, judge
from mlpstudio.lessons.lesson import MAX_STEPS, Lesson, blaming, check_size, seeded_weights
from mlpstudio.lessons.progress import Attempt
from mlpstudio.lessons.step import EVERYTHING
from mlpstudio.lessons.table import LessonTable
from mlpstudio.model import Model


@dataclass
class DraftStep:
    """The set-up and its weights are kept aside, so that switching them off loses nothing."""

    values: dict[str, Any]  # as in the file, but without the set-up
    setup: dict[str, Any] | None = None
    weights: list[float] | None = None
    carries_on: bool = False
    keeps_weights: bool = True

    def retake(self, captured: "DraftStep") -> None:
        """Take another's data, network and view. The texts, locks and goal stay."""
        assert captured.setup is not None
        self.values |= {key: captured.values.get(key, {}) for key in ("tab", "view")}
        self.values.pop("solution", None)  # it was for the old set-up
        new = {key: captured.setup[key] for key in ("data", "settings")}
        self.setup = (self.setup or captured.setup) | new
        self.weights, self.carries_on = captured.weights, False

    def in_full(self) -> dict[str, Any]:
        if self.carries_on or self.setup is None:
            return self.values
        weights = self.weights if self.keeps_weights else None
        return self.values | {"setup": self.setup | {"weights": weights}}


@dataclass
class Draft:
    title: str = "My lesson"
    about: str = ""
    steps: list[DraftStep] = field(default_factory=list)
    tables: dict[str, LessonTable] = field(default_factory=dict)
    seed_by_name: bool = False

    @classmethod
    def of(cls, lesson: Lesson) -> "Draft":
        if lesson.withheld:
            raise StudioError("This is the students' copy, so edit the one that has the answers.")
        steps = []
        for step in lesson.steps:
            values = step.model_dump(mode="json")
            setup = values.pop("setup")
            steps.append(DraftStep(values, setup, setup and setup.pop("weights"), not setup))
        return cls(lesson.title, lesson.about, steps, dict(lesson.tables), lesson.seed_by_name)

    @classmethod
    def read(cls, path: Path) -> "Draft":
        try:
            return TypeAdapter(cls).validate_python(json.loads(path.read_bytes()))
        except (OSError, ValueError):
            raise StudioError("The copy of the lesson is damaged.") from None

    def write(self, path: Path) -> None:
        """With all its faults, so that it can be brought back after a crash."""
        with Guard(*(table.columns for table in self.tables.values())).writing(path) as file:
            file.write(json.dumps(TypeAdapter(Draft).dump_python(self, mode="json")).encode())

    def copy(self) -> "Draft":
        return replace(self, steps=deepcopy(self.steps), tables=dict(self.tables))

    def check_room(self) -> None:
        if len(self.steps) >= MAX_STEPS:
            raise StudioError(f"A lesson has at most {MAX_STEPS} steps.")

    def capture(self, model: Model, weights: Array, tab: str, view: dict[str, Any]) -> DraftStep:
        """A step that sets up this model. It holds every setting, so no default can change it."""
        with blaming("This cannot be a step"):
            check_size(model.project, model.network.inputs, model.network.outputs)
        setup = {
            "data": model.project.data.source or self._table_for(model),
            "settings": model.project.model_dump(mode="json"),
            "unlocked": list(EVERYTHING),
        }
        own = None if np.array_equal(weights, seeded_weights(model)) else weights.tolist()
        return DraftStep(
            {"title": f"Step {len(self.steps) + 1}", "tab": tab, "view": view}, setup, own
        )

    def _table_for(self, model: Model) -> str:
        dataset = model.dataset
        for name, table in self.tables.items():
            if table.columns == dataset.schema and same_rows(table.dataset, dataset):
                return name
        names = (f"table {number}" for number in range(1, len(self.tables) + 2))
        name = next(name for name in names if name not in self.tables)
        self.tables[name] = LessonTable.of(dataset)
        return name

    @property
    def carried_tables(self) -> dict[str, LessonTable]:
        """Only those that some step uses, so that removing a step removes its data."""
        used = {step.setup["data"] for step in self.steps if step.setup and not step.carries_on}
        return {name: table for name, table in self.tables.items() if name in used}

    def solve(self, place: int, shown: Attempt) -> None:
        """Keep a network as the way to a step's goal, if playing it does meet that."""
        solution: dict[str, Any] = {"settings": shown.project.model_dump(mode="json")}
        solution["epochs"] = math.ceil(shown.epoch)
        if not shown.epoch:
            solution["weights"] = shown.weights.tolist()
        trial = self.copy()
        trial.steps[place].values["solution"] = solution
        check_solution(trial.lesson(), place)
        self.steps[place].values["solution"] = solution

    def lesson(self) -> Lesson:
        if not self.steps:
            raise StudioError("The lesson has no steps yet.")
        steps = [step.in_full() for step in self.steps]
        lesson = Lesson.parsed(
            {
                "title": self.title,
                "about": self.about,
                "seed_by_name": self.seed_by_name,
                "steps": steps,
                "tables": self.carried_tables,
            }
        )
        lesson.check()
        for index, goal in lesson.goals.items():
            setup, stage = lesson.steps[index].setup, lesson.stage(index)
            if setup and setup.weights and judge(stage, goal, attempt_of(stage.start())).met:
                raise StudioError(
                    f"Step {index + 1}, goal: the weights that the step starts from already meet "
                    "it, so untick them under Set-up."
                )
        return lesson
