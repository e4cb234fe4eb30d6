"""A lesson, and the models that its steps set up."""

import re
import unicodedata
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from pydantic import Field

from mlpstudio.arrays import Array
from mlpstudio.data.dataset import same_rows
from mlpstudio.data.source import SOURCES
from mlpstudio.errors import SettingError, StudioError
from mlpstudio.lessons.controls import CONTROLS, WEIGHTS, changed_controls, named_by
from mlpstudio.lessons.goal import THE_ROWS, Goal
from mlpstudio.lessons.migration import upgraded, with_view
from mlpstudio.lessons.question import Question
from mlpstudio.lessons.step import MAX_PARAMETERS, Setup, Solution, Step
from mlpstudio.lessons.table import LessonTable
from mlpstudio.lessons.text import Line, Text, Title
from mlpstudio.model import Model
from mlpstudio.presets import starting_project
from mlpstudio.project import Project
from mlpstudio.spec import Spec

FORMAT = "mlp-studio-lesson"
VERSION = 2
MAX_STEPS = 50
MAX_TABLES = 10
SEED = "network.seed"
MAX_ROWS = 100_000  # of generated data
_PARTS: dict[str, type[Spec]] = {
    "setup": Setup,
    "question": Question,
    "goal": Goal,
    "solution": Solution,
}


class LessonError(StudioError):
    """Its text names the step or table, and the field."""


@contextmanager
def blaming(place: str, field: str = "") -> Iterator[None]:
    try:
        yield
    except LessonError:
        raise
    except StudioError as error:
        problem = str(error).rstrip(".")
        problem = problem[0].lower() + problem[1:] if problem[1:2].islower() else problem
        if isinstance(error, SettingError):
            field, problem = ".".join(filter(None, [field, error.setting])), error.problem
        message = f"{', '.join(filter(None, [place, field]))}: {problem}."
        raise LessonError(re.sub(r"(\S{60})\S+", r"\1…", message)[:500]) from None


class Lesson(Spec):
    format: Literal["mlp-studio-lesson"] = "mlp-studio-lesson"
    version: Literal[1, 2] = 2
    title: Title
    about: Text = ""
    seed_by_name: bool = False  # each student gets starting weights of their own
    steps: tuple[Step, ...] = Field(min_length=1, max_length=MAX_STEPS)
    tables: dict[Line, LessonTable] = Field(default_factory=dict, max_length=MAX_TABLES)

    @classmethod
    def parsed(cls, values: Mapping[str, Any]) -> "Lesson":
        """Like `checked`, but a refusal says where the fault lies."""
        values = dict(values)
        steps, tables = values.get("steps"), values.get("tables")
        if isinstance(steps, list):
            if len(steps) > MAX_STEPS:
                raise LessonError(f"The lesson, steps: there may be at most {MAX_STEPS}.")
            steps = list(map(with_view, steps)) if values.get("version") == 1 else steps
            values["steps"] = [_step(f"Step {at}", each) for at, each in enumerate(steps, 1)]
        if isinstance(tables, dict) and len(tables) <= MAX_TABLES:
            values["tables"] = {name: _table(name, each) for name, each in tables.items()}
        with blaming("The lesson"):
            lesson = cls.checked(values)
        if lesson.steps[0].setup is None:
            raise LessonError("Step 1, setup: the first step needs one.")
        return lesson._upgraded() if lesson.version == 1 else lesson

    def _upgraded(self) -> "Lesson":
        steps = []
        for step in self.steps:
            name = step.setup.data if step.setup else ""
            steps.append(upgraded(step, self.tables[name].dataset if name in self.tables else name))
        return self.model_copy(update={"version": VERSION, "steps": tuple(steps)})

    def check(self) -> None:
        """Refuse a lesson in which some step cannot be set up, or some goal cannot be judged."""
        for index, step in enumerate(self.steps):
            place = f"Step {index + 1}"
            if step.setup:
                model = self.stage(index).start()
            if step.goal and step.goal.rows == "validation" and not len(model.split.validation):
                raise LessonError(f"{place}, goal.rows: this set-up has no validation rows.")
            if step.goal and step.goal.counts_epochs and self.stage(index).setup.by_hand:
                raise LessonError(f"{place}, goal: it counts epochs, but training is locked.")
            if step.question and step.question.number:
                with blaming(place, "question.number"):
                    step.question.number.expected(model, model.network)

    def stage(self, index: int, student: str = "") -> "Stage":
        """The set-up that is in force at a step."""
        starts = [at for at, step in enumerate(self.steps) if step.setup] + [len(self.steps)]
        steps = next(range(*ends) for ends in pairwise(starts) if index < ends[1])
        return Stage(self, steps, student)

    @property
    def goals(self) -> dict[int, Goal]:
        return {index: step.goal for index, step in enumerate(self.steps) if step.goal}

    @property
    def questions(self) -> dict[int, Question]:
        return {index: step.question for index, step in enumerate(self.steps) if step.question}

    @property
    def withheld(self) -> bool:
        """Whether this is a copy without its answers."""
        return any(each.withheld for each in self.questions.values())

    def without_answers(self) -> "Lesson":
        """A copy to hand out, in which no student can look anything up."""
        steps = (
            step.model_copy(
                update={
                    "question": step.question and step.question.without_answer(),
                    "solution": None,
                }
            )
            for step in self.steps
        )
        return self.model_copy(update={"steps": tuple(steps)})


def _step(place: str, values: object) -> Step:
    if isinstance(values, dict):
        values = dict(values)
        for part, kind in _PARTS.items():
            if isinstance(values.get(part), dict):
                with blaming(place, part):
                    values[part] = kind.checked(values[part])
    with blaming(place):
        return Step.checked(values)


def _table(name: str, values: object) -> LessonTable:
    with blaming(f"Table {name[:40]!r}"):
        table = LessonTable.checked(values)
        _ = table.dataset
    return table


class Stage:
    """The steps that share one set-up."""

    def __init__(self, lesson: Lesson, steps: range, student: str) -> None:
        setup = lesson.steps[steps.start].setup
        assert setup is not None
        self.steps, self.setup = steps, setup
        self._place = f"Step {steps.start + 1}"
        goals = [goal for index, goal in lesson.goals.items() if index in steps]
        self.unlocked = named_by(setup.unlocked).difference(*(goal.locks for goal in goals))
        if any(each.reads_the_network for at, each in lesson.questions.items() if at in steps):
            self.unlocked -= THE_ROWS
        self.afresh = setup.afresh or any(goal.counts_epochs for goal in goals)
        table = lesson.tables.get(setup.data)
        if table is None and setup.data not in SOURCES:
            raise LessonError(
                f"{self._place}, setup.data: {setup.data!r} is neither a table of this lesson nor "
                f"one of {', '.join(SOURCES)}."
            )
        self._dataset = table.dataset if table else None
        usual = starting_project(table.dataset if table else setup.data)
        with blaming(self._place, "setup.settings"):
            self.project = usual.edit(deepcopy(setup.settings))  # later edits write into earlier
            if self.project.data.source != usual.data.source:
                raise SettingError("source", "setup.data chooses the data")
        if lesson.seed_by_name:
            self.unlocked -= {SEED}
            if student:
                self.project = self.project.edit({SEED: _seed_for(student, self.project.at(SEED))})

    def start(self, project: Project | None = None) -> Model:
        """An untrained model on the lesson's own data: of the set-up, or of a student's design."""
        with blaming(self._place, "setup.settings"), np.errstate(all="ignore"):
            if project is None:
                check_size(self.project, 1, 1)  # before any memory is claimed
            model = Model(project or self.project, self._dataset)
            if project is None:
                check_size(self.project, model.network.inputs, model.network.outputs)
        weights, count = self.setup.weights, model.network.parameters.size
        if project is None and weights is not None and len(weights) != count:
            raise LessonError(
                f"{self._place}, setup.weights: the network has {count:,} parameters, "
                f"not {len(weights):,}."
            )
        if weights is not None:
            model.network.parameters[:] = self.starting_weights(model)
        return model

    def starting_weights(self, model: Model) -> Array:
        """The set-up's own while the design is the same, and else those that the seed gives."""
        weights, network = self.setup.weights or (), model.network
        if (
            model.project.network == self.project.network
            and len(weights) == network.parameters.size
        ):
            return np.array(weights, network.dtype)
        return seeded_weights(model)

    def broken_lock(self, project: Project) -> str | None:
        """The title of a locked control that `project` has changed."""
        changed = changed_controls(self.project, project)
        return next((CONTROLS[each] for each in changed if each not in self.unlocked), None)

    def lock_broken_by(self, model: Model) -> str | None:
        """Like `broken_lock`, but it also sees other rows and weights set by hand."""
        own, rows = self._dataset, model.dataset
        if own and "data.source" not in self.unlocked and not same_rows(own, rows):
            return CONTROLS["data.source"]
        if lock := self.broken_lock(model.project):
            return lock
        if WEIGHTS in self.unlocked:
            return None
        if model.trainer.epoch:
            edited = any(mark.text == "weights edited" for mark in model.history.marks)
        else:
            edited = not np.array_equal(model.network.parameters, self.starting_weights(model))
        return CONTROLS[WEIGHTS] if edited else None


def _seed_for(student: str, seed: int) -> int:
    """Letter case and spacing make no other student."""
    name = " ".join(unicodedata.normalize("NFKC", student).casefold().split())
    return zlib.crc32(f"{seed} {name}".encode(errors="replace")) % 1_000_000


def seeded_weights(model: Model) -> Array:
    return model.project.network.build(model.network.inputs, model.network.outputs).parameters


def check_size(project: Project, inputs: int, outputs: int) -> None:
    if project.data.rows > MAX_ROWS:
        raise SettingError("rows", f"a lesson generates at most {MAX_ROWS:,}")
    shape = inputs, *(layer.units for layer in project.network.hidden), outputs
    if sum((before + 1) * after for before, after in pairwise(shape)) > MAX_PARAMETERS:
        raise SettingError(
            "hidden", f"a lesson's network has at most {MAX_PARAMETERS:,} parameters"
        )
