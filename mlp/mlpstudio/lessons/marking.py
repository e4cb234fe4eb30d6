"""Checking handed-in networks against a lesson's goals, on the lesson's own data."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mlpstudio.data.dataset import Schema
from mlpstudio.errors import StudioError
from mlpstudio.files.guard import Guard
from mlpstudio.files.network_file import SUFFIX, is_network_file, read
from mlpstudio.lessons import ATTACHMENT
from mlpstudio.lessons.goal import MAX_EPOCHS, Goal, Verdict
from mlpstudio.lessons.lesson import Lesson, Stage, blaming
from mlpstudio.lessons.progress import Attempt, Progress
from mlpstudio.lessons.step import Solution
from mlpstudio.model import Model
from mlpstudio.training.evaluator import Result

MAX_REPLAY_WORK = 1e11  # multiplications in forward passes: some tens of seconds
BATCH_OVERHEAD = 1e5  # what one batch costs however small it is, in the same unit
# Another computer rounds differently, and training magnifies that.
SCORE_SLACK, LOSS_SLACK = 0.02, 1.1


def judge(stage: Stage, goal: Goal, attempt: Attempt) -> Verdict:
    """Only the design and the weights are the student's. Rows, split and scaling are made anew."""
    if lock := stage.broken_lock(attempt.project):
        return Verdict(False, f"a locked setting differs: {lock}")
    if stage.setup.by_hand and attempt.epoch:
        return Verdict(False, "it was trained, not set by hand")
    try:
        model = stage.start(attempt.project)
    except StudioError:
        return Verdict(False, "the design does not fit the lesson's data")
    parameters = model.network.parameters
    if attempt.weights.shape != parameters.shape:
        return Verdict(False, "the weights do not fit the lesson's data")
    start = parameters.copy()
    with np.errstate(over="ignore"):
        parameters[:] = attempt.weights
    verdict = goal.verdict(model.project, model.results(), attempt.epoch, model.dataset.classifies)
    if verdict.met and goal.counts_epochs:  # weights do not show their age, so train again
        parameters[:] = start
        if not _affordable(model, attempt.epoch):
            return Verdict(False, f"{verdict.detail}, but the run is too long to repeat")
        if not _repeats(model, goal, attempt.epoch):
            return Verdict(False, f"{verdict.detail}, but not when its run is repeated")
    return verdict


def _affordable(model: Model, epochs: float) -> bool:
    rows = len(model.dataset)
    batches = rows / (model.project.training.batch_size or rows) + 1
    work = rows * model.network.cost_per_sample + batches * BATCH_OVERHEAD
    return epochs * work <= MAX_REPLAY_WORK


def _repeats(model: Model, goal: Goal, epoch: float) -> bool:
    table = model.train(math.ceil(epoch)).table[goal.min_epochs or 0 :]
    figures = table[:, 2:] if goal.rows == "validation" else table[:, :2]
    return any(
        goal.reached_by(Result(loss / LOSS_SLACK, score + SCORE_SLACK))
        for loss, score in figures.tolist()
    )


def attempt_of(model: Model) -> Attempt:
    epoch = model.history.best_epoch if model.use_best else model.trainer.epoch
    return Attempt(model.project, model.active_network().parameters, epoch)


def solved(stage: Stage, solution: Solution) -> Model:
    """The model that a student has after following the solution."""
    model = stage.start(stage.project.edit(solution.settings))
    if solution.weights is not None:
        if len(solution.weights) != model.network.parameters.size:
            raise StudioError("Its weights do not fit the network.")
        model.network.parameters[:] = solution.weights
    epochs = model.project.stopping.epochs if solution.epochs is None else solution.epochs
    if epochs > MAX_EPOCHS or not _affordable(model, epochs):
        raise StudioError("Its run is too long to play.")
    if not stage.setup.by_hand:
        model.train(solution.epochs)
    return model


def check_solutions(lesson: Lesson) -> None:
    for index, goal in lesson.goals.items():
        if solution := lesson.steps[index].solution:
            with blaming(f"Step {index + 1}", "solution"):
                stage = lesson.stage(index)
                verdict = judge(stage, goal, attempt_of(solved(stage, solution)))
                if not verdict.met:
                    raise StudioError(f"It misses the goal ({verdict.detail}).")


class Marked(NamedTuple):
    path: Path
    verdicts: dict[int, Verdict]  # by step
    problem: str = ""  # why the file has no marks
    other_lesson: str = ""  # the title of the lesson that it was made in, if not this one
    schemas: Sequence[Schema] = ()  # of the data that it holds

    @property
    def met(self) -> int:
        return sum(verdict.met for verdict in self.verdicts.values())


class Marker:
    def __init__(self, lesson: Lesson) -> None:
        if not lesson.goals:
            raise StudioError(f"The lesson {lesson.title!r} has no goals to mark.")
        self.lesson = lesson
        self._stages = {index: lesson.stage(index) for index in lesson.goals}
        self.sentences = {
            index: goal.sentence(self._stages[index].start().dataset.classifies)
            for index, goal in lesson.goals.items()
        }

    def mark(self, path: Path) -> Marked:
        try:
            contents = read(path)
            record = contents.attachments.get(ATTACHMENT)
            progress = Progress.of(record) if record else Progress(b"")
            latest = attempt_of(contents.model())
        except StudioError as error:
            return Marked(path, {}, str(error))
        kept = progress.attempts
        verdicts = {index: self._best(index, kept.get(index), latest) for index in self._stages}
        other = "" if (title := progress.title) == self.lesson.title else title
        if other and not any(each.met for each in verdicts.values()):  # a 0 would be unjust
            problem = f"It was made in the lesson {other!r}."
            return Marked(path, {}, problem, other, contents.schemas)
        return Marked(path, verdicts, "", other, contents.schemas)

    def _best(self, index: int, kept: Attempt | None, latest: Attempt) -> Verdict:
        stage, goal = self._stages[index], self.lesson.goals[index]
        first = judge(stage, goal, kept) if kept else None
        if first and first.met:
            return first
        # A file made outside the lesson, or saved short of the goal, has only its own network.
        second = judge(stage, goal, latest)
        if first and not second.met:
            return first
        if len(self._stages) > 1 and stage.broken_lock(latest.project):
            return Verdict(False, "no network for it")
        return second

    def guard(self, marks: Sequence[Marked], force: bool = False) -> Guard:
        """For writing the table of these marks."""
        schemas = [table.columns for table in self.lesson.tables.values()]
        schemas += (schema for each in marks for schema in each.schemas)
        return Guard(*schemas, inputs=[each.path for each in marks], force=force)

    def table(self, marks: Sequence[Marked]) -> list[list[str]]:
        """A header, then one row for each file."""
        header = ["file", "goals met", "out of"]
        for index, sentence in self.sentences.items():
            header += [f"step {index + 1}", f"step {index + 1}: {sentence}"]
        rows = [[*header, "problem"]]
        for each, name in zip(marks, short_names([each.path for each in marks])):
            row = [name, "" if each.problem else str(each.met), str(len(self.sentences))]
            for index in self.sentences:
                verdict = each.verdicts.get(index)
                row += (
                    ["met" if verdict.met else "not met", verdict.detail] if verdict else ["", ""]
                )
            rows.append([*row, each.problem])
        return rows


def short_names(paths: Sequence[Path]) -> list[str]:
    """Folders are named only if the files' own names do not tell them apart."""
    names = [path.name for path in paths]
    return names if len(set(names)) == len(names) else [str(path) for path in paths]


def handed_in(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for the network files anywhere in it, whatever they are called."""
    found: list[Path] = []
    for path in paths:
        inside = (each for each in path.rglob("*") if not each.is_dir() and is_network_file(each))
        found += sorted(inside) if path.is_dir() else [path]
    # Archives made on macOS hold a stub of every file.
    found = [one for one in found if not one.name.startswith("._") and "__MACOSX" not in one.parts]
    if not found:
        raise StudioError(f"There are no {SUFFIX} files to mark.")
    return list(dict.fromkeys(found))
